"""The input of tagging, from files, folders or a pipe, as a stream of batches of documents."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, Literal

from tawny.config.choices import Format
from tawny.config.params import Params
from tawny.corpus.building import Document, from_texts
from tawny.corpus.tables import Corpus
from tawny.formats import dispatch
from tawny.formats.conll.column_roles import find_header
from tawny.formats.conll.columns import read_rows
from tawny.formats.conll.rows import plain_rows
from tawny.formats.conll.small_files import SmallFile, read_small_files
from tawny.formats.detection import START_CHARACTERS, input_format
from tawny.formats.muc import read_muc
from tawny.formats.reading import corpus_files
from tawny.formats.records.contents import TokenRecord, as_given, content, flattened, token_corpus
from tawny.formats.records.json_records import has_record_a_line, json_records
from tawny.formats.records.record import BadRecordError, Record
from tawny.formats.records.tables import PARQUET_START, parquet_records, table_records
from tawny.formats.stretches import at_least, stretches
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.files import STANDARD_STREAM, may_stall, source_name
from tawny.io.text import decode, decoded, opened, read_text

Split = Literal["none", "lines", "paragraphs"]

# Text is tokenised by the worker that tags it.
Batch = Callable[[], Corpus]
# None says that the input may now keep us waiting.
_Waiting = Document | TokenRecord | SmallFile
_Piece = _Waiting | Corpus | None

BATCH_CHARACTERS = 300_000
READ_WHOLE_BYTES = 2**22  # A longer file is a stream.
_LINE_END = re.compile(r"\r?\n")
_BREAKS = {"lines": _LINE_END, "paragraphs": re.compile(r"\r?\n(?:[^\S\n]*\n)+")}
_DOCUMENT_MARK = re.compile(r"\n(?=-DOCSTART-\s|# newdoc\s|#begin document)")
_NEXT_DOC = re.compile(r"\n(?=<DOC[ >])")
_BLANK_LINES = re.compile(r"^(?:[^\S\n]*\n)+")


@dataclass(frozen=True)
class Inputs:
    """`labels` are the model's, which mark a column file that has no B- or I- tags."""

    params: Params
    labels: Collection[str]
    split: Split = "none"
    raw: bool = False
    needs_columns: bool = False
    skip_bad: bool = False

    def batches(self, paths: Sequence[Path]) -> Iterator[Batch]:
        """All that comes before bad input is given before the error."""
        files = corpus_files(paths, labelled=False)
        named = list(paths) != files[:1]
        waiting: list[_Waiting] = []
        size = 0
        try:
            for piece in (piece for path in files for piece in self._pieces(path, named)):
                if waiting and (size > BATCH_CHARACTERS or type(piece) is not type(waiting[0])):
                    yield partial(_corpus_of, waiting, self.params)
                    waiting, size = [], 0
                if isinstance(piece, Corpus):
                    yield partial(replace, piece)
                elif piece is not None:
                    waiting.append(piece)
                    size += _size(piece)
        except (TawnyError, OSError):
            yield partial(_corpus_of, waiting, self.params)
            raise
        if waiting:
            yield partial(_corpus_of, waiting, self.params)

    def _pieces(self, path: Path, named: bool) -> Iterator[_Piece]:
        source = source_name(path)
        if path.suffix == ".ann":
            yield Document(
                path.stem, read_text(path.with_suffix(".txt"), self.params.read.encoding)
            )
            return
        with opened(path) as stream:
            stalls = may_stall([path])
            head = _next_block(stream, READ_WHOLE_BYTES, stalls)
            blocks = chain(
                [head], iter(partial(_next_block, stream, BATCH_CHARACTERS, stalls), b"")
            )
            if head.startswith(PARQUET_START) and not self.raw:
                yield from self._contents(parquet_records(b"".join(blocks), source), source, named)
            elif head.startswith(dispatch.ZIP_START) and not self.raw:
                for name, data in dispatch.zip_members(b"".join(blocks), source):
                    texts = iter([decode(data, self.params.read.encoding, name)])
                    yield from self._of_text(texts, name, named=True, stalls=False)
            else:
                is_file = path != STANDARD_STREAM and path.is_file()
                is_known = self.params.read.encoding or not is_file
                is_whole = not is_known and (len(head) < READ_WHOLE_BYTES or not _is_utf8(path))
                bad_lines: list[int] = []
                texts = self._texts(blocks, source, is_whole, bad_lines)
                yield from self._of_text(texts, source, named, stalls, bad_lines)

    def _texts(
        self, blocks: Iterable[bytes], source: str, is_whole: bool, bad_lines: list[int]
    ) -> Iterator[str]:
        """A file must be read whole to tell its encoding, unless that is UTF-8."""
        encoding = self.params.read.encoding
        if is_whole:
            blocks = [b"".join(blocks)]
            # If this fails, so will the stream, but only after giving what it can.
            with suppress(TawnyError):
                return iter([decode(blocks[0], encoding, source)])
        if self.skip_bad and encoding in (None, "utf-8"):
            blocks = _decodable_lines(blocks, source, bad_lines)
        return decoded(blocks, encoding, source)

    def _of_text(
        self,
        texts: Iterator[str],
        source: str,
        named: bool,
        stalls: bool,
        bad_lines: Sequence[int] = (),
    ) -> Iterator[_Piece]:
        if self.split != "none":
            names = (f"{source}#{n}" if named else str(n) for n in count())
            for text, _ in stretches(texts, _BREAKS[self.split]):
                yield from (Document(next(names), part) for part in self._parts(text))
                yield from [None] if stalls else []
            return
        start = next(texts, "")
        if not has_record_a_line(start):
            start = _extended(start, texts, START_CHARACTERS)
        small = self._small_file(start, source) if named else None
        if small and small.outside_share > 0.5:  # No raw text or table of texts is like that.
            yield small
            return
        form = None if self.raw else input_format(start, source, self.params.read, self.labels)
        form = form or ("conll" if self.needs_columns and not self.raw else None)
        texts = chain([start], texts)
        if form == "jsonl" and has_record_a_line(start):
            for text, first in stretches(texts, _LINE_END):
                lines = enumerate(text.split("\n"), first)
                records = (record for n, line in lines for record in json_records(line, n))
                yield from self._contents(records, source, named, stalls)
        elif form == "table":
            rows = (text for text, _ in stretches(texts, _LINE_END))
            yield from self._contents(table_records(rows, source, self.params.read), source, named)
        elif form == "jsonl":
            yield from self._contents(json_records("".join(texts)), source, named)
        elif small and small.form == form:
            yield small
        elif form:
            log.info("%s is read as %s; --format text takes it as raw text", source, form)
            yield from self._labelled(texts, form, source)
        else:
            text = "".join(texts)
            if bad_lines:
                log.warning("%s: skipped whole, since its offsets would not fit the file", source)
            else:
                yield Document(source if named else "0", text)

    def _small_file(self, start: str, source: str) -> SmallFile | None:
        is_whole = len(start) < START_CHARACTERS and not has_record_a_line(start)
        may_be_columns = not self.raw and not self.params.read.text_column
        return SmallFile.of(start, source, self.params) if is_whole and may_be_columns else None

    def _contents(
        self, records: Iterable[Record], source: str, named: bool, stalls: bool = False
    ) -> Iterator[_Piece]:
        for record in flattened(records):
            record = _with_source(record, source) if named else record
            try:
                found = content(record, source, self.params.read)
                yield found._replace(given=as_given(record, isinstance(found, TokenRecord)))
            except BadRecordError as error:
                if not self.skip_bad:
                    raise TawnyError.at(
                        source, record.line, f"{error} (--skip-bad goes on)"
                    ) from None
                log.warning("%s, line %d: skipped: %s", source, record.line, error)
        if stalls:
            yield None

    def _labelled(self, texts: Iterator[str], form: Format, source: str) -> Iterator[_Piece]:
        """Its own tokens, if it has them. A document's name depends on how many came before it."""
        documents = 0
        if form == "muc":
            for text, line in at_least(BATCH_CHARACTERS, stretches(texts, _NEXT_DOC)):
                found = read_muc(text, source, line, documents).documents
                documents += len(found)
                yield from (document._replace(spans=()) for document in found)
            return
        start = _extended("", texts, READ_WHOLE_BYTES)
        has_header = find_header(plain_rows(start[:START_CHARACTERS]), self.params.read)[1]
        if form != "conll" or has_header or len(start) < READ_WHOLE_BYTES:
            text = "".join([start, *texts])
            yield dispatch.read_columns(form, text, source, self.params, tagged=False)
            return
        again = (start[n : n + BATCH_CHARACTERS] for n in range(0, len(start), BATCH_CHARACTERS))
        parts = stretches(chain(again, texts), _DOCUMENT_MARK)
        for text, line in at_least(2 * BATCH_CHARACTERS, parts):
            corpus = read_rows(plain_rows(text, line), source, self.params, False, documents)
            documents += len(corpus.documents)
            yield corpus

    def _parts(self, text: str) -> list[str]:
        parts = _BREAKS[self.split].split(text)
        if self.split == "lines":
            return parts if parts[-1] else parts[:-1]
        # A run of blank lines may have been cut in two between stretches.
        return [_BLANK_LINES.sub("", part) for part in parts if part.strip()]


def _with_source(record: Record, source: str) -> Record:
    """A record's number alone would not tell which of several files it is from."""
    name = f"{source}#{record.name}"
    given = None if record.given is None else {"id": name, **record.given}
    return record._replace(name=name, given=given)


def _corpus_of(pieces: Sequence[_Waiting], params: Params) -> Corpus:
    if files := [piece for piece in pieces if isinstance(piece, SmallFile)]:
        return read_small_files(files, params, tagged=False)
    if records := [piece for piece in pieces if isinstance(piece, TokenRecord)]:
        return token_corpus(records, "", params, tagged=False)
    return from_texts([piece for piece in pieces if isinstance(piece, Document)], params.text)


def _size(piece: _Waiting) -> int:
    """About its number of characters."""
    return 1 + (
        6 * sum(map(len, piece.sentences)) if isinstance(piece, TokenRecord) else len(piece.text)
    )


def _next_block(stream: BinaryIO, size: int, stalls: bool) -> bytes:
    """From a pipe, whatever has arrived, so that it is answered as it goes."""
    return stream.read1(size) if stalls else stream.read(size)  # type: ignore[attr-defined]


def _extended(start: str, texts: Iterator[str], size: int) -> str:
    while len(start) < size and (text := next(texts, None)) is not None:
        start += text
    return start


def _decodable_lines(blocks: Iterable[bytes], source: str, bad_lines: list[int]) -> Iterator[bytes]:
    """With each line that is not UTF-8 listed, and left empty."""
    for text, first in stretches((block.decode("latin-1") for block in blocks), _LINE_END):
        lines = text.encode("latin-1").split(b"\n")
        for n, line in enumerate(lines):
            if b"\0" in line or line.decode(errors="replace").encode() != line:
                log.warning("%s, line %d: skipped: it is not UTF-8 text", source, first + n)
                lines[n] = b""
                bad_lines.append(first + n)
        yield b"\n".join(lines)


def _is_utf8(path: Path) -> bool:
    with suppress(TawnyError), opened(path) as stream:
        deque(decoded(iter(partial(stream.read, READ_WHOLE_BYTES), b""), None, path), maxlen=0)
        return True
    return False
