"""Training a project's model, and finding the labels at which it beats the served one.

This runs in the worker process, which alone imports the code that trains.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from tawny.io.errors import TawnyError
from tawny.runtime.memory import release_freed_memory
from tawny.serving.label_studio.labelling_config import all_labels, read_config
from tawny.serving.label_studio.predicting import project_labels
from tawny.serving.label_studio.records import Record, training_records
from tawny.serving.label_studio.served import Served
from tawny.tagger import Tagger

HELD_OUT_SHARE = 1 / 3
MIN_ENTITIES = 5  # Models are compared on a label that has this many in each part of the tasks.
# With 500 sentences of CoNLL-2003, these and a fixed weight of the base take a third of the CPU
# time of the defaults, and lose 0.1 points of F1.
_SETTINGS = {"train.runs": 1, "read.empty_texts": "keep"}
_TWO_STAGES, _ONE_STAGE = {"train.folds": 3}, {"features.aggregation": False}
_WITH_BASE = {"train.base_weight": 0.1}


class Outcome(NamedTuple):
    """What came of training.

    Attributes:
        model: The model, unless it is to predict no label.
        learnt: The labels that it is to predict.
        is_better: For each label that was compared, whether it did at least as well.
        left_out: The tasks that have an annotation which does not fit their text.
    """

    model: Tagger | None
    learnt: list[str]
    is_better: Mapping[str, bool]
    left_out: list[int]


def retrain(
    served: Served, config: str, tasks: Sequence[str], is_better: Mapping[str, bool]
) -> Outcome:
    """Train on a project's tasks.

    A label that the served model lacks is learnt from its first example. One that it has is learnt
    once a model of the other tasks does at least as well on the held-out ones.

    Args:
        served: The model to start from, and to beat.
        config: The labelling config.
        tasks: Each task's JSON.
        is_better: An earlier comparison's results, if they still stand.
    """
    fields = read_config(config)
    names = project_labels(served.tagger, all_labels(fields))
    records, left_out = training_records(map(json.loads, tasks), fields)
    held_out = [record for record in records if _is_held_out(record)]
    counts, held_out_counts = _count_labels(records), _count_labels(held_out)
    contested = {
        label
        for label in names.values()
        if MIN_ENTITIES <= held_out_counts[label] <= counts[label] - MIN_ENTITIES
    }
    if not contested <= is_better.keys():
        rival = _train(served, [x for x in records if not _is_held_out(x)], _ONE_STAGE)
        new, old = _f1s(rival, held_out, {}), _f1s(served.tagger, held_out, names)
        is_better = {label: new[label] >= old[label] for label in contested}
    winners = {label for label in contested if is_better[label]}
    learnt = sorted((counts.keys() - names.values()) | winners)
    model = _train(served, records, _TWO_STAGES) if learnt else None
    release_freed_memory()
    return Outcome(model, learnt, is_better, left_out)


def warm_up_training(served: Served) -> None:
    """Import the code that trains and load its kernels, ahead of the first annotation."""
    entities = [(0, 4, served.tagger.labels[0])]
    records = [(f"Mira came home on day {day}.", entities) for day in range(6)]
    _train(served, records, _TWO_STAGES).score(records)


def _is_held_out(record: Record) -> bool:
    return Random(record["id"]).random() < HELD_OUT_SHARE


def _count_labels(records: Sequence[Record]) -> Counter[str]:
    """Count each label's spans. One that several annotators marked counts once."""
    spans = {
        (number, result["value"]["start"], label)
        for number, record in enumerate(records)
        for annotation in record["annotations"]
        for result in annotation["result"]
        for label in result["value"]["labels"]
    }
    return Counter(label for *_, label in spans)


def _train(served: Served, records: Sequence[Any], stages: Mapping[str, Any]) -> Tagger:
    """Train from the served model's weights, or if they do not fit, from its knowledge alone."""
    from tawny.trainer import train

    settings = _SETTINGS | {"text.language": served.tagger.model.params.text.language, **stages}
    inputs: dict[str, Any] = {"knowledge": served.path, "code": served.code}
    with suppress(TawnyError):  # An error that is not about the base comes again below.
        return train(records, base=served.path, settings=settings | _WITH_BASE, **inputs)
    return train(records, base="none", settings=settings, **inputs)


def _f1s(tagger: Tagger, records: Sequence[Record], names: dict[str, str]) -> Counter[str]:
    scores = tagger.score(records, {"read.labels": names, "read.empty_texts": "keep"})
    return Counter({label: own["f1"] for label, own in scores["types"].items()})
