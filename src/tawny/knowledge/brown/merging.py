"""Brown's agglomerative clustering, as wcluster defines it.

The C commonest words start as clusters. Each further word is admitted as a cluster of its own, and
the cheapest pair among the C + 1 is merged. Bigrams with a word not yet admitted are left out.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.config.clustering import ClusterParams, ClusterSettings
from tawny.io.console import progress
from tawny.io.errors import TawnyError
from tawny.knowledge.bigrams import Counts
from tawny.knowledge.brown.losses import Table, fold, set_cell
from tawny.knowledge.brown.search import Bounds, allow_for_merge, cheapest_partner, enter
from tawny.knowledge.brown.team import Team, bound_row, new_team, search_pairs, serve
from tawny.knowledge.brown.tree import Tree
from tawny.runtime.arrays import Floats, Ints
from tawny.runtime.handover import helped_by
from tawny.runtime.jit import leaf_kernel
from tawny.runtime.threads import thread_count

MAX_TOKENS = 2**32 - 1  # Cells are 32 bits wide.
STEPS_PER_CALL = 1000


class Text(NamedTuple):
    """The bigrams of V words, grouped by their rarer word, which is the one that admits them."""

    occurrences: Ints  # [V]
    offsets: Ints  # [V + 1]
    left: Ints
    right: Ints
    counts: Ints


class Forest(NamedTuple):
    """The merges so far. A cluster goes by its commonest word."""

    parent: Ints  # [V]: the word whose cluster absorbed this word's, or -1
    step: Ints  # [V]: which merge that was
    loss: Floats  # [V]
    leader: Ints  # [V]: `parent` with its paths shortened
    slot_of_word: Ints  # [V]
    word_in_slot: Ints  # [S]


def cluster_corpora(
    corpora: Mapping[str, Counts], ready_made: Collection[str], params: ClusterSettings
) -> Iterator[tuple[str, Tree]]:
    """A tree for each corpus that has no ready-made clustering."""
    for name, counts in corpora.items():
        if name not in ready_made:
            yield name, cluster(counts, params.brown, params.threads)


def cluster(counts: Counts, params: ClusterParams, threads: int = 0) -> Tree:
    if counts.words["count"].sum() > MAX_TOKENS:
        raise TawnyError(f"cannot cluster more than {MAX_TOKENS:,} tokens at once")
    words = counts.words.filter(pl.col("count") >= params.min_count)
    size = len(words)
    clusters = min(params.clusters, size)
    text = _text(words["count"].to_numpy(writable=True), counts.bigrams)
    team = new_team(clusters + 1)
    forest = Forest(
        parent=np.full(size, -1),
        step=np.full(size, -1),
        loss=np.zeros(size),
        leader=np.arange(size),
        slot_of_word=np.zeros(size, np.int64),
        word_in_slot=np.zeros(clusters + 1, np.int64),
    )
    helper = (
        helped_by(partial(serve, team), team.state) if thread_count(threads) > 1 else nullcontext()
    )
    with helper, progress(f"Clustering {size:,} words", size) as advance:
        for first in range(0, size, STEPS_PER_CALL):
            stop = min(first + STEPS_PER_CALL, size)
            _admit_words(text, team, forest, first, stop)
            advance(stop - first)
        _merge_remaining(team, forest, size - clusters)
    merges = pl.DataFrame({"parent": forest.parent, "step": forest.step, "loss": forest.loss})
    return Tree(words.hstack(merges), clusters)


def _text(occurrences: Ints, bigrams: pl.DataFrame) -> Text:
    rarer = pl.max_horizontal("left", "right")
    kept = bigrams.filter(rarer < len(occurrences)).with_columns(rarer=rarer).sort("rarer")
    offsets = kept["rarer"].to_numpy().searchsorted(np.arange(len(occurrences) + 1))
    left, right = (kept[name].to_numpy().astype(np.int32) for name in ("left", "right"))
    return Text(occurrences, offsets, left, right, kept["count"].to_numpy().astype(np.uint32))


@leaf_kernel
def _slot(forest: Forest, word: int) -> int:
    leader = forest.leader
    while leader[word] != word:
        leader[word] = leader[leader[word]]
        word = leader[word]
    return forest.slot_of_word[word]


@leaf_kernel
def _admit(text: Text, table: Table, forest: Forest, word: int) -> int:
    # The first words go to the two halves in turn, so that the shards have equal work.
    slots = len(table.size)
    slot = word // 2 + word % 2 * ((slots + 1) // 2) if word < slots else 0
    while table.size[slot]:
        slot += 1
    forest.slot_of_word[word], forest.word_in_slot[slot] = slot, word
    table.size[slot] = text.occurrences[word]
    table.log_size[slot] = log(text.occurrences[word])
    for bigram in range(text.offsets[word], text.offsets[word + 1]):
        s = _slot(forest, text.left[bigram])
        t = _slot(forest, text.right[bigram])
        set_cell(table, s, t, table.cells[0, s, t] + text.counts[bigram])
    return int(slot)


@leaf_kernel
def _merge(
    table: Table, bounds: Bounds, forest: Forest, s: int, t: int, loss: float, step: int
) -> None:
    if forest.word_in_slot[s] < forest.word_in_slot[t]:
        s, t = t, s
    absorbed = forest.word_in_slot[s]
    forest.parent[absorbed] = forest.leader[absorbed] = forest.word_in_slot[t]
    forest.step[absorbed], forest.loss[absorbed] = step, loss
    allow_for_merge(table, bounds, s, t, loss)
    fold(table, s, t)


@leaf_kernel
def _admit_words(text: Text, team: Team, forest: Forest, first: int, stop: int) -> None:
    table, bounds, losses = team.table, team.bounds, team.row.bounds
    clusters = len(table.size) - 1
    for word in range(first, stop):
        newcomer = _admit(text, table, forest, word)
        bound_row(team, newcomer)
        if word < clusters:
            enter(bounds, newcomer, losses)
            continue
        partner, loss = cheapest_partner(table, newcomer, losses)
        s, t, loss = search_pairs(team, loss)
        if s < 0:
            # Nearly always the newcomer is absorbed at once, and never enters the search.
            s, t = newcomer, partner
        else:
            enter(bounds, newcomer, losses)
        _merge(table, bounds, forest, s, t, loss, word - clusters)


@leaf_kernel
def _merge_remaining(team: Team, forest: Forest, first_step: int) -> None:
    loss = 0.0
    for step in range(first_step, len(forest.parent) - 1):
        s = t = -1
        while s < 0:  # A loss to beat that is near the last one spares most of the pairs.
            s, t, loss = search_pairs(team, 1.05 * max(loss, 0.0) + 0.1)
        _merge(team.table, team.bounds, forest, s, t, loss, step)
