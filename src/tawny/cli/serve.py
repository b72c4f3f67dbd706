"""The `tawny serve` command."""

from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from tawny.cli.options import NO_STEERING, Steering
from tawny.english.shipped import resolve_model_path
from tawny.io.errors import TawnyError
from tawny.runtime.threads import limit_library_threads


def serve(
    model: Path,
    /,
    *,
    host: str = "127.0.0.1",
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8000,
    token_file: Path | None = None,
    max_megabytes: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 10,
    label_studio: Path | None = None,
    steering: Steering = NO_STEERING,
) -> None:
    """Tag and redact over HTTP, and learn from Label Studio's annotations as they arrive.

    Args:
        model: A model file, or english for the one that ships with tawny.
        host: The address to listen on. Any but this machine's loopback needs a token.
        port: The port to listen on; 0 takes any that is free.
        token_file: A file with the token that clients must give, in place of $TAWNY_TOKEN.
        max_megabytes: Refuse a request whose body is larger than this.
        label_studio: Also be Label Studio's ML backend, and keep its labels and models in this
            folder.
    """
    if not all(map(find_spec, ["starlette", "uvicorn", "defusedxml", "filelock"])):
        raise TawnyError('serving needs the serve extra: pip install ".[serve]" in tawny\'s clone')
    if label_studio and not all(map(find_spec, ["polars", "pyarrow"])):
        raise TawnyError("--label-studio trains models, which the tagging-only install cannot")
    limit_library_threads(0)
    from tawny.serving.access import read_token
    from tawny.serving.server import Address, run_server
    from tawny.serving.tagging import tagging_endpoints
    from tawny.warm_up import warm_up

    address = Address.of(host, port, read_token(token_file))
    tagger = steering.load(model)
    warm_up(tagger)
    endpoints = tagging_endpoints(tagger)
    with ExitStack() as stack:
        if label_studio:
            from tawny.serving.label_studio.backend import open_backend
            from tawny.serving.label_studio.served import Served

            # A project's labels choose its model's types, and that model holds no rules.
            flags = replace(
                steering, types=(), ignore_case=steering.ignore_case and bool(steering.rules)
            )
            served = Served.of(tagger, resolve_model_path(model), steering.code)
            endpoints += stack.enter_context(open_backend(label_studio, served, flags.load))
        run_server(endpoints, address, max_megabytes * 1_000_000)
