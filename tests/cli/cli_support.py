"""Running the command, and making files for it. Each test works in a folder of its own."""

import ctypes
import errno
import io
import json
import os
import pty
import re
import resource
import select
import struct
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

JETPEG = Path(os.environ.get("JETPEG", Path(__file__).parents[2] / "build/jetpeg")).resolve()
IMAGES = Path(os.environ.get("JETPEG_IMAGES", Path(__file__).parents[3] / "shared/images"))
TOOLS = Path(os.environ.get("JETPEG_PEER_PREFIX") or JETPEG.parent / "peer") / "bin"
PRELOADED = JETPEG.parent / "compat/lib"
TIMEOUT = 60


def is_sanitized(library):
    return library.exists() and re.search(rb"__[at]san_init", library.read_bytes()) is not None


needs_preloading = pytest.mark.skipif(
    is_sanitized(PRELOADED / "libjpeg.so.62"),
    reason="a sanitizer's libraries cannot be preloaded into other programs",
)


@dataclass
class Outcome:
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


def jetpeg(*words, status=0, stdin=b"", **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [JETPEG, *map(str, words)], input=stdin, stderr=subprocess.PIPE, timeout=TIMEOUT, **options
    )
    assert done.returncode == status, done.stderr
    return Outcome(done.stdout, done.stderr.decode())


@cache
def devices():
    return [device["id"] for device in json.loads(jetpeg("devices", "--json").out)["devices"]]


def as_plain_user():
    """For preexec_fn: makes file permissions bind root too."""
    drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
    for capability in (dac_override, dac_read_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


def with_memory(mebibytes):
    """Options for `jetpeg` that limit all that it allocates."""

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20,) * 2)

    if subprocess.run([JETPEG, "--version"], preexec_fn=limit, capture_output=True).returncode != 0:
        pytest.skip("a sanitizer's own memory is over the limit")
    return {"preexec_fn": limit}


def encode(size=(40, 24), *, mode="RGB", seed=0, kind="JPEG", **options):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8)
    data = io.BytesIO()
    Image.fromarray(noise).convert(mode).save(data, kind, **options)
    return data.getvalue()


def quarters(colors, mode="RGB"):
    """A 96x72 picture in four flat colours, row by row."""
    image = Image.new(mode, (2, 2))
    image.putdata(colors)
    return image.resize((96, 72), Image.Resampling.NEAREST)


def put(path, data=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.write_bytes(encode() if data is None else data)
    except OSError as error:
        if error.errno == errno.EILSEQ:
            pytest.skip("this file system takes only names in UTF-8")
        raise
    return path


def lossless(samples, bits, frame=0xC3):
    """Grey, predicted from the left, with five bits for every size of difference."""
    height, width = samples.shape
    rows = samples.astype(int)
    predicted = np.roll(rows, 1, axis=1)
    predicted[:, 0] = [1 << (bits - 1), *rows[:-1, 0]]
    text = ""
    for difference in ((rows - predicted + 32767) % 65536 - 32767).ravel().tolist():
        size = abs(difference).bit_length()
        text += f"{size:05b}" + f"{(difference - (difference < 0)) % 65536:016b}"[16 - size % 16 :]
    text += "1" * (-len(text) % 8)
    data = int(text, 2).to_bytes(len(text) // 8, "big").replace(b"\xff", b"\xff\0")
    segments = {
        frame: struct.pack(">BHH4B", bits, height, width, 1, 1, 0x11, 0),
        0xC4: bytes([0, 0, 0, 0, 0, 17, *[0] * 11, *range(17)]),
        0xDA: bytes([1, 1, 0, 1, 0, 0]),
    }
    header = (struct.pack(">BBH", 255, code, len(s) + 2) + s for code, s in segments.items())
    return b"\xff\xd8" + b"".join(header) + data + b"\xff\xd9"


def segments_of(file):
    """The marker and the payload of each segment before the first scan."""
    found, at = [], 2
    while file[at + 1] != 0xDA:
        end = at + 2 + int.from_bytes(file[at + 2 : at + 4])
        found.append((file[at + 1], file[at + 4 : end]))
        at = end
    return found


def segment(marker, payload):
    return struct.pack(">BBH", 255, marker, len(payload) + 2) + payload


def without_metadata(file):
    """The tables, the frame header and the scans."""
    segments = segments_of(file)
    scans = file[2 + sum(4 + len(payload) for _, payload in segments) :]
    return b"".join(segment(*each) for each in segments if each[0] < 0xE0) + scans


def cut_off():
    return encode((64, 64))[:-500]


def pixels(path, mode="RGB"):
    with Image.open(path) as image:
        return np.asarray(image.convert(mode))


def luma(path):
    with Image.open(path) as image:
        image.draft("L", image.size)
        return np.asarray(image)


def pnm(array):
    """The bytes that djpeg writes for these pixels."""
    height, width = array.shape[:2]
    return f"P{6 if array.ndim == 3 else 5}\n{width} {height}\n255\n".encode() + array.tobytes()


def files_in(folder="."):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if not p.is_dir())


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def on_terminal(*words, stream="stderr", meanwhile=lambda: None):
    """Runs with one stream on a terminal, and returns the exit status and what it showed."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([JETPEG, *words], env=environment, **{stream: theirs}) as process:
        meanwhile()
        status = process.wait(TIMEOUT)
    shown = b""
    while select.select([ours], [], [], 0.05)[0]:
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return status, shown.decode()
