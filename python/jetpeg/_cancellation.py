"""Stopping calls that run on another thread, which Ctrl-C does not reach."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from . import _core

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Cancelled(BaseException):
    """Not an Exception, so that it is never taken for one image's failure."""


class Cancellation:
    """After `cancel`, what goes through `run` raises Cancelled, on any number of threads.

    `is_running` and `is_writing` describe a single thread.
    """

    def __init__(self) -> None:
        self.flag = _core.CancelFlag()
        self.is_running = False
        self.is_writing = False  # to the caller's `out`

    def cancel(self) -> None:
        self.flag.set()

    def run(
        self,
        function: Callable[Parameters, Result],
        /,
        *arguments: Parameters.args,
        **options: Parameters.kwargs,
    ) -> Result:
        token = _current.set(self)
        self.is_running = True
        try:
            check_cancelled()
            return function(*arguments, **options)
        finally:
            self.is_running = False
            _current.reset(token)


_current: ContextVar[Cancellation | None] = ContextVar("jetpeg_cancellation", default=None)


def check_cancelled() -> _core.CancelFlag | None:
    """Returns the flag that a call of the library should watch."""
    if (cancellation := _current.get()) is None:
        return None
    if cancellation.flag.is_set():
        raise Cancelled
    return cancellation.flag


def write_out(write: Callable[[], object]) -> None:
    """Calls a function that writes to the caller's memory."""
    if (cancellation := _current.get()) is None:
        write()
        return
    # In this order, whoever cancels and then sees no writing knows that none will start.
    cancellation.is_writing = True
    try:
        check_cancelled()
        write()
    finally:
        cancellation.is_writing = False
