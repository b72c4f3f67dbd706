"""Attributes, and the weight row of each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import polars as pl

from tawny.base.arrays import Bools

_WINDOW = re.compile(r"(?s)(.*)@(-?\d+)\.\.(-?\d+)")


def window_of(column: str) -> range:
    """The offsets from which a token sees this column."""
    match = _WINDOW.fullmatch(column)
    return range(int(match[2]), int(match[3]) + 1) if match else range(1)


def feature_columns(tables: Iterable[pl.DataFrame]) -> Iterator[pl.Series]:
    return (column for table in tables for column in table if column.name != "token")


def observations(column: pl.Series) -> pl.DataFrame:
    """A column of any kind as rows of `token`, `name` and `value`, in the order of the tokens."""
    rows = column.alias("name").to_frame().with_row_index("token").drop_nulls()
    if column.dtype == pl.List:
        rows = rows.explode("name").drop_nulls()
    if rows["name"].dtype == pl.Struct:
        return rows.unnest("name")
    return rows.with_columns(value=pl.lit(1.0, pl.Float32))


@dataclass(frozen=True)
class Vocabulary:
    """Each column's names, sorted. A name has one row for each offset of its column's window."""

    names: dict[str, pl.Series]

    @classmethod
    def of(cls, tables: Iterable[pl.DataFrame], training: Bools) -> "Vocabulary":
        return cls(
            {
                column.name: observations(column.filter(training))["name"].unique().sort()
                for column in feature_columns(tables)
            }
        )

    @cached_property
    def first_row(self) -> dict[str, int]:
        return dict(zip(self.names, accumulate(self._row_counts, initial=0), strict=False))

    def __len__(self) -> int:
        return sum(self._row_counts)

    @property
    def _row_counts(self) -> list[int]:
        return [len(names) * len(window_of(column)) for column, names in self.names.items()]
