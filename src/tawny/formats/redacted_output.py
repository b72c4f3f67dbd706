"""Writing redacted documents: as text, or as records and tables in the shape that they came in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from tawny.corpus.given import InputRecord
from tawny.corpus.redaction import Redaction
from tawny.corpus.tables import Corpus
from tawny.formats.jsonl import to_json
from tawny.formats.layout import Layout
from tawny.formats.plain_text import with_line_end
from tawny.formats.redacted_fields import RecordRedactor
from tawny.formats.table_writer import csv_lines, rewritten_batch, write_parquet
from tawny.io.console import log
from tawny.io.errors import TawnyError

MAX_KEYS_NAMED = 50
_LAYOUT_OF_SUFFIX = {
    ".jsonl": Layout("jsonl"),
    ".csv": Layout("table", ","),
    ".tsv": Layout("table", "\t"),
    ".parquet": Layout("parquet"),
}
_RECORD_FORMATS = ("jsonl", "table", "parquet")


class RedactedBatch(NamedTuple):
    """A batch of redacted documents, which can be written in any of the shapes."""

    ids: list[str]
    redactions: Sequence[Redaction]
    records: list[InputRecord]
    changed: set[str]  # Some record has a new value under each of these keys.
    emptied: dict[str, None]  # This and the next are as in `RecordRedactor`, and keep their order.
    not_redacted: dict[str, None]
    empty_inputs: Sequence[Any]

    @classmethod
    def of(cls, corpus: Corpus, redactions: Sequence[Redaction]) -> "RedactedBatch":
        """Rewrite each document's record. One that had none gets its id and its text."""
        ids = corpus.documents["id"].to_list()
        batch = cls(ids, redactions, [], set(), {}, {}, corpus.empty_inputs)
        for name, redaction, record in zip(ids, redactions, corpus.records, strict=True):
            record = record or InputRecord({"id": name, "text": redaction.text})
            rewriter = RecordRedactor(redaction)
            fields = rewriter.rewrite(record)
            old = record.fields
            batch.changed.update(x for x in fields if fields[x] is not old.get(x) != fields[x])
            batch.records.append(record._replace(fields=fields))
            batch.emptied.update(dict.fromkeys(rewriter.emptied))
            batch.not_redacted.update(dict.fromkeys(rewriter.not_redacted))
        return batch

    def key_lines(self) -> str:
        """Return a line of JSON for each document, which maps its placeholders back."""
        pairs = zip(self.ids, self.redactions, strict=True)
        return "".join(redaction.key_line(name) for name, redaction in pairs)


@dataclass(frozen=True)
class RedactedWriter:
    """A writer of the texts alone, or of whole records if the output is to have them.

    Attributes:
        input_layout: A function that gives the first input's layout, once that has been read.
        suffix: The suffix of the output's name, which may ask for a format of records.
        keep_shape: Whether to write records in the input's format, where the suffix names none.
        between: What follows each document, where the texts alone are written.
        key: The file that takes the key, if one is wanted.
    """

    input_layout: Callable[[], Layout]
    suffix: str = ""
    keep_shape: bool = False
    between: str = ""
    key: BinaryIO | None = None

    def write(self, batches: Iterable[RedactedBatch]) -> Iterator[str | bytes]:
        """Yield the output, piece by piece."""
        batches = self._with_key(batches)
        first = next(batches, None)
        layout = self._output_layout(is_empty=not (first and any(x.text for x in first.redactions)))
        batches = chain([first] if first else [], batches)
        if layout.format not in _RECORD_FORMATS:
            for batch in batches:
                yield "".join(with_line_end(x.apply()) + self.between for x in batch.redactions)
            return
        batches = _with_warnings(batches)
        if layout.format == "jsonl":
            yield from ("".join(to_json(x.fields) + "\n" for x in y.records) for y in batches)
        elif layout.format == "table":
            yield from _write_table(batches, layout.separator or ",")
        else:
            # A column's dictionary holds other batches' values too, so all its batches are rebuilt.
            whole = list(batches)
            changed = {key for batch in whole for key in batch.changed}
            tables = (rewritten_batch(x.records, changed, x.empty_inputs) for x in whole)
            yield from write_parquet(tables)

    def _output_layout(self, is_empty: bool) -> Layout:
        given, named = self.input_layout(), _LAYOUT_OF_SUFFIX.get(self.suffix)
        if given.format not in _RECORD_FORMATS:
            if self.keep_shape and not is_empty:
                raise TawnyError(
                    "--keep-shape works with a table or JSON, and this input is not one"
                )
            return named or Layout("text")
        if not (named or self.keep_shape):
            log.info("The texts alone are written; --keep-shape keeps the other columns")
            return Layout("text")
        is_same_kind = self.suffix == ".csv" and given.separator in (",", ";")
        return given if is_same_kind or not named else named

    def _with_key(self, batches: Iterable[RedactedBatch]) -> Iterator[RedactedBatch]:
        for batch in batches:
            if self.key:
                self.key.write(batch.key_lines().encode(errors="replace"))
            yield batch


def _with_warnings(batches: Iterable[RedactedBatch]) -> Iterator[RedactedBatch]:
    """Name each field that is left or emptied, before the first batch that has it is written."""
    named: set[tuple[str, str]] = set()
    for batch in batches:
        for message, keys in (
            ("Not redacted: %s.", batch.not_redacted),
            ("Emptied, since the spans would give the names away: %s.", batch.emptied),
        ):
            if new := [key for key in keys if (message, key) not in named]:
                named.update((message, key) for key in new)
                more = ["and more"] * (len(new) > MAX_KEYS_NAMED)
                log.warning(message, ", ".join(new[:MAX_KEYS_NAMED] + more))
        yield batch


def _write_table(batches: Iterable[RedactedBatch], separator: str) -> Iterator[str]:
    """The rows are streamed, so the first batch decides the columns."""
    header: list[str] = []
    for batch in batches:
        rows = [record.fields for record in batch.records]
        names = chain(*rows, *(table.column_names for table in batch.empty_inputs))
        columns = list(dict.fromkeys(names))
        if columns and not header:
            header = columns
            yield csv_lines([header], separator)
        if not set(header).issuperset(columns):
            raise TawnyError(
                "a later record has a column that the first ones lack; redact each table by "
                "itself, or write to a .jsonl or .parquet file"
            )
        yield csv_lines((map(row.get, header) for row in rows), separator)
