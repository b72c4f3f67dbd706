"""Text without sentence breaks, and input of many batches."""

import json
import os
import signal
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny import Tagger, TawnyError, sentence_feature, train
from tawny.corpus.tokens import MAX_SENTENCE_TOKENS
from tawny.formats import inputs, jsonl
from tawny.runtime.processes import CAN_FORK, forked
from tawny.tagging import bulk
from tawny.tagging.entities import split_and_search
from tests import samples

needs_fork = pytest.mark.skipif(not CAN_FORK, reason="this system has no safe fork")
RULES = {"blue old harbour": "PLACE", r"/<[^>]*>/": "MARKUP"}


@pytest.fixture(scope="module")
def tagger(model):
    return Tagger.load(model, RULES)


def batches(tagger, text):
    model = tagger.model
    return model.batches(split_and_search(model, [text], model.params)[1])


@given(st.lists(st.tuples(st.sampled_from(["a ", "A,", "<", "> ", "b. C "]), st.integers(1, 5000))))
def test_no_batch_is_long_whatever_the_text(tagger, runs):
    text = "".join(piece * count for piece, count in runs[:4])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tawny.model.model.SCORES_PER_BATCH", 1000)
        edges = batches(tagger, text)
    assert all(one[1] == other[0] for one, other in pairwise(edges))
    longest = tagger.model.params.features.window + 2 * MAX_SENTENCE_TOKENS
    assert all(0 < stop - first <= longest for first, stop in edges)


@pytest.mark.parametrize("shift", range(5))
@pytest.mark.parametrize("phrase", ["blue old harbour", "<a b>"])
def test_a_long_sentence_is_not_cut_inside_a_match(tagger, phrase, shift):
    text = "and " * (MAX_SENTENCE_TOKENS - shift) + phrase + " and" * 10
    assert len(batches(tagger, text)) == 2
    for entities in tagger.tag(text), tagger.tag_tokens(text.split()):
        assert [x.text for x in entities if x.label in RULES.values()] == [phrase]


def test_a_long_sentence_is_cut_away_from_a_name(tagger):
    text = "and " * (MAX_SENTENCE_TOKENS - 1) + "Ivo Maro" + " and" * 10
    assert batches(tagger, text)[0] == (0, MAX_SENTENCE_TOKENS - 3)


def test_an_overlong_match_is_given_in_pieces_and_hidden_whole(tagger):
    text = "<" + ";" * 2 * MAX_SENTENCE_TOKENS + ">"
    assert [len(entity.text) for entity in tagger.tag(text)] == [MAX_SENTENCE_TOKENS] * 2 + [2]
    assert tagger.redact(text).replace("[MARKUP]", "") == ""


def test_the_cuts_do_not_depend_on_the_batches(tagger, monkeypatch):
    text = " ".join(document.text for document in samples.documents(300, 0)).replace(".", ",")
    text = " ".join(text.split())
    expected = tagger.tag(text)
    assert len(batches(tagger, text)) > 2
    monkeypatch.setattr("tawny.model.model.SCORES_PER_BATCH", 1000)
    assert tagger.tag(text) == expected


@needs_fork
@pytest.mark.parametrize("form", ["jsonl", "html", "csv", "redacted", "conll"])
def test_processes_give_what_one_thread_does(tawny, model, tmp_path, monkeypatch, form):
    texts = ["", *(document.text for document in samples.documents(30, 0)), "nothing here"]
    path = tmp_path / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": x}) + "\n" for x in texts))
    expected = tawny("tag", model, path, "--to", form, "--threads", 1)
    forks = []
    monkeypatch.setattr(bulk, "forked", lambda *arguments: forks.append(1) or forked(*arguments))
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 500)
    monkeypatch.setattr(jsonl, "ENTITIES_AT_ONCE", 2)
    assert tawny("tag", model, path, "--to", form, "--threads", 2) == expected
    assert forks == [1]
    if form == "jsonl":
        found = [json.loads(line)["entities"] for line in expected.splitlines()]
        assert found == [[x.to_dict() for x in own] for own in Tagger.load(model).tag_many(texts)]


def kill_self(_):
    os.kill(os.getpid(), signal.SIGKILL)


@needs_fork
def test_a_forked_process_shares_the_object_and_reports_its_errors_and_its_death():
    with forked({"key": 1}, 2) as run:
        assert run(dict.get, "key") == 1
        with pytest.raises(KeyError):
            run(dict.pop, "other")
        with pytest.raises(TawnyError, match="a worker process was killed"):
            run(kill_self)


@sentence_feature()
def position(words):
    return [str(min(n, 3)) for n in range(len(words))]


def test_a_model_with_a_sentence_feature_is_not_forked():
    settings = {"train.epochs": 1, "threads": 2}
    tagger = train(
        [("Ivo left.", [(0, 3, "PER")])], preset="local", code=position, settings=settings
    )
    assert not bulk._is_safe_to_fork(tagger.model)
