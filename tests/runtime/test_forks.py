import multiprocessing
import os
import subprocess
import sys
import threading

import polars as pl
import pytest

import tawny
from tawny.runtime import forks

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")]

LABELLED = [("It rained in Zuvenia all week.", [(13, 20, "LOC")])]


def test_work_that_would_hang_in_polars_is_refused(model, monkeypatch):
    tagger = tawny.Tagger.load(model)
    assert tagger.score(LABELLED)["f1"] == 100
    pl.LazyFrame({"a": [1]}).group_by("a").len().collect()
    monkeypatch.setattr(forks, "SECONDS_FOR_POLARS_TO_ANSWER", 0.2)
    calls = [(tagger.score, [LABELLED]), (tagger.suggest, [["a"], 1]), (tawny.train, [LABELLED])]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for function, arguments in calls:
            with pytest.raises(tawny.TawnyError, match=r"forked after using it.*spawn"):
                pool.apply_async(function, arguments).get(120)


def test_polars_works_in_a_child_whose_parent_only_imported_it():
    code = """if True:
        import multiprocessing, polars
        from tawny.runtime.forks import require_working_polars
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(require_working_polars).get(120))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "None\n"


def test_a_child_can_open_a_model_that_a_thread_was_opening_at_the_fork(model, monkeypatch):
    tagger, open_model = tawny.Tagger(model.read_bytes()), tawny.Tagger._open
    is_opening = threading.Event()
    monkeypatch.setattr(tawny.Tagger, "_open", lambda x: is_opening.set() or open_model(x))
    threading.Thread(target=tagger.tag, args=[""]).start()
    assert is_opening.wait(120)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tagger.redact, [LABELLED[0][0]]).get(120).count("[LOC]") == 1
