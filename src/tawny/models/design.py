"""Feature tables as a sparse matrix of tokens by attributes.

tables of strings -> observations (token, name, value) -> rows of the vocabulary -> Design
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.base.arrays import Floats, Ints, find, offsets_of
from tawny.base.jit import kernel
from tawny.base.simd import add_row
from tawny.models.vocabulary import Vocabulary, feature_columns, observations, window_of


class Design(NamedTuple):
    offsets: Ints  # [T + 1]: token t has the entries from offsets[t] to offsets[t + 1]
    rows: Ints  # each entry's attribute, as a row of the weights
    values: Floats
    sentence_offsets: Ints


class _Column(NamedTuple):
    tokens: Ints
    rows: Ints  # for the first offset of the window
    values: Floats
    first_offset: int
    offset_count: int


def build_design(
    tables: Iterable[pl.DataFrame], sentences: pl.Series, vocabulary: Vocabulary
) -> Design:
    """`sentences` has each token's sentence. Attributes outside the vocabulary are left out."""
    columns = [_encode(column, vocabulary) for column in feature_columns(tables)]
    sentence = sentences.to_numpy(writable=True)
    ends = np.zeros(len(sentence), np.int64)
    for column in columns:
        _place(column, sentence, ends, np.empty(0, np.int32), np.empty(0, np.float32))
    offsets = np.append(0, np.cumsum(ends))
    ends = offsets[:-1].copy()
    rows, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    for column in columns:
        _place(column, sentence, ends, rows, values)
    return Design(offsets, rows, values, offsets_of(sentence))


def _encode(column: pl.Series, vocabulary: Vocabulary) -> _Column:
    window, seen = window_of(column.name), observations(column)
    index = find(vocabulary.names[column.name], seen["name"]).cast(pl.Int32)
    known = seen.with_columns(row=vocabulary.first_row[column.name] + index * len(window))
    known = known.drop_nulls("row")
    tokens, rows, values = (
        known[name].to_numpy(writable=True) for name in ("token", "row", "value")
    )
    return _Column(tokens, rows, values, window.start, len(window))


@kernel
def _place(column: _Column, sentence: Ints, ends: Ints, rows: Ints, values: Floats) -> None:
    """Append a column's entries to each token that sees them, or only count if `rows` is empty."""
    for entry in range(len(column.tokens)):
        source = np.int64(column.tokens[entry])
        for k in range(column.offset_count):
            t = source - column.first_offset - k
            if 0 <= t < len(sentence) and sentence[t] == sentence[source]:
                if len(rows):
                    rows[ends[t]], values[ends[t]] = column.rows[entry] + k, column.values[entry]
                ends[t] += 1


@kernel
def position_scores(design: Design, weights: Floats, first: int, stop: int) -> Floats:
    """design @ weights for the tokens from `first` to `stop`: [stop - first, W]."""
    offsets, rows, values, _ = design
    scores = np.zeros((stop - first, weights.shape[1]), weights.dtype)
    for t in range(first, stop):
        for entry in range(offsets[t], offsets[t + 1]):
            add_row(scores, t - first, weights, rows[entry], values[entry])
    return scores
