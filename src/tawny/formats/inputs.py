"""The input of tagging, from files, folders or a pipe, as a stream of batches of documents."""

import codecs
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Literal

from tawny.base.console import log
from tawny.base.errors import TawnyError
from tawny.base.files import chunks, decode, decode_file, decompressed, read_text, undecodable
from tawny.base.params import Params
from tawny.corpus.building import Document, from_texts
from tawny.corpus.tables import Corpus
from tawny.formats.detection import recognise
from tawny.formats.jsonl import read_jsonl
from tawny.formats.reading import corpus_files, parse

Split = Literal["none", "lines", "paragraphs"]

BATCH_CHARACTERS = 500_000
_BREAKS = {"lines": re.compile(r"\r?\n"), "paragraphs": re.compile(r"\r?\n(?:[^\S\n]*\n)+")}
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
        with ExitStack() as stack:
            stream = sys.stdin.buffer
            if path:
                stream = stack.enter_context(
                    decompressed(stack.enter_context(path.open("rb")), path)
                )
            blocks = chunks(stream)
            head = next(blocks, b"")
            blocks = chain([head], blocks)
            if self.split != "none":
                pattern = _BREAKS[self.split]
                numbers = (f"{path}#{n}" if named else str(n) for n in count())
                for text, _ in _stretches(blocks, encoding, source, pattern):
                    parts = pattern.split(text)
                    parts = parts[: len(parts) - (parts[-1] == "")]
                    kept = (part for part in parts if self.split == "lines" or part.strip())
                    yield from_texts([Document(next(numbers), p) for p in kept], self.params.text)
                return
            if self._is_jsonl(head):
                for text, line in _stretches(blocks, encoding, source, _BREAKS["lines"]):
                    yield read_jsonl(text, source, self.params, tagged=False, first_line=line)
                return
            data = b"".join(blocks)
        text = (
            decode_file(data, encoding, source)
            if path
            else decode(data, encoding or "utf-8", source)
        )
        form = None if self.raw else recognise(text, self.params.read, self.labels)
        if self.needs_columns and not (form or self.raw):
            form = "conll"
        if form:
            log.info("%s is read as %s; --format text takes it as raw text", source, form)
            yield parse(text, form, source, self.params, tagged=False)
        else:
            yield Document(str(path) if named else "0", text)

    def _is_jsonl(self, head: bytes) -> bool:
        start = head.decode(self.params.read.encoding or "utf-8-sig", errors="ignore")
        wanted = not self.raw and self.params.read.format in ("auto", "jsonl")
        return wanted and bool(_WHOLE_RECORD.match(start))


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
