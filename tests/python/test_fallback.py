"""Which files the fallback opens, and within which limits."""

import io
import struct

import jetpeg
import numpy as np
import pytest
from cli_support import encode
from PIL import EpsImagePlugin, Image, ImageFile
from python_support import pillow, same, saved

PNG = encode(kind="PNG")
PIXELS = np.asarray(pillow(PNG))


class TinyImage(ImageFile.ImageFile):
    format = "TINY"

    def _open(self):
        self._size, self._mode = struct.unpack(">4xHH", self.fp.read(8)), "RGB"
        self.tile = [ImageFile._Tile("raw", (0, 0, *self.size), 8, "RGB")]


@pytest.fixture
def plug_in(monkeypatch):
    Image.init()
    monkeypatch.setattr(Image, "ID", list(Image.ID))
    monkeypatch.setattr(Image, "OPEN", dict(Image.OPEN))
    Image.register_open("TINY", TinyImage, lambda start: start.startswith(b"tiny"))


def status_of(file, fallback="pillow", **options):
    return (
        jetpeg.decode_batch([file], fallback=fallback, errors="report", **options).errors[0].status
    )


@pytest.mark.usefixtures("plug_in")
def test_a_plug_ins_type_opens():
    assert same(jetpeg.decode(b"tiny\0\x28\0\x18" + PIXELS.tobytes(), fallback="pillow"), PIXELS)


@pytest.mark.parametrize("kind", ["TGA", "PCX", "SGI", "DDS", "QOI"])
def test_pillows_rarer_types_open(kind):
    assert same(jetpeg.decode(saved(PIXELS, kind), fallback="pillow"), PIXELS)


def test_postscript_is_never_run(monkeypatch):
    runs = []
    monkeypatch.setattr(EpsImagePlugin, "Ghostscript", lambda *given: runs.append(given))
    eps = saved(PIXELS, "EPS")
    fields = {(3, 60): b"\1\0", (3, 20): b"\x28", (3, 30): b"\x18", (3, 120): b"\5", (8, 10): eps}
    iptc = b"".join(struct.pack(">BBBH", 28, *tag, len(v)) + v for tag, v in fields.items())
    assert [Image.open(io.BytesIO(file)).format for file in (eps, iptc)] == ["EPS", "IPTC"]
    for file in (eps, iptc):
        with pytest.raises(jetpeg.ImageError, match="EPS and IPTC are left out"):
            jetpeg.decode(file, fallback="pillow")
    assert not runs


@pytest.mark.usefixtures("plug_in")
def test_the_limits_come_before_the_pixels_and_count_the_result():
    header = b"tiny" + struct.pack(">HH", 3000, 3000)
    for fallback in ("pillow", lambda data: Image.open(io.BytesIO(data))):
        assert status_of(header, fallback, max_pixels=10**6) == "too_many_pixels"
        assert status_of(header, fallback, max_memory=50 * 10**6) == "too_much_memory"
    assert status_of(b"tiny" + b"\xff" * 4) == "too_many_pixels"
    assert status_of(PNG, lambda data: PIXELS, max_pixels=99) == "too_many_pixels"
    assert status_of(PNG, size=(1000, 1000), max_memory=10**6) == "too_much_memory"


def test_a_large_picture_is_converted_in_bands():
    image = pillow(encode((904, 1200), kind="BMP"))
    file = saved(image, "BMP")
    assert same(jetpeg.decode(file, fallback="pillow"), image)
    for fallback in ("pillow", lambda data: np.asarray(image)):
        assert same(jetpeg.decode(file, format="y", fallback=fallback), image.convert("L"))
        assert same(jetpeg.decode(file, reduce=8, fallback=fallback), image.reduce(8))
