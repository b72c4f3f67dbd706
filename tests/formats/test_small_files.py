"""Files that are read together give what they give one by one."""

import json

import pytest

from tawny import TawnyError
from tawny.config.params import Params
from tawny.formats.conll import small_files
from tawny.formats.conll.columns import write_columns
from tawny.formats.reading import read_labelled
from tawny.formats.records import token_files
from tests.samples import corpus


@pytest.fixture
def many(tmp_path):
    for n in range(50):
        text = "".join(write_columns(corpus(1 + n % 3, n)))
        text = text.removeprefix("-DOCSTART-\tO\n\n" * (n % 2)).rstrip("\n" * (n % 4 == 0))
        if n == 7:
            text = text.replace("Nobody\tO", "Nobody\tI-PER").replace("Mr.\tO", "Mr.\tI-ORG")
        text = text.replace("\t", " NN ") if n > 27 else text
        (tmp_path / f"{n:02}.conll").write_text(text, newline="\r\n" if n % 5 else "\n")
    return tmp_path


def test_the_corpus_its_notes_and_its_tags_are_the_same(many, model, tawny, monkeypatch):
    together, tagged = read_labelled([many], Params()), tawny("tag", model, many)
    monkeypatch.setattr(small_files, "MOST_CHARACTERS", 0)
    apart = read_labelled([many], Params())
    assert together.notes == apart.notes != ()
    for table in ("documents", "tokens", "spans"):
        assert getattr(together, table).equals(getattr(apart, table))
    assert tawny("tag", model, many) == tagged


def test_files_of_token_records_give_the_same_too(tmp_path, monkeypatch):
    rows = [["O", "B-PER"], ["B-LOC", "I-LOC"], ["PER", "O"], [], ["B-A", "I-B"], ["O", "B-A"]]
    for n, tags in enumerate(rows):
        line = json.dumps({"tokens": ["a", "b"][: len(tags)], "tags": tags}) + "\n"
        (tmp_path / f"{n}.jsonl").write_text("\n" * n + line * (1 + n % 2))
    together = read_labelled([tmp_path], Params())
    monkeypatch.setattr(token_files, "PLAIN_TAG", "(?!)")
    apart = read_labelled([tmp_path], Params())
    assert together.notes == apart.notes
    for table in ("documents", "tokens", "spans"):
        assert getattr(together, table).equals(getattr(apart, table))


@pytest.mark.parametrize("suffix", ["jsonl", "conll"])
def test_each_file_has_its_own_scheme(tmp_path, suffix):
    for n in range(30):
        tags = {3: ["B-PER", "O", "B-LOC"], 4: ["B-A", "O", "I-A", "O", "B-A"]}.get(
            n, ["I-PER", "O"]
        )
        record = json.dumps({"tokens": ["a"] * len(tags), "tags": tags})
        rows = "".join(f"a {tag}\n" for tag in tags)
        (tmp_path / f"{n}.{suffix}").write_text(record if suffix == "jsonl" else rows)
    (note,) = read_labelled([tmp_path], Params()).notes
    assert note.source == str(tmp_path / f"4.{suffix}")
    assert note.detail.startswith("I-A breaks BIO")


def test_an_error_names_its_own_file_and_line(many):
    (many / "03.conll").write_text("a\tO\nb\tB-X\nc\n")
    with pytest.raises(TawnyError, match=r"03\.conll, line 3: a token without a tag"):
        read_labelled([many], Params())
