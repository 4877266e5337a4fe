"""Metadata is kept, and made true of the new picture."""

import io
import struct
from xml.etree import ElementTree

import pytest
from cli_support import encode, jetpeg, segment, segments_of
from PIL import ExifTags, Image, ImageCms

PREVIEW = encode((8, 8), seed=5)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP_NAME = b"http://ns.adobe.com/xap/1.0/\0"
TIFF, EXIF = "{http://ns.adobe.com/tiff/1.0/}", "{http://ns.adobe.com/exif/1.0/}"
TURN, CROP = ["--rotate", 90], ["--crop", "0,0,32,16"]


def exif_of(order):
    """For a picture of 64x48, with a position, a subject and a preview."""

    def directory(entries, link=0):
        def entry(tag, kind, count, *values):
            value = struct.pack(order + ("H" if kind == 3 else "I") * len(values), *values)
            return struct.pack(order + "HHI", tag, kind, count) + value.ljust(4, b"\0")

        body = b"".join(entry(*each) for each in entries)
        whole = struct.pack(order + "H", len(entries)) + body + struct.pack(order + "I", link)
        return whole.ljust(100, b"\0")

    first = [(256, 4, 1, 64), (257, 3, 1, 48), (274, 3, 1, 6), (282, 5, 1, 308), (283, 5, 1, 316)]
    return b"".join(
        [
            (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8),
            directory([*first, (0x8769, 4, 1, 108), (0x8825, 4, 1, 208)], 324),
            directory([(0x9214, 3, 2, 5, 6), (0xA002, 4, 1, 64), (0xA003, 3, 1, 48)]),
            directory([(7, 3, 1, 12)]),
            struct.pack(order + "4I", 300, 1, 150, 1),
            directory([(513, 4, 1, 424), (514, 4, 1, len(PREVIEW))]),
            PREVIEW,
        ]
    )


def xmp_of(attributes="", elements=""):
    return (
        XMP_NAME
        + (
            '<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
            f'xmlns:tiff="{TIFF[1:-1]}" xmlns:e="{EXIF[1:-1]}" '
            f'tiff:Artist="Zoë &amp; me" {attributes}>'
            f'{elements}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
        ).encode()
    )


def transformed(segments, *flags, **options):
    """Gives the new file, and the warnings."""
    plain = encode((64, 48), **options)
    after_jfif = 20
    added = b"".join(segment(*each) for each in segments)
    data = plain[:after_jfif] + added + plain[after_jfif:]
    done = jetpeg("transform", "-", "-o", "-", *flags, stdin=data)
    return done.raw, done.err


def opened(file):
    return Image.open(io.BytesIO(file))


def description_in(file):
    return ElementTree.fromstring(opened(file).info["xmp"])[0][0]


def test_recoding_changes_no_metadata():
    segments = [
        (0xE1, b"Exif\0\0" + exif_of("<")),
        (0xE1, xmp_of('tiff:ImageWidth="64"')),
        (0xE7, b"a maker's own" + PREVIEW),
        (0xFE, b"a comment"),
    ]
    file, warnings = transformed(segments, "--progressive", icc_profile=PROFILE, dpi=(300, 150))
    assert segments_of(file)[1:5] == segments
    assert (opened(file).info["icc_profile"], opened(file).info["dpi"]) == (PROFILE, (300, 150))
    assert warnings == ""


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("flags", "size", "orientation", "density"),
    [
        (TURN, (48, 64), 6, (150, 300)),
        (["--orient"], (48, 64), 1, (150, 300)),
        (CROP, (32, 16), 6, (300, 150)),
    ],
)
def test_exif_fits_the_new_picture(order, flags, size, orientation, density):
    file, _ = transformed([(0xE1, b"Exif\0\0" + exif_of(order))], *flags, dpi=(300, 150))
    picture = opened(file)
    exif = picture.getexif()
    assert picture.size == (exif[256], exif[257]) == size
    assert exif.get_ifd(ExifTags.IFD.Exif) == {0xA002: size[0], 0xA003: size[1]}
    assert exif[274] == orientation
    assert picture.info["dpi"] == (exif[282], exif[283]) == density
    assert exif.get_ifd(ExifTags.IFD.GPSInfo) == {7: 12}
    assert exif.get_ifd(ExifTags.IFD.IFD1) == {}
    assert PREVIEW[-40:] not in file


def test_a_cmyk_files_density_is_turned_too():
    file, _ = transformed([], *TURN, mode="CMYK", dpi=(300, 150))
    assert (opened(file).mode, opened(file).info["dpi"]) == ("CMYK", (150, 300))


@pytest.mark.parametrize(
    "spelling",
    [
        'tiff:Orientation="{0}"',
        "tiff:Orientation='{0}'",
        "><tiff:Orientation>{0}<",
        "tiff:Orientation='{0}'><tiff:Orientation>{0}<",
    ],
)
def test_xmp_that_is_not_well_formed_does_not_turn_the_picture_again(spelling):
    segments = [(0xE1, b"Exif\0\0" + exif_of(">")), (0xE1, xmp_of(spelling.format(6), "<open>"))]
    assert xmp_of(spelling.format(1), "<open>") in transformed(segments, "--orient")[0]


def test_xmp_fits_the_new_picture():
    packet = xmp_of(
        'tiff:ImageWidth="64" tiff:ImageLength="48" tiff:Orientation="6" tiff:XResolution="300/1"',
        "<e:PixelXDimension>64</e:PixelXDimension><e:PixelYDimension>48</e:PixelYDimension>"
        "<tiff:YResolution>150/1</tiff:YResolution><e:SubjectArea>5</e:SubjectArea>",
    )
    found = description_in(transformed([(0xE1, packet)], "--orient")[0])
    assert found.attrib | {each.tag: each.text for each in found} == {
        TIFF + "Artist": "Zoë & me",
        TIFF + "ImageWidth": "48",
        TIFF + "ImageLength": "64",
        TIFF + "Orientation": "1",
        TIFF + "XResolution": "150/1",
        TIFF + "YResolution": "300/1",
        EXIF + "PixelXDimension": "48",
        EXIF + "PixelYDimension": "64",
    }


@pytest.mark.parametrize("flags", [TURN, CROP])
def test_no_other_preview_shows_the_old_picture(flags):
    def resource(number, data):
        return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + bytes(len(data) % 2)

    caption = resource(1028, b"a caption")
    segments = [
        (0xE0, b"JFXX\0\x10" + PREVIEW),
        (0xE7, b"a maker's own" + PREVIEW),
        (0xED, b"Photoshop 3.0\0" + resource(1036, PREVIEW) + caption),
        (0xE8, b"a maker's numbers"),
    ]
    kept = segments_of(transformed(segments, *flags)[0])[1:4]
    assert kept[:2] == [(0xED, b"Photoshop 3.0\0" + caption), segments[3]]
    assert kept[2][0] == 0xDB


@pytest.mark.parametrize(
    "claim",
    [
        (0xE2, b"MPF\0II*\0"),
        (0xE2, b"urn:iso:std:iso:ts:21496:-1\0"),
        (0xE1, xmp_of('xmlns:h="http://ns.adobe.com/hdr-gain-map/1.0/" h:Version="1.0"')),
        (0xE1, xmp_of('xmlns:c="http://ns.google.com/photos/1.0/camera/" c:MotionPhoto="1"')),
    ],
    ids=["mpf", "iso", "gain map", "video"],
)
def test_lost_attachments_are_told_and_no_longer_claimed(claim):
    file, warnings = transformed([claim])
    assert "warning: the gain map, video or other pictures" in warnings
    assert not any(word in file for word in (b"MPF\0", b"21496", b"gain-map", b"MotionPhoto"))
    assert jetpeg("transform", "-", "-o", "-", stdin=file).err == ""
    if claim[0] == 0xE1:
        assert description_in(file).attrib == {TIFF + "Artist": "Zoë & me"}


@pytest.mark.parametrize(
    ("flags", "markers"),
    [
        ("--strip", [0xE0, 0xE2]),
        ("--drop-icc", [0xE0, 0xE1, 0xFE]),
        ("--gray", [0xE0, 0xE1, 0xFE]),
        ("--strip --drop-icc", [0xE0]),
    ],
)
def test_what_is_left_out(flags, markers):
    segments = [(0xE1, b"Exif\0\0" + exif_of(">")), (0xFE, b"a comment")]
    file, _ = transformed(segments, *flags.split(), icc_profile=PROFILE, dpi=(300, 150))
    assert [marker for marker, _ in segments_of(file) if marker >= 0xE0] == markers
    assert opened(file).info["dpi"] == (300, 150)
