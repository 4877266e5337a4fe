import os
import socket
from pathlib import Path

import pytest
from cli_support import as_plain_user, encode, files_in, jetpeg, pixels, pnm, put


@pytest.mark.parametrize("flags", ["", "-t 1 -b 1", "-t 3 -b 4 -D auto", "-b 1000 -D cpu"])
def test_a_folder_is_mirrored_whatever_the_batching(flags):
    names = [f"d{i % 3}/e{i % 2}/{i}.x" for i in range(40)]
    for i, name in enumerate(names):
        put(f"in/{name}.JPEG", encode((1 + i * 37 % 300, 1 + i * 53 % 300), seed=i))
    assert jetpeg("decode", "in", "-o", "out", *flags.split()).err == ""
    assert files_in("out") == sorted(f"{name}.ppm" for name in names)
    for name in names:
        assert Path(f"out/{name}.ppm").read_bytes() == pnm(pixels(f"in/{name}.JPEG"))


def test_files_folders_and_standard_input_mix():
    put("x/a.jpg")
    put("y/sub/b.jpg")
    jetpeg("decode", "x/a.jpg", "y/", "-", "-o", "out", stdin=encode())
    assert files_in("out") == ["a.ppm", "stdin.ppm", "sub/b.ppm"]


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_long_pipe_with_a_long_header(name):
    data = encode((500, 400), quality=95, icc_profile=bytes(200_000))
    assert jetpeg("decode", name, "-o", "-", stdin=data).raw == pnm(pixels(put("a.jpg", data)))


def test_content_decides_and_other_files_are_counted():
    for name in ["a.png", "b", "c.JpG"]:
        put(f"in/{name}")
    for name in ["notes.txt", ".DS_Store", "._c.JpG", "c.ppm"]:
        put(f"in/{name}", b"\0\5\x16\7 something else")
    put("in/.keep", b"")
    os.truncate(put("in/film.mkv", b""), 1 << 40)
    os.mkfifo("in/fifo.jpg")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("in/socket.jpg")
    outcome = jetpeg("decode", "in", "-o", "out")
    assert outcome.err == "jetpeg: 3 images written, 8 other files passed over\n"
    assert files_in("out") == ["a.ppm", "b.ppm", "c.ppm"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: put(path, b""), "empty"),
        (lambda path: put(path, encode(kind="PNG")), "this is a PNG"),
        (lambda path: put(path, encode()[:100]), "cut off"),
        (lambda path: put(path).chmod(0), "Permission denied"),
        (lambda path: os.symlink("nowhere", path), "No such file"),
        (lambda path: os.truncate(put(path), 1 << 40), "larger than 4 GiB"),
        (lambda path: os.truncate(put(path, b""), 1 << 40), "JPEG"),
    ],
)
@pytest.mark.parametrize("inputs", [["in"], ["in/bad.JPG", "in/good.jpg"]])
def test_a_bad_file_fails_alone(make, cause, inputs):
    put("in/good.jpg")
    make("in/bad.JPG")
    outcome = jetpeg("decode", *inputs, "-o", "out", status=1, preexec_fn=as_plain_user)
    message, summary = outcome.err.splitlines()
    assert message.startswith("jetpeg: in/bad.JPG: ")
    assert cause in message
    assert summary == "jetpeg: 1 image written, 1 failed"
    assert files_in("out") == ["good.ppm"]


def test_a_named_file_is_never_passed_over():
    put("notes.txt", b"hello")
    assert "notes.txt: " in jetpeg("decode", "notes.txt", "-o", "x.ppm", status=1).err
    assert "standard input: " in jetpeg("decode", "-", "-o", "x.ppm", status=1).err
    assert files_in() == ["notes.txt"]


def test_what_cannot_be_looked_into_is_reported():
    put("in/a.jpg")
    put("in/secret").chmod(0)
    locked = put("in/locked/b.jpg").parent
    locked.chmod(0)
    outcome = jetpeg("decode", "in", "-o", "out", status=1, preexec_fn=as_plain_user)
    locked.chmod(0o700)
    assert outcome.err.count("in/locked: cannot list the folder: Permission denied") == 1
    assert outcome.err.count("in/secret: warning: passed over") == 1
    assert files_in("out") == ["a.ppm"]


def test_a_folder_without_jpegs_is_an_error():
    put("in/notes.txt", b"hello")
    assert "found no JPEG file" in jetpeg("decode", "in", "-o", "out", status=1).err


def test_links_are_followed_but_not_in_circles():
    put("in/sub/a.jpg")
    put("pool/b.jpg")
    links = {"sub/up": "..", "above": "..", "self": "self", "class": "../pool", "c": "sub/a.jpg"}
    for link, target in links.items():
        os.symlink(target, f"in/{link}")
    os.symlink("../in", "pool/back")
    jetpeg("decode", "in", "-o", "out")
    assert files_in("out") == ["c.ppm", "class/b.ppm", "sub/a.ppm"]


@pytest.mark.parametrize("out", ["in", "in/out"])
def test_the_output_folder_may_be_inside_the_input(out):
    for i in range(20):
        put(f"in/{i}.jpg")
    assert jetpeg("decode", "in", "-o", out, "-b", 1).err == ""
    again = jetpeg("decode", "in", "-o", out, "-b", 1)
    assert again.err == "jetpeg: 20 images written, 20 other files passed over\n"
    assert len(files_in("in")) == 40


@pytest.mark.parametrize(
    ("stem", "shown"),
    [
        ("my 'best' \"ünï\" 写真 🙂 {} %s \\", "in/my 'best' \"ünï\" 写真 🙂 {} %s \\.jpg"),
        ("two\nlines", r'"in/two\nlines.jpg"'),
        ("\x1b[2Jred\x9b", r'"in/\x1b[2Jred\x9b.jpg"'),
        ("\u202egpj", r'"in/\u202egpj.jpg"'),
        (os.fsdecode(b"caf\xe9"), r'"in/caf\xe9.jpg"'),
        ("n" * 251, f"in/{'n' * 251}.jpg"),
    ],
    ids=["unicode", "newline", "escape", "bidi", "latin1", "longest"],
)
def test_any_name_works_and_stays_text(stem, shown):
    put(f"in/{stem}.jpg")
    jetpeg("decode", "in", "-o", "out")
    assert files_in("out") == [f"{stem}.ppm"]
    assert jetpeg("info", "in").out.startswith(f"{shown}: 40x24")
    put(f"in/{stem}.jpg", b"")
    assert jetpeg("decode", "in", "-o", "out", status=1).err.startswith(f"jetpeg: {shown}: ")
