"""Choosing the address, and serving endpoints there with Starlette and uvicorn."""

import gc
import ipaddress
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple, Self

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Route

from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.serving.access import TOKEN_VARIABLE, Access
from tawny.serving.endpoints import Endpoint, encode
from tawny.serving.exchange import Exchange, error_response
from tawny.serving.lanes import Lane, Lanes
from tawny.serving.openapi import describe_api
from tawny.serving.worker import Worker

# A small request waits for the GIL after each kernel while a thread tags, by default for 5 ms.
GIL_SWITCH_SECONDS = 0.001
KEEP_ALIVE_SECONDS = 75  # Load balancers tend to reuse a connection for 60.


class Address(NamedTuple):
    """Where the server listens, and who may use it there."""

    family: socket.AddressFamily
    location: tuple[Any, ...]
    access: Access

    @classmethod
    def of(cls, host: str, port: int, token: bytes | None) -> Self:
        """Look up a host, and refuse one that other machines could reach without a token."""
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise TawnyError(f"--host {host} is no address, and no name of one") from None
        family, *_, location = min(found)  # IPv4 comes first.
        if token is None and not ipaddress.ip_address(location[0]).is_loopback:
            raise TawnyError(
                f"other machines can reach {host}, so it needs a token: "
                f"set {TOKEN_VARIABLE}, or give --token-file"
            )
        return cls(family, location, Access(token, host))


def run_server(endpoints: Sequence[Endpoint], address: Address, max_bytes: int) -> None:
    """Answer requests until a signal comes, and then finish those that have begun."""
    with (
        socket.create_server(address.location, family=address.family) as listener,
        closing(Worker()) as worker,
    ):
        config = uvicorn.Config(
            _application(endpoints, address.access, Lanes(worker), max_bytes),
            http="h11",  # httptools would take headers of any size.
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # An address may have text in its query.
            proxy_headers=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        sys.setswitchinterval(GIL_SWITCH_SECONDS)
        # Later collections, which stall every request, then pass over all that imports have made.
        gc.collect()
        gc.freeze()
        # uvicorn raises the signal again once it has finished, and that is no failure.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        host, port, *_ = listener.getsockname()
        log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        uvicorn.Server(config).run([listener])


def _application(
    endpoints: Sequence[Endpoint], access: Access, lanes: Lanes, max_bytes: int
) -> Starlette:
    description = encode(describe_api(endpoints, access.token is not None))

    async def describe(_request: None, _lane: Lane) -> bytes:
        return description

    async def refuse(_request: object, error: Exception) -> Any:
        assert isinstance(error, HTTPException)
        return error_response(error)

    routes = [
        Route(x.path, Exchange(x, access, lanes, max_bytes), methods=[x.method])
        for x in [*endpoints, Endpoint("/openapi.json", describe, None, None, is_public=True)]
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: refuse})
