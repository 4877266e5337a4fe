"""Shrinks a data set on a Ray cluster: shrink_on_ray.py IN OUT [SHORTER_SIDE].

IN is a folder or bucket that every node can read, and OUT gets Parquet files with each image's
`path`, `bytes`, `error` and `warning`. RAY_ADDRESS names the cluster.
"""

import sys

import jetpeg.ray
import ray.data


def shrink(source: str, target: str, side: int = 256) -> None:
    files = ray.data.read_binary_files(
        source, include_paths=True, file_extensions=["jpg", "jpeg", "png"]
    )
    small = jetpeg.ray.thumbnail(
        files, shorter_side=side, never_enlarge=True, quality=90, fallback="pillow"
    )
    small.write_parquet(target)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    shrink(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
    for row in ray.data.read_parquet(sys.argv[2]).select_columns(["path", "error"]).iter_rows():
        if row["error"]:
            print(row["path"], row["error"], sep="\t")
