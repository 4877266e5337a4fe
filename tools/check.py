"""The steps of `make test` and its like. A failed step stops no other."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import tidy

ROOT = tidy.ROOT
BUILD = ROOT / "build"
SANITIZED = BUILD / "sanitized"
JOBS = len(os.sched_getaffinity(0))
CLANG_FORMAT = "clang-format-14"
# Its own exit status, so that a report cannot pass for a failure that a test expects.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "TSAN_OPTIONS": "exitcode=99",
    "LSAN_OPTIONS": f"suppressions='{ROOT}/tests/opencl/driver_leaks.txt':print_suppressions=0",
}
# Shared by both builds, so that PoCL compiles the kernels once.
OPENCL_CACHES = {
    "JETPEG_CACHE_DIR": str(BUILD / "opencl-cache/jetpeg"),
    "POCL_CACHE_DIR": str(BUILD / "opencl-cache/pocl"),
}
# PoCL 3.1 can abort when two batches run one kernel at once: see docs/devices.md.
OPENCL_OPTIONS = OPENCL_CACHES | {"POCL_MAX_PTHREAD_COUNT": "1"}

Tally = Counter[str]
Step = Callable[[], Tally]


def verdict(passed: bool) -> Tally:
    return Tally(["passed" if passed else "failed"])


def skip(reason: str) -> Tally:
    print(f"skipped: {reason}")
    return Tally(["skipped"])


def succeeds(*command: str | Path, **variables: str) -> bool:
    return subprocess.run(command, cwd=ROOT, env=os.environ | variables).returncode == 0


def run(*command: str | Path) -> Tally:
    return verdict(succeeds(*command))


def sources(*suffixes: str) -> list[Path]:
    folders = (path for path in ROOT.iterdir() if not path.name.startswith(("build", ".")))
    return sorted(path for top in folders for path in top.rglob("*") if path.suffix in suffixes)


def clang_format(*options: str) -> Tally:
    if not shutil.which(CLANG_FORMAT):
        return skip(f"{CLANG_FORMAT} is missing, and other releases format differently")
    return run(CLANG_FORMAT, *options, *sources(".c", ".cpp", ".h", ".hpp", ".cl", ".cu"))


def python_tool(*arguments: str) -> Tally:
    return run(sys.executable, "-m", *arguments)


def has_bench() -> bool:
    return "JETPEG_BUILD_BENCH:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def has_cuda() -> bool:
    return ROOT / "src/gpu/cuda/driver.cpp" in tidy.read_units(BUILD)


def clang_tidy() -> Tally:
    if not succeeds("tools/build.sh", "tests", "--configure-only"):
        return verdict(False)
    files, tally = sources(".c", ".cpp"), Tally()
    if not has_bench():
        files = [path for path in files if "bench" not in path.relative_to(ROOT).parts]
        tally = skip("bench/ needs libjpeg-turbo 3")
    if ROOT / "tests/tools/nvtx_tool.c" not in (units := tidy.read_units(BUILD)):
        files.remove(ROOT / "tests/tools/nvtx_tool.c")
        tally += skip("the stand-in for Nsight needs the NVTX headers")
    if not has_cuda():
        needs_nvcc = re.compile("cuda|emulator").search
        files = [
            path for path in files if path in units or not needs_nvcc(str(path.relative_to(ROOT)))
        ]
        tally += skip("the CUDA sources need nvcc")
    return tally + verdict(tidy.check_all(files, BUILD, JOBS))


def outcome_of(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def run_tests(report: Path, *command: str | Path, **variables: str) -> list[tuple[str, str]]:
    """Names and outcomes, from the JUnit `report` that the command writes. It must run a test."""
    report.unlink(missing_ok=True)
    passed = succeeds(*command, **variables, **SANITIZER_OPTIONS, **OPENCL_OPTIONS)
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else []
    tests = [(case.attrib["name"], outcome_of(case)) for case in cases]
    outcomes = {outcome for _, outcome in tests}
    if "failed" not in outcomes and not (passed and "passed" in outcomes):
        tests.append(("the run itself", "failed"))
    return tests


def cases_by_program(build: Path) -> dict[str, Tally]:
    """A GoogleTest program is one test to CTest, and writes the counts of its cases itself."""
    summary = build / "tests" / "summary.txt"
    text = summary.read_text() if summary.exists() else ""
    lines = re.findall(r"^(\S+): (\d+) passed, (\d+) failed, (\d+) skipped$", text, re.MULTILINE)
    return {name: Tally(passed=int(p), failed=int(f), skipped=int(s)) for name, p, f, s in lines}


def ctest(build: Path, *selection: str, **variables: str) -> Tally:
    report = build / "ctest.xml"
    options = [f"-j{JOBS}", *selection, "--output-on-failure", "--output-junit"]
    programs = run_tests(report, "ctest", "--test-dir", build, *options, report, **variables)
    counts, tally = cases_by_program(build), Tally()
    for name, outcome in programs:
        # A program can fail with no failed case, by a crash or a leak.
        tally += counts.get(name, Tally()) | Tally([outcome])
    return tally


def pytest(build: Path, *selection: str, through: Sequence[str | Path] = ()) -> Tally:
    report = build / "pytest.xml"
    command = [*through, sys.executable, "-m", "pytest", "-q", f"--junitxml={report}", *selection]
    places = {"JETPEG": str(build / "jetpeg"), "JETPEG_BUILD_DIR": str(build)}
    places["PYTHONPATH"] = str(build / "python")
    return Tally(outcome for _, outcome in run_tests(report, *command, **places))


def build_and_test(flavour: str, build: Path, python_tests: str) -> Tally:
    if not succeeds("tools/build.sh", flavour):
        return verdict(False)
    return ctest(build, "--label-exclude", "emulator") + pytest(build, python_tests)


def emulated_tests() -> Tally:
    """The conformance tier, and the package's and the command's tests that take a CUDA device."""
    if not succeeds("tools/build.sh", "tests"):
        return verdict(False)
    if not has_cuda():
        return skip("the emulator runs PTX from nvcc, which this build does not have")
    # Another step has tested OpenCL, whose first use can take a minute.
    emulator: list[str | Path] = ["env", "OCL_ICD_VENDORS=/nonexistent"]
    emulator += ["tools/ptx-run", "--defer", "2", BUILD / "jetpeg", "--"]
    selection = ["tests/python", "tests/cli", "-k", "cuda or on_every_device"]
    return ctest(BUILD, "--label-regex", "emulator") + pytest(BUILD, *selection, through=emulator)


def library_tests(flavour: str, *selection: str) -> Tally:
    """Without the command and the real images, which under a sanitizer take many minutes."""
    if not succeeds("tools/build.sh", flavour):
        return verdict(False)
    return ctest(BUILD / flavour, *selection, JETPEG_IMAGES=str(BUILD / "no-images"))


def arm_tests() -> Tally:
    if not succeeds("tools/build.sh", "arm"):
        return verdict(False)
    return ctest(BUILD / "arm", "--tests-regex", "kernels$|conformance|internal")


FORMAT: dict[str, Step] = {
    "clang-format": partial(clang_format, "-i"),
    "import order": partial(python_tool, "ruff", "check", "--select=I", "--fix"),
    "ruff format": partial(python_tool, "ruff", "format"),
}
LINT: dict[str, Step] = {
    "clang-format": partial(clang_format, "--dry-run", "--Werror"),
    "ruff format": partial(python_tool, "ruff", "format", "--diff"),
    "ruff": partial(python_tool, "ruff", "check"),
    "mypy": partial(python_tool, "mypy"),
    "shellcheck": lambda: run("shellcheck", ".ci/run", "tools/ptx-run", *sources(".sh")),
    "clang-tidy": clang_tidy,
}
EMULATED: dict[str, Step] = {"tests on the CUDA emulator": emulated_tests}
TEST: dict[str, Step] = {
    "tests": partial(build_and_test, "tests", BUILD, "tests"),
    **EMULATED,
    "tests under ASan and UBSan": partial(library_tests, "sanitized"),
    "tests under TSan": partial(library_tests, "threads", "--tests-regex", "thread_tests"),
}
ALL_SANITIZED: dict[str, Step] = {
    "all under ASan and UBSan": partial(build_and_test, "all-sanitized", SANITIZED, "tests/cli")
}
ARM: dict[str, Step] = {"tests on Arm, emulated": arm_tests}
GOALS = {
    "arm": ARM,
    "emulated": EMULATED,
    "sanitized": ALL_SANITIZED,
    "format": FORMAT,
    "lint": LINT,
    "test": LINT | TEST,
}


def describe(tally: Tally) -> str:
    return ", ".join(f"{tally[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal", choices=GOALS)
    total, summary = Tally(), []
    for name, step in GOALS[parser.parse_args().goal].items():
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        tally = step()
        total += tally
        summary.append(f"{name:<28}{time.monotonic() - start:5.0f} s   {describe(tally)}")
    print("", *summary, "", describe(total), sep="\n")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
