import numpy as np
import polars as pl
import pytest

from tawny.base.params import CrfParams
from tawny.corpus.schemes import PREFIXES
from tawny.features.local import local_features
from tawny.features.words import word_table
from tawny.models.training import train_stage
from tawny.scoring.counts import phrase_counts, ratios
from tests import samples


def trained(corpus, training, out_of_fold=False, threads=0, **settings):
    tables = [local_features(word_table(corpus.tokens, 2000))]
    params = CrfParams(**settings)
    return train_stage(corpus, training, tables, params, out_of_fold=out_of_fold, threads=threads)


@pytest.mark.parametrize("scheme", PREFIXES)
def test_unseen_names_are_found_under_every_scheme(scheme):
    corpus = samples.corpus(40)
    _, predicted = trained(corpus, corpus.tokens["document"].to_numpy() < 30, scheme=scheme)
    counts = phrase_counts(corpus.locate(corpus.spans), corpus.locate(predicted))
    assert ratios(counts.filter(pl.col("document") >= 30))["f1"] > 95


def test_a_fold_is_predicted_by_a_model_that_never_saw_it():
    # Each document has a type of its own, which only a model that saw it could give.
    corpus = samples.columns(*(f"we saw Name{n}/B-T{n} | " * 10 for n in range(5)))
    everything = np.ones(len(corpus.tokens), bool)
    gold = corpus.locate(corpus.spans)
    for out_of_fold, f1 in ((False, 100), (True, 0)):
        _, predicted = trained(corpus, everything, out_of_fold)
        assert ratios(phrase_counts(gold, corpus.locate(predicted)))["f1"] == f1


def test_results_depend_on_the_seed_and_not_on_the_threads():
    corpus = samples.corpus(20)
    everything = np.ones(len(corpus.tokens), bool)
    (one, first), (four, second) = (trained(corpus, everything, True, n) for n in (1, 4))
    assert first.equals(second)
    assert np.array_equal(one.weights, four.weights)
    assert not np.array_equal(one.weights, trained(corpus, everything, seed=1)[0].weights)


def test_one_sentence_is_enough_to_train_with_folds():
    model, predicted = trained(samples.columns("Ivo/B-PER left"), np.ones(2, bool), True)
    assert model.tagset.types == ("PER",)
    assert predicted.is_empty()
