"""Batches take the memory of dropped ones, and never that of one that is still referred to."""

import gc
import weakref

import numpy as np
import pytest
from cli_support import encode
from jetpeg import Loader, RandomResizedCrop, decode
from jetpeg._memory.reuse import ReusingSpace
from jetpeg._memory.spaces import Space

SPEC = ((2, 3, 256, 256), "float32")
SAMPLES = [(encode((30 + label, 50 - label), seed=label), label) for label in range(24)]


def allocate(space, spec=SPEC):
    (view,) = space.allocate([spec])
    return view.array


def block_of(array):
    return weakref.ref(array.base.base.obj)


def test_a_dropped_array_gives_its_memory_to_the_next():
    space = ReusingSpace(Space())
    block = block_of(allocate(space))
    array = allocate(space)
    assert block_of(array)() is block()
    assert (array.shape, array.dtype.name) == SPEC
    assert array.flags.c_contiguous
    assert array.flags.writeable
    assert array.ctypes.data % 64 == 0


def test_few_spares_are_kept_and_only_while_they_can_serve():
    space = ReusingSpace(Space())
    blocks = [block_of(array) for array in [allocate(space) for _ in range(6)]]
    assert sum(block() is not None for block in blocks) == 2
    other = ((3, 3, 256, 256), "float32")
    kept, spare = allocate(space, other), block_of(allocate(space, other))
    assert not any(block() is not None for block in blocks)
    assert spare() is not None
    del space
    gc.collect()
    assert spare() is None
    assert block_of(kept)() is not None


@pytest.mark.parametrize(
    "keep",
    [
        lambda images: images,
        lambda images: images[1][0, 5:].T,
        lambda images: images.view(np.uint8),
        memoryview,
        np.from_dlpack,
    ],
)
def test_whatever_refers_to_a_batch_keeps_its_values(keep):
    kept = []
    for images, labels in Loader(SAMPLES, 2, RandomResizedCrop(256), std=0.5, prefetch=1):
        if labels[0] % 6 == 0:
            kept.append((keep(images), np.array(keep(images))))
    assert len(kept) == 4
    assert all(np.array_equal(now, then) for now, then in kept)


def test_padding_hides_the_batch_before():
    loader = Loader(SAMPLES, 2, pad_to=(256, 256), std=0.5, prefetch=1)
    for images, labels in loader:
        for image, label in zip(images, labels, strict=True):
            expected = np.zeros_like(image)
            picture = decode(SAMPLES[label][0], format="rgb_planar", std=0.5)
            expected[:, : picture.shape[1], : picture.shape[2]] = picture
            assert np.array_equal(image, expected)
        images[:] = 7
