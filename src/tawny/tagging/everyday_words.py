"""Telling everyday words, such as "will", from words that are rare or are nearly always names."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tawny.corpus.plain_forms import normalise_word
from tawny.english.shipped import ENGLISH_FILE
from tawny.knowledge.lookup import Table
from tawny.model.archive import unpack_knowledge
from tawny.runtime.arrays import Bools
from tawny.runtime.strings import Strings

MAX_CAPITALISED_SHARE = 0.8  # A word that is capitalised more often is no everyday word.


class EverydayWords:
    """The words that a table of `Knowledge.cases` often has in lower case."""

    def __init__(self, cases: Table) -> None:
        self._cases, self._shares = cases, cases.numbers("capitalised")

    def includes(self, word: str) -> bool:
        """Return whether a lower-case word is an everyday one."""
        return bool(self.mask([word])[0])

    def mask(self, words: Sequence[str]) -> Bools:
        """Return which lower-case words are everyday ones. With an empty table, any may be."""
        if not self._cases.size:
            return np.ones(len(words), bool)
        rows = self._cases.index.find(Strings.of(map(normalise_word, words)).keys())
        return (rows >= 0) & (self._shares[rows] < MAX_CAPITALISED_SHARE)


@cache
def everyday_english() -> EverydayWords:
    """Return the everyday words of the shipped model."""
    return EverydayWords(unpack_knowledge(ENGLISH_FILE.read_bytes()).cases)
