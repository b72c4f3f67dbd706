"""A corpus from raw text with character spans, or from tokens that are already split."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.base.arrays import Ints, ranges
from tawny.base.params import TextParams
from tawny.corpus.sentences import sentence_starts
from tawny.corpus.tables import DOCUMENTS, TOKENS, Corpus, span_table
from tawny.corpus.tokenizer import tokenize


class Span(NamedTuple):
    start: int
    end: int
    label: str
    optional: bool = False
    alt: str | None = None


class Document(NamedTuple):
    id: str
    text: str
    spans: Sequence[Span] = ()
    # Pairs of an offset and the source line there, where those are not the text's own lines.
    lines: Sequence[tuple[int, int]] = ()


def from_texts(documents: Sequence[Document], params: TextParams) -> Corpus:
    """Tokenise and split into sentences. Both kinds of boundary give way to the spans."""
    # Half a surrogate pair is no Unicode text. A question mark keeps the offsets.
    documents = [d._replace(text=d.text.encode(errors="replace").decode()) for d in documents]
    # Offsets below run through all the documents, as though their texts were joined.
    bases = np.cumsum([0, *(len(document.text) for document in documents)])
    placed = list(zip(documents, bases.tolist(), strict=False))
    tokens = _tokens(placed, params)
    starts = tokens["start"].to_numpy()

    schema = {"start": pl.Int64, "end": pl.Int64, "label": pl.String}
    spans = pl.DataFrame(
        [
            (base + span.start, base + span.end, *span[2:])
            for document, base in placed
            for span in document.spans
        ],
        schema | {"optional": pl.Boolean, "alt": pl.String},
        orient="row",
    )
    first, stop = starts.searchsorted(spans["start"]), starts.searchsorted(spans["end"])

    sentences = [
        base + start
        for document, base in placed
        for start in sentence_starts(document.text, params.language)
    ]
    opens_sentence = np.zeros(len(tokens) + 1, bool)
    opens_sentence[starts.searchsorted(sentences)] = True
    opens_sentence[ranges(first + 1, stop)] = False

    owner = bases.searchsorted(starts, side="right") - 1
    tokens = tokens.with_columns(
        pl.col("start", "end") - bases[owner],
        document=owner,
        sentence=np.cumsum(opens_sentence[:-1]) - 1,
        line=_source_lines(placed, starts),
        extra=None,
    )
    rows = [(document.id, "", document.text) for document in documents]
    return Corpus(
        pl.DataFrame(rows, DOCUMENTS, orient="row"),
        tokens.select(TOKENS.names()).cast(TOKENS),
        span_table(spans.with_columns(first=first, stop=stop)),
    )


def from_tokens(ids: Sequence[str], tokens: pl.DataFrame, spans: pl.DataFrame) -> Corpus:
    """Give `tokens` (`document`, `sentence`, `text`, `line`, `extra`) a text: a sentence a line."""
    length = pl.col("text").str.len_chars().cast(pl.Int64)
    tokens = tokens.with_columns(end=(length + 1).cum_sum().over("document") - 1)
    tokens = tokens.with_columns(start=pl.col("end") - length)
    texts = (
        tokens.group_by("document", "sentence", maintain_order=True)
        .agg(pl.col("text").str.join(" "))
        .group_by("document", maintain_order=True)
        .agg(pl.col("text").str.join("\n"))
    )
    return Corpus(
        pl.DataFrame({"id": ids, "split": [""] * len(ids), "text": texts["text"]}, DOCUMENTS),
        tokens.select(TOKENS.names()).cast(TOKENS),
        span_table(spans),
    )


def _tokens(placed: list[tuple[Document, int]], params: TextParams) -> pl.DataFrame:
    pieces, piece_starts = [], []
    for document, base in placed:
        edges = {0, len(document.text), *(edge for span in document.spans for edge in span[:2])}
        for start, end in pairwise(sorted(edges)):
            pieces.append(document.text[start:end])
            piece_starts.append(base + start)
    tokens = tokenize(pl.Series(pieces, dtype=pl.String), params)
    shift = pl.Series(piece_starts, dtype=pl.Int64).gather(tokens["source"])
    return tokens.with_columns(pl.col("start", "end") + shift)


def _source_lines(placed: list[tuple[Document, int]], starts: Ints) -> Ints:
    offsets, lines = [], []
    for document, base in placed:
        breaks = enumerate(re.finditer("\n", document.text), start=2)
        for offset, line in document.lines or [(0, 1), *((at.end(), n) for n, at in breaks)]:
            offsets.append(base + offset)
            lines.append(line)
    return np.array(lines, np.int64)[np.searchsorted(offsets, starts, side="right") - 1]
