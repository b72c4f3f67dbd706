"""A fitted model: what tagging needs of one stage, and nothing of how it was trained."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from tawny.base.arrays import Floats, find
from tawny.base.params import DecodeParams, ModelKind
from tawny.base.simd import padded
from tawny.corpus.schemes import Tagset
from tawny.decoding.calibration import Calibration
from tawny.decoding.lattice import Lattice
from tawny.decoding.predictions import Chain, Predictions, decode
from tawny.models.design import Design, build_design, multiply
from tawny.models.examples import HISTORY
from tawny.models.symbols import emitted, symbol_table
from tawny.models.vocabulary import Vocabulary
from tawny.models.weights import Parameters


def free_transitions(tagset: Tagset, order: int = 1) -> Floats:
    """Transition scores [G, W, W]: zero where the scheme allows a move, else minus infinity."""
    size = len(tagset.tags) + 1
    transitions = np.full((size if order == 2 else 1, padded(size), padded(size)), -np.inf)
    transitions[:, :size, :size] = np.where(tagset.allowed, 0.0, -np.inf)
    return transitions


def design_for(
    kind: ModelKind, vocabulary: Vocabulary, words: pl.DataFrame, tables: Sequence[pl.DataFrame]
) -> Design:
    if kind == "hmm":
        return emitted(build_design([symbol_table(tables)], words["sentence"], vocabulary))
    return build_design(tables, words["sentence"], vocabulary)


@dataclass(frozen=True)
class Model:
    kind: ModelKind
    tagset: Tagset
    vocabulary: Vocabulary
    parameters: Parameters
    prior: Floats  # the consistency prior, for Gibbs sampling
    calibration: Calibration = field(default_factory=Calibration)

    def predict(
        self, words: pl.DataFrame, tables: Sequence[pl.DataFrame], params: DecodeParams
    ) -> Predictions:
        design = design_for(self.kind, self.vocabulary, words, tables)
        return decode(self.chain(design), words, params)

    def chain(self, design: Design) -> Chain:
        weights, transitions = self.parameters
        normalised = self.kind == "maxent"
        lattice = Lattice(multiply(design, weights), transitions, len(self.tagset.tags), normalised)
        return Chain(lattice, self.tagset, self._history_weights(), self.prior, self.calibration)

    def _history_weights(self) -> Floats | None:
        if HISTORY not in self.vocabulary.names:
            return None
        index = find(self.vocabulary.names[HISTORY], pl.Series(self.tagset.tags))
        rows = (index.drop_nulls() + self.vocabulary.first_row[HISTORY]).to_numpy().astype(np.int32)
        offsets = np.append(0, index.is_not_null().to_numpy().cumsum())
        design = Design(offsets, rows, np.ones(len(rows), np.float32), 1)
        return multiply(design, self.parameters.weights)[:, 0].copy()
