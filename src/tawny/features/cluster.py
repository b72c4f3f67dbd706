"""Features from unlabeled text: Brown path prefixes, and how often a word is capitalised."""

from collections.abc import Sequence

import polars as pl

from tawny.base.arrays import find, per_type
from tawny.features.knowledge import Knowledge

_SHARE_STEPS = 5


def cluster_paths(words: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Each token's path in each clustering, looked up in its true spelling."""
    row = find(knowledge.clusters["word"], _true_spelling(words, knowledge))
    return knowledge.clusters.gather(row).drop("word")


def cluster_features(
    words: pl.DataFrame, paths: pl.DataFrame, knowledge: Knowledge, prefix_bits: Sequence[int]
) -> pl.DataFrame:
    def capitalised(types: pl.Series) -> pl.Series:
        share = knowledge.cases["capitalised"].gather(find(knowledge.cases["lower"], types))
        return (share * _SHARE_STEPS).round().cast(pl.Int8).cast(pl.String).fill_null("unknown")

    share = per_type(words["lower"], capitalised)
    return words.select(
        *(
            bits.str.head(length).alias(f"{bits.name}.{length}@-2..2")
            for bits in paths
            for length in sorted(set(prefix_bits))
        ),
        pl.concat_str(share, "shape", separator=" ").alias("usual_case@-1..1"),
    )


def _true_spelling(words: pl.DataFrame, knowledge: Knowledge) -> pl.Series:
    """Words in capitals as the scope spells them elsewhere, or else as the unlabeled text does."""
    word, headline = pl.col("word"), pl.col("headline")
    elsewhere = (
        words.filter(~headline & pl.col("has_small"))
        .sort("opens", maintain_order=True)
        .unique(["scope", "lower"], keep="first")
        .select("scope", "lower", elsewhere="word")
    )
    usual = knowledge.cases["spelling"].gather(find(knowledge.cases["lower"], words["lower"]))
    unknown = find(knowledge.clusters["word"], words["word"]).is_null()
    shouted = pl.col("capitalised") & ~pl.col("has_small") & (headline | unknown)
    return (
        words.join(elsewhere, on=["scope", "lower"], how="left", maintain_order="left")
        .select(pl.when(shouted).then(pl.coalesce("elsewhere", usual, word)).otherwise(word))
        .to_series()
    )
