"""Scores: `correct`, `predicted` and `gold` counts by `document` and `label`."""

import polars as pl

COUNTS = ("correct", "predicted", "gold")


def phrase_counts(gold: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """An entity is correct if its edges and its type all match, as in conlleval.

    Both tables have `document`, `first`, `stop` and `label`.
    """
    keys = ["document", "first", "stop", "label"]
    both = gold.select(*keys, gold=True).join(
        predicted.select(*keys, predicted=True), on=keys, how="full", coalesce=True
    )
    return (
        both.with_columns(correct=pl.col("gold") & pl.col("predicted"))
        .group_by("document", "label")
        .agg(pl.col(COUNTS).sum().cast(pl.Int64))
        .sort("document", "label")
    )


def token_counts(gold: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """Types compared token by token, ignoring the tokens outside entities on both sides."""

    def tokens(spans: pl.DataFrame) -> pl.DataFrame:
        spread = spans.with_columns(first=pl.int_ranges("first", "stop")).explode("first")
        return spread.with_columns(stop=pl.col("first") + 1)

    return phrase_counts(tokens(gold), tokens(predicted))


def ratios(counts: pl.DataFrame) -> dict[str, float]:
    """Percentages. A ratio over nothing is 0."""
    correct, predicted, gold = (int(counts[name].sum()) for name in COUNTS)
    return {
        "f1": 200 * correct / max(predicted + gold, 1),
        "precision": 100 * correct / max(predicted, 1),
        "recall": 100 * correct / max(gold, 1),
    }
