"""Deciding what to hide in a document. The command line and the Python API both come here."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from tawny.config.params import Params
from tawny.corpus.name_cues import cued_names
from tawny.corpus.names import is_person
from tawny.corpus.redaction import Evidence, Hidden, Redaction
from tawny.corpus.segmentation import joined_offsets, segment
from tawny.corpus.spreading import spread_names
from tawny.corpus.tokens import LocatedTokens, Tokens
from tawny.decoding.forcing import NO_ENTITY
from tawny.decoding.forward_backward.posterior import batch_marginals
from tawny.io.errors import no_excerpts
from tawny.model.built_in_patterns import BUILT_IN_PATTERNS
from tawny.model.model import Model, Scored, decode_layers
from tawny.model.patterns import compile_pattern
from tawny.model.rule_files import NEVER, built_in_rule
from tawny.runtime.arrays import Ints, concat_ranges
from tawny.runtime.threads import map_in_order
from tawny.tagging.everyday_words import EverydayWords, everyday_english
from tawny.tagging.personal_data import find_personal_data

# A word outside the entities is hidden if its probability of being in a person's name is above
# one of these. They were chosen on the dev split of UNER's web text, by benchmarks/redaction.py.
# The rows are for words with a capital and without, and the columns for rare and everyday words.
THRESHOLDS = np.array([[0.005, 0.03], [0.002, 0.05]])
MIN_PROBABILITY_OF_OTHER_TYPES = 0.3


class Redactor:
    """A finder of what to hide, which leans towards recall. Threads can share it.

    It hides the model's entities, the words that might be in one, every rule's match, the matches
    of the built-in patterns, and the other mentions of the names among those.

    Args:
        model: The model, with its rules and its choice of types.
        params: The settings, in place of the model's own.
    """

    def __init__(self, model: Model, params: Params) -> None:
        self._rules, self._params = model.rules, params
        # A rule for "Mira" could leave the "Young" after it out of any entity, so the model
        # decodes without it.
        self._model = copy(model)
        self._model.rules = model.rules.exclusions()
        renamed = params.read.labels
        # Like the patterns, the cues of a person's name apply with any model.
        person = next(filter(is_person, model.types), "PER")
        chosen = model.chosen_types or (*model.types, *BUILT_IN_PATTERNS, person)
        self._labels = {x: renamed.get(x, x) for x in chosen if renamed.get(x) != NEVER}
        self._person = next(filter(is_person, self._labels), None)
        built_in = (built_in_rule(label) for label in BUILT_IN_PATTERNS if label in self._labels)
        self._patterns = {rule.label: compile_pattern(str(rule.pattern)) for rule in built_in}
        cases = model.extractor.knowledge.cases
        self._everyday = EverydayWords(cases)
        # Without knowledge every word counts as an everyday one. That suits THRESHOLDS, but it
        # would leave a name's parts in the text wherever they are in lower case.
        for_name_parts = self._everyday if cases.size else everyday_english()
        self._is_everyday = lru_cache(maxsize=2**16)(for_name_parts.includes)

    def redact(
        self, texts: Sequence[str], numbered: bool = False, given: LocatedTokens | None = None
    ) -> list[Redaction]:
        """Return each document's redaction.

        Args:
            texts: The documents.
            numbered: Whether each name gets a number.
            given: The documents' own tokens, if they came with any. The texts are then tagged
                as raw text too, since a name may lie inside a token.
        """
        views = [given] if given else []
        if not (given and self._model.extractor.input_columns):
            raw = segment(texts, self._params.text)
            tokens = raw.tokens(self._params.features.window)
            views.append(LocatedTokens(tokens, raw.starts, raw.ends))
        bases = joined_offsets(texts)
        spans: list[list[Hidden]] = [[] for _ in texts]
        with no_excerpts():
            for view in views:
                rows = np.concatenate([*self._token_spans(texts, view, view is views[-1])])
                starts, ends = view.starts[rows[:, 0]], view.ends[rows[:, 1] - 1]
                documents = np.searchsorted(bases, starts, "right") - 1
                table = np.column_stack([documents, starts, ends, rows[:, 2:]])
                for n, start, end, label, evidence in map(np.ndarray.tolist, table):
                    name = NEVER if label == NO_ENTITY else self._rules.types[label]
                    spans[n].append(Hidden(start - bases[n], end - bases[n], name, evidence))
            return [
                Redaction.of(text, self._complete(text, found), numbered)
                for text, found in zip(texts, spans, strict=True)
            ]

    def _token_spans(
        self, texts: Sequence[str], view: LocatedTokens, with_doubts: bool
    ) -> Iterator[Ints]:
        """Yield arrays [N, 4] of first token, stop, type and evidence.

        Doubtful words are taken from the finest tokens alone, since a given one may be a sentence.
        """
        tokens = self._rules.search(view.tokens, texts, view.starts, view.ends)
        # A match that loses to a longer one is hidden too, or a part of it would show.
        matches = self._rules.all_matches(tokens)
        yield _with_evidence(matches[matches[:, 2] != NO_ENTITY], Evidence.RULE)
        if self._model.rules.rules:
            winners = self._rules.find(tokens)[1]
            yield _with_evidence(winners[winners[:, 2] == NO_ENTITY], Evidence.RULE)
        if tokens.matches is not None:
            tokens = tokens._replace(matches=tokens.matches[tokens.matches[:, 2] == NO_ENTITY])

        def predict_batch(edges: tuple[int, int]) -> Ints:
            with no_excerpts():
                spans = self._predict(tokens.part(*edges), with_doubts)
            return spans + np.array([edges[0], edges[0], 0, 0])

        batches = self._model.batches(tokens)
        yield from map_in_order(
            predict_batch, batches, self._params.threads if len(batches) > 1 else 1
        )

    def _predict(self, tokens: Tokens, with_doubts: bool) -> Ints:
        layers = self._model.score(tokens, self._params.decode)
        entities = decode_layers(layers, self._params.decode, confidence=False).spans
        doubts = [self._doubtful_words(layer, entities) for layer in layers if with_doubts]
        return np.concatenate([_with_evidence(entities, Evidence.ENTITY), *doubts])

    def _doubtful_words(self, layer: Scored, entities: Ints) -> Ints:
        """Return a span for each word that is likely enough to be in an entity of a hidden type."""
        tagset, decode, words = layer.chain.tagset, self._params.decode, layer.tokens.words
        marginals = batch_marginals(layer.chain.lattice, layer.tokens.sentence_offsets)[1]
        is_of_type = tagset.type_of_tag[:, None] == np.arange(len(tagset.types))
        probabilities = marginals[:, 0, : len(tagset.tags)] @ is_of_type.astype(marginals.dtype)
        is_word = np.array([any(map(str.isalpha, word)) for word in words.strings])
        is_lower = np.array([word == word.lower() for word in words.strings], np.int8)
        is_everyday = self._everyday.mask([word.lower() for word in words.strings]).astype(np.int8)
        as_person = np.where(is_word, THRESHOLDS[is_lower, is_everyday], np.inf)[words.codes]
        as_other = np.where(is_word, MIN_PROBABILITY_OF_OTHER_TYPES, np.inf)[words.codes]
        # A word that was tagged as a type that stays in the text needs more doubt to go.
        in_entity = concat_ranges(entities[:, 0], entities[:, 1])
        as_person[in_entity] = as_other[in_entity]
        people = np.array(list(map(is_person, tagset.types)))
        thresholds = np.where(people, as_person[:, None], as_other[:, None])
        thresholds *= math.exp(min(-decode.recall / 2, 50))
        is_hidden = np.array([label in self._labels for label in tagset.types])
        is_likely = (probabilities > np.maximum(thresholds, decode.min_confidence)) & is_hidden
        (rows,) = is_likely.any(axis=1).nonzero()
        labels = (probabilities[rows] * is_hidden).argmax(axis=1)
        return _with_evidence(np.column_stack([rows, rows + 1, labels]), Evidence.DOUBT)

    def _complete(self, text: str, found: Sequence[Hidden]) -> list[Hidden]:
        """Add the patterns' matches and the names' other mentions, less what rules exclude."""
        is_excluded = bytearray(len(text))
        for start, end, label, *_ in found:
            if label == NEVER:
                is_excluded[start:end] = b"\1" * (end - start)

        def hidden(spans: Iterable[Hidden]) -> list[Hidden]:
            chosen = (span for span in spans if span.label in self._labels)
            return [span for span in chosen if is_excluded.find(0, span.start, span.end) >= 0]

        spans = hidden(found) + hidden(
            Hidden(*match, Evidence.RULE) for match in find_personal_data(text, self._patterns)
        )
        if self._person:
            spans += hidden(Hidden(*x, self._person, Evidence.CONTEXT) for x in cued_names(text))
        names = [*spans, *self._names_in_addresses(text, spans)]
        spans += hidden(spread_names(text, names, self._is_everyday))
        if not self._params.read.labels:
            return spans
        return [span._replace(label=self._labels[span.label]) for span in spans]

    def _names_in_addresses(self, text: str, spans: Sequence[Hidden]) -> Iterator[Hidden]:
        """Yield the part before the @ of each address, where that may be a name."""
        for start, end, label, *_ in spans if self._person else ():
            if label == "EMAIL" and (at := text.find("@", start, end)) > start:
                yield Hidden(start, at, str(self._person), Evidence.DOUBT)


def _with_evidence(spans: Ints, evidence: Evidence) -> Ints:
    return np.column_stack([spans, np.full(len(spans), evidence)]).astype(np.int64)
