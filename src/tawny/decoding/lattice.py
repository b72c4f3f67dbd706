"""The one question that a decoder asks of a model: the score of each tag, given those before it.

A sentence of n tokens takes n + 1 steps, the last of them to the edge tag, whose index is `tags`.
The tags before a step are its context (g, i): i is the previous tag, and g the one before that, or
always 0 in a first-order chain. Both start at the edge.
"""

from typing import NamedTuple

import numpy as np

from tawny.base.arrays import Floats
from tawny.base.jit import kernel


class Lattice(NamedTuple):
    """Scores for T tokens. Rows are padded to a width W > tags, for vector instructions."""

    scores: Floats  # [T, W], float32
    transitions: Floats  # [G, W, W], float64; minus infinity where forbidden; G is 1 or tags + 1
    tags: int


@kernel
def sentence(lattice: Lattice, first: int, stop: int) -> Lattice:
    return Lattice(lattice.scores[first:stop], lattice.transitions, lattice.tags)


@kernel
def older(lattice: Lattice, i: int) -> int:
    """What the context keeps of the previous tag i after one more step."""
    return i if len(lattice.transitions) > 1 else 0


@kernel
def next_scores(lattice: Lattice, t: int, g: int, i: int, out: Floats) -> None:
    """Set out[j] to the score of tag j, the edge included, at step t in context (g, i)."""
    scores, transitions, edge = lattice.scores, lattice.transitions, lattice.tags
    if t == len(scores):
        out[:edge] = -np.inf
        out[edge] = transitions[g, i, edge]
        return
    for j in range(edge):
        out[j] = scores[t, j] + transitions[g, i, j]
    out[edge] = -np.inf
