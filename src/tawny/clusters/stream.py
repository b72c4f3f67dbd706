"""Unlabeled text, plain or compressed, as a stream of token blocks."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl

from tawny.base.arrays import per_type
from tawny.base.console import progress
from tawny.base.errors import TawnyError
from tawny.base.files import decompressed, undecodable
from tawny.base.params import TextParams
from tawny.base.threads import in_order
from tawny.corpus.tokenizer import plain, split_words

BLOCK_BYTES = 2**22
MAX_UNBROKEN_CHARACTERS = 50_000_000

_BLANKS = " \t\n\r\f\v"


def token_blocks(
    paths: Sequence[Path], params: TextParams | None, encoding: str = "utf-8", threads: int = 0
) -> Iterator[pl.Series]:
    """The files' tokens in their plain form or, without `params`, as they stand between spaces."""

    def split(text: str) -> pl.Series:
        block = pl.Series([text])
        if params is None:
            return block.str.extract_all(f"[^{re.escape(_BLANKS)}]+").explode().drop_nulls()
        return per_type(split_words(block, params), plain)

    with progress("Counting bigrams", sum(path.stat().st_size for path in paths)) as advance:
        texts = (text for path in paths for text in text_blocks(path, encoding, advance))
        yield from in_order(split, texts, threads)


def text_blocks(path: Path, encoding: str, advance: Callable[[int], None]) -> Iterator[str]:
    """Pieces of the file's text that end at white space, however long its lines are."""
    decoder = codecs.getincrementaldecoder(encoding)()
    rest, lines, position = "", 0, 0
    with path.open("rb") as file, decompressed(file, path) as stream:
        while True:
            data = stream.read(BLOCK_BYTES)
            try:
                text = (rest + decoder.decode(data, final=not data)).removeprefix("\ufeff")
            except UnicodeDecodeError as error:
                raise undecodable(error, path, lines) from None
            if "\0" in text:
                line = lines + text.count("\n", 0, text.index("\0")) + 1
                cause = "a NUL character: this is a binary file, or UTF-16 that was not named"
                raise TawnyError.at(path, line, cause)
            if not data:
                yield text
                return
            cut = max(map(text.rfind, _BLANKS)) + 1
            rest, lines = text[cut:], lines + text.count("\n")
            if len(rest) > MAX_UNBROKEN_CHARACTERS:
                cause = f"more than {MAX_UNBROKEN_CHARACTERS:,} characters without white space"
                raise TawnyError.at(path, lines + 1, cause)
            yield text[:cut]
            if file.seekable():
                advance(file.tell() - position)
                position = file.tell()
