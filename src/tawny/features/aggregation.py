"""Prediction aggregation: how stage one labelled the other mentions in the scope, ignoring case."""

import numpy as np
import polars as pl

from tawny.base.arrays import ranges
from tawny.features.words import neighbour

# Longer parts of an entity are not looked for, which keeps the cost linear in its length.
MAX_CONTAINED_TOKENS = 5
OUTSIDE = "O"

_GROUP = ["scope", "key"]


def aggregation_features(words: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """`predicted` has the `first`, `stop` and `label` of stage one's spans."""
    tokens = _labelled_tokens(words, predicted)
    mentions = tokens.group_by("mention", maintain_order=True).agg(
        pl.col("scope", "label", "before").first(),
        pl.col("after").last(),
        key=pl.col("key").str.join(" "),
    )
    entities = pl.col("label") != OUTSIDE
    slots = mentions.with_columns(key=pl.when(entities).then(pl.format("{} {}", "before", "after")))
    per_mention = [
        _votes("entity", mentions, mentions, own_vote=True),
        _votes("container", mentions, _entity_parts(tokens.filter(entities)), own_vote=False),
        _votes("slot", slots, slots.filter(entities), own_vote=True),
    ]
    return pl.concat(
        [
            _votes("token", tokens, tokens, own_vote=True),
            *(table.gather(tokens["mention"]) for table in per_mention),
        ],
        how="horizontal",
    )


def _labelled_tokens(words: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """A mention is a predicted entity, or a single token outside all of them."""
    first, stop = predicted["first"].to_numpy(), predicted["stop"].to_numpy()
    span = np.full(len(words), len(predicted))
    span[ranges(first, stop)] = np.repeat(np.arange(len(predicted)), stop - first)
    starts_mention = np.ones(len(words), bool)
    starts_mention[ranges(first + 1, stop)] = False
    return words.select(
        "scope",
        key="lower",
        before=neighbour(pl.col("shape"), -1),
        after=neighbour(pl.col("shape"), 1),
        label=pl.concat([predicted["label"], pl.Series([OUTSIDE])]).gather(span),
        mention=np.cumsum(starts_mention) - 1,
    )


def _entity_parts(tokens: pl.DataFrame) -> pl.DataFrame:
    """The strings that each entity strictly contains, once each, with the entity's label."""
    key, mention = pl.col("key"), pl.col("mention")
    tokens = tokens.with_columns(length=pl.len().over("mention"))
    parts = [
        tokens.with_columns(
            key=pl.concat_str([key.shift(-k) for k in range(size)], separator=" ")
        ).filter(mention.shift(1 - size) == mention, pl.col("length") > size)
        for size in range(1, MAX_CONTAINED_TOKENS + 1)
    ]
    return pl.concat(parts).unique(["mention", "key"])


def _votes(name: str, askers: pl.DataFrame, voters: pl.DataFrame, own_vote: bool) -> pl.DataFrame:
    """For each asker, the share of each label among the voters of its key, and the majority."""
    votes = voters.group_by(*_GROUP, name="label").agg(count=pl.len().cast(pl.Int64))
    asker, count = [*_GROUP, "label"], pl.col("count")
    if own_vote:
        count -= (pl.col("name") == pl.col("label")).cast(pl.Int64)
    answers = (
        askers.select(asker)
        .unique()
        .join(votes, on=_GROUP)
        .with_columns(count)
        .filter(pl.col("count") > 0)
        .sort("count", "name", descending=[True, False])
        .with_columns(value=(pl.col("count") / pl.sum("count").over(asker)).cast(pl.Float32))
        .group_by(asker)
        .agg(
            pl.struct("name", "value").alias(f"{name}_share"),
            pl.first("name").alias(f"{name}_majority"),
        )
    )
    return (
        askers.select(asker).join(answers, on=asker, how="left", maintain_order="left").drop(asker)
    )
