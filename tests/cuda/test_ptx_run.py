"""ptx-run on the kernels of kernels.cu: each check can fail, and sound kernels pass."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("JETPEG_BUILD_DIR", ROOT / "build")).resolve()
PTX_RUN = BUILD / "emulator/ptx-run"
FATBIN = BUILD / "tests/cuda/kernels.fatbin"
PASSED_ON = [*range(32)] * 2

pytestmark = pytest.mark.skipif(not FATBIN.exists(), reason="the emulator needs a build with nvcc")


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def launcher(kernel, *options, fatbin=FATBIN):
    return ["--", sys.executable, HERE / "launch.py", fatbin, kernel, *options]


def launch(kernel, *flags, status=0):
    return run(PTX_RUN, *flags, FATBIN, *launcher(kernel), status=status)


def words(done):
    return [int(word) for word in done.stdout.split()]


def is_garbage(values):
    return len(set(values)) == len(values) and min(values) > 64


def counts(kernel):
    head, row, *rest = launch(kernel, "--counts").stderr.splitlines()
    return dict(zip(head.split(), row.split(), strict=True)), rest


@pytest.mark.parametrize(
    ("kernel", "message", "error"),
    [
        ("misaligned_load", "thread 1: misaligned load of 4 bytes", 716),
        ("store_past_the_end", "thread 63: out-of-bounds store of 4 bytes", 700),
        ("load_before_the_start", "thread 0: out-of-bounds load of 4 bytes", 700),
        ("load_4_gib_away", "thread 9: out-of-bounds load of 4 bytes", 700),
        ("shared_overrun", "thread 63: out-of-bounds shared store", 700),
        ("local_overrun", "thread 63: out-of-bounds local store", 700),
        ("divergent_barrier", r"thread \d+: divergent barrier", 719),
        ("wrong_members", "thread 16: the member mask does not match", 719),
        ("wrong_answer", "thread 0: trap", 719),
    ],
)
def test_a_fault_names_its_place_and_fails_the_next_call(kernel, message, error):
    told, failed = launch(kernel, status=1).stderr.splitlines()
    assert re.match(rf"ptx-run: {kernel}, line \d+, block 0, {message}", told)
    assert failed == f"cuMemcpyDtoHAsync_v2: error {error}"


def test_a_deferred_fault_fails_the_wait():
    done = launch("misaligned_load", "--defer", "1", status=1)
    assert done.stderr.endswith("cuStreamSynchronize: error 716\n")


@pytest.mark.parametrize("flags", [[], ["--reverse"], ["--defer", "1"]])
@pytest.mark.parametrize("kernel", ["semantics", "intrinsics", "with_barrier", "uneven_loop"])
def test_sound_kernels_pass_in_any_order(kernel, flags):
    assert words(launch(kernel, *flags)) == PASSED_ON


def test_unwritten_memory_holds_garbage():
    assert is_garbage(words(launch("unwritten_shared")))


def test_a_missing_barrier_shows_in_reverse():
    assert words(launch("missing_barrier")) == PASSED_ON
    backwards = words(launch("missing_barrier", "--reverse"))
    assert backwards[:32] == PASSED_ON[:32]
    assert is_garbage(backwards[32:])


def test_a_missing_wait_shows_with_some_seed():
    def is_right(*flags):
        done = run(PTX_RUN, *flags, FATBIN, *launcher("with_barrier", "--other-stream"))
        return words(done) == PASSED_ON

    assert is_right()
    assert {is_right("--defer", str(seed)) for seed in range(8)} == {False, True}


def test_counts_are_those_worked_out_by_hand():
    row, (calls, time) = counts("known_costs")
    columns = "kernel launches blocks issued lanes loads stores ideal distinct passes replays"
    assert " ".join(row) == f"{columns} longest path clocks held"
    expected = {"launches": 1, "blocks": 1, "lanes": 32, "loads": 16, "stores": 8, "ideal": 16}
    expected |= {"distinct": 8, "passes": 70, "replays": 60}
    assert {name: float(row[name]) for name in expected} == expected
    assert int(row["issued"]) == int(row["longest"]) == 2 * int(row["path"])
    assert calls.endswith("1 launches, 1 uploads of 256 bytes, 1 downloads of 256 bytes")
    assert time.endswith(" ms of CPU time outside them")


def test_two_misses_in_a_row_take_twice_the_delay():
    row, _ = counts("known_delay")
    assert 550 <= int(row["clocks"]) == int(row["held"]) < 600


def test_lanes_that_leave_a_loop_early_wait_for_the_others():
    row, _ = counts("uneven_loop")
    assert row["passes"] == "4"  # one load and one store for each warp
    assert float(row["lanes"]) < 24


def edited(old, new):
    Path("edited").write_bytes(FATBIN.read_bytes().replace(old, new))
    return "edited"


def test_ptx_that_it_lacks_is_refused_before_the_command_runs():
    done = run(PTX_RUN, edited(b"shf.l.wrap.b32", b"sin.approx.f32"), "--", "echo", "x", status=1)
    assert re.match(r"ptx-run: line \d+: not implemented: sin.approx.f32", done.stderr)
    assert done.stdout == ""


def test_the_command_must_load_the_binarys_ptx():
    other = launcher("semantics", fatbin=edited(b"shf.l.wrap", b"shf.r.wrap"))
    assert "other PTX than that of BINARY" in run(PTX_RUN, FATBIN, *other, status=1).stderr


def test_wrong_use_is_explained():
    Path("both").write_bytes(FATBIN.read_bytes() + Path(edited(b".l.", b".r.")).read_bytes())
    for arguments, status, message in [
        ([__file__, "--", "true"], 1, "found 0 PTX texts"),
        (["both", "--", "true"], 1, "found 2 PTX texts"),
        (["absent", "--", "true"], 1, "absent: No such file"),
        ([FATBIN, "--", "./absent"], 1, "./absent: No such file"),
        ([FATBIN], 2, "COMMAND is required"),
        (["--defer", "x", FATBIN, "--", "true"], 2, "--defer"),
    ]:
        assert message in run(PTX_RUN, *arguments, status=status).stderr


def test_the_command_keeps_its_arguments_and_its_status():
    done = run(PTX_RUN, FATBIN, "--", "sh", "-c", 'echo "$0 $1"; exit 7', "[a,b]", "--", status=7)
    assert done.stdout == "[a,b] --\n"


def test_a_copy_of_its_folder_uses_its_own_driver():
    copy = Path(shutil.copytree(PTX_RUN.parent, "copy")).resolve()
    assert f"=> {copy}/libcuda.so.1" in run("ldd", copy / "ptx-run").stdout
    path = run(copy / "ptx-run", FATBIN, "--", "printenv", "LD_LIBRARY_PATH").stdout
    assert path.strip().split(":")[0] == str(copy)


@pytest.mark.skipif((ROOT / "build").resolve() != BUILD, reason="tools/ptx-run uses build/")
def test_the_script_in_tools_runs_it():
    assert words(run(ROOT / "tools/ptx-run", FATBIN, *launcher("with_barrier"))) == PASSED_ON


def test_the_tier_fails_if_a_kernel_is_never_launched():
    done = run(HERE / "tier.sh", PTX_RUN, FATBIN, *launcher("with_barrier"), status=1)
    assert "known_costs was never launched" in done.stdout
    assert "with_barrier was never" not in done.stdout
    assert "no kernel" in run(HERE / "tier.sh", PTX_RUN, FATBIN, "--", "true", status=1).stdout
