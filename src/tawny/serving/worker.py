"""A process that runs one job at a time, and stays warm between jobs."""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import TypeVar

from tawny.io.errors import TawnyError, no_excerpts
from tawny.serving.failures import WorkerError, describe_failure

Result = TypeVar("Result")


class Worker:
    """A process that starts with its first job, and again after it has died.

    Unlike that of a `ProcessPoolExecutor`, it can be ended in the middle of a job, and it does not
    outlive a server that was killed.
    """

    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def run(self, job: Callable[[], Result]) -> Result:
        """Return the result of a job that can be pickled. Only one thread may call this.

        Raises:
            TawnyError: The job raised it.
            WorkerError: The job raised anything else, or the process died.
        """
        process, connection = self._start()
        try:
            connection.send(job)
            result = connection.recv()
        except (EOFError, OSError):
            process.kill()
            process.join()
            raise WorkerError(f"its process ended with the code {process.exitcode}") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        """End the process for good, and any job with it."""
        with self._lock:
            self._is_closed = True
            if self._running:
                self._running[0].kill()

    def _start(self) -> tuple[BaseProcess, Connection]:
        with self._lock:
            if self._is_closed:
                raise WorkerError("the server is stopping")
            if not (self._running and self._running[0].is_alive()):
                context = multiprocessing.get_context("spawn")  # polars deadlocks after a fork.
                ours, theirs = context.Pipe()
                process = context.Process(target=_run_jobs, args=[theirs])
                process.start()
                theirs.close()
                self._running = process, ours
            return self._running


def _run_jobs(connection: Connection) -> None:
    # A terminal or a service manager signals every process, but the server has requests to finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    logging.disable()  # Training's notes quote the text.
    with suppress(EOFError, OSError):  # The server has gone.
        while True:
            connection.send(_outcome(connection.recv()))


def _outcome(job: Callable[[], Result]) -> Result | Exception:
    try:
        with no_excerpts():
            return job()
    except TawnyError as error:
        return TawnyError(str(error))
    except Exception as error:
        return WorkerError(describe_failure(error))
