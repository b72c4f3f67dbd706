"""The linear-chain CRF's objective for one sentence.

loss = log Z - score(gold)
d loss / d scores[t, j]         = P(y[t] = j) - [gold[t] = j]
d loss / d transitions[g, i, j] = the expected count of that move - its count in gold
"""

from tawny.base.arrays import Floats, Ints
from tawny.base.jit import kernel
from tawny.decoding.lattice import Lattice, older
from tawny.decoding.posterior import expectations


@kernel
def crf_loss(
    lattice: Lattice, gold: Ints, score_gradient: Floats, transition_gradient: Floats
) -> float:
    """Return the loss, set score_gradient [n, W] and add to transition_gradient [G, W, W]."""
    loss = expectations(lattice, score_gradient, transition_gradient)
    g, i = older(lattice, lattice.tags), lattice.tags
    for t in range(len(gold) + 1):
        j = lattice.tags
        if t < len(gold):
            j = gold[t]
            loss -= lattice.scores[t, j]
            score_gradient[t, j] -= 1.0
        loss -= lattice.transitions[g, i, j]
        transition_gradient[g, i, j] -= 1.0
        g, i = older(lattice, i), j
    return loss
