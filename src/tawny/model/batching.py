"""Dividing tokens into the batches that a model tags, which bounds its memory on any text."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tawny.corpus.tokens import MAX_SENTENCE_TOKENS, Tokens, WordTypes
from tawny.model.rules import Rules
from tawny.runtime.arrays import Bools

PLACES_TO_TRY = 50  # A cut moves back by up to this many tokens, to keep clear of names.


def tagging_batches(tokens: Tokens, rules: Rules, count: int) -> list[tuple[int, int]]:
    """Return the first token and the stop of about `count` batches of like size.

    A batch has whole scopes, and ends inside no rule's match. But a sentence of more than
    MAX_SENTENCE_TOKENS is cut into pieces, at places that do not depend on `count`.
    """
    if count == 1 and tokens.size <= MAX_SENTENCE_TOKENS:
        return tokens.batches(tokens.size)
    in_match = rules.inside_matches(tokens)
    sentences, scopes = (x[~in_match[x]] for x in (tokens.sentence_offsets, tokens.scope_offsets))
    batches = tokens._replace(scope_offsets=scopes).batches(1 + tokens.size // count)
    edges = {edge for batch in batches for edge in batch}
    for n in np.flatnonzero(np.diff(sentences) > MAX_SENTENCE_TOKENS):
        edges.update(_cuts(tokens.words, in_match, sentences.item(n), sentences.item(n + 1)))
    return list(pairwise(sorted(edges)))


def _cuts(words: WordTypes, in_match: Bools, first: int, stop: int) -> Iterator[int]:
    """Yield the tokens before which to cut one sentence."""

    def entity_signs(at: int) -> int:
        initials = (words.strings[code][0] for code in words.codes[at - 2 : at + 2])
        return sum(initial.isalnum() and not initial.islower() for initial in initials)

    while stop - first > MAX_SENTENCE_TOKENS:
        places = np.arange(first + MAX_SENTENCE_TOKENS, first + 1, -1)
        free = places[~in_match[places]][:PLACES_TO_TRY]
        first = min(free.tolist(), key=entity_signs, default=places.item(0))
        yield first
