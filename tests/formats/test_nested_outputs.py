"""Nested and crossing spans in every output format."""

import json
import pickle
import re

import pytest

from tawny.formats.writing import format_batch, join_batches
from tests.samples import entities, formatted, read

TEXT = "Ask Bank of Quelm Trust & Ivo"
NESTED = [[4, 23, "ORG"], [4, 17, "BANK"], [12, 17, "LOC"], [12, 17, "TOWN"], [26, 29, "PER"]]
CROSSING = [0, 8, "X"]


def corpus_of(spans):
    return read(json.dumps({"text": TEXT, "label": spans}))


def written(corpus, form, batches=1):
    # Workers on other machines send their pieces back by pickle.
    pieces = [pickle.loads(pickle.dumps(format_batch(corpus, form, "bio")))] * batches
    return b"".join(x if isinstance(x, bytes) else x.encode() for x in join_batches(pieces, form))


@pytest.mark.parametrize("form", ["jsonl", "doccano", "prodigy", "label-studio", "csv", "parquet"])
def test_formats_with_offsets_keep_every_span(form, caplog):
    corpus = corpus_of([CROSSING, *NESTED])
    assert read(written(corpus, form)).spans.equals(corpus.spans)
    assert "Not kept" not in caplog.text


def test_muc_tags_nest_and_come_back_as_they_were():
    markup = written(corpus_of([CROSSING, *NESTED]), "muc")
    assert entities(read(markup)) == entities(corpus_of(NESTED))
    assert written(read(markup), "muc") == markup


def test_marks_nest_in_a_page_and_on_a_terminal(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    corpus = corpus_of([CROSSING, *NESTED])
    shown = "Ask [[Bank of [[Quelm TOWN] LOC] BANK] Trust ORG] & [Ivo PER]\n"
    assert formatted(corpus, "terminal", "bio") == shown
    page = re.sub(r'<mark data-label="(\w+)".*?>', r"(\1 ", formatted(corpus, "html", "bio"))
    marked = "Ask (ORG (BANK Bank of (LOC (TOWN Quelm))) Trust) &amp; (PER Ivo)</p>"
    assert marked in page.replace("</mark>", ")")


@pytest.mark.parametrize(("form", "count"), [("conll", 12), ("muc", 3), ("html", 3)])
def test_what_a_format_cannot_hold_is_reported_once(form, count, caplog):
    written(corpus_of([CROSSING, *NESTED]), form, batches=3)
    (message,) = caplog.messages
    assert message.startswith(f"Not kept in {form}")
    assert f"({count})" in message


def test_columns_keep_the_outermost_and_redaction_hides_everything():
    corpus = corpus_of([CROSSING, *NESTED])
    assert entities(read(written(corpus, "conll"))) == [
        [["Bank of Quelm Trust", "ORG"], ["Ivo", "PER"]]
    ]
    assert written(corpus, "redacted") == b"[X] & [PER]\n"
    assert written(corpus_of(NESTED), "redacted") == b"Ask [ORG] & [PER]\n"
