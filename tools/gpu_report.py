"""gpu-check's report: report.md for people, report.json with every figure, and log.txt."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gpu_manifest
from gpu_steps import Outcome

LOG_CHARACTERS_PER_STEP = 200_000
NOTE_CHARACTERS = 400
MOST_HOST_PERCENT = 3
MOST_WORK_ITEM_BYTES = 16 * 1024
MOST_HOST_PERCENT_TO_RESIZE = 6
LEAST_RATIO = 2

# What each step that passed has printed.
Figures = dict[str, Any]
Row = Iterable[object]

DEVICE_FIGURES = {
    "files": "Files",
    "images": "Images in a round",
    "images_per_second": "Images/s",
    "megapixels_per_second": "Megapixels/s",
    "launches_for_8": "Launches for 8 images",
    "launches_for_256": "Launches for 256 images",
    "host_microseconds_per_image": "Host work per image (us)",
    "host_percent_of_cpu_decode": "Host work, % of a CPU decode",
    "decodes_per_bit": "Times a bit is decoded",
    "most_work_item_bytes": "Most bytes for a work-item",
    "repaired_scans": "Repaired scans",
}
PERF_FIGURES = {
    "batch": "Images in a batch",
    "batches": "Batches",
    "images_per_second": "Images/s",
    "host_cpu_ms_per_image": "Host CPU time per image (ms)",
    "open_ms": "Opening the device (ms)",
    "first_call_ms": "First call (ms)",
    "median_latency_ms": "Median latency per batch (ms)",
    "p99_latency_ms": "99th-percentile latency per batch (ms)",
}


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return "-" if value is None else str(value)[:NOTE_CHARACTERS].replace("|", "\\|")


def table(title: str, headings: list[str], rows: Iterable[Row]) -> str:
    lines = [f"| {' | '.join(map(cell, row))} |\n" for row in (headings, *rows)]
    if len(lines) == 1:
        return ""
    return "".join([f"\n## {title}\n\n", lines[0], "|---" * len(headings) + "|\n", *lines[1:]])


def results(figures: Figures, step: str) -> list[Any]:
    return list(figures[step]["results"]) if step in figures else []


def baseline(figures: Figures, step: str) -> Any:
    return next((row for row in results(figures, step) if row["kind"] == "baseline"), None)


def rivals(figures: Figures) -> Iterator[tuple[str, float | None, float | None, str]]:
    """Each one's name, its rate, jetpeg's rate over that, and a note."""
    for row in results(figures, "nvjpeg"):
        name = f"nvJPEG {row['nvjpeg_version']}, {row['setup']}, batch {row['batch']}"
        if row["kind"] == "baseline":
            ratio = row["ratio"] and row["ratio"]["median"]
            yield name, row["images_per_second"], ratio, "" if ratio else row["note"]
    ours = baseline(figures, "photos")
    for row in results(figures, "torchvision"):
        name = f"torchvision {figures['torchvision']['torchvision_version']}, batch {row['batch']}"
        rate = row["images_per_second"]
        yield name, rate, ours and ours["images_per_second"] / rate, ""


def targets(figures: Figures) -> Iterator[tuple[str, str, bool | None]]:
    """Each one's name, what was measured, and whether that meets it."""
    if photos := baseline(figures, "photos"):
        few, many = photos["launches_for_8"], photos["launches_for_256"]
        same = None if many is None else few == many
        yield "The same launches for 8 photos and 256", f"{cell(few)} and {cell(many)}", same
        share = photos["host_percent_of_cpu_decode"]
        name = f"Host work under {MOST_HOST_PERCENT}% of a CPU decode"
        yield name, f"{cell(share)}%", share < MOST_HOST_PERCENT
        most = photos["most_work_item_bytes"]
        name = f"At most {MOST_WORK_ITEM_BYTES} bytes for a work-item"
        yield name, cell(most), most <= MOST_WORK_ITEM_BYTES
    for step in ("photos", "large"):
        if row := baseline(figures, step):
            repaired = row["repaired_scans"]
            yield f"No repaired scan in {step}", cell(repaired), repaired == 0
    for row in results(figures, "tensor"):
        if (row["kind"], row["steps"]) == ("baseline", "random crop"):
            share = row["host_percent_of_cpu_decode"]
            name = f"Host work for a random crop and resize under {MOST_HOST_PERCENT_TO_RESIZE}%"
            yield name, f"{cell(share)}%", share < MOST_HOST_PERCENT_TO_RESIZE
    yield speed_target(figures)
    yield from encode_targets(figures)


def encode_targets(figures: Figures) -> Iterator[tuple[str, str, bool | None]]:
    rows = results(figures, "encode")
    for setting in dict.fromkeys(row["setting"] for row in rows):
        name = f"Encoding at {setting} at least {LEAST_RATIO}x nvJPEG"
        raced = [row for row in rows if row["setting"] == setting and row["ratio"]]
        if best := max(raced, key=lambda row: row["rival_images_per_second"], default=None):
            ratio = best["ratio"]["median"]
            yield name, f"{ratio:.2f}x {best['rival']}", ratio >= LEAST_RATIO
        else:
            yield name, "nvJPEG was not measured", None


def speed_target(figures: Figures) -> tuple[str, str, bool | None]:
    name = f"At least {LEAST_RATIO}x the best rival"
    timed = [(rate, ratio, rival) for rival, rate, ratio, _ in rivals(figures) if rate and ratio]
    if not timed:
        return name, "no rival was measured beside jetpeg", None
    _, ratio, best = max(timed)
    if "nvjpeg" not in figures:
        # Beating torchvision alone does not show that nvJPEG at its best is beaten.
        verdict = False if ratio < LEAST_RATIO else None
        return name, f"{ratio:.2f}x {best}; nvJPEG itself was not measured", verdict
    return name, f"{ratio:.2f}x {best}", ratio >= LEAST_RATIO


def tensor_rows(figures: Figures) -> Iterator[Row]:
    for row in results(figures, "tensor"):
        yield f"jetpeg, {row['kind']}, {row['steps']}", row["images_per_second"], None
    ours = baseline(figures, "tensor")
    for row in results(figures, "torchvision-tensor"):
        rate = row["images_per_second"]
        yield "torchvision, central crop", rate, ours and ours["images_per_second"] / rate


def figure_tables(figures: Figures) -> Iterator[str]:
    groups = {
        f"{step}, {row['kind']}": row
        for step in ("photos", "large")
        for row in results(figures, step)
    }
    if groups:
        rows = (
            [name, *(row[key] for row in groups.values())] for key, name in DEVICE_FIGURES.items()
        )
        yield table("jetpeg-bench device", ["", *groups], rows)
    if perf := figures.get("perf"):
        yield table("jetpeg perf", ["", "photos"], ([v, perf[k]] for k, v in PERF_FIGURES.items()))
    yield table("Rivals on photos", ["Rival", "Images/s", "jetpeg's ratio", ""], rivals(figures))
    yield table("Photos to a tensor", ["", "Images/s", "jetpeg's ratio"], tensor_rows(figures))
    keys = ("setting", "jetpeg_images_per_second", "rival", "rival_images_per_second")
    encoded = ([row[key] for key in keys] for row in results(figures, "encode"))
    yield table("Encoding photos", ["", "Images/s", "Rival", "Its images/s"], encoded)


def as_markdown(manifest: gpu_manifest.Manifest, device: str, outcomes: list[Outcome]) -> str:
    figures = {outcome.name: outcome.data for outcome in outcomes if outcome.data}
    images = ", ".join(f"{count} of {name}" for name, count in manifest.image_counts.items())
    devices = (
        [entry["id"], entry["name"], entry["compute_units"], entry["driver"], entry["is_gpu"]]
        for entry in figures.get("devices", {}).get("devices", [])
    )
    steps = ([each.name, each.status, round(each.seconds), each.note] for each in outcomes)
    words = {True: "met", False: "missed", None: "unknown"}
    verdicts = ([name, measured, words[met]] for name, measured, met in targets(figures))
    parts = [
        f"# jetpeg on {device}\n\nRevision {manifest.revision}. Images: {images or 'none'}.\n",
        table("Devices", ["Id", "Name", "Compute units", "Driver", "GPU"], devices),
        table("Steps", ["Step", "Outcome", "Seconds", ""], steps),
        table("Targets", ["Target", "Measured", ""], verdicts),
        *figure_tables(figures),
    ]
    return "".join(parts)


def shortened(log: str) -> str:
    half = LOG_CHARACTERS_PER_STEP // 2
    return log if len(log) <= 2 * half else f"{log[:half]}\n[...]\n{log[-half:]}"


def write(folder: Path, pack: Path, device: str, outcomes: list[Outcome]) -> str:
    """Returns the text of report.md."""
    folder.mkdir(parents=True, exist_ok=True)
    steps = [asdict(outcome) for outcome in outcomes]
    logs = (f"==== {step['name']}\n{shortened(step.pop('log'))}\n" for step in steps)
    (folder / "log.txt").write_text("".join(logs), encoding="utf-8")
    manifest = gpu_manifest.load(pack)
    summary = {"revision": manifest.revision, "device": device, "steps": steps}
    (folder / "report.json").write_text(json.dumps(summary, indent=2) + "\n")
    text = as_markdown(manifest, device, outcomes)
    (folder / "report.md").write_text(text, encoding="utf-8")
    return text
