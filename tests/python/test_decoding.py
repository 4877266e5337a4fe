import array
import asyncio
import ctypes
import dataclasses
import gc
import io
import json
import mmap
import multiprocessing
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import jetpeg
import numpy as np
import pytest
from cli_support import cut_off, encode, lossless, put
from cli_support import jetpeg as command
from PIL import Image, ImageOps
from python_support import needs_linux, on_host, pillow, python, same, turned

FILE = encode((61, 43))
PIXELS = np.asarray(pillow(FILE))
PNG = encode((61, 43), kind="PNG")


def test_every_form_of_a_file_gives_pillows_pixels():
    path = put("写真 1.jpg", FILE)
    every_other = np.repeat(np.frombuffer(FILE, np.uint8), 2)[::2]
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        buffers = [FILE, bytearray(FILE), memoryview(FILE), array.array("B", FILE), mapped]
        for source in [path, str(path), file, io.BytesIO(FILE), every_other, *buffers]:
            assert same(jetpeg.decode(source), PIXELS)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("bgr", PIXELS[..., ::-1]),
        ("RGBA", np.asarray(pillow(FILE, "RGBA"))),
        ("rgb_planar", PIXELS.transpose(2, 0, 1)),
        ("cmyk", np.asarray(pillow(FILE, "RGBA"))),
    ],
)
def test_formats(device, format, expected):
    assert same(jetpeg.decode(FILE, format=format, device=device), expected)


def test_yuv_comes_as_planes(device):
    y, u, v = map(on_host, jetpeg.decode(FILE, format="i420", device=device))
    assert (y.shape, u.shape) == ((43, 61), (22, 31))
    assert same(y, jetpeg.decode(FILE, format="y"))
    ((luma, pairs),) = jetpeg.decode_batch([FILE], format="native", device=device)
    assert same(luma, y)
    assert same(pairs, np.stack([u, v], 2))
    assert same(on_host(jetpeg.decode(FILE, format="yuyv", device=device))[:, :61, 0], y)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"crop": (3, 4, 30, 40)}, lambda image: image.crop((3, 4, 30, 40))),
        ({"size": (20, 9)}, lambda image: image.resize((20, 9), Image.LANCZOS)),
        (
            {"size": (20, 20), "fit": "inside", "filter": "box"},
            lambda image: ImageOps.contain(image, (20, 20), Image.BOX),
        ),
        ({"longest_side": 122}, lambda image: image.resize((122, 86), Image.LANCZOS)),
        ({"shorter_side": 86, "longest_side": 61}, lambda image: image),
        ({"size": (99, 99), "fit": "cover", "never_enlarge": True}, lambda image: image),
        ({"pixels": 600, "multiple": 14}, lambda image: image.resize((28, 14), Image.LANCZOS)),
        (
            {"center": (21, 3), "flip": "x"},
            lambda image: ImageOps.mirror(image.crop((20, 20, 41, 23))),
        ),
        (
            {"window": (-2, -2, 63, 45), "pad": (1, 2, 3)},
            lambda image: ImageOps.expand(image, 2, (1, 2, 3)),
        ),
    ],
)
def test_steps_are_pillows_for_files_other_files_and_pixels(device, options, steps):
    assert same(jetpeg.decode(FILE, device=device, **options), steps(pillow(FILE)))
    assert same(jetpeg.decode(PNG, device=device, fallback="pillow", **options), steps(pillow(PNG)))
    assert same(jetpeg.resize(PIXELS, device=device, **options), steps(pillow(FILE)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_orientation_and_reduction(kind):
    file = encode(kind=kind, exif=turned(6))
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    assert same(jetpeg.decode(file, orient=True, fallback="pillow"), upright)
    assert jetpeg.decode(file, fallback="pillow").shape == (24, 40, 3)
    assert jetpeg.decode(file, orient=True, reduce=4, format="y", fallback="pillow").shape == (
        10,
        6,
    )


def test_normalising():
    mean, std = (0.485, 0.456, 0.406), np.array([0.229, 0.224, 0.225])
    normal = jetpeg.decode(FILE, mean=mean, std=std)
    assert normal.dtype == np.float32
    np.testing.assert_allclose(normal, (PIXELS / 255 - mean) / std, atol=1e-6)
    assert same(
        jetpeg.decode(FILE, dtype=np.float16, scale=0.5, offset=1), (PIXELS / 2 + 1).astype("f2")
    )


def test_deep_files_keep_their_values_unless_asked():
    samples = np.arange(24 * 40, dtype=np.uint16).reshape(24, 40) * 4
    files = [lossless(samples, 12), encode()]
    assert same(jetpeg.decode(files[0], format="y"), samples)
    with pytest.raises(ValueError, match="one shape and type"):
        _ = jetpeg.decode_batch(files, dtype="stored").array
    assert same(
        jetpeg.decode_batch(files).array[0, ..., 1],
        np.round(samples / 4095 * 255).astype("u1"),
    )


def test_a_bad_image_is_raised_with_its_index_and_name_or_reported(device):
    files = [FILE, put("bad.jpg", PNG), "gone.jpg", cut_off(), FILE]
    with pytest.raises(jetpeg.ImageError, match=r"image 1, 'bad\.jpg': this is a PNG") as raised:
        jetpeg.decode_batch(files, device=device)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.index, copy.name, copy.status) == (1, "bad.jpg", "not_jpeg")

    batch = jetpeg.decode_batch(files, device=device, errors="report")
    assert [image is None for image in batch] == [False, True, True, False, False]
    assert [error.status for error in batch.errors.values()] == ["not_jpeg", "unreadable"]
    assert batch.warnings == {3: ("truncated",)}
    assert same(batch[-1], PIXELS)

    batch = jetpeg.decode_batch(files, device=device, errors="report", size=(9, 7), strict=True)
    assert on_host(batch.array).any(axis=(1, 2, 3)).tolist() == [True, False, False, False, True]
    assert batch.errors[3].status == "damaged"


def test_one_image_warns_or_raises():
    with pytest.warns(jetpeg.DamageWarning, match="cut off") as caught:
        jetpeg.decode(cut_off())
    assert (caught[0].message.causes, caught[0].filename) == (("truncated",), __file__)
    with pytest.raises(FileNotFoundError):
        jetpeg.decode("gone.jpg")
    for limit, status in [
        ("max_pixels", "too_many_pixels"),
        ("max_memory", "too_much_memory"),
        ("max_scans", "too_many_scans"),
    ]:
        with pytest.raises(jetpeg.ImageError) as raised:
            jetpeg.decode(encode(progressive=True), **{limit: 5})
        assert raised.value.status == status


def test_a_fallback_lands_in_its_slot_and_may_fail_alone(device):
    batch = jetpeg.decode_batch(
        [FILE, PNG, PNG[:60], b"text", b""], fallback="pillow", errors="report", device=device
    )
    assert same(on_host(batch.array)[:2], np.stack([PIXELS, pillow(PNG)]))
    assert list(batch.errors) == [2, 3, 4]
    assert "the fallback failed" in str(batch.errors[2])
    grey = jetpeg.decode(b"anything", fallback=lambda data: PIXELS[..., 0], device=device)
    assert same(grey, PIXELS[..., [0, 0, 0]])


def test_each_image_may_have_its_own_options():
    batch = jetpeg.decode_batch(
        [FILE] * 2, crop=(0, 0, 5, 4), per_image=[{"flip": "y"}, {"crop": (1, 1, 6, 5)}]
    )
    assert same(np.asarray(batch), np.stack([PIXELS[3::-1, :5], PIXELS[1:5, 1:6]]))
    assert np.shares_memory(batch[1], batch.array)


def test_an_image_that_does_not_fit_out_fails_alone(device):
    for first in (FILE, b"junk"):
        out = np.ones((4, *PIXELS.shape), np.float32)
        batch = jetpeg.decode_batch(
            [first, encode(), None, "a\0.jpg"], out=out, errors="report", device=device
        )
        assert [batch.errors[index].status for index in (1, 2, 3)] == [
            "wrong_shape",
            "unreadable",
            "unreadable",
        ]
        assert out.any(axis=(1, 2, 3)).tolist() == [first is FILE, False, False, False]


def test_a_source_is_left_as_it_was():
    with put("a.jpg", b"skip" + FILE).open("rb") as file:
        file.seek(4)
        assert jetpeg.info(file).width == jetpeg.decode(file).shape[1]
    for call, data in [
        (jetpeg.info, PNG),
        (lambda source: jetpeg.decode(source, strict=True), cut_off()),
    ]:
        with (
            put("a.jpg", data).open("rb") as file,
            pytest.raises(jetpeg.ImageError),
            mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped,
        ):
            call(mapped)


def test_a_fallback_scales_deep_samples_resolves_palettes_and_keeps_the_limits():
    deep = b"P5 1 1 65535 " + (30000).to_bytes(2, "big")
    assert jetpeg.decode(deep, fallback="pillow").tolist() == [[[117] * 3]]
    palette = encode(kind="PNG", mode="P")
    assert same(
        jetpeg.decode(palette, fallback=lambda data: Image.open(io.BytesIO(data))), pillow(palette)
    )
    for options, status, text in [
        ({"max_pixels": 9}, "too_many_pixels", "61x43"),
        ({"max_memory": 9}, "too_much_memory", "61x43"),
        ({"format": "i420"}, "not_jpeg", "a fallback gives only"),
    ]:
        with pytest.raises(jetpeg.ImageError, match=text) as raised:
            jetpeg.decode(PNG, fallback="pillow", **options)
        assert raised.value.status == status


def test_empty_batches():
    assert len(jetpeg.decode_batch([])) == 0
    assert jetpeg.decode_batch(iter(()), size=(4, 3)).array.shape == (0, 3, 4, 3)


def test_out_is_reused_whatever_its_strides(device):
    canvas = np.full((50, 70, 4), 7, np.uint8)
    for out in (np.empty_like(PIXELS), canvas[2:45, 3:64, :3], np.empty(PIXELS.shape, "f4")):
        assert jetpeg.decode(FILE, out=out, device=device) is out
        assert (out == PIXELS).all()
    assert (canvas[..., 3] == 7).all()
    room = np.full((3, *PIXELS.shape), 9, np.uint8)
    batch = jetpeg.decode_batch([b"", FILE], out=room, errors="report", device=device)
    assert same(room, np.stack([PIXELS * 0, PIXELS, PIXELS * 0 + 9]))
    assert len(batch.array) == 2


def test_results_on_a_device_speak_dlpack_and_feed_further_calls(device):
    if device == "cpu":
        assert np.from_dlpack(jetpeg.decode(FILE)).flags.writeable
        return
    images = jetpeg.decode_batch(
        [encode((61, 43), seed=1), FILE], device=jetpeg.Context(device)
    ).array
    image = images[1]
    del images
    gc.collect()
    assert image.__dlpack_device__() == ({"cuda": 2, "opencl": 4, "hip": 10}[device], 0)
    assert '"dltensor"' in repr(image.__dlpack__())
    assert "dltensor_versioned" in repr(image.__dlpack__(max_version=(1, 0)))
    assert hasattr(image, "__cuda_array_interface__") == (device == "cuda")
    assert same(np.from_dlpack(image, device="cpu"), PIXELS)
    assert jetpeg.encode(image) == jetpeg.encode(PIXELS)
    assert same(jetpeg.resize(image[3:9], size=(5, 5)), jetpeg.resize(PIXELS[3:9], size=(5, 5)))
    assert same(jetpeg.decode(FILE, flip="y", out=image), PIXELS[::-1])
    assert isinstance(jetpeg.decode(FILE, device=device, array="numpy"), np.ndarray)


@pytest.mark.parametrize(
    ("options", "kind", "text"),
    [
        ({"sizes": (2, 2)}, TypeError, "did you mean 'size'"),
        ({"size": "224"}, TypeError, r"\(width, height\)"),
        ({"size": (2.5, 2)}, TypeError, "whole number"),
        ({"size": (0, 2)}, ValueError, "from 1 to"),
        ({"size": (2, 2), "shorter_side": 2}, ValueError, "only one of"),
        ({"crop": (0, 0, 0, 0)}, ValueError, "empty"),
        ({"crop": (0, 0, 99, 2**40)}, ValueError, "from"),
        ({"crop": (0, 0, 99, 99)}, ValueError, "outside the picture"),
        ({"format": "grey"}, ValueError, "one of 'rgb'"),
        ({"dtype": np.float64}, ValueError, "one of 'uint8'"),
        ({"dtype": "bfloat16"}, ValueError, "torch"),
        ({"std": (1, 0, 1)}, ValueError, "zero"),
        ({"out": PIXELS.copy(), "mean": 0.5}, ValueError, "float type"),
        ({"strict": "no"}, TypeError, "True or False"),
        ({"filter": "box"}, ValueError, "needs a size"),
        ({"reduce": 3}, ValueError, "1, 2, 4 or 8"),
        ({"device": 0}, TypeError, "cuda:0"),
        ({"device": "gpu"}, ValueError, "cuda"),
        ({"device": "opencl:99"}, jetpeg.DeviceError, "OpenCL|opencl"),
        ({"fallback": "pil"}, ValueError, "pillow"),
        ({"out": np.empty((4, 4, 3), "u1")}, ValueError, r"\(43, 61, 3\)"),
        ({"out": PIXELS}, ValueError, "read-only"),
        ({"out": PIXELS.copy(), "dtype": "float32"}, TypeError, "must be float32"),
        ({"out": []}, TypeError, "array"),
    ],
)
def test_a_wrong_option_says_what_was_expected(options, kind, text):
    with pytest.raises(kind, match=text):
        jetpeg.decode(FILE, **options)


def test_options_of_an_earlier_call_neither_linger_nor_excuse_wrong_ones():
    whole = jetpeg.decode(FILE, size=(9, 7), orient=True)
    cropped = jetpeg.decode(FILE, size=(9, 7), orient=True, crop=(1, 1, 5, 5))
    assert not np.array_equal(cropped, whole)
    assert np.array_equal(jetpeg.decode(FILE, size=(9, 7), orient=True), whole)
    with pytest.raises(TypeError, match="size"):
        jetpeg.decode(FILE, size=(9.0, 7), orient=True)
    with pytest.raises(TypeError, match="orient"):
        jetpeg.decode(FILE, size=(9, 7), orient=1)


def test_a_wrong_source_says_what_was_expected():
    for source in (None, 5, PIXELS, np.zeros(9), [FILE]):
        with pytest.raises(TypeError, match="a path, a binary file"):
            jetpeg.decode(source)
    with put("a.jpg").open() as text, pytest.raises(TypeError, match=r'image 1: .*"rb"'):
        jetpeg.decode_batch([FILE, text])
    with pytest.raises(TypeError, match="must be a list"):
        jetpeg.decode_batch("a.jpg")


def test_info():
    found = jetpeg.info(encode(exif=turned(6), dpi=(72, 72), icc_profile=b"icc", progressive=True))
    assert (found.width, found.upright_width, found.orientation) == (40, 24, 6)
    assert (found.process, found.subsampling, found.scans) == ("progressive", "4:2:0", 10)
    assert (found.density, found.icc, found.exif) == (
        (72, 72, "inch"),
        b"icc",
        turned(6).tobytes()[6:],
    )
    with pytest.raises(jetpeg.ImageError, match=r"'a\.jpg': this is a PNG"):
        jetpeg.info(put("a.jpg", PNG))


def test_info_has_the_commands_planes_and_supported():
    for file, is_supported in [(FILE, True), (lossless(PIXELS[..., 0], 8, frame=0xCB), False)]:
        (expected,) = json.loads(command("info", put("a.jpg", file), "--json").out)
        found = jetpeg.info(file)
        assert [plane._asdict() for plane in found.planes] == expected["planes"]
        assert found.supported is expected["supported"] is is_supported
        assert jetpeg.Info(*dataclasses.astuple(found)[:18]) == found


def test_the_gil_is_released():
    # With so long an interval, the other thread can run only where the call lets go by itself.
    done = python("""
import sys, threading, numpy as np, jetpeg
file = jetpeg.encode(np.random.default_rng(0).integers(0, 256, (2000, 2000, 3), "u1"))
out = jetpeg.decode(file)
sys.setswitchinterval(1000)
seen = []
def observe():
    import time
    while not seen:
        if out[0].any() and not out[-1].any():
            seen.append(1)
        time.sleep(0.0001)
threading.Thread(target=observe, daemon=True).start()
for _ in range(300):
    if not seen:
        out.data.cast("B")[:] = bytes(out.size)
        jetpeg.decode(file, out=out)
sys.exit(not seen)
""")
    assert done.returncode == 0, done.stderr


def test_threads_and_asyncio_share_a_context():
    with ThreadPoolExecutor(4) as pool:
        assert all(same(image, PIXELS) for image in pool.map(jetpeg.decode, [FILE] * 40))
    threads = set()

    class Recording:
        def read(self, count=-1):
            threads.add(threading.current_thread())
            return FILE

    async def both():
        return await asyncio.gather(jetpeg.aio.decode(Recording()), jetpeg.aio.encode(PIXELS))

    image, file = asyncio.run(both())
    assert same(image, PIXELS)
    assert file == jetpeg.encode(PIXELS)
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes(method):
    jetpeg.decode_batch([FILE] * 8)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert same(pool.apply_async(jetpeg.decode, [FILE]).get(60), PIXELS)


@needs_linux
def test_importing_needs_only_numpy_and_starts_nothing():
    done = python("""
import sys, os, numpy
before = len(os.listdir("/proc/self/task"))
import jetpeg
assert not {"PIL", "torch", "ray"} & set(sys.modules)
assert len(os.listdir("/proc/self/task")) == before
assert "OpenCL" not in open("/proc/self/maps").read()
""")
    assert done.returncode == 0, done.stderr


def test_a_context_has_its_own_threads_and_scratch():
    context = jetpeg.Context(threads=3, simd="scalar")
    assert (context.device.compute_units, context.device.driver) == (3, "scalar")
    assert same(jetpeg.decode(FILE, device=context), PIXELS)
    held = context.scratch_bytes
    context.trim()
    assert context.scratch_bytes < held


def test_an_allocator_that_raises_fails_the_batch_as_out_of_memory(device):
    asked = []

    def refuse(size, stream):
        asked.append(size)
        raise MemoryError

    if device == "cpu":
        with pytest.raises(ValueError, match="CPU"):
            jetpeg.Context(device, allocator=(refuse, print))
        return
    with pytest.raises(jetpeg.ImageError) as raised:
        jetpeg.decode(FILE, device=jetpeg.Context(device, allocator=(refuse, print)))
    assert raised.value.status == "out_of_memory"
    assert asked


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_cuda_results_describe_themselves(device):
    images = jetpeg.decode_batch([encode()] * 2, device=device, dtype="float16").array
    whole, second = images.__cuda_array_interface__, images[1].__cuda_array_interface__
    assert (whole["shape"], whole["typestr"], whole["stream"]) == ((2, 24, 40, 3), "<f2", None)
    assert second["data"][0] - whole["data"][0] == 24 * 40 * 3 * 2

    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    open_capsule = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    capsule = images[1].__dlpack__(stream=1)
    words = (ctypes.c_uint64 * 6).from_address(open_capsule(capsule, b"dltensor"))
    assert (words[0], words[1], words[5]) == (second["data"][0], 2, 0)  # data, device and offset
    with pytest.raises(ValueError, match="stream"):
        images.__dlpack__(stream=0)

    class Foreign:
        __cuda_array_interface__ = second | {"stream": 1}

    out = Foreign()
    assert jetpeg.decode(encode(seed=1), out=out) is out
    for seed in (0, 1):
        assert same(images[seed], jetpeg.decode(encode(seed=seed), dtype="float16"))
