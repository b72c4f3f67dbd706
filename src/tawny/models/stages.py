"""Both stages in turn, in memory. The pipeline takes the same steps with files between them."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from tawny.base.params import Params
from tawny.corpus.tables import Corpus
from tawny.features.families import aggregation_table
from tawny.features.words import word_table
from tawny.models.training import Stage, train_stage
from tawny.models.unlabeled import text_for_em


def train_stages(
    corpus: Corpus,
    tables: Sequence[pl.DataFrame],
    params: Params,
    unlabeled: Sequence[Path],
    *,
    predict: bool,
) -> list[Stage]:
    """Without `predict`, the last stage makes no predictions."""
    text = text_for_em(unlabeled, params)
    first = train_stage(
        corpus,
        tables,
        params,
        out_of_fold=params.two_stages,
        unlabeled=text,
        predict=predict or params.two_stages,
    )
    if not params.two_stages:
        return [first]
    words = word_table(corpus.tokens, params.features.window)
    tables = [*tables, aggregation_table(words, first.predictions.spans)]
    return [first, train_stage(corpus, tables, params, out_of_fold=False, predict=predict)]
