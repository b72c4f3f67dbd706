"""Context aggregation: a capitalised word sees the neighbours of all its mentions in the scope."""

import polars as pl

from tawny.features.words import neighbour

# The commonest neighbours alone are kept, or a word with n mentions would cost n² attributes.
MAX_POOLED = 12
PREFIX_BITS = 10

_GROUP = ["scope", "lower"]


def context_features(words: pl.DataFrame, paths: pl.DataFrame) -> pl.DataFrame:
    """`paths` has a column of bit paths for each clustering, and may have none."""
    neighbours = {
        f"near{offset:+}.{name}": neighbour(pl.col(column), offset)
        for name, column in {"lower": "masked", "shape": "shape"}.items()
        for offset in (-1, 1)
    } | {
        f"near{offset:+}.{name}": neighbour(pl.col(name).str.head(PREFIX_BITS), offset)
        for name in paths.columns
        for offset in (-2, -1, 1, 2)
    }
    mentions = words.with_columns(*paths).with_columns(**neighbours).filter("capitalised")
    pooled = _cases_seen(words)
    for column in neighbours:
        pooled = pooled.join(_pool(mentions, column), on=_GROUP, how="left")
    keys = words.select("scope", pl.when("capitalised").then("lower"))
    return keys.join(pooled, on=_GROUP, how="left", maintain_order="left").drop(_GROUP)


def _cases_seen(words: pl.DataFrame) -> pl.DataFrame:
    capitalised = pl.col("capitalised")
    mid_sentence = capitalised & ~pl.col("opens") & ~pl.col("headline")
    return words.group_by(_GROUP).agg(
        seen_mid_sentence=mid_sentence.any().cast(pl.String),
        seen_in_lower_case=(~capitalised).any().cast(pl.String),
    )


def _pool(mentions: pl.DataFrame, column: str) -> pl.DataFrame:
    """Each word's distinct neighbours, with values that shrink as they become more."""
    return (
        mentions.group_by(*_GROUP, name=column)
        .len()
        .drop_nulls()
        .sort("len", "name", descending=[True, False])
        .filter(pl.int_range(pl.len()).over(_GROUP) < MAX_POOLED)
        .with_columns(value=(1 / pl.len().over(_GROUP).sqrt()).cast(pl.Float32))
        .group_by(_GROUP)
        .agg(pl.struct("name", "value").alias(column))
    )
