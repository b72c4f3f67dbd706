"""Running functions in forked processes, which share this one's memory but not its GIL."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import wait
from threading import Thread
from typing import Any

from tawny.io.errors import TawnyError

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and macOS's libraries do not survive one.

# `run(function, *arguments)` returns `function(shared, *arguments)`, for some shared object.
Run = Callable[..., Any]

_shared: Any = None  # Only a forked process sets this.


@contextmanager
def forked(shared: Any, count: int) -> Iterator[Run]:
    """Fork `count` processes, and yield a `Run` that any thread may call to use one of them.

    The shared object is inherited, while each function, its arguments and its result are pickled.
    No other thread may be at work on entry. The functions must not use polars, whose threads a
    forked process lacks.
    """
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (shared,))

    def run(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return pool.submit(_call, function, *arguments).result()
        except BrokenProcessPool:
            raise TawnyError(
                "a worker process was killed, perhaps for lack of memory; fewer --threads need less"
            ) from None

    try:
        run(id)  # The first call forks them all, which must happen on this thread.
        yield run
    finally:
        pool.shutdown(cancel_futures=True)


def _start(shared: Any) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's process would otherwise wait for ever after its parent has been killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_shared, *arguments)
