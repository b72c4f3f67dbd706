"""A model that is ready to tag, which turns tokens into spans."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tawny.config.models import DecodeParams
from tawny.config.params import Params
from tawny.corpus.tokens import Tokens
from tawny.decoding.decode import Chain, Decoded, decode
from tawny.decoding.forcing import constrain_scores, with_forced_spans, without_conflicts
from tawny.decoding.layers import merge_layers
from tawny.features.axes import Block
from tawny.features.extractor import Extractor
from tawny.features.family import Entities
from tawny.features.symbols import symbol_extractor
from tawny.features.user_feature import UserFeature
from tawny.io.errors import TawnyError
from tawny.knowledge.lookup import Knowledge
from tawny.model.batching import tagging_batches
from tawny.model.rule_files import NO_RULES_FOR_PLAIN, Rule
from tawny.model.rules import Rules
from tawny.model.scorer import Scorer
from tawny.model.stage import Stage
from tawny.runtime.arrays import Ints
from tawny.runtime.threads import map_in_order

# A larger batch shares more work between tokens of one word, but outgrows the processor's caches.
SCORES_PER_BATCH = 1_800_000


def extractor_for(
    knowledge: Knowledge, params: Params, user_features: Sequence[UserFeature] = ()
) -> Extractor:
    """Return the feature extractor of a model with these settings."""
    if not params.model.traits.uses_features:
        return symbol_extractor()
    return Extractor.of(knowledge, params.features, user_features, params.model.layer_count > 1)


class Scored(NamedTuple):
    """Some tokens with the last stage's scores for one layer, ready for decoding.

    Attributes:
        chain: The lattice, and what else a decoder needs.
        number: The chain's place among the model's.
        attributes: The attributes that gave the scores.
        tokens: The tokens, in which no sentence ends inside a rule's match.
        forced: [N, 3], the first token, stop and type of each rule's match.
        is_innermost: Whether this is the first layer, which alone is constrained by the rules.
    """

    chain: Chain
    number: int
    attributes: list[Block]
    tokens: Tokens
    forced: Ints
    is_innermost: bool

    def apply_rules(self, decoded: Decoded) -> Decoded:
        """Put the rules' matches among this layer's spans. An outer layer's may only hold them."""
        return (with_forced_spans if self.is_innermost else without_conflicts)(decoded, self.forced)


def decode_layers(layers: Sequence[Scored], params: DecodeParams, confidence: bool) -> Decoded:
    """Return the entities of all layers together, with the rules' matches."""
    confidence = confidence or params.min_confidence > 0 or len(layers) > 1
    decoded = [
        layer.apply_rules(decode(layer.chain, layer.tokens, params, confidence, params.recall))
        for layer in layers
    ]
    return merge_layers(decoded).with_min_confidence(params.min_confidence)


class Model:
    """A model of one or two stages. Tagging does not change it, so threads can share it.

    `chains` has stage one's chain for each layer, from the innermost, and then any of stage two.
    If there are `chosen_types`, entities of the other types are left out of the predictions.
    """

    def __init__(
        self, params: Params, extractor: Extractor, scorer: Scorer, chains: Sequence[Chain]
    ) -> None:
        self.params, self.extractor, self.scorer, self.chains = params, extractor, scorer, chains
        self.tagset = chains[-1].tagset
        self.rules = Rules([], self.tagset.types)
        self.chosen_types: tuple[str, ...] = ()

    @property
    def types(self) -> tuple[str, ...]:
        """The entity types in the order of their numbers: the tagset's, then any from rules."""
        return self.rules.types

    @classmethod
    def of(cls, params: Params, extractor: Extractor, stages: Sequence[Stage]) -> "Model":
        """Make a model from trained stages."""
        return cls(params, extractor, Scorer(stages), [stage.chain() for stage in stages])

    def set_rules(self, rules: Sequence[Rule]) -> None:
        """Replace the rules. This belongs to opening a model, before any thread shares it."""
        if rules and self.tagset.scheme == "plain":
            raise TawnyError(NO_RULES_FOR_PLAIN)
        self.rules = Rules(rules, self.tagset.types, self.params.text.has_cuts)

    def keep_chosen(self, decoded: Decoded) -> Decoded:
        """Return the result with the entities of the chosen types alone."""
        if not self.chosen_types:
            return decoded
        is_chosen = np.array([label in self.chosen_types for label in self.types])
        spans, confidences, n_best = decoded
        keep = is_chosen[spans[:, 2]]
        n_best = [x._replace(spans=x.spans[is_chosen[x.spans[:, 2]]]) for x in n_best]
        return Decoded(spans[keep], None if confidences is None else confidences[keep], n_best)

    def score(self, tokens: Tokens, params: DecodeParams) -> list[Scored]:
        """Compute each layer's scores in the last stage, after decoding any stage before it."""
        tokens, forced = self.rules.find(tokens)
        words, scores = self.extractor.compute_fields(tokens), self.scorer.zeros(tokens.size)
        layers = self.params.model.layer_count

        def constrained_chain(number: int) -> Chain:
            chain = self.chains[number].with_scores(self.scorer.stage_scores(scores, number))
            if number % layers == 0:
                constrain_scores(chain, forced, words.sentence)
            return chain

        attributes = self.extractor.first_stage(words)
        self.scorer.add(scores, attributes, words.sentence)
        if len(self.chains) > layers:
            entities = self._first_entities(map(constrained_chain, range(layers)), tokens, params)
            votes = self.extractor.second_stage(words, entities)
            self.scorer.add(scores, votes, words.sentence)
            attributes += votes
        return [
            Scored(
                constrained_chain(number), number, attributes, tokens, forced, number % layers == 0
            )
            for number in range(len(self.chains) - layers, len(self.chains))
        ]

    def _first_entities(
        self, chains: Iterable[Chain], tokens: Tokens, params: DecodeParams
    ) -> Entities:
        """Decode stage one. Stage two sees any latent types too, as that of the base did."""
        tagset = self.tagset.with_all_predicted
        if tagset is not self.tagset:
            chains = (chain._replace(tagset=tagset) for chain in chains)
        layers = [decode(chain, tokens, params, confidence=False).spans for chain in chains]
        if tagset is self.tagset:
            return Entities(layers, tagset.types)
        # The features break ties between types by their order, which in training is alphabetical.
        types = tuple(sorted(tagset.types))
        numbers = np.array(list(map(types.index, tagset.types)))
        for spans in layers:
            spans[:, 2] = numbers[spans[:, 2]]
        return Entities(layers, types)

    def predict(
        self, tokens: Tokens, params: DecodeParams, confidence: bool = True, threads: int = 1
    ) -> Iterator[tuple[int, Decoded]]:
        """Yield each batch's first token, and the batch's spans as counted from there.

        No attribute looks beyond its scope, so the result does not depend on the batches.
        """

        def predict_batch(edges: tuple[int, int]) -> tuple[int, Decoded]:
            layers = self.score(tokens.part(*edges), params)
            return edges[0], self.keep_chosen(decode_layers(layers, params, confidence))

        batches = self.batches(tokens)
        return map_in_order(predict_batch, batches, threads if len(batches) > 1 else 1)

    def batches(self, tokens: Tokens) -> list[tuple[int, int]]:
        """Return the edges of batches of about equal size, so that threads finish together."""
        count = 1 + tokens.size * self.scorer.scores_per_token // SCORES_PER_BATCH
        return tagging_batches(tokens, self.rules, count)
