"""Choosing whether to start from a base, and how near to it to stay, by cross-validation.

The trial trains quick models of one stage, on the training data and the base's knowledge alone.
It therefore comes before the knowledge is assembled, which depends on its result.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from pathlib import Path

import numpy as np

from tawny.config.params import Params
from tawny.config.validation import with_overrides
from tawny.corpus.tables import TRAIN, Corpus
from tawny.english.shipped import ENGLISH_FILE
from tawny.features.user_feature import UserFeature
from tawny.io.console import log, progress, warnings_only
from tawny.io.errors import TawnyError
from tawny.model.model import extractor_for
from tawny.runtime.arrays import Floats, run_offsets
from tawny.runtime.threads import map_in_order
from tawny.training.base.model import Base, BaseChoice, base_name, check_base, open_base
from tawny.training.base.weights import StartOf, starts_from
from tawny.training.data import TrainingData
from tawny.training.fit import fit
from tawny.training.inputs import TrainingInputs
from tawny.training.problem import Problem, build_problems
from tawny.training.recall_bias import NOISE, counts_by_bias, f1_by_bias
from tawny.training.schedule import MAX_EPOCHS_WITH_BASE

# `english` is tried for at most this many tokens, if this share of the entities have its types.
MAX_TOKENS, MIN_SHARED = 100_000, 0.5
# A base makes a model larger and slower, so it should raise F1 by this much. But it has the benefit
# of the doubt, which is DOUBT points divided by the root of the number of entities.
MIN_GAIN, DOUBT = 1.0, 20
WEIGHTS = (0.0, 0.02, 0.1, 0.5)
TOKENS_TO_SEE, MIN_EPOCHS = 400_000, 2
_QUICK_SETTINGS = {
    "features.aggregation": False,
    "features.history": False,
    "model.layers": 1,
    "train.folds": 3,
    "train.patience": 0,
    "train.runs": 1,
}
_SCORES = "Out of fold, F1 is %(with_base).1f with it, and %(without_base).1f without."


def choose_base(
    corpus: Corpus, inputs: TrainingInputs, params: Params, user_features: Sequence[UserFeature]
) -> Base | None:
    """Return the base that was asked for, or else `english` if it suits the data, or else None.

    Args:
        corpus: The true labels, of which only the training split is read.
        inputs: The inputs, which may name a base.
        params: The settings, with the data's tokenisation and layers.
        user_features: The user's features.

    Raises:
        TawnyError: The base that was asked for does not fit the settings or the types.
    """
    training, weight = corpus.select(corpus.in_split(TRAIN)), params.train.base_weight
    base = (
        _fitting_base(inputs.base, training, params, user_features)
        if inputs.base
        else _default_base(training, inputs, params, user_features)
    )
    if base is None:
        return None
    has_other_labels = inputs.has_weak_labels or params.teacher.name or params.model.layer_count > 1
    if weight is None and has_other_labels:
        # The trial sees no weak labels and no inner spans, and would hold the model back from them.
        weight = 0.0
    if inputs.base and weight is not None:
        return base._replace(choice=BaseChoice(weight, {}))

    weights = _weights_to_try(base, training, params) if weight is None else [weight]
    base = base._replace(choice=_run_trial(base, weights, training, params, user_features))
    name, scores = base_name(base.path), base.choice.out_of_fold
    gain = scores["with_base"] - scores["without_base"] + DOUBT / sqrt(len(training.spans))
    if gain < MIN_GAIN and not inputs.base:
        log.info("Training does not start from %s. %s", name, _SCORES % scores)
        return None
    if gain < 0:
        log.warning("Starting from %s seems to do harm. %s", name, _SCORES % scores)
    else:
        log.info("Training starts from %s. %s", name, _SCORES % scores)
    return base


def _default_base(
    training: Corpus, inputs: TrainingInputs, params: Params, features: Sequence[UserFeature]
) -> Base | None:
    """Return `english` if it is worth a trial."""
    is_wanted = params.data.base == "auto" and ENGLISH_FILE in inputs.knowledge
    if not is_wanted or inputs.template or not 0 < len(training.tokens) <= MAX_TOKENS:
        return None
    if params.model.layer_count > 1:  # The trial has one layer, so it cannot vouch for the others.
        return None
    try:
        base = _fitting_base(ENGLISH_FILE, training, params, features)
    except TawnyError as error:
        log.debug("%s", error)
        return None
    labels = training.spans["label"]
    is_shared = labels.is_in(list(base.shared_types(set(labels), params)))
    return base if is_shared.sum() >= MIN_SHARED * len(labels) else None


def _fitting_base(
    path: Path, training: Corpus, params: Params, features: Sequence[UserFeature]
) -> Base:
    """Open a base, and check it against the settings and the data's types."""
    base, types = Base(path, open_base(path), BaseChoice(0.0, {})), set(training.spans["label"])
    check_base(path, base.model, params, features)
    if types and not base.shared_types(types, params):
        raise TawnyError(
            f"cannot start from {base_name(path)}: the data has none of its types "
            f"({', '.join(base.model.stages[-1].tagset.types)}); score.synonyms pairs two names "
            "for one type, and --knowledge takes a model's knowledge alone"
        )
    return base


def _weights_to_try(base: Base, training: Corpus, params: Params) -> Sequence[float]:
    """Leave out the largest weight if a type is new. F1 would not show it drowning a rare one."""
    types = set(training.spans["label"])
    return WEIGHTS if len(base.shared_types(types, params)) == len(types) else WEIGHTS[:-1]


def _run_trial(
    base: Base,
    weights: Sequence[float],
    training: Corpus,
    params: Params,
    user_features: Sequence[UserFeature],
) -> BaseChoice:
    """Cross-validate without the base and with each of its `weights`, and pick one of those."""
    params = with_overrides(params, _QUICK_SETTINGS)
    extractor = extractor_for(base.model.knowledge, params, user_features)
    # Folds are runs of documents. Dealing those out first gives each fold every kind of text.
    order = np.argsort(np.arange(len(training.documents)) % params.train.folds, stable=True)
    data = TrainingData.of(training.take(order.tolist()), params, extractor.input_columns)
    epochs = min(max(TOKENS_TO_SEE // data.tokens.size, MIN_EPOCHS), MAX_EPOCHS_WITH_BASE)
    params = with_overrides(params, {"train.epochs": epochs})

    def problem_from(start_of: StartOf | None) -> Problem:
        batches = extractor.batches(data.tokens)
        with warnings_only():
            return next(build_problems(data, batches, params, None, start_of))

    tolerance, f1s = NOISE / sqrt(len(training.spans)), list[float]()
    with progress(f"Trying {base_name(base.path)} as a base", len(weights)) as advance:
        without_base = _cross_validate(problem_from(None))
        problem = problem_from(starts_from(base, extractor, params, data.tokens, None))
        for weight in weights:
            f1s.append(_cross_validate(problem, weight))
            advance(1)
            if f1s[-1] < max(f1s) - 2 * tolerance:  # The larger weights would be worse still.
                break
    best = max(n for n, f1 in enumerate(f1s) if f1 >= max(f1s) - tolerance)
    scores = {"with_base": f1s[best], "without_base": without_base}
    return BaseChoice(weights[best], scores | {"base_alone": _cross_validate(problem, 1.0)})


def _cross_validate(problem: Problem, weight: float = 0.0) -> float:
    """Return the F1 of the folds' models on the training split, given the weight of any base."""
    if problem.start:
        problem = problem._replace(start=problem.start._replace(weight=weight))
    example_folds = problem.folds[problem.examples.sentence_offsets[:-1]]
    folds = problem.folds[: problem.true_size]
    runs = list(pairwise(run_offsets(folds).tolist()))

    def count(fold: int) -> Floats:
        is_learnt = (example_folds != fold) & (weight < 1)
        stage, _ = fit(problem, np.flatnonzero(is_learnt), False, lambda _: None)
        parts = (problem.whole.part(first, stop) for first, stop in runs if folds[first] == fold)
        return np.sum([counts_by_bias(stage, part, np.zeros(1)) for part in parts], axis=0)

    counts = list(map_in_order(count, np.unique(folds).tolist(), problem.params.threads))
    return round(f1_by_bias(np.sum(counts, axis=0)).item(), 2)
