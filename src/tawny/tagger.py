"""The Python API."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from tawny.base.arrays import offsets_of
from tawny.bundle import Bundle, load_bundle
from tawny.corpus.building import Document, from_texts
from tawny.corpus.tables import Corpus
from tawny.decoding.spans import PREDICTIONS
from tawny.features.families import aggregation_table, feature_tables
from tawny.features.words import word_table

TOKENS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Entity:
    """`text` is the input from `start` to `end`. `confidence` is a probability."""

    text: str
    label: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True, repr=False)
class Tagger:
    bundle: Bundle

    @classmethod
    def load(cls, path: str | Path) -> "Tagger":
        return cls(load_bundle(Path(path)))

    def tag(self, text: str) -> list[Entity]:
        """The entities of one document, in order."""
        corpus = from_texts([Document("0", text)], self.bundle.text)
        spans = corpus.locate(self.predict(corpus)).select("label", "start", "end", "confidence")
        return [
            Entity(text[start:end], label, start, end, confidence)
            for label, start, end, confidence in spans.iter_rows()
        ]

    def predict(self, corpus: Corpus) -> pl.DataFrame:
        """The prediction table for a corpus's tokens."""
        words = word_table(corpus.tokens, self.bundle.features.window)
        # No feature looks beyond its scope, so batches of whole scopes give the same result.
        starts = offsets_of(words["scope"].to_numpy())[:-1]
        starts = starts[np.unique(starts // TOKENS_PER_BATCH, return_index=True)[1]]
        batches = (
            self._predict_words(words[first:stop]).with_columns(pl.col("first", "stop") + first)
            for first, stop in pairwise([*starts.tolist(), len(words)])
        )
        return pl.concat([PREDICTIONS.to_frame(), *batches])

    def _predict_words(self, words: pl.DataFrame) -> pl.DataFrame:
        _, params, knowledge, (first_stage, *later_stages) = self.bundle
        tables = list(feature_tables(words, knowledge, params).values())
        predicted = first_stage.predict(tables, words["sentence"])
        for stage in later_stages:
            aggregation = aggregation_table(words, predicted, params)
            predicted = stage.predict([*tables, aggregation], words["sentence"])
        return predicted
