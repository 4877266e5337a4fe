"""What a call holds, and what happens where memory runs out."""

import asyncio
import contextlib
import gc
import io
import os
import struct
import threading
import warnings
import weakref

import jetpeg
import numpy as np
import pytest
from cli_support import cut_off, encode, put
from python_support import needs_linux, pillow, python, same

FILE = encode()
PNG = encode(kind="PNG")
MIB = 1 << 20


def claiming(width, height, file=FILE):
    at = file.index(b"\xff\xc0") + 5
    return file[:at] + struct.pack(">HH", height, width) + file[at + 4 :]


def long_file(**options):
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1500, 3), np.uint8)
    return jetpeg.encode(noise, quality=95, subsampling="444", **options)


def bytes_read():
    with open("/proc/self/io") as counts:
        return int(counts.readline().removeprefix("rchar:"))


def padded(path, start, size):
    os.truncate(put(path, start), size)
    return path


class Endless:
    def __init__(self, start):
        self._start, self.given = start, 0

    def read(self, count):
        part = self._start[self.given : self.given + count].ljust(count, b"\0")
        self.given += count
        assert self.given < 64 * MIB
        return part


@pytest.fixture
def arrays(monkeypatch):
    """Weak references to those that are allocated, with the cycle collector off."""
    made, empty = [], np.empty

    def recording(*arguments):
        made.append(weakref.ref(array := empty(*arguments)))
        return array

    monkeypatch.setattr(np, "empty", recording)
    gc.disable()
    yield made
    gc.enable()


def refuse(data):
    try:
        raise OSError("a cause")
    except OSError as error:
        raise ValueError("no") from error


def with_warnings_raised():
    with warnings.catch_warnings(action="error"):
        jetpeg.decode(cut_off())


@pytest.mark.parametrize(
    "call",
    [
        lambda: jetpeg.decode(cut_off(), strict=True),
        lambda: jetpeg.decode(put("a.jpg", cut_off()), strict=True, format="i420"),
        lambda: jetpeg.decode_batch([FILE, cut_off(), b"text"], strict=True),
        lambda: jetpeg.decode_batch([FILE, "gone.jpg", "gone.jpg"]),
        lambda: jetpeg.decode_batch([FILE, PNG, PNG[:60]], fallback="pillow"),
        lambda: jetpeg.decode_batch([FILE, PNG], fallback=refuse),
        lambda: jetpeg.resize(np.empty((9, 9), "u1"), crop=(0, 0, 10, 10)),
        lambda: jetpeg.encode(np.empty((1, 70_000), "u1")),
        lambda: jetpeg.encode_batch([np.empty((9, 9), "u1"), np.empty((1, 70_000), "u1")]),
        lambda: jetpeg.encode_batch([np.empty((9, 9), "u1"), "text"]),
        lambda: jetpeg.thumbnail(np.empty(9, "u1")),
        lambda: jetpeg.thumbnail_batch([np.empty(9, "u1"), FILE, "gone.jpg"]),
        lambda: jetpeg.info(np.empty(9, "u1")),
        with_warnings_raised,
    ],
)
def test_a_dropped_exception_frees_its_calls_arrays(arrays, call):
    has_raised = False
    try:
        call()
    except (jetpeg.ImageError, jetpeg.DamageWarning, TypeError):
        has_raised = True
    assert has_raised
    assert arrays
    assert [array() for array in arrays] == [None] * len(arrays)


def test_a_dropped_exception_of_an_await_frees_them_too(arrays):
    async def main():
        with contextlib.suppress(jetpeg.ImageError):
            return await jetpeg.aio.decode_batch([FILE, b"text"])

    assert asyncio.run(main()) is None
    (array,) = arrays
    assert array() is None


def test_reported_errors_keep_their_causes_and_no_pixels(arrays):
    errors = jetpeg.decode_batch([FILE, "gone.jpg", PNG], fallback=refuse, errors="report").errors
    assert isinstance(errors[1].__cause__, FileNotFoundError)
    assert str(errors[2].__cause__.__cause__) == "a cause"
    (array,) = arrays
    assert array() is None


def test_trim_frees_the_scratch_of_every_default_context():
    contexts = [jetpeg._context.context_for(None, threads) for threads in (None, 1)]
    for threads in (None, 1):
        jetpeg.decode(encode(progressive=True), threads=threads)
    held = [context.scratch_bytes for context in contexts]
    jetpeg.trim()
    assert all(each.scratch_bytes < before for each, before in zip(contexts, held, strict=True))


@pytest.mark.parametrize("call", [jetpeg.decode, jetpeg.thumbnail])
@pytest.mark.parametrize(
    ("start", "options", "status", "most"),
    [
        (FILE, {"max_memory": 5 * MIB}, "too_much_memory", 5 * MIB + 1),
        (PNG, {"max_memory": 5 * MIB, "fallback": "pillow"}, "too_much_memory", 5 * MIB + 1),
        (b"\xff\xd8", {"max_memory": 3 * MIB}, "too_much_memory", 3 * MIB + 1),
        (FILE, {"max_pixels": 10}, "too_many_pixels", 2 * MIB),
        (claiming(60_000, 60_000), {}, "too_many_pixels", 2 * MIB),
        (PNG, {}, "not_jpeg", 2 * MIB),
        (b"", {}, "not_jpeg", 2 * MIB),
    ],
    ids=lambda value: f"{len(value)} bytes" if isinstance(value, bytes) else None,
)
def test_an_endless_file_is_read_no_further_than_needed(call, start, options, status, most):
    file = Endless(start)
    with pytest.raises(jetpeg.ImageError) as raised:
        call(file, **options)
    assert raised.value.status == status
    assert file.given <= most


def test_the_limit_counts_a_file_that_is_read_together_with_its_pixels():
    need = 100_000 + 40 * 24 * 3
    path = padded("a.jpg", FILE, 100_000)
    assert same(jetpeg.decode(path, max_memory=need), pillow(FILE))
    with open(path, "rb") as file:
        batch = jetpeg.decode_batch([path, file, FILE], max_memory=need - 1, errors="report")
        assert file.tell() == 0
    assert [error.status for error in batch.errors.values()] == ["too_much_memory"] * 2
    assert "a file of at least 100000 bytes" in batch.errors[0].message


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="the kernel does not count reads")
@pytest.mark.parametrize("size", [20 * MIB, 100 * MIB, 5000 * MIB])
def test_a_padded_file_is_described_and_refused_by_its_start(size):
    path = padded("a.jpg", FILE, size)
    before = bytes_read()
    assert jetpeg.info(path).width == 40
    with pytest.raises(jetpeg.ImageError, match="limit of 10 pixels"):
        jetpeg.decode(path, max_pixels=10)
    with open(path, "rb") as file, pytest.raises(jetpeg.ImageError, match="larger than the limit"):
        jetpeg.decode(file, max_memory=size - 1)
    assert bytes_read() - before < 6 * MIB


def test_an_object_that_ignores_the_count_is_read_once():
    class Whole:
        def read(self, count=-1):
            return FILE if count else b""

    assert same(jetpeg.decode(Whole(), max_memory=MIB), pillow(FILE))


def test_long_files_and_pipes_give_the_same_picture():
    comments = (b"\xff\xfe\xff\xff" + b"\xff\xd9" * 32766 + b" ") * 270
    file = encode(progressive=True)
    long = file[:2] + comments + file[2:]
    os.mkfifo("pipe")
    threading.Thread(target=put, args=["pipe", long], daemon=True).start()
    with put("a.jpg", long).open("rb") as opened:
        for source in ("pipe", "a.jpg", opened):
            assert same(jetpeg.decode(source), pillow(file))
    assert jetpeg.info("a.jpg").scans == 10


@pytest.mark.parametrize("progressive", [False, True])
def test_info_reads_to_the_end_of_the_image_at_most(progressive):
    data = long_file(progressive=progressive)
    file = Endless(data)
    assert jetpeg.info(file) == jetpeg.info(data)
    assert file.given < (2 * len(data) if progressive else len(data))


@pytest.mark.parametrize("placeholder", [0, 65535])
def test_a_height_after_a_long_scan_is_awaited(placeholder):
    data = long_file()
    late = (
        claiming(1500, placeholder, data)[:-2]
        + b"\xff\xdc\0\4"
        + struct.pack(">H", 1000)
        + b"\xff\xd9"
    )
    assert jetpeg.info(Endless(late)).height == 1000
    file = io.BufferedReader(io.BytesIO(late))
    assert same(jetpeg.decode(file, max_pixels=1500 * 1000), pillow(data))


CAPPED = """
import os, pickle, resource, numpy as np, jetpeg
good, huge, large = (open(name, "rb").read() for name in ("good.jpg", "huge.jpg", "large.jpg"))
context = jetpeg.Context(threads=1)
image = jetpeg.decode(good, device=context)
flat = np.zeros((20_000, 20_000), "u1")
used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used + (60 << 20),) * 2)

def failed(call, sources, **options):
    batch = call(sources, device=context, errors="report", **options)
    assert {error.status for error in batch.errors.values()} <= {"out_of_memory"}, batch.errors
    assert [each is None for each in batch] == [i in batch.errors for i in range(len(batch))]
    return batch, list(batch.errors)

def fails(call, *arguments, **options):
    try:
        call(*arguments, device=context, **options)
    except jetpeg.ImageError as error:
        assert isinstance(error, MemoryError) and "no memory for" in str(error), error
        return pickle.loads(pickle.dumps(error)).status == "out_of_memory"

batch, lost = failed(jetpeg.decode_batch, [huge, good, "padded.jpg", huge])
assert lost == [0, 2, 3] and (batch[1] == image).all()

batch, lost = failed(jetpeg.decode_batch, [large] * 8, format="y")
assert 0 < len(lost) < 8
try:
    raise SystemExit(batch.array.shape)
except MemoryError:
    del batch

def exhaust(data):
    raise MemoryError

assert failed(jetpeg.decode_batch, [b"text", good], fallback=exhaust)[1] == [0]
batch, lost = failed(jetpeg.thumbnail_batch, [huge, good, "padded.jpg"], reduce=1)
assert lost == [0, 2] and batch[1] == jetpeg.thumbnail(good, reduce=1, device=context)
batch, lost = failed(jetpeg.encode_batch, [flat, image, flat.T])
assert lost == [0, 2] and batch[1] == jetpeg.encode(image, device=context)
# Their buffers do not fit into memory together, but do fit one after another.
assert failed(jetpeg.encode_batch, [flat.reshape(-1, 1000)[:1000]] * 150)[1] == []

assert fails(jetpeg.decode, huge) and fails(jetpeg.decode, "padded.jpg")
assert fails(jetpeg.decode_batch, [good, huge]) and fails(jetpeg.encode, flat)
assert fails(jetpeg.resize, image, size=(9000, 9000)) and fails(jetpeg.resize, flat.T)
assert jetpeg.info("padded.jpg").width == 40
"""


@needs_linux
def test_where_memory_runs_out_an_image_fails_alone():
    put("good.jpg", FILE)
    put("huge.jpg", claiming(16_000, 16_000))
    put("large.jpg", claiming(4000, 4000))
    padded("padded.jpg", FILE, 1000 * MIB)
    done = python(CAPPED)
    assert done.returncode == 0, done.stderr
