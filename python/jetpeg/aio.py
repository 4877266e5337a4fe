"""The same calls, to be awaited. Each reads and works on a thread, and leaves the loop free.

A call that is cancelled still runs to its end, so do not reuse its `out` at once.
"""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from . import _decode, _encode, _info

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _awaitable(
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Coroutine[Any, Any, Result]]:
    @functools.wraps(function)
    async def call(*arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
        return await asyncio.to_thread(function, *arguments, **options)

    return call


decode: Callable[..., Coroutine[Any, Any, Any]] = _awaitable(_decode.decode)
decode_batch = _awaitable(_decode.decode_batch)
resize = _awaitable(_decode.resize)
encode = _awaitable(_encode.encode)
encode_batch = _awaitable(_encode.encode_batch)
thumbnail = _awaitable(_encode.thumbnail)
thumbnail_batch = _awaitable(_encode.thumbnail_batch)
info = _awaitable(_info.info)
