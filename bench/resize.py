"""Decoding and resizing on one thread: jetpeg, Pillow, and libjpeg-turbo with other resizers.

Contestants take turns, a round in a process each, with the files in memory. Exits with 1 if
jetpeg's pixels are not Pillow's. A rival that is not installed is named and left out.
"""

import argparse
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import PIL
from PIL import Image

EXIT_SKIPPED = 77
SIDE = 224
Size = tuple[int, int]
# From a file and a filter's name to pixels.
Resizer = Callable[[bytes, str], Any]

# Each task goes by its filter's name.
TASKS = {
    "bilinear": ["--shorter-side", "256", "--center", f"{SIDE}x{SIDE}"],
    "lanczos": ["--resize", f"{SIDE}x{SIDE}"],
}


def geometry(size: Size, task: str) -> tuple[Size, int, int]:
    """The size to resize to, and the corner of the part that is kept."""
    if task == "lanczos":
        return (SIDE, SIDE), 0, 0
    width, height = (int(256 * length / min(size)) for length in size)
    return (width, height), round((width - SIDE) / 2), round((height - SIDE) / 2)


def source_box(size: Size, task: str) -> tuple[float, float, float, float]:
    """That part in the source, so that a rival need not resize the rest."""
    (width, height), left, top = geometry(size, task)
    across, down = size[0] / width, size[1] / height
    right, bottom = min((left + SIDE) * across, size[0]), min((top + SIDE) * down, size[1])
    return left * across, top * down, right, bottom


def pillow() -> Resizer:
    def resize(file: bytes, task: str) -> Image.Image:
        opened = Image.open(io.BytesIO(file))
        image = opened if opened.mode == "RGB" else opened.convert("RGB")
        size, left, top = geometry(image.size, task)
        resized = image.resize(size, Image.Resampling[task.upper()])
        return resized.crop((left, top, left + SIDE, top + SIDE))

    return resize


def pillow_simd() -> Resizer:
    if ".post" not in PIL.__version__:
        raise ImportError("Pillow-SIMD replaces Pillow, so name its Python with --pillow-simd")
    decode = import_module("simplejpeg").decode_jpeg

    def resize(file: bytes, task: str) -> Image.Image:
        pixels = decode(file, "RGBX")
        size = pixels.shape[1::-1]
        image = Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1)
        return image.resize((SIDE, SIDE), Image.Resampling[task.upper()], source_box(size, task))

    return resize


def opencv() -> Resizer:
    cv2, decode = import_module("cv2"), import_module("simplejpeg").decode_jpeg
    cv2.setNumThreads(1)

    # Its bilinear and Lanczos filters do not antialias, so they do less work than the others'.
    def resize(file: bytes, task: str) -> object:
        pixels = decode(file)
        left, top, right, bottom = map(round, source_box(pixels.shape[1::-1], task))
        way = cv2.INTER_LANCZOS4 if task == "lanczos" else cv2.INTER_LINEAR
        return cv2.resize(pixels[top:bottom, left:right], (SIDE, SIDE), interpolation=way)

    return resize


def fast_image_resize() -> Resizer:
    fir, decode = import_module("cykooz_resizer"), import_module("simplejpeg").decode_jpeg
    resizer = fir.Resizer()

    def resize(file: bytes, task: str) -> object:
        pixels = decode(file)
        height, width = pixels.shape[:2]
        left, top, right, bottom = source_box((width, height), task)
        kind = fir.FilterType.lanczos3 if task == "lanczos" else fir.FilterType.bilinear
        box = fir.CropBox(left, top, right - left, bottom - top)
        options = fir.ResizeOptions(resize_alg=fir.ResizeAlg.convolution(kind), crop_box=box)
        resized = fir.ImageData(SIDE, SIDE, fir.PixelType.U8x3)
        source = fir.ImageData(width, height, fir.PixelType.U8x3, pixels.tobytes())
        resizer.resize(source, resized, options)
        return np.frombuffer(resized.get_buffer(), np.uint8).reshape(SIDE, SIDE, 3)

    return resize


RIVALS = {
    "Pillow": pillow,
    "libjpeg-turbo + Pillow-SIMD": pillow_simd,
    "libjpeg-turbo + fast_image_resize": fast_image_resize,
    "libjpeg-turbo + OpenCV": opencv,
}


def list_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def run_one_round(rival: str, task: str, folder: Path) -> None:
    try:
        resize = RIVALS[rival]()
    except ImportError as error:
        print(error, file=sys.stderr)
        sys.exit(EXIT_SKIPPED)
    files = [path.read_bytes() for path in list_files(folder)]
    reference = pillow()
    errors = [
        np.abs(np.asarray(resize(file, task), int)[..., :3] - np.asarray(reference(file, task)))
        for file in files[:16]
    ]
    start = time.perf_counter()
    for file in files:
        resize(file, task)
    rate = len(files) / (time.perf_counter() - start)
    print(json.dumps({"images_per_second": rate, "mean_error": float(np.mean(errors))}))


def require_pillows_pixels(options: argparse.Namespace, task: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = [options.jetpeg, "decode", options.folder, "-o", out, "--save", "npy"]
        subprocess.run([*command, *TASKS[task], "--filter", task], check=True)
        for path in list_files(options.folder):
            ours = np.load(Path(out, path.relative_to(options.folder)).with_suffix(".npy"))
            if not np.array_equal(ours, np.asarray(pillow()(path.read_bytes(), task))):
                sys.exit(f"the pixels of {path} are not those of Pillow {PIL.__version__}")


def race(options: argparse.Namespace, task: str) -> list[dict[str, Any]]:
    ours = [options.jetpeg, "perf", "-i", options.folder, "-D", "cpu", "-t", "1", "--json"]
    commands = {"jetpeg": [*ours, *TASKS[task], "--filter", task]}
    for rival in RIVALS:
        python = options.pillow_simd if "SIMD" in rival else sys.executable
        commands[rival] = [python, __file__, options.folder, "--one-round", rival, task]
    rounds: dict[str, list[Any]] = {name: [] for name in commands}
    for _ in range(options.rounds):
        for name in list(rounds):
            done = subprocess.run(commands[name], capture_output=True, text=True)
            if done.returncode == EXIT_SKIPPED:
                print(f"left out: {name}: {done.stderr.strip()}", file=sys.stderr)
                del rounds[name]
            elif done.returncode != 0:
                sys.exit(f"{name} failed: {done.stderr}")
            else:
                rounds[name].append(json.loads(done.stdout))
    rates = {name: [each["images_per_second"] for each in rounds[name]] for name in rounds}
    results = []
    for name, theirs in rates.items():
        ratios = [a / b for a, b in zip(rates["jetpeg"], theirs, strict=True)]
        results.append(
            {
                "task": task,
                "contestant": name,
                "images_per_second": statistics.median(theirs),
                "ratio": {
                    "median": statistics.median(ratios),
                    "min": min(ratios),
                    "max": max(ratios),
                },
                "mean_error": rounds[name][0].get("mean_error", 0),
            }
        )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds only JPEG files")
    parser.add_argument("-n", "--rounds", type=int, default=7)
    parser.add_argument("--jetpeg", default=Path(__file__).parents[1] / "build/jetpeg")
    parser.add_argument("--pillow-simd", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--one-round", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one_round:
        run_one_round(options.one_round[0], options.one_round[1], options.folder)
        return
    for task in TASKS:
        require_pillows_pixels(options, task)
    results = [row for task in TASKS for row in race(options, task)]
    if options.json:
        print(json.dumps({"pillow_version": PIL.__version__, "results": results}, indent=2))
        return
    line = "{task:<9}{contestant:<34}{images_per_second:6.0f} images/s, mean error {mean_error:.2f}"
    for row in results:
        ratio = "; jetpeg is {median:.2f}x ({min:.2f} to {max:.2f})".format(**row["ratio"])
        print(line.format(**row) + ("" if row["contestant"] == "jetpeg" else ratio))


if __name__ == "__main__":
    main()
