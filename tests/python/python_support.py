import io
import subprocess
import sys

import jetpeg
import numpy as np
import pytest
from PIL import Image

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses /proc or LD_PRELOAD")


def pillow(data, mode="RGB"):
    return Image.open(io.BytesIO(data)).convert(mode)


def saved(picture, kind="JPEG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(
        file, kind, **options
    )
    return file.getvalue()


def on_host(array):
    return array.numpy() if isinstance(array, jetpeg.DeviceArray) else np.asarray(array)


def same(actual, expected):
    actual, expected = on_host(actual), on_host(expected)
    return actual.dtype == expected.dtype and np.array_equal(actual, expected)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=60, **options
    )
