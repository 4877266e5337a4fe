"""gpu-pack and gpu-check: once on OpenCL, and with scripts in place of the packed programs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bench_support import BUILD, ROOT, SAMPLES, needs_bench, require_opencl

CARD = {"id": "cuda:0", "name": "Card", "compute_units": 1, "driver": "1", "is_gpu": True}
COUNTERS = {
    "kind": "baseline",
    "files": 1,
    "images": 1,
    "images_per_second": 900.0,
    "megapixels_per_second": 1.0,
    "launches_for_8": 12,
    "launches_for_256": 24,
    "host_microseconds_per_image": 1.0,
    "host_percent_of_cpu_decode": 2.5,
    "decodes_per_bit": 2.0,
    "most_work_item_bytes": 100,
    "repaired_scans": 0,
}


def tool(program, *arguments, status=0, **variables):
    command = [sys.executable, program, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def outcomes(folder):
    steps = json.loads((folder / "report.json").read_text())["steps"]
    return {step["name"]: (step["status"], step["note"]) for step in steps}


@needs_bench
def test_a_pack_that_has_been_moved_checks_an_opencl_device(tmp_path):
    require_opencl()
    photos = tmp_path / "images/photos"
    photos.mkdir(parents=True)
    shutil.copy(SAMPLES / "ripples_odd_size.jpg", photos)
    with open(photos / "too_large_to_pack.jpg", "wb") as file:
        file.truncate(50 << 20)
    flags = ["--build", BUILD, "--images", photos.parent]
    tool(ROOT / "tools/gpu-pack", *flags, "-o", tmp_path / "first")
    pack = (tmp_path / "first").rename(tmp_path / "moved")
    assert sum(path.stat().st_size for path in pack.rglob("*")) < 50 << 20
    libraries = subprocess.check_output(["ldd", *(pack / "bin").iterdir()], text=True)
    assert str(BUILD) not in libraries
    assert all(str(pack) in line for line in libraries.splitlines() if "libhwy" in line)

    steps = ["small-cases", "memcheck", "photos", "large", "perf", "nvjpeg"]
    flags = ["-D", "opencl", "--images", 4, "--time-scale", 20, "--only", *steps]
    text = tool(pack / "gpu-check", *flags, "-o", tmp_path).stdout
    assert outcomes(tmp_path) == {
        "devices": ("passed", ""),
        "small-cases": ("passed", "9 files have the CPU's bytes"),
        "memcheck": ("skipped", "opencl:0 is not CUDA"),
        "photos": ("passed", ""),
        "large": ("skipped", "the pack has no images/large"),
        "perf": ("passed", ""),
        "nvjpeg": ("skipped", "opencl:0 is not CUDA"),
    }
    assert "| No repaired scan in photos | 0 | met |" in text
    assert "| no rival was measured beside jetpeg | unknown |" in text


def test_a_folder_that_is_no_pack_is_not_replaced(tmp_path):
    (tmp_path / "mine").touch()
    assert "no pack" in tool(ROOT / "tools/gpu-pack", "-o", tmp_path, status=2).stderr
    assert os.listdir(tmp_path) == ["mine"]


def test_the_time_limits_add_up_to_under_eight_minutes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    from gpu_check import LIMITS

    assert sum(LIMITS.values()) < 8 * 60


class ScriptedPack:
    def __init__(self, folder):
        self.folder = folder
        (folder / "images/photos").mkdir(parents=True)
        (folder / "bin").mkdir()
        manifest = {"revision": "x", "image_counts": {}, "case_digests": {"a.ppm": "0"}}
        (folder / "pack.json").write_text(json.dumps(manifest))
        self.add("jetpeg", f"echo '{json.dumps({'devices': [CARD], 'problems': {}})}'")

    def add(self, name, script):
        Path(self.folder, "bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path(self.folder, "bin", name).chmod(0o755)

    def check(self, *arguments, status):
        flags = ["--pack", self.folder, "-o", self.folder, *arguments]
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        return tool(ROOT / "tools/gpu-check", *flags, status=status, PATH=path).stdout


@pytest.fixture
def pack(tmp_path):
    return ScriptedPack(tmp_path)


@pytest.mark.parametrize(
    ("step", "script", "status", "note"),
    [
        ("conformance", "echo '[  PASSED  ] 3 tests.'", "passed", "3 passed"),
        ("conformance", "echo '[  PASSED  ] 0 tests.'", "failed", "no test ran"),
        ("conformance", "echo '[  PASSED  ] 3 tests.'; kill -SEGV $$", "failed", "Segmentation"),
        (
            "conformance",
            "echo '[  FAILED  ] A.B/c\n[  FAILED  ] 1 test,'; false",
            "failed",
            "A.B/c",
        ),
        ("memcheck", "echo '== ERROR SUMMARY: 0 errors'", "passed", "0 errors"),
        ("racecheck", "echo '== RACECHECK SUMMARY: 2 hazards'", "failed", "2 hazards"),
        ("initcheck", "true", "failed", "no summary"),
        ("memcheck", "echo '== Error: Device not supported'; false", "skipped", "not support"),
        ("small-cases", "", "failed", "not the CPU's bytes: a.ppm"),
        ("cuda-tests", "", "skipped", "jetpeg_cuda_device_tests is missing"),
        ("nvjpeg", "echo 'skipped: no library' >&2; exit 77", "skipped", "no library"),
        ("photos", "echo done", "failed", "no JSON"),
    ],
)
def test_verdicts(pack, step, script, status, note):
    for program in ("jetpeg_conformance_tests", "compute-sanitizer", "jetpeg-bench"):
        pack.add(program, script)
    pack.check("--only", step, status=int(status == "failed"))
    assert outcomes(pack.folder)[step][0] == status
    assert note in outcomes(pack.folder)[step][1]


def test_a_step_that_hangs_is_ended_and_the_next_one_runs(pack):
    (pack.folder / "images/large").mkdir()
    pack.add("jetpeg-bench", 'if [ "$1" = device ]; then sleep 600; fi; exit 77')
    pack.check("--only", "large", "nvjpeg", "--time-scale", 0.2, status=1)
    statuses = [status for status, _ in outcomes(pack.folder).values()]
    assert statuses == ["passed", "timed out", "skipped"]


def test_an_absent_device_fails_the_run(pack):
    pack.check("-D", "cuda:1", status=1)
    first, *rest = outcomes(pack.folder).values()
    assert first == ("failed", "no cuda:1: there are only cuda:0")
    assert set(rest) == {("skipped", "no cuda:1")}


@pytest.mark.parametrize(
    ("torchvision_rate", "verdict"),
    [(100, "3.00x nvJPEG 13, fast, batch 8 | met"), (600, "1.50x torchvision 1, batch 4 | missed")],
)
def test_the_ratio_is_to_the_best_of_all_rivals(pack, torchvision_rate, verdict):
    common = {"kind": "baseline", "nvjpeg_version": "13", "batch": 8, "note": ""}
    nvjpeg = [
        {**common, "setup": "slow", "images_per_second": 90, "ratio": {"median": 10}},
        {**common, "setup": "fast", "images_per_second": 300, "ratio": {"median": 3}},
        {**common, "setup": "absent", "images_per_second": None, "ratio": None, "note": "status 7"},
    ]
    for job, rows in {"device": [COUNTERS], "nvjpeg": nvjpeg}.items():
        (pack.folder / job).write_text(json.dumps({"results": rows}))
    pack.add("jetpeg-bench", f"cat '{pack.folder}'/$1")
    rows = [{"batch": 4, "images_per_second": torchvision_rate}]
    printed = json.dumps({"torchvision_version": "1", "results": rows})
    (pack.folder / "torchvision_decode.py").write_text(f"print({printed!r})")
    text = pack.check("--only", "photos", "torchvision", "nvjpeg", status=0)
    assert f"| At least 2x the best rival | {verdict} |" in text
    assert "| 12 and 24 | missed |" in text
    assert "absent, batch 8 | - | - | status 7 |" in text


def test_encoding_is_held_against_the_fastest_use_of_nvjpeg(pack):
    rows = [
        {
            "setting": "q",
            "jetpeg_images_per_second": 900,
            "rival": rival,
            "rival_images_per_second": rate,
            "ratio": {"median": 900 / rate},
        }
        for rival, rate in (("x1", 100), ("x4", 600))
    ]
    pack.add("jetpeg-bench", f"echo '{json.dumps({'results': rows})}'")
    text = pack.check("--only", "encode", status=0)
    assert "| Encoding at q at least 2x nvJPEG | 1.50x x4 | missed |" in text
