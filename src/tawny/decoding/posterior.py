"""The probabilities of tags and of transitions under a lattice."""

import numpy as np

from tawny.base.arrays import Floats, Ints
from tawny.base.jit import kernel
from tawny.decoding.lattice import Lattice, sentence
from tawny.decoding.logspace import log_messages
from tawny.decoding.scaled import Moves, add_flow, can_scale, prepare_moves, scaled_messages


@kernel
def expectations(lattice: Lattice, moves: Moves, marginals: Floats, counts: Floats) -> float:
    """One sentence's log partition function. Adds the expected use of each score and transition.

    The transition counts are complete only after `add_flow`.
    """
    if not can_scale(lattice, moves):
        return log_messages(lattice, marginals, counts).log_partition
    alpha, beta, _, log_partition = scaled_messages(lattice, moves)
    groups = len(lattice.transitions)
    for t in range(len(marginals)):
        for row in range((t + 1) * groups, (t + 2) * groups):
            for j in range(lattice.tags):
                marginals[t, 0, j] += alpha[row, j] * beta[row, j]
    return log_partition


@kernel
def all_expectations(lattice: Lattice, sentence_offsets: Ints) -> tuple[Floats, Floats, Floats]:
    """Each sentence's log partition function, the marginals, and the expected transitions."""
    marginals, counts = np.zeros_like(lattice.scores), np.zeros_like(lattice.transitions)
    log_partitions = np.empty(len(sentence_offsets) - 1)
    moves = prepare_moves(lattice.transitions, 0.0)
    for s in range(len(log_partitions)):
        first, stop = sentence_offsets[s], sentence_offsets[s + 1]
        chain = sentence(lattice, first, stop)
        log_partitions[s] = expectations(chain, moves, marginals[first:stop], counts)
    add_flow(moves, counts)
    return log_partitions, marginals, counts
