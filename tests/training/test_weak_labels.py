"""Weak labels are learnt from, count for less than true ones, and are never scored."""

import json

import numpy as np
import pytest

import tawny
from tawny import TawnyError
from tawny.corpus.building import Document, from_texts
from tawny.corpus.duplicates import repeated_sentences
from tawny.corpus.partial_labels import is_unknown
from tawny.formats.in_memory import as_source
from tawny.training.data import TrainingData
from tawny.training.inputs import TrainingInputs
from tawny.training.problem import build_problems
from tawny.training.splits import read_splits
from tawny.training.weak_labels import read_weak_labels
from tests import samples

TRUE = samples.nested_records(20, 1, ["Then [PER *] left for [LOC *].", "Nobody came."])
OTHER_CONTEXT = ["We mailed [LOC *] a parcel.", "We mailed [PER *] no parcel.", "We slept."]
PARAMS = samples.settings(read__empty_texts="keep")


def record(text, **names):
    spans = [(text.index(name), name, label) for label, name in names.items()]
    entities = [{"start": n, "end": n + len(name), "label": label} for n, name, label in spans]
    return {"text": text, "entities": entities}


def read(weak, **splits):
    sources = {name: as_source(data) for name, data in ({"train": TRUE} | splits).items()}
    corpus, text = read_splits(TrainingInputs(sources), PARAMS, hold_out_dev=False)
    params = PARAMS.model_copy(update={"text": text})
    return corpus, read_weak_labels([as_source(weak)], corpus, params)


def train(*data, **arguments):
    settings = {"read.empty_texts": "keep", "threads": 1} | arguments.pop("settings", {})
    return tawny.train(*data, preset="local", settings=settings, **arguments)


def test_weak_labels_teach_a_context_that_the_true_ones_lack_and_are_recorded():
    weak, test = (samples.nested_records(60, seed, OTHER_CONTEXT) for seed in (2, 3))
    taught = train(TRUE, weak=weak)
    assert train(TRUE).score(test)["f1"] < 70 < 95 < taught.score(test)["f1"]
    data = taught.info()["data"]
    assert (data["train"]["documents"], data["weak"]["documents"]) == (20, 60)
    assert taught.info()["dev_scores"] is None


def test_weak_tokens_weigh_less_and_are_no_part_of_dev():
    dev = samples.nested_records(5, 4, ["Then [PER *] left."])
    corpus, weak = read(samples.nested_records(30, 2, OTHER_CONTEXT), dev=dev)
    params = samples.settings(train__weak_weight=0.25)
    data = TrainingData.of(corpus, params, weak=weak)
    batches = samples.Extractor(samples.Knowledge({}), {"local": samples.WORD_ALONE})
    (problem,) = build_problems(data, batches.batches(data.tokens), params)
    true, others = np.split(problem.examples.tag_sets.weights, [-len(weak.tokens)])
    assert (set(true), set(others)) == ({1}, {0.25})
    assert len(problem.dev.spans) == 5


def test_weak_copies_of_any_split_are_left_out():
    dev, test = [record("Ivo slept.", PER="Ivo")], [record("Ana  woke .", PER="Ana")]
    copies = [record(TRUE[0]["text"]), record("IVO slept!", LOC="IVO")]
    _, weak = read([*copies, record("Ana woke. Bo ran.", PER="Bo")], dev=dev, test=test)
    assert weak.tokens["text"].to_list() == ["Bo", "ran", "."]
    with pytest.raises(TawnyError, match="all its text has true labels already"):
        read(TRUE)


def test_a_copy_is_found_where_sentences_were_split_differently():
    long = "the board of the northern railway met on Monday"
    other = samples.columns(f"{long} | and then it rose", "Yes | No")
    texts = [f"Today {long}.", "Northern railway met on Monday and then.", "Yes no", "The board."]
    corpus = from_texts([Document("", text) for text in texts], PARAMS.text)
    assert set(corpus.tokens["document"].filter(repeated_sentences(corpus, other))) == {0, 1, 2}


def test_types_take_the_true_names_and_foreign_ones_are_unknown(caplog):
    _, weak = read([record("Ivo took aspirin.", person="Ivo", drug="aspirin")])
    assert samples.entities(weak) == [[["Ivo", "PER"]]]
    assert weak.tokens["text"].filter(is_unknown(weak)).to_list() == ["aspirin"]
    assert weak.documents["labelled_for"].to_list() == [["PER"]]
    assert "spans of drug are taken as unknown" in caplog.text
    with pytest.raises(TawnyError, match=r"none of its types \(drug\).*--label-map"):
        read([record("Ivo took aspirin.", drug="aspirin")])


def test_a_piece_of_a_word_is_unknown_beside_the_ranges_that_were_marked():
    marked = record("Ivo saw Lagos today.", PER="Ivo", LOC="Lag")
    _, weak = read([marked | {"unknown": [{"start": 14, "end": 19}]}])
    assert weak.tokens["text"].filter(is_unknown(weak)).to_list() == ["Lagos", "today"]


def test_the_likeliest_type_wins_and_a_failed_call_is_unknown():
    scores = {"location": 0.4, "person": 0.9}
    entities = [{"start": 0, "end": 3, "label": x, "score": score} for x, score in scores.items()]
    _, weak = read([{"text": "Ivo ran.", "entities": entities}, {"text": "Bo", "entities": None}])
    assert weak.flat_spans["label"].to_list() == ["PER"]
    assert weak.tokens["text"].filter(is_unknown(weak)).to_list() == ["Bo"]


def test_a_file_that_lacks_a_type_does_not_unteach_it():
    templates = ["Then [PER *] left for [LOC *]."]
    weak = samples.nested_records(300, 2, templates)
    weak = [item | {"entities": item["entities"][:1]} for item in weak]
    assert train(TRUE, weak=weak).score(samples.nested_records(20, 3, templates))["f1"] == 100


def test_true_labels_win_over_many_wrong_weak_ones_which_are_warned_of(caplog):
    true = samples.nested_records(40, 1, ["Then [PER *] left for [LOC *]."])
    swapped = [
        {
            "text": item["text"].replace("Then", "Soon"),
            "entities": [
                span | {"label": label}
                for span, label in zip(item["entities"], ["LOC", "PER"], strict=True)
            ],
        }
        for item in true * 5
    ]
    assert train(true, weak=swapped).score(true)["f1"] > 95
    assert "agrees with the true labels on 0% of" in caplog.text and "may do harm" in caplog.text


def test_each_list_of_documents_is_a_source(tmp_path):
    first, second = (samples.nested_records(9, seed, OTHER_CONTEXT) for seed in (2, 3))
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, second)))
    files = train(TRUE, weak=[first, tmp_path / "a.jsonl"]).info()["data"]["weak"]["files"]
    assert [file["name"] for file in files] == ["a.jsonl", "the documents"]


def test_a_model_that_cannot_weigh_labels_is_refused():
    with pytest.raises(TawnyError, match="weak labels work with the crf, and not with the hmm"):
        train(TRUE, weak=TRUE, settings={"model.kind": "hmm"})


def test_weak_labels_alone_train_a_model_that_is_unscored(caplog):
    weak, test = (samples.nested_records(60, seed, OTHER_CONTEXT) for seed in (2, 3))
    other = [record("We mailed Ivo no parcel.", person="Ivo")]
    other += [record("We mailed Rome a parcel.", loc="Rome")]
    tagger = train(weak=[[*weak, other[1]], other])
    assert tagger.labels == ("LOC", "PER") and tagger.score(test)["f1"] > 95
    assert "The model is unscored" in caplog.text


@pytest.mark.parametrize(
    "entities",
    [
        [{"text": "Ivo", "label": "PER"}, {"text": "Bo", "label": "PER"}],
        [{"entity": "ivo", "type": "person"}],
        [["Ivo", "PER"]],
        {"PER": ["Ivo"], "LOC": []},
        {"PER": "Ivo", "LOC": None},
        {"PER": "Ivo", "LOC": ["Rome"]},
        {"text": "Ivo", "label": "PER"},
        '{"PER": ["Ivo"]}',
        '```json\n[["Ivo", "PER"]]\n```',
        [{"text": "Ivo", "label": "PER", "start": None, "end": None}],
        [{"text": "Ivo", "start": n, "end": n + 3, "label": "PER", "score": 0.9} for n in (1, 30)],
    ],
)
def test_names_that_a_language_model_quotes_are_found_in_the_text(entities):
    _, weak = read([{"text": "Ivo saw Ivory Boats with Ivo.", "entities": entities}])
    assert weak.spans["first", "stop", "label"].rows() == [(0, 1, "PER"), (5, 6, "PER")]


def test_an_excuse_in_place_of_names_leaves_the_text_unknown(caplog):
    excuse = {"text": "Bo left.", "entities": "Sorry, I cannot help."}
    _, weak = read([excuse, record("Ivo left.", PER="Ivo")])
    assert is_unknown(weak).tolist() == [True] * 3 + [False] * 3
    assert "Sorry, I cannot help" in caplog.text


def test_a_name_that_is_no_string_is_refused_and_not_dropped():
    with pytest.raises(TawnyError, match="2020"):
        read([{"text": "Ivo left in 2020.", "entities": {"PER": ["Ivo"], "DATE": 2020}}])


def test_without_true_labels_the_types_are_spelt_as_in_dev(caplog):
    weak = samples.nested_records(60, 2, ["We mailed [per *] no parcel.", "We slept."])
    tagger = train(weak=weak, dev=samples.nested_records(30, 3, OTHER_CONTEXT))
    assert tagger.labels == ("PER",) and tagger.info()["dev_scores"]["f1"] > 40
    assert "Only the dev split has LOC" in caplog.text
