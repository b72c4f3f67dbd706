"""A parallel `map` on threads, whose results do not depend on the number of threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_DEFAULT_THREADS = 8  # The default is limited, because each thread holds a batch in memory.
SECONDS_BETWEEN_WAKINGS = 0.1


def thread_count(threads: int) -> int:
    """Resolve a `threads` setting, in which 0 means one for each usable core, up to a limit."""
    if threads:
        return threads
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_THREADS)


def limit_library_threads(threads: int) -> None:
    """Limit the thread pools of polars, BLAS and OpenMP. With 0, they keep their default sizes.

    Call this before polars and NumPy are imported, because that is when they size their pools.
    """
    # OpenBLAS's idle threads spin for 2^n cycles. By default that is a tenth of a second, in which
    # they compete with our threads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    for library in ("POLARS_MAX", "OPENBLAS_NUM", "MKL_NUM", "OMP_NUM") if threads else ():
        os.environ[f"{library}_THREADS"] = str(threads)


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 0
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, computed on a pool of threads.

    Items are read lazily. One is in flight for each thread, or `ahead` of them if that is more. A
    larger `ahead` keeps the other threads busy while the oldest item is slow. The work sees the
    caller's context variables, such as the one that keeps text out of messages.
    """
    threads = thread_count(threads)
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        futures = (pool.submit(copy_context().run, work, item) for item in items)
        yield from results_in_order(futures, max(ahead, threads), _interruptible_result)
    finally:
        # This does not wait, so that an interrupt reaches the caller, which can stop the work.
        pool.shutdown(wait=False, cancel_futures=True)


def _interruptible_result(future: Future[Result]) -> Result:
    """Wait for a result in short steps, so that Ctrl-C is noticed.

    polars installs a handler of SIGINT under which the system resumes a wait that has no timeout.
    """
    while not future.done():
        wait([future], SECONDS_BETWEEN_WAKINGS)
    return future.result()


def results_in_order(
    futures: Iterable[Future[Result]], ahead: int, result_of: Callable[[Future[Result]], Result]
) -> Iterator[Result]:
    """Yield `result_of` each future in order, keeping `ahead` later futures started.

    If iterating over `futures` raises an error, the results of all the earlier futures are yielded
    before it is raised again.
    """
    started: deque[Future[Result]] = deque()
    failures: list[Exception] = []

    def until_failure() -> Iterator[Future[Result]]:
        try:
            yield from futures
        except Exception as error:
            failures.append(error)

    for future in until_failure():
        started.append(future)
        if len(started) > ahead:
            yield result_of(started.popleft())
    while started:
        yield result_of(started.popleft())
    if failures:
        raise failures[0]
