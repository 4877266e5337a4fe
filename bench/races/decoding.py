"""From bytes to an RGB array, on one thread."""

import warnings
from importlib import import_module
from pathlib import Path

import jetpeg
import numpy as np
import PIL

from .pixels import compare, open_rgb
from .timing import Contestant, Standing, installed, race


def simplejpeg() -> Contestant:
    module = import_module("simplejpeg")
    return Contestant(
        "simplejpeg", module.__version__, lambda file: module.decode_jpeg(file, strict=False)
    )


def torchvision() -> Contestant:
    torch, vision = import_module("torch"), import_module("torchvision")
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", module="torchvision")
    warnings.filterwarnings("ignore", "The given buffer is not writable")

    def decode(file: bytes) -> object:
        data = torch.frombuffer(file, dtype=torch.uint8)
        return vision.io.decode_jpeg(data, "RGB").permute(1, 2, 0)

    return Contestant("torchvision", vision.__version__, decode)


def opencv() -> Contestant:
    cv2 = import_module("cv2")
    cv2.setNumThreads(1)
    as_stored = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    return Contestant(
        "OpenCV",
        cv2.__version__,
        lambda file: cv2.imdecode(np.frombuffer(file, np.uint8), as_stored),
    )


def zune_jpeg() -> Contestant:
    """The decoder of Rust's image crate. Kornia's binding gives a grey file one channel."""
    kornia = import_module("kornia_rs")
    return Contestant("zune-jpeg in Kornia", kornia.__version__, kornia.io.decode_image_jpeg)


def jpegli() -> Contestant:
    module = import_module("ajpegli")
    return Contestant(
        "jpegli in ajpegli", module.__version__, lambda f: module.imdecode(f, mode="RGB")
    )


def decode(paths: list[Path], rounds: int) -> list[Standing]:
    contestants = [
        Contestant("jetpeg", jetpeg.__version__, lambda file: jetpeg.decode(file, threads=1)),
        *installed(simplejpeg, torchvision, opencv, zune_jpeg, jpegli),
        Contestant("Pillow", PIL.__version__, lambda file: np.asarray(open_rgb(file))),
    ]
    files = [path.read_bytes() for path in paths]
    errors = compare(contestants, paths, files)
    return race(contestants, [files] * (rounds + 1), len(files), errors)
