"""Reading text from files, and writing files atomically."""

import io
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import chardet
import polars as pl
from xopen import xopen

from tawny.base.errors import TawnyError

PARQUET_ROWS_PER_GROUP = 2**18


def files_under(path: Path) -> list[Path]:
    """The file itself, or a folder's files at any depth, in order of name."""
    if not path.is_dir():
        return [path]
    return [file for entry in entries_of(path) for file in files_under(entry)]


def entries_of(folder: Path) -> list[Path]:
    """A folder's entries, less those that editors, file managers and DVC leave behind."""
    return sorted(
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith((".", "~$"))
        and not entry.name.endswith(("~", ".bak", ".dvc"))
        and entry.name not in ("Thumbs.db", "desktop.ini", "__MACOSX")
    )


@contextmanager
def decompressed(file: BinaryIO, source: Path | str) -> Iterator[BinaryIO]:
    try:
        with xopen(file, "rb", threads=0) as stream:
            yield stream
    except (TawnyError, MemoryError):
        raise
    except Exception as error:  # Each compression library has errors of its own.
        cause = f"cannot be read; is it cut short or damaged? ({error})"
        raise TawnyError(f"{source}: {cause}") from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """A whole file, plain or compressed, with its line ends as they are."""
    with path.open("rb") as file, decompressed(file, path) as stream:
        data = stream.read()
    if not data:
        return ""
    era = chardet.EncodingEra.MODERN_WEB
    encoding = encoding or chardet.detect(data, encoding_era=era, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise TawnyError(f"{path}: this is a binary file, not text")
    return decode(data, encoding, path)


def decode(data: bytes, encoding: str, source: Path | str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise undecodable(error, source, lines_before=0) from None


def undecodable(error: UnicodeDecodeError, source: Path | str, lines_before: int) -> TawnyError:
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return TawnyError.at(
        source,
        line,
        f"the byte 0x{error.object[error.start]:02x} is not {error.encoding} text; "
        "save the file as UTF-8 or name its encoding",
    )


@contextmanager
def atomic_output(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only once it has been written whole."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_output(path) as file:
        file.write(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def parquet_bytes(table: pl.DataFrame) -> bytes:
    # Without fixed chunks the bytes depend on the thread count, and DVC would see a change.
    buffer = io.BytesIO()
    table.rechunk().write_parquet(buffer, row_group_size=PARQUET_ROWS_PER_GROUP)
    return buffer.getvalue()


def write_table(path: Path, table: pl.DataFrame) -> None:
    with atomic_output(path) as file:
        file.write(parquet_bytes(table))


def read_table(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False)
