"""Cutting a corpus at sentence ends: into the scopes of non-local features, and into folds."""

import numpy as np
import polars as pl

from tawny.base.arrays import Ints


def scopes(tokens: pl.DataFrame, window: int) -> pl.Series:
    """Each token's scope: its document, cut into even parts if it is longer than `window`."""
    length = pl.len().over("document").cast(pl.Int64)
    parts = (length + window - 1) // window
    sentence_start = pl.int_range(pl.len()).over("document") - pl.int_range(pl.len()).over(
        "sentence"
    )
    part = sentence_start * parts // length
    return tokens.select(scope=pl.struct("document", part=part).rle_id()).to_series()


def folds(tokens: pl.DataFrame, count: float) -> Ints:
    """Each token's fold. Folds are runs of whole documents, unless one would fill a fold alone."""
    position = pl.col("position")
    too_long = pl.len().over("document") * count > pl.len()
    middle = (
        pl.when(too_long)
        .then(position.mean().over("sentence"))
        .otherwise(position.mean().over("document"))
    )
    fold = tokens.with_row_index("position").select((middle + 0.5) * count / pl.len())
    return fold.to_series().to_numpy().astype(np.int64)
