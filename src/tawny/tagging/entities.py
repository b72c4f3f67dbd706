"""Tagging texts or tokens for the Python API. No data frame is made, which keeps one call quick."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from tawny.config.params import Params
from tawny.corpus.cuts import cut_given_words, cuts_given_words
from tawny.corpus.missing import is_missing
from tawny.corpus.segmentation import Segmented, segment
from tawny.corpus.tokens import Tokens, WordTypes, scope_offsets
from tawny.decoding.decode import Decoded
from tawny.io.errors import TawnyError
from tawny.model.model import Model
from tawny.runtime.arrays import Ints
from tawny.tagging.whole_words import to_whole_words

CHARACTERS_PER_BATCH = 500_000

_Batches = Iterator[tuple[int, Decoded]]


@dataclass(frozen=True)
class Entity:
    """One entity in a document.

    Attributes:
        text: The input from `start` to `end`.
        label: Its type, one of `Tagger.labels`.
        start: Its first character, or with `tag_tokens` its first token.
        end: The exclusive end offset, in the same unit as `start`.
        confidence: The probability of exactly this span and type.
    """

    text: str
    label: str
    start: int
    end: int
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        """Return the entity as the JSON object that `tawny tag` writes."""
        span = {"start": self.start, "end": self.end, "label": self.label}
        return span | {"text": self.text, "confidence": round(self.confidence, 4)}


def tag_sentences(model: Model, sentences: Sequence[Sequence[str]]) -> list[list[Entity]]:
    """Tag one document's tokenised sentences, and return each one's entities."""
    words = [word for sentence in sentences for word in sentence]
    if not all(isinstance(word, str) and word for word in words):
        raise TawnyError("every token must be a string that is not empty")
    sentence_starts = list(accumulate(map(len, sentences), initial=0))
    offsets = np.array(sorted(set(sentence_starts)))
    entities: list[list[Entity]] = [[] for _ in sentences]
    number = 0
    for first, stop, label, confidence in _spans(model, _predict_words(model, words, offsets)):
        while first >= sentence_starts[number + 1]:
            number += 1
        start, end = first - sentence_starts[number], stop - sentence_starts[number]
        entities[number].append(Entity(" ".join(words[first:stop]), label, start, end, confidence))
    return entities


def _predict_words(model: Model, words: list[str], sentence_offsets: Ints) -> _Batches:
    """Predict one document's words, by way of their pieces if the model cuts words."""
    params = model.params
    if not (words and cuts_given_words(params.text)):
        whole = np.array([0, len(words)])
        return _predict(model, Tokens.of(words, sentence_offsets, whole, params.features.window))
    pieces, parents, _, _ = cut_given_words(WordTypes.of(words), params.text)
    offsets = parents.searchsorted(sentence_offsets)
    scopes = scope_offsets(offsets[[0, -1]], offsets, params.features.window)
    batches = _predict(model, Tokens(pieces, offsets, scopes))
    return to_whole_words(batches, np.diff(parents, prepend=-1) == 0, parents)


def _predict(model: Model, tokens: Tokens) -> _Batches:
    return model.predict(tokens, model.params.decode, threads=0)


def _spans(model: Model, batches: _Batches) -> Iterator[tuple[int, int, str, float]]:
    """Yield each entity's first token, stop, label and confidence."""
    for offset, (spans, confidences, _) in batches:
        assert confidences is not None
        for (first, stop, label), confidence in zip(
            spans.tolist(), confidences.tolist(), strict=True
        ):
            yield offset + first, offset + stop, model.types[label], confidence


def split_and_search(
    model: Model, texts: Sequence[str], params: Params
) -> tuple[Segmented, Tokens]:
    """Split raw texts, and return that and their tokens with the matches of any patterns."""
    segmented = segment(texts, params.text)
    tokens = segmented.tokens(params.features.window)
    return segmented, model.rules.search(tokens, texts, segmented.starts, segmented.ends)


def tag_texts(model: Model, texts: Sequence[str]) -> list[list[Entity]]:
    """Tag raw texts, and return each one's entities."""
    segmented, tokens = split_and_search(model, texts, model.params)
    entities: list[list[Entity]] = [[] for _ in texts]
    number = 0
    for first, stop, label, confidence in _spans(model, _predict(model, tokens)):
        start, end = segmented.starts.item(first), segmented.ends.item(stop - 1)
        while start >= segmented.document_starts[number + 1]:
            number += 1
        start, end = (
            start - segmented.document_starts[number],
            end - segmented.document_starts[number],
        )
        entities[number].append(Entity(texts[number][start:end], label, start, end, confidence))
    return entities


def batches_of(texts: Iterable[str | None]) -> Iterator[list[str]]:
    """Yield the texts in batches, with an empty text in place of a missing value."""
    if isinstance(texts, str):
        raise TypeError("this takes many texts, and was given one")
    if hasattr(texts, "columns"):
        raise TypeError('this takes a data frame\'s column, as in table["text"]')
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append("" if is_missing(text) else require_text(text))
        size += len(batch[-1]) + 1
        if size >= CHARACTERS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def require_text(text: object) -> str:
    """Return the text, or raise a TypeError if it is not a string."""
    if not isinstance(text, str):
        raise TypeError(f"a document is a str, not a {type(text).__name__}")
    return text
