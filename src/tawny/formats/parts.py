"""The plain values that readers yield, and the one step that builds a corpus from all of them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tawny.config.reading import TextParams
from tawny.corpus.building import (
    Document,
    drop_blank_tokens,
    from_texts,
    from_tokens,
    without_tokens,
)
from tawny.corpus.given import InputRecord
from tawny.corpus.tables import SPANS, TOKENS, Corpus, Note, concatenate
from tawny.formats.records.copies import settle_copies
from tawny.formats.records.provenance import Provenance
from tawny.formats.tags import Tags, spans_of_tags
from tawny.runtime.arrays import Ints, run_ids


class TextDocuments(NamedTuple):
    """Documents of raw text from one file, with any spans in characters."""

    documents: Sequence[Document]
    notes: Sequence[Note] = ()
    provenances: Sequence[Provenance | None] = ()  # Documents that came as records have these.
    unread_keys: frozenset[str] = frozenset()
    empty_input: Any = None  # A table without rows leaves its columns here, as an Arrow table.


class TokenDocuments(NamedTuple):
    """Documents that come as tokens, from one file, column by column."""

    source: str
    ids: Sequence[str]
    tokens: Sequence[str]
    lines: Ints | Sequence[int]  # Each token's line in the file is here.
    document_starts: Sequence[int]  # These index `tokens`. A document may have none.
    sentence_starts: Sequence[int]
    extra: Sequence[Sequence[str | None]] | None = None  # These columns follow the tokens' own.
    tags: Sequence[Tags] = ()  # Nested entities take several layers.
    records: Sequence[InputRecord | None] = ()
    notes: Sequence[Note] = ()
    unread_keys: frozenset[str] = frozenset()


Part = TextDocuments | TokenDocuments


def build_corpus(
    parts: Sequence[Part], params: TextParams, tokenise: bool = True
) -> tuple[Corpus, list[Note]]:
    """Return the documents of all the parts, in order, and the notes on reading them.

    A data frame costs more than a small file's rows do, so frames are built here and not per file.
    If all the parts are raw text, `tokenise` says whether to split it.
    """
    parts, copy_notes = _settle_copies(parts)
    texts = [part for part in parts if isinstance(part, TextDocuments)]
    tokenised = [part for part in parts if isinstance(part, TokenDocuments)]
    documents = [document for part in texts for document in part.documents]
    notes = [note for part in texts for note in part.notes] + copy_notes
    if not tokenised:
        empty = [part.empty_input for part in texts if part.empty_input is not None]
        corpus = from_texts(documents, params) if tokenise else without_tokens(documents)
        return replace(corpus, empty_inputs=empty), notes
    corpus, token_notes = _token_corpus(tokenised)
    if documents:
        is_text = np.repeat(
            [isinstance(part, TextDocuments) for part in parts],
            [
                len(part.documents if isinstance(part, TextDocuments) else part.ids)
                for part in parts
            ],
        )
        corpus = concatenate([corpus, from_texts(documents, params)])
        corpus = corpus.take(is_text.argsort(kind="stable").argsort().tolist())
    return corpus, notes + token_notes


def _settle_copies(parts: Sequence[Part]) -> tuple[Sequence[Part], list[Note]]:
    """Return the parts with one document for all the copies of a text, and the notes on those."""
    texts = [part for part in parts if isinstance(part, TextDocuments)]
    if not any(part.provenances for part in texts):
        return parts, []
    documents, notes = settle_copies(
        [document for part in texts for document in part.documents],
        [origin for part in texts for origin in part.provenances or [None] * len(part.documents)],
    )
    remaining = iter(documents)
    settled = [
        TextDocuments(list(filter(None, islice(remaining, len(part.documents)))), part.notes)
        if isinstance(part, TextDocuments)
        else part
        for part in parts
    ]
    return settled, notes


def _token_corpus(parts: Sequence[TokenDocuments]) -> tuple[Corpus, list[Note]]:
    documents: list[int] = []
    sentences: list[int] = []
    words: list[str] = []
    for part in parts:
        documents += [len(words) + start for start in part.document_starts]
        sentences += [len(words) + start for start in part.sentence_starts]
        words += part.tokens
    sentence_offsets = np.array([*sentences, len(words)])
    tokens = pl.DataFrame(
        {
            "document": run_ids(np.array([*documents, len(words)])),
            "sentence": run_ids(sentence_offsets),
            "text": pl.Series(words, dtype=pl.String),
            "line": np.concatenate([part.lines for part in parts]).astype(np.int64),
            "extra": _extra_cells(parts),
        }
    )
    spans, tag_notes = SPANS.to_frame(), list[Note]()
    if words and (tags := [part.tags for part in parts if part.tags]):
        spans, tag_notes = spans_of_tags(tags, sentence_offsets)
    sources = [part.source for part in parts for _ in part.ids]
    tokens, spans, blank_notes = drop_blank_tokens(tokens, spans, sources)
    ids = [name for part in parts for name in part.ids]
    records = [record for part in parts for record in part.records or [None] * len(part.ids)]
    notes = [*(note for part in parts for note in part.notes), *tag_notes, *blank_notes]
    file_order = {part.source: number for number, part in enumerate(parts)}
    notes.sort(key=lambda note: file_order[note.source])
    return from_tokens(ids, sources, tokens, spans, records), notes


def _extra_cells(parts: Sequence[TokenDocuments]) -> pl.Series:
    """Return each token's list of extra cells, which is null if its file has no columns."""
    widths = [-1 if part.extra is None else len(part.extra) for part in parts]
    width = pl.Series(np.repeat(widths, [len(part.tokens) for part in parts]))
    columns = []
    for n in range(max(widths)):
        cells: list[str | None] = []
        for part in parts:
            cells += (
                part.extra[n] if part.extra and n < len(part.extra) else [None] * len(part.tokens)
            )
        columns.append(pl.Series(cells, dtype=pl.String))
    lists = pl.concat_list(columns) if columns else pl.lit([], TOKENS["extra"])
    if columns and min(widths) < max(widths):
        lists = lists.list.head(pl.lit(width.clip(0)))
    return pl.select(pl.when(width >= 0).then(lists)).to_series()
