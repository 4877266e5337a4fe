import json
import os

from cli_support import encode, jetpeg, put


def test_a_line_and_an_object_describe_the_header():
    put("a.jpg", encode((37, 21), subsampling="4:2:0", restart_marker_blocks=2))
    assert jetpeg("info", "a.jpg").out == (
        "a.jpg: 37x21, ycbcr 4:2:0, 8-bit baseline huffman, planes 37x21 19x11 19x11, "
        "restart every 2 MCUs\n"
    )
    chroma = {"width": 19, "height": 11, "sampling_x": 1, "sampling_y": 1}
    assert json.loads(jetpeg("info", "a.jpg", "--json").out) == [
        {
            "path": "a.jpg",
            "width": 37,
            "height": 21,
            "orientation": 1,
            "upright_width": 37,
            "upright_height": 21,
            "components": 3,
            "subsampling": "4:2:0",
            "color_space": "ycbcr",
            "bits_per_sample": 8,
            "process": "baseline",
            "coding": "huffman",
            "restart_interval": 2,
            "planes": [
                {"width": 37, "height": 21, "sampling_x": 2, "sampling_y": 2},
                *[chroma] * 2,
            ],
            "supported": True,
        }
    ]


def test_standard_input_with_a_long_header():
    data = encode(mode="L", progressive=True, icc_profile=bytes(200_000))
    assert "40x24, gray 4:0:0, 8-bit progressive" in jetpeg("info", "-", stdin=data).out


def test_a_file_that_cannot_be_decoded_is_still_described():
    put("a.jpg", encode(mode="CMYK"))
    (entry,) = json.loads(jetpeg("info", "a.jpg", "--json").out)
    assert (entry["components"], entry["supported"]) == (4, False)


def test_the_order_is_fixed_and_a_bad_file_keeps_its_place():
    names = ["in/B.jpg", "in/a/z.jpg", "in/a.jpg", "in/bad.jpg", "in/é.jpg"]
    for name in reversed(names):
        put(name, encode(kind="PNG" if "bad" in name else "JPEG"))
    put("in/notes.txt", b"hello")
    outcome = jetpeg("info", "in", "--json", status=1)
    entries = json.loads(outcome.out)
    assert [entry["path"] for entry in entries] == names
    assert "this is a PNG" in entries[3]["error"]
    assert outcome.err == f"jetpeg: in/bad.jpg: {entries[3]['error']}\n"


def test_json_is_plain_ascii_whatever_the_name():
    name = 'a "b" \\ \n\x1b\x7f\x9b 写真🙂'
    put(f"in/{name}" + os.fsdecode(b"\xff.jpg"))
    text = jetpeg("info", "in", "--json").out
    assert text.isascii()
    assert text.replace("\n", "").isprintable()
    assert json.loads(text)[0]["path"] == f"in/{name}\ufffd.jpg"


def test_an_empty_folder_is_still_json():
    assert json.loads(jetpeg("info", ".", "--json", status=1).out) == []
