"""Reading the input of tagging, from files, folders or a pipe, as a stream of batches."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count
from pathlib import Path
from statistics import mode
from typing import BinaryIO, Literal

from tawny.config.params import Params
from tawny.config.reading import TextParams
from tawny.corpus.building import Document
from tawny.corpus.tables import Corpus
from tawny.formats.dispatch import ZIP_START, binary_layout, read_file, zip_members
from tawny.formats.layout import InputFile, Layout, ReadOptions
from tawny.formats.parts import Part, TextDocuments, build_corpus
from tawny.formats.reading import corpus_files, named_path
from tawny.formats.records.json_records import has_record_per_line
from tawny.formats.sniffing import HEAD_CHARACTERS, sniff
from tawny.formats.stretches import Stretch, join_short, split_stream
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.files import STANDARD_STREAM, may_stall
from tawny.io.text import decode, decode_stream, open_bytes

Split = Literal["none", "lines", "paragraphs"]
# A batch is built when it is called, so that the worker that tags it also tokenises it. The
# argument says whether raw text needs its table of tokens.
Batch = Callable[[bool], Corpus]

BATCH_CHARACTERS = 300_000
READ_WHOLE_BYTES = 2**22  # A longer file is streamed.
_LINE_END = re.compile(r"\r?\n")
_BREAKS = {"lines": _LINE_END, "paragraphs": re.compile(r"\r?\n(?:[^\S\n]*\n)+")}
_DOCUMENT_STARTS = {
    "conll": re.compile(r"\n(?=-DOCSTART-\s|# newdoc\s|#begin document)"),
    "muc": re.compile(r"\n(?=<DOC[ >])"),
}
_BLANK_LINES = re.compile(r"^(?:[^\S\n]*\n)+")
_SENTENCE_END = re.compile(r" .*\w ?[.!?]$")
_MIN_EVEN_ROWS = 6  # This many lines with one number of words are no accident.


@dataclass(frozen=True)
class InputReader:
    """A reader of the files that are to be tagged."""

    params: Params
    labels: Collection[str]  # The model's labels identify a column file without B- or I- tags.
    split: Split = "none"
    raw: bool = False  # Every file is raw text, whatever it looks like.
    last_column: int = 0  # The model reads up to this column, where the token is column 0.
    skip_bad: bool = False
    _layouts: list[Layout] = field(default_factory=list, init=False)  # Only the first is kept.

    def first_layout(self) -> Layout:
        """Return the layout of the first file that has been read."""
        return self._layouts[0] if self._layouts else Layout("text")

    def _note_layout(self, layout: Layout) -> None:
        self._layouts[:] = self._layouts or [layout]

    def batches(self, paths: Sequence[Path]) -> Iterator[Batch]:
        """Yield the documents in batches. All that precedes bad input comes before the error."""
        files = corpus_files(paths, labelled=False)
        is_one_of_many = list(paths) != files[:1]
        waiting: list[Part] = []
        size = 0
        try:
            for part in chain.from_iterable(self._read(path, is_one_of_many) for path in files):
                # Features treat raw text and tokens differently, so a batch holds one kind.
                if waiting and (size > BATCH_CHARACTERS or type(part) is not type(waiting[0])):
                    yield partial(build_batch, waiting, self.params.text)
                    waiting, size = [], 0
                if part is not None:
                    waiting.append(part)
                    size += _approximate_characters(part)
        except (TawnyError, OSError):
            yield partial(build_batch, waiting, self.params.text)
            raise
        if waiting:
            yield partial(build_batch, waiting, self.params.text)

    @cached_property
    def _options(self) -> ReadOptions:
        return ReadOptions.from_params(self.params)._replace(
            labelled=False,
            keep_extra=self.params.features.reads_columns,
            model_labels=self.labels,
            skip_bad=self.skip_bad,
        )

    def _read(self, path: Path, is_one_of_many: bool) -> Iterator[Part | None]:
        """Yield the parts of one file.

        None means that the input may now keep us waiting, so the batch must be sent off.
        """
        file = InputFile(named_path(path), Layout("text"), is_one_of_many=is_one_of_many)
        if path.suffix == ".ann":
            yield from read_file(file._replace(layout=Layout("brat")), self._options)
            return
        encoding, stalls = self.params.read.encoding, may_stall([path])
        with open_bytes(path) as stream:
            head = _next_block(stream, READ_WHOLE_BYTES, stalls)
            rest = iter(partial(_next_block, stream, BATCH_CHARACTERS, stalls), b"")
            blocks = chain([head], rest)
            if not self.raw and (layout := binary_layout(head, path)):
                self._note_layout(layout)
                yield from read_file(
                    file._replace(layout=layout, data=b"".join(blocks)), self._options
                )
            elif head.startswith(ZIP_START) and not self.raw:
                for name, data in zip_members(b"".join(blocks), file.source):
                    member = file._replace(path=name, is_one_of_many=True)
                    yield from self._read_text(iter([decode(data, encoding, name)]), member)
            else:
                # A file must be read whole to detect its encoding, unless that is UTF-8.
                detects = not (encoding or stalls or path == STANDARD_STREAM)
                is_whole = detects and (len(head) < READ_WHOLE_BYTES or not _is_utf8(path))
                bad_lines: list[int] = []
                texts = self._decode(blocks, file.source, is_whole, bad_lines)
                yield from self._read_text(texts, file, stalls, bad_lines)

    def _decode(
        self, blocks: Iterable[bytes], source: str, is_whole: bool, bad_lines: list[int]
    ) -> Iterator[str]:
        encoding = self.params.read.encoding
        if is_whole:
            blocks = [b"".join(blocks)]
            # If this fails, so will the stream, but only after it has yielded what it can.
            with suppress(TawnyError):
                return iter([decode(blocks[0], encoding, source)])
        if self.skip_bad and encoding in (None, "utf-8"):
            blocks = _without_bad_lines(blocks, source, bad_lines)
        return decode_stream(blocks, encoding, source)

    def _read_text(
        self,
        texts: Iterator[str],
        file: InputFile,
        stalls: bool = False,
        bad_lines: Sequence[int] = (),
    ) -> Iterator[Part | None]:
        source = file.source
        if self.split != "none":
            names = (f"{source}#{n}" if file.is_one_of_many else str(n) for n in count())
            for text, _ in split_stream(texts, _BREAKS[self.split]):
                yield from (TextDocuments([Document(next(names), x)]) for x in self._split(text))
                yield from [None] if stalls else []
            return
        start = next(texts, "")
        is_whole = False
        # A pipe of records must be answered before more of it arrives.
        while len(start) < HEAD_CHARACTERS and not (is_whole or has_record_per_line(start)):
            more = next(texts, None)
            start, is_whole = start + (more or ""), more is None
        texts = chain([start], texts)
        layout = file.layout if self.raw else self._sniff(start, file)
        self._note_layout(layout)
        if layout.record_per_line:
            for stretch in split_stream(texts, _LINE_END):
                yield from read_file(
                    file._replace(layout=layout, stretches=[stretch]), self._options
                )
                yield from [None] if stalls else []
            return
        if layout.format in ("conll", "csv", "muc") and not (is_whole and file.is_one_of_many):
            log.info("%s is read as %s; --format text takes it as raw text", source, layout.format)
        pieces = [Stretch(start, 1)] if is_whole else _cut(texts, layout)
        if layout.format == "text" and bad_lines:
            log.warning("%s: skipped whole, since its offsets would not fit the file", source)
        else:
            yield from read_file(file._replace(layout=layout, stretches=pieces), self._options)

    def _sniff(self, start: str, file: InputFile) -> Layout:
        """Return the file's layout. A model that reads extra columns has no use for raw text."""
        layout = sniff(start, file.path, self._options)
        if layout.format != "text" or not self.last_column:
            return layout
        if not _looks_like_columns(start, self.last_column + 1):
            raise TawnyError(
                f"{file.source}: this looks like raw text, but the model's features read column "
                f"{self.last_column} (the token is column 0); give a line for each token with its "
                "columns, and --format conll if this is such a file"
            )
        return sniff(start, file.path, self._options, "conll")

    def _split(self, text: str) -> list[str]:
        pieces = _BREAKS[self.split].split(text)
        if self.split == "lines":
            return pieces if pieces[-1] else pieces[:-1]
        # A run of blank lines may have been cut in two between stretches.
        return [_BLANK_LINES.sub("", piece) for piece in pieces if piece.strip()]


def _looks_like_columns(start: str, needed_width: int) -> bool:
    """Return whether text without tags has a token on each line, and not a sentence."""
    lines = start[:HEAD_CHARACTERS].splitlines()
    if len(start) >= HEAD_CHARACTERS:
        lines = lines[:-1] or lines  # The last line may be cut short.
    lines = [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return True
    width = mode(len(line.split()) for line in lines)
    rows = [row for row in map(str.split, lines) if len(row) == width]
    sentence_ends = sum(bool(_SENTENCE_END.search(" ".join(row))) for row in rows)
    if len(rows) < max(2, 0.8 * len(lines)) or 2 * sentence_ends > len(rows):
        return False
    # A few sentences may have one length by chance, so they need a sign such as POS tags.
    has_codes = any(all(row[n] == row[n].upper() for row in rows) for n in range(1, width))
    return len(rows) >= _MIN_EVEN_ROWS or has_codes or width == needed_width


def _cut(texts: Iterator[str], layout: Layout) -> Iterable[Stretch]:
    """Cut a file where its reader can take up again. Some layouts must be read whole."""
    if layout.format == "table":
        return split_stream(texts, _LINE_END)
    if layout.header or layout.format not in _DOCUMENT_STARTS:
        return [Stretch("".join(texts), 1)]
    size = BATCH_CHARACTERS
    blocks = (text[n : n + size] for text in texts for n in range(0, len(text), size))
    return join_short(split_stream(blocks, _DOCUMENT_STARTS[layout.format]), size)


def build_batch(parts: Sequence[Part], params: TextParams, tokenise: bool) -> Corpus:
    """Return the corpus of some parts. With the first two arguments bound, this is a `Batch`."""
    return build_corpus(parts, params, tokenise)[0]


def _approximate_characters(part: Part) -> int:
    if isinstance(part, TextDocuments):
        return 1 + sum(len(document.text) for document in part.documents)
    return 1 + 6 * len(part.tokens)


def _next_block(stream: BinaryIO, size: int, stalls: bool) -> bytes:
    """Read a block. From a pipe, take whatever has arrived, so that it is answered at once."""
    return stream.read1(size) if stalls else stream.read(size)  # type: ignore[attr-defined]


def _without_bad_lines(
    blocks: Iterable[bytes], source: str, bad_lines: list[int]
) -> Iterator[bytes]:
    """Empty each line that is not UTF-8, log it, and add its number to `bad_lines`."""
    for text, first in split_stream((block.decode("latin-1") for block in blocks), _LINE_END):
        lines = text.encode("latin-1").split(b"\n")
        for n, line in enumerate(lines):
            if b"\0" in line or line.decode(errors="replace").encode() != line:
                log.warning("%s, line %d: skipped: it is not UTF-8 text", source, first + n)
                lines[n] = b""
                bad_lines.append(first + n)
        yield b"\n".join(lines)


def _is_utf8(path: Path) -> bool:
    with suppress(TawnyError), open_bytes(path) as stream:
        deque(
            decode_stream(iter(partial(stream.read, READ_WHOLE_BYTES), b""), None, path), maxlen=0
        )
        return True
    return False
