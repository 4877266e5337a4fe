import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from cli_support import (
    JETPEG,
    TIMEOUT,
    as_plain_user,
    encode,
    files_in,
    jetpeg,
    pixels,
    pnm,
    put,
    wait_until,
)


def refusal(*words, **options):
    before = sorted(Path().rglob("*"))
    message = jetpeg("decode", *words, status=2, **options).err
    assert sorted(Path().rglob("*")) == before
    return message


def test_two_results_for_one_name():
    for name in ["x/0.jpg", "x/a.jpg", "x/a.k.jpg", "y/a.JPEG"]:
        put(name)
    assert "x/a.jpg and y/a.JPEG would both be written to out/a.ppm" in refusal("x", "y", "-oout")
    assert "would both" in refusal("x/a.jpg", "x/a.jpg", "-o", "out")
    put("x/a.png")
    assert "x/a.jpg and x/a.png would both" in refusal("x", "-o", "out")


@pytest.mark.parametrize(("link", "target"), [("y", "x"), ("y/a.ppm", "../x/a.ppm")])
def test_two_names_that_a_link_makes_one(link, target):
    put("in/x/a.jpg")
    put("in/y/a.jpg")
    os.makedirs("out/x")
    Path("out", link).parent.mkdir(exist_ok=True)
    Path("out", link).symlink_to(target)
    assert "would both" in refusal("in", "-o", "out")


def test_a_file_where_a_folder_is_needed_and_the_reverse():
    put("in/a.jpg")
    put("in/a.ppm/deep/b.jpg")
    assert "out/a.ppm, which in/a.ppm/deep/b.jpg needs as a folder" in refusal("in", "-o", "out")
    assert "in/a.ppm, which is a folder" in refusal("in/a.jpg", "-o", "in")
    put("taken", b"")
    assert "taken is not a folder" in refusal("in/a.ppm", "-o", "taken")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_not_overwritten_through_a_link(link):
    put("in/a.jpg")
    victim = put("in/z.jpg").resolve()
    os.mkdir("out")
    link(victim, "out/a.ppm")
    assert "the output out/a.ppm would overwrite the input in/z.jpg" in refusal("in", "-o", "out")


def test_an_input_is_not_overwritten():
    put("in/a.png")
    assert "overwrite" in refusal("in", "-o", "in/../in", "--save", "png")
    assert "overwrite" in refusal("in/a.png", "-o", "./in/a.png")
    with open("in/a.png", "ab") as same:
        assert "overwrite" in refusal("in/a.png", "-o", "-", stdout=same)
    assert Path("in/a.png").read_bytes() == encode()


def test_an_old_result_is_replaced_behind_its_link_and_stays_private():
    put("a.jpg")
    old = put("old.ppm", b"old")
    old.chmod(0o600)
    os.symlink("old.ppm", "link.ppm")
    jetpeg("decode", "a.jpg", "-o", "link.ppm")
    assert old.read_bytes() == pnm(pixels("a.jpg"))
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


@pytest.mark.parametrize("folder", ["old.d", "new.d/"])
def test_one_file_into_a_folder_with_a_dot(folder):
    put("a.jpg")
    os.mkdir("old.d")
    jetpeg("decode", "a.jpg", "-o", folder)
    assert files_in(folder) == ["a.ppm"]


def test_a_fifo_is_written_and_not_replaced():
    put("a.jpg")
    os.mkfifo("fifo")
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        jetpeg("decode", "a.jpg", "-o", "fifo")
        assert reader.read() == pnm(pixels("a.jpg"))
    assert Path("fifo").is_fifo()


def test_a_name_for_standard_output_appends_where_the_shell_does():
    put("a.jpg")
    with put("log", b"before").open("ab") as log:
        jetpeg("decode", "a.jpg", "-o", "/dev/fd/1", stdout=log)
    assert Path("log").read_bytes() == b"before" + pnm(pixels("a.jpg"))


@pytest.mark.parametrize(
    "words", ["decode a.jpg -o -", "decode a.jpg -o - --save png", "info a.jpg", "perf -i a.jpg"]
)
@pytest.mark.parametrize("size", [(8, 8), (200, 200)])
def test_a_full_disk_is_an_error(words, size):
    put("a.jpg", encode(size))
    with open("/dev/full", "wb") as full:
        assert "No space left" in jetpeg(*words.split(), stdout=full, status=1).err


@pytest.mark.parametrize("save", ["png", "npy"])
def test_a_failed_write_leaves_the_old_file_and_no_part(save):
    put("in/big.jpg", encode((200, 200)))
    put("in/small.jpg")
    old = put(f"out/big.{save}", b"old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    outcome = jetpeg("decode", "in", "-o", "out", "--save", save, status=1, preexec_fn=limit)
    assert f"in/big.jpg: cannot write {old}: File too large" in outcome.err
    assert files_in("out") == [f"big.{save}", f"small.{save}"]
    assert old.read_bytes() == b"old"


def test_a_read_only_folder():
    put("a.jpg")
    os.mkdir("out", 0o500)
    outcome = jetpeg("decode", "a.jpg", "-o", "out/sub/x.ppm", status=1, preexec_fn=as_plain_user)
    assert "cannot write out/sub/x.ppm: Permission denied" in outcome.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_only_whole_files(number):
    source = put("a.jpg", encode((700, 700)))
    os.mkdir("in")
    os.mkdir("out")
    for i in range(200):
        os.link(source, f"in/{i}.jpg")
    with subprocess.Popen(
        [JETPEG, "decode", "in", "-o", "out", "--save", "png"],
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: {Path(name).suffix for name in os.listdir("out")} == {".png", ".tmp"})
        process.send_signal(number)
        assert process.wait(TIMEOUT) == -number
    whole = jetpeg("decode", source, "-o", "-", "--save", "png").raw
    assert {path.read_bytes() for path in Path("out").iterdir()} == {whole}
