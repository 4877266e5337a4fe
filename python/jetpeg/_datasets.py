"""Files on disk, as sequences of (path, payload) for a Loader."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, overload

PathName: TypeAlias = str | os.PathLike[str]

JPEG_EXTENSIONS = ("jpg", "jpeg", "jpe", "jfif", "jif")
# These need the fallback.
IMAGE_EXTENSIONS = (
    *JPEG_EXTENSIONS,
    "png",
    "webp",
    "bmp",
    "ppm",
    "pgm",
    "tif",
    "tiff",
    "gif",
    "avif",
    "jp2",
)

_PATHS_TRIED = 100
_ENDINGS = tuple(f".{extension}" for extension in IMAGE_EXTENSIONS)
_LABELLED = re.compile(r"(.*?\S)(?:[ \t]*,[ \t]*|[ \t]+)(-?[0-9]+)")


class _Samples(Sequence[tuple[str, Any]]):
    samples: list[tuple[str, Any]]

    def __len__(self) -> int:
        return len(self.samples)

    @overload
    def __getitem__(self, index: int) -> tuple[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[tuple[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self.samples[index]


def _visible_entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        kept = (entry for entry in entries if entry.name[0] != "." and entry.name != "__MACOSX")
        return sorted(kept, key=lambda entry: entry.name)


def _images_below(folder: str, above: frozenset[str]) -> Iterator[str]:
    """Follows links, except those that lead back up."""
    if (real := os.path.realpath(folder)) in above:
        return
    entries = _visible_entries(folder)
    for entry in entries:
        # A link that leads nowhere is kept, so that it is reported.
        is_file = entry.is_file() or not os.path.exists(entry.path)
        if is_file and entry.name.lower().endswith(_ENDINGS):
            yield entry.path
    for entry in entries:
        if entry.is_dir():
            yield from _images_below(entry.path, above | {real})


class ImageFolder(_Samples):
    """`root/class/**/image`, with the class's number as the payload, in torchvision's order.

    Hidden files and folders, and files without an image's extension, are passed over.
    """

    def __init__(self, root: PathName) -> None:
        root = os.path.expanduser(root)
        folders = [entry for entry in _visible_entries(root) if entry.is_dir()]
        above = frozenset({os.path.realpath(root)})
        self.classes = [folder.name for folder in folders]
        self.class_to_idx = {name: label for label, name in enumerate(self.classes)}
        self.samples = [
            (path, label)
            for label, folder in enumerate(folders)
            for path in _images_below(folder.path, above)
        ]
        if not self.samples:
            raise ValueError(
                f"{root!r} has no folders of images; "
                "for loose files, give the Loader a list of (path, payload)"
            )


def _read_lines(path: str) -> list[str]:
    with open(path, "rb") as file:
        data = file.read()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Names that are not UTF-8 reach the file system as the bytes that they are.
    text = data.decode("utf-16") if is_wide else data.decode("utf-8", "surrogateescape")
    if "\0" in text:
        raise ValueError(f"{path!r} is not a text file, or is UTF-16 without a byte-order mark")
    return [line.lstrip("\ufeff").strip() for line in re.split(r"\r\n?|\n", text)]


class FileList(_Samples):
    """A text file with a line `path`, `path label` or `path,label` for each image.

    A label is a whole number.
    Paths start at `root`, by default the list's folder. Without labels, they are the payloads.
    """

    def __init__(self, path: PathName, root: PathName | None = None) -> None:
        path = os.path.expanduser(path)
        root = os.path.dirname(path) if root is None else os.path.expanduser(root)
        lines = {number: line for number, line in enumerate(_read_lines(path), 1) if line}
        matches = {number: _LABELLED.fullmatch(line) for number, line in lines.items()}
        if not lines:
            raise ValueError(f"{path!r} lists no files")
        first = next(iter(lines))
        self.samples = []
        for number, match in matches.items():
            if (match is None) != (matches[first] is None):
                raise ValueError(
                    f"{path!r}: only one of lines {first} and {number} ends in a label: "
                    f"{lines[number]!r}"
                )
            name = match[1] if match else lines[number]
            if name[0] == name[-1] == '"':
                name = name[1:-1]
            self.samples.append((os.path.join(root, name), int(match[2]) if match else name))
        if not any(os.path.exists(file) for file, _ in self.samples[:_PATHS_TRIED]):
            raise ValueError(
                f"{path!r}: there is no file {self.samples[0][0]!r}. "
                "A line is a path from `root`, and then perhaps one whole number"
            )
