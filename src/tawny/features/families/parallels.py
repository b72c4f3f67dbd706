"""For stage two: the labels of other entities in like places, as in lists, tables and datelines."""

from functools import lru_cache

import numpy as np

from tawny.features.attributes import Attributes, Column, Columns
from tawny.features.common import MASKED, SHAPE
from tawny.features.families.layout import LINE_KIND
from tawny.features.family import Computed, Entities, Family
from tawny.features.votes import count_votes, vote_columns
from tawny.features.words import Words
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Floats, Ints
from tawny.runtime.hashing import combine
from tawny.runtime.jit import kernel
from tawny.runtime.strings import EMPTY_KEY, OTHER, Grid, Strings

MAX_WORDS_BETWEEN = 3
_KINDS = ("slot", "after_word", "before_word", "like_line")
_VOTES = 2 * len(_KINDS)  # columns
_COLUMNS = Columns([*vote_columns(_KINDS), Column("previous_entity"), Column("next_entity")])
# A neighbour's attribute joins a label, and a space and a word for each token between.
_PARTS = 1 + 2 * MAX_WORDS_BETWEEN
_PREVIOUS, _NEXT = _VOTES, _VOTES + _PARTS
_CUTS = np.array([*range(_VOTES), _PREVIOUS, _NEXT, _NEXT + _PARTS])
_EMPTY, _SPACE, _FIRST_LABEL = range(OTHER, OTHER + 3)  # as in `_constants`


@lru_cache
def _constants(types: tuple[str, ...]) -> Strings:
    return Strings.of(["", " ", *types])


def _compute(words: Words, entities: Entities) -> Attributes:
    spans, masked, sentence = entities.spans, words[MASKED], words.sentence
    poll = _poll(spans, masked, words[SHAPE], words[LINE_KIND], sentence, words.scope)
    labels, shares, offsets = count_votes(*poll)
    parts, values, codes = _with_neighbours(spans, masked, sentence, labels, shares, offsets)
    strings = Grid(words.strings, _constants(entities.types), parts, _CUTS)
    return Attributes(_COLUMNS, strings, values, offsets, codes)


@kernel
def _poll(
    spans: Ints, masked: Ints, shape: Ints, line_kind: Ints, sentence: Ints, scope: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """What `count_votes` takes. Each entity votes, and asks, under a key of each kind."""
    kinds = len(_KINDS)
    keys, own = empty((len(spans), kinds), np.uint64), empty((len(spans), kinds), np.int32)
    voters = empty(keys.size, np.int32)
    for n in range(len(spans)):
        first, stop = spans[n, 0], spans[n, 1]
        opens = first == 0 or sentence[first - 1] != sentence[first]
        closes = stop == len(sentence) or sentence[stop] != sentence[first]
        base = combine(EMPTY_KEY, scope[first])
        slot = combine(base, -1 if opens else shape[first - 1])
        keys[n, 0] = combine(slot, -1 if closes else shape[stop])
        keys[n, 1] = combine(base, -1 if opens else masked[first - 1])
        keys[n, 2] = combine(base, -1 if closes else masked[stop])
        keys[n, 3] = combine(base, 4 * line_kind[first] + 2 * opens + (stop - first > 1))
        for kind in range(kinds):
            keys[n, kind] = combine(keys[n, kind], kind)
            own[n, kind], voters[n * kinds + kind] = spans[n, 2], n
    return keys.reshape(keys.size), own.reshape(own.size), voters, keys, own


@kernel
def _with_neighbours(
    spans: Ints, masked: Ints, sentence: Ints, labels: Ints, shares: Floats, offsets: Ints
) -> tuple[Ints, Floats, Ints]:
    """The parts and the values of the votes' rows, and each token's entity.

    An entity's neighbours go in its first row. It has one, since it votes under its own keys.
    """
    parts = empty((len(labels), _NEXT + _PARTS), np.int32)
    values, codes = empty((len(labels), _VOTES + 2), np.float32), empty(len(masked), np.int32)
    for row in range(len(labels)):
        for c in range(_VOTES):
            parts[row, c] = _FIRST_LABEL + labels[row, c] if labels[row, c] >= 0 else -1
            values[row, c] = shares[row, c]
        for p in range(2 * _PARTS):
            parts[row, _VOTES + p] = _EMPTY if p % _PARTS else -1
        values[row, _VOTES] = values[row, _VOTES + 1] = 1.0
    for t in range(len(codes)):
        codes[t] = len(spans)
    for n in range(len(spans)):
        first = spans[n, 0]
        for t in range(first, spans[n, 1]):
            codes[t] = n
        start = spans[n - 1, 1] if n else first
        if n and sentence[start - 1] == sentence[first] and first - start <= MAX_WORDS_BETWEEN:
            own, earlier = offsets[n], offsets[n - 1]
            parts[own, _PREVIOUS] = _FIRST_LABEL + spans[n - 1, 2]
            parts[earlier, _NEXT] = _FIRST_LABEL + spans[n, 2]
            # A space follows the label even if no word does, as stored models have it.
            parts[own, _PREVIOUS + 1] = parts[earlier, _NEXT + 1] = _SPACE
            for k in range(first - start):
                p = 2 * k + 1
                parts[own, _PREVIOUS + p] = parts[earlier, _NEXT + p] = _SPACE
                parts[own, _PREVIOUS + p + 1] = parts[earlier, _NEXT + p + 1] = masked[start + k]
    return parts, values, codes


_PARALLELS = Computed(_COLUMNS, [MASKED, SHAPE, LINE_KIND], _compute)
FAMILY = Family(lambda knowledge, options: [_PARALLELS], stage=2)
