"""Races the Python package against what its users have today: in_python.py decode|loader FOLDER."""

import argparse
import io
import json
import os
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import cv2
import jetpeg
import numpy as np
import simplejpeg
import torch
import torchvision
from PIL import Image
from torchvision.transforms import v2

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BATCH = 64
REPEATS = 8  # of the files in an epoch, so that starting it counts for little

Times = dict[str, list[float]]


def race(
    contestants: Mapping[str, Callable[[Any], object]], turns: list[Any], rounds: int
) -> Times:
    """They take turns, and turns at going first. One untimed round comes before the others."""
    names = list(contestants)
    times: Times = {name: [0.0] * (rounds + 1) for name in names}
    for round_ in range(rounds + 1):
        for number, turn in enumerate(turns):
            first = (round_ + number) % len(names)
            for name in names[first:] + names[:first]:
                start = time.perf_counter()
                contestants[name](turn)
                times[name][round_] += time.perf_counter() - start
    return {name: seconds[1:] for name, seconds in times.items()}


def with_pillow(file: bytes) -> Any:
    image = Image.open(io.BytesIO(file))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def race_decode(paths: list[Path], rounds: int) -> tuple[Times, int]:
    """From bytes to an RGB array, on one thread."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    files = [path.read_bytes() for path in paths]
    for path, file in zip(paths, files, strict=True):
        if not np.array_equal(jetpeg.decode(file), with_pillow(file)):
            raise SystemExit(f"{path}: the pixels differ from Pillow's")
    tensors = {id(file): torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files}
    as_stored = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    contestants = {
        "jetpeg": lambda file: jetpeg.decode(file, threads=1),
        "simplejpeg": lambda file: simplejpeg.decode_jpeg(file, strict=False),
        "torchvision": lambda file: torchvision.io.decode_jpeg(tensors[id(file)], "RGB"),
        "OpenCV": lambda file: cv2.imdecode(np.frombuffer(file, np.uint8), as_stored),
        "Pillow": with_pillow,
    }
    return race(contestants, files, rounds), len(files)


def race_loader(paths: list[Path], rounds: int) -> tuple[Times, int]:
    """From files to normalised float32 training batches, on all cores."""
    count = len(paths) * REPEATS

    def epoch_of(loader: Iterable[Any]) -> Callable[[object], None]:
        def run(_: object) -> None:
            if sum(len(images) for images, _ in loader) != count:
                raise SystemExit("a loader left images out")

        return run

    with tempfile.TemporaryDirectory() as root:
        for copy in range(REPEATS):
            Path(root, str(copy)).mkdir()
            for number, path in enumerate(paths):
                Path(root, str(copy), f"{number}.jpg").symlink_to(path.resolve())
        steps = [
            v2.RandomResizedCrop(224),
            v2.RandomHorizontalFlip(),
            v2.ToImage(),
            v2.ToDtype(torch.float32, scale=True),
            v2.Normalize(MEAN, STD),
        ]
        theirs = torch.utils.data.DataLoader(
            torchvision.datasets.ImageFolder(root, v2.Compose(steps)),
            BATCH,
            shuffle=True,
            num_workers=len(os.sched_getaffinity(0)),
            persistent_workers=True,
        )
        ours = jetpeg.Loader(
            jetpeg.ImageFolder(root),
            BATCH,
            jetpeg.RandomResizedCrop(224),
            shuffle=True,
            mean=MEAN,
            std=STD,
            array="torch",
        )
        return race(
            {"jetpeg": epoch_of(ours), "torchvision": epoch_of(theirs)}, [None], rounds
        ), count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["decode", "loader"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("-n", "--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(
        path for path in arguments.folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg")
    )
    if not paths or arguments.rounds < 1:
        parser.error("it needs JPEG files, and at least one round")
    warnings.filterwarnings("ignore", module="torchvision")
    times, count = (race_decode if arguments.job == "decode" else race_loader)(
        paths, arguments.rounds
    )
    for name, seconds in times.items():
        ratios = sorted(
            theirs / ours for theirs, ours in zip(seconds, times["jetpeg"], strict=True)
        )
        rate, ratio = count / statistics.median(seconds), statistics.median(ratios)
        if arguments.json:
            print(json.dumps({"contestant": name, "images_per_second": rate, "ratio": ratio}))
        else:
            print(
                f"{name:<12}{rate:7.0f} images/s   {ratio:.2f}x "
                f"({ratios[0]:.2f} to {ratios[-1]:.2f})"
            )


if __name__ == "__main__":
    main()
