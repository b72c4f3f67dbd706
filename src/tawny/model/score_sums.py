"""The kernels that add attributes' weights to tokens' scores.

Tokens that share a list of attributes, or a vector, share its sum.
"""

from typing import NamedTuple

import numpy as np

from tawny.model.weights import Weights, add_weights
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Array, Bools, Floats, Ints
from tawny.runtime.hashing import home_slot, slot_of
from tawny.runtime.jit import kernel, leaf_kernel
from tawny.runtime.simd import CACHE_LINE, add_row, add_rows, prefetch
from tawny.runtime.strings import grid_keys

_AHEAD = 24  # Memory is asked for this many steps before it is read.
_VECTORS_KEPT = 8192  # a power of two
_LISTS_AT_ONCE = 256  # so that their keys and sums stay in the processor's cache


@kernel
def add_vectors(scores: Floats, vectors: Ints, codes: Ints, axes: Floats) -> None:
    """The scores of recent vectors are kept, by the low bits of their codes."""
    size, slots = vectors.shape[1], len(scores) // len(codes)
    rows, steps = empty(size, np.int32), empty(size, np.float32)
    room = _VECTORS_KEPT if len(codes) > _VECTORS_KEPT else 1
    totals, owners = empty((room, axes.shape[1]), np.float32), empty(room, np.int32)
    for line in range(room):
        owners[line] = -1
    for t in range(-_AHEAD, len(codes)):
        for k in range(0, size + CACHE_LINE if t + _AHEAD < len(codes) else 0, CACHE_LINE):
            prefetch(vectors, np.int64(codes[t + _AHEAD]) * size + k)
        if t < 0 or codes[t] < 0:
            continue
        code, line = codes[t], codes[t] & (room - 1)
        if owners[line] != code:
            owners[line] = code
            for axis in range(size):
                step = vectors[code, axis]
                rows[axis], steps[axis] = 2 * axis + (step < 0), abs(step)
            for j in range(axes.shape[1]):
                totals[line, j] = 0.0
            add_rows(totals, line, axes, rows, steps)
        add_row(scores, t * slots, totals, line, np.float32(1))


@kernel
def add_attributes(
    scores: Floats,
    sentence: Ints,
    own_keys: Ints,
    own_offsets: Ints,
    other_keys: Ints,
    other_offsets: Ints,
    parts: Ints,
    cuts: Ints,
    values: Floats,
    offsets: Ints,
    codes: Ints,
    prefixes: Ints,
    exclusive: bool,
    places: Ints,
    copies: Ints,
    known: Ints,
    slots: Ints,
    first_rows: Ints,
    weight_values: Array,
    weight_offsets: Ints,
    weight_tags: Ints,
    width: int,
) -> None:
    """Sum each list's weights for each place, and add the sums to the tokens that see them."""
    weights = Weights(weight_values, weight_offsets, weight_tags, width)
    owners = _Owners(empty(len(offsets), np.int32), empty(len(codes), np.int32), sentence)
    _chain_tokens(codes, owners)
    for first in range(0, len(offsets) - 1, _LISTS_AT_ONCE):
        own = offsets[first : first + _LISTS_AT_ONCE + 1]
        cells = parts[own[0] : own[len(own) - 1]]
        keys = grid_keys(own_keys, own_offsets, other_keys, other_offsets, cells, cuts, prefixes)
        room = keys.size + 1
        found = _Found(empty(room, np.uint32), empty(room, np.uint32), empty(room, np.uint32))
        count = _find_rows(keys, exclusive, known, slots, first_rows, found)
        sums = empty(((len(own) - 1) * len(places), width), np.float32)
        is_summed = empty(len(sums), np.bool_)
        _sum_lists(sums, is_summed, found, count, values, own, copies, weights)
        _add_to_tokens(scores, sums, is_summed, first, owners, places)


class _Owners(NamedTuple):
    """Each list's tokens as a chain, which ends at -1."""

    first: Ints  # by list
    following: Ints  # by token
    sentence: Ints


class _Found(NamedTuple):
    """Cells of a grid of attributes, in order."""

    lines: Ints
    columns: Ints
    rows: Ints  # each one's first row of weights


@leaf_kernel
def _chain_tokens(codes: Ints, owners: _Owners) -> None:
    for code in range(len(owners.first)):
        owners.first[code] = -1
    for t in range(len(codes) - 1, -1, -1):
        owners.following[t], owners.first[codes[t]] = owners.first[codes[t]], t


@leaf_kernel
def _find_rows(
    keys: Ints, exclusive: bool, known: Ints, slots: Ints, first_rows: Ints, found: _Found
) -> int:
    """List the attributes that have weights, and count them. The keys are packed on the way.

    Each step asks for the memory that a later one will read, so that the cache misses overlap.
    """
    (lines, columns, rows), packed = found, keys.reshape(keys.size)
    size = count = np.uint64(0)
    for n in range(len(keys)):
        for c in range(keys.shape[1]):
            lines[size], columns[size], packed[size] = n, c, keys[n, c]
            size += np.uint64(keys[n, c] != 0)
    for e in range(-2 * _AHEAD, np.int64(size)):
        near, far = np.uint64(e + _AHEAD), np.uint64(e + 2 * _AHEAD)
        if far < size:
            prefetch(slots, home_slot(slots, packed[far]))
        if near < size:
            likely = slots[home_slot(slots, packed[near])]
            prefetch(known, likely)
            prefetch(first_rows, likely)
        if e >= 0:
            n, place = lines[e], slots[slot_of(known, slots, packed[e])]
            if place >= 0 and not (exclusive and count and lines[count - np.uint64(1)] == n):
                lines[count], columns[count], rows[count] = n, columns[e], first_rows[place]
                count += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]


@leaf_kernel
def _sum_lists(
    sums: Floats,
    is_summed: Bools,
    found: _Found,
    count: int,
    values: Floats,
    offsets: Ints,
    copies: Ints,
    weights: Weights,
) -> None:
    """The cells' lines count from offsets[0]."""
    (lines, columns, rows), places, code = found, len(sums) // (len(offsets) - 1), 0
    cells, per_line = sums.reshape(sums.size), CACHE_LINE // weights.values.itemsize
    for k in range(len(cells)):
        cells[k] = 0.0
    for line in range(len(sums)):
        is_summed[line] = False
    for e in range(-_AHEAD, count):
        ahead = e + _AHEAD
        if ahead < count and not len(weights.offsets):
            start = np.int64(rows[ahead]) * weights.width
            stop = start + copies[columns[ahead], 1] * weights.width
            prefetch(weights.values, stop - 1)
            while start < stop:
                prefetch(weights.values, start)
                start += per_line
        if e < 0:
            continue
        n, c = offsets[0] + lines[e], columns[e]
        while offsets[code + 1] <= n:
            code += 1
        value = values[n if len(values) > 1 else 0, c]
        for k in range(copies[c, 1]):
            line = code * places + copies[c, 0] + k
            is_summed[line] = True
            add_weights(sums, line, weights, rows[e] + k, value)


@leaf_kernel
def _add_to_tokens(
    scores: Floats, sums: Floats, is_summed: Bools, first: int, owners: _Owners, places: Ints
) -> None:
    """The sums are of the lists from `first` on."""
    sentence = owners.sentence
    slots = len(scores) // len(sentence)
    for own in range(len(sums) // len(places)):
        source = owners.first[first + own]
        while source >= 0:
            for p in range(len(places)):
                line, t, slot = own * len(places) + p, source - places[p, 0], places[p, 1]
                is_inside = is_summed[line] and 0 <= t < len(sentence) and slot < slots
                if is_inside and sentence[t] == sentence[source]:
                    add_row(scores, t * slots + slot, sums, line, np.float32(1))
            source = owners.following[source]
