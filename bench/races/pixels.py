"""Checks that the contestants do the same work, before any is timed."""

import io
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import PIL
from PIL import Image

from .timing import Contestant

# Other filters differ by a few levels. Another part of the picture differs by tens.
MOST_MEAN_ERROR = 12


def has_pillow_simd() -> bool:
    """It replaces Pillow, so a process has one or the other."""
    return ".post" in PIL.__version__


def open_rgb(file: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(file))
    return image if image.mode == "RGB" else image.convert("RGB")


def compare(
    contestants: Sequence[Contestant],
    paths: Sequence[Path],
    items: Sequence[Any],
    to_pixels: Callable[[Any], Any] = np.asarray,
) -> dict[str, float]:
    """Each rival's mean difference from the first contestant. Pillow must have none."""
    ours, *rivals = contestants
    errors: dict[str, list[float]] = {rival.name: [] for rival in rivals}
    for path, item in zip(paths, items, strict=True):
        expected = np.asarray(to_pixels(ours.run(item)), np.int16)
        for rival in rivals:
            pixels = np.asarray(to_pixels(rival.run(item)))[..., :3]
            if pixels.shape[2:] == (1,):
                pixels = pixels.repeat(3, axis=2)
            if pixels.shape != expected.shape:
                sys.exit(f"{path}: {rival.name} gives {pixels.shape}, and jetpeg {expected.shape}")
            errors[rival.name].append(float(np.abs(pixels - expected).mean()))
            if rival.name == "Pillow" and errors[rival.name][-1] > 0:
                sys.exit(f"{path}: the pixels are not those of Pillow {rival.version}")
    means = {name: statistics.fmean(each) for name, each in errors.items()}
    for name, mean in means.items():
        if mean > MOST_MEAN_ERROR:
            sys.exit(f"{name} makes other pictures: they are off by {mean:.1f} on average")
    return means
