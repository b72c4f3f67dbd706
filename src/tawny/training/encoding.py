"""From batches of attributes to a vocabulary and a design.

Equal lists become one, so the result is the same whether the batches come from the extractor, which
shares lists, or from Parquet, which does not.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tawny.features.attributes import Attributes, Reach
from tawny.features.axes import Block, as_attributes
from tawny.io.console import log
from tawny.model.vocabulary import Vocabulary
from tawny.runtime.arrays import Bools, Floats, Ints, ranges
from tawny.runtime.hashing import groups, hashed
from tawny.runtime.memory import release_freed_memory
from tawny.runtime.simd import LANES
from tawny.runtime.strings import Strings
from tawny.runtime.threads import in_order
from tawny.training.design import Design

LONG_LIST = 30  # entries


class _Source(NamedTuple):
    """One batch's columns of one reach, as distinct lists of distinct attributes."""

    reach: Reach
    codes: Ints  # [T]: each token's list; after `_Lists.add`, counted through all the batches
    list_keys: Ints
    sizes: Ints  # of each list
    entries: Ints  # each entry's attribute
    values: Floats
    keys: Ints  # of each attribute


class _Found(NamedTuple):
    """The attributes that one source's training tokens have."""

    keys: Ints
    counts: Ints
    columns: list[str]
    column_codes: Ints
    strings: Strings


class _Lists:
    """One source's lists so far. Long ones, such as a word's vector, are kept only once."""

    def __init__(self) -> None:
        self._count, self._keys = 0, np.empty(0, np.uint64)

    def add(self, source: _Source) -> _Source:
        """Without the lists that an earlier batch has."""
        known, keys, sizes = self._count, source.list_keys, source.sizes
        source = source._replace(list_keys=keys[:0].copy())
        if known > len(self._keys) or (not known and sizes.mean() < LONG_LIST):
            self._count += len(sizes)
            return source._replace(codes=source.codes + np.int32(known))
        self._keys = np.concatenate([self._keys, keys])
        first, numbers = groups(self._keys)
        self._keys, self._count = self._keys[first], len(first)
        is_new = (numbers[known:] >= known).repeat(sizes)
        return source._replace(
            codes=numbers[known:][source.codes],
            sizes=sizes[numbers[known:] >= known],
            entries=source.entries[is_new],
            values=source.values[is_new],
        )


def encode(
    batches: Iterable[Sequence[Block]],
    sentence: Ints,
    is_training: Bools,
    tags: int,
    most_rows: int,
    threads: int,
) -> tuple[Vocabulary, Design]:
    """The vocabulary is that of the training tokens."""

    def marked() -> Iterator[tuple[Sequence[Block], Bools]]:
        first = 0
        for batch in batches:
            yield batch, is_training[first : first + len(batch[0].codes)]
            first += len(batch[0].codes)

    release_freed_memory()
    sources, found, lists = [], [], defaultdict[int, _Lists](_Lists)
    for pairs in in_order(lambda item: list(_sources(*item)), marked(), threads):
        sources.append([lists[s].add(source) for s, (source, _) in enumerate(pairs)])
        found += [attributes for _, attributes in pairs]
    vocabulary = _vocabulary(found, tags, most_rows)
    del found, pairs, lists
    release_freed_memory()
    design = _design(sources, sentence, vocabulary)
    release_freed_memory()
    return vocabulary, design


def _sources(batch: Sequence[Block], is_training: Bools) -> Iterator[tuple[_Source, _Found]]:
    for attributes in map(as_attributes, batch):
        keys = attributes.keys()
        reaches = [Reach.of(name) for name in attributes.columns.names]
        for reach in dict.fromkeys(reaches):
            chosen = np.array([n for n, other in enumerate(reaches) if other == reach])
            yield _source(attributes, keys.take(chosen, axis=1), reach, chosen, is_training)


def _source(
    attributes: Attributes, keys: Ints, reach: Reach, chosen: Ints, is_training: Bools
) -> tuple[_Source, _Found]:
    present = keys != 0
    keys, values = keys[present], np.broadcast_to(attributes.values[:, chosen], keys.shape)[present]
    offsets = np.append(0, np.count_nonzero(present, axis=1).cumsum())[attributes.offsets]

    list_keys = _list_keys(keys, values, offsets)
    first, codes = groups(list_keys[attributes.codes])
    lists = attributes.codes[first]
    kept, sizes = ranges(offsets[lists], offsets[lists + 1]), offsets[lists + 1] - offsets[lists]
    first_entries, entries = groups(keys[kept])
    distinct = kept[first_entries]
    source = _Source(
        reach,
        codes,
        list_keys[lists],
        sizes.astype(np.int32),
        entries,
        values[kept],
        keys[distinct],
    )

    uses = np.bincount(codes[is_training], minlength=len(lists))
    counts = np.bincount(entries, uses.repeat(sizes), len(distinct)).astype(np.int32)
    seen = distinct[counts > 0]
    rows, columns = np.divmod(np.flatnonzero(present)[seen], len(chosen))
    names = [attributes.columns.names[n] for n in chosen]
    strings = attributes.strings.take(rows, chosen[columns])
    return source, _Found(keys[seen], counts[counts > 0], names, columns.astype(np.int16), strings)


def _list_keys(keys: Ints, values: Floats, offsets: Ints) -> Ints:
    """A hash of each list's attributes, with their values and their order."""
    position = (np.arange(len(keys)) - offsets[:-1].repeat(np.diff(offsets))).view(np.uint64)
    factors = position << np.uint64(33) | values.view(np.uint32).astype(np.uint64) << np.uint64(1)
    sums = np.zeros(len(keys) + 1, np.uint64)
    np.cumsum((keys ^ keys >> np.uint64(31)) * (factors | np.uint64(1)), out=sums[1:])
    return np.diff(sums[offsets])


def _vocabulary(found: Sequence[_Found], tags: int, most_rows: int) -> Vocabulary:
    """Attributes in order of their columns, and then of their appearance."""
    names = list(dict.fromkeys(name for part in found for name in part.columns))
    first, codes = groups(np.concatenate([part.keys for part in found]))
    counts = np.bincount(codes, np.concatenate([part.counts for part in found])).astype(np.int64)
    columns = np.concatenate(
        [np.array([*map(names.index, x.columns)], np.int16)[x.column_codes] for x in found]
    )[first]
    copies = np.array([len(Reach.of(name).copies(tags)) for name in names])[columns]
    # The rows that each lower limit on an attribute's count would leave.
    rows_from_count = np.bincount(counts, copies)[::-1].cumsum()[::-1]
    min_count = int(np.count_nonzero(rows_from_count > most_rows))
    if min_count:
        log.info("Attributes seen under %d times are left out (model.attributes).", min_count)
    (kept,) = (counts >= min_count).nonzero()
    kept = kept[np.argsort(columns[kept], kind="stable")]
    strings = Strings.concatenate([part.strings for part in found]).take(first[kept])
    sizes = np.bincount(columns[kept], minlength=len(names)).tolist()
    return Vocabulary(strings, dict(zip(names, sizes, strict=True)), tags)


def _design(batches: list[list[_Source]], sentence: Ints, vocabulary: Vocabulary) -> Design:
    """The batches are emptied on the way, so that the entries are never held twice."""
    copies = [source.reach.copies(vocabulary.tags) for source in batches[0]]
    table, first_rows = hashed(vocabulary.keys())[1], vocabulary.row_offsets().astype(np.int32)
    first_rows[-1] = -1  # for an attribute that the table lacks
    size = LANES + sum(len(source.entries) for batch in batches for source in batch)
    rows, values = np.zeros(size, np.int32), np.zeros(size, np.float32)
    offsets = np.zeros(sum(len(x.sizes) for batch in batches for x in batch) + 1, np.int64)
    codes, bounds = (
        np.empty((len(sentence), len(copies)), np.int32),
        np.zeros(len(sentence) + 1, np.int64),
    )
    # Where each source's lists stand in the design.
    places = [np.empty(sum(len(x[s].sizes) for x in batches), np.int32) for s in range(len(copies))]
    placed, token, lists, entries = [0] * len(copies), 0, 0, 0
    while batches:
        batch = batches.pop(0)
        stop = token + len(batch[0].codes)
        for s, source in enumerate(batch):
            own = first_rows[table.find(source.keys)][source.entries]
            is_known = own >= 0
            ends = np.append(0, is_known.cumsum())[np.append(0, source.sizes.cumsum())]
            rows[entries : entries + ends[-1]] = own[is_known]
            values[entries : entries + ends[-1]] = source.values[is_known]
            offsets[lists : lists + len(ends)] = entries + ends
            places[s][placed[s] :][: len(source.sizes)] = lists + np.arange(len(source.sizes))
            placed[s] += len(source.sizes)
            codes[token:stop, s] = chosen = places[s][source.codes]
            bounds[token + 1 : stop + 1] += (offsets[chosen + 1] - offsets[chosen]) * len(copies[s])
            lists, entries = lists + len(source.sizes), entries + ends[-1]
        token = stop
    visits = sorted(
        (slot, s, offset, copy)
        for s, own in enumerate(copies)
        for copy, (offset, slot) in enumerate(own)
    )
    slots, table_of_visits = np.array(visits)[:, 0], np.array(visits)[:, 1:].copy()
    slot_offsets = slots.searchsorted(np.arange(vocabulary.slots + 1))
    return Design(
        codes,
        sentence,
        bounds.cumsum(),
        offsets,
        rows[: entries + LANES],
        values[: entries + LANES],
        table_of_visits,
        slot_offsets,
    )
