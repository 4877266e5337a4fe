"""What a thumbnail keeps is true of it: EXIF, XMP and the Ultra HDR gain map."""

import io
import re
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from cli_support import devices, encode, jetpeg, quarters, segment, segments_of
from PIL import ExifTags, Image

on_each_device = pytest.mark.parametrize("device", devices())
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "Container": "http://ns.google.com/photos/1.0/container/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
}
PREVIEW = encode((16, 12))
LATITUDE = struct.pack(">6I", 48, 1, 51, 1, 29_637, 1000)
LEVELS = [30, 90, 150, 210]


def xmp(attributes, children=""):
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}><rdf:Description {attributes}>'
        f"{children}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def names_in(packet):
    """Of all elements and attributes, without their namespaces. The packet must be well-formed."""
    elements = ElementTree.fromstring(packet).iter()
    return {name.split("}")[-1] for each in elements for name in (each.tag, *each.attrib)}


def ifd(*entries, then=0):
    fields = b"".join(struct.pack(">HHII", *entry) for entry in entries)
    return (struct.pack(">H", len(entries)) + fields + struct.pack(">I", then)).ljust(92, b"\0")


def camera_exif():
    """A 96x72 picture on its side, with a position and a preview. Pillow writes no preview."""
    parts = [
        b"MM\0*\0\0\0\x08",
        ifd((0x112, 3, 1, 6 << 16), (0x8769, 4, 1, 100), (0x8825, 4, 1, 192), then=284),
        ifd((0x8827, 3, 1, 400 << 16), (0xA002, 4, 1, 96), (0xA003, 3, 1, 72 << 16)),
        ifd((1, 2, 2, ord("N") << 24), (2, 5, 3, 376)),
        ifd((0x201, 4, 1, 400), (0x202, 4, 1, len(PREVIEW))),
    ]
    return b"Exif\0\0" + b"".join(parts) + LATITUDE + PREVIEW


def saved(image, **options):
    data = io.BytesIO()
    image.save(data, "JPEG", quality=95, **options)
    return data.getvalue()


def ultra_hdr(orientation=1):
    """The gain map has half the picture's size, and the same levels in its quarters."""
    picture = quarters(LEVELS, "L")
    description = xmp('hdrgm:Version="1.0" hdrgm:GainMapMax="2" hdrgm:HDRCapacityMax="2"')
    gain_map = saved(picture.reduce(2), xmp=description)
    items = "".join(
        f'<rdf:li rdf:parseType="Resource"><Container:Item Item:Mime="image/jpeg" {item}/></rdf:li>'
        for item in (
            'Item:Semantic="Primary"',
            f'Item:Semantic="GainMap" Item:Length="{len(gain_map)}"',
        )
    )
    directory = f"<Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory>"
    exif = Image.Exif()
    exif[0x112] = orientation
    main = saved(
        picture.convert("RGB"), exif=exif, xmp=xmp('xmp:Rating="4" hdrgm:Version="1.0"', directory)
    )
    # CIPA DC-007: offsets count from the index's TIFF header.
    at = main.index(b"\xff\xdb")
    index = b"MPF\0MM\0*\0\0\0\x08" + ifd(
        (0xB000, 7, 4, 0x30313030), (0xB001, 4, 1, 2), (0xB002, 7, 32, 100)
    )
    size = len(main) + 4 + len(index) + 32
    index += struct.pack(">3I4x3I4x", 0x030000, size, 0, 0, len(gain_map), size - at - 8)
    return main[:at] + segment(0xE2, index) + main[at:] + gain_map


def with_broken_map():
    return ultra_hdr().replace(b'GainMapMax="2"', b'GainMapMax="2 ')


def thumbnail(file, *flags):
    outcome = jetpeg("thumbnail", "-", "-o", "-", *flags, stdin=file)
    assert outcome.err == ""
    return outcome.raw, Image.open(io.BytesIO(outcome.raw))


def index_of(file):
    return [data for marker, data in segments_of(file) if marker == 0xE2 and data[:4] == b"MPF\0"]


@on_each_device
def test_exif_has_the_new_size_and_no_preview(device):
    source = encode((96, 72), exif=camera_exif())
    file, image = thumbnail(source, "--keep-metadata", "--crop", "0,0,36,48", "-D", device)
    exif = image.getexif()
    assert (image.size, exif[0x112]) == ((36, 48), 1)
    assert exif.get_ifd(0x8769) == {0x8827: 400, 0xA002: 36, 0xA003: 48}
    assert 0x201 not in exif.get_ifd(ExifTags.IFD.IFD1)
    assert PREVIEW[-60:] not in file


@on_each_device
def test_the_position_is_left_out_on_request(device):
    packet = xmp(
        'xmp:Rating="4" exif:GPSLatitude="48,51.4939N"',
        "<exif:GPSLongitude>2,17.6701E</exif:GPSLongitude>",
    )
    source = encode((96, 72), exif=camera_exif(), xmp=packet)
    position = LATITUDE, b"51.4939", b"17.6701"
    file, image = thumbnail(source, "--keep-metadata")
    assert all(part in file for part in position)
    assert image.getexif().get_ifd(0x8825)[2] == (48, 51, 29.637)
    file, image = thumbnail(source, "--keep-metadata", "--drop-gps", "-D", device)
    assert not any(part in file for part in position)
    assert (image.getexif().get_ifd(0x8825), image.getexif().get_ifd(0x8769)[0x8827]) == ({}, 400)
    assert "Rating" in names_in(image.info["xmp"])


def test_drop_gps_goes_with_keep_metadata():
    assert "--keep-metadata" in jetpeg("thumbnail", "-", "-o", "-", "--drop-gps", status=2).err


@on_each_device
def test_nothing_announces_a_gain_map_that_is_gone(device):
    file, image = thumbnail(ultra_hdr(), "--keep-metadata", "--resize", "48x36", "-D", device)
    names = names_in(image.info["xmp"])
    assert "Rating" in names
    assert not {"Version", "Directory", "Item", "Length"} & names
    assert (index_of(file), file.count(b"\xff\xd8")) == ([], 1)


@on_each_device
@pytest.mark.parametrize(
    ("orientation", "flags", "size", "levels"),
    [
        (1, "--resize 48x36", (48, 36), LEVELS),
        (6, "--keep-metadata --crop 0,0,72,48 --resize 36x24", (36, 24), [150, 30, 150, 30]),
        (8, "--flip x --max-bytes 3500", (72, 96), [210, 90, 150, 30]),
    ],
)
def test_a_gain_map_takes_the_pictures_steps(orientation, flags, size, levels, device):
    file, image = thumbnail(ultra_hdr(orientation), "--keep-gain-map", *flags.split(), "-D", device)
    (index,) = index_of(file)
    first, second = image._getmp()[0xB002]
    start = file.index(index) + 4 + second["DataOffset"]
    assert (first["Size"], start + second["Size"]) == (start, len(file))
    assert re.findall(rb'Item:Length="([1-9]\d*)"', image.info["xmp"]) == [b"%d" % second["Size"]]
    assert "Version" in names_in(image.info["xmp"])
    assert ("Rating" in names_in(image.info["xmp"])) == ("--keep-metadata" in flags)
    assert len(file) <= 3500 or "--max-bytes" not in flags
    gain_map = Image.open(io.BytesIO(file[start:]))
    assert "GainMapMax" in names_in(gain_map.info["xmp"])
    assert (image.size, gain_map.width * size[1]) == (size, gain_map.height * size[0])
    for part in (image, gain_map):
        middles = np.asarray(part.convert("L").resize((2, 2), Image.Resampling.NEAREST))
        assert np.abs(middles.ravel() - np.array(levels)).max() <= 4


def test_a_photo_without_a_gain_map_is_as_ever():
    assert thumbnail(encode(), "--keep-gain-map")[0] == thumbnail(encode())[0]


def test_a_gain_map_is_kept_when_the_photos_own_xmp_is_not_well_formed():
    source = ultra_hdr().replace(b"</rdf:RDF>", b"</rdf:RD?>", 1)
    assert thumbnail(source, "--keep-gain-map")[0] == thumbnail(ultra_hdr(), "--keep-gain-map")[0]


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(ultra_hdr()[: ultra_hdr().rindex(b"\xff\xd8")], id="cut off"),
        pytest.param(with_broken_map(), id="broken XMP"),
        pytest.param(with_broken_map() + ultra_hdr(), id="broken XMP, then another photo"),
    ],
)
def test_a_gain_map_that_cannot_be_used_costs_a_warning(source):
    outcome = jetpeg("thumbnail", "-", "-o", "-", "--keep-gain-map", stdin=source)
    assert "gain map" in outcome.err
    assert outcome.raw == thumbnail(source)[0]
