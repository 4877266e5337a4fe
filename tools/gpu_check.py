#!/usr/bin/env python3
"""Tests and measures jetpeg on a GPU in under 8 minutes, from what gpu-pack has packed."""

import argparse
import contextlib
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import gpu_machine
import gpu_manifest
import gpu_plan
from gpu_machine import Machine, Workload
from gpu_plan import SECONDS, SHARES
from gpu_report import Report
from gpu_steps import GOOD_STATUSES, HANG_SECONDS, Limits, Outcome, run, run_in_turn

HERE = Path(__file__).resolve().parent
DEFAULT_PACK = HERE if (HERE / "bin").is_dir() else HERE.parent / "build" / "gpu-pack"


def why_no_device(listing: Outcome, device: str) -> str:
    if listing.status != "passed":
        return f"jetpeg devices {listing.status}: {listing.note}"
    present = [entry["id"] for entry in listing.data["devices"]]
    if device in present:
        return ""
    problem = listing.data["problems"].get(device.split(":")[0])
    return f"no {device}: {problem or 'there are only ' + ', '.join(present)}"


def choose_workload(machine: Machine, options: argparse.Namespace) -> Workload:
    workload = machine.workload()
    if options.images:
        workload = replace(workload, images=options.images, tensor_images=options.images)
    return replace(workload, time_scale=options.time_scale or workload.time_scale)


def check(options: argparse.Namespace, scratch: Path) -> Report:
    pack, device = options.pack.resolve(), options.device
    silence = HANG_SECONDS * (options.time_scale or 1)
    listing = run(gpu_plan.devices_step(pack), Limits(silence, silence, silence))
    if absence := why_no_device(listing, device):
        listing.status, listing.note = "failed", absence
    machine = gpu_machine.from_listing(listing.data, device)
    workload = choose_workload(machine, options)
    report = Report(gpu_manifest.load(pack), device, machine, workload)

    def record(outcome: Outcome) -> None:
        print(f"{outcome.name}: {outcome.status} {outcome.note}", file=sys.stderr, flush=True)
        report.outcomes.append(outcome)
        # After every step, so that a run which is killed leaves a report.
        report.write_data(options.output)
        # Figures that do not fit a table must not cost the later steps. They raise again in `main`.
        with contextlib.suppress(LookupError, TypeError, ArithmeticError):
            report.write_markdown(options.output)

    record(listing)
    plan = gpu_plan.Plan(pack, device, machine, workload, scratch)
    steps = [step for step in plan.steps() if step.name in options.only]
    if absence:
        steps = [replace(step, obstacle=f"no {device}") for step in steps]
    scale = workload.time_scale
    for outcome in run_in_turn(steps, SECONDS * scale - listing.seconds, HANG_SECONDS * scale):
        record(outcome)
    return report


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
    add("--only", nargs="+", choices=SHARES, default=SHARES, metavar="STEP", help=" ".join(SHARES))
    add("--images", type=int, help="photos in a timed round; default: what suits the device")
    add("--time-scale", type=float, help="multiplies every time limit; default: 1 on a GPU, else 4")
    options = parser.parse_args()
    if not (options.pack / gpu_manifest.NAME).exists():
        parser.error(f"{options.pack} is no pack: make one with tools/gpu-pack")
    if (options.images or 0) < 0 or (options.time_scale or 0) < 0:
        parser.error("--images and --time-scale cannot be negative")
    return options


def main() -> int:
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        report = check(options, Path(scratch))
    print(report.as_markdown())
    return 0 if all(outcome.status in GOOD_STATUSES for outcome in report.outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
