"""Every match of a gazetteer's phrase, overlapping ones too, ignoring case."""

import polars as pl

from tawny.base.arrays import per_type
from tawny.features.knowledge import phrase_key

MAX_PHRASE_TOKENS = 20


def gazetteer_features(words: pl.DataFrame, gazetteer: pl.DataFrame) -> pl.DataFrame:
    """Each covered token gets the list's name, its place in the match, and the match's case."""
    if gazetteer.is_empty():
        return pl.DataFrame()
    token, first, stop = pl.col("token"), pl.col("first"), pl.col("stop")
    place = (
        pl.when(stop - first == 1)
        .then(pl.lit("U"))
        .when(token == first)
        .then(pl.lit("B"))
        .when(token == stop - 1)
        .then(pl.lit("L"))
        .otherwise(pl.lit("I"))
    )
    matches = _matches(words, gazetteer["phrase"])
    capitalised = words["capitalised"]
    names = (
        matches.with_columns(
            lists=gazetteer["lists"].gather(matches["entry"]),
            capitalised=capitalised.gather(matches["first"])
            & capitalised.gather(matches["stop"] - 1),
            token=pl.int_ranges(first, stop),
        )
        .explode("token")
        .explode("lists")
        .select(
            token,
            name=pl.concat_str(
                "lists",
                place,
                pl.when("capitalised").then(pl.lit("capitalised")),
                separator=" ",
                ignore_nulls=True,
            ),
        )
        .unique()
        .sort("token", "name")
        .group_by("token")
        .agg(pl.col("name").alias("gazetteer@-1..1"))
    )
    tokens = words.select(token=pl.int_range(pl.len()))
    return tokens.join(names, on="token", how="left", maintain_order="left").drop("token")


def _matches(words: pl.DataFrame, phrases: pl.Series) -> pl.DataFrame:
    """`first`, `stop` and `entry`. A candidate grows while some phrase starts with it."""

    def look_up(keys: pl.Series) -> pl.DataFrame:
        # A space sorts before all else in a key, so a key's extensions come straight after it.
        entry = phrases.search_sorted(keys).clip(upper_bound=len(phrases) - 1)
        found = phrases.gather(entry) == keys
        following = phrases.gather((entry + found).clip(upper_bound=len(phrases) - 1))
        grows = pl.select(pl.lit(following).str.starts_with(pl.lit(keys + " "))).to_series()
        return pl.DataFrame({"entry": entry, "found": found, "grows": grows})

    keys = per_type(words["word"], phrase_key)
    continues = ~words["opens"].shift(-1, fill_value=True)
    candidates = words.select(
        first=pl.int_range(pl.len()), stop=pl.int_range(pl.len()) + 1, key=keys
    )
    matches = []
    for _ in range(MAX_PHRASE_TOKENS):
        results = candidates.hstack(per_type(candidates["key"], look_up))
        matches.append(results.filter("found").select("first", "stop", "entry"))
        growing = results.filter(pl.col("grows") & continues.gather(results["stop"] - 1))
        if growing.is_empty():
            break
        candidates = growing.select(
            "first", pl.col("stop") + 1, key=growing["key"] + " " + keys.gather(growing["stop"])
        )
    return pl.concat(matches)
