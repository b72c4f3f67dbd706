"""The fast default: AdaGrad, a sentence at a time, with dropout and averaged weights."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from tawny.base.arrays import Floats, Ints
from tawny.base.jit import kernel, leaf_kernel
from tawny.base.params import TrainParams
from tawny.base.simd import dot_rows
from tawny.decoding.lattice import Lattice
from tawny.decoding.scaled import add_flow, prepare_moves
from tawny.models.design import Design, add_transposed, multiply, tokens_of
from tawny.models.examples import MANY_TAGS, Examples, token_totals
from tawny.models.fitting.dropout import shuffled, thinned
from tawny.models.fitting.rounds import Round, Rounds
from tawny.models.likelihood import log_loss
from tawny.models.weights import Parameters

# A token whose gradient has a smaller squared length than this updates nothing.
NEGLIGIBLE = 1e-5
FIRST_SQUARES = 0.1
# A step on the transitions touches them all, so it is taken less often than one on the weights.
SENTENCES_PER_TRANSITION_STEP = 8
# With many tags, the forward pass drops contexts that are less likely than this.
PRUNING_FLOOR = 1e-4


class _Squares(NamedTuple):
    """Sums of squared gradients: one for each attribute, and one for each transition."""

    attributes: Floats
    transitions: Floats


def adagrad(examples: Examples, current: Parameters, params: TrainParams) -> Rounds:
    """From a third of the way through, each round gives the mean of the weights since then."""
    weights = current.weights
    attributes = len(weights.offsets) or len(weights.values)
    squares = _Squares(
        np.full(attributes, FIRST_SQUARES, np.float32),
        np.full(current.transitions.size, FIRST_SQUARES),
    )
    # The more attributes a token has, the further one step moves its scores.
    rate = params.rate / sqrt(max(token_totals(examples).mean(), 1))
    random, total = np.random.default_rng(params.seed), current.zeros()
    for epoch in range(params.epochs):
        loss = sum(
            _learn(examples, batch, current, squares, rate, params.dropout, seed)
            for batch, seed in shuffled(examples, random)
        )
        averaged = epoch + 1 - params.epochs // 3
        if averaged < 1:
            yield Round(loss, current)
            continue
        total.weights.values[:] += weights.values
        total.transitions[:] += current.transitions
        mean = weights.holding(total.weights.values / averaged)
        yield Round(loss, Parameters(mean, total.transitions / averaged))
    return f"all {params.epochs} epochs are done"


@kernel
def _learn(
    examples: Examples,
    batch: Ints,
    current: Parameters,
    squares: _Squares,
    rate: float,
    dropout: float,
    random: np.uint64,
) -> float:
    (weights, transitions), loss = current, 0.0
    floor = PRUNING_FLOOR if examples.tags > MANY_TAGS else 0.0
    for start in range(0, len(batch), SENTENCES_PER_TRANSITION_STEP):
        moves, transition_gradient = prepare_moves(transitions, floor), np.zeros_like(transitions)
        for s in batch[start : start + SENTENCES_PER_TRANSITION_STEP]:
            first, stop = examples.sentence_offsets[s], examples.sentence_offsets[s + 1]
            design, random = thinned(tokens_of(examples.design, first, stop), dropout, random)
            lattice = Lattice(
                multiply(design, weights), transitions, examples.tags, examples.normalised
            )
            gradient, gold = np.zeros_like(lattice.scores), examples.gold[first:stop]
            loss += log_loss(lattice, moves, gold, gradient, transition_gradient)
            _adapt(design, gradient, squares.attributes, np.float32(1 - dropout))
            add_transposed(weights, design, gradient, -rate)
        if examples.learns_transitions:
            add_flow(moves, transition_gradient)
            _step(transitions.ravel(), transition_gradient.ravel(), squares.transitions, rate)
    return loss


@leaf_kernel
def _adapt(design: Design, gradient: Floats, squares: Floats, kept_share: np.float32) -> None:
    """Turn a thinned design's values into AdaGrad's steps, and clear negligible gradients."""
    offsets, rows, values, _ = design
    lines = gradient.reshape(len(offsets) - 1, gradient.shape[2])
    for line in range(len(lines)):
        square = dot_rows(lines, line, lines, line)
        if square < NEGLIGIBLE:
            lines[line] = 0.0
            continue
        for entry in range(offsets[line], offsets[line + 1]):
            value = values[entry] * kept_share
            squares[rows[entry]] += value * value * square
            values[entry] = value / sqrt(squares[rows[entry]])


@leaf_kernel
def _step(weights: Floats, gradient: Floats, squares: Floats, rate: float) -> None:
    for k in range(len(weights)):
        squares[k] += gradient[k] * gradient[k]
        weights[k] -= rate * gradient[k] / sqrt(squares[k])
