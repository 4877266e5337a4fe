"""The `device` and `nvjpeg` jobs. nvJPEG is a stand-in here, and no test depends on a speed."""

import subprocess

import pytest
from bench_support import BUILD, SAMPLES, bench, needs_bench, report, require_opencl

pytestmark = needs_bench

# The stand-in's engine refuses the grey one.
RACE = ["nvjpeg", *SAMPLES.glob("hills_*"), "--cut=64", "-Dcpu", "-t2", "-b2", "--images=7", "-n1"]


@pytest.fixture
def stand_in(tmp_path):
    for name in ("libnvjpeg.so.13", "libcuda.so.1"):
        (tmp_path / name).symlink_to(BUILD / "libnvjpeg_stand_in.so")
    return {"LD_LIBRARY_PATH": str(tmp_path)}


def test_device_reports_the_counters():
    require_opencl()
    measured = report("device", SAMPLES, "--cut=32", "-Dopencl", "-b4", "--images=9", "-n1")
    assert measured["device"].startswith("opencl:0: ")
    (baseline,) = measured["results"]
    assert (baseline["files"], baseline["images"], baseline["repaired_scans"]) == (6, 9, 0)
    assert baseline["launches_for_8"] == baseline["launches_for_256"] > 0
    assert baseline["decodes_per_bit"] >= 1
    assert baseline["most_work_item_bytes"] > 0
    assert baseline["host_percent_of_cpu_decode"] > 0


def test_progressive_files_have_no_bits_decoded_on_the_device():
    require_opencl()
    measured = report("device", SAMPLES, "--cut=16", "--progressive", "-Dopencl", "-n1")
    (progressive,) = measured["results"]
    assert (progressive["decodes_per_bit"], progressive["most_work_item_bytes"]) == (None, 0)


def test_tensor_takes_two_launches_more_than_decoding():
    require_opencl()
    rows = report("tensor", SAMPLES, "--cut=32", "-Dopencl", "-b3", "-n1")["results"]
    launches = {row["steps"]: row["launches_per_batch"] for row in rows}
    assert launches == {"central crop": 14, "random crop": 14}


def test_device_refuses_the_cpu():
    done = bench("device", SAMPLES, "-Dcpu")
    assert (done.returncode, done.stdout) == (1, "")
    assert "-D" in done.stderr


def test_pixels_that_differ_on_the_device_are_an_error(tmp_path):
    require_opencl()
    source = tmp_path / "idle_read.c"
    source.write_text("int jetpeg_memory_read(void) { return 0; }\n")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "read.so"], check=True)
    done = bench("device", SAMPLES, "--cut=32", "-Dopencl", LD_PRELOAD=str(tmp_path / "read.so"))
    assert (done.returncode, done.stdout) == (1, "")
    assert 'hills_420.jpg" differ' in done.stderr


def test_every_setup_of_nvjpeg_is_raced_and_the_fastest_is_marked(stand_in):
    rows = report(*RACE, **stand_in)["results"]
    assert {row["setup"] for row in rows} > {
        f"{backend} {api} x{threads}"
        for backend in ("hybrid", "gpu_hybrid", "hardware")
        for api in ("batched", "decoupled")
        for threads in (1, 2)
    }
    best = max(rows, key=lambda row: row["images_per_second"])
    assert [row for row in rows if row["note"]] == [best]
    ratio = best["jetpeg_images_per_second"] / best["images_per_second"]
    assert (best["note"], best["ratio"]["median"]) == ("best", pytest.approx(ratio))


def test_a_back_end_that_the_card_lacks_is_listed_with_the_cause(stand_in):
    for row in report(*RACE, **stand_in, STAND_IN="no_engine")["results"]:
        needs_engine = "hardware" in row["setup"]
        assert (row["images_per_second"] is None) == needs_engine
        assert (row["note"] == "nvjpegCreateEx gave status 7") == needs_engine


def test_a_rival_that_writes_no_pixels_gets_no_rate(stand_in):
    done = bench(*RACE, **stand_in, STAND_IN="idle")
    assert (done.returncode, done.stdout) == (1, "")
    assert "off by 128" in done.stderr


def test_without_nvjpeg_the_job_is_skipped():
    done = bench(*RACE, "--library=/nonexistent/libnvjpeg.so")
    assert (done.returncode, done.stdout) == (77, "")
    assert done.stderr.startswith("skipped: cannot load nvJPEG")


ENCODE = ["device-encode", SAMPLES / "ripples_odd_size.jpg", "-t2", "-b2", "--images=5", "-n1"]


def test_encoding_is_raced_against_nvjpeg_at_both_settings(stand_in):
    rows = report(*ENCODE, "-Dcpu", **stand_in)["results"]
    assert [(row["setting"], row["rival"]) for row in rows] == [
        (setting, f"nvJPEG 0.1.2 x{threads}")
        for setting in ("quality 75 4:2:0", "quality 95 4:4:4")
        for threads in (1, 2)
    ]
    for row in rows:
        ratio = row["jetpeg_images_per_second"] / row["rival_images_per_second"]
        assert row["ratio"]["median"] == pytest.approx(ratio)


def test_a_rival_that_writes_no_file_gets_no_rate(stand_in):
    done = bench(*ENCODE, "-Dcpu", **stand_in, STAND_IN="idle")
    assert (done.returncode, done.stdout) == (1, "")


def test_without_nvjpeg_encoding_is_timed_alone():
    require_opencl()
    first, _ = report(*ENCODE, "-Dopencl", "--library=/nonexistent/libnvjpeg.so")["results"]
    assert (first["images"], first["ratio"]) == (5, None)
    assert first["rival"].startswith("cannot load nvJPEG")
