"""Who may use the server: whoever has the token, or without one, programs on this machine."""

import hmac
import os
import re
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from tawny.io.errors import TawnyError
from tawny.io.text import read_text

TOKEN_VARIABLE = "TAWNY_TOKEN"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_PORT = re.compile(r":\d*$")


def read_token(file: Path | None) -> bytes | None:
    """Return the token in a file, or else any in the environment."""
    if file is None and TOKEN_VARIABLE not in os.environ:
        return None
    token = (read_text(file) if file else os.environ[TOKEN_VARIABLE]).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise TawnyError(f"{file or TOKEN_VARIABLE}: a token is one word of printable ASCII")
    return token.encode()


class Access(NamedTuple):
    """The token, if there is one, and the name or address that the server was told to bind."""

    token: bytes | None
    host: str

    def check(self, headers: Headers, is_public: bool) -> None:
        """Raise an HTTPException if a request with these headers may not be answered."""
        if self.token is None:
            # A web page can point its own site's name at this machine, which is DNS rebinding.
            host = _PORT.sub("", headers.get("host", "").lower())
            if host not in _LOOPBACK_NAMES and host != self.host.lower():
                raise HTTPException(403, "a server with no token answers only to localhost")
        elif not (is_public or hmac.compare_digest(_given_token(headers), self.token)):
            cause = "give the token, as a Bearer token or as the password of Basic authentication"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


def _given_token(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return b""
