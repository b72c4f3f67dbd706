"""Training from a base model. The bases are small ones, trained here on invented text."""

import json
import logging
from dataclasses import replace

import numpy as np
import pytest

from tawny import Tagger, TawnyError, train, word_feature
from tawny.config.models import DecodeParams
from tawny.corpus.schemes import Tagset
from tawny.model.archive import unpack
from tawny.model.model import Model, extractor_for
from tawny.training import steps
from tawny.training.base import trial
from tawny.training.base.model import Base, BaseChoice
from tawny.training.base.weights import with_types
from tawny.training.problem import build_problems
from tawny.training.stage_training import train_stage
from tests import samples
from tests.projects import ROOT

QUICK = {"train.epochs": 3, "train.runs": 1, "threads": 1}
NO_KNOWLEDGE = QUICK | {"features.cluster": False, "features.classes": False}
NO_KNOWLEDGE |= {"features.vectors": False, "data.knowledge": "none"}
TEXT = "Shares of Zuzu Group fell in Kaloia trading. Yesterday Mira Venka flew to Ramiia."


def records(count, seed, names=None):
    """Sample documents, without the spans whose type is renamed to DROP."""
    return [
        (text, [(span.start, span.end, span.label) for span in spans if span.label != "DROP"])
        for _, text, spans, *_ in samples.documents(count, seed, names)
    ]


def found(tagger, text=TEXT):
    return [(entity.text, entity.label) for entity in tagger.tag(text)]


def saved(tagger, path):
    tagger.save(path)
    return path


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path = tmp_path_factory.mktemp("base") / "base.tawny"
    return saved(train(records(30, 1), settings=NO_KNOWLEDGE), path)


@pytest.fixture(scope="module")
def tuned(base):
    """It has learnt from two sentences, which have another name for PER, a new type and no ORG."""
    labels = [
        ("Tor Sel sang in Brikaia.", [(0, 7, "person"), (16, 23, "LOC")]),
        ("We ate some figs.", [(12, 16, "FOOD")]),
    ]
    return train(labels, base=base, settings=NO_KNOWLEDGE | {"train.epochs": 10})


def test_it_keeps_what_the_base_knew_of_the_shared_types_and_learns_a_new_one(tuned):
    assert tuned.labels == ("FOOD", "LOC", "person")
    assert found(tuned) == [("Kaloia", "LOC"), ("Mira Venka", "person"), ("Ramiia", "LOC")]
    assert found(tuned, "We ate some figs.") == [("figs", "FOOD")]


@pytest.mark.parametrize("decoder", ["viterbi", "greedy", "beam", "gibbs"])
def test_a_latent_type_is_not_predicted_by_any_decoder(tuned, tmp_path, decoder):
    tagger = Tagger.load(saved(tuned, tmp_path / "m"), decoder=decoder)
    assert found(tagger) == found(tuned)


def test_a_latent_type_is_like_o_to_explanations_and_to_the_recall_bias(tuned, tmp_path):
    text = "Shares of Zuzu Group fell."
    misses = tuned.explain_misses(text)
    assert misses and {miss.label for miss in misses} <= set(tuned.labels)
    for miss in misses:
        assert sum(reason.weight for reason in miss.reasons) == pytest.approx(miss.margin, abs=0.01)
    eager = Tagger.load(saved(tuned, tmp_path / "m"), recall=20)
    assert "Zuzu" in " ".join(name for name, _ in found(eager, text))


def test_a_latent_type_comes_back_when_it_is_labelled(tuned, tmp_path):
    labels = [("The board of Dan Group met.", [(13, 22, "ORG")])]
    again = train(labels, base=saved(tuned, tmp_path / "m"), settings=NO_KNOWLEDGE)
    assert found(again) == [("Zuzu Group", "ORG")]


def test_info_names_the_base_and_the_types(tuned, tawny, tmp_path):
    path = saved(tuned, tmp_path / "m")
    shown = tawny("info", path)
    assert "base.tawny, for LOC, person (its PER), with a weight of 0.1" in shown
    assert "(not predicted: ORG)" in shown
    assert json.loads(tawny("info", path, "--json"))["settings"]["train.base_weight"] == 0.1


@pytest.mark.parametrize(
    "settings", [{}, {"model.pairs": "all", "model.order": 2, "model.scheme": "bio"}], ids=str
)
def test_other_names_and_latent_types_change_none_of_the_bases_decisions(settings, tmp_path):
    path = saved(train(records(4, 1), settings=NO_KNOWLEDGE | settings), tmp_path / "m")
    params, knowledge, stages = unpack(path.read_bytes(), path)
    extractor, tagset = extractor_for(knowledge, params), Tagset(params.model.scheme, ("A", "Z"))
    names = {"A": "LOC", "Z": "PER"}  # Stage two breaks ties between types by their order.
    renamed = [with_types(stage, tagset, names, extractor) for stage in stages]
    tokens = samples.corpus(5, 7).as_tokens(2000)

    def entities(stages):
        model = Model.of(params, extractor, stages)
        ((_, decoded),) = model.predict(tokens, DecodeParams())
        return {
            (first, stop, names.get(model.types[label], model.types[label])): confidence
            for (first, stop, label), confidence in zip(*decoded[:2], strict=True)
        }

    expected = {span: x for span, x in entities(stages).items() if span[2] != "ORG"}
    assert expected and entities(renamed) == pytest.approx(expected, abs=1e-3)


def test_the_saved_stage_scores_as_the_base_plus_the_difference_did_in_training(base):
    bundle = unpack(base.read_bytes(), base)
    params = samples.settings(train__epochs=2, features__aggregation=False, model__layers=1)
    params = params.model_copy(update={"features": bundle.params.features})
    corpus = samples.corpus(3, 5, {"LOC": "PLACE"}).with_split("train")
    job = steps.TrainingJob(corpus, extractor_for(bundle.knowledge, params), params)
    job = replace(job, base=Base(base, bundle, BaseChoice(0.3, {})))
    batches = job.extractor.batches(job.data.tokens)
    (problem,) = build_problems(job.data, batches, params, None, steps._starts(job, None))
    stage, _, predictions = train_stage(problem, predict=True)
    stage = replace(stage, tagset=stage.tagset.with_all_predicted)
    ((_, decoded),) = Model.of(params, job.extractor, [stage]).predict(
        job.data.tokens, DecodeParams()
    )
    assert np.array_equal(decoded.spans[:, :2], predictions.spans["first", "stop"].to_numpy())
    assert decoded.confidences == pytest.approx(predictions.spans["confidence"], abs=0.02)


def test_the_bases_knowledge_keeps_its_columns_beside_new_text(tmp_path):
    (tmp_path / "other.txt").write_text("The cat sat on a mat. A dog sat on the cat.\n" * 9)
    settings = QUICK | {"data.knowledge": "none", "brown.clusters": 8, "classes.sizes": [4, 9]}
    path = saved(train(records(20, 1), settings=settings), tmp_path / "base")
    tagger = train(records(1, 2), base=path, unlabeled=tmp_path / "other.txt", settings=settings)
    old, new = (
        unpack(path.read_bytes(), path).knowledge.words,
        tagger.model.extractor.knowledge.words,
    )
    assert new.columns("class.") == ["class.4", "class.9", "class.4~2", "class.9~2"]
    assert np.array_equal(
        new.categories("class.9").codes[: old.size], old.categories("class.9").codes
    )


def test_the_bases_tokenisation_is_kept_and_its_rules_are_not(tmp_path):
    settings = NO_KNOWLEDGE | {"features.aggregation": False}
    first = train(records(5, 1), rules={"figs": "FOOD"}, settings=settings | {"text.split_at": "-"})
    tagger = train(records(2, 2), base=saved(first, tmp_path / "m"), settings=NO_KNOWLEDGE)
    assert tagger.model.params.text.split_at == "-"
    assert tagger.labels == ("LOC", "ORG", "PER")


def test_a_flat_base_starts_every_layer(base):
    nested = train(samples.nested_records(30, 1), base=base, settings=NO_KNOWLEDGE)
    assert found(nested, "Shares of the Bank of Kaloraia fell.") == [
        ("Bank of Kaloraia", "ORG"),
        ("Kaloraia", "LOC"),
    ]
    # A trial would see the outer spans alone, which the base knows, and keep too near to it.
    assert nested.info()["base"]["weight"] == 0


def test_a_base_and_weak_labels_both_count(base):
    true = [("We ate some figs.", [(12, 16, "FOOD")]), ("Tor Sel sang.", [(0, 7, "PER")])]
    weak = [(f"They {verb} a quince.", [(12, 18, "FOOD")]) for verb in ("sold", "grew", "peel")]
    tagger = train(true, weak=weak, base=base, settings=NO_KNOWLEDGE | {"train.epochs": 10})
    assert found(tagger) == [("Mira Venka", "PER")]
    assert found(tagger, "They took a quince.") == [("quince", "FOOD")]


@pytest.mark.parametrize(
    ("name", "settings"), [("0.2.0/full.tawny", {}), ("full.tawny", {"model.pairs": "all"})]
)
def test_a_model_of_an_older_format_is_a_base(name, settings):
    path, settings = ROOT / "tests/released" / name, QUICK | settings | {"data.knowledge": "none"}
    labels = [("Tor Sel sang in Brikaia.", [(0, 7, "PER"), (16, 23, "LOC")])]
    expected = found(Tagger.load(path, types="PER,LOC"))
    assert len(expected) > 1 and found(train(labels, base=path, settings=settings)) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model.kind": "maxent"}, "works with model.kind=crf"),
        ({"model.scheme": "bio"}, "model.scheme=bilou; set the same"),
        ({"model.order": 2}, "model.order=1; set the same"),
        ({"model.pairs": "all"}, "model.pairs=tied"),
        ({"features.context": False}, r"leave out \(context\)"),
        ({"read.labels": {"PER": "A", "LOC": "B", "ORG": "C"}}, "none of its types"),
    ],
)
def test_a_base_that_does_not_fit_is_refused(base, settings, message):
    with pytest.raises(TawnyError, match=f"cannot start from base.tawny: .*{message}"):
        train(records(2, 2), base=base, settings=NO_KNOWLEDGE | settings)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hmm.tawny", "must be a crf"),
        ("news.knowledge", "knowledge alone"),
        ("web.paths", "not a tawny model"),
    ],
)
def test_a_file_that_is_no_crf_is_refused(name, message):
    with pytest.raises(TawnyError, match=message):
        train(records(2, 2), base=ROOT / "tests/released/0.2.0" / name, settings=NO_KNOWLEDGE)


def test_a_base_needs_its_feature_code(tmp_path):
    @word_feature
    def length(word):
        return str(len(word))

    settings = NO_KNOWLEDGE | {"features.aggregation": False}
    path = saved(train(records(5, 1), code=[length], settings=settings), tmp_path / "m")
    with pytest.raises(TawnyError, match="needs the code of its feature length"):
        train(records(1, 2), base=path, settings=settings)
    tagger = train(records(1, 2), base=path, code=[length], settings=settings)
    assert ("Kaloia", "LOC") in found(tagger)


@pytest.fixture
def default_base(base, monkeypatch):
    """Choose the default base for some labels, with the small base in the place of `english`."""
    monkeypatch.setattr(trial, "ENGLISH_FILE", base)

    def choose(corpus, **settings):
        inputs = steps.TrainingInputs({"train": []}, knowledge=[base])
        params = samples.settings(threads=1, **settings)
        return trial.choose_base(corpus.with_split("train"), inputs, params, [])

    return choose


def test_the_default_base_is_taken_where_it_is_no_worse(default_base):
    scores = default_base(samples.corpus(1, 3)).choice.out_of_fold
    assert scores["with_base"] == scores["base_alone"] == 100


def test_the_default_base_is_left_where_more_data_shows_no_gain(default_base, caplog):
    with caplog.at_level(logging.INFO, "tawny"):
        assert default_base(samples.corpus(60, 3)) is None
    assert "does not start from" in caplog.text


def test_the_default_base_is_not_tried_where_it_does_not_fit(default_base, monkeypatch):
    monkeypatch.delattr(trial, "_run_trial")
    assert default_base(samples.corpus(1, 3), data__base="none") is None
    assert default_base(samples.corpus(1, 3), model__scheme="bio") is None
    assert default_base(samples.corpus(3, 3, {"LOC": "A", "ORG": "B"})) is None
    monkeypatch.setattr(trial, "MAX_TOKENS", 20)
    assert default_base(samples.corpus(1, 3)) is None


@pytest.mark.slow
def test_english_as_a_base_brings_its_licence(caplog):
    with caplog.at_level(logging.INFO, "tawny"):
        tagger = train(records(1, 1), base="english", knowledge="none", settings=QUICK)
    assert "weights and knowledge from english" in caplog.text
    assert tagger.info()["base"]["name"] == "english"
    assert "CC BY-SA 4.0" in tagger.info()["licence"]
    assert tagger.labels == ("LOC", "ORG", "PER")
