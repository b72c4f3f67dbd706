"""A fitted model: what tagging needs of one stage, and nothing of how it was trained."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from tawny.base.arrays import Floats
from tawny.base.simd import padded
from tawny.corpus.schemes import Tagset
from tawny.decoding.lattice import Lattice
from tawny.decoding.spans import decode
from tawny.models.design import Design, build_design, position_scores
from tawny.models.vocabulary import Vocabulary


def free_transitions(tagset: Tagset) -> Floats:
    """Transition scores [1, W, W]: zero where the scheme allows a move, else minus infinity."""
    size = len(tagset.tags) + 1
    transitions = np.full((1, padded(size), padded(size)), -np.inf)
    transitions[0, :size, :size][tagset.allowed] = 0.0
    return transitions


@dataclass(frozen=True)
class Model:
    tagset: Tagset
    vocabulary: Vocabulary
    weights: Floats  # [attributes, W]
    transitions: Floats  # as in Lattice

    def predict(self, tables: Iterable[pl.DataFrame], sentences: pl.Series) -> pl.DataFrame:
        design = build_design(tables, sentences, self.vocabulary)
        return self.predict_range(design, 0, len(sentences))

    def predict_range(self, design: Design, first: int, stop: int) -> pl.DataFrame:
        """Predictions for the whole sentences from token `first` to `stop`."""
        scores = position_scores(design, self.weights, first, stop)
        lattice = Lattice(scores, self.transitions, len(self.tagset.tags))
        offsets = design.sentence_offsets
        spans = decode(
            lattice, offsets[(first <= offsets) & (offsets <= stop)] - first, self.tagset
        )
        return spans.with_columns(pl.col("first", "stop") + first)
