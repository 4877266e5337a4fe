"""Where results go: NumPy arrays, PyTorch tensors or DeviceArrays."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _checks as checks
from .. import _core
from .._context import Context
from .._device_array import DeviceArray
from .._options.sample_types import Shape, byte_count
from .allocators import empty_tensor, hand_tensor_over, side_stream
from .arrays import View, is_tensor, view_of
from .backends import HOST, Stream, torch_device

ArrayKind: TypeAlias = Literal["numpy", "torch"]
Spec: TypeAlias = tuple[Shape, str]  # an array's shape and type

_HEADROOM = 64 << 20  # left free for the library's threads and scratch if results fill the memory


class Space:
    """Allocates results. This base class gives NumPy arrays in host memory."""

    def empty(self, shape: Shape, dtype: str) -> Any:
        if dtype == "bfloat16":
            raise ValueError('NumPy has no bfloat16: add array="torch"')
        return np.empty(shape, dtype)

    def allocate(self, specs: Sequence[Spec]) -> list[View]:
        return [view_of(self.empty(*spec), "a result") for spec in specs]

    def cut(self, flat: Any, offset: int, shape: Shape, dtype: str) -> Any:
        """Gives a view into the byte array `flat`."""
        return flat[offset : offset + byte_count(shape, dtype)].view(dtype).reshape(shape)

    def own_stream(self) -> AbstractContextManager[object]:
        """Work inside this does not wait for the caller's. Pass its results to `hand_over`."""
        return nullcontext()


class TorchSpace(Space):
    def __init__(self, device: str) -> None:
        import torch

        self._torch = torch
        self._device = torch_device(device)

    def empty(self, shape: Shape, dtype: str) -> Any:
        return empty_tensor(shape, dtype, self._device)

    def cut(self, flat: Any, offset: int, shape: Shape, dtype: str) -> Any:
        part = flat[offset : offset + byte_count(shape, dtype)]
        return part.view(getattr(self._torch, dtype)).reshape(shape)

    def own_stream(self) -> Any:
        if self._device == "cpu":
            return nullcontext()
        return side_stream(self._device)


class PinnedSpace(TorchSpace):
    """Gives tensors on the CPU that a GPU can copy by itself."""

    def empty(self, shape: Shape, dtype: str) -> Any:
        torch = self._torch
        return torch.empty(shape, dtype=getattr(torch, dtype), pin_memory=torch.cuda.is_available())


def hand_over(array: Any) -> None:
    """Keeps PyTorch from reusing its memory while the caller's stream still reads it."""
    if isinstance(array, list):
        for each in array:
            hand_over(each)
    elif isinstance(array, DeviceArray):
        array._hand_over()
    elif is_tensor(array) and array.is_cuda:
        hand_tensor_over(array)


class DeviceSpace(Space):
    def __init__(self, context: Context) -> None:
        self._context = context

    def empty(self, shape: Shape, dtype: str) -> Any:
        context, size = self._context, max(byte_count(shape, dtype), 1)
        if context._results is None:
            # This memory is not pooled. A consumer may still be reading it when it is dropped, and
            # only the driver's own free waits for that.
            return DeviceArray(context, context._handle.allocate(size), 0, shape, dtype)
        block = context._results.allocate(size, torch_device(context.device.id))
        memory = context._handle.borrow(block.address, block)
        return DeviceArray(context, memory, 0, shape, dtype, block)

    def allocate(self, specs: Sequence[Spec]) -> list[View]:
        """Cuts all arrays from one allocation, since each is slow and costs OpenCL a launch."""
        offsets, alignment = [0], _core.CUDA_ALIGNMENT
        for spec in specs:
            offsets.append(offsets[-1] + -(-byte_count(*spec) // alignment) * alignment)
        flat = self.empty((offsets.pop(),), "uint8")
        stream = (
            None
            if flat._block is None
            else Stream(self._context._backend.queue, flat._block.stream)
        )
        return [
            view_of(self.cut(flat, offset, *spec), "a result")._replace(stream=stream)
            for offset, spec in zip(offsets, specs, strict=True)
        ]

    def cut(self, flat: Any, offset: int, shape: Shape, dtype: str) -> Any:
        return flat._view(offset, shape, dtype)

    def own_stream(self) -> AbstractContextManager[object]:
        results = self._context._results
        if results is None:
            return nullcontext()
        return results.own_stream(torch_device(self._context.device.id))


def _has_room(size: int) -> bool:
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        return False
    return True


def allocate_what_fits(space: Space, specs: Sequence[Spec]) -> tuple[Sequence[View | None], str]:
    """Gives the arrays, and a reason if memory ran out. The largest arrays are then None."""
    try:
        return space.allocate(specs), ""
    except MemoryError as error:
        why = str(error)
    if len(specs) == 1:
        return [None], why
    sizes = [byte_count(*spec) for spec in specs]
    views: dict[int, View] = {}
    try:
        for index in sorted(range(len(sizes)), key=sizes.__getitem__):
            (views[index],) = space.allocate([specs[index]])
    except MemoryError as error:
        why = str(error)
    headroom = min(_HEADROOM, sum(sizes[index] for index in views) // 4)
    while len(views) > 1 and not _has_room(headroom):
        views.popitem()
    return [views.get(index) for index in range(len(sizes))], why


_NUMPY = Space()


def array_kind(array: object) -> str:
    return checks.choice("array", array, ("numpy", "torch"))


def space_for(array: object, context: Context) -> Space:
    """By default a result stays on the device that made it."""
    if array is None:
        return _NUMPY if context._backend is HOST else DeviceSpace(context)
    return _NUMPY if array_kind(array) == "numpy" else TorchSpace(context.device.id)
