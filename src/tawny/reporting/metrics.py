"""The contents of `metrics.json`."""

from typing import Any

import polars as pl

from tawny.scoring.counts import phrase_counts, ratios, token_counts
from tawny.scoring.splits import Comparison, SplitKey


def split_metrics(key: SplitKey, final: pl.DataFrame, stage_one: pl.DataFrame) -> dict[str, Any]:
    """The final predictions' figures, with stage one's in the same form beside them."""
    return _levels(key.compare(final)) | {"stage_one": _levels(key.compare(stage_one))}


def _levels(comparison: Comparison) -> dict[str, Any]:
    return _figures(phrase_counts(*comparison)) | {"token": _figures(token_counts(*comparison))}


def _figures(counts: pl.DataFrame) -> dict[str, Any]:
    labels = sorted(counts["label"].unique())
    return _rounded(counts) | {"types": {x: _rounded(counts.filter(label=x)) for x in labels}}


def _rounded(counts: pl.DataFrame) -> dict[str, Any]:
    return {name: round(value, 2) for name, value in ratios(counts).items()}
