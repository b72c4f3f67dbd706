"""The averaged structured perceptron. Its objective is the number of tokens that it got wrong.

The mean of the weights over c steps is w - (sum of each update times its step number) / c, so it
costs one more update and no pass over the weights.
"""

import numpy as np

from tawny.config.models import TrainParams
from tawny.decoding.lattice import Lattice, count_path
from tawny.decoding.viterbi import best_path
from tawny.model.weights import Parameters
from tawny.runtime.arrays import Ints
from tawny.runtime.jit import kernel
from tawny.training.design import expand
from tawny.training.examples import Examples, shuffled
from tawny.training.matrix import add_transposed, multiply
from tawny.training.rounds import Round, Rounds

# No scale changes the best path. This one, over a token's attribute count, makes the scores about
# as large as a CRF's, so that confidences and Gibbs sampling mean something.
SCALE = 3.0


def perceptron(examples: Examples, current: Parameters, params: TrainParams) -> Rounds:
    epochs, dropout = params.epochs, params.dropout
    assert epochs and dropout is not None
    random, timed, steps = np.random.default_rng(params.seed), current.zeros(), 0
    scale = SCALE / examples.mean_total

    def mean() -> Parameters:
        values = scale * (current.weights.values - timed.weights.values / steps)
        transitions = scale * (current.transitions - timed.transitions / steps)
        return Parameters(current.weights.holding(values), transitions)

    for _ in range(epochs):
        mistakes = 0
        for batch, seed in shuffled(examples, random):
            mistakes += _learn(examples, batch, current, timed, steps, dropout, seed)
            steps += len(batch)
        yield Round(mistakes, mean)
    return f"all {epochs} epochs are done"


@kernel
def _learn(
    examples: Examples,
    batch: Ints,
    current: Parameters,
    timed: Parameters,
    step: int,
    dropout: float,
    seed: np.uint64,
) -> int:
    mistakes = 0
    for number, s in enumerate(batch):
        first, stop = examples.sentence_offsets[s], examples.sentence_offsets[s + 1]
        matrix = expand(examples.design, first, stop, dropout, seed)
        scores, gold = multiply(matrix, current.weights), examples.gold[first:stop]
        lattice, guess = Lattice(scores, current.transitions, examples.tags, False), gold.copy()
        best_path(lattice, guess)
        wrong = (guess != gold).sum()
        if not wrong:
            continue
        mistakes += wrong
        update, transition_update = np.zeros_like(scores), np.zeros_like(current.transitions)
        count_path(lattice, gold, 1.0, update, transition_update)
        count_path(lattice, guess, -1.0, update, transition_update)
        for (weights, transitions), times in ((current, 1.0), (timed, float(step + number))):
            add_transposed(weights, matrix, update, times * (1 - dropout))
            if examples.learns_transitions:
                transitions += times * transition_update
    return mistakes
