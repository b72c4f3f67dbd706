"""A parallel `map` on a Dask cluster, or on this machine's threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from operator import call
from typing import Any

from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.runtime.threads import Item, Result, map_in_order, results_in_order

SECONDS_TO_CONNECT = 15
SECONDS_TO_WAIT_FOR_WORKERS = 120
SECONDS_BETWEEN_CHECKS = 2
TASKS_PER_THREAD = 3  # With several in flight, a worker's next item arrives while it works.


def map_on_workers(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    scheduler: str | None,
    read_ahead: bool = True,
    ahead: int = 0,
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, computed on a cluster or on local threads.

    Args:
        work: A function that can be pickled. Workers need tawny, but none of this machine's files.
        items: The items, which are read lazily and sent to the workers.
        threads: The number of local threads, if there is no scheduler.
        scheduler: The address of a Dask scheduler, or None to work on this machine.
        read_ahead: Whether to read more items before a result is yielded. Turn this off for input
            that may stall, such as a pipe.
        ahead: As in `map_in_order`, for local threads.
    """
    if scheduler:
        return _map_on_cluster(work, items, scheduler, read_ahead)
    return map_in_order(work, items, threads if read_ahead else 1, ahead)


def _map_on_cluster(
    work: Callable[[Item], Result], items: Iterable[Item], scheduler: str, read_ahead: bool
) -> Iterator[Result]:
    try:
        import dask
        import distributed
    except ModuleNotFoundError:
        raise TawnyError("a scheduler needs tawny's dask extra: pip install distributed") from None
    try:
        client: Any = distributed.Client(
            scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False
        )
    except (OSError, ValueError) as error:
        raise TawnyError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        _require_a_worker(client, scheduler)
        threads = client.nthreads()
        log.info("Using %d Dask workers at %s", len(threads), scheduler)
        # The function is sent once, as a task's result. Unlike scattered data, a result can be
        # computed again if the worker that holds it dies.
        remote_work = client.submit(_identity, work, pure=False)
        try:
            if _watch(client, scheduler, remote_work.exception):
                raise TawnyError(
                    f"the Dask scheduler at {scheduler} needs the same tawny as this machine has, "
                    "and so does each worker; install it there"
                )
            futures = (client.submit(call, remote_work, item, pure=False) for item in items)
            ahead = TASKS_PER_THREAD * sum(threads.values()) if read_ahead else 0
            yield from results_in_order(
                futures, ahead, lambda future: _watch(client, scheduler, future.result)
            )
        except (
            distributed.KilledWorker,
            distributed.client.FutureCancelledError,
            distributed.comm.CommClosedError,
        ) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise TawnyError(f"the Dask cluster at {scheduler} gave up: {cause}") from None


def _watch(client: Any, scheduler: str, answer: Callable[[], Result]) -> Result:
    """Wait for a Dask future's answer. Dask itself would wait for ever once no worker is left."""
    # Dask's own timeout would restart the transfer of a large result, so a thread does the waiting.
    thread = ThreadPoolExecutor(1)
    pending = thread.submit(answer)
    thread.shutdown(wait=False)
    while not wait([pending], SECONDS_BETWEEN_CHECKS).done:
        _require_a_worker(client, scheduler)
    return pending.result()


def _require_a_worker(client: Any, scheduler: str) -> None:
    if client.nthreads():
        return
    problem, seconds = f"Dask scheduler at {scheduler} has no workers", SECONDS_TO_WAIT_FOR_WORKERS
    log.warning("The %s. Waiting %d seconds for one.", problem, seconds)
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        raise TawnyError(f"the {problem}, and none came in {seconds} seconds") from None


def _identity(value: Item) -> Item:
    return value
