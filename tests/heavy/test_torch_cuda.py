"""What needs an NVIDIA card and PyTorch. gpu-check runs these too."""

import gc
import os

import jetpeg
import numpy as np
import pytest
import torch
from cli_support import encode
from jetpeg.compat import spdl
from jetpeg.compat import torchvision as our_torchvision
from python_support import pillow, python, same

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch has no CUDA device")

FILE, OTHER = encode((83, 61)), encode((83, 61), seed=1)
PIXELS = np.asarray(pillow(FILE))
TORCHS_PAIR = (torch.cuda.caching_allocator_alloc, torch.cuda.caching_allocator_delete)


def hold_up_the_stream():
    torch.cuda._sleep(10**8)


def test_tensors_are_written_and_read_after_the_work_on_the_current_stream():
    context = jetpeg.Context("cuda", allocator="torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        out = torch.empty(61, 83, 3, dtype=torch.uint8, device="cuda")
        jetpeg.decode(OTHER, out=out, device=context)  # allocating may wait for the whole card
        hold_up_the_stream()
        out.zero_()
        jetpeg.decode(FILE, out=out, device=context)
        assert same(out.cpu(), PIXELS)
        hold_up_the_stream()
        assert jetpeg.encode(255 - out) == jetpeg.encode(255 - PIXELS)


@pytest.mark.parametrize("allocator", [None, "torch"])
def test_a_device_array_becomes_a_tensor(allocator):
    context = jetpeg.Context("cuda", allocator=allocator)
    shared = jetpeg.decode_batch([OTHER, FILE], device=context)[1]
    for view in (torch.from_dlpack(shared), torch.as_tensor(shared, device="cuda")):
        assert same(view.cpu(), PIXELS)


@pytest.mark.parametrize("allocator", [None, "torch"])
def test_a_dropped_device_array_outlasts_a_pending_read(allocator):
    context = jetpeg.Context("cuda", allocator=allocator)
    array = jetpeg.decode(FILE, device=context)
    with torch.cuda.stream(torch.cuda.Stream()):
        copy = torch.zeros(61, 83, 3, dtype=torch.uint8, device="cuda")
        view = torch.from_dlpack(array)
        hold_up_the_stream()
        copy.copy_(view)
    del array, view
    jetpeg.decode(OTHER, device=context)
    torch.cuda.synchronize()
    assert same(copy.cpu(), PIXELS)


@pytest.mark.parametrize("array", ["torch", None])
def test_the_loaders_batches_outlast_a_slow_consumer(array):
    samples = [(encode((83, 61), seed=seed), seed) for seed in range(24)]
    context = jetpeg.Context("cuda", allocator="torch")
    copies = []
    for images, _ in jetpeg.Loader(samples, 2, size=(32, 24), device=context, array=array):
        tensor = images if array else torch.from_dlpack(images)
        torch.cuda._sleep(10**7)
        copies.append(tensor.clone())
    ((expected, _),) = jetpeg.Loader(samples, 24, size=(32, 24))
    assert same(torch.cat(copies).cpu(), expected)


def test_spdls_results_lie_in_pytorchs_memory():
    gc.collect()
    before = torch.cuda.memory_allocated()
    config = spdl.cuda_config(0, allocator=TORCHS_PAIR)
    image = spdl.to_torch(spdl.decode_image_nvjpeg(FILE, device_config=config, pix_fmt="rgb24"))
    assert torch.cuda.memory_allocated() >= before + PIXELS.size
    assert same(image.cpu(), PIXELS)


def test_torchvisions_calls_work_on_the_card():
    file = torch.frombuffer(bytearray(FILE), dtype=torch.uint8)
    image = our_torchvision.decode_jpeg(file, device="cuda")
    assert image.is_cuda
    assert same(image.permute(1, 2, 0).cpu(), PIXELS)
    assert our_torchvision.encode_jpeg(image).cpu().numpy().tobytes() == jetpeg.encode(PIXELS)


def test_pytorch_empties_its_cache_after_the_context_has_gone():
    code = f"""
import gc, jetpeg, torch
context = jetpeg.Context("cuda", allocator="torch")
jetpeg.decode({FILE!r}, device=context, array="numpy")
assert torch.cuda.memory_allocated() > 0
del context
gc.collect()
torch.cuda.empty_cache()
assert torch.cuda.memory_allocated() == 0
assert torch.ones(4, device="cuda").sum().item() == 4
"""
    done = python(code, env=os.environ | {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"})
    assert done.returncode == 0, done.stderr


def test_cupy_takes_and_gives_arrays():
    cupy = pytest.importorskip("cupy")
    image = jetpeg.decode(FILE, device="cuda")
    for view in (cupy.from_dlpack(image), cupy.asarray(image)):
        assert same(view.get(), PIXELS)
    assert jetpeg.encode(cupy.asarray(PIXELS)) == jetpeg.encode(PIXELS)


def test_jax_takes_an_array(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no CUDA device")
    assert same(jax.numpy.from_dlpack(jetpeg.decode(FILE, device="cuda")), PIXELS)
