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


def _index(path: str, payload: str | None) -> tuple[list[str], NDArray[np.int64]]:
    """The images' names; and the offset and size of each image, then of its payload."""
    images: dict[str, tuple[str, int, int]] = {}
    payloads: dict[str, tuple[int, int]] = {}
    try:
        with tarfile.open(path, "r:") as shard:
            for member in shard:
                folder, slash, base = member.name.rpartition("/")
                stem, _, extension = base.partition(".")
                key, extension = folder + slash + stem, extension.lower()
                if not member.isfile() or not stem:
                    continue
                if extension == payload:
                    payloads[key] = (member.offset_data, member.size)
                elif extension.rpartition(".")[2] in IMAGE_EXTENSIONS:
                    images.setdefault(key, (member.name, member.offset_data, member.size))
    except tarfile.TarError as error:
        raise ValueError(f"{path!r} is not a whole, uncompressed tar file: {error}") from None
    if payload is not None and (missing := images.keys() - payloads.keys()):
        raise ValueError(
            f"{path!r}: {min(missing)!r} has no .{payload} file; name another payload, or None"
        )
    rows = [(*image[1:], *payloads.get(key, (0, 0))) for key, image in images.items()]
    return [image[0] for image in images.values()], np.array(rows, np.int64)


class _Member:
    """Read only when it is needed, so that a failure costs that image alone."""

    def __init__(self, path: str, name: str, offset: int, size: int) -> None:
        self.name = f"{path}:{name}"
        self._place = (path, offset, size)

    def read(self, count: int = -1) -> bytes:
        path, offset, size = self._place
        if count == 0:
            return b""
        with open(path, "rb", buffering=0) as file:
            return os.pread(file.fileno(), size, offset)


class TarShards:
    """Names may hold `{000..099}` or `*`. Opening reads every shard's headers once.

    `payload` is the extension of the file that goes with each image: "cls" gives a number, "json"
    its value, "txt" text and any other the bytes. None gives the image's name.
    """

    def __init__(self, shards: PathName | Iterable[PathName], payload: str | None = "cls") -> None:
        patterns = [shards] if isinstance(shards, str | os.PathLike) else shards
        self.paths = [path for pattern in patterns for path in _expand(os.path.expanduser(pattern))]
        self._payload = payload and payload.lower().removeprefix(".")
        self._indexes = [_index(path, self._payload) for path in self.paths]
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
        data = _Member(path, names[row], payload_offset, payload_size).read()
        try:
            return image, _PARSERS.get(self._payload, bytes)(data)
        except ValueError as error:
            raise ValueError(f"{image.name!r} has a bad .{self._payload} file: {error}") from None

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
