"""The best tag sequence, exactly."""

import numpy as np

from tawny.base.arrays import Ints
from tawny.base.jit import kernel
from tawny.decoding.history import History, add_history
from tawny.decoding.lattice import Lattice, next_scores, older, sentence


@kernel
def viterbi(lattice: Lattice, sentence_offsets: Ints, history: History) -> Ints:
    """The tag of each token [T]. The lattice is left holding the history of earlier sentences."""
    path = np.empty(len(lattice.scores), np.int64)
    for s in range(len(sentence_offsets) - 1):
        first, stop = sentence_offsets[s], sentence_offsets[s + 1]
        for t in range(first, stop):
            add_history(lattice, history, path, t, first)
        best_path(sentence(lattice, first, stop), path[first:stop])
    return path


@kernel
def best_path(lattice: Lattice, path: Ints) -> None:
    """Fill one sentence's path: best[t+1, older(i), j] = max over (g, i) of best[t,g,i] + score."""
    length, groups, edge = len(path), len(lattice.transitions), lattice.tags
    size = edge + 1
    best, following = np.full((groups, size), -np.inf), np.empty((groups, size))
    came_from = np.zeros((length + 1, groups, size), np.int32)
    scores = np.empty(size)
    best[older(lattice, edge), edge] = 0.0
    for t in range(length + 1):
        following[:] = -np.inf
        for g in range(groups):
            for i in range(size):
                if best[g, i] == -np.inf:
                    continue
                next_scores(lattice, t, g, i, scores)
                h, so_far = older(lattice, i), best[g, i]
                for j in range(size):
                    if so_far + scores[j] > following[h, j]:
                        following[h, j] = so_far + scores[j]
                        came_from[t, h, j] = g * size + i
        best, following = following, best

    h, j = int(np.argmax(best[:, edge])), edge
    for t in range(length, 0, -1):
        h, j = divmod(came_from[t, h, j], size)
        path[t - 1] = j
