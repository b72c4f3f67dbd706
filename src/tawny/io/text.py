"""Reading bytes, plain or compressed, and decoding them as text."""

import codecs
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import chardet
from xopen import xopen

from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.files import COMPRESSED, STANDARD_STREAM, source_name

_COMPRESSED_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zX", b"\x28\xb5\x2f\xfd")  # gz, bz2, xz, zst


class BinaryFileError(TawnyError):
    """A file is not text in any encoding."""


@contextmanager
def unpacking_errors(source: Path | str) -> Iterator[None]:
    """Turn any error from reading a compressed file or a zip into one that names the file."""
    try:
        yield
    except (TawnyError, MemoryError):
        raise
    except Exception as error:  # Each compression library has errors of its own.
        cause = f"cannot be read; is it cut short or damaged? ({error})"
        raise TawnyError(f"{source}: {cause}") from error


@contextmanager
def open_decompressed(file: BinaryIO, source: Path | str) -> Iterator[BinaryIO]:
    """Yield a file's bytes as a stream, decompressed if they are compressed."""
    with unpacking_errors(source), xopen(file, "rb", threads=0) as stream:
        yield stream


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a file, plain or compressed, or standard input, as a stream of bytes."""
    if sys.platform != "win32":
        # Importing polars makes the system resume a read after Ctrl-C, so a quiet pipe would hang.
        signal.siginterrupt(signal.SIGINT, True)
    if path == STANDARD_STREAM:
        yield sys.stdin.buffer
        return
    with path.open("rb") as file:
        # Handing a plain file to xopen costs more than reading a small one.
        if path.suffix in COMPRESSED or file.peek(4).startswith(_COMPRESSED_STARTS):
            with open_decompressed(file, path) as stream:
                yield stream
        else:
            yield file


def read_bytes(path: Path) -> bytes:
    """Return a whole file's bytes, decompressed."""
    with open_bytes(path) as stream:
        return stream.read()


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a whole file's text, with its line ends as they are."""
    return decode(read_bytes(path), encoding, source_name(path))


def decode(data: bytes, encoding: str | None, source: Path | str) -> str:
    """Return the text of a whole file's bytes. The encoding is detected unless it is named."""
    if not encoding and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff")
    encoding = encoding or ("utf-8" if _is_meant_as_utf8(data) else _detect(data, source))
    return "".join(decode_stream([data], encoding, source))


def decode_stream(
    blocks: Iterable[bytes], encoding: str | None, source: Path | str
) -> Iterator[str]:
    """Yield a stream's text as it arrives, as UTF-8 by default.

    All the text before a bad byte is yielded before the error is raised.
    """
    decoder, line, is_first = codecs.getincrementaldecoder(encoding or "utf-8")(), 1, True
    for block in chain(filter(None, blocks), [b""]):
        state, cause = decoder.getstate(), None
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            # The error's offset also counts any bytes that were left over from the previous block.
            left_over = len(error.object) - len(block)
            text = decoder.decode(block[: max(error.start - left_over, 0)])
            cause = (
                f"the byte 0x{error.object[error.start]:02x} is not {error.encoding} text; "
                "mend it, save the file as UTF-8, or name its encoding"
            )
        except UnicodeError as error:
            text, cause = "", str(error)
        if "\0" in text:
            text = text[: text.index("\0")]
            cause = "a NUL character: this is a binary file, or UTF-16 that was not named"
        if text:
            yield text.removeprefix("\ufeff") if is_first else text
            line, is_first = line + text.count("\n"), False
        if cause:
            raise TawnyError.at(source, line, cause)


def _is_meant_as_utf8(data: bytes) -> bool:
    """Return whether these bytes are UTF-8 with some damage, and not in a legacy encoding.

    Legacy text is seldom valid UTF-8 by chance. So if much of it is, the rest is damage.
    """
    if b"\0" in data:
        return False
    text = data.decode(errors="ignore")
    bad_bytes = len(data) - len(text.encode())
    return 2 * (len(text) - len(text.encode("ascii", "ignore"))) >= bad_bytes


def _detect(data: bytes, source: Path | str) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(data, encoding_era=era, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise BinaryFileError(f"{source}: this is a binary file, and not text")
    if not encoding.lower().startswith(("utf", "ascii")):
        log.warning("%s: not UTF-8, and read as %s; --encoding names another", source, encoding)
    return encoding
