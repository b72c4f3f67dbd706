"""Templates: attributes that join the strings of some fields, near a token."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tawny.features.attributes import Attributes, Column, Columns
from tawny.features.fields import Field, Part
from tawny.features.words import Constants, Words
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Ints
from tawny.runtime.jit import kernel, leaf_kernel


class Template(NamedTuple):
    """A token has the attribute unless one of the parts, or `where`, is none there."""

    name: str
    parts: Sequence[Field | Part | str]
    window: tuple[int, int] | None = None  # the offsets at which other tokens see it
    where: Field | None = None
    value: float = 1.0
    separator: str = " "

    @property
    def column(self) -> str:
        return "{}@{}..{}".format(self.name, *self.window) if self.window else self.name

    @property
    def pieces(self) -> list[Part | str]:
        """All that is joined. `where` is a flag, so it adds no text, and can end the work early."""
        pieces: list[Part | str] = []
        for part in self.parts:
            if pieces and self.separator:
                pieces.append(self.separator)
            pieces.append(part.at(0) if isinstance(part, Field) else part)
        return [self.where.at(0), *pieces] if self.where else pieces

    @property
    def fields(self) -> list[Field]:
        return [piece.field for piece in self.pieces if isinstance(piece, Part)]

    @property
    def by_type(self) -> bool:
        parts = (piece for piece in self.pieces if isinstance(piece, Part))
        return all(part.field.by_type and not part.offset for part in parts)

    def gloss(self, column: str, string: str) -> str:
        """Codes hold no spaces, and come after any part that might."""
        fields = [x.field if isinstance(x, Part) else x for x in self.parts]
        named = zip(reversed(fields), reversed(string.split(" ")), strict=False)
        glosses = [field.gloss(name) for field, name in named if isinstance(field, Field)]
        return " | ".join(filter(None, reversed(glosses)))


class Templates:
    """Many templates, evaluated together."""

    def __init__(
        self, templates: Sequence[Template], constants: Constants, exclusive: bool = False
    ) -> None:
        names = [template.column for template in templates]
        self.columns = Columns((_column(x, names.count(x.column)) for x in templates), exclusive)
        self._values = np.array([[template.value for template in templates]], np.float32)
        self._pieces = [piece for template in templates for piece in template.pieces]
        self._cuts = np.cumsum([0, *(len(template.pieces) for template in templates)])
        self._flags = list(dict.fromkeys(x.where for x in templates if x.where))
        edges: list[int] = []
        self._table = np.zeros((len(self._pieces), 3), np.int64)
        for n, piece in enumerate(self._pieces):
            if isinstance(piece, str):
                self._table[n] = -1, 0, len(edges)
                edges += constants.ids([piece])
            else:
                reach = abs(piece.offset)
                self._table[n] = 0, piece.offset, len(edges) + reach
                edges += constants.ids(map(piece.edge, range(-reach, reach + 1)))
        self._edges = np.array(edges, np.int32)

    def bind(self, rows: Mapping[Field, int]) -> None:
        """Note each field's row in `Words.values`."""
        self._table[:, 0] = [-1 if isinstance(x, str) else rows[x.field] for x in self._pieces]
        self._flag_rows = np.array([rows[flag] for flag in self._flags], np.int64)

    def flagged(self, words: Words) -> tuple[Ints, Ints]:
        """As `evaluate` takes them, if every template has a `where`. Most tokens meet none of
        those, and share one list."""
        return _flagged(words.values, self._flag_rows)

    def evaluate(self, words: Words, tokens: Ints, codes: Ints) -> Attributes:
        """A list for each of the `tokens`. Token t has that of tokens[codes[t]]."""
        parts = np.empty((len(tokens), len(self._table)), np.int32)
        offsets = words.tokens.sentence_offsets
        _gather(
            words.values,
            words.sentence,
            offsets,
            tokens,
            self._table,
            self._cuts,
            self._edges,
            parts,
        )
        strings, lists = words.grid(parts, self._cuts), np.arange(len(tokens) + 1)
        return Attributes(self.columns, strings, self._values, lists, codes)


def _column(template: Template, namesakes: int) -> Column:
    if template.value != 1:
        return Column(template.column, "valued")
    return Column(template.column, "list" if namesakes > 1 else "single")


@kernel
def _flagged(values: Ints, flags: Ints) -> tuple[Ints, Ints]:
    tokens, codes = empty(values.shape[1], np.int32), empty(values.shape[1], np.int32)
    count, unflagged = 0, -1
    for t in range(len(codes)):
        is_flagged = False
        for flag in flags:
            is_flagged |= values[flag, t] >= 0
        if is_flagged or unflagged < 0:
            unflagged = unflagged if is_flagged else count
            tokens[count], codes[t] = t, count
            count += 1
        else:
            codes[t] = unflagged
    return tokens[:count], codes


@leaf_kernel
def _gather(
    values: Ints,
    sentence: Ints,
    sentence_offsets: Ints,
    tokens: Ints,
    pieces: Ints,
    cuts: Ints,
    edges: Ints,
    parts: Ints,
) -> None:
    """parts[n, p] is the string of piece p at tokens[n], as in a Grid.

    A piece is a field (-1 for a literal), an offset, and the middle of its run of `edges`.
    """
    for n in range(len(tokens)):
        t = tokens[n]
        first, last = sentence_offsets[sentence[t]], sentence_offsets[sentence[t] + 1] - 1
        for c in range(len(cuts) - 1):
            for p in range(np.uint64(cuts[c]), np.uint64(cuts[c + 1])):
                field, source = pieces[p, 0], t + pieces[p, 1]
                if field >= 0 and first <= source <= last:
                    part = values[np.uint64(field), np.uint64(source)]
                else:
                    beyond = source - first if source < first else max(source - last, 0)
                    part = edges[np.uint64(pieces[p, 2] + beyond)]
                parts[n, p] = part
                if part < 0:
                    break
