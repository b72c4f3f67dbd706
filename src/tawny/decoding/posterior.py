"""Probabilities under a lattice: of tags, of transitions and of whole spans."""

from math import exp, log

import numpy as np

from tawny.base.arrays import Bools, Floats, Ints
from tawny.base.jit import kernel
from tawny.decoding.lattice import Lattice, sentence
from tawny.decoding.logspace import Logs, log_messages, step_forward
from tawny.decoding.scaled import can_scale, scaled_messages


@kernel
def expectations(lattice: Lattice, marginals: Floats, transition_counts: Floats) -> float:
    """One sentence's log partition function. Adds the expected use of each score and transition."""
    if not can_scale(lattice):
        return log_messages(lattice, marginals, transition_counts).log_partition
    alpha, beta, log_scale = scaled_messages(lattice, transition_counts)
    groups = len(lattice.transitions)
    for t in range(len(marginals)):
        for row in range((t + 1) * groups, (t + 2) * groups):
            for j in range(lattice.tags):
                marginals[t, 0, j] += alpha[row, j] * beta[row, j]
    return log_scale[-1]


@kernel
def all_expectations(lattice: Lattice, sentence_offsets: Ints) -> tuple[Floats, Floats, Floats]:
    """Each sentence's log partition function, the marginals, and the expected transitions."""
    marginals, counts = np.zeros_like(lattice.scores), np.zeros_like(lattice.transitions)
    log_partitions = np.empty(len(sentence_offsets) - 1)
    for s in range(len(log_partitions)):
        first, stop = sentence_offsets[s], sentence_offsets[s + 1]
        chain = sentence(lattice, first, stop)
        log_partitions[s] = expectations(chain, marginals[first:stop], counts)
    return log_partitions, marginals, counts


@kernel
def _logs(lattice: Lattice) -> Logs:
    unused_counts = np.zeros_like(lattice.transitions)
    if not can_scale(lattice):
        return log_messages(lattice, np.zeros_like(lattice.scores), unused_counts)
    alpha, beta, log_scale = scaled_messages(lattice, unused_counts)
    groups, width, _ = lattice.transitions.shape
    for row in range(len(alpha)):
        scale = log_scale[row // groups]
        for j in range(width):
            alpha[row, j] = log(alpha[row, j]) + scale if alpha[row, j] else -np.inf
            beta[row, j] = log(beta[row, j]) + log_scale[-1] - scale if beta[row, j] else -np.inf
    shape = (len(log_scale), groups, width)
    return Logs(alpha.reshape(shape), beta.reshape(shape), log_scale[-1])


@kernel
def span_probabilities(
    lattice: Lattice, sentence_offsets: Ints, spans: Ints, opens: Bools, joins: Bools
) -> Floats:
    """The probability of each span with exactly its edges and its type.

    `spans` [N, 3] has first, stop and type, in order. opens[type, i, j] tells whether tag j after
    tag i starts an entity of that type, and joins[i, j] whether it continues one.
    """
    probabilities, closes = np.zeros(len(spans)), ~joins
    span = 0
    for s in range(len(sentence_offsets) - 1):
        offset, end = sentence_offsets[s], sentence_offsets[s + 1]
        if span == len(spans) or spans[span, 0] >= end:
            continue
        chain = sentence(lattice, offset, end)
        alpha, beta, log_partition = _logs(chain)
        while span < len(spans) and spans[span, 0] < end:
            first, stop = spans[span, 0] - offset, spans[span, 1] - offset
            sums = step_forward(chain, first, alpha[first], opens[spans[span, 2]])
            for t in range(first + 1, stop + 1):
                sums = step_forward(chain, t, sums, joins if t < stop else closes)
            for g in range(len(sums)):
                for j in range(lattice.tags + 1):
                    probabilities[span] += exp(sums[g, j] + beta[stop + 1, g, j] - log_partition)
            span += 1
    return np.minimum(probabilities, 1.0)
