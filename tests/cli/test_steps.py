"""The flags of the steps. tests/peers checks their pixels."""

import json
from pathlib import Path

import numpy as np
import pytest
from cli_support import encode, files_in, jetpeg, pixels, put


@pytest.mark.parametrize(
    ("flags", "shape"),
    [
        ("--reduce 4", (6, 10, 3)),
        ("--resize 7X5", (5, 7, 3)),
        ("--resize 80x80 --fit INSIDE", (48, 80, 3)),
        ("--fit inside --resize 80x80 --never-enlarge", (24, 40, 3)),
        ("--shorter-side 12", (12, 20, 3)),
        ("--shorter-side 12 --longest-side 10", (6, 10, 3)),
        ("--pixels 500 --multiple 4", (16, 28, 3)),
        ("--pixels 3840,9999", (48, 80, 3)),
        ("--center 50x10 --pad 0 --fmt y", (10, 50)),
        ("--window -2,-2,5,5 --pad 9", (7, 7, 3)),
    ],
)
def test_shapes(flags, shape):
    jetpeg("decode", put("a.jpg"), "-o", "a.npy", *flags.split())
    assert np.load("a.npy").shape == shape


def test_flips_scale_and_offset():
    flags = ["--flip", "xy", "--scale", "2", "--offset", "-1, 0, 1.5", "--type", "float32"]
    jetpeg("decode", put("a.jpg"), "-o", "out/", *flags)
    assert np.array_equal(np.load("out/a.npy"), pixels("a.jpg")[::-1, ::-1] * 2.0 + (-1, 0, 1.5))


def test_bfloat16_is_saved_raw():
    jetpeg("decode", put("a.jpg"), "-o", "out/", "--type", "bfloat16")
    upper_halves = np.fromfile("out/a.raw", np.uint16).astype(np.uint32) << 16
    assert np.array_equal(upper_halves.view(np.float32), pixels("a.jpg").ravel())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--resize 224", "WIDTHxHEIGHT"),
        ("--resize 0x5", "WIDTHxHEIGHT"),
        ("--resize 5x-5", "WIDTHxHEIGHT"),
        ("--resize 5x5 --shorter-side 5", "excludes"),
        ("--fit cover", "--resize"),
        ("--filter box", "needs a size"),
        ("--resize 5x5 --draft --reduce 2", "draft"),
        ("--pad 0", "need a window"),
        ("--center 5x5 --pad 256", "0 to 255"),
        ("--mean 0,5", "with a point"),
        ("--std 0", "zero"),
        ("--scale nan", "numbers"),
        ("--pixels 9,8", "LEAST,MOST"),
        ("--resize 5x5 --fmt nv12", "only be cropped"),
        ("--type float32 --save png", ".npy"),
        ("--type bfloat16 --save npy", ".raw"),
    ],
)
def test_wrong_flags_are_refused_before_any_file(flags, cause):
    assert cause in jetpeg("decode", put("a.jpg"), "-o", "out/", *flags.split(), status=2).err
    assert not Path("out").exists()


def test_a_window_that_does_not_fit_fails_that_image_alone():
    put("in/small.jpg")
    put("in/large.jpg", encode((60, 60)))
    err = jetpeg("decode", "in", "-o", "out", "--window", "0,0,50,50", status=1).err
    assert "small.jpg: the unpadded window 0,0,50,50 reaches outside the picture 0,0,40,24" in err
    assert files_in("out") == ["large.ppm"]


def test_perf_resizes_to_rgb_unless_told():
    out = jetpeg("perf", "-i", put("a.jpg"), "--resize", "9x8", "-o", "out", "--json").out
    assert json.loads(out)["format"] == "rgb"
    jetpeg("decode", "a.jpg", "-o", "a.raw", "--resize", "9x8")
    assert Path("out/a_9x8_packed.rgb").read_bytes() == Path("a.raw").read_bytes()
