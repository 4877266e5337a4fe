import io

import jetpeg
import numpy as np
import pytest
from cli_support import encode
from PIL import Image, ImageOps
from python_support import pillow, same, saved, turned

PIXELS = np.asarray(pillow(encode((61, 43))))
TABLE = list(range(1, 65))


@pytest.mark.parametrize(
    ("ours", "pillows"),
    [
        ({}, {}),
        ({"quality": 93, "subsampling": "4:2:2", "optimize": True},) * 2,
        ({"progressive": True, "dpi": (300, 72)},) * 2,
        ({"restart": 3, "subsampling": 444}, {"restart_marker_blocks": 3, "subsampling": 0}),
        ({"quant_tables": [TABLE, TABLE[::-1]]}, {"qtables": [TABLE, TABLE[::-1]]}),
        ({"jpeg_color": "rgb"}, {"keep_rgb": True}),
    ],
)
def test_files_are_pillows(device, ours, pillows):
    assert jetpeg.encode(PIXELS, device=device, **ours) == saved(PIXELS, **pillows)


def test_the_shape_or_the_format_tells_the_channels():
    file, grey = saved(PIXELS), PIXELS[..., 1]
    for image in (
        PIXELS.transpose(2, 0, 1),
        np.asfortranarray(PIXELS),
        Image.fromarray(PIXELS).convert("RGBA"),
    ):
        assert jetpeg.encode(image) == file
    assert jetpeg.encode(PIXELS[..., ::-1], format="bgr") == file
    assert {jetpeg.encode(image) for image in (grey, grey[None], grey[..., None])} == {saved(grey)}
    assert same(
        jetpeg.resize(PIXELS.transpose(2, 0, 1), flip="x"), PIXELS[:, ::-1].transpose(2, 0, 1)
    )


def test_planes_keep_their_subsampling():
    file = saved(PIXELS)
    files = {jetpeg.encode(jetpeg.decode(file, format=format)) for format in ("i420", "nv12")}
    assert [jetpeg.info(each).subsampling for each in files] == ["4:2:0"]
    assert jetpeg.info(jetpeg.encode(jetpeg.decode(file, format="i422"))).subsampling == "4:2:2"


def test_a_file_far_larger_than_a_photos_still_fits(device):
    noise = np.random.default_rng(0).integers(0, 2, (200, 200, 3), np.uint8) * 255
    assert jetpeg.encode(noise, quality=100, subsampling="444", device=device) == saved(
        noise, quality=100, subsampling=0
    )


def test_metadata():
    found = jetpeg.info(
        jetpeg.encode(PIXELS, exif=turned(3).tobytes(), xmp="<é/>", icc=bytes(99999), comment="hi")
    )
    assert (found.orientation, found.xmp, len(found.icc), found.comment) == (
        3,
        "<é/>".encode(),
        99999,
        b"hi",
    )


def test_a_batch_keeps_its_positions(device):
    assert list(jetpeg.encode_batch(np.stack([PIXELS, ~PIXELS]), device=device)) == [
        saved(PIXELS),
        saved(~PIXELS),
    ]
    images = [PIXELS, np.zeros((1, 70000), np.uint8)]
    with pytest.raises(jetpeg.ImageError, match="image 1"):
        jetpeg.encode_batch(images, device=device)
    assert list(jetpeg.encode_batch(images, errors="report", device=device)) == [
        saved(PIXELS),
        None,
    ]


@pytest.mark.parametrize(
    ("image", "options", "kind", "text"),
    [
        (PIXELS / 255, {}, TypeError, "uint8, not float64"),
        (PIXELS[..., :2], {}, ValueError, r"\(H, W\)"),
        (PIXELS[:0], {}, ValueError, "no pixels"),
        (PIXELS, {"format": "rgba"}, ValueError, r"\(H, W, 4\)"),
        (PIXELS, {"format": "i420"}, ValueError, "tuple of planes"),
        ((PIXELS[..., 0], PIXELS[:5, :, 0], PIXELS[:5, :, 0]), {}, ValueError, "chroma side of 5"),
        (Image.new("P", (4, 4)), {}, ValueError, "mode P"),
        (b"bytes", {}, TypeError, "an array"),
        (PIXELS, {"quality": 0}, ValueError, "1 to 100"),
        (PIXELS, {"quality": 0.9}, TypeError, "whole number"),
        (PIXELS, {"optimise": True}, TypeError, "did you mean 'optimize'"),
        (PIXELS, {"quant_tables": [1, 2]}, ValueError, "64 numbers"),
    ],
)
def test_wrong_input_says_what_was_expected(image, options, kind, text):
    with pytest.raises(kind, match=text):
        jetpeg.encode(image, **options)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_thumbnail_is_upright_and_never_larger(device, kind):
    file = encode((600, 300), kind=kind, exif=turned(8))
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    small = jetpeg.thumbnail(
        file, size=(50, 50), draft=False, quality=90, fallback="pillow", device=device
    )
    assert small == saved(upright.resize((25, 50), Image.LANCZOS), quality=90)
    batch = jetpeg.thumbnail_batch(
        [file, b"", encode()], fallback="pillow", errors="report", device=device
    )
    assert [each and pillow(each).size for each in batch] == [(256, 512), None, (40, 24)]


def test_a_thumbnail_by_one_side_is_never_larger_either():
    for side in ("shorter_side", "longest_side"):
        assert jetpeg.info(jetpeg.thumbnail(encode(), **{side: 99})).width == 40


def test_a_thumbnail_keeps_metadata_only_when_asked():
    file = encode(exif=turned(8))
    assert jetpeg.info(jetpeg.thumbnail(file)).exif == b""
    assert jetpeg.info(jetpeg.thumbnail(file, keep_metadata=True)).exif == turned(1).tobytes()[6:]
