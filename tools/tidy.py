"""Runs clang-tidy in parallel, and remembers by content which files have passed."""

import hashlib
import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jetpeg" / "tidy"

# Outside the library, the analyzer would spend minutes inside GoogleTest, CLI11 and the like.
SHALLOW_ANALYSIS = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=10000"]


@dataclass
class Unit:
    source: Path
    directory: Path
    compiler: str
    flags: list[str]


def read_units(build: Path) -> dict[Path, Unit]:
    """One compilation for each source file, however many targets it is in."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        source = Path(entry["file"]).resolve()
        units[source] = Unit(source, Path(entry["directory"]), compiler, words[: words.index("-o")])
    return units


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def tidy_version() -> str:
    return subprocess.check_output(["clang-tidy", "--version"], text=True)


def fingerprint(unit: Unit) -> str | None:
    """Covers all that the verdict depends on, but not where the checkout lies."""
    command = [unit.compiler, *unit.flags, "-M", str(unit.source)]
    rule = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True)
    if rule.returncode != 0:
        return None
    inputs = [unit.directory / name for name in shlex.split(rule.stdout.replace("\\\n", ""))[1:]]
    configurations = (folder / ".clang-tidy" for folder in unit.source.parents)
    inputs += [Path(__file__).resolve(), *filter(Path.exists, configurations)]
    text = "\n".join([tidy_version(), *unit.flags, *(f"{path} {digest(path)}" for path in inputs)])
    return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def check(unit: Unit) -> bool:
    key = fingerprint(unit)
    if key and (PASSED / key).exists():
        return True
    analysis = [] if unit.source.is_relative_to(ROOT / "src") else SHALLOW_ANALYSIS
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *unit.flags, *analysis]
    done = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    elif key:
        PASSED.mkdir(parents=True, exist_ok=True)
        (PASSED / key).touch()
    return done.returncode == 0


def check_all(sources: list[Path], build: Path, jobs: int) -> bool:
    units = read_units(build)
    unbuilt = [source for source in sources if source not in units]
    for source in unbuilt:
        print(f"{source}: in no target, so clang-tidy cannot check it")
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(check, (units[path] for path in sources if path in units)))
    return all(verdicts) and not unbuilt
