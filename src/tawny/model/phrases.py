"""Finding the phrases of rules among tokens."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

import numpy as np

from tawny.corpus.characters import phrase_key
from tawny.corpus.plain_forms import normalise_word
from tawny.corpus.tokens import Tokens
from tawny.runtime.arrays import run_ids


class PhraseMatcher:
    """A matcher for phrases, which match whole tokens.

    Args:
        label_ids: The type of each normalised phrase.
        ignore_case: Whether the phrases match in any case.
        cuts_words: Whether the model cuts words into pieces. A phrase then matches any run of
            pieces that spells it, and that is cut at least where the phrase has spaces.
    """

    def __init__(self, label_ids: Mapping[str, int], ignore_case: bool, cuts_words: bool) -> None:
        self._ignore_case = ignore_case
        self._joint = "" if cuts_words else " "  # This stands between the pieces of a key.
        self._label_ids: dict[str, int] = {}
        self._spaces: dict[str, set[int]] = {}  # These are where a key without spaces had them.
        for key, label in label_ids.items():
            key = key.casefold() if ignore_case else key
            self._label_ids.setdefault(key.replace(" ", self._joint), label)
            if cuts_words:
                self._spaces.setdefault(key.replace(" ", ""), _piece_ends([key]))
        self._prefixes = set(self._label_ids)  # This holds every phrase and every prefix of one.
        for key in self._label_ids:
            while (key := self._shorten(key)) and key not in self._prefixes:
                self._prefixes.add(key)
        # The tokeniser leaves the full stop on "Inc.", so a phrase may be followed by one.
        self._prefixes.update([f"{key}{self._joint}." for key in self._label_ids])

    def _shorten(self, key: str) -> str:
        return key.rpartition(" ")[0] if self._joint else key[:-1]

    def find(self, tokens: Tokens) -> Iterator[tuple[int, int, int]]:
        """Yield the first token, stop and type of every match, including overlapping ones."""
        keys = [phrase_key(normalise_word(word)) for word in tokens.words.strings]
        keys = [key.casefold() for key in keys] if self._ignore_case else keys
        spaced = keys
        keys = keys if self._joint else [key.replace(" ", "") for key in keys]
        (firsts,) = np.array([key in self._prefixes for key in keys])[tokens.words.codes].nonzero()
        if not len(firsts):
            return
        # An item of a memory view is a Python integer, as in a list, but takes no memory.
        codes, sentence = tokens.words.codes.data, run_ids(tokens.sentence_offsets).data
        edges = tokens.scope_offsets if tokens.document_offsets is None else tokens.document_offsets
        document_stops = edges[edges.searchsorted(firsts, "right")]
        for first, limit in zip(firsts.data, document_stops.data, strict=True):
            key, stop = keys[codes[first]], first + 1
            while key in self._prefixes:
                last = keys[codes[stop - 1]]
                drop_dot = last[1:].endswith(".") and key not in self._label_ids
                phrase = key[:-1].strip() if drop_dot else key
                if phrase in self._label_ids and (
                    self._joint
                    or self._spaces[phrase] <= _piece_ends(spaced[n] for n in codes[first:stop])
                ):
                    yield first, stop, self._label_ids[phrase]
                # In raw text a match may cross sentences, because the splitter may have ended one
                # inside "Yahoo! Japan" or at a wrapped line.
                if stop == limit or (sentence[stop] != sentence[stop - 1] and not tokens.is_raw):
                    break
                key, stop = key + self._joint + keys[codes[stop]], stop + 1


def _piece_ends(keys: Iterable[str]) -> set[int]:
    """Return the offsets at which the keys' pieces end, counting no spaces."""
    return set(accumulate(len(piece) for key in keys for piece in key.split()))
