import json
import os
import re
import threading
import time

import pytest
from cli_support import encode, files_in, jetpeg, on_terminal, put


def test_version():
    assert re.fullmatch(r"jetpeg \d+\.\d+\.\d+\n", jetpeg("--version").out)


@pytest.mark.parametrize(
    ("command", "mention"),
    [("", "devices"), ("decode", "--save"), ("info", "INPUT"), ("perf", "-fmt")],
)
def test_help(command, mention):
    assert mention in jetpeg(*command.split(), "-h").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "Usage"),
        ("decod a.jpg", "decod"),
        ("decode a.jpg", "--output"),
        ("decode -o out", "INPUT"),
        ("decode a.jpg -o out --frobnicate", "--frobnicate"),
        ("decode a.jpg -o out --fmt lab", "rgb_planar"),
        ("decode a.jpg -o out --save gif", "npy"),
        ("decode a.jpg -o out -t 0", "--threads"),
        ("decode a.jpg -o out -t 1025", "1024"),
        ("decode a.jpg -o out -b -1", "--batch"),
        ("decode a.jpg -o out -b 1.5", "--batch"),
        ("decode a.jpg -o out --max-pixels 99999999999999999999", "--max-pixels"),
        ("decode a.jpg -o out --crop 1,2,3", "LEFT,TOP,RIGHT,BOTTOM"),
        ("decode a.jpg -o out --crop 1,2,3,4,5", "LEFT,TOP,RIGHT,BOTTOM"),
        ("decode a.jpg -o out --crop=-1,0,8,8", "from 0"),
        ("decode a.jpg -o out --crop 8,8,8,16", "empty"),
        ("decode a.jpg -o out -D vulkan", "vulkan"),
        ("decode a.jpg -o out -D cuda:x", "cuda:x"),
        ("decode a.jpg -o out -D opencl:-1", "opencl:-1"),
        ("perf -i . -D cl:", "cl:"),
        ("decode a.jpg -o a.bmp", ".bmp"),
        ("decode a.jpg -o a.png --save npy", "disagrees"),
        ("decode a.jpg a.jpg -o -", "one input file"),
        ("decode . -o all.png", "one input file"),
        ("info", "INPUT"),
        ("perf", "--input"),
        ("perf -i . -fmt lab", "native"),
        ("perf -i . -n 0", "--passes"),
        ("perf -i . -be 1", "--be"),
        ("perf -i . -d 1 -D cpu", "-d and -D"),
        ("perf -i . -o -", "folder"),
    ],
)
def test_wrong_usage_names_the_cause_and_writes_nothing(words, cause):
    put("a.jpg")
    outcome = jetpeg(*words.split(), status=2)
    assert cause in outcome.err
    assert outcome.out == ""
    assert os.listdir() == ["a.jpg"]


def test_an_unset_shell_variable_is_not_the_current_folder():
    put("a.jpg")
    assert "empty" in jetpeg("decode", "a.jpg", "-o", "", status=2).err
    assert "empty" in jetpeg("decode", "", "-o", "out", status=2).err


def test_names_that_look_like_syntax():
    put("[1,2]/a.jpg")
    for name in ["++", "info", "-x.jpg", "-fmt"]:
        put(name)
    jetpeg("decode", "[1,2]", "++", "info", "-o", "[out]", "--", "-x.jpg", "-fmt")
    assert files_in("[out]") == ["++.ppm", "-fmt.ppm", "-x.ppm", "a.ppm", "info.ppm"]


def test_the_simd_variable_caps_the_level():
    put("a.jpg")
    capped = {**os.environ, "JETPEG_SIMD": "scalar"}
    outcome = jetpeg("perf", "-i", ".", "-D", "cpu", "--json", env=capped)
    assert json.loads(outcome.out)["device"]["driver"] == "scalar"


def test_pixels_are_not_written_to_a_terminal():
    put("a.jpg")
    assert on_terminal("decode", "a.jpg", "-o", "-", stream="stdout") == (2, "")


def feed_slowly():
    with open("slow.jpg", "wb") as fifo:
        time.sleep(1.1)
        fifo.write(encode())


def test_a_long_run_on_a_terminal_shows_a_bar_and_erases_it():
    put("a.jpg")
    os.mkfifo("slow.jpg")
    status, shown = on_terminal("decode", "a.jpg", "slow.jpg", "-o", "out", meanwhile=feed_slowly)
    assert status == 0
    assert re.search(r"Decoding \[#+ +\] 1/2", shown)
    assert shown.endswith("\r\x1b[Kjetpeg: 2 images written\r\n")


def test_a_long_run_off_a_terminal_is_silent():
    os.mkfifo("slow.jpg")
    threading.Thread(target=feed_slowly, daemon=True).start()
    assert jetpeg("decode", "slow.jpg", "-o", "out", env={**os.environ, "TERM": "xterm"}).err == ""
