"""Lower bounds on merge losses in single precision, which vectorises where table look-ups do not.

A bound is the estimate less a margin well above its rounding error. Bounds only choose which exact
losses are worth computing, so they never decide a merge.
"""

import numpy as np

from tawny.base.arrays import Floats
from tawny.base.jit import leaf_kernel
from tawny.base.simd import dot_rows
from tawny.clusters.losses import Table, f, loss_from

_EPSILON = 2.0**-24
_ROOT_HALF = 0x3F3504F3  # as the bits of a float32


@leaf_kernel
def rough_f(x: np.float32) -> np.float32:
    """x log x, to within 8 epsilons of itself.

    With x = m 2^e and m near 1, log x = e log 2 + 2 artanh((m - 1) / (m + 1)).
    """
    bits = np.int32(np.float32(x).view(np.int32) - _ROOT_HALF)
    m = np.int32((bits & 0x7FFFFF) + _ROOT_HALF).view(np.float32)
    s = (m - np.float32(1)) / (m + np.float32(1))
    z = s * s
    series = np.float32(2) + z * (
        np.float32(2 / 3) + z * (np.float32(2 / 5) + z * np.float32(2 / 7))
    )
    return x * (np.float32(np.int32(bits >> 23)) * np.float32(0.6931471805599453) + s * series)


@leaf_kernel
def pair_bound(table: Table, s: int, t: int, scratch: Floats) -> float:
    """A lower bound on loss(s,t), in O(S). `scratch` is float32 [2, padded S]; row 1 is ones."""
    cells, slots = table.cells, len(table.size)
    for u in range(slots):
        row = np.float32(cells[0, s, u]) + np.float32(cells[0, t, u])
        column = np.float32(cells[1, s, u]) + np.float32(cells[1, t, u])
        scratch[0, u] = rough_f(row) + rough_f(column)
    # Each of the eight lanes adds up an eighth of the terms, and rounds each time.
    most = dot_rows(scratch, 0, scratch, 1) * (1 + (slots / 8 + 20) * _EPSILON)
    return loss_from(table, s, t, most - table.f_sum[s] - table.f_sum[t])


@leaf_kernel
def row_bounds(table: Table, s: int, bounds: Floats) -> None:
    """Set bounds[t] to a lower bound on loss(s,t) for every t, in O(kS) for k neighbours."""
    cells, slots, alone = table.cells, len(bounds), 0.0
    bounds[:] = 0.0
    for side in range(2):
        for u in range(slots):
            if cells[side, s, u]:
                count = np.float32(cells[side, s, u])
                alone += f(table.f_table, cells[side, s, u])
                for t in range(slots):
                    other = np.float32(cells[1 - side, u, t])
                    most = rough_f(count + other) * np.float32(1 + 32 * _EPSILON)
                    bounds[t] += most - rough_f(other)
    for t in range(slots):
        bounds[t] = (
            loss_from(table, s, t, bounds[t] - alone) if t != s and table.size[t] else np.inf
        )
