"""Intervals for F1, and for a difference in F1, by resampling units such as documents."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tawny.base.arrays import Floats
from tawny.scoring.counts import COUNTS, phrase_counts
from tawny.scoring.measures import Comparison

SAMPLES = 1000
# With fewer documents than this, resampling them says little, and runs of sentences stand in.
FEWEST_DOCUMENTS = 30


def unit_counts(comparison: Comparison) -> Floats:
    """Phrase counts [units, 3], in the order of COUNTS."""
    unit = pl.col("document")
    if comparison.tokens["document"].n_unique() < FEWEST_DOCUMENTS:
        unit = pl.col("sentence") * 100 // (pl.col("sentence").max() + 1)
    tokens = comparison.tokens.select(document=unit.rle_id().cast(pl.Int64))
    counts = phrase_counts(*comparison._replace(tokens=tokens).sides())
    units = np.zeros((tokens["document"][-1] + 1, len(COUNTS)))
    np.add.at(units, counts["document"].to_numpy(), counts.select(COUNTS).to_numpy())
    return units


def resampled_f1(runs: Sequence[Floats]) -> Floats:
    """The mean F1 of the runs in each resample. Equal numbers of units get equal resamples, so
    the difference of two results is a paired bootstrap."""
    random, size = np.random.default_rng(0), len(runs[0])
    stacked, f1 = np.stack(runs, axis=1), np.empty(SAMPLES)
    for sample in range(SAMPLES):
        correct, predicted, gold = stacked[random.integers(size, size=size)].sum(axis=0).T
        f1[sample] = np.mean(200 * correct / np.maximum(predicted + gold, 1))
    return f1


def interval(samples: Floats) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(samples, [2.5, 97.5]).round(2).tolist()
    return low, high
