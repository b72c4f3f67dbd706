"""A small, quick model, which looks for entities in texts that have no labels."""

from dataclasses import replace

import numpy as np
import polars as pl

from tawny.config.features import local_preset
from tawny.config.params import Params
from tawny.config.validation import with_overrides
from tawny.corpus.span_tags import span_frame
from tawny.corpus.tables import TEST, TRAIN, Corpus, concatenate
from tawny.english.shipped import ENGLISH_FILE
from tawny.features.extractor import Extractor
from tawny.io.console import warnings_only
from tawny.model.archive import unpack_knowledge
from tawny.runtime.arrays import Ints
from tawny.training.data import NOT_LEARNT, TrainingData
from tawny.training.fit import fit, predict
from tawny.training.problem import build_problems

_QUICK_MODEL = {"train.epochs": 6, "train.runs": 1, "train.folds": 3}


def find_entities(labelled: Corpus, samples: list[Corpus]) -> tuple[pl.DataFrame, int]:
    """Cross-validate a quick model on the labelled texts, and also run each fold's on the samples.

    Returns:
        The entities with their confidences, and the number of folds. Tokens are numbered through
        the labelled texts and then the samples. A sample's entities are listed once for each fold.
    """
    params = with_overrides(
        Params(), local_preset(["cluster", "classes", "vectors"]) | _QUICK_MODEL | {"threads": 1}
    )
    # Only the finding of entities matters, and one type is quickest to learn.
    labelled = replace(labelled, spans=labelled.spans.with_columns(label=pl.lit("entity")))
    corpus = concatenate([labelled.with_split(TRAIN), *(part.with_split(TEST) for part in samples)])
    data = TrainingData.of(corpus, params)
    with warnings_only():
        extractor = Extractor.of(unpack_knowledge(ENGLISH_FILE.read_bytes()), params.features)
        (problem,) = build_problems(data, extractor.batches(data.tokens), params)
    sentence_folds: Ints = data.folds[problem.examples.sentence_offsets[:-1]]
    tables = []
    for fold in np.unique(sentence_folds):
        stage, _ = fit(problem, np.flatnonzero(sentence_folds != fold), False, lambda _: None)
        spans, confidences, _ = predict(stage, problem.whole)
        table = span_frame(spans, stage.tagset.types).with_columns(
            confidence=pl.Series(confidences)
        )
        tables.append(table.filter(np.isin(data.folds[spans[:, 0]], [fold, NOT_LEARNT])))
    return pl.concat(tables), len(tables)
