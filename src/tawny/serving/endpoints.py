"""What an endpoint is, and the JSON that goes in and out of one."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, NoReturn

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException

from tawny.serving.lanes import Lane


class Message(BaseModel):
    """The JSON of a request or a response. No value is converted to another type."""

    model_config = ConfigDict(strict=True)


class Error(Message):
    """Why a request was refused."""

    detail: str


class Endpoint(NamedTuple):
    """A path of the API.

    Attributes:
        path: The path, such as `/tag`.
        answer: A function from the request and its lane to JSON. Its docstring describes the path.
        request: What a POST must hold, or None for a GET.
        response: What the answer holds. It is only for the OpenAPI description.
        is_public: Whether it needs no token.
    """

    path: str
    answer: Callable[[Any, Lane], Awaitable[bytes]]
    request: type[Message] | None
    response: Any
    is_public: bool = False

    @property
    def method(self) -> str:
        """The HTTP method."""
        return "POST" if self.request else "GET"


def encode(value: Any) -> bytes:
    """Return a value as JSON in ASCII, which can hold a lone surrogate, as UTF-8 cannot."""
    return json.dumps(value).encode()


def parse(body: bytes | bytearray, kind: type[Message]) -> Message:
    """Return a request's message, or raise an HTTPException that says what is wrong with it."""
    try:
        # pydantic's own parser refuses lone surrogates, which a string that was cut short can have.
        value = _DECODER.decode(body.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    except ValueError:
        raise HTTPException(400, "the body is not UTF-8, or has a number that JSON lacks") from None
    except RecursionError:
        raise HTTPException(400, "the body is nested too deeply") from None
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        raise HTTPException(422, first_problem(error)) from None


def first_problem(error: ValidationError) -> str:
    """Return the place and the cause of a validation's first error, without the value."""
    first = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, first['loc']))[:100] or 'the body'}: {first['msg']}"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
