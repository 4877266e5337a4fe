"""Gives a Loader's batches the memory of earlier ones that nothing refers to any more."""

import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._options.sample_types import Shape, byte_count
from .arrays import View, view_of
from .spaces import Space, Spec

_LEAST_BYTES = 1 << 20  # malloc reuses less than this by itself
_MOST_SPARE_BATCHES = 2
_ALIGNMENT = 64  # as PyTorch's own tensors have

Blocks: TypeAlias = deque[NDArray[np.uint8]]


def _give_back(spares: weakref.ref[Blocks], block: NDArray[np.uint8]) -> None:
    """The garbage collector may call this at any point, so it takes no lock."""
    if (blocks := spares()) is not None:
        blocks.append(block)


def _lend(spares: Blocks, size: int) -> NDArray[np.uint8]:
    try:
        block = spares.pop()
    except IndexError:
        block = np.empty(size + _ALIGNMENT, np.uint8)
        block = block[-block.ctypes.data % _ALIGNMENT :][:size]
    # NumPy points each view at the last array in its chain of bases, which a memoryview ends.
    loan = np.frombuffer(block.data, np.uint8)
    weakref.finalize(loan, _give_back, weakref.ref(spares), block).atexit = False
    return loan


class ReusingSpace(Space):
    """For a space in plain host memory. The system clears fresh pages, which is slow for floats."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._spares: dict[tuple[int, Spec], Blocks] = {}

    def empty(self, shape: Shape, dtype: str) -> Any:
        return self._space.empty(shape, dtype)

    def cut(self, flat: Any, offset: int, shape: Shape, dtype: str) -> Any:
        return self._space.cut(flat, offset, shape, dtype)

    def allocate(self, specs: Sequence[Spec]) -> list[View]:
        # Only the latest shapes keep their spares, since batches may all differ.
        known = self._spares
        self._spares = spares = {
            key: known.get(key, deque(maxlen=_MOST_SPARE_BATCHES)) for key in enumerate(specs)
        }
        del known
        return [
            view_of(self._array(blocks, *spec), "a result") for (_, spec), blocks in spares.items()
        ]

    def _array(self, spares: Blocks, shape: Shape, dtype: str) -> Any:
        size = byte_count(shape, dtype)
        if size < _LEAST_BYTES:
            return self.empty(shape, dtype)
        return self._space.adopt(_lend(spares, size), shape, dtype)
