"""Reading text from files, and writing files atomically."""

import codecs
import io
import json
import secrets
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import chardet
import polars as pl
from xopen import xopen

from tawny.base.console import log
from tawny.base.errors import TawnyError

PARQUET_ROWS_PER_GROUP = 2**18


def files_under(path: Path) -> list[Path]:
    """The file itself, or a folder's files at any depth, in order of name."""
    if not stat.S_ISDIR(path.stat().st_mode):  # A wrong path fails here, before any long work.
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
    return read_texts([path], encoding)[0]


def read_texts(paths: Sequence[Path], encoding: str | None = None) -> list[str]:
    """Files that belong together. A few lines are too little to tell one legacy encoding from
    another by, so that is told from all such files at once."""
    contents = [_read_bytes(path) for path in paths]
    guesses = [encoding or _detect(data, path) for data, path in zip(contents, paths, strict=True)]
    legacy = [
        n for n, guess in enumerate(guesses) if not guess.lower().startswith(("utf", "ascii"))
    ]
    if legacy and not encoding:
        shared = _detect(b"\n".join(contents[n] for n in legacy), paths[legacy[0]])
        for n in legacy:
            guesses[n] = shared
        others = f" and {len(legacy) - 1} more" * (len(legacy) > 1)
        log.warning("%s%s: not UTF-8, and read as %s", paths[legacy[0]], others, shared)
    return list(map(decode, contents, guesses, paths))


def _read_bytes(path: Path) -> bytes:
    with path.open("rb") as file, decompressed(file, path) as stream:
        return stream.read()


def chunks(stream: BinaryIO) -> Iterator[bytes]:
    """Whatever has arrived, so that a slow pipe is answered as it goes."""
    return iter(lambda: stream.read1(2**19), b"")  # type: ignore[attr-defined]


def encoding_of_long_file(path: Path, sample_bytes: int) -> str:
    """Told from the first stretches that are more than ASCII, wherever in the file they are."""
    sample = bytearray()
    with path.open("rb") as file, decompressed(file, path) as stream:
        while len(sample) < sample_bytes and (block := stream.read(2**14)):
            if b"\0" in block:
                sample += block
            elif not (lines := block + stream.readline(2**14)).isascii():
                sample += lines
    found = _detect(bytes(sample), path)
    return "utf-8-sig" if codecs.lookup(found).name == "utf-8" else found


def decode_file(data: bytes, encoding: str | None, source: Path | str) -> str:
    """Decode a whole file, which is enough to tell its encoding by."""
    return decode(data, encoding or _detect(data, source), source)


def _detect(data: bytes, source: Path | str) -> str:
    if not data:
        return "utf-8"
    era = chardet.EncodingEra.MODERN_WEB
    if encoding := chardet.detect(data, encoding_era=era, max_bytes=len(data))["encoding"]:
        return encoding
    raise TawnyError(f"{source}: this looks like a binary file; if it is text, name its encoding")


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


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_output(path) as file:
        file.write(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_rows(path: Path, rows: list[Any]) -> None:
    """A JSON list with an item a line, which keeps its diffs short."""
    write_text(
        path, "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n"
    )


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def parquet_bytes(table: pl.DataFrame) -> bytes:
    # Without fixed chunks the bytes depend on the thread count, and DVC would see a change.
    buffer = io.BytesIO()
    table.rechunk().write_parquet(buffer, row_group_size=PARQUET_ROWS_PER_GROUP)
    return buffer.getvalue()


def write_table(path: Path, table: pl.DataFrame) -> None:
    write_bytes(path, parquet_bytes(table))


def read_table(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False)
