"""Forward-backward on probabilities that are rescaled at each step: the fast, common case.

    alpha[t+1, older(i), j] = sum over (g, i) of alpha[t,g,i] moves[g,i,j] emit[t,j]
    beta[t, g, i]           = sum over j of moves[g,i,j] emit[t,j] beta[t+1, older(i), j]

`emit` is divided by each step's total, so that alpha sums to 1 and alpha * beta is a marginal.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from tawny.base.arrays import Floats
from tawny.base.jit import kernel, leaf_kernel
from tawny.base.simd import add_row, dot_rows
from tawny.decoding.lattice import Lattice, older

# Any context leads to any other within four steps. So if scores and transitions together span no
# more than this, no live entry falls below exp(-5 * 120), and a float64 holds it.
MAX_SPREAD = 120.0


class Scaled(NamedTuple):
    alpha: Floats  # [(n + 2) * G, W]
    beta: Floats  # [(n + 2) * G, W]; filled where alpha is not zero
    log_scale: Floats  # [n + 2]: what to add to log(alpha); the last is the log partition function


@leaf_kernel
def _transition_range(lattice: Lattice) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    transitions, size = lattice.transitions, lattice.tags + 1
    for g in range(len(transitions)):
        for i in range(size):
            for j in range(size):
                if transitions[g, i, j] > -np.inf:
                    low, high = min(low, transitions[g, i, j]), max(high, transitions[g, i, j])
    return low, high


@leaf_kernel
def can_scale(lattice: Lattice) -> bool:
    scores = lattice.scores
    if lattice.normalised or scores.shape[1] > 1:
        return False
    low, high = _transition_range(lattice)
    for t in range(len(scores)):
        least = most = scores[t, 0, 0]
        for j in range(lattice.tags):
            least, most = min(least, scores[t, 0, j]), max(most, scores[t, 0, j])
        if most - least + high - low > MAX_SPREAD:
            return False
    return high - low <= MAX_SPREAD


@kernel
def scaled_messages(lattice: Lattice, transition_counts: Floats) -> Scaled:
    """Run both passes on one sentence, and add its expected transitions to the counts [G, W, W]."""
    scores, edge = lattice.scores, lattice.tags
    length, (groups, width, _) = len(scores), lattice.transitions.shape
    highest = _transition_range(lattice)[1]
    moves = np.zeros((groups * width, width))
    for g in range(groups):
        for i in range(edge + 1):
            for j in range(edge + 1):
                if lattice.transitions[g, i, j] > -np.inf:
                    moves[g * width + i, j] = exp(lattice.transitions[g, i, j] - highest)

    alpha, emit = np.zeros(((length + 2) * groups, width)), np.zeros((length + 1, width))
    log_scale = np.zeros(length + 2)
    alpha[older(lattice, edge), edge] = emit[length, edge] = 1.0
    for t in range(length + 1):
        top = -np.inf if t < length else 0.0
        if t < length:
            for j in range(edge):
                top = max(top, scores[t, 0, j])
            for j in range(edge):
                emit[t, j] = exp(scores[t, 0, j] - top)
        now, then = t * groups, (t + 1) * groups
        for g in range(groups):
            for i in range(edge + 1):
                if alpha[now + g, i]:
                    add_row(
                        alpha, then + older(lattice, i), moves, g * width + i, alpha[now + g, i]
                    )
        total = 0.0
        for g in range(groups):
            total += dot_rows(alpha, then + g, emit, t)
        for j in range(width):
            emit[t, j] /= total
        for g in range(groups):
            for j in range(width):
                alpha[then + g, j] *= emit[t, j]
        log_scale[t + 1] = log_scale[t] + log(total) + top + highest

    beta, ahead, flow = np.zeros_like(alpha), np.empty((groups, width)), np.zeros_like(moves)
    beta[(length + 1) * groups :, edge] = 1.0
    for t in range(length, -1, -1):
        now, then = t * groups, (t + 1) * groups
        for g in range(groups):
            for j in range(width):
                ahead[g, j] = emit[t, j] * beta[then + g, j]
        for g in range(groups):
            for i in range(edge + 1):
                if alpha[now + g, i]:
                    beta[now + g, i] = dot_rows(moves, g * width + i, ahead, older(lattice, i))
                    add_row(flow, g * width + i, ahead, older(lattice, i), alpha[now + g, i])
    for g in range(groups):
        for i in range(edge + 1):
            for j in range(edge + 1):
                transition_counts[g, i, j] += flow[g * width + i, j] * moves[g * width + i, j]
    return Scaled(alpha, beta, log_scale)
