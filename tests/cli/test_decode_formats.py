import io
from pathlib import Path

import numpy as np
import pytest
from cli_support import cut_off, encode, files_in, jetpeg, luma, pixels, pnm, put
from PIL import Image

RGB_FORMATS = ["rgb", "bgr", "rgba", "bgra", "rgb_planar", "bgr_planar"]
YUV_FORMATS = ["yuv_planar", "nv12", "i420", "yuyv", "native"]
HOLDS = {
    "pnm": ["rgb", "y"],
    "png": ["rgb", "rgba", "y"],
    "npy": [*RGB_FORMATS, "y"],
    "raw": [*RGB_FORMATS, "y", *YUV_FORMATS],
}


def expected_array(path, fmt):
    if fmt == "y":
        return luma(path)
    order = fmt.removesuffix("_planar")
    array = pixels(path, "RGBA")[..., ["rgba".index(channel) for channel in order]]
    return np.ascontiguousarray(array.transpose(2, 0, 1) if fmt != order else array)


@pytest.mark.parametrize("fmt", HOLDS["npy"])
def test_every_type_that_holds_a_format_has_pillows_pixels(fmt):
    expected = expected_array(put("a.jpg", encode((37, 21))), fmt)
    saved = {
        save: jetpeg("decode", "a.jpg", "-o", "-", "--fmt", fmt, "--save", save).raw
        for save in HOLDS
        if fmt in HOLDS[save]
    }
    npy = io.BytesIO()
    np.save(npy, expected)
    assert saved["npy"] == npy.getvalue()
    assert saved["raw"] == expected.tobytes()
    if "pnm" in saved:
        assert saved["pnm"] == pnm(expected)
    if "png" in saved:
        assert np.array_equal(Image.open(io.BytesIO(saved["png"])), expected)


@pytest.mark.parametrize(
    ("save", "fmt"), [(save, f) for save in HOLDS for f in HOLDS["raw"] if f not in HOLDS[save]]
)
def test_a_type_that_would_misstate_the_pixels_is_refused(save, fmt):
    put("a.jpg")
    outcome = jetpeg("decode", "a.jpg", "-o", "out", "--fmt", fmt, "--save", save, status=2)
    assert f"--save {save} cannot hold --fmt {fmt};" in outcome.err


def test_yuv_formats_keep_the_last_chroma_of_an_odd_size():
    y = luma(put("a.jpg", encode((37, 21), subsampling="4:2:0"))).tobytes()
    raw = {fmt: jetpeg("decode", "a.jpg", "-o", "-", "--fmt", fmt).raw for fmt in YUV_FORMATS}
    chroma = np.frombuffer(raw["i420"].removeprefix(y), np.uint8).reshape(2, 11, 19)
    assert raw["yuv_planar"] == raw["i420"]
    assert raw["native"] == raw["nv12"] == y + chroma.transpose(1, 2, 0).tobytes()
    assert np.frombuffer(raw["yuyv"], np.uint8).reshape(21, 38, 2)[:, :37, 0].tobytes() == y


@pytest.mark.parametrize(
    ("fmt", "name"),
    [("rgb", "a.ppm"), ("y", "a.pgm"), ("RGBA", "a.png"), ("bgr", "a.npy"), ("nv12", "a.raw")],
)
def test_each_format_has_a_default_type(fmt, name):
    put("a.jpg")
    jetpeg("decode", "a.jpg", "-o", "out", "--fmt", fmt)
    assert files_in("out") == [name]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("x.ppm", "--save pnm"),
        ("x.pnm", "--save pnm"),
        ("x.pgm", "--fmt y"),
        ("new/x.PNG", "--save png"),
        ("x.npy", "--save npy"),
        ("x.raw", "--save raw"),
        ("x.rgb", "--save raw"),
        ("x.yuv", "--fmt i420"),
    ],
)
def test_the_extension_picks_the_type(name, flags):
    put("a.jpg")
    assert jetpeg("decode", "a.jpg", "-o", name).err == ""
    assert Path(name).read_bytes() == jetpeg("decode", "a.jpg", "-o", "-", *flags.split()).raw


@pytest.mark.parametrize(("name", "fmt"), [("x.pgm", "rgb"), ("x.yuv", "rgb"), ("x.png", "bgr")])
def test_an_extension_that_would_misstate_the_pixels_is_refused(name, fmt):
    put("a.jpg")
    assert "cannot hold" in jetpeg("decode", "a.jpg", "-o", name, "--fmt", fmt, status=2).err


def test_save_allows_any_other_extension():
    put("a.jpg")
    jetpeg("decode", "a.jpg", "-o", "x.bin", "--save", "raw")
    assert Path("x.bin").read_bytes() == pixels("a.jpg").tobytes()


def test_a_grey_file_gives_rgb_by_default():
    put("a.jpg", encode(mode="L"))
    assert jetpeg("decode", "a.jpg", "-o", "-").raw == pnm(pixels("a.jpg"))


@pytest.mark.parametrize("crop", ["3,5,20,10", "3, 5, 20, 10", "03,05,020,010"])
def test_crop(crop):
    full = pixels(put("a.jpg"))
    assert jetpeg("decode", "a.jpg", "-o", "-", "--crop", crop).raw == pnm(full[5:10, 3:20])


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (encode((8, 8)), "--crop 0,0,16,16", "crop"),
        (encode((64, 64)), "--max-pixels 960", "pixels"),
        (encode(progressive=True), "--max-scans 2", "scans"),
        (cut_off(), "--strict", "cut off"),
    ],
    ids=["crop", "pixels", "scans", "strict"],
)
def test_a_file_that_breaks_the_request_fails_alone(data, flags, cause):
    put("in/bad.jpg", data)
    put("in/good.jpg")
    first_line = jetpeg("decode", "in", "-o", "out", *flags.split(), status=1).err.splitlines()[0]
    assert first_line.startswith("jetpeg: in/bad.jpg: ")
    assert cause in first_line
    assert files_in("out") == ["good.ppm"]


def test_damage_is_a_warning():
    put("cut.jpg", cut_off())
    assert jetpeg("decode", "cut.jpg", "-o", "x.ppm").err.startswith("jetpeg: cut.jpg: warning: ")
    whole = pixels(put("whole.jpg", encode((64, 64))))
    assert np.array_equal(pixels("x.ppm")[:32], whole[:32])
