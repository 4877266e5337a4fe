"""CUDA or HIP memory from the caller's allocator.

A caching allocator takes a block back while work may still use it, and gives it out again for the
same stream. So a block may be written only after the work that is already on that stream.
"""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeAlias

from .. import _core
from .._errors import ImageMemoryError
from .backends import is_torch_gpu, number_of, torch_device

_HUGE_PAGES_FROM = 4 << 20

Allocator: TypeAlias = tuple[Callable[[int, int], int], Callable[[int], object]]


class Block(Protocol):
    """The memory of a result. It goes back to its allocator when this is dropped."""

    address: int
    stream: int

    def hand_over(self) -> None:
        """Tells the allocator that the caller's current stream is about to read the block."""


class Results(Protocol):
    """An allocator for the memory of DeviceArrays."""

    def allocate(self, size: int, device: str) -> Block: ...

    def own_stream(self, device: str) -> AbstractContextManager[object]:
        """Blocks that are allocated inside this do not wait for the caller's stream."""


@dataclass
class _PairBlock:
    address: int
    stream: int
    release: Callable[[int], object]

    def hand_over(self) -> None:
        """Does nothing, since a pair of functions cannot be told of other streams."""

    def __del__(self) -> None:
        self.release(self.address)


@dataclass(frozen=True)
class PairResults:
    """Allocates through the caller's pair of functions, `allocate` and `release`."""

    allocator: Allocator
    stream: int

    def allocate(self, size: int, device: str) -> Block:
        allocate, release = self.allocator
        no_room = f"the allocator has no room for a result of {size} bytes"
        try:
            address = allocate(size, self.stream)
        except Exception as error:  # each allocator has its own exception for a full device
            raise ImageMemoryError("out_of_memory", f"{no_room}: {error!r}") from error
        if not address:
            raise ImageMemoryError("out_of_memory", no_room)
        block = _PairBlock(address, self.stream, release)
        if address % _core.CUDA_ALIGNMENT != 0:
            raise ValueError(
                f"the allocator's memory must be aligned to {_core.CUDA_ALIGNMENT} bytes"
            )
        return block

    def own_stream(self, device: str) -> AbstractContextManager[object]:
        return nullcontext()


@cache
def _torch_stream(device: str, purpose: str) -> Any:
    """Streams are reused, since PyTorch keeps a pool of memory for each and never ends one."""
    return sys.modules["torch"].cuda.Stream(device)


def side_stream(device: str) -> Any:
    """Gives a context manager, inside which new tensors do not wait for the caller's stream."""
    return sys.modules["torch"].cuda.stream(_torch_stream(device, "results"))


def hand_tensor_over(tensor: Any) -> None:
    tensor.record_stream(sys.modules["torch"].cuda.current_stream(tensor.device))


def empty_tensor(shape: tuple[int, ...], dtype: str, device: str) -> Any:
    torch = sys.modules["torch"]
    try:
        tensor = torch.empty(shape, dtype=getattr(torch, dtype), device=device)
    except RuntimeError as error:
        # PyTorch raises OutOfMemoryError only on GPUs, and a plain RuntimeError on the CPU.
        if type(error).__name__ == "OutOfMemoryError" or "DefaultCPUAllocator" in str(error):
            raise ImageMemoryError("out_of_memory", str(error)) from error
        raise
    if device == "cpu" and tensor.nbytes >= _HUGE_PAGES_FROM and sys.platform == "linux":
        _ask_for_huge_pages(tensor.data_ptr(), tensor.nbytes)
    return tensor


def _ask_for_huge_pages(address: int, size: int) -> None:
    """NumPy does so too. Each small page costs a fault when it is first written."""
    import ctypes
    import mmap

    skipped = -address % mmap.PAGESIZE
    start, count = ctypes.c_void_p(address + skipped), ctypes.c_size_t(size - skipped)
    ctypes.CDLL(None).madvise(start, count, mmap.MADV_HUGEPAGE)


class _TorchBlock:
    def __init__(self, size: int, device: str) -> None:
        torch = sys.modules["torch"]
        self._tensor = empty_tensor((size,), "uint8", device)
        self.address: int = self._tensor.data_ptr()
        self.stream: int = torch.cuda.current_stream(self._tensor.device).cuda_stream

    def hand_over(self) -> None:
        hand_tensor_over(self._tensor)


class TorchResults:
    def allocate(self, size: int, device: str) -> Block:
        return _TorchBlock(size, device)

    def own_stream(self, device: str) -> Any:
        return side_stream(device)


def torch_scratch(name: str) -> Allocator:
    import torch

    if not is_torch_gpu(name):
        raise ValueError(
            f'allocator="torch" needs a CUDA device, or HIP with ROCm\'s PyTorch, not {name!r}'
        )

    def allocate(size: int, _jetpegs_stream: int) -> int:
        # This does not use jetpeg's stream. PyTorch would remember it after the context has
        # destroyed it, and synchronise it in `empty_cache`.
        stream = _torch_stream(torch_device(name), "scratch")
        address = int(torch.cuda.caching_allocator_alloc(size, number_of(name), stream))
        # The stream is normally idle. But PyTorch hands out its 32 streams in turn, so other code
        # may share this one. And under cudaMallocAsync the allocation is itself work on the stream.
        stream.synchronize()
        return address

    return allocate, torch.cuda.caching_allocator_delete
