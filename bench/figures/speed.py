"""Rows from the races of jetpeg-bench and in_python.py."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jetpeg
from races.inputs import jpeg_files

from .programs import Setup, UnavailableError, output_of
from .record import Row

# Arithmetic and lossless files take ten times as long as the usual kinds.
RARE_KINDS_TAKE_EVERY = 8


def _bench(setup: Setup, *arguments: object, **variables: str) -> Any:
    program = setup.build / "jetpeg-bench"
    report = json.loads(output_of(program, *arguments, "-n", setup.rounds, "--json", **variables))
    for file in report["left_out"]:
        print(f"left out: {file['file']}: {file['cause']}", file=sys.stderr)
    return report


def _against_peer(report: Any, cases: Sequence[str]) -> list[Row]:
    return [
        {
            "case": case,
            "against": f"libjpeg-turbo {report['peer_version']}",
            "unit": "megapixels/s",
            "value": result["jetpeg_megapixels_per_second"],
            "other_value": result["peer_megapixels_per_second"],
            "ratio": result["ratio"],
        }
        for case, result in zip(cases, report["results"], strict=True)
    ]


def _decoded(report: Any, case: str) -> list[Row]:
    kinds = [result["kind"] for result in report["results"]]
    return _against_peer(report, [f"{case}, {kind}" for kind in kinds] if kinds[1:] else [case])


def decode(setup: Setup, folder: str, case: str, *options: str) -> list[Row]:
    return _decoded(_bench(setup, "decode", setup.folder(folder), *options), case)


def decode_rare_kind(setup: Setup, case: str, option: str) -> list[Row]:
    paths = jpeg_files(setup.folder("photos"))[::RARE_KINDS_TAKE_EVERY]
    return _decoded(_bench(setup, "decode", *paths, option), case)


def _require_simd(setup: Setup, level: str) -> None:
    devices = json.loads(output_of(setup.build / "jetpeg", "devices", "--json"))["devices"]
    if level not in devices[0]["simd_levels"]:
        raise UnavailableError(f"this CPU has no {level}")


def decode_with_simd(setup: Setup, level: str, folder: str, case: str, *options: str) -> list[Row]:
    _require_simd(setup, level)
    report = _bench(setup, "decode", setup.folder(folder), *options, JETPEG_SIMD=level)
    return _decoded(report, f"{case}, only jetpeg held to {level.upper()}")


def encode_with_avx2(setup: Setup) -> list[Row]:
    _require_simd(setup, "avx2")
    report = _bench(setup, "encode", setup.folder("photos"), JETPEG_SIMD="avx2")
    cases = [f"Photos, {row['setting']}, only jetpeg held to AVX2" for row in report["results"]]
    return _against_peer(report, cases)


def crop(setup: Setup, folder: str, window: str, case: str, *options: str) -> list[Row]:
    report = _bench(setup, "crop", setup.folder(folder), *options)
    result = next(each for each in report["results"] if each["crop"] == window)
    others = [
        ("jetpeg's whole decode", "whole_images_per_second", "ratio"),
        (f"libjpeg-turbo {report['peer_version']}'s crop", "peer_images_per_second", "peer_ratio"),
    ]
    return [
        {
            "case": case,
            "against": against,
            "unit": "images/s",
            "value": result["cropped_images_per_second"],
            "other_value": result[rate],
            "ratio": result[ratio],
        }
        for against, rate, ratio in others
    ]


def encode(setup: Setup, folder: str, case: str, *options: str) -> list[Row]:
    report = _bench(setup, "encode", setup.folder(folder), *options)
    return _against_peer(report, [f"{case}, {row['setting']}" for row in report["results"]])


def _threads(setup: Setup, case: str, paths: Sequence[Path], batch: int) -> list[Row]:
    if len(os.sched_getaffinity(0)) < 2:
        raise UnavailableError("it needs two cores")
    ours = _bench(setup, "threads", *paths, "-t", 2, "-b", batch)["results"][0]
    return [
        {
            "case": case,
            "against": "jetpeg on one thread",
            "unit": "images/s",
            "value": ours["images_per_second"],
            "other_value": ours["one_thread_images_per_second"],
            "ratio": ours["gain"],
        }
    ]


def threads_on_batches(setup: Setup) -> list[Row]:
    return _threads(setup, "Photos, in batches of 32", [setup.folder("photos")], 32)


def threads_on_one_image(setup: Setup) -> list[Row]:
    """Also times two copies at once, which share nothing and so show the greatest gain."""
    infos = {path: jetpeg.info(path) for path in jpeg_files(setup.folder("large"))}
    baseline = [path for path, info in infos.items() if info.process == "baseline"]
    plain = [path for path in baseline if not infos[path].restart_interval]
    marked = [path for path in baseline if path not in plain]
    if not plain:
        raise UnavailableError("no large file is baseline without restart markers")
    rows = _threads(setup, "One large image, no restart markers", plain, 1)
    rows += _threads(setup, "Two copies of it, a thread each", plain * 2, 2)
    progressive = [path for path, info in infos.items() if info.process == "progressive"]
    for case, paths in ("restart markers", marked), ("progressive", progressive):
        rows += _threads(setup, f"One large image, {case}", paths, 1) if paths else []
    return rows


def in_python(setup: Setup, benchmark: str, folder: str, case: str, **variables: str) -> list[Row]:
    script = Path(__file__).parents[1] / "in_python.py"
    arguments = [benchmark, setup.folder(folder), "-n", setup.rounds, "--json"]
    lines = output_of(sys.executable, script, *arguments, **variables).splitlines()
    ours, *rivals = map(json.loads, lines)
    return [
        {
            "case": case,
            "against": f"{rival['contestant']} {rival['version']}",
            "unit": "images/s",
            "value": ours["images_per_second"],
            "other_value": rival["images_per_second"],
            "ratio": {
                "median": rival["ratio"],
                "min": rival["min_ratio"],
                "max": rival["max_ratio"],
            },
        }
        for rival in rivals
    ]


def resize(setup: Setup, benchmark: str, case: str) -> list[Row]:
    """Pillow-SIMD replaces Pillow, so it has a race of its own."""
    rows = in_python(setup, benchmark, "photos", case)
    pillow_simd = Path(sys.prefix, "pillow-simd")
    if not pillow_simd.is_dir():
        print(f"left out: Pillow-SIMD: there is no {pillow_simd}", file=sys.stderr)
        return rows
    path = os.pathsep.join([str(pillow_simd), *sys.path])
    return rows + in_python(setup, benchmark, "photos", case, PYTHONPATH=path)


def thumbnail(setup: Setup, benchmark: str, case: str) -> list[Row]:
    """Uses the libvips that is installed beside this Python, or else the system's."""
    libraries = str(Path(sys.prefix, "libvips", "lib"))
    return in_python(setup, benchmark, "large", case, LD_LIBRARY_PATH=libraries)
