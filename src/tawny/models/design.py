"""Feature tables as a sparse matrix of tokens by attributes, and its products with the weights.

tables of strings -> observations (token, name, value) -> rows of the vocabulary -> Design
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.base.arrays import Floats, Ints, find
from tawny.base.jit import kernel, leaf_kernel
from tawny.base.simd import add_row, dot_rows
from tawny.models.vocabulary import Vocabulary, feature_columns, observations, window_of
from tawny.models.weights import Weights


class Design(NamedTuple):
    """A line for each slot of each token, as in a lattice's scores."""

    offsets: Ints  # [T * slots + 1]: line r has the entries from offsets[r] to offsets[r + 1]
    rows: Ints  # each entry's attribute, as a row of the weights
    values: Floats
    slots: int


class _Column(NamedTuple):
    """An observation has `copies` rows: one for each offset, or for each previous tag."""

    tokens: Ints
    rows: Ints  # the first of them
    values: Floats
    first_offset: int
    copies: int
    by_previous_tag: bool


def build_design(
    tables: Iterable[pl.DataFrame], sentences: pl.Series, vocabulary: Vocabulary
) -> Design:
    """`sentences` has each token's sentence. Attributes outside the vocabulary are left out."""
    columns = [_encode(column, vocabulary) for column in feature_columns(tables)]
    sentence, slots = sentences.to_numpy(writable=True), vocabulary.slots
    ends = np.zeros(len(sentence) * slots, np.int64)
    for column in columns:
        _place(
            column, sentence, Design(ends, np.empty(0, np.int32), np.empty(0, np.float32), slots)
        )
    offsets = np.append(0, np.cumsum(ends))
    rows, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    filling = Design(offsets[:-1].copy(), rows, values, slots)
    for column in columns:
        _place(column, sentence, filling)
    return Design(offsets, rows, values, slots)


def _encode(column: pl.Series, vocabulary: Vocabulary) -> _Column:
    name, seen, copies = column.name, observations(column), vocabulary.copies(column.name)
    index = find(vocabulary.names[name], seen["name"]).cast(pl.Int32)
    known = seen.with_columns(row=vocabulary.first_row[name] + index * copies).drop_nulls("row")
    tokens, rows, values = (known[key].to_numpy(writable=True) for key in ("token", "row", "value"))
    return _Column(tokens, rows, values, window_of(name).start, copies, vocabulary.is_paired(name))


@leaf_kernel
def _place(column: _Column, sentence: Ints, design: Design) -> None:
    """Append a column's entries at each line's offset and advance it; without rows, only count."""
    ends, rows, values, slots = design
    for entry in range(len(column.tokens)):
        source = np.int64(column.tokens[entry])
        for k in range(column.copies):
            t = source if column.by_previous_tag else source - column.first_offset - k
            if 0 <= t < len(sentence) and sentence[t] == sentence[source]:
                line = t * slots + (1 + k if column.by_previous_tag else 0)
                if len(rows):
                    rows[ends[line]] = column.rows[entry] + k
                    values[ends[line]] = column.values[entry]
                ends[line] += 1


@kernel
def tokens_of(design: Design, first: int, stop: int) -> Design:
    offsets, rows, values, slots = design
    return Design(offsets[first * slots : stop * slots + 1], rows, values, slots)


@kernel
def multiply(design: Design, weights: Weights) -> Floats:
    """design @ weights, as scores [T, slots, W]."""
    (offsets, rows, values, slots), (matrix, starts, tags, width) = design, weights
    scores = np.zeros((len(offsets) - 1, width), np.float32)
    for line in range(len(scores)):
        for entry in range(offsets[line], offsets[line + 1]):
            if len(starts):
                for k in range(starts[rows[entry]], starts[rows[entry] + 1]):
                    scores[line, tags[k]] += values[entry] * matrix[0, k]
            else:
                add_row(scores, line, matrix, rows[entry], values[entry])
    return scores.reshape(len(scores) // slots, slots, width)


@leaf_kernel
def add_transposed(weights: Weights, design: Design, gradient: Floats, scale: float) -> None:
    """weights += scale * design.T @ gradient, for a gradient shaped as the scores are."""
    (offsets, rows, values, _), (matrix, starts, tags, width) = design, weights
    lines = gradient.reshape(len(offsets) - 1, width)
    for line in range(len(lines)):
        if dot_rows(lines, line, lines, line) == 0:
            continue
        for entry in range(offsets[line], offsets[line + 1]):
            step = np.float32(scale) * values[entry]
            if len(starts):
                for k in range(starts[rows[entry]], starts[rows[entry] + 1]):
                    matrix[0, k] += step * lines[line, tags[k]]
            else:
                add_row(matrix, rows[entry], lines, line, step)
