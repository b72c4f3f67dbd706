"""A batch of tokens with the value of every field, in a few calls however many fields there are."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from tawny.corpus.tokens import Tokens
from tawny.features.fields import Cell, Derived, Field, Lookup, Spelling
from tawny.features.lexicon import NONE, Lexicon
from tawny.io.errors import TawnyError
from tawny.knowledge.lookup import Knowledge, Table
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Ints
from tawny.runtime.hashing import empty_slots, insert
from tawny.runtime.jit import kernel, leaf_kernel
from tawny.runtime.strings import EMPTY_KEY, OTHER, Grid, Strings, scan, terminated

EMPTY = OTHER  # the id of ""
_TOKENS_AT_ONCE = 64


class Constants:
    """The strings that come from no token. Their ids are from OTHER on."""

    def __init__(self) -> None:
        self._ids = {"": EMPTY}

    def ids(self, strings: Iterable[str | None]) -> list[int]:
        known = self._ids
        return [-1 if x is None else known.setdefault(x, OTHER + len(known)) for x in strings]

    def strings(self) -> Strings:
        return Strings.of(self._ids)


class _Lookups(NamedTuple):
    """All the Lookups of one row field."""

    row: Field
    ids: Ints  # [rows + 1, fields], less OTHER; the last row is for a row of -1


class FieldPlan:
    """How to compute some fields and those that they need. Each is a row of `Words.values`.

    Add any other strings to `constants` first.
    """

    def __init__(self, fields: Iterable[Field], knowledge: Knowledge, constants: Constants) -> None:
        ordered = _with_needs(fields)
        spellings = [field for field in ordered if isinstance(field, Spelling)]
        self.cells = [field for field in ordered if isinstance(field, Cell)]
        self.index: dict[Field, int] = {f: n for n, f in enumerate([*spellings, *self.cells])}
        self.steps: list[tuple[int, Derived | _Lookups]] = []
        for field in ordered:
            if isinstance(field, Derived):
                self._add_step(field, [field])
            if lookups := [x for x in ordered if isinstance(x, Lookup) and x.row == field]:
                self._add_step(_Lookups(field, _lookup_table(lookups, constants)), lookups)
        self.spellings = len(spellings)
        self.lexicon = Lexicon([field.describe for field in spellings])
        self.knowledge, self.constants = knowledge, constants.strings()

    def _add_step(self, step: Derived | _Lookups, fields: Sequence[Field]) -> None:
        self.steps.append((len(self.index), step))
        for field in fields:
            self.index[field] = len(self.index)


class Words:
    """Equal spellings and cells have equal ids, so ids can be compared in place of strings."""

    def __init__(self, tokens: Tokens, plan: FieldPlan) -> None:
        self.tokens, self.knowledge, self.constants = tokens, plan.knowledge, plan.constants
        self._index = plan.index
        self.values = np.empty((len(plan.index), tokens.size), np.int32)
        self.sentence = _runs(tokens.sentence_offsets)  # each token's
        self.scope = _runs(tokens.scope_offsets)
        self._spell(plan)
        for first, step in plan.steps:
            if isinstance(step, Derived):
                self.values[first] = step.compute(self)
            else:
                _spread(step.ids, OTHER, self[step.row], self.values, first)

    def __getitem__(self, field: Field) -> Ints:
        return self.values[self._index[field]]

    def rows_of(self, fields: Iterable[Field]) -> Ints:
        """Where the fields are in `values`, for a kernel that reads many."""
        return np.array([self._index[field] for field in fields])

    def find(self, table: Table, field: Spelling) -> Ints:
        """Each token's row in a table, or -1, by a spelling that every token has."""
        return table.index.find(self.strings.keys().take(self[field]))

    def grid(self, parts: Ints, cuts: Ints) -> Grid:
        """For parts that are the ids of fields and of constants."""
        return Grid(self.strings, self.constants, parts, cuts)

    def _spell(self, plan: FieldPlan) -> None:
        """Set the spellings and the cells, and gather their strings."""
        types, cells = self.tokens.words, self.tokens.cells
        records = plan.lexicon.records(types.strings) if plan.spellings else []
        for cell in plan.cells:
            if cell.column not in cells:
                raise TawnyError(
                    f"the features read column {cell.column} (the token is column 0), but in this "
                    "input that is the tag or is missing; give column files that have it"
                )
            records.append(terminated(cells[cell.column].strings))
        data = np.frombuffer(bytearray().join(records), np.uint8)
        offsets, keys, ids = _number_strings(data)
        self.strings = Strings(data, offsets, keys)

        start = len(types.strings) * plan.spellings
        _spread(ids[:start].reshape(len(types.strings), -1), 0, types.codes, self.values, 0)
        for row, cell in enumerate(plan.cells, start=plan.spellings):
            self.values[row] = ids[start + cells[cell.column].codes]
            start += len(cells[cell.column].strings)


def _with_needs(fields: Iterable[Field]) -> list[Field]:
    """Each field after those that it needs."""
    needs: dict[Field, Sequence[Field]] = {}
    waiting = list(fields)
    for field in waiting:
        if field not in needs:
            needs[field] = field.needs
            waiting += field.needs
    return list(TopologicalSorter(needs).static_order())


def _lookup_table(lookups: Sequence[Lookup], constants: Constants) -> Ints:
    ids = [np.maximum(np.array(constants.ids([*x.names, x.missing])) - OTHER, -1) for x in lookups]
    kind = np.int16 if max(map(np.max, ids)) < 2**15 else np.int32
    columns = [
        own.astype(kind) if x.codes is None else own.astype(kind).take(np.append(x.codes, -1))
        for x, own in zip(lookups, ids, strict=True)
    ]
    return np.column_stack(columns)


@kernel
def _runs(offsets: Ints) -> Ints:
    runs = empty(offsets[len(offsets) - 1], np.int32)
    for run in range(len(offsets) - 1):
        for t in range(offsets[run], offsets[run + 1]):
            runs[t] = run
    return runs


@kernel
def _number_strings(data: Ints) -> tuple[Ints, Ints, Ints]:
    """Each string's offset and key, and its id: the first string equal to it, or -1 for NONE."""
    offsets, keys = scan(data, EMPTY_KEY)
    first, ids = empty(len(keys), np.int32), empty(len(keys), np.int32)
    insert(keys, empty_slots(len(keys)), first, ids)
    for n in range(len(keys)):
        ids[n] = -1 if data[offsets[n]] == NONE else first[ids[n]]
    return offsets, keys, ids


@leaf_kernel
def _spread(table: Ints, base: int, rows: Ints, values: Ints, first: int) -> None:
    """values[first + f, t] = base + table[rows[t], f], or -1 where the table has that."""
    for start in range(0, len(rows), _TOKENS_AT_ONCE):
        stop = start + _TOKENS_AT_ONCE if start + _TOKENS_AT_ONCE < len(rows) else len(rows)
        for f in range(table.shape[1]):
            for t in range(np.uint64(start), np.uint64(stop)):
                found = table[rows[t], f]
                values[np.uint64(first + f), t] = base + found if found >= 0 else -1
