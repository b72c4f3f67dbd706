import numpy as np
import pytest

from tawny.clusters.estimates import pair_bound, rough_f, row_bounds
from tawny.clusters.losses import empty_table, pair_loss, set_cell
from tawny.clusters.search import empty_bounds


def test_the_rough_logarithm_is_as_close_as_the_margins_assume():
    counts = np.concatenate([np.arange(2, 3000), np.geomspace(3000, 2**32, 5000).round()])
    for count in counts.astype(np.float32):
        assert rough_f(count) == pytest.approx(
            float(count) * np.log(float(count)), rel=8 * 2.0**-24
        )
    assert rough_f(np.float32(0)) == rough_f(np.float32(1)) == 0


@pytest.mark.parametrize("largest", [3, 1000, 2**25])
def test_bounds_are_below_the_exact_losses_and_near_them(largest):
    random, slots = np.random.default_rng(largest), 60
    table, scratch, row = empty_table(slots), empty_bounds(slots).scratch, np.empty(slots)
    for s, t in random.integers(slots, size=(2000, 2)):
        set_cell(table, s, t, int(largest ** random.random()))
    table.size[:] = table.mass / 2
    table.log_size[:] = np.log(table.size)
    for s in range(0, slots, 7):
        row_bounds(table, s, row)
        for t in set(range(slots)) - {s}:
            exact = pair_loss(table, s, t)
            assert 0.99 * exact < row[t] <= exact
            assert 0.99 * exact < pair_bound(table, s, t, scratch) <= exact
