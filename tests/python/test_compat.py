"""What needs neither PyTorch nor the libraries themselves, which tests/heavy compares with."""

import numpy as np
import pytest
from cli_support import cut_off, encode, put
from jetpeg.compat import simplejpeg, spdl
from PIL import Image
from python_support import pillow, same, saved

FILE = encode((83, 61))
PIXELS = np.asarray(pillow(FILE))


def test_simplejpeg_decodes_strictly_into_three_axes():
    assert same(simplejpeg.decode_jpeg(FILE, "XBGR")[..., :0:-1], PIXELS)
    assert simplejpeg.decode_jpeg(FILE, "gray", min_width=20).shape == (16, 21, 1)
    assert simplejpeg.decode_jpeg_header(FILE, min_width=40, min_factor=4) == (
        61,
        83,
        "YCbCr",
        "420",
    )
    room = bytearray(99999)
    simplejpeg.decode_jpeg(FILE, buffer=room)
    assert room[: PIXELS.size] == PIXELS.tobytes()
    with pytest.raises(ValueError, match="cut off"):
        simplejpeg.decode_jpeg(cut_off())
    assert simplejpeg.decode_jpeg(cut_off(), strict=False).shape == (64, 64, 3)
    assert (simplejpeg.is_jpeg(FILE), simplejpeg.is_jpeg(cut_off())) == (True, False)


def test_simplejpeg_encodes_with_its_own_defaults():
    file = saved(PIXELS, quality=85, subsampling=0)
    assert simplejpeg.encode_jpeg(PIXELS) == file
    assert simplejpeg.encode_jpeg(PIXELS[..., [0, 0, 1, 2]], colorspace="XRGB") == file
    assert simplejpeg.encode_jpeg_yuv_planes(PIXELS[..., 0], None, None) == saved(
        PIXELS[..., 0], quality=85
    )


def test_spdl_is_planar_and_stretches_with_lanczos(device):
    config = spdl.cuda_config(0 if device == "cuda" else device)
    assert same(
        spdl.decode_image_nvjpeg(FILE, device_config=config, scale_width=9),
        PIXELS.transpose(2, 0, 1),
    )
    large = np.asarray(pillow(FILE).resize((100, 70), Image.LANCZOS))[..., ::-1]
    batch = spdl.load_image_batch_nvjpeg(
        [str(put("a.jpg", FILE)), FILE], device_config=config, width=100, height=70, pix_fmt="bgr24"
    )
    assert same(batch, np.stack([large] * 2))
    for src, options, text in [
        ([FILE], {}, "width and a height"),
        (b"junk", {}, "not a JPEG"),
        (FILE, {"pix_fmt": "RGB"}, "pix_fmt"),
    ]:
        with pytest.raises(RuntimeError, match=text):
            spdl.decode_image_nvjpeg(src, device_config=config, **options)
