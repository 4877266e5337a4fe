"""Races the Python package against what its users have today, in one process.

Exits with 1 if the pictures differ, and with 77 if a benchmark's only rival is not installed.
"""

import argparse
import json
from pathlib import Path

from json_report import skip
from races import decoding, loading, profiles, resizing, thumbnails
from races.inputs import jpeg_files
from races.timing import Standing, format_ratio

BENCHMARKS = {
    "decode": decoding.decode,
    "center-crop": resizing.center_crop,
    "random-crop": resizing.random_crop,
    "random-crop-batches": resizing.random_crop_batches,
    "lanczos": resizing.lanczos,
    "thumbnail": thumbnails.thumbnail,
    "thumbnail-no-draft": thumbnails.thumbnail_without_draft,
    "thumbnail-srgb": thumbnails.thumbnail_in_srgb,
    "to-srgb": profiles.to_srgb,
    "loader": loading.loader,
    "loader-restarts": loading.loader_with_restarts,
}


def as_json(standing: Standing) -> str:
    return json.dumps(
        {
            "contestant": standing.contestant.name,
            "version": standing.contestant.version,
            "images_per_second": standing.images_per_second,
            "ratio": standing.ratio["median"],
            "min_ratio": standing.ratio["min"],
            "max_ratio": standing.ratio["max"],
            "mean_error": standing.mean_error,
        }
    )


def as_text(standing: Standing) -> str:
    name = f"{standing.contestant.name} {standing.contestant.version}"
    ratio = format_ratio(standing.ratio)
    error = "" if standing.mean_error is None else f"   mean error {standing.mean_error:.2f}"
    return f"{name:<26}{standing.images_per_second:8.1f} images/s   {ratio}{error}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-n", "--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true", help="a line for each contestant")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("it needs at least one round")
    try:
        standings = BENCHMARKS[arguments.benchmark](jpeg_files(arguments.folder), arguments.rounds)
    except ModuleNotFoundError as error:
        skip(str(error))
    print(*map(as_json if arguments.json else as_text, standings), sep="\n")


if __name__ == "__main__":
    main()
