"""Guards against waiting for ever in a forked process, which has none of its parent's threads."""

import os
import threading
import time
from functools import cache

from tawny.io.errors import TawnyError

SECONDS_FOR_POLARS_TO_ANSWER = 5.0


def fork_safe_lock() -> "threading.RLock":
    """Return a lock that a fork waits for, so that no child inherits it held. It is never freed."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


def require_working_polars() -> None:
    """Raise TawnyError if polars would hang, as it does in a fork of a process that has used it."""
    if not _polars_answers(os.getpid()):
        raise TawnyError(
            "this needs polars, which cannot run in a process that was forked after using it; "
            'start the process with multiprocessing.get_context("spawn"), or use a thread'
        )


@cache
def _polars_answers(process_id: int) -> bool:
    """Return whether polars finishes a tiny query. It has no way to say if its threads are alive.

    Seeing a fork would not do: polars works in a child whose parent only imported it.
    """
    import polars as pl

    def use_each_thread_pool() -> None:
        pl.Series([2, 1]).sort()
        pl.LazyFrame({"key": [2, 1]}).group_by("key").len().collect()

    probe = threading.Thread(target=use_each_thread_pool, daemon=True)
    probe.start()
    while True:
        started = time.process_time()
        probe.join(SECONDS_FOR_POLARS_TO_ANSWER)
        # While the process is busy, the query may only be queued behind another thread's.
        is_busy = time.process_time() - started > SECONDS_FOR_POLARS_TO_ANSWER / 2
        if not (probe.is_alive() and is_busy):
            return not probe.is_alive()
