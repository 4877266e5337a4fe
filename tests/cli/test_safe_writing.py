"""No spelling of a path makes a command write over an input, or one result over another."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cli_support import JETPEG, TIMEOUT, encode, files_in, jetpeg, pixels, put

PPM = b"P6 1 1 255\nabc"


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(*words, **options):
    before = everything()
    message = jetpeg(*words, status=2, **options).err
    assert everything() == before
    return message


@pytest.mark.parametrize(
    "folder",
    [
        "new/../in",
        "new/deeper/../../in/.",
        "in/new/..",
        "new/../link",
        "far/../../in",
        "new/../far/../../in",
        "dangling",
        "{cwd}/new/../in",
        "../{name}/new/../in",
    ],
)
@pytest.mark.parametrize(
    "command",
    [
        "thumbnail in/a.jpg -o {}/",
        "thumbnail in -o {}",
        "decode in/b.ppm -o {}/b.ppm",
        "encode in/c.jpg -o {}/",
        "gpujpeg -D cpu -e -s 7x2 -f u8 in/c.jpg {}/c.jpg",
        "perf -i in -D cpu --encode -o {}",
    ],
)
def test_an_input_is_known_under_any_spelling(command, folder):
    for name in ["a.jpg", "b.ppm", "a_40x24_encoded.jpg"]:
        put(f"in/{name}")
    put("in/c.jpg", PPM)
    os.makedirs("x/y")
    for link, target in {"link": "in", "far": "x/y", "dangling": "new/../in"}.items():
        os.symlink(target, link)
    folder = folder.format(cwd=Path.cwd(), name=Path.cwd().name)
    assert "would overwrite" in refusal(*(word.format(folder) for word in command.split()))


def test_an_input_that_is_spelt_by_way_of_the_new_folder():
    put("x/a.jpg")
    put("in/a.jpg", encode(seed=1))
    assert "would" in refusal("thumbnail", "x", "new/../in", "-o", "new/../in")


def test_a_harmless_path_through_a_missing_folder_works():
    put("a.jpg")
    os.mkfifo("fifo.jpg")
    jetpeg("thumbnail", "a.jpg", "-o", "new/../out/")
    assert files_in("new/../out") == ["a.jpg"]
    with open(os.open("fifo.jpg", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        jetpeg("thumbnail", "a.jpg", "-o", "other/../fifo.jpg")
        assert reader.read() == Path("out/a.jpg").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "thumbnail - -o new/../a.jpg",
        "gpujpeg -D cpu -e -s 1x1 -f u8 - a.jpg",
        "encode b.ppm --qtables q -o new/../hard.jpg",
        "perf -i a.jpg --encode --qtables q -o out",
        "thumbnail a.jpg -o x.jpg --qtables q --trace hard.jpg",
        "encode c.rgb -s 1x1 -o x.jpg --profile ./c.rgb",
        "check late.jpg --trace late.jpg",
        "perf -i late.jpg --sweep --profile late.jpg",
    ],
)
def test_every_file_that_is_read_is_an_input(command):
    put("b.ppm", PPM)
    put("c.rgb", b"abc")
    put("late.jpg", b"\n" + encode())
    os.link(put("q", b"9 " * 64), "hard.jpg")
    os.mkdir("out")
    os.symlink("../q", "out/a_40x24_encoded.jpg")
    with put("a.jpg").open("rb") as photo:
        before = everything()
        done = subprocess.run([JETPEG, *command.split()], stdin=photo, capture_output=True)
    assert (done.returncode, everything()) == (2, before)
    assert b"would overwrite" in done.stderr


def test_the_variables_trace_is_no_exception():
    put("c.rgb", b"abc")
    variables = os.environ | {"JETPEG_TRACE": "c.rgb"}
    assert "overwrite" in refusal("encode", "c.rgb", "-s", "1x1", "-o", "x.jpg", env=variables)


@pytest.mark.parametrize(
    "command",
    [
        "decode a.jpg -o new/../a.ppm --trace a.ppm",
        "decode a.jpg -o out/ --trace t --profile ./t",
        "decode a.jpg -o out/ --trace old --profile hard",
        "gpujpeg -D cpu a.jpg a.ppm a.jpg new/../a.ppm",
    ],
)
def test_two_outputs_that_are_one_file(command):
    put("a.jpg")
    os.link(put("old", b"old"), "hard")
    assert "be written to" in refusal(*command.split())


def test_a_refused_run_keeps_the_old_trace():
    put("in/a.jpg")
    put("old", b"old")
    assert "overwrite" in refusal("thumbnail", "in", "-o", "in", "--trace", "old", "--profile", "p")


def test_a_bind_mount_is_seen_through():
    def run(words):
        script = f'mount --bind x/a x/b && exec "$0" {words}'
        command = ["unshare", "-rm", "sh", "-c", script, JETPEG]
        return subprocess.run(command, capture_output=True, text=True)

    for name in ["x/a/p.jpg", "in/a/q.jpg", "in/b/q.jpg"]:
        put(name)
    os.mkdir("x/b")
    if not shutil.which("unshare") or run("--version").returncode != 0:
        pytest.skip("this user cannot mount in a namespace of its own")
    before = everything()
    assert "would overwrite" in run("thumbnail x/a -o x/b").stderr
    assert "would both" in run("thumbnail in -o x").stderr
    assert everything() == before


def run_with_a_late_link(link, target, *inputs):
    """The first input is a FIFO, which the command opens only after its look at all the names."""
    os.mkfifo("first.jpg")
    command = [JETPEG, "thumbnail", "first.jpg", *inputs, "-o", "out", "-b", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open("first.jpg", "wb") as fifo:
            os.symlink(target, link)
            fifo.write(encode())
        message = process.communicate(timeout=TIMEOUT)[1]
    assert process.returncode == 1
    return message


def test_an_input_is_known_at_the_moment_of_writing():
    for name in "abcdef":
        put(f"in/{name}.jpg")
    put("in/z/first.jpg", encode(seed=1))
    before = everything()
    message = run_with_a_late_link("out", "in/z", "in")
    assert "will not overwrite out/first.jpg, which is an input" in message
    assert everything().items() >= before.items()


def test_a_result_is_known_at_the_moment_of_writing():
    put("in/x/a.jpg")
    put("in/y/a.jpg")
    os.makedirs("out/x")
    message = run_with_a_late_link("out/y", "x", "in")
    assert "a.jpg, which is another result of this run" in message
    assert "2 images written, 1 failed" in message
    assert os.listdir("out/x") == ["a.jpg"]


def test_what_a_killed_run_left_is_no_input():
    put("in/a.jpg")
    put("in/b.ppm", PPM)
    put("in/.jetpeg-0123456789abcdef.tmp", encode()[:300])
    put("in/.jetpeg-fedcba9876543210.tmp", encode(kind="PNG")[:300])
    assert jetpeg("check", "in").err == "jetpeg: 1 file: 1 sound\n"
    jetpeg("encode", "in", "-o", "out")
    assert files_in("out") == ["b.jpg"]


@pytest.mark.parametrize("out", ["in/small", "in/z/small", "link/small/"])
def test_thumbnails_inside_their_input_are_made_again(out):
    names = ["a.jpg", "b.jpg", "c.jpg", "d.jpg", "z/e.jpg"]
    for name in names:
        put(f"in/{name}")
    os.symlink("in", "link")
    for _ in range(2):
        assert jetpeg("thumbnail", "in", "-o", out, "-b", 1).err == ""
        assert files_in(out) == names


def test_unmarked_thumbnails_are_known_by_their_bytes():
    put("in/a.jpg")
    put("in/small/a.jpg", jetpeg("thumbnail", "in/a.jpg", "-o", "-").raw)
    assert "not known as an earlier" in refusal("thumbnail", "in", "-o", "in/small", "-q", 9)
    assert jetpeg("thumbnail", "in", "-o", "in/small").err == ""


def test_marked_thumbnails_give_way_to_other_ones():
    try:
        os.setxattr(put("in/a.jpg"), "user.test", b"")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    put("in/gone.jpg")
    jetpeg("thumbnail", "in", "-o", "in/small")
    os.remove("in/gone.jpg")
    assert jetpeg("thumbnail", "in", "-o", "in/small", "--resize", "8x4").err == ""
    assert pixels("in/small/a.jpg").shape == (4, 8, 3)


def test_originals_in_the_output_folder_are_kept():
    put("in/a.jpg")
    put("in/small/own.jpg", encode(seed=1))
    assert "holds 1 JPEG file" in jetpeg("thumbnail", "in", "-o", "in/small").err
    assert files_in("in/small") == ["a.jpg", "own.jpg"]
    put("in/own.jpg")
    assert "in/small/own.jpg would overwrite" in refusal("thumbnail", "in", "-o", "in/small")
    os.remove("in/own.jpg")
    put("in/small/a.jpg", encode(seed=2))
    assert "in/small/a.jpg would overwrite" in refusal("thumbnail", "in", "-o", "in/small")
