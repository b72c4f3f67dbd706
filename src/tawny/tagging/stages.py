"""Running a bundle's stages over tokens."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from tawny.base.arrays import offsets_of
from tawny.base.threads import in_order
from tawny.bundle import Bundle
from tawny.corpus.tables import Corpus, span_table
from tawny.decoding.predictions import Predictions
from tawny.features.families import aggregation_table, feature_tables
from tawny.features.words import word_table

TOKENS_PER_BATCH = 50_000


def predict(bundle: Bundle, corpus: Corpus) -> Predictions:
    words = word_table(corpus.tokens, bundle.params.features.window)
    # No feature looks beyond its scope, so batches of whole scopes give the same result.
    starts = offsets_of(words["scope"].to_numpy())[:-1]
    starts = starts[np.unique(starts // TOKENS_PER_BATCH, return_index=True)[1]]

    def predict_batch(edges: tuple[int, int]) -> tuple[int, Predictions]:
        batch = words[edges[0] : edges[1]]
        tables = last_stage_tables(bundle, batch)
        return edges[0], bundle.stages[-1].predict(batch, tables, bundle.params.decode)

    batches = pairwise([*starts.tolist(), len(words)])
    return Predictions.join(list(in_order(predict_batch, batches, bundle.params.threads)))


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
