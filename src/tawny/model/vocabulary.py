"""The attributes that a model has weights for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tawny.features.attributes import Reach, column_keys, readable
from tawny.runtime.arrays import Bools, Ints
from tawny.runtime.strings import Strings, scan

HISTORY = "history"  # the column whose attributes are tags, and which the decoder computes


class Vocabulary(NamedTuple):
    """Attributes in order of their columns. Each has a run of weight rows, one for each copy."""

    strings: Strings
    counts: dict[str, int]  # of attributes, by column
    tags: int

    @property
    def slots(self) -> int:
        """As in a lattice."""
        return self.tags + 2 if any(Reach.of(x).by_previous_tag for x in self.counts) else 1

    def copies(self) -> Ints:
        """Each attribute's number of rows."""
        by_column = [len(Reach.of(column).copies(self.tags)) for column in self.counts]
        return np.repeat(np.array(by_column, np.int64), self._sizes)

    def row_offsets(self) -> Ints:
        """Each attribute's first row, and then the number of rows."""
        return np.append(0, self.copies().cumsum())

    def keys(self) -> Ints:
        data, offsets = self.strings.data, self.strings.offsets
        parts = [
            scan(data[offsets[first] : offsets[stop]], prefix)[1]
            for prefix, (_, first, stop) in zip(column_keys(self.counts), self.runs(), strict=True)
        ]
        return np.concatenate([np.empty(0, np.uint64), *parts])

    def runs(self) -> Iterator[tuple[str, int, int]]:
        """Each column, with its first attribute and its stop."""
        first = 0
        for column, count in self.counts.items():
            yield column, first, first + count
            first += count

    def only(self, keep: Bools) -> "Vocabulary":
        counts = {column: int(keep[first:stop].sum()) for column, first, stop in self.runs()}
        return Vocabulary(self.strings.take(np.flatnonzero(keep)), counts, self.tags)

    def name(self, column: str, attribute: int, copy: int) -> str:
        offset, _ = Reach.of(column).copies(self.tags)[copy]
        return readable(column, offset, self.strings.at(attribute))

    @property
    def _sizes(self) -> Ints:
        return np.array(list(self.counts.values()), np.int64)
