"""Training one stage, with out-of-fold predictions for the stage after it."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl

from tawny.base.arrays import Bools, Ints, offsets_of
from tawny.base.console import progress
from tawny.base.params import CrfParams
from tawny.corpus.partition import folds
from tawny.corpus.schemes import Tagset
from tawny.corpus.tables import Corpus
from tawny.decoding.spans import PREDICTIONS
from tawny.models.adagrad import Examples, fit
from tawny.models.design import build_design
from tawny.models.model import Model, free_transitions
from tawny.models.vocabulary import Vocabulary

_MAIN = -1


def train_stage(
    corpus: Corpus,
    training: Bools,
    tables: Sequence[pl.DataFrame],
    params: CrfParams,
    *,
    out_of_fold: bool,
    threads: int = 0,
) -> tuple[Model, pl.DataFrame]:
    """Fit a model to the `training` tokens, and predict for the whole corpus.

    With `out_of_fold`, each training document is predicted by a model that has not seen it.
    """
    spans = corpus.outer_spans
    spans = spans.filter(training[spans["first"].to_numpy()])
    tagset, vocabulary = Tagset.of(spans, params.scheme), Vocabulary.of(tables, training)
    design = build_design(tables, corpus.tokens["sentence"], vocabulary)
    examples = Examples(design, tagset.encode(spans, design.sentence_offsets), len(tagset.tags))

    # Which model predicts each token: a fold's, or the main one, which learns from all folds.
    predictor = np.full(len(training), _MAIN)
    if out_of_fold:
        predictor[training] = folds(corpus.tokens.filter(training), params.folds)
    firsts = design.sentence_offsets[:-1]
    lessons = {
        fold: np.flatnonzero((training & ((predictor != fold) | (fold == _MAIN)))[firsts])
        for fold in sorted({_MAIN, *np.unique(predictor).tolist()})
    }

    def train(fold: int) -> tuple[Model | None, list[pl.DataFrame]]:
        transitions = free_transitions(tagset)
        start = np.zeros((len(vocabulary), transitions.shape[1]), np.float32), transitions
        model = Model(tagset, vocabulary, *fit(examples, lessons[fold], start, params, advance))
        predictions = [model.predict_range(design, *run) for run in _runs(predictor, fold)]
        return model if fold == _MAIN else None, predictions

    task = f"Training {len(lessons)} CRFs" if out_of_fold else "Training a CRF"
    total = params.epochs * sum(map(len, lessons.values()))
    workers = threads or os.cpu_count()
    with progress(task, total) as advance, ThreadPoolExecutor(workers) as pool:
        results = list(pool.map(train, lessons))
    model = results[0][0]
    assert model is not None
    parts = [part for _, predictions in results for part in predictions]
    return model, pl.concat([PREDICTIONS.to_frame(), *parts]).sort("first")


def _runs(predictor: Ints, fold: int) -> list[tuple[int, int]]:
    edges = offsets_of(predictor - _MAIN).tolist()
    return [run for run in pairwise(edges) if predictor[run[0]] == fold]
