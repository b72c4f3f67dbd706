"""Decoded spans as tables."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.corpus.span_tags import span_array, span_frame
from tawny.decoding.decode import Decoded, Reading
from tawny.features.family import Entities

_SPAN = {"first": pl.Int64(), "stop": pl.Int64(), "label": pl.String()}
_SPANS = pl.Schema(_SPAN | {"confidence": pl.Float64()})
_ALTERNATIVES = pl.Schema(
    {
        "first": pl.Int64(),  # the sentence's tokens
        "stop": pl.Int64(),
        "rank": pl.Int64(),
        "probability": pl.Float64(),
        "spans": pl.List(pl.Struct(_SPAN)),  # counted from the sentence's first token
    }
)


class Predictions(NamedTuple):
    spans: pl.DataFrame
    alternatives: pl.DataFrame  # each sentence's n best sequences, when more than one is asked for

    def rounded(self) -> "Predictions":
        """Without the last digits, which differ between machines."""
        return Predictions(*(x.with_columns(pl.col(pl.Float64).round(6)) for x in self))

    @classmethod
    def of(cls, parts: Iterable[tuple[int, Decoded]], types: Sequence[str]) -> "Predictions":
        """From what was decoded of some stretches of tokens, each with its first token."""
        tables, alternatives = [_SPANS.to_frame()], [_ALTERNATIVES.to_frame()]
        for at, (spans, confidences, readings) in sorted(parts, key=lambda part: part[0]):
            sure = pl.lit(None, pl.Float64) if confidences is None else pl.Series(confidences)
            moved = span_frame(spans + np.array([at, at, 0]), types)
            tables.append(moved.with_columns(confidence=sure))
            if readings:
                table = _alternatives(readings, types)
                alternatives.append(table.with_columns(pl.col("first", "stop") + at))
        return cls(pl.concat(tables).rechunk(), pl.concat(alternatives).rechunk())


def _alternatives(readings: Sequence[Reading], types: Sequence[str]) -> pl.DataFrame:
    *columns, spans = zip(*readings, strict=True)
    table = pl.DataFrame(dict(zip(_ALTERNATIVES, columns, strict=False))).with_row_index("row")
    rows = np.arange(len(spans), dtype=np.uint32).repeat(list(map(len, spans)))
    every = span_frame(np.concatenate(spans), types).select(spans=pl.struct(*_SPAN), row=rows)
    table = table.join(every.group_by("row").all(), "row", "left", maintain_order="left")
    return table.drop("row").with_columns(pl.col("spans").fill_null([])).cast(_ALTERNATIVES)


def entities_of(spans: pl.DataFrame) -> Entities:
    types = tuple(sorted(spans["label"].unique()))
    return Entities(span_array(spans, types), types)
