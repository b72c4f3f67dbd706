"""The cheapest pair of clusters, found exactly from lower bounds on the losses.

Keeping every loss current costs several times more than admitting words does, and few of those
losses ever matter. Three facts bound how far a loss that was once computed can have fallen:

- Admitting a word only adds terms to the losses of other pairs, and no term is negative.
- Merging s into t lowers loss(t,v) by at most loss(s,t), since merging all three loses the same
  in either order: loss(s,t) + loss(s+t,v) = loss(t,v) + loss(t+v,s) >= loss(t,v).
- It lowers loss(u,v) by exactly what merging u and v would take off loss(s,t). That is at most
  the shares of loss(s,t) that arise next to u and next to v.

So each cluster sums a `drift`, and a loss is computed again only when its bound could win.
"""

from typing import NamedTuple

import numpy as np

from tawny.base.arrays import Floats
from tawny.base.jit import leaf_kernel
from tawny.base.simd import padded
from tawny.clusters.estimates import pair_bound
from tawny.clusters.losses import Table, add_loss_shares, pair_loss

# Losses this close are a tie. Without it, rounding would have tied pairs computed over and over.
TIE = 1e-9


class Bounds(NamedTuple):
    """loss(s,t) >= stored[s,t] - drift[s] - drift[t], and stored[s,t] >= floor[s] + floor[t]."""

    stored: Floats  # [S, S], symmetric; infinite on the diagonal
    drift: Floats  # [S]; minus infinity takes a slot out of the search
    floor: Floats  # [S]
    scratch: Floats  # for `pair_bound`


def empty_bounds(slots: int) -> Bounds:
    scratch = np.zeros((2, padded(slots)), np.float32)
    scratch[1] = 1
    return Bounds(
        np.full((slots, slots), np.inf), np.full(slots, -np.inf), np.zeros(slots), scratch
    )


@leaf_kernel
def _reset_floor(bounds: Bounds, s: int) -> None:
    """Give s half of its row's lowest bound, and lower the other floors where they must yield."""
    stored, drift, floor, _ = bounds
    lowest = np.inf
    for t in range(len(drift)):
        lowest = min(lowest, stored[s, t] - drift[t])
    if lowest == np.inf:
        return
    own = (lowest + drift[s]) / 2
    for t in range(len(drift)):
        floor[t] = min(floor[t], stored[s, t] - own)
    floor[s] = own


@leaf_kernel
def enter(bounds: Bounds, s: int, losses: Floats) -> None:
    """Bring slot s into the search, with lower bounds on its losses [S]."""
    bounds.drift[s] = 0.0
    for t in range(len(losses)):
        known = losses[t] + bounds.drift[t] if losses[t] < np.inf else np.inf
        bounds.stored[s, t] = bounds.stored[t, s] = known
    _reset_floor(bounds, s)


@leaf_kernel
def allow_for_merge(table: Table, bounds: Bounds, s: int, t: int, loss: float) -> None:
    """Keep the bounds true through the folding of s into t, which has yet to happen."""
    before = bounds.drift[t]
    add_loss_shares(table, s, t, bounds.drift)
    bounds.drift[t] = before + max(loss, 0.0)
    bounds.drift[s] = -np.inf


@leaf_kernel
def cheapest_partner(table: Table, s: int, row: Floats) -> tuple[int, float]:
    """The partner of s with the least loss, given lower bounds on them all [S]."""
    partner = 0
    for t in range(len(row)):
        if row[t] < row[partner]:
            partner = t
    best = row[partner] = pair_loss(table, s, partner)
    for t in range(len(row)):
        if row[t] < best - TIE:
            row[t] = pair_loss(table, s, t)
            if row[t] < best - TIE:
                partner, best = t, row[t]
    return partner, best


@leaf_kernel
def cheapest_pair(table: Table, bounds: Bounds, to_beat: float) -> tuple[int, int, float]:
    """The cheapest pair in the search with its loss, or (-1, -1, to_beat) if none is cheaper."""
    stored, drift, floor, _ = bounds
    best_s, best_t, best = -1, -1, to_beat
    for s in range(len(drift)):
        if 2 * (floor[s] - drift[s]) >= best - TIE:
            continue
        for t in range(len(drift)):
            if stored[s, t] - drift[s] - drift[t] < best - TIE:
                loss = pair_bound(table, s, t, bounds.scratch)
                if loss < best - TIE:
                    loss = pair_loss(table, s, t)
                stored[s, t] = stored[t, s] = loss + drift[s] + drift[t]
                if loss < best - TIE:
                    best_s, best_t, best = s, t, loss
        _reset_floor(bounds, s)
    return best_s, best_t, best
