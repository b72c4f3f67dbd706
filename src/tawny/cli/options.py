"""Options that several commands share."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from tawny.base.errors import TawnyError

Output = Annotated[
    Path | None,
    Parameter(name=["--output", "-o"], help="Write to this file instead of standard output."),
]
Threads = Annotated[
    int, Parameter(help="Threads to use; 0 is one a core.", validator=validators.Number(gte=0))
]


def use_threads(threads: int) -> None:
    """Call this before polars is imported, which is when it sizes its pool."""
    if threads:
        os.environ["POLARS_MAX_THREADS"] = str(threads)


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, an output that would fail or would destroy an input."""
    if output is None or not output.exists():
        return
    if output.is_dir():
        raise TawnyError(f"{output}: the output is a folder; name a file")
    if output.is_file() and any(path and output.samefile(path) for path in inputs):
        raise TawnyError(f"{output}: the output would overwrite an input")


def emit(pieces: Iterable[str], output: Path | None) -> None:
    from tawny.base.files import atomic_output

    if output is None:
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        sys.stdout.buffer.flush()
    else:
        with atomic_output(output) as file:
            file.writelines(piece.encode() for piece in pieces)
