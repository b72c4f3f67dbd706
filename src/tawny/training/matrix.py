"""A CSR matrix of tokens by attributes, and its products with the weights."""

from typing import NamedTuple

import numpy as np

from tawny.model.weights import Weights, add_weights
from tawny.runtime.arrays import Floats, Ints
from tawny.runtime.jit import kernel, leaf_kernel
from tawny.runtime.simd import add_row, add_rows, dot_rows, prefetch

_AHEAD = 32  # entries


class Matrix(NamedTuple):
    """A line for each slot of each token, as in a lattice's scores."""

    offsets: Ints  # [T * slots + 1]: line r has the entries from offsets[r] to offsets[r + 1]
    rows: Ints  # each entry's attribute, as a row of the weights
    values: Floats
    slots: int


@kernel
def multiply(matrix: Matrix, weights: Weights) -> Floats:
    """matrix @ weights, as scores [T, slots, W]."""
    scores = np.zeros((len(matrix.offsets) - 1, weights.width), np.float32)
    _add_product(scores, matrix, weights)
    return scores.reshape(len(scores) // matrix.slots, matrix.slots, weights.width)


@leaf_kernel
def _add_product(scores: Floats, matrix: Matrix, weights: Weights) -> None:
    offsets, rows, values, _ = matrix
    for line in range(len(scores)):
        first, stop = offsets[line], offsets[line + 1]
        if len(weights.offsets):
            for entry in range(first, stop):
                add_weights(scores, line, weights, rows[entry], values[entry])
        else:
            # A line starts with the attributes that are least likely to be in the cache.
            for entry in range(
                np.uint64(stop), np.uint64(min(stop + _AHEAD, offsets[len(scores)]))
            ):
                prefetch(weights.values, np.int64(rows[entry]) * weights.width)
            add_rows(scores, line, weights.values, rows[first:stop], values[first:stop])


@leaf_kernel
def add_transposed(weights: Weights, matrix: Matrix, gradient: Floats, scale: float) -> None:
    """weights += scale * matrix.T @ gradient, for a gradient shaped as the scores are."""
    (offsets, rows, values, _), (cells, starts, tags, width) = matrix, weights
    lines = gradient.reshape(len(offsets) - 1, width)
    for line in range(len(lines)):
        if dot_rows(lines, line, lines, line) == 0:
            continue
        for entry in range(offsets[line], offsets[line + 1]):
            step = np.float32(scale) * values[entry]
            if len(starts):
                for k in range(starts[rows[entry]], starts[rows[entry] + 1]):
                    cells[0, k] += step * lines[line, tags[k]]
            else:
                add_row(cells, rows[entry], lines, line, step)
