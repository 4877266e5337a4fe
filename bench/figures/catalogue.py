"""Every measurement of the page, by section and in the page's order."""

from collections.abc import Callable

from . import scaling, speed
from .programs import Setup
from .record import Row

Measure = Callable[[Setup], list[Row]]


def _given(measure: Callable[..., list[Row]], *arguments: str) -> Measure:
    return lambda setup: measure(setup, *arguments)


CATALOGUE: dict[str, dict[str, Measure]] = {
    "decoding": {
        "photos": _given(speed.decode, "photos", "Photos"),
        "avx2": _given(speed.decode_with_simd, "avx2", "photos", "Photos"),
        "sse4": _given(speed.decode_with_simd, "sse4", "photos", "Photos"),
        "resaved": _given(speed.decode, "photos", "Photos at quality 75 4:2:0", "--resave"),
        "resaved-avx2": _given(speed.decode_with_simd, "avx2", "photos", "The same", "--resave"),
        "progressive": _given(speed.decode, "photos", "Photos made progressive", "--progressive"),
        "tiny": _given(speed.decode, "photos", "Photos cut to 64x64", "--cut=64"),
        "tiny-optimised": _given(
            speed.decode, "photos", "Photos cut to 64x64, own tables", "--cut=64", "--optimize"
        ),
        "tiny-optimised-avx2": _given(
            speed.decode_with_simd, "avx2", "photos", "The same", "--cut=64", "--optimize"
        ),
        "icons": _given(speed.decode, "photos", "Photos cut to 16x16", "--cut=16"),
        "icons-avx2": _given(speed.decode_with_simd, "avx2", "photos", "The same", "--cut=16"),
        "icons-optimised": _given(
            speed.decode, "photos", "Photos cut to 16x16, own tables", "--cut=16", "--optimize"
        ),
        "large": _given(speed.decode, "large", "Large"),
        "large-avx2": _given(speed.decode_with_simd, "avx2", "large", "Large"),
        "arithmetic": _given(speed.decode_rare_kind, "Photos, arithmetic-coded", "--arithmetic"),
        "12-bit": _given(speed.decode_rare_kind, "Photos at 12 bits", "--12-bit"),
        "lossless": _given(speed.decode_rare_kind, "Photos as lossless JPEG", "--lossless"),
    },
    "crops": {
        "tile": _given(speed.crop, "large", "last 512x512", "Last tile of a large file"),
        "tile-restarts": _given(
            speed.crop, "large", "last 512x512", "The same, with markers", "--restart=8"
        ),
        "loader-restarts": _given(
            speed.in_python, "loader-restarts", "photos", "The Loader's random crops, with markers"
        ),
    },
    "threads": {
        "batches": speed.threads_on_batches,
        "one-image": speed.threads_on_one_image,
    },
    "encoding": {
        "encode-photos": _given(speed.encode, "photos", "Photos"),
        "encode-avx2": speed.encode_with_avx2,
        "encode-originals": _given(speed.encode, "lossless", "Originals"),
        "encode-optimised": _given(speed.encode, "lossless", "Originals", "--optimize"),
        "encode-progressive": _given(speed.encode, "lossless", "Originals", "--progressive"),
    },
    "resizing": {
        "center-crop": _given(speed.resize, "center-crop", "Shorter side 256, central 224"),
        "random-crop": _given(speed.resize, "random-crop", "Random crop resized to 224"),
        "random-crop-batches": _given(
            speed.in_python, "random-crop-batches", "photos", "Random crops, in batches of 32"
        ),
        "lanczos": _given(speed.resize, "lanczos", "Lanczos to 224x224"),
        "thumbnail": _given(speed.thumbnail, "thumbnail", "Large to 512-pixel JPEG"),
        "thumbnail-no-draft": _given(
            speed.thumbnail, "thumbnail-no-draft", "Large to 512-pixel JPEG, no draft"
        ),
    },
    "python": {
        "arrays": _given(speed.in_python, "decode", "photos", "Photos to arrays, one thread"),
        "loader": _given(speed.in_python, "loader", "photos", "Training batches, all cores"),
    },
    "scaling": {
        "batch-size": scaling.batch_size,
        "file-count": scaling.file_count,
        "image-area": scaling.image_area,
    },
}
