"""The table of output formats. Each batch is formatted by itself, and the pieces are joined."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal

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


class _Incomplete(str):
    """A batch's text, which tells `join_batches` how many spans the format could not hold."""

    left_out: int


def format_batch(
    corpus: Corpus,
    form: OutputForm,
    scheme: Scheme,
    between: str = "",
    nbest: pl.DataFrame | None = None,
) -> str | TableBatch:
    """Return one batch in an output format, as a piece for `join_batches`.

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
    text = "".join(writers[form](replace(corpus, spans=kept)))
    if len(kept) < len(corpus.spans):
        text = _Incomplete(text)
        text.left_out = len(corpus.spans) - len(kept)
    return text


def join_batches(pieces: Iterable[Any], form: OutputForm) -> Iterator[str | bytes]:
    """Yield a whole file from its batches' pieces, with any start and end that the format needs."""
    pieces = _report_left_out(pieces, form)
    match form:
        case "html":
            return chain([PAGE_START], pieces, [PAGE_END])
        case "label-studio":
            return _json_array(pieces)
        case "parquet":
            return write_parquet(pieces)
        case "csv":
            return write_csv(pieces)
    return iter(pieces)


def _report_left_out(pieces: Iterable[Any], form: OutputForm) -> Iterator[Any]:
    """Pass the pieces on, and then warn once of all the spans that they lack."""
    count = 0
    for piece in pieces:
        count += piece.left_out if isinstance(piece, _Incomplete) else 0
        yield piece
    if count:
        what = "spans that cross another" if form in _INLINE else "all but the outermost spans"
        log.warning("Not kept in %s: %s (%s); --to jsonl keeps them", form, what, f"{count:,}")


def _json_array(pieces: Iterable[str]) -> Iterator[str]:
    """Yield a JSON array from pieces in which each item has a comma before it."""
    items = filter(None, pieces)
    yield "[" + next(items, "").removeprefix(",")
    yield from items
    yield "\n]\n"
