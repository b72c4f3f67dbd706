import json
import unicodedata
import zipfile

import pytest

from tawny import Tagger, TawnyError


@pytest.fixture(scope="module")
def tagger(finished):
    return Tagger.load(finished.model)


def test_offsets_index_the_text_as_given(tagger):
    text = "😀 Nobody had expected that.\r\n\r\nYesterday Kalo\r\nMira flew to Zuvenia."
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


def test_truncated_foreign_and_newer_models_are_refused(finished, tmp_path):
    (tmp_path / "short").write_bytes(finished.model.read_bytes()[:-100])
    with zipfile.ZipFile(tmp_path / "foreign", "w") as archive:
        archive.writestr("other", "")
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("tawny.json", json.dumps({"format_version": 99}))
    for name, message in {
        "short": "cut short",
        "foreign": "not a tawny",
        "newer": "upgrade",
    }.items():
        with pytest.raises(TawnyError, match=message):
            Tagger.load(tmp_path / name)
