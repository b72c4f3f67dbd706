import json

import pytest

from tawny import Tagger
from tests.samples import documents

EASY = [document.text for document in documents(30, 11)]
HARD = ["Qux met Wibble at Flarn.", "Both Snorf and Glim like Yarp."]


@pytest.fixture(scope="module")
def loaded(model):
    return Tagger.load(model)


def test_it_picks_the_uncertain_and_tags_them(loaded):
    pool = [*EASY[:9], HARD[0], None, "", *EASY[9:], HARD[1]]
    picks = loaded.suggest(iter(pool), 2)
    assert sorted((x.position, x.text) for x in picks) == [(9, HARD[0]), (33, HARD[1])]
    assert all(x.entities == loaded.tag(x.text) for x in picks)
    assert loaded.suggest(pool, 1, labelled=[HARD[0].upper()])[0].text == HARD[1]
    assert loaded.suggest([], 3) == []


def test_it_favours_neither_long_nor_repeated_documents(loaded):
    long, repeated = " ".join([*EASY, *HARD]), " ".join([HARD[0]] * 20)
    alike = [f"{HARD[0]} {n}" for n in range(50)]
    picks = [x.text for x in loaded.suggest([long, repeated, *alike, *[HARD[0]] * 9, HARD[1]], 4)]
    assert HARD[1] in picks[:2] and not {long, repeated} & set(picks)
    assert len(set(picks)) == 4


def test_batches_change_nothing_here(loaded, monkeypatch):
    pool = [*EASY, *HARD]
    whole = loaded.suggest(pool, 3)
    monkeypatch.setattr("tawny.tagging.entities.CHARACTERS_PER_BATCH", 500)
    assert [x.position for x in loaded.suggest(pool, 3)] == [x.position for x in whole]


def test_the_command_writes_the_same_picks_as_tag_would(loaded, model, folder, tawny, tmp_path):
    pool = [*EASY, *HARD]
    lines = "".join(json.dumps({"id": n, "text": x, "n": n}) + "\n" for n, x in enumerate(pool))
    tagged = tawny("tag", model, stdin=lines.encode()).splitlines()
    picked = tawny("suggest", model, "-n", 3, stdin=lines.encode()).splitlines()
    assert picked == [tagged[x.position] for x in loaded.suggest(pool, 3)]
    (tmp_path / "done.jsonl").write_text(picked[0])
    flags = "-n", 99, "--labelled", tmp_path / "done.jsonl"
    assert len(tawny("suggest", model, *flags, stdin=lines.encode()).splitlines()) == 31
    assert "only 31" in tawny.output.err
    (tmp_path / "done.jsonl").unlink()
    (tmp_path / "done").write_text("Qux B-PER\nleft O\n. O\n\nHi O\n")
    flags = "--split", "lines", "--labelled", tmp_path / "done", "--to", "redacted"
    assert tawny("suggest", model, *flags, stdin=b"Qux left.\nhi\nthat\n") == "that\n"
    assert tawny("suggest", model, folder / "eng.testb", "-n", 2, "--to", "conll").count("DOC") == 2
