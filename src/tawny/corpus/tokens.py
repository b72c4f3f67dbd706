"""Tokens in the form that features and decoders take: word type ids, sentences and scopes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from tawny.runtime.arrays import Bools, Ints, run_offsets
from tawny.runtime.hashing import factorize

MAX_SENTENCE_TOKENS = 2000  # A model tags a longer sentence in pieces.


class WordTypes(NamedTuple):
    """A sequence of words, stored as its distinct word types. Token t is strings[codes[t]]."""

    strings: list[str]
    codes: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> "WordTypes":
        """Number the words' types in order of first occurrence."""
        type_ids: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(type_ids.__getitem__, words), np.int32, len(words))
        return cls(list(type_ids), codes)

    def to_list(self) -> list[str]:
        """Return each token's string."""
        return [self.strings[code] for code in self.codes.tolist()]

    def part(self, first: int, stop: int) -> "WordTypes":
        """Return the tokens from `first` to `stop`, with only the word types that they use."""
        kept = self.codes[first:stop]
        first_uses, codes = factorize(kept)
        return WordTypes([self.strings[code] for code in kept[first_uses].tolist()], codes)


class Tokens(NamedTuple):
    """A sequence of T tokens, grouped into sentences and scopes.

    A scope is what non-local features see: a document, or a part of a long one.

    Attributes:
        words: The tokens' strings.
        sentence_offsets: Each sentence's first token, and then T.
        scope_offsets: Each scope's first token, and then T.
        cells: The input's other columns, such as POS tags, by column number.
        recased: For each sentence, whether its capitals were guessed by truecasing.
        is_raw: Whether the sentences were found in raw text, and not given.
        document_offsets: Each document's first token, and then T. None means the scopes'.
        matches: [N, 3], the first token, stop and type of each match of the rules' patterns in
            the text, in order of first token. None means that the text was not searched.
    """

    words: WordTypes
    sentence_offsets: Ints
    scope_offsets: Ints
    cells: Mapping[int, WordTypes] = {}
    recased: Bools | None = None
    is_raw: bool = False
    document_offsets: Ints | None = None
    matches: Ints | None = None

    @classmethod
    def of(
        cls, words: Sequence[str], sentence_offsets: Ints, document_offsets: Ints, window: int
    ) -> "Tokens":
        """Build tokens from their strings, cutting documents into scopes of about `window`."""
        scopes = scope_offsets(document_offsets, sentence_offsets, window)
        return cls(WordTypes.of(words), sentence_offsets, scopes)

    @property
    def size(self) -> int:
        """The number of tokens."""
        return len(self.words.codes)

    def part(self, first: int, stop: int) -> "Tokens":
        """Return the tokens from `first` to `stop`, both of which become sentence boundaries."""
        if stop - first == self.size:
            return self

        def clip_offsets(offsets: Ints) -> Ints:
            inner = offsets[offsets.searchsorted(first, "right") : offsets.searchsorted(stop)]
            return np.concatenate([[first], inner, [stop]]) - first

        documents, matches = self.document_offsets, self.matches
        if matches is not None:
            matches = matches[bisect_left(matches[:, 0], first) : bisect_left(matches[:, 0], stop)]
            matches = matches[matches[:, 1] <= stop] - np.array([first, first, 0])
        return Tokens(
            self.words.part(first, stop),
            clip_offsets(self.sentence_offsets),
            clip_offsets(self.scope_offsets),
            {column: cells.part(first, stop) for column, cells in self.cells.items()},
            is_raw=self.is_raw,
            document_offsets=None if documents is None else clip_offsets(documents),
            matches=matches,
        )

    def batches(self, size: int) -> list[tuple[int, int]]:
        """Return the (first, stop) of runs of whole scopes, each of about `size` tokens."""
        if self.size <= size:
            return [(0, self.size)] if self.size else []
        starts = self.scope_offsets[:-1]
        return list(pairwise([*starts[run_offsets(starts // size)[:-1]].tolist(), self.size]))


class LocatedTokens(NamedTuple):
    """T tokens with their offsets [T] in the joined documents, as in `Segmented`."""

    tokens: Tokens
    starts: Ints
    ends: Ints


def scope_offsets(document_offsets: Ints, sentence_offsets: Ints, window: int) -> Ints:
    """Return each scope's first token, and then the number of tokens.

    A scope is a document. One of over `window` tokens is cut between sentences into even parts.
    """
    if document_offsets[-1] <= window:
        return document_offsets
    starts = sentence_offsets[:-1]
    document = document_offsets.searchsorted(starts, side="right") - 1
    length = np.diff(document_offsets)[document]
    part = (starts - document_offsets[document]) * -(-length // window) // length
    starts_scope = (np.diff(document, prepend=-1) != 0) | (np.diff(part, prepend=0) != 0)
    return np.append(starts[starts_scope], sentence_offsets[-1])
