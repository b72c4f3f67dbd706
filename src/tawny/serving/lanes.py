"""Admitting requests by their size, so that large ones neither stall the others nor fill memory.

| Body | Runs | Because |
|---|---|---|
| Small | In the event loop | Handing a sentence to a thread would cost as much as tagging it |
| Medium | On a thread | The event loop goes on between its steps |
| Large | In another process | One step could hold the GIL for a second, or run out of memory |
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import TypeVar

from starlette.exceptions import HTTPException

from tawny.serving.worker import Worker

Result = TypeVar("Result")

MAX_SMALL_BYTES, MAX_MEDIUM_BYTES = 4_000, 250_000
MAX_WAITING = 200


class Lane:
    """The way of a small request, which never waits."""

    async def parse(self, job: Callable[[], Result]) -> Result:
        """Run a job that takes far less time than tagging."""
        return job()

    async def run(self, job: Callable[[], Result]) -> Result:
        """Run a job that tags the request's texts. It must be possible to pickle it."""
        return job()


class QueuedLane(Lane):
    """A lane that holds a few requests in memory. The others wait with their bodies unread."""

    def __init__(self, places: int, threads: int, worker: Worker | None = None) -> None:
        self._places, self._waiting = asyncio.Semaphore(places), 0
        self._threads, self._worker = ThreadPoolExecutor(threads), worker

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait for a place and hold it, or refuse the request if too many are waiting."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(503, "too many requests are waiting", {"Retry-After": "5"})
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1
        try:
            yield
        finally:
            self._places.release()

    async def parse(self, job: Callable[[], Result]) -> Result:
        """Run a job on a thread that is not busy with tagging."""
        return await asyncio.to_thread(job)

    async def run(self, job: Callable[[], Result]) -> Result:
        """Run a job on the lane's threads, or in its worker."""
        if self._worker:
            return await asyncio.wrap_future(self._threads.submit(self._worker.run, job))
        return await asyncio.wrap_future(self._threads.submit(copy_context().run, job))


class Lanes:
    """A server's three lanes."""

    def __init__(self, worker: Worker) -> None:
        self._small = Lane()
        self._medium = QueuedLane(places=32, threads=2)
        self._large = QueuedLane(places=4, threads=1, worker=worker)

    def for_size(self, size: int) -> Lane:
        """Return the lane for a body of this many bytes."""
        if size <= MAX_SMALL_BYTES:
            return self._small
        return self._medium if size <= MAX_MEDIUM_BYTES else self._large
