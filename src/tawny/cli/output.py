"""Writing a command's result to a file or to standard output."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from tawny.corpus.brat_files import with_texts
from tawny.io.console import escape_controls
from tawny.io.errors import TawnyError
from tawny.io.files import (
    COMPRESSED,
    STANDARD_STREAM,
    atomic_output,
    filename_in_errors,
    files_under,
    uncompressed_suffix,
)


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, an output that would fail or would destroy an input."""
    files = [file for path in inputs if path for file in files_under(path)]
    output = output or STANDARD_STREAM
    identity = _identity(output, sys.stdout)
    if identity and any(identity == _identity(file, sys.stdin) for file in with_texts(files)):
        name = "standard output" if output == STANDARD_STREAM else output
        raise TawnyError(f"{name}: the output would overwrite an input")
    if output == STANDARD_STREAM:
        return
    if output.is_dir():
        raise TawnyError(f"{output}: the output is a folder; name a file")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise TawnyError(f"{output}: cannot be written in {folder}")


def _identity(path: Path, standard: TextIO) -> tuple[int, int] | None:
    """Return a regular file's device and inode, which are the same under any of its names."""
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_terminal(output: Path | None) -> bool:
    """Return whether the output goes to a terminal."""
    return output in (None, STANDARD_STREAM) and sys.stdout.isatty()


def emit(pieces: Iterable[str | bytes], output: Path | None, is_escaped: bool = False) -> None:
    """Write the pieces to a file, which is compressed if its name says so, or to standard output.

    Control codes are escaped for a terminal, unless the caller says that each piece `is_escaped`.
    """
    if output is None or output == STANDARD_STREAM:
        must_escape = is_terminal(output) and not is_escaped
        for piece in pieces:
            if must_escape and isinstance(piece, bytes):
                raise TawnyError("that format is binary, so name a file for it with -o")
            with filename_in_errors("standard output"):
                _write_to_stdout(_to_bytes(escape_controls(str(piece)) if must_escape else piece))
        return
    with ExitStack() as stack:
        file = stack.enter_context(atomic_output(output))
        if output.suffix in COMPRESSED:
            from xopen import xopen

            kind: Any = output.suffix[1:]
            file = stack.enter_context(xopen(file, "wb", format=kind, threads=0))
        is_parquet = uncompressed_suffix(output) == ".parquet"
        for piece in pieces:
            if is_parquet and isinstance(piece, str):
                raise TawnyError("this output is text, so its file's name cannot end in .parquet")
            file.write(_to_bytes(piece))


def _write_to_stdout(data: bytes) -> None:
    # With PYTHONUNBUFFERED, a write may take only a part, and just the next one reports the error.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.buffer.flush()


def _to_bytes(piece: str | bytes) -> bytes:
    # A file's name may hold half a surrogate pair.
    return piece if isinstance(piece, bytes) else piece.encode(errors="replace")


def printable(text: str) -> str:
    """Return the user's text for a terminal: on one line, and with no control codes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(text.split()))
