"""Array types, and look-ups that do their work once for each distinct string."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import polars as pl
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

Rows = TypeVar("Rows", pl.Series, pl.DataFrame)


def distinct(strings: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct strings in order of appearance, and each row's index among them."""
    encoded = pc.dictionary_encode(strings.rechunk().to_arrow(), null_encoding="encode")
    return pl.Series(strings.name, encoded.dictionary, pl.String), encoded.indices.to_numpy()


def per_type(strings: pl.Series, describe: Callable[[pl.Series], Rows]) -> Rows:
    """`describe(strings)`, computed on the distinct strings alone."""
    types, codes = distinct(strings)
    return describe(types).gather(codes)


def find(keys: pl.Series, queries: pl.Series) -> pl.Series:
    """Each query's index in the sorted `keys`, or null. Unlike a join, it never reads all keys."""

    def search(types: pl.Series) -> pl.Series:
        if keys.is_empty():
            return pl.Series(dtype=pl.UInt32).extend_constant(None, len(types))
        index = keys.search_sorted(types).clip(upper_bound=len(keys) - 1)
        return pl.select(pl.when(keys.gather(index) == types).then(index)).to_series()

    return per_type(queries, search)


def offsets_of(groups: Ints) -> Ints:
    """Where each run of equal values starts, followed by the length."""
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.append(starts, len(groups))


def ranges(first: Ints, stop: Ints) -> Ints:
    """`arange(first[i], stop[i])` for every i, joined."""
    lengths = stop - first
    return np.repeat(stop - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
