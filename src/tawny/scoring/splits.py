"""Which spans are scored in each split, and under which type names."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from tawny.corpus.tables import Corpus
from tawny.formats.folder import TRAIN, is_further_test


class Comparison(NamedTuple):
    gold: pl.DataFrame
    predicted: pl.DataFrame


class SplitKey(NamedTuple):
    """A split's gold spans, renamed to the training data's types."""

    documents: pl.Series
    gold: pl.DataFrame
    left_out: list[str]

    def compare(self, predicted: pl.DataFrame) -> Comparison:
        """Pair with located predictions for the whole corpus."""
        scored = ~pl.col("label").is_in(self.left_out)
        inside = pl.col("document").is_in(self.documents.implode())
        return Comparison(self.gold.filter(scored), predicted.filter(inside, scored))


def split_keys(corpus: Corpus, synonyms: Mapping[str, str]) -> dict[str, SplitKey]:
    """Only a further test set leaves types out: those that it or the training data lack."""
    spans = corpus.locate(corpus.outer_spans)
    split_of_span = corpus.documents["split"].gather(spans["document"])
    trained = set(spans.filter(split_of_span == TRAIN)["label"])
    spans = spans.with_columns(pl.col("label").replace(_renaming(synonyms, trained)))
    keys = {}
    for split in corpus.splits:
        gold = spans.filter(split_of_span == split)
        left_out = sorted(trained ^ set(gold["label"])) if is_further_test(split) else []
        documents = (corpus.documents["split"] == split).arg_true().cast(pl.Int64)
        keys[split] = SplitKey(documents, gold, left_out)
    return keys


def _renaming(synonyms: Mapping[str, str], trained: Collection[str]) -> dict[str, str]:
    pairs = [*synonyms.items(), *((second, first) for first, second in synonyms.items())]
    return {other: own for other, own in pairs if own in trained and other not in trained}
