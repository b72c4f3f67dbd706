"""One request from start to end: checking it, reading its body, and sending the answer."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from tawny.io.console import log
from tawny.io.errors import TawnyError, no_excerpts
from tawny.serving.access import Access
from tawny.serving.endpoints import Endpoint, encode, parse
from tawny.serving.failures import describe_failure
from tawny.serving.lanes import MAX_MEDIUM_BYTES, Lanes, QueuedLane

JSON = "application/json"
TRANSFER_SECONDS = 60  # A client has this long to send a body, and as long to take the answer.
BYTES_PER_WRITE = 250_000


@dataclass(frozen=True)
class Exchange:
    """The ASGI application of one endpoint."""

    endpoint: Endpoint
    access: Access
    lanes: Lanes
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request. Its place in a lane is held until the client has taken the answer."""
        async with AsyncExitStack() as place:
            try:
                with no_excerpts():
                    answer = await self._answer(Request(scope, receive), place)
            except ClientDisconnect:
                return
            except Exception as error:
                await error_response(self._as_refusal(error))(scope, receive, send)
            else:
                await _send(answer, send)

    async def _answer(self, request: Request, place: AsyncExitStack) -> bytes:
        self.access.check(request.headers, self.endpoint.is_public)
        if self.endpoint.request is None:
            return await self.endpoint.answer(None, self.lanes.for_size(0))
        # A page of another site can post a form or plain text, but JSON only with our consent.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
            raise HTTPException(415, f"the body needs the header Content-Type: {JSON}")
        if request.scope["query_string"]:
            raise HTTPException(422, "a request's options go in its body, and not in its address")
        self._check_size(int(request.headers.get("content-length", 0)))

        # A chunked body has no stated size, so any body's first part is read to find its lane.
        body = bytearray()
        is_whole = await self._read(request, body, MAX_MEDIUM_BYTES)
        lane = self.lanes.for_size(len(body))
        if isinstance(lane, QueuedLane):
            await place.enter_async_context(lane.place())
        if not is_whole:
            await self._read(request, body, self.max_bytes)
        message = await lane.parse(partial(parse, body, self.endpoint.request))
        return await self.endpoint.answer(message, lane)

    async def _read(self, request: Request, body: bytearray, size: int) -> bool:
        """Add to the body until it is longer than `size` or whole, and return whether it is."""
        try:
            async with asyncio.timeout(TRANSFER_SECONDS):
                while len(body) <= size:
                    message = await request.receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    body += message["body"]
                    self._check_size(len(body))
                    if not message["more_body"]:
                        return True
        except TimeoutError:
            cause = f"the body took over {TRANSFER_SECONDS} seconds to arrive"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        return False

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            limit = f"{self.max_bytes:,} bytes"
            raise HTTPException(413, f"the body is over the limit of {limit} (--max-megabytes)")

    def _as_refusal(self, error: Exception) -> HTTPException:
        if isinstance(error, HTTPException):
            return error
        if isinstance(error, TawnyError):
            return HTTPException(422, str(error))
        log.error("A request to %s failed: %s", self.endpoint.path, describe_failure(error))
        return HTTPException(500, "the server failed, and its log says where")


def error_response(error: HTTPException) -> Response:
    """Return the response that says why a request was refused."""
    return Response(encode({"detail": error.detail}), error.status_code, error.headers, JSON)


async def _send(answer: bytes, send: Send) -> None:
    """Send JSON in parts, so that the server buffers little for a client that reads slowly."""
    headers = [(b"content-type", JSON.encode()), (b"content-length", b"%d" % len(answer))]
    with suppress(TimeoutError):  # The server closes a connection whose answer is unfinished.
        async with asyncio.timeout(TRANSFER_SECONDS):
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            for start in range(0, len(answer), BYTES_PER_WRITE):
                stop = start + BYTES_PER_WRITE
                part = {"body": answer[start:stop], "more_body": stop < len(answer)}
                await send({"type": "http.response.body"} | part)
