"""The model that ships."""

import json
import re
import shutil

import pytest

from tawny import Tagger, train
from tawny.english.shipped import ENGLISH_FILE
from tawny.model.archive import unpack
from tests.projects import ROOT

ENGLISH = Tagger.load("english")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Microsoft bought GitHub in 2018.", {"Microsoft": "ORG", "GitHub": "ORG", "2018": "DATE"}),
        ("Mira Oduya left Lagos at 3pm.", {"Mira Oduya": "PER", "Lagos": "LOC", "3pm": "TIME"}),
        ("angela merkel flew to paris", {"angela merkel": "PER", "paris": "LOC"}),
        ("Hi John", {"John": "PER"}),
        ("Ban Ki-moon spoke.", {"Ban Ki-moon": "PER"}),
        (
            "Nvidia made $4 million, up 12%.",
            {"Nvidia": "ORG", "$4 million": "MONEY", "12%": "PERCENT"},
        ),
        (
            "Ask mira@example.org or 020 7946 0958.",
            {"mira@example.org": "EMAIL", "020 7946 0958": "PHONE"},
        ),
        ("# Notes by Mira&nbsp;Oduya\nSales are up.", {"Mira&nbsp;Oduya": "PER"}),
        ("The deed was then signed by Anna Hender-\nson in person.", {"Anna Hender-\nson": "PER"}),
    ],
)
def test_a_newcomers_first_try(text, expected):
    assert {entity.text: entity.label for entity in ENGLISH.tag(text)} == expected


def test_types_keeps_some_of_its_twelve_types():
    assert " ".join(ENGLISH.labels) == "DATE EMAIL ID LOC MISC MONEY ORG PER PERCENT PHONE TIME URL"
    found = Tagger.load("english", types="PER,ORG,LOC,MISC").tag("Mira Oduya left on Monday.")
    assert [entity.text for entity in found] == ["Mira Oduya"]


def test_it_holds_no_address_phone_number_or_handle():
    _, knowledge, stages = unpack(ENGLISH_FILE.read_bytes(), "english")
    tables = [knowledge.words.key_strings, *(stage.vocabulary.strings for stage in stages)]
    text = "\n".join(table.at(n) for table in tables for n in range(table.size))
    assert "\nLagos\n" in text
    assert re.findall(r"@\w+|(?<![\d.])[1-9]\d\d[-.]\d{3}[-.]\d{4}", text) == []


def test_it_is_small_and_gives_way_to_a_file_of_its_name(model, tmp_path, monkeypatch):
    assert ENGLISH_FILE.stat().st_size <= 25_000_000
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english").mkdir()
    assert Tagger.load("english").labels == ENGLISH.labels
    (tmp_path / "english").rmdir()
    shutil.copy(model, "english")
    assert Tagger.load("english").labels == ("LOC", "ORG", "PER")


def test_its_knowledge_carries_a_few_examples_to_words_never_seen(tmp_path):
    kinds = {
        "METAL": "iron zinc copper tin nickel",
        "FRUIT": "apples pears plums grapes figs",
        "O": "books time rooms help cars",
    }
    rows = (
        f"We O\nneed O\n{x} {kind}\nnow O\n\n" for kind, own in kinds.items() for x in own.split()
    )
    (tmp_path / "data").write_text("".join(rows))
    tagger = train(tmp_path / "data")
    found = [tagger.tag(f"We need {word} now") for word in ("cobalt", "peaches", "offices")]
    assert [[entity.label for entity in own] for own in found] == [["METAL"], ["FRUIT"], []]


def test_the_readme_shows_what_its_first_command_prints(tawny):
    readme = (ROOT / "README.md").read_text("utf-8")
    text, shown = re.search(
        r'\$ echo "(.*)" \| tawny tag english --to jsonl\n([^`]*)', readme
    ).groups()
    printed = json.loads(tawny("tag", "english", stdin=f"{text}\n".encode()))
    for entity in printed["entities"]:
        entity["confidence"] = pytest.approx(entity["confidence"], abs=1e-3)
    assert json.loads(shown) == printed


def test_a_list_of_rules_may_have_a_phrase_that_is_spelt_like_a_type():
    tagger = Tagger.load("english", rules={"TIME": "MAGAZINE", "Vogue": "MAGAZINE"})
    assert [(x.text, x.label) for x in tagger.tag("I read TIME.")] == [("TIME", "MAGAZINE")]
