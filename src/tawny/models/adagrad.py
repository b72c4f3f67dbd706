"""Stochastic training, a sentence at a time: AdaGrad with dropout and averaged weights."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np

from tawny.base.arrays import Floats, Ints
from tawny.base.jit import kernel
from tawny.base.params import CrfParams
from tawny.base.simd import add_row, dot_rows
from tawny.decoding.lattice import Lattice
from tawny.models.crf import crf_loss
from tawny.models.design import Design

# A token whose gradient has a smaller squared length than this updates nothing.
NEGLIGIBLE = 1e-5
FIRST_SQUARES = 0.1
SENTENCES_PER_CALL = 5000


class Examples(NamedTuple):
    design: Design
    gold: Ints  # [T]
    tags: int


class _State(NamedTuple):
    weights: Floats  # [A, W]
    weight_squares: Floats  # [A]: the sum of squared gradients, one for each attribute
    transitions: Floats
    transition_squares: Floats


def fit(
    examples: Examples,
    sentences: Ints,
    start: tuple[Floats, Floats],
    params: CrfParams,
    advance: Callable[[int], None],
) -> tuple[Floats, Floats]:
    """Weights and transitions, trained on the chosen sentences and averaged over later epochs."""
    design, (weights, transitions) = examples.design, start
    state = _State(
        weights,
        np.full(len(weights), FIRST_SQUARES, np.float32),
        transitions,
        np.full_like(transitions, FIRST_SQUARES),
    )
    weight_sum, transition_sum = np.zeros_like(weights), np.zeros_like(transitions)
    # The more attributes a token has, the further one step moves its scores.
    attributes = np.add.reduceat(np.diff(design.offsets), design.sentence_offsets[:-1])[sentences]
    tokens = np.diff(design.sentence_offsets)[sentences]
    rate = params.rate * sqrt(max(tokens.sum(), 1) / max(attributes.sum(), 1))
    random = np.random.default_rng(params.seed)
    averaged = range(params.epochs // 3, params.epochs)
    for epoch in range(params.epochs):
        order = random.permutation(sentences)
        for first in range(0, len(order), SENTENCES_PER_CALL):
            batch = order[first : first + SENTENCES_PER_CALL]
            seed = random.integers(2**63, dtype=np.uint64)
            _learn(examples, batch, state, rate, params.dropout, seed)
            advance(len(batch))
        if epoch in averaged:
            weight_sum += weights
            transition_sum += transitions
    weight_sum /= len(averaged)
    return weight_sum, transition_sum / len(averaged)


@kernel
def _drop_attributes(
    design: Design, first: int, stop: int, dropout: float, random: np.uint64
) -> tuple[Ints, Ints, np.uint64]:
    """The entries that are kept, each token's offsets among them, and the generator's new state."""
    offsets = design.offsets
    kept, ends = (
        np.empty(offsets[stop] - offsets[first], np.int64),
        np.zeros(stop - first + 1, np.int64),
    )
    threshold, count = np.uint64(dropout * 2**32), 0
    for t in range(first, stop):
        for entry in range(offsets[t], offsets[t + 1]):
            # Knuth's linear congruential generator, whose high bits are good.
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            kept[count] = entry
            count += int(random >> np.uint64(32) >= threshold)
        ends[t - first + 1] = count
    return kept, ends, random


@kernel
def _learn(
    examples: Examples, batch: Ints, state: _State, rate: float, dropout: float, random: np.uint64
) -> None:
    design, (weights, squares, transitions, transition_squares) = examples.design, state
    rows, values, boost = design.rows, design.values, np.float32(1 / (1 - dropout))
    for s in batch:
        first, stop = design.sentence_offsets[s], design.sentence_offsets[s + 1]
        kept, ends, random = _drop_attributes(design, first, stop, dropout, random)
        scores = np.zeros((stop - first, weights.shape[1]), np.float32)
        for t in range(len(scores)):
            for k in range(ends[t], ends[t + 1]):
                add_row(scores, t, weights, rows[kept[k]], values[kept[k]] * boost)

        gradient, transition_gradient = np.empty_like(scores), np.zeros_like(transitions)
        lattice = Lattice(scores, transitions, examples.tags)
        crf_loss(lattice, examples.gold[first:stop], gradient, transition_gradient)

        for t in range(len(scores)):
            square = dot_rows(gradient, t, gradient, t)
            if square < NEGLIGIBLE:
                continue
            for k in range(ends[t], ends[t + 1]):
                row, value = rows[kept[k]], values[kept[k]]
                squares[row] += value * value * square
                add_row(weights, row, gradient, t, -rate * value / sqrt(squares[row]))
        _step(transitions.ravel(), transition_squares.ravel(), transition_gradient.ravel(), rate)


@kernel
def _step(weights: Floats, squares: Floats, gradient: Floats, rate: float) -> None:
    for k in range(len(weights)):
        squares[k] += gradient[k] * gradient[k]
        weights[k] -= rate * gradient[k] / sqrt(squares[k])
