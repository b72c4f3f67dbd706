"""The HMM: smoothed counts, and then Baum-Welch over unlabeled text with the labelled counts held.

Smoothing adds fixed pseudo-counts, which EM treats as more labelled data. The objective is minus
the log-likelihood of all three, and no round can raise it.
"""

from functools import partial

import numpy as np

from tawny.config.models import TrainParams
from tawny.decoding.forward_backward.posterior import all_expectations
from tawny.decoding.lattice import Lattice
from tawny.model.weights import Parameters, dense_weights
from tawny.runtime.arrays import Floats, Ints
from tawny.training.design import Design
from tawny.training.examples import Examples
from tawny.training.rounds import Round, Rounds

EMISSION_PSEUDO_COUNT = 0.3  # for each symbol, shared among the tags
TRANSITION_PSEUDO_COUNT = 2.0  # for each context, likewise


def hmm(
    examples: Examples,
    start: Parameters,
    classes: Ints,
    unlabeled: tuple[Design, Ints] | None,
    params: TrainParams,
) -> Rounds:
    """`classes` has each token's shape. `unlabeled` is a design with its sentence offsets."""
    tags, (symbols, width) = examples.tags, start.weights.values.shape
    known = _emission_counts(examples, symbols, classes), _transition_counts(examples, start)
    emissions, transition_counts = known
    for _ in range(params.em_rounds + 1):
        log_emissions = np.log(emissions / emissions.sum(axis=0))
        with np.errstate(divide="ignore"):
            transitions = np.log(
                transition_counts / np.maximum(transition_counts.sum(axis=2, keepdims=True), 1e-300)
            )
        weights = dense_weights(
            np.pad(log_emissions, ((0, 0), (0, width - tags))).astype(np.float32)
        )
        possible = known[1] > 0
        likelihood = (known[0] * log_emissions).sum() + (
            known[1][possible] * transitions[possible]
        ).sum()
        if unlabeled:
            design, offsets = unlabeled
            lattice = Lattice(design.scores(weights), transitions, tags, False)
            log_partitions, marginals, expected_counts = all_expectations(lattice, offsets)
            likelihood += log_partitions.sum()
            emissions = known[0] + _sum_by(
                design.rows[design.codes[:, 0]], marginals[:, 0, :tags], symbols
            )
            transition_counts = known[1] + expected_counts
        yield Round(-float(likelihood), partial(Parameters, weights, transitions))
    return f"all {params.em_rounds} rounds of EM are done" if unlabeled else "counting is done"


def _sum_by(groups: Ints, rows: Floats, size: int) -> Floats:
    return np.column_stack([np.bincount(groups, column, size) for column in rows.T])


def _emission_counts(examples: Examples, symbols: int, classes: Ints) -> Floats:
    """A symbol's pseudo-count goes to the tags of its shape, with each symbol having one vote."""
    symbol, tags = examples.design.rows[examples.design.codes[:, 0]], examples.tags
    counts = np.zeros((symbols, tags))
    np.add.at(counts, (symbol, examples.gold), 1)
    class_of_symbol = np.zeros(symbols, np.int64)
    class_of_symbol[symbol] = classes
    votes = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    by_class = _sum_by(class_of_symbol, votes, 0) + 1 / tags
    by_class /= by_class.sum(axis=1, keepdims=True)
    return counts + EMISSION_PSEUDO_COUNT * by_class[class_of_symbol]


def _transition_counts(examples: Examples, start: Parameters) -> Floats:
    """A context's pseudo-count goes to the tags that follow its last tag in any context."""
    edge, offsets = examples.tags, examples.sentence_offsets
    # Two edges stand between sentences, so that each starts in the context (edge, edge).
    sequence = np.insert(examples.gold, np.repeat(offsets, 2), edge)
    g, i, j = sequence[:-2], sequence[1:-1], sequence[2:]
    counts = np.zeros_like(start.transitions)
    np.add.at(counts, (g * (len(counts) > 1), i, j), (i != edge) | (j != edge))
    allowed = np.isfinite(start.transitions)
    backoff = (counts.sum(axis=0) + 1) * allowed
    return counts + TRANSITION_PSEUDO_COUNT * backoff / np.maximum(
        backoff.sum(axis=2, keepdims=True), 1
    )
