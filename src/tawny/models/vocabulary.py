"""Attributes, and the weight row of each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import polars as pl

from tawny.features.columns import BY_PREVIOUS_TAG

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
    """Each column's names, sorted. A name has a row for each offset, or for each previous tag."""

    names: dict[str, pl.Series]
    tags: int

    @classmethod
    def of(cls, tables: Iterable[pl.DataFrame], tags: int) -> "Vocabulary":
        columns = feature_columns(tables)
        return cls({c.name: observations(c)["name"].unique().sort() for c in columns}, tags)

    @cached_property
    def first_row(self) -> dict[str, int]:
        return dict(zip(self.names, accumulate(self._row_counts, initial=0), strict=False))

    @property
    def slots(self) -> int:
        return self.tags + 2 if any(map(self.is_paired, self.names)) else 1

    @staticmethod
    def is_paired(column: str) -> bool:
        return column.endswith(BY_PREVIOUS_TAG)

    def copies(self, column: str) -> int:
        return self.tags + 1 if self.is_paired(column) else len(window_of(column))

    def attribute(self, row: int) -> str:
        """A row's readable name, such as `lower@-1=in`."""
        column = next(c for c, first in reversed(self.first_row.items()) if first <= row)
        index, copy = divmod(row - self.first_row[column], self.copies(column))
        window, offset = _WINDOW.fullmatch(column), window_of(column).start + copy
        heading = window[1] + (f"@{offset:+}" if offset else "") if window else column
        return f"{heading}={self.names[column][index]}"

    def __len__(self) -> int:
        return sum(self._row_counts)

    @property
    def _row_counts(self) -> list[int]:
        return [len(names) * self.copies(column) for column, names in self.names.items()]
