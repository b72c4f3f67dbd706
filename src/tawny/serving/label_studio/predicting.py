"""Predicting for tasks, with each label from the model that is better at it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tawny.corpus.type_names import match_types
from tawny.formats.label_studio import label_studio_prediction, label_studio_result
from tawny.serving.endpoints import encode
from tawny.serving.label_studio.labelling_config import TextField
from tawny.tagger import Tagger
from tawny.tagging.entities import Entity


class Predictor(NamedTuple):
    """A project's models. A request keeps the predictor that it began with, through any swap.

    Attributes:
        version: The name that Label Studio shows with the predictions.
        served: The model that the server was started with.
        retrained: The model of the project's annotations, if it is in use.
        learnt: The labels that `retrained` predicts. `served` predicts the others that it has.
    """

    version: str
    served: Tagger
    retrained: Tagger | None = None
    learnt: Collection[str] = ()

    def predict(self, fields: Sequence[TextField], tasks: Sequence[Mapping[str, Any]]) -> bytes:
        """Return the response with a prediction for each task's data."""
        results: list[list[dict[str, Any]]] = [[] for _ in tasks]
        for field in fields:
            found = self._entities([field.text_in(data) for data in tasks], field.controls)
            for own, entities in zip(results, found, strict=True):
                for entity in entities:
                    control = field.controls[entity.label]
                    own.append(label_studio_result(len(own), entity.to_dict(), control, field.name))
        return encode({"results": [label_studio_prediction(own, self.version) for own in results]})

    def _entities(self, texts: list[str], labels: Collection[str]) -> list[list[Entity]]:
        learnt = set(labels) & set(self.learnt)
        own = _tag(self.retrained, texts, labels, learnt)
        others = _tag(self.served, texts, labels, set(labels) - learnt)
        return list(map(_merge, texts, own, others))


def project_labels(tagger: Tagger, labels: Collection[str]) -> dict[str, str]:
    """Return the project's label for each of the tagger's types that has one, as Person for PER."""
    matches = match_types(tagger.labels, labels, tagger.model.params)
    return {name: label for name, label in matches.items() if label}


def _tag(
    tagger: Tagger | None, texts: list[str], labels: Collection[str], wanted: set[str]
) -> list[list[Entity]]:
    matches = project_labels(tagger, labels) if tagger else {}
    names = {name: label for name, label in matches.items() if label in wanted}
    if not (tagger and names):
        return [[] for _ in texts]
    return [
        [replace(entity, label=names[entity.label]) for entity in found if entity.label in names]
        for found in tagger.tag_many(texts)
    ]


def _merge(text: str, own: list[Entity], others: list[Entity]) -> list[Entity]:
    """Add the other entities that overlap none of the project's own."""
    is_taken = bytearray(len(text))
    for entity in own:
        is_taken[entity.start : entity.end] = b"\1" * len(entity.text)
    free = [entity for entity in others if is_taken.find(1, entity.start, entity.end) < 0]
    return sorted(own + free, key=lambda entity: entity.start)
