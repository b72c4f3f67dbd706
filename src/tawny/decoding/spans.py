"""Predictions: spans with confidences, in the same table for every model and decoder."""

import numpy as np
import polars as pl

from tawny.base.arrays import Ints
from tawny.corpus.schemes import Tagset
from tawny.decoding.lattice import Lattice
from tawny.decoding.posterior import span_probabilities
from tawny.decoding.viterbi import viterbi

PREDICTIONS = pl.Schema(
    {"first": pl.Int64(), "stop": pl.Int64(), "label": pl.String(), "confidence": pl.Float64()}
)


def decode(lattice: Lattice, sentence_offsets: Ints, tagset: Tagset) -> pl.DataFrame:
    spans = tagset.decode(viterbi(lattice, sentence_offsets), sentence_offsets)
    coded = np.column_stack([spans["first"], spans["stop"], tagset.type_codes(spans)])
    confidence = span_probabilities(lattice, sentence_offsets, coded, tagset.opens, tagset.joins)
    return spans.with_columns(confidence=confidence)
