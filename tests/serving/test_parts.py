"""What can be tested without a server: its flags, the lanes and the worker."""

import asyncio
import os
import sys
from contextlib import closing
from functools import partial

import pytest
from starlette.exceptions import HTTPException

from tawny.io.errors import TawnyError, excerpt, no_excerpts
from tawny.runtime.threads import map_in_order
from tawny.serving import lanes
from tawny.serving.access import read_token
from tawny.serving.failures import WorkerError
from tawny.serving.server import Address
from tawny.serving.worker import Worker


def test_only_loopback_needs_no_token():
    """An address is looked up here, and not bound."""
    assert Address.of("localhost", 1, None).location == ("127.0.0.1", 1)
    assert Address.of("0.0.0.0", 1, b"sesame").location == ("0.0.0.0", 1)
    for host in ("0.0.0.0", "::", "0", "192.0.2.1"):
        with pytest.raises(TawnyError, match="needs a token"):
            Address.of(host, 1, None)


def test_a_token_comes_from_a_file_or_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TAWNY_TOKEN", "")
    with pytest.raises(TawnyError, match="one word"):
        read_token(None)
    for encoding in ("ascii", "utf-8-sig", "utf-16"):
        (tmp_path / "token").write_text("sesame\n", encoding)
        assert read_token(tmp_path / "token") == b"sesame"


def test_a_missing_extra_is_named(tawny, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(SystemExit, match="the serve extra"):
        tawny("serve", "english", "--port", "0")


def test_a_lanes_threads_and_theirs_quote_no_text():
    def job():
        return [excerpt("Mira"), *map_in_order(excerpt, ["Kalo"], threads=2)]

    lane = lanes.QueuedLane(places=1, threads=1)
    with no_excerpts():
        assert asyncio.run(lane.run(job)) == ["[not shown]"] * 2
    assert asyncio.run(lane.run(job)) == ["'Mira'", "'Kalo'"]


def test_a_full_queue_refuses_requests_until_it_moves(monkeypatch):
    monkeypatch.setattr(lanes, "MAX_WAITING", 2)
    lane = lanes.QueuedLane(places=1, threads=1)

    async def request():
        try:
            async with lane.place():
                return await lane.run(lambda: 200)
        except HTTPException as error:
            return error.status_code

    async def requests():
        return [*await asyncio.gather(*(request() for _ in range(4))), await request()]

    assert asyncio.run(requests()) == [200, 200, 200, 503, 200]


@pytest.mark.slow
def test_a_worker_stays_until_it_dies_and_its_errors_quote_nothing():
    with closing(Worker()) as worker:
        first = worker.run(os.getpid)
        with pytest.raises(WorkerError, match="ValueError") as raised:
            worker.run(partial(int, "Secret"))
        assert "Secret" not in str(raised.value)
        assert worker.run(os.getpid) == first != os.getpid()
        with pytest.raises(WorkerError, match="code 3"):
            worker.run(partial(os._exit, 3))
        assert worker.run(os.getpid) != first
    with pytest.raises(WorkerError, match="stopping"):
        worker.run(os.getpid)
