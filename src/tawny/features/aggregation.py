"""Prediction aggregation: how stage one labelled the other mentions in the scope, ignoring case."""

from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.base.arrays import Ints, ranges
from tawny.base.hashing import groups_of
from tawny.base.strings import Coded, rows_at
from tawny.features.column import Features, listed, shifted
from tawny.features.words import word_types

# Longer parts of an entity are not looked for, which keeps the cost linear in its length.
MAX_CONTAINED_TOKENS = 5
OUTSIDE = "O"


class _Ballots(NamedTuple):
    """Labels, each under a key. Keys of different scopes differ."""

    keys: Ints
    labels: Ints

    def at(self, rows: Ints) -> "_Ballots":
        return _Ballots(self.keys[rows], self.labels[rows])


def aggregation_features(words: pl.DataFrame, predicted: pl.DataFrame) -> Features:
    """`predicted` has the `first`, `stop` and `label` of stage one's spans.

    A mention is a predicted entity, or a single token outside all of them.
    """
    names = pl.concat([predicted["label"], pl.Series([OUTSIDE])]).unique().sort()
    first, stop = predicted["first"].to_numpy(), predicted["stop"].to_numpy()
    inside = ranges(first, stop)
    label = np.full(len(words), names.index_of(OUTSIDE))
    label[inside] = np.repeat(names.search_sorted(predicted["label"]).to_numpy(), stop - first)
    opens = np.ones(len(words), bool)
    opens[ranges(first + 1, stop)] = False
    mention, starts = np.cumsum(opens) - 1, np.flatnonzero(opens)

    types, codes = word_types(words)
    lower, shape = (Coded(types[name], codes).merged() for name in ("lower", "shape"))
    scope, sentence = words["scope"].to_numpy(), words["sentence"].to_numpy()
    tokens = _Ballots(groups_of(scope, lower.codes).codes, label)
    strings, parts = _strings(tokens, first, stop)
    mentions = _Ballots(strings[starts], label[starts])

    before, after = shifted(shape, -1, sentence).codes, shifted(shape, 1, sentence).codes
    slots = _Ballots(groups_of(scope[first], before[first], after[stop - 1]).codes, label[first])
    slot = np.full(len(starts), len(first))
    slot[mention[first]] = slots.keys
    # A mention is never among its own containers, so it has no vote of its own to take off.
    unlabelled = mentions._replace(labels=np.full(len(starts), len(names)))
    return (
        _votes("token", names, tokens, tokens, np.arange(len(words)))
        | _votes("entity", names, mentions, mentions, mention)
        | _votes("container", names, unlabelled, parts, mention)
        | _votes("slot", names, mentions._replace(keys=slot), slots, mention)
    )


def _strings(tokens: _Ballots, first: Ints, stop: Ints) -> tuple[Ints, _Ballots]:
    """The key of the mention that starts at each token, and a ballot for each part of an entity.

    A string's key comes from those of its first tokens and its last, so equal strings share one.
    """
    keys, next_key = tokens.keys.astype(np.int64), len(tokens.keys)
    starts, entity = ranges(first, stop), np.repeat(np.arange(len(first)), stop - first)
    part, found = keys[starts], [(entity[:0], keys[:0])]
    for size in range(1, MAX_CONTAINED_TOKENS + 1):
        length = (stop - first)[entity]
        keys[starts[length == size]] = part[length == size]
        found.append((entity[length > size], part[length > size]))
        fits = starts + size < stop[entity]
        starts, entity = starts[fits], entity[fits]
        part = groups_of(part[fits], tokens.keys[starts + size]).codes + np.int64(next_key)
        next_key += len(part)
    long: dict[bytes, int] = {}
    for n in np.flatnonzero(stop - first > MAX_CONTAINED_TOKENS).tolist():
        text = tokens.keys[first[n] : stop[n]].tobytes()
        keys[first[n]] = long.setdefault(text, next_key + len(long))
    entity, part = map(np.concatenate, zip(*found, strict=True))
    once = groups_of(entity, part).first
    return keys, _Ballots(part[once], tokens.labels[first[entity[once]]])


def _votes(
    name: str, names: pl.Series, askers: _Ballots, voters: _Ballots, asker: Ints
) -> Features:
    """The share of each label among the voters of an asker's key, less its own, and the majority.

    Token t has the answer of asker[t].
    """
    pairs, counts = np.unique(
        voters.keys.astype(np.int64) << 32 | voters.labels, return_counts=True
    )
    keys, labels = pairs >> 32, pairs & 0xFFFFFFFF
    size = max(askers.keys.max(initial=0), keys.max(initial=0)) + 1
    ends = np.append(0, np.bincount(keys, minlength=size).cumsum())
    first, question = groups_of(askers.keys, askers.labels)
    key, own = askers.at(first)
    votes = ranges(ends[key], ends[key + 1])
    owners = np.repeat(np.arange(len(first)), np.diff(ends)[key])
    counts, labels = counts[votes] - (labels[votes] == own[owners]), labels[votes]
    owners, labels, counts = owners[counts > 0], labels[counts > 0], counts[counts > 0]

    order = np.argsort((owners << 32) - counts, kind="stable")
    owners, labels, counts = owners[order], labels[order], counts[order]
    leads = np.diff(owners, prepend=-1) != 0
    answer = np.zeros(len(first), np.int32)  # Answer 0 is the empty one.
    answer[owners[leads]] = np.arange(1, leads.sum() + 1)
    owners, codes = answer[owners], answer[question][asker]
    shares = (counts / np.bincount(owners, counts)[owners]).astype(np.float32)
    return {
        f"{name}_share": listed(Coded(names, labels.astype(np.int32)), owners, codes, shares),
        f"{name}_majority": Coded(rows_at(names, np.append(-1, labels[leads])), codes),
    }
