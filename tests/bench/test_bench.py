"""What jetpeg-bench counts, checks and refuses. No test here depends on a speed."""

import shutil
from pathlib import Path

import pytest
from bench_support import SAMPLES, bench, needs_bench, preloaded, report

pytestmark = needs_bench


def files_by_kind(measured):
    return {row["kind"]: row["files"] for row in measured["results"]}


@pytest.mark.parametrize("benchmark", ["decode", "crop", "threads", "ten-crops"])
def test_kinds_are_reported_apart(benchmark):
    measured = report(benchmark, SAMPLES, "-n", "2")
    assert files_by_kind(measured) == {"baseline": 5, "progressive": 1}
    assert measured["left_out"] == []


def test_crops_are_checked_and_raced_with_restart_markers():
    rows = report("crop", SAMPLES, "--restart", "8", "-n1")["results"]
    assert "last 512x512" in {row["crop"] for row in rows}
    for row in rows:
        ratio = row["cropped_images_per_second"] / row["peer_images_per_second"]
        assert row["peer_ratio"]["median"] == pytest.approx(ratio)


def test_threads_double_up_to_their_number():
    rows = report("threads", SAMPLES / "hills_gray.jpg", "--doubling", "-t6", "-n1")["results"]
    assert [(row["decoder"], row["threads"]) for row in rows] == [
        (decoder, threads) for decoder in ("jetpeg", "libjpeg-turbo") for threads in (2, 4, 6)
    ]
    for row in rows:
        gain = row["images_per_second"] / row["one_thread_images_per_second"]
        assert row["gain"]["median"] == pytest.approx(gain)


def test_ratio_is_ours_over_the_peers():
    for row in report("decode", SAMPLES, "-n", "1")["results"]:
        ratio = row["jetpeg_images_per_second"] / row["peer_images_per_second"]
        assert row["ratio"] == pytest.approx({"median": ratio, "min": ratio, "max": ratio})


@pytest.mark.parametrize(
    ("option", "kind"), [("--progressive", "progressive"), ("--resave", "baseline")]
)
def test_conversion_changes_the_kind(option, kind):
    assert files_by_kind(report("decode", SAMPLES, "-n", "1", option)) == {kind: 6}


@pytest.fixture
def recording_peer():
    """Notes the frame marker and the precision of each file that libjpeg-turbo is to decode."""
    return preloaded(r"""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int tj3DecompressHeader(void* handle, const unsigned char* file, size_t size) {
          const unsigned char* at = file + 2;
          while ((at[1] & 0xF4) != 0xC0) at += 2 + at[2] * 256 + at[3];
          fprintf(stderr, "SOF%d at %d bits\n", at[1] & 15, at[4]);
          return ((typeof(tj3DecompressHeader)*)dlsym(RTLD_NEXT, __func__))(handle, file, size);
        }
    """)


@pytest.mark.parametrize(
    ("options", "frame"),
    [
        (["--arithmetic"], "SOF9 at 8 bits"),
        (["--arithmetic", "--progressive"], "SOF10 at 8 bits"),
        (["--12-bit"], "SOF1 at 12 bits"),
        (["--lossless"], "SOF3 at 8 bits"),
    ],
)
def test_rare_kinds_are_what_is_timed(recording_peer, options, frame):
    file = SAMPLES / "ripples_odd_size.jpg"
    done = bench("decode", file, "-n1", *options, **recording_peer)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (0, frame)


def test_cut_sets_the_size():
    for row in report("decode", SAMPLES, "-n", "1", "--cut", "64")["results"]:
        pixels = 1e6 * row["peer_megapixels_per_second"] / row["peer_images_per_second"]
        assert pixels == pytest.approx(64 * 64)


def test_refused_files_are_counted_and_left_out(tmp_path):
    good = Path(shutil.copy(SAMPLES / "hills_420.jpg", tmp_path))
    (tmp_path / "cut.jpg").write_bytes(good.read_bytes()[:9000])
    (tmp_path / "empty\x1b[2J.jpg").touch()
    measured = report("decode", tmp_path, "-n", "1")
    assert files_by_kind(measured) == {"baseline": 1}
    assert [file["by"] for file in measured["left_out"]] == ["libjpeg-turbo", "jetpeg"]
    text = bench("decode", tmp_path, "-n", "1").stdout
    assert "Files left out: 2" in text
    assert "\x1b" not in text


def test_nothing_to_measure_is_an_error(tmp_path):
    done = bench("decode", tmp_path)
    assert done.returncode == 1
    assert "no file" in done.stderr


def test_different_pixels_are_an_error():
    stand_in = preloaded("int tj3Decompress8(void) { return 0; }\n")
    done = bench("decode", SAMPLES, **stand_in)
    assert (done.returncode, done.stdout) == (1, "")
    assert 'hills_420.jpg" differ' in done.stderr


def test_encoding_is_measured_at_both_settings(tmp_path):
    (tmp_path / "a.ppm").write_bytes(b"P6 20 10 255 " + bytes(range(200)) * 3)
    (tmp_path / "notes.txt").write_text("no picture")
    measured = report("encode", tmp_path, SAMPLES / "hills_420.jpg", "-n", "1")
    low, high = measured["results"]
    assert (low["files"], len(measured["left_out"])) == (2, 1)
    assert low["bits_per_pixel"] < high["bits_per_pixel"]


@pytest.mark.parametrize("option", ["--optimize", "--progressive"])
def test_other_codings_give_smaller_files(option):
    plain, other = (
        report("encode", SAMPLES / "hills_420.jpg", "-n1", *options)["results"][0]
        for options in ([], [option])
    )
    assert other["bits_per_pixel"] < plain["bits_per_pixel"]


def test_different_files_are_an_error():
    stand_in = preloaded("int tj3Compress8(void) { return 0; }\n")
    done = bench("encode", SAMPLES, **stand_in)
    assert (done.returncode, done.stdout) == (1, "")
    assert 'hills_420.jpg" differ' in done.stderr


def test_option_that_a_benchmark_would_ignore_is_refused():
    assert bench("decode", SAMPLES, "--threads", "2").returncode == 2


def test_memory_covers_sizes_and_threads():
    rows = report("memory")["results"]
    assert len({(row["threads"], row["width"], row["height"]) for row in rows}) == 11
    assert all(row["scratch_bytes"] > 0 for row in rows)


def test_tracing_is_timed_beside_plain_decoding():
    for row in report("tracing", SAMPLES, "-n1")["results"]:
        ratio = row["plain_images_per_second"] / row["traced_images_per_second"]
        assert row["ratio"]["median"] == pytest.approx(ratio)


def test_soaking_mixes_in_bad_files():
    rows = report("soak", SAMPLES, "--images", "200", "-D", "cpu")["results"]
    assert [row["decodes"] for row in rows] == list(range(20, 201, 20))
    assert 0 < rows[-1]["failed"] < 100
    assert rows[-1]["warned"] > 0
