"""Runs clang-tidy in parallel, and remembers by content which files have passed.

Most of its time goes to the system's headers, so neighbouring files are joined and checked as one.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jetpeg" / "tidy"

# Outside the library, the analyzer would spend minutes inside GoogleTest, CLI11 and the like.
LIBRARY_ANALYSIS = "max-nodes=10000"
OTHER_ANALYSIS = "mode=shallow,max-nodes=500"
# clang-tidy refuses to run with the compiler's diagnostics alone.
COMPILE_ONLY = "--checks=-*,clang-diagnostic-*,misc-static-assert"
MOST_FILES_JOINED = 30


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    compiler: str
    flags: tuple[str, ...]


def read_units(build: Path) -> dict[Path, Unit]:
    """One compilation for each source file, however many targets it is in."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # Neither optimisation nor another compiler's precompiled header matters here.
        command = re.sub(r" (-O\d|-Winvalid-pch|-include \S*cmake_pch\S*)", "", entry["command"])
        compiler, *words = shlex.split(command)
        source = Path(entry["file"]).resolve()
        flags = tuple(words[: words.index("-o")])
        units[source] = Unit(source, Path(entry["directory"]), compiler, flags)
    return units


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def tidy_version() -> str:
    return subprocess.check_output(["clang-tidy", "--version"], text=True)


@cache
def pass_mark(unit: Unit) -> Path | None:
    """Its name covers all that the verdict depends on, but not where the checkout lies."""
    command = [unit.compiler, *unit.flags, "-M", str(unit.source)]
    rule = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True)
    if rule.returncode != 0:
        return None
    inputs = [unit.directory / name for name in shlex.split(rule.stdout.replace("\\\n", ""))[1:]]
    inputs += [Path(__file__).resolve(), ROOT / ".clang-tidy"]
    text = "\n".join([tidy_version(), *unit.flags, *(f"{path} {digest(path)}" for path in inputs)])
    return PASSED / hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def remember(units: list[Unit]) -> None:
    PASSED.mkdir(parents=True, exist_ok=True)
    for mark in filter(None, map(pass_mark, units)):
        mark.touch()


def findings(source: Path, units: list[Unit], *options: str) -> str:
    """What clang-tidy has against `source`, which is made of `units`."""
    first = units[0]
    analysis = LIBRARY_ANALYSIS if first.source.is_relative_to(ROOT / "src") else OTHER_ANALYSIS
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", *options, str(source)]
    command += ["--", *first.flags, "-ferror-limit=0"]
    command += ["-Xclang", "-analyzer-config", "-Xclang", analysis]
    command += sorted({f"-iquote{unit.source.parent}" for unit in units})
    done = subprocess.run(command, cwd=first.directory, capture_output=True, text=True)
    return "" if done.returncode == 0 else f"{done.stdout}{done.stderr}{source.name} failed"


def join(units: list[Unit]) -> list[tuple[Unit, str]]:
    """Their lines. #include would not do, since several checks see only the main file."""
    lines: list[tuple[Unit, str]] = []
    for unit in units:
        included = {line for _, line in lines if line.startswith("#include")}
        for line in unit.source.read_text().splitlines():
            if line in included:
                included.remove(line)  # a repeat within one file is still a finding
            else:
                lines.append((unit, line))
    return lines


def suspects(units: list[Unit], *options: str) -> list[Unit]:
    """Checks them as one, and returns those that it has something against."""
    lines = join(units)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "joined.cpp"
        source.write_text("".join(f"{line}\n" for _, line in lines))
        text = findings(source, units, *options)
    blamed = set()
    for finding in re.split(r"^(?=\S*:\d+:\d+: error: )", text, flags=re.MULTILINE)[1:]:
        place = re.search(r"joined\.cpp:(\d+):", finding)
        header = Path(finding.partition(":")[0]).name
        users = {
            unit for unit, line in lines if re.match(rf'#include "(.*/)?{re.escape(header)}"', line)
        }
        blamed |= {lines[int(place[1]) - 1][0]} if place else users or set(units)
    return [unit for unit in units if unit in blamed or (text and not blamed)]


def check_alone(unit: Unit) -> bool:
    if text := findings(unit.source, [unit]):
        print(text, flush=True)
    else:
        remember([unit])
    return not text


def check_together(units: list[Unit]) -> bool:
    """Joining can itself cause a finding, so only a file that is checked alone can fail."""
    if len(units) < 2:
        return all(map(check_alone, units))
    # Private names may clash. A quick pass finds the files that must go into another group.
    clashing = suspects(units, COMPILE_ONLY)
    rest = [unit for unit in units if unit not in clashing]
    doubtful = suspects(rest) if rest else clashing
    remember([unit for unit in rest if unit not in doubtful])
    verdicts = [check_alone(unit) for unit in doubtful]
    return (not rest or check_together(clashing)) and all(verdicts)


def form_groups(units: list[Unit]) -> list[list[Unit]]:
    """The largest first, so that no core is left with a long one at the end."""
    alike = defaultdict(list)
    for unit in units:
        # Highway has such a file include itself.
        is_joinable = (
            unit.source.suffix == ".cpp" and "foreach_target" not in unit.source.read_text()
        )
        parts = unit.source.relative_to(ROOT).parts
        program = parts[:2] if parts[0] == "tests" else parts[:1]
        alike[(program, unit.flags) if is_joinable else (parts, ())].append(unit)
    groups = [
        group[start : start + MOST_FILES_JOINED]
        for group in alike.values()
        for start in range(0, len(group), MOST_FILES_JOINED)
    ]
    return sorted(groups, key=len, reverse=True)


def check_all(sources: list[Path], build: Path, jobs: int) -> bool:
    units = read_units(build)
    unbuilt = [source for source in sources if source not in units]
    for source in unbuilt:
        print(f"{source}: in no target, so clang-tidy cannot check it")
    built = [units[source] for source in sources if source in units]
    with ThreadPoolExecutor(jobs) as pool:
        marks = zip(built, pool.map(pass_mark, built), strict=True)
        stale = [unit for unit, mark in marks if not (mark and mark.exists())]
        verdicts = list(pool.map(check_together, form_groups(stale)))
    return all(verdicts) and not unbuilt
