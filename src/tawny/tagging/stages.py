"""Running a bundle's stages over tokens."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from tawny.base.arrays import offsets_of
from tawny.bundle import Bundle
from tawny.corpus.tables import Corpus, span_table
from tawny.decoding.predictions import Predictions
from tawny.features.families import aggregation_table, feature_tables
from tawny.features.words import word_table

TOKENS_PER_BATCH = 100_000


def predict(bundle: Bundle, corpus: Corpus) -> Predictions:
    words = word_table(corpus.tokens, bundle.params.features.window)
    # No feature looks beyond its scope, so batches of whole scopes give the same result.
    starts = offsets_of(words["scope"].to_numpy())[:-1]
    starts = starts[np.unique(starts // TOKENS_PER_BATCH, return_index=True)[1]]
    parts = []
    for first, stop in pairwise([*starts.tolist(), len(words)]):
        batch = words[first:stop]
        tables = last_stage_tables(bundle, batch)
        parts.append((first, bundle.stages[-1].predict(batch, tables, bundle.params.decode)))
    return Predictions.join(parts)


def last_stage_tables(bundle: Bundle, words: pl.DataFrame) -> list[pl.DataFrame]:
    params, knowledge, stages = bundle
    tables = list(feature_tables(words, knowledge, params.features).values())
    if len(stages) > 1:
        predicted = stages[0].predict(words, tables, params.decode).spans
        tables.append(aggregation_table(words, predicted))
    return tables


def tagged(bundle: Bundle, corpus: Corpus) -> Corpus:
    """The corpus with predicted spans in place of its own, and any n-best readings."""
    spans, alternatives = predict(bundle, corpus)
    spans = span_table(spans).with_columns(spans["confidence"])
    return replace(corpus, spans=spans, alternatives=alternatives)
