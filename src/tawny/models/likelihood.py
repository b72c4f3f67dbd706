"""The negative log-likelihood of one sentence's gold tags, for the CRF and for MaxEnt.

    CRF:     loss = log Z - score(gold), with one Z over all tag sequences
    MaxEnt:  the same, with a Z for each step, over the tags that may follow the gold context

Either way, the gradient of a score is its expected use less its use by the gold sequence.
"""

from math import exp

import numpy as np

from tawny.base.arrays import Floats, Ints
from tawny.base.jit import kernel
from tawny.decoding.lattice import Lattice, count_move, count_path, next_scores, older
from tawny.decoding.posterior import expectations
from tawny.decoding.scaled import Moves


@kernel
def log_loss(
    lattice: Lattice, moves: Moves, gold: Ints, gradient: Floats, transition_gradient: Floats
) -> float:
    """Return the loss, and add to the gradients, which `add_flow` must then complete."""
    if not lattice.normalised:
        log_partition = expectations(lattice, moves, gradient, transition_gradient)
        return log_partition - count_path(lattice, gold, -1.0, gradient, transition_gradient)
    loss, scores = 0.0, np.empty(lattice.tags + 1)
    g, i = older(lattice, lattice.tags), lattice.tags
    for t in range(len(gold)):
        next_scores(lattice, t, g, i, scores)
        loss -= scores[gold[t]]
        for j in range(lattice.tags):
            count_move(gradient, transition_gradient, t, (g, i, j), exp(scores[j]) - (j == gold[t]))
        g, i = older(lattice, i), gold[t]
    return loss
