#!/usr/bin/env python3
"""Tests and measures jetpeg on a GPU in under 8 minutes, from what gpu-pack has packed."""

import argparse
import re
import shlex
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import gpu_manifest
import gpu_report
from gpu_steps import Outcome, Output, Step, Verdict, by_exit_status, run

HERE = Path(__file__).resolve().parent
DEFAULT_PACK = HERE if (HERE / "bin").is_dir() else HERE.parent / "build" / "gpu-pack"
TOOLKIT = Path("/usr/local/cuda")

# Seconds for each step, in their order. Together they stay under 8 minutes.
LIMITS = {
    "devices": 15,
    "small-cases": 15,
    "conformance": 80,
    "cuda-tests": 20,
    "memcheck": 25,
    "racecheck": 40,
    "initcheck": 25,
    "photos": 25,
    "large": 15,
    "perf": 15,
    "tensor": 20,
    "encode": 40,
    "torchvision": 35,
    "torchvision-tensor": 20,
    "nvjpeg": 85,
}
SANITIZERS = ("memcheck", "racecheck", "initcheck")
EVERY_STEP = "--draft --resize 70x50 --center 80x40 --pad 9 --flip x --type float16"
# A fast card needs this many to be busy for a tenth of a second.
IMAGES_IN_A_ROUND = 4096


def judge_tests(output: Output) -> Verdict:
    """GoogleTest exits with 0 when its filter matches nothing, or every test is skipped."""
    totals = re.findall(r"^\[ +(PASSED|FAILED|SKIPPED) +\] (\d+) tests?\b", output.out, re.M)
    counts = {word.lower(): int(count) for word, count in totals}
    note = ", ".join(f"{count} {word}" for word, count in counts.items())
    if "failed" in counts:
        names = re.findall(r"^\[ +FAILED +\] (\w+\.[\w/]+)", output.out, re.M)
        return "failed", f"{note}: {', '.join(dict.fromkeys(names))}"
    if output.status != 0:
        return by_exit_status(output)
    reasons = dict.fromkeys(re.findall(r": Skipped\n(.+)", output.out))
    note = "; ".join([note, *reasons])
    return ("passed", note) if counts.get("passed") else ("failed", f"no test ran: {note}")


def judge_sanitizer(output: Output) -> Verdict:
    text = output.out + output.err
    if "Device not supported" in text:
        return "skipped", "compute-sanitizer does not support this device"
    summary = re.search(r"(?:ERROR|RACECHECK) SUMMARY: (\d+) .*", text)
    if summary and summary[1] != "0":
        return "failed", summary[0]
    if output.status != 0:
        return by_exit_status(output)
    return ("passed", summary[0]) if summary else ("failed", "compute-sanitizer gave no summary")


def find_nvjpeg(pack: Path) -> Path | None:
    """Beyond the loader's own places: the pack, the toolkit, and Python's wheels."""
    folders = [pack / "lib", TOOLKIT / "lib64"]
    for packages in map(Path, site.getsitepackages()):
        folders += [*packages.glob("nvidia/*/lib"), packages / "torchvision.libs"]
    found = (path for folder in folders for path in sorted(folder.glob("libnvjpeg[.-]*")))
    return next((path for path in found if ".so" in path.suffixes), None)


class Plan:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.pack: Path = options.pack.resolve()
        self.device: str = options.device
        self.time_scale: float = options.time_scale
        self.images: int = options.images
        self.scratch = scratch
        self.needs_cuda = "" if self.device.startswith("cuda") else f"{self.device} is not CUDA"

    def step(self, name: str, program: str | Path, *arguments: object) -> Step:
        """A program that is no absolute path is the pack's."""
        command: list[str | Path] = [self.pack / "bin" / program, *map(str, arguments)]
        variables = {"JETPEG_IMAGES": str(self.pack / "images")}
        return Step(name, LIMITS[name] * self.time_scale, command, variables)

    def measurement(self, name: str, folder: str, program: str | Path, *arguments: object) -> Step:
        images = self.pack / "images" / folder
        step = self.step(name, program, *arguments, images, "-D", self.device)
        step.prints_json = True
        step.obstacle = "" if images.is_dir() else f"the pack has no images/{folder}"
        return step

    def devices(self) -> Step:
        step = self.step("devices", "jetpeg", "devices", "--json")
        step.prints_json = True
        return step

    def run_cases(self, name: str, command: str = "decode") -> list[object]:
        return [command, self.pack / "cases", "-o", self.scratch / name, "-D", self.device]

    def judge_pixels(self, name: str, output: Output) -> Verdict:
        if output.status != 0:
            return by_exit_status(output)
        expected = gpu_manifest.load(self.pack).case_digests
        actual = gpu_manifest.digests(self.scratch / name)
        if wrong := [case for case in expected if actual.get(case) != expected[case]]:
            return "failed", f"not the CPU's bytes: {', '.join(wrong)}"
        return "passed", f"{len(expected)} files have the CPU's bytes"

    def tests(self) -> Iterator[Step]:
        cases = self.step("small-cases", "jetpeg", *self.run_cases("small-cases"))
        cases.judge = partial(self.judge_pixels, cases.name)
        on_device = f"--gtest_filter=*/{self.device.replace(':', '_')}"
        conformance = self.step("conformance", "jetpeg_conformance_tests", on_device)
        cuda = self.step("cuda-tests", "jetpeg_cuda_device_tests")
        conformance.judge = cuda.judge = judge_tests
        cuda.obstacle = self.needs_cuda
        yield from (cases, conformance, cuda)

    def sanitizers(self) -> Iterator[Step]:
        program = Path(shutil.which("compute-sanitizer") or TOOLKIT / "bin/compute-sanitizer")
        for tool in SANITIZERS:
            plain, again = (
                shlex.join(map(str, [self.pack / "bin/jetpeg", *self.run_cases(tool, command)]))
                for command in ("decode", "thumbnail")
            )
            flags = ["--tool", tool, "--error-exitcode", 9, "--target-processes", "all"]
            script = f"{plain} && {plain} {EVERY_STEP} && {again}"
            step = self.step(tool, program.absolute(), *flags, "/bin/sh", "-c", script)
            step.judge, step.obstacle = judge_sanitizer, self.needs_cuda
            yield step

    def benchmarks(self) -> Iterator[Step]:
        rounds = ["--images", self.images, "-n", 3]
        yield self.measurement("photos", "photos", "jetpeg-bench", "device", "--json", *rounds)
        yield self.measurement("large", "large", "jetpeg-bench", "device", "--json", "-n", 3)
        # With enough batches for a 99th percentile.
        passes = ["-b", 64, "-n", max(1, self.images // 100)]
        yield self.measurement(
            "perf", "photos", "jetpeg", "perf", "--json", *passes, "-fmt=rgb", "-i"
        )
        yield self.measurement("tensor", "photos", "jetpeg-bench", "tensor", "--json", *rounds)
        library = find_nvjpeg(self.pack)
        racing = ["--json", *rounds, *(["--library", library] if library else [])]
        yield self.measurement("encode", "photos", "jetpeg-bench", "device-encode", *racing)

        script = self.pack / "torchvision_decode.py"
        torchvision = self.measurement("torchvision", "photos", sys.executable, script, *rounds)
        flags = [script, "--tensor", "-b", 256, *rounds]
        resizing = self.measurement("torchvision-tensor", "photos", sys.executable, *flags)
        nvjpeg = self.measurement("nvjpeg", "photos", "jetpeg-bench", "nvjpeg", *racing)
        for rival in (torchvision, resizing, nvjpeg):
            rival.obstacle = rival.obstacle or self.needs_cuda
            yield rival

    def why_no_device(self, listing: Outcome) -> str:
        if listing.status != "passed":
            return f"`jetpeg devices` {listing.status}: {listing.note}"
        present = [device["id"] for device in listing.data["devices"]]
        if self.device in present:
            return ""
        problem = listing.data["problems"].get(self.device.split(":")[0])
        return f"no {self.device}: {problem or 'there are only ' + ', '.join(present)}"


def run_all(plan: Plan, only: list[str]) -> Iterator[Outcome]:
    listing = run(plan.devices())
    if absence := plan.why_no_device(listing):
        listing.status, listing.note = "failed", absence
    yield listing
    for step in (*plan.tests(), *plan.sanitizers(), *plan.benchmarks()):
        if absence:
            step.obstacle = f"no {plan.device}"
        if step.name in only:
            yield run(step)


def device_id(text: str) -> str:
    if not (match := re.fullmatch(r"(cuda|opencl)(:\d+)?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not cuda[:N] or opencl[:N]")
    return match[1] + (match[2] or ":0")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="gpu-check", description=__doc__)
    add = parser.add_argument
    add("-D", "--device", type=device_id, default="cuda:0", help="default: cuda:0")
    add("-o", "--output", type=Path, default=Path("gpu-report"), help="a folder for the report")
    add("--pack", type=Path, default=DEFAULT_PACK, help="the folder that gpu-pack made")
    add("--only", nargs="+", choices=LIMITS, default=LIMITS, metavar="STEP", help=" ".join(LIMITS))
    add("--images", type=int, default=IMAGES_IN_A_ROUND, help="photos in a timed round")
    add("--time-scale", type=float, default=1, help="multiplies every time limit")
    options = parser.parse_args()
    if not (options.pack / gpu_manifest.NAME).exists():
        parser.error(f"{options.pack} is no pack: make one with tools/gpu-pack")
    return options


def main() -> int:
    options = parse_arguments()
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        for outcome in run_all(Plan(options, Path(scratch)), options.only):
            print(f"{outcome.name}: {outcome.status} {outcome.note}", file=sys.stderr, flush=True)
            outcomes.append(outcome)
            # After every step, so that a run which is cut short leaves a report.
            report = gpu_report.write(options.output, options.pack, options.device, outcomes)
    print(report)
    return 0 if all(outcome.status in ("passed", "skipped") for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
