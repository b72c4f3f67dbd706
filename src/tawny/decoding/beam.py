"""Beam search, with the n best sequences of each sentence.

At most n hypotheses are kept for each context, since a later one could never overtake them. So a
beam that is wide enough finds the n best exactly, unless history makes hypotheses differ.
"""

from typing import NamedTuple

import numpy as np

from tawny.decoding.history import REACH, History, add_history
from tawny.decoding.lattice import Lattice, choice_scores, older, sentence
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Floats, Ints
from tawny.runtime.jit import kernel, leaf_kernel


@kernel
def beam(lattice: Lattice, sentence_offsets: Ints, history: History, width: int, n: int) -> Ints:
    """Tags [n, T], best first; -1 where a sentence has fewer. The lattice is left holding the
    history of the best."""
    paths = np.full((n, len(lattice.scores)), -1)
    width = min(width, n * len(lattice.transitions) * lattice.tags)
    for s in range(len(sentence_offsets) - 1):
        first, stop = sentence_offsets[s], sentence_offsets[s + 1]
        _search(lattice, first, stop, history, width, paths)
        for t in range(first, stop):
            add_history(lattice, history, paths[0], t, t)
    return paths


@leaf_kernel
def _unwind(trail: Ints, step: int, hypothesis: int, steps: int, path: Ints) -> None:
    """Write a hypothesis's last tags into its sentence's path. trail[t, b] is (tag, parent)."""
    for t in range(step, step - steps, -1):
        path[t], hypothesis = trail[t, hypothesis, 0], trail[t, hypothesis, 1]


class _Leaders(NamedTuple):
    """Each context's n best candidates at one step, best first.

    Context (g, j) is numbered g * (tags + 1) + j, and hypothesis b's candidate for tag j likewise.
    """

    candidates: Ints  # [contexts, n]
    scores: Floats  # [contexts, n]
    counts: Ints  # [contexts]; all 0 between steps
    taken: Ints  # [contexts]
    waiting: Ints  # the contexts that have any; `active` counts them


@kernel
def _search(
    lattice: Lattice, first: int, stop: int, history: History, width: int, paths: Ints
) -> None:
    chain, edge, n = sentence(lattice, first, stop), lattice.tags, len(paths)
    trail, totals = empty((stop - first, width, 2), np.int32), empty(width, np.float64)
    step, own_scores = empty(edge + 1, np.float64), empty(edge, np.float32)
    size = len(lattice.transitions) * (edge + 1)
    leaders = _Leaders(
        empty((size, n), np.int64),
        empty((size, n), np.float64),
        empty(size, np.int64),
        empty(size, np.int64),
        empty(size, np.int64),
    )
    for context in range(size):
        leaders.counts[context] = 0
    contexts, path, live = empty(width, np.int64), paths[0, first:stop], 1
    totals[0], contexts[0] = 0.0, older(lattice, edge) * (edge + 1) + edge
    for t in range(stop - first):
        has_history, active = len(history.previous) > 0, 0
        for j in range(edge if has_history else 0):
            own_scores[j] = chain.scores[t, 0, j]
        for b in range(live):
            g, i = divmod(contexts[b], edge + 1)
            if has_history:
                if history.previous[first + t] >= first:
                    _unwind(trail, t - 1, b, min(t, REACH), path)
                add_history(lattice, history, paths[0], first + t, first + t)
            choice_scores(chain, t, g, i, step)
            for j in range(edge if has_history else 0):
                chain.scores[t, 0, j] = own_scores[j]
            active = _offer(leaders, active, older(lattice, i), b, totals[b], step)
        live = _keep_best(leaders, active, edge + 1, totals, contexts, trail, t)
    for b in range(min(live, n)):
        _unwind(trail, stop - first - 1, b, stop - first, paths[b, first:stop])


@leaf_kernel
def _offer(leaders: _Leaders, active: int, g: int, b: int, total: float, step: Floats) -> int:
    """Enter hypothesis b's candidates, and count the active contexts."""
    (candidates, scores, counts, taken, waiting), n = leaders, leaders.scores.shape[1]
    for j in range(len(step)):
        score, context = step[j] + total, g * len(step) + j
        k = counts[context]
        if score <= (scores[context, n - 1] if k == n else -np.inf):
            continue
        if k == 0:
            waiting[active], taken[context] = context, 0
            active += 1
        k = min(k, n - 1)
        counts[context] = k + 1
        while k and scores[context, k - 1] < score:
            scores[context, k] = scores[context, k - 1]
            candidates[context, k] = candidates[context, k - 1]
            k -= 1
        scores[context, k], candidates[context, k] = score, b * len(step) + j
    return active


@leaf_kernel
def _keep_best(
    leaders: _Leaders, active: int, size: int, totals: Floats, contexts: Ints, trail: Ints, t: int
) -> int:
    """Merge the leaders into the next hypotheses, and count those. The earlier wins a tie."""
    (candidates, scores, counts, taken, waiting), live = leaders, 0
    while active and live < len(totals):
        best, top, winner = 0, -np.inf, 0
        for k in range(active):
            place = waiting[k], taken[waiting[k]]
            if scores[place] > top or (scores[place] == top and candidates[place] < winner):
                best, top, winner = k, scores[place], candidates[place]
        context = contexts[live] = waiting[best]
        totals[live], trail[t, live, 0], trail[t, live, 1] = top, winner % size, winner // size
        live += 1
        taken[context] += 1
        if taken[context] == counts[context]:
            active -= 1
            counts[context], waiting[best] = 0, waiting[active]
    for k in range(active):
        counts[waiting[k]] = 0
    return live
