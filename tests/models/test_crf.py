import numpy as np
import pytest

from tawny.corpus.schemes import Tagset
from tawny.models.crf import crf_loss
from tests.reference.chains import distribution, random_lattice


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("scheme", ["bio", "bilou"])
def test_gradient_equals_finite_differences(scheme, order):
    lattice = random_lattice(Tagset(scheme, ("A",)), 4, seed=3, order=order)
    probabilities = distribution(lattice)[1]
    gold = sorted(probabilities)[len(probabilities) // 2]

    def evaluate():
        gradients = np.empty_like(lattice.scores), np.zeros_like(lattice.transitions)
        return crf_loss(lattice, np.array(gold, np.int32), *gradients), gradients

    loss, gradients = evaluate()
    assert loss == pytest.approx(-np.log(probabilities[gold]))
    for weights, gradient in zip((lattice.scores, lattice.transitions), gradients, strict=True):
        for index in map(tuple, np.argwhere(np.isfinite(weights))):
            original, step = weights[index], 2.0**-8
            weights[index] = original + step
            above = evaluate()[0]
            weights[index] = original - step
            below = evaluate()[0]
            weights[index] = original
            assert gradient[index] == pytest.approx((above - below) / (2 * step), abs=1e-4)
