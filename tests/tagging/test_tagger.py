import itertools
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from tawny import Tagger, TawnyError
from tawny.tagging.redactor import Redactor
from tests import samples


@pytest.fixture(scope="module")
def tagger(model):
    return Tagger.load(model)


def test_offsets_index_the_text_as_given(tagger):
    text = "😀\r\n\r\nNobody had expected that. Yesterday Kalo\r\nMira flew to Zuvenia."
    found = tagger.tag(text)
    assert [(e.text, e.label) for e in found] == [("Kalo\r\nMira", "PER"), ("Zuvenia", "LOC")]
    assert all(text[e.start : e.end] == e.text and 0.5 < e.confidence <= 1 for e in found)


def test_typography_does_not_change_the_result(tagger):
    plain = 'The board of Kalö Group\'s bank said "Zoë Mira flew to Zuvenia."'
    fancy = unicodedata.normalize(
        "NFD", "The board of Kalö Group’s bank said “Zoë Mira flew to Zuvenia.”"
    )
    first, second = ([(e.label, e.confidence) for e in tagger.tag(t)] for t in (plain, fancy))
    assert first == second != []


@pytest.mark.parametrize("text", ["", " \n", ".", "that"])
def test_text_without_entities(tagger, text):
    assert tagger.tag(text) == []


TEXTS = [document.text for document in samples.documents(6, seed=9)]


def test_many_documents_equal_one_at_a_time_and_are_read_lazily(tagger, monkeypatch):
    assert list(tagger.tag_many(["", *TEXTS])) == [[], *map(tagger.tag, TEXTS)]
    monkeypatch.setattr("tawny.tagging.entities.CHARACTERS_PER_BATCH", 1000)
    assert next(tagger.tag_many(itertools.cycle(TEXTS))) == tagger.tag(TEXTS[0])


def test_token_lists(tagger):
    sentence = ["Yesterday", "Kalo", "Mira", "flew", "to", "Zuvenia", "."]
    found = tagger.tag_tokens(sentence)
    assert [(e.text, e.start, e.end) for e in found] == [("Kalo Mira", 1, 3), ("Zuvenia", 5, 6)]
    assert tagger.tag_tokens([[], sentence]) == [[], found]
    assert tagger.tag_tokens(iter(sentence)) == found
    with pytest.raises(TypeError, match="not a mix"):
        tagger.tag_tokens(["Kalo", ["Mira"]])


def test_threads(tagger):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, TEXTS * 3)) == list(tagger.tag_many(TEXTS * 3))


def test_threads_that_start_together_open_an_unpickled_tagger_once(model, monkeypatch):
    pickled, together = pickle.dumps(Tagger.load(model)), threading.Barrier(16)
    opened, open_model = [], Tagger._open
    monkeypatch.setattr(Tagger, "_open", lambda x: opened.append("model") or open_model(x))
    monkeypatch.setattr(
        "tawny.tagging.redactor.Redactor", lambda *x: opened.append("redactor") or Redactor(*x)
    )

    def redact(_):
        together.wait(60)
        return pickle.loads(pickled).redact("It rained in Zuvenia all week.")

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(redact, range(16))) == {"It rained in [LOC] all week."}
    assert opened == ["model", "redactor"]


@pytest.mark.slow
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_processes(tagger, model, method):
    expected = list(tagger.tag_many(TEXTS))
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(tagger.tag, TEXTS).get(120) == expected
        assert pool.apply_async(Tagger.load, [model]).get(120).labels == tagger.labels
        with pytest.raises(TawnyError, match="not a tawny model"):
            pool.apply_async(Tagger.load, [__file__]).get(120)


@pytest.mark.slow
def test_tagging_imports_no_data_frames(model):
    code = "import sys, tawny; tawny.Tagger.load(sys.argv[1]).tag('a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, model], text=True).split()
    assert "tawny.tagger" in modules
    assert not {"dvc", "polars", "pyarrow"} & set(modules)


def test_reasons_name_what_decided(tagger):
    text = "Yesterday Kalo Mira flew to Zuvenia."
    explanations = tagger.explain(text)
    assert [(e.text, e.confidence) for e in explanations] == [
        (e.text, e.confidence) for e in tagger.tag(text)
    ]
    place = explanations[1]
    assert place.runner_up != (("Zuvenia", "LOC"),)
    assert place.margin > 0
    weights = {(reason.token, reason.feature): reason.weight for reason in place.reasons}
    assert weights["Zuvenia", "lower@-1=to"] > 0


def test_forgetting_the_lexicon_changes_nothing(tagger, model, monkeypatch):
    monkeypatch.setattr("tawny.features.lexicon.MAX_BYTES", 2000)
    assert list(Tagger.load(model).tag_many(TEXTS)) == list(tagger.tag_many(TEXTS))


@pytest.mark.parametrize(
    "text",
    ["Kalo " * 20_000, "a" * 1_000_000, "Kalo \ud83d Mira"],
    ids=["one word", "one token", "surrogate"],
)
def test_extreme_text_keeps_its_offsets(tagger, text):
    found = tagger.tag(text + "\n\nIt rained in Zuvenia all week.")[-1]
    assert (found.text, found.start) == ("Zuvenia", len(text) + 15)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_worker_can_load_the_model_after_its_parent_has_used_polars(model):
    code = """if True:
        import multiprocessing, sys, polars, tawny
        polars.DataFrame({"a": range(99_999)}).group_by("a").len()
        def work():
            return len(tawny.Tagger.load(sys.argv[1]).tag("It rained in Zuvenia all week."))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(work).get(120))
    """
    assert subprocess.check_output([sys.executable, "-c", code, model], text=True) == "1\n"
