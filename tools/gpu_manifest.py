"""What a pack says about itself: gpu-pack writes it, and gpu-check reads it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

NAME = "pack.json"


@dataclass
class Manifest:
    revision: str
    image_counts: dict[str, int]  # by folder
    case_digests: dict[str, str]  # of the CPU's outputs for cases/

    def save(self, pack: Path) -> None:
        (pack / NAME).write_text(json.dumps(asdict(self), indent=2) + "\n")


def load(pack: Path) -> Manifest:
    return Manifest(**json.loads((pack / NAME).read_text()))


def digests(folder: Path) -> dict[str, str]:
    files = sorted(folder.glob("*"))
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
