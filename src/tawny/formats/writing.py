"""The table of output formats. Each batch is formatted by itself, and the batches are joined."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import polars as pl

from tawny.config.choices import OutputFormat, Scheme
from tawny.corpus.tables import Corpus, crossing_mask
from tawny.formats.annotation_tools import write_doccano, write_label_studio, write_prodigy
from tawny.formats.conll.columns import write_columns
from tawny.formats.html import PAGE_END, PAGE_START, write_highlighted
from tawny.formats.jsonl import write_jsonl
from tawny.formats.muc_writer import write_muc
from tawny.formats.plain_text import write_for_terminal, write_redacted
from tawny.formats.table_writer import TableBatch, to_table_batch, write_csv, write_parquet
from tawny.io.console import log

OutputForm = OutputFormat | Literal["terminal"]
WITH_CONFIDENCES = ("jsonl", "html", "label-studio", "parquet", "csv")
WITH_TOKENS = ("conll", "prodigy")
_INLINE = ("muc", "html", "terminal")  # Their spans may nest, but cannot cross.
_CHARACTERS_PER_PIECE = 2**20


class TextBatch(NamedTuple):
    """A batch's text in pieces, and the number of spans that its format could not hold."""

    pieces: list[str]  # One string could take four bytes a character, and twice that to write.
    left_out: int


def format_batch(
    corpus: Corpus,
    form: OutputForm,
    scheme: Scheme,
    between: str = "",
    nbest: pl.DataFrame | None = None,
) -> TextBatch | TableBatch:
    """Return one batch in an output format, for `join_batches`.

    `between` follows each document in plain text, and `nbest` is as in `Predictions`.
    """
    if form in ("parquet", "csv"):
        return to_table_batch(corpus, as_text=form == "csv")
    writers: dict[str, Any] = {
        "jsonl": partial(write_jsonl, nbest=nbest),
        "conll": partial(write_columns, scheme=scheme),
        "muc": write_muc,
        "html": write_highlighted,
        "doccano": write_doccano,
        "prodigy": write_prodigy,
        "label-studio": write_label_studio,
        "redacted": partial(write_redacted, between=between),
        "terminal": partial(write_for_terminal, between=between),
    }
    if form == "conll":
        kept = corpus.flat_spans
    elif form in _INLINE:
        kept = corpus.spans.filter(~crossing_mask(corpus.spans))
    else:
        kept = corpus.spans
    pieces = _join_short(writers[form](replace(corpus, spans=kept)))
    return TextBatch(list(pieces), len(corpus.spans) - len(kept))


def _join_short(pieces: Iterable[str]) -> Iterator[str]:
    waiting, size = [], 0
    for piece in pieces:
        waiting.append(piece)
        size += len(piece)
        if size >= _CHARACTERS_PER_PIECE:
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)


def join_batches(batches: Iterable[Any], form: OutputForm) -> Iterator[str | bytes]:
    """Yield a whole file from its batches, with any start and end that the format needs."""
    match form:
        case "html":
            return chain([PAGE_START], _pieces(batches, form), [PAGE_END])
        case "label-studio":
            return _json_array(_pieces(batches, form))
        case "parquet":
            return write_parquet(batches)
        case "csv":
            return write_csv(batches)
    return _pieces(batches, form)


def _pieces(batches: Iterable[TextBatch], form: OutputForm) -> Iterator[str]:
    """Yield the batches' pieces, and then warn once of all the spans that they lack."""
    count = 0
    for pieces, left_out in batches:
        count += left_out
        yield from pieces
    if count:
        what = "spans that cross another" if form in _INLINE else "all but the outermost spans"
        log.warning("Not kept in %s: %s (%s); --to jsonl keeps them", form, what, f"{count:,}")


def _json_array(pieces: Iterable[str]) -> Iterator[str]:
    """Yield a JSON array from pieces in which each item has a comma before it."""
    items = filter(None, pieces)
    yield "[" + next(items, "").removeprefix(",")
    yield from items
    yield "\n]\n"
