"""WebDataset tar shards, as a sequence of (image, payload) for a Loader."""

import bisect
import glob
import itertools
import json
import os
import re
import tarfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._datasets import IMAGE_EXTENSIONS, PathName

_BRACES = re.compile(r"\{([0-9]+)\.\.([0-9]+)\}")
# Shuffling mixes this many shards at a time, so that reads stay close together.
_SHARDS_MIXED = 8
_PARSERS: dict[str, Any] = {
    "cls": int,
    "json": json.loads,
    "txt": lambda data: data.decode("utf-8-sig"),
}


def _expand(pattern: str) -> list[str]:
    if match := _BRACES.search(pattern):
        numbers = range(int(match[1]), int(match[2]) + 1)
        names = (
            f"{pattern[: match.start()]}{number:0{len(match[1])}}{pattern[match.end() :]}"
            for number in numbers
        )
        return [path for name in names for path in _expand(name)]
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]


def _list_files(path: str) -> list[tarfile.TarInfo]:
    try:
        with open(path, "rb") as file, tarfile.open(fileobj=file, mode="r:") as shard:
            members = shard.getmembers()
            # tarfile takes a cut or broken header for the end.
            if os.pread(file.fileno(), tarfile.BLOCKSIZE, shard.offset) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError(f"it breaks off at byte {shard.offset}")
    except tarfile.TarError as error:
        raise ValueError(f"{path!r} is not a whole, uncompressed tar file: {error}") from None
    return [member for member in members if member.isfile()]


def _choose_image(
    path: str, parts: dict[str, tarfile.TarInfo], wanted: str | None
) -> tarfile.TarInfo | None:
    """`0.jpg` goes before `0.depth.png`."""
    if wanted is not None:
        return parts.get(wanted)
    found = [kind for kind in parts if kind in IMAGE_EXTENSIONS]
    found = found or [kind for kind in parts if kind.rpartition(".")[2] in IMAGE_EXTENSIONS]
    if len(found) > 1:
        first, second = (parts[kind].name for kind in found[:2])
        raise ValueError(
            f"{path!r}: {first!r} and {second!r} are one sample, "
            "as their names agree up to the first dot; choose one with image="
        )
    return parts[found[0]] if found else None


def _index(
    path: str, image: str | None, payload: str | None
) -> tuple[list[str], NDArray[np.int64]]:
    """The images' names; and the offset and size of each image, then of its payload or -1."""
    samples: dict[str, dict[str, tarfile.TarInfo]] = {}
    for member in _list_files(path):
        folder, slash, base = member.name.rpartition("/")
        stem, _, extension = base.partition(".")
        if stem:
            samples.setdefault(folder + slash + stem, {})[extension.lower()] = member
    names, rows = [], []
    for parts in samples.values():
        extra = None if payload is None else parts.pop(payload, None)
        if (picture := _choose_image(path, parts, image)) is not None:
            names.append(picture.name)
            rows.append(
                (
                    picture.offset_data,
                    picture.size,
                    *((extra.offset_data, extra.size) if extra else (-1, -1)),
                )
            )
    if payload is not None and rows and all(row[2] < 0 for row in rows):
        raise ValueError(f"{path!r} has no .{payload} files; name another payload, or None")
    return names, np.array(rows, np.int64)


class _Member:
    """Read only when it is needed, so that a failure costs that image alone."""

    def __init__(self, path: str, name: str, offset: int, size: int) -> None:
        self.name = f"{path}:{name}"
        self.fault: str | None = None
        self._place = (path, offset, size)

    def read(self, count: int = -1) -> bytes:
        path, offset, size = self._place
        if self.fault is not None:
            raise OSError(self.fault)
        if count == 0:
            return b""
        with open(path, "rb", buffering=0) as file:
            return os.pread(file.fileno(), size, offset)


class TarShards:
    """Names may hold `{000..099}` or `*`. Opening reads every shard's headers once.

    `payload` is the extension of the file that goes with each image: "cls" gives a number, "json"
    its value, "txt" text and any other the bytes. None gives the image's name. `image` is
    its extension, such as "rgb.jpg", for samples that have several.
    """

    def __init__(
        self,
        shards: PathName | Iterable[PathName],
        payload: str | None = "cls",
        *,
        image: str | None = None,
    ) -> None:
        patterns = [shards] if isinstance(shards, str | os.PathLike) else shards
        self.paths = [path for pattern in patterns for path in _expand(os.path.expanduser(pattern))]
        self._payload = payload and payload.lower().removeprefix(".")
        self._indexes = [
            _index(path, image and image.lower().removeprefix("."), self._payload)
            for path in self.paths
        ]
        self._starts = [0, *itertools.accumulate(len(names) for names, _ in self._indexes)]
        if len(self) == 0:
            raise ValueError(f"there are no images in {self.paths}")

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        index = range(len(self))[index]
        shard = bisect.bisect_right(self._starts, index) - 1
        path, (names, rows), row = (
            self.paths[shard],
            self._indexes[shard],
            index - self._starts[shard],
        )
        offset, size, payload_offset, payload_size = rows[row].tolist()
        image = _Member(path, names[row], offset, size)
        if self._payload is None:
            return image, names[row]
        try:
            if payload_offset < 0:
                raise ValueError("there is none")
            data = _Member(path, names[row], payload_offset, payload_size).read()
            return image, _PARSERS.get(self._payload, bytes)(data)
        except (OSError, ValueError) as error:
            image.fault = f"its .{self._payload} file is bad: {error}"
            return image, None

    def _shuffled(self, draws: np.random.Generator, ranks: int) -> NDArray[np.int64]:
        """Dealt to the ranks in turn, this gives each a run of shards of its own."""
        shards = [
            np.arange(self._starts[i], self._starts[i + 1])
            for i in draws.permutation(len(self.paths))
        ]
        order = np.empty(len(self), np.int64)
        window = _SHARDS_MIXED * max(map(len, shards))
        for rank, share in enumerate(np.array_split(np.concatenate(shards), ranks)):
            for start in range(0, len(share), window):
                draws.shuffle(share[start : start + window])
            order[rank::ranks] = share
        return order
