"""Matching a model's rules against tokens."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tawny.corpus.segmentation import joined_offsets
from tawny.corpus.tokens import MAX_SENTENCE_TOKENS, Tokens
from tawny.decoding.forcing import NO_ENTITY, NOTHING_FORCED
from tawny.model.patterns import compile_pattern, find_matches
from tawny.model.phrases import PhraseMatcher
from tawny.model.rule_files import NEVER, Rule
from tawny.runtime.arrays import Bools, Ints, concat_ranges

_MATCH: np.dtype[Any] = np.dtype((np.int64, 3))


class Rules:
    """A matcher for rules. A pattern's match is widened to whole tokens.

    Args:
        rules: The rules. Where several match the same tokens, a phrase wins over a pattern, and
            then the earlier rule wins.
        types: The model's entity types.
        cuts_words: Whether the model cuts words into pieces.

    Attributes:
        rules: The rules.
        types: The model's entity types, followed by any new ones that the rules introduce.
    """

    def __init__(
        self, rules: Sequence[Rule], types: Sequence[str], cuts_words: bool = False
    ) -> None:
        self.rules, self._cuts_words = rules, cuts_words
        self.types = (*types, *sorted({rule.label for rule in rules} - {NEVER, *types}))
        label_ids = {label: n for n, label in enumerate(self.types)} | {NEVER: NO_ENTITY}
        phrases: dict[bool, dict[str, int]] = {}
        self._patterns = []
        for phrase, label, ignore_case, pattern in rules:
            if pattern:
                compiled = compile_pattern(pattern, ignore_case)
                self._patterns.append((compiled, label, label_ids[label]))
            else:
                phrases.setdefault(ignore_case, {}).setdefault(phrase, label_ids[label])
        self._phrases = [PhraseMatcher(ids, case, cuts_words) for case, ids in phrases.items()]

    @property
    def has_patterns(self) -> bool:
        """Whether any rule is a regular expression."""
        return bool(self._patterns)

    def exclusions(self) -> "Rules":
        """Return only the "never an entity" rules."""
        excluded = [rule for rule in self.rules if rule.label == NEVER]
        return Rules(excluded, self.types, self._cuts_words)

    def search(self, tokens: Tokens, texts: Sequence[str], starts: Ints, ends: Ints) -> Tokens:
        """Return the tokens with the patterns' matches in their documents' `texts`.

        `starts` and `ends` [T] are the tokens' offsets in the joined texts, as in `Segmented`.
        """
        if not self._patterns:
            return tokens
        found = np.fromiter(self._character_matches(texts), _MATCH)
        if not len(found):
            return tokens._replace(matches=found)
        firsts, stops = ends.searchsorted(found[:, 0], "right"), starts.searchsorted(found[:, 1])
        is_kept = firsts < stops
        if not tokens.is_raw:
            sentences = tokens.sentence_offsets
            is_kept &= sentences.searchsorted(firsts, "right") == sentences.searchsorted(stops)
        matches = _in_pieces(np.column_stack([firsts, stops, found[:, 2]])[is_kept])
        return tokens._replace(matches=matches[matches[:, 0].argsort(kind="stable")])

    def _character_matches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        for text, base in zip(texts, joined_offsets(texts), strict=False):
            for pattern, label, label_id in self._patterns:
                for start, end in find_matches(pattern, text, label):
                    yield base + start, base + end, label_id

    def find(self, tokens: Tokens) -> tuple[Tokens, Ints]:
        """Match the rules against a batch of tokens.

        Returns:
            The tokens, with any sentence or scope boundary inside a match removed, and the [N, 3]
            first token, stop and type of the matches, in order and without overlaps.
        """
        matches = self.all_matches(tokens).tolist()
        if not matches:
            return tokens, NOTHING_FORCED
        covered: set[int] = set()
        kept = []
        # As with overlapping labels, the longest match wins, and the earliest wins a tie.
        for first, stop, label in sorted(matches, key=lambda x: (x[0] - x[1], x[0])):
            if first not in covered and stop - 1 not in covered:
                covered.update(range(first, stop))
                kept.append((first, stop, label))
        interior = covered.difference(first for first, _, _ in kept)
        sentences, scopes = (
            np.array([offset for offset in offsets.tolist() if offset not in interior])
            for offsets in (tokens.sentence_offsets, tokens.scope_offsets)
        )
        tokens = tokens._replace(sentence_offsets=sentences, scope_offsets=scopes)
        return tokens, np.array(sorted(kept))

    def inside_matches(self, tokens: Tokens) -> Bools:
        """Return [T + 1]: whether some match has both the token and the one before it."""
        matches, is_inside = self.all_matches(tokens), np.zeros(tokens.size + 1, bool)
        is_inside[concat_ranges(matches[:, 0] + 1, matches[:, 1])] = True
        return is_inside

    def all_matches(self, tokens: Tokens) -> Ints:
        """Return the [N, 3] first token, stop and type of every match, overlapping or not."""
        matches = self._pattern_matches(tokens) if self._patterns else NOTHING_FORCED
        if not self._phrases:
            return matches
        phrases = (match for matcher in self._phrases for match in matcher.find(tokens))
        return np.concatenate([np.fromiter(phrases, _MATCH), matches])

    def _pattern_matches(self, tokens: Tokens) -> Ints:
        """Where the text was not searched, each sentence's tokens are joined with spaces."""
        if tokens.matches is None:
            words, sentences = tokens.words.to_list(), tokens.sentence_offsets.tolist()
            texts = [" ".join(words[first:stop]) for first, stop in pairwise(sentences)]
            offsets = np.array(joined_offsets(words))
            tokens = self.search(tokens, texts, offsets[:-1], offsets[1:] - 1)
        assert tokens.matches is not None
        return tokens.matches


def _in_pieces(matches: Ints) -> Ints:
    """Divide each match that would not fit in one piece of an overlong sentence."""
    counts = -((matches[:, 0] - matches[:, 1]) // MAX_SENTENCE_TOKENS)
    pieces = matches.repeat(counts, axis=0)
    pieces[:, 0] += MAX_SENTENCE_TOKENS * concat_ranges(np.zeros_like(counts), counts)
    pieces[:, 1] = np.minimum(pieces[:, 1], pieces[:, 0] + MAX_SENTENCE_TOKENS)
    return pieces
