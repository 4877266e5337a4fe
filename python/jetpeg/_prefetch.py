"""Work that runs ahead of its consumer, on threads, by a bounded amount."""

import contextvars
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ._observe import span

Task = TypeVar("Task")
Result = TypeVar("Result")

_SECONDS_TO_STOP = 1


def prefetched(
    work: Callable[[Task], Result], tasks: Iterable[Task], depth: int
) -> Generator[Result, None, None]:
    """The results in order. Closing it, as an exception in the consumer does, stops the threads."""
    futures: queue.SimpleQueue[Future[Result] | BaseException | None] = queue.SimpleQueue()
    room = threading.Semaphore(depth)
    stopped = threading.Event()
    variables = contextvars.copy_context()
    pool = ThreadPoolExecutor(depth, "jetpeg-loader")

    def feed() -> None:
        try:
            for task in tasks:
                room.acquire()
                if stopped.is_set():
                    return
                futures.put(pool.submit(variables.copy().run, work, task))
            futures.put(None)
        except BaseException as error:
            futures.put(error)

    # The caller's iterable may block for ever, and must not keep the program alive.
    feeder = threading.Thread(target=feed, name="jetpeg-feeder", daemon=True)
    feeder.start()
    try:
        while (future := futures.get()) is not None:
            if isinstance(future, BaseException):
                raise future
            with span("wait for a batch"):
                result = future.result()
            room.release()
            yield result
    finally:
        stopped.set()
        room.release()
        # The garbage collector may close this on one of its own threads.
        is_own = threading.current_thread().name.startswith("jetpeg-")
        pool.shutdown(wait=not is_own, cancel_futures=True)
        if not is_own:
            feeder.join(_SECONDS_TO_STOP)
