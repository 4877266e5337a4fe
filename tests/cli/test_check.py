import json

import numpy as np
import pytest
from cli_support import cut_off, devices, encode, jetpeg, lossless, put


def claiming(width, height):
    data = encode()
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + height.to_bytes(2, "big") + width.to_bytes(2, "big") + data[at + 4 :]


FILES = {
    "a_cmyk.jpg": (encode(mode="CMYK"), "odd", ["cmyk"]),
    "b_cut.jpg": (cut_off(), "damaged", ["truncated"]),
    "c_deep.jpg": (lossless(np.ones((2, 3)), 14), "odd", ["depth", "lossless"]),
    "d_empty.jpg": (b"", "failed", ["not_jpeg"]),
    "e_exif.jpg": (encode(exif=b"Exif\0\0nonsense"), "odd", ["broken_exif"]),
    "f_header.jpg": (encode()[:100], "failed", ["bad_header"]),
    "g_huge.jpg": (claiming(65535, 65535), "failed", ["too_many_pixels"]),
    "h_jpeg.png": (encode(), "misnamed", ["wrong_extension"]),
    "i_png.JPEG": (encode(kind="PNG"), "misnamed", ["not_jpeg"]),
    "j_two.jpg": (encode() * 2, "odd", ["trailing_data"]),
    "k_worse.png": (cut_off(), "damaged", ["truncated", "wrong_extension"]),
}


@pytest.mark.parametrize("batch", [1, 4, 100])
def test_each_file_is_listed_in_order_with_its_causes_on_every_device(batch):
    for name, (data, _, _) in FILES.items():
        put(f"set/{name}", data)
        put(f"set/{name}_sound.jpg", encode(progressive=name < "f"))
    put("set/notes.txt", b"hello")
    for device in devices():
        outcome = jetpeg("check", "set", "--json", "-b", batch, "-D", device, status=1)
        lines = [json.loads(line) for line in outcome.out.splitlines()]
        assert [(line["path"], line["verdict"], line["causes"]) for line in lines] == [
            (f"set/{name}", verdict, causes) for name, (_, verdict, causes) in FILES.items()
        ]
        assert outcome.err == "jetpeg: 22 files: 11 sound, 4 odd, 2 misnamed, 2 damaged, 3 failed\n"


def test_odd_files_alone_do_not_fail_a_set_and_names_stay_text():
    put("set/a.jpg")
    assert jetpeg("check", "set").out == ""
    put("set/b\x1b.jpg", encode(mode="CMYK"))
    assert jetpeg("check", "set").out == 'odd       "set/b\\x1b.jpg"  CMYK\n'


def test_nothing_to_check_is_a_failure():
    assert "found no JPEG" in jetpeg("check", ".", status=1).err
    assert "failed    gone.jpg  cannot open" in jetpeg("check", "gone.jpg", status=1).out
