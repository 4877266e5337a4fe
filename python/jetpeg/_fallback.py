"""Files that are not JPEG, through another decoder and then the same steps."""

import io
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ImageError
from ._request import DEFAULT_MAX_MEMORY, DEFAULT_MAX_PIXELS, STORED, UINT8, UINT16, Flag, Layout

Fallback: TypeAlias = Literal["pillow"] | Callable[[bytes], Any] | None
Picture: TypeAlias = NDArray[np.uint8]

# Pillow hands some other types to outside programs.
_PILLOW_TYPES = ("PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "JPEG2000", "AVIF")


def check_fallback(fallback: object) -> None:
    if fallback is not None and fallback != "pillow" and not callable(fallback):
        raise ValueError(f'fallback must be "pillow", a function or None, not {fallback!r}')


def can_serve(request: _core.Request) -> bool:
    return (
        request.layout <= Layout.Y and request.sample_type != UINT16 and not request.yuv_color_space
    )


def _check_limits(width: int, height: int, request: _core.Request) -> None:
    if width * height > (limit := request.max_pixels or DEFAULT_MAX_PIXELS):
        raise ImageError("too_many_pixels", f"{width}x{height} is over the limit of {limit} pixels")
    if 3 * width * height > (limit := request.max_memory or DEFAULT_MAX_MEMORY):
        raise ImageError(
            "too_much_memory", f"{width}x{height} needs more than the limit of {limit} bytes"
        )


def _from_pillow(image: Any) -> Any:
    # Pillow's own conversion clips 16-bit samples, which it holds in either kind of mode.
    if image.mode == "I" or image.mode.startswith("I;16"):
        return np.round(np.clip(np.asarray(image), 0, 65535) / 257).astype(np.uint8)
    # By way of RGBA, Pillow does not warn of a palette's transparency.
    return (image.convert("RGBA") if image.mode == "P" else image).convert("RGB")


def _with_pillow(data: bytes, request: _core.Request) -> Any:
    from PIL import Image, ImageOps

    Image.init()
    with Image.open(
        io.BytesIO(data), formats=[kind for kind in _PILLOW_TYPES if kind in Image.OPEN]
    ) as image:
        _check_limits(*image.size, request)
        return _from_pillow(
            ImageOps.exif_transpose(image) if request.flags & Flag.ORIENT else image
        )


def _reduced(picture: Picture, factor: int) -> Picture:
    """The mean of each box, where the last ones may be smaller."""
    means: NDArray[Any] = picture.astype(np.float32)
    for axis in (0, 1):
        starts = np.arange(0, means.shape[axis], factor)
        counts = np.diff(starts, append=means.shape[axis])
        means = np.add.reduceat(means, starts, axis) / counts.reshape(
            -1, *[1] * (means.ndim - axis - 1)
        )
    return np.asarray(means + 0.5, np.uint8)


def decode_other(data: bytes, fallback: Fallback, request: _core.Request) -> Picture:
    """RGB or grey, upright and reduced as far as the request asks."""
    given = fallback(data) if callable(fallback) else _with_pillow(data, request)
    is_pillows = hasattr(given, "convert") and getattr(given, "mode", "RGB") != "RGB"
    picture = np.asarray(_from_pillow(given) if is_pillows else given)
    if picture.dtype != np.uint8 or picture.ndim < 2 or picture.shape[2:] not in ((), (3,)):
        raise ValueError(
            f"it must give (H, W, 3) or (H, W) uint8, not {picture.shape} {picture.dtype}"
        )
    if request.layout == Layout.Y and picture.ndim == 3:
        picture = ((picture @ np.array([19595, 38470, 7471]) + 32768) >> 16).astype(np.uint8)
    return (
        _reduced(picture, request.reduce) if request.reduce > 1 else np.ascontiguousarray(picture)
    )


def for_pixels(request: _core.Request) -> _core.Request:
    """Without what only a file has."""
    request = request.copy()
    request.flags &= ~int(Flag.STRICT | Flag.ORIENT | Flag.DRAFT)
    request.reduce = request.max_scans = request.max_memory = 0
    if request.sample_type == STORED:
        request.sample_type = UINT8
    return request
