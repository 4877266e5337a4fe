"""From files to normalised float32 training batches, on all cores."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import jetpeg
import numpy as np
from PIL import Image, ImageOps

from .inputs import link_copies
from .pixels import open_rgb
from .timing import Contestant, Standing, race

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SIDE = 224
BATCH = 64
REPEATS = 8  # of the files in an epoch, so that starting it counts for little
# This allows for float32's rounding. One level of an 8-bit sample is about 0.017.
MOST_ERROR = 1e-5


def make_loader(source: Any, array: Any) -> jetpeg.Loader:
    crop = jetpeg.RandomResizedCrop(SIDE)
    return jetpeg.Loader(source, BATCH, crop, shuffle=True, mean=MEAN, std=STD, array=array)


def require_pillows_values(paths: list[Path], array: Any) -> None:
    """Runs an epoch, and makes each image again with Pillow, from the same crop and flip.

    torchvision's transforms call Pillow too, but draw other crops, so they cannot be compared.
    """
    for batch in make_loader([(path, path) for path in paths], array):
        for image, path, crop, is_flipped in zip(*batch, batch.crops, batch.flips, strict=True):
            picture = open_rgb(path.read_bytes()).crop(tuple(crop))
            picture = picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
            pixels = np.asarray(ImageOps.mirror(picture) if is_flipped else picture)
            expected = ((pixels / 255 - MEAN) / STD).transpose(2, 0, 1)
            if not np.allclose(np.asarray(image), expected, rtol=0, atol=MOST_ERROR):
                sys.exit(f"{path}: the Loader's values are not those of Pillow")


def epoch_of(batches: Iterable[Any], count: int) -> Callable[[object], None]:
    def run(_: object) -> None:
        if sum(len(images) for images, _ in batches) != count:
            sys.exit("a loader left images out")

    return run


def loader(paths: list[Path], rounds: int) -> list[Standing]:
    torch, vision = import_module("torch"), import_module("torchvision")
    v2 = import_module("torchvision.transforms.v2")
    count = len(paths) * REPEATS
    require_pillows_values(paths, "torch")

    with tempfile.TemporaryDirectory() as root:
        link_copies(paths, Path(root), REPEATS)
        steps = [
            v2.RandomResizedCrop(SIDE),
            v2.RandomHorizontalFlip(),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize(MEAN, STD),
        ]

        def rival(name: str, **options: Any) -> Contestant:
            theirs = torch.utils.data.DataLoader(
                vision.datasets.ImageFolder(root, v2.Compose(steps), **options),
                BATCH,
                shuffle=True,
                num_workers=len(os.sched_getaffinity(0)),
                persistent_workers=True,
            )
            return Contestant(name, vision.__version__, epoch_of(theirs, count))

        ours = make_loader(jetpeg.ImageFolder(root), "torch")
        contestants = [
            Contestant("jetpeg", jetpeg.__version__, epoch_of(ours, count)),
            rival("torchvision"),
            # This gives tensors, which torchvision then resizes with its own SIMD code too.
            rival(
                "decode_image in torchvision", loader=partial(vision.io.decode_image, mode="RGB")
            ),
        ]
        return race(contestants, [[None]] * (rounds + 1), count)


def loader_with_restarts(paths: list[Path], rounds: int) -> list[Standing]:
    """The same files in memory, recoded with a marker after every 8 MCUs and with none."""
    plain, marked = ([jetpeg.transform(path, restart=mcus) for path in paths] for mcus in (0, 8))
    loaders = [make_loader([(f, 0) for f in files * REPEATS], "numpy") for files in (marked, plain)]
    for (with_markers, _), (without, _) in zip(*loaders, strict=True):
        if not np.array_equal(with_markers, without):
            sys.exit("the markers have changed the pixels")
    count = len(paths) * REPEATS
    contestants = [
        Contestant(name, jetpeg.__version__, epoch_of(each, count))
        for name, each in zip(["jetpeg", "no markers, jetpeg"], loaders, strict=True)
    ]
    return race(contestants, [[None]] * (rounds + 1), count)
