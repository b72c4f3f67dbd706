"""A word's vectors, which place a rare name more finely than its classes do, and its sentence's
topic, which is the mean of the words' wide vectors."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from tawny.features.attributes import Column, Columns
from tawny.features.axes import Vectors
from tawny.features.common import LOWER
from tawny.features.family import Computed, Family, FeatureOptions
from tawny.features.fields import Derived, Field
from tawny.features.true_case import CASE_ROW, TRUE_ROW
from tawny.features.words import Words
from tawny.knowledge.lookup import Knowledge
from tawny.knowledge.parts import NAMESAKE, NARROW, PRETRAINED, VECTOR, VECTOR_STEPS, WIDE
from tawny.runtime.allocation import empty
from tawny.runtime.arrays import Ints
from tawny.runtime.jit import kernel, leaf_kernel
from tawny.runtime.simd import CACHE_LINE, prefetch

# Of a vector among a token's other attributes, which count 1 each.
LENGTHS = {VECTOR: 3, NARROW: 4, WIDE: 4, PRETRAINED: 6}
TOPIC_LENGTH = 3
COMMON_WORDS = 5000  # among which an axis's examples are chosen

_LOWER_ROW = Derived(lambda words: words.find(words.knowledge.words, LOWER), [LOWER])


def _define(knowledge: Knowledge, options: FeatureOptions) -> Iterator[Computed]:
    for name in knowledge.words.columns(VECTOR):
        yield from _columns(knowledge, name, name.split(NAMESAKE)[0])


def _columns(knowledge: Knowledge, name: str, kind: str) -> Iterator[Computed]:
    vectors, places = knowledge.words.vectors(name)
    # A word without a vector takes its usual spelling's, though not in format 1. Some pretrained
    # files are all in lower case.
    usual = (
        knowledge.usual_spellings()
        if kind != VECTOR
        else np.full(knowledge.cases.size + 1, -1, np.int32)
    )
    rows: list[Field] = [TRUE_ROW, CASE_ROW, _LOWER_ROW if kind == PRETRAINED else TRUE_ROW]
    place = Derived(lambda words: _places(places, usual, *(words[field] for field in rows)), rows)
    own, topic = (
        Columns([Column(column, "vector", vectors.shape[1], length / VECTOR_STEPS)])
        for column, length in [(name, LENGTHS[kind]), (name.replace(WIDE, "topic"), TOPIC_LENGTH)]
    )

    def of_words(words: Words) -> Vectors:
        return Vectors(own, vectors, words[place])

    def of_sentences(words: Words) -> Vectors:
        return Vectors(
            topic, _means(vectors, words[place], words.tokens.sentence_offsets), words.sentence
        )

    def gloss(column: str, axis: str) -> str:
        rows = np.flatnonzero(places >= 0)[:COMMON_WORDS]
        along = vectors[places[rows], int(axis[:-1])] * (1 if axis.endswith("+") else -1)
        return knowledge.words.examples(rows[np.argsort(-along, kind="stable")])

    yield Computed(own, [place], of_words, gloss)
    if kind == WIDE:
        yield Computed(topic, [place], of_sentences, gloss)


@kernel
def _places(places: Ints, usual: Ints, true_row: Ints, case_row: Ints, last_resort: Ints) -> Ints:
    """Each token's vector, by the first of its rows that has one, or -1."""
    found = empty(len(true_row), np.int32)
    for t in range(len(found)):
        found[t] = places[true_row[t]] if true_row[t] >= 0 else -1
        if found[t] < 0 and usual[case_row[t]] >= 0:
            found[t] = places[usual[case_row[t]]]
        if found[t] < 0 and last_resort[t] >= 0:
            found[t] = places[last_resort[t]]
    return found


@kernel
def _means(vectors: Ints, places: Ints, sentence_offsets: Ints) -> Ints:
    """Each sentence's mean vector, at the length of a word's."""
    means = empty((len(sentence_offsets) - 1, vectors.shape[1]), np.int8)
    total = empty(vectors.shape[1], np.int64)
    for s in range(len(means)):
        _add_up(vectors, places[sentence_offsets[s] : sentence_offsets[s + 1]], total)
        squares = 0
        for axis in range(len(total)):
            squares += total[axis] * total[axis]
        for axis in range(len(total)):
            means[s, axis] = np.rint(total[axis] * VECTOR_STEPS / sqrt(squares + 1e-9))
    return means


@leaf_kernel
def _add_up(vectors: Ints, places: Ints, total: Ints) -> None:
    for t in range(len(places)):
        for k in range(0, len(total) + CACHE_LINE, CACHE_LINE):
            prefetch(vectors, np.int64(places[t]) * len(total) + k)
    for axis in range(len(total)):
        total[axis] = 0
    for t in range(len(places)):
        place = places[t]
        if place >= 0:
            for axis in range(len(total)):
                total[axis] += vectors[place, axis]


FAMILY = Family(_define, knowledge=(VECTOR,))
