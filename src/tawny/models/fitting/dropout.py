"""What the stochastic optimisers share: shuffled sentences, with attributes hidden at random."""

from collections.abc import Iterator

import numpy as np

from tawny.base.arrays import Ints
from tawny.base.jit import kernel
from tawny.models.design import Design
from tawny.models.examples import Examples

# Control returns to Python this often, so that an interrupt is heard.
SENTENCES_PER_CALL = 5000


def shuffled(examples: Examples, random: np.random.Generator) -> Iterator[tuple[Ints, np.uint64]]:
    """One epoch, as batches of sentences, each with a seed for `thinned`."""
    order = random.permutation(len(examples.sentence_offsets) - 1)
    for first in range(0, len(order), SENTENCES_PER_CALL):
        yield order[first : first + SENTENCES_PER_CALL], random.integers(2**63, dtype=np.uint64)


@kernel
def thinned(design: Design, dropout: float, random: np.uint64) -> tuple[Design, np.uint64]:
    """A copy with some entries dropped and the rest raised to make up, and the next seed."""
    offsets, rows, values, slots = design
    size, count = offsets[-1] - offsets[0], 0
    ends, kept_rows = np.zeros_like(offsets), np.empty(size, np.int32)
    kept_values = np.empty(size, np.float32)
    threshold, boost = np.uint64(dropout * 2**32), np.float32(1 / (1 - dropout))
    for line in range(len(offsets) - 1):
        for entry in range(offsets[line], offsets[line + 1]):
            # Knuth's linear congruential generator, whose high bits are good.
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            kept_rows[count], kept_values[count] = rows[entry], values[entry] * boost
            count += int(random >> np.uint64(32) >= threshold)
        ends[line + 1] = count
    return Design(ends, kept_rows, kept_values, slots), random
