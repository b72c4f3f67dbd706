"""The input of tagging, from files, folders or a pipe, as a stream of batches of documents."""

import codecs
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, Literal

from tawny.base.console import log
from tawny.base.errors import TawnyError
from tawny.base.files import chunks, decode_file, decompressed, read_text, undecodable
from tawny.base.params import Params
from tawny.corpus.building import Document, from_texts
from tawny.corpus.tables import Corpus
from tawny.formats.detection import recognise
from tawny.formats.jsonl import read_jsonl
from tawny.formats.reading import corpus_files, parse

Split = Literal["none", "lines", "paragraphs"]

BATCH_CHARACTERS = 500_000
_BREAKS = {"lines": re.compile(r"\r?\n"), "paragraphs": re.compile(r"\r?\n(?:[^\S\n]*\n)+")}
_BLANK_LINES = re.compile(r"^(?:[^\S\n]*\n)+")
_PIPE = "standard input"
_WHOLE_RECORD = re.compile(r'\s*\{\s*"[^\r\n]*(?:\}[^\S\r\n]*\r?\n|$)')


@dataclass(frozen=True)
class Inputs:
    """`labels` are the model's, which mark a column file that has no B- or I- tags."""

    params: Params
    labels: Collection[str]
    split: Split = "none"
    raw: bool = False
    needs_columns: bool = False

    def batches(self, paths: Sequence[Path]) -> Iterator[Corpus]:
        """With no paths, read standard input."""
        files = corpus_files(paths)
        named = list(paths) != files[:1]
        waiting: list[Document] = []
        size = 0
        for path in files if paths else [None]:
            for piece in self._pieces(path, named):
                if isinstance(piece, Document):
                    waiting.append(piece)
                    size += len(piece.text)
                if waiting and (size > BATCH_CHARACTERS or isinstance(piece, Corpus)):
                    yield from_texts(waiting, self.params.text)
                    waiting, size = [], 0
                if isinstance(piece, Corpus):
                    yield piece
        if waiting:
            yield from_texts(waiting, self.params.text)

    def _pieces(self, path: Path | None, named: bool) -> Iterator[Document | Corpus]:
        """Whole files as documents, to be batched, and everything else as batches."""
        source, encoding = path or _PIPE, self.params.read.encoding
        if path and path.suffix == ".ann":
            yield Document(path.stem, read_text(path.with_suffix(".txt"), encoding))
            return
        with _opened(path) as stream:
            blocks = chunks(stream)
            head = next(blocks, b"")
            blocks = chain([head], blocks)
            if self.split != "none":
                names = (f"{path}#{n}" if named else str(n) for n in count())
                for text, _ in _stretches(blocks, encoding, source, _BREAKS[self.split]):
                    documents = [Document(next(names), part) for part in self._parts(text)]
                    yield from_texts(documents, self.params.text)
                return
            if self._is_jsonl(head):
                for text, line in _stretches(blocks, encoding, source, _BREAKS["lines"]):
                    yield read_jsonl(text, source, self.params, tagged=False, first_line=line)
                return
            data = b"".join(blocks)
        text = decode_file(data, encoding or (None if path else "utf-8"), source)
        yield self._whole(text, source, str(path) if named else "0")

    def _whole(self, text: str, source: Path | str, name: str) -> Document | Corpus:
        form = None if self.raw else recognise(text, self.params.read, self.labels)
        if self.needs_columns and not self.raw:
            form = form or "conll"
        if not form:
            return Document(name, text)
        log.info("%s is read as %s; --format text takes it as raw text", source, form)
        return parse(text, form, source, self.params, tagged=False)

    def _parts(self, text: str) -> list[str]:
        parts = _BREAKS[self.split].split(text)
        if self.split == "lines":
            return parts if parts[-1] else parts[:-1]
        # A run of blank lines may have been cut in two between stretches.
        return [_BLANK_LINES.sub("", part) for part in parts if part.strip()]

    def _is_jsonl(self, head: bytes) -> bool:
        start = head.decode(self.params.read.encoding or "utf-8-sig", errors="ignore")
        wanted = not self.raw and self.params.read.format in ("auto", "jsonl")
        return wanted and bool(_WHOLE_RECORD.match(start))


@contextmanager
def _opened(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdin.buffer
        return
    with path.open("rb") as file, decompressed(file, path) as stream:
        yield stream


def _stretches(
    blocks: Iterator[bytes], encoding: str | None, source: Path | str, divider: re.Pattern[str]
) -> Iterator[tuple[str, int]]:
    """The text that has arrived, up to its last divider, each time with its first line."""
    decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")()
    held: list[str] = []
    line = 1
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            raise undecodable(error, source, line - 1 + "".join(held).count("\n")) from None
        if "\0" in text:
            raise TawnyError(f"{source}: this is a binary file, or UTF-16 that was not named")
        cut = max((found.end() for found in divider.finditer(text)), default=0)
        if cut or not block:
            stretch, held = "".join([*held, text[:cut]]), []
            if stretch:
                yield stretch, line
            line += stretch.count("\n")
        held.append(text[cut:])
