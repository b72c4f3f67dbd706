"""The OpenAPI description of a server's endpoints."""

import inspect
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from tawny import __version__
from tawny.serving.endpoints import Endpoint, Error
from tawny.serving.exchange import JSON

_REFUSALS = {
    "401": "The token is missing or wrong.",
    "403": "The server has no token, and the Host header does not name this machine.",
}
_REFUSALS_OF_A_BODY = {
    "400": "The body is not JSON.",
    "408": "The body took too long to arrive.",
    "413": "The body is over the limit.",
    "415": f"The content type is not {JSON}.",
    "422": "The body is JSON, but cannot be used.",
    "503": "Too many requests are waiting.",
}
_SCHEMES = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}


def describe_api(endpoints: Sequence[Endpoint], has_token: bool) -> dict[str, Any]:
    """Return the OpenAPI document."""
    kinds = [Error, *(kind for x in endpoints for kind in (x.request, x.response) if kind)]
    schemas, definitions = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in kinds],
        ref_template="#/components/schemas/{model}",
    )

    def content(kind: Any) -> dict[str, Any]:
        return {"content": {JSON: {"schema": schemas[kind, "validation"]}}}

    def operation(endpoint: Endpoint) -> dict[str, Any]:
        refusals = _REFUSALS | (_REFUSALS_OF_A_BODY if endpoint.request else {})
        described: dict[str, Any] = {
            "operationId": endpoint.path.strip("/"),
            "summary": inspect.getdoc(endpoint.answer),
            "responses": {"200": {"description": "The answer."} | content(endpoint.response)}
            | {code: {"description": cause} | content(Error) for code, cause in refusals.items()},
        }
        if endpoint.request:
            described["requestBody"] = {"required": True} | content(endpoint.request)
        if has_token and not endpoint.is_public:
            described["security"] = [{name: []} for name in _SCHEMES]
        return described

    return {
        "openapi": "3.1.0",
        "info": {"title": "tawny", "version": __version__},
        "paths": {x.path: {x.method.lower(): operation(x)} for x in endpoints},
        "components": {"schemas": definitions["$defs"], "securitySchemes": _SCHEMES},
    }
