"""Rules that are patterns or ignore case, the built-in patterns, and the choice of types."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny import Tagger, TawnyError
from tawny.model import patterns
from tawny.model.built_in_patterns import BUILT_IN_PATTERNS
from tawny.model.patterns import compile_pattern, find_matches
from tawny.model.rule_files import built_in_rule

TEXT = "Yesterday Kalo Mira flew to Zuvenia. It cost INV-2041, says zu@example.org."


def found(tagger, text=TEXT):
    return [(entity.text, entity.label) for entity in tagger.tag(text)]


def matches(label, text):
    pattern = compile_pattern(built_in_rule(label).pattern)
    return [text[start:end] for start, end in find_matches(pattern, text, label)]


def test_a_pattern_finds_the_same_by_every_way_in(model, tawny, tmp_path):
    (tmp_path / "rules").write_text("/INV-\\d+/\tINVOICE\n/(?&EMAIL)/\tMAIL\n/Zuv\\w+/\tO\n")
    tagger = Tagger.load(model, tmp_path / "rules", types="INVOICE,MAIL,LOC")
    expected = [("INV-2041", "INVOICE"), ("zu@example.org", "MAIL")]
    assert found(tagger) == found(pickle.loads(pickle.dumps(tagger))) == expected
    assert [(x.text, x.label) for x in tagger.explain(TEXT)] == expected
    assert [(x.start, x.end) for x in tagger.tag_tokens(["Pay", "INV-7", "now"])] == [(1, 2)]
    assert [len(entities) for entities in tagger.tag_many(["INV-", "7", "", "INV-7"])] == [
        0,
        0,
        0,
        1,
    ]
    flags = "--rules", tmp_path / "rules", "--types", "INVOICE,MAIL,LOC"
    printed = json.loads(tawny("tag", model, *flags, stdin=TEXT.encode()))
    assert printed["entities"] == [x.to_dict() for x in tagger.tag(TEXT)]


def test_a_model_keeps_the_rules_that_it_was_trained_with(folder, tawny, tmp_path):
    (tmp_path / "rules").write_text("/inv-\\d+/\tX\n/(?&EMAIL)/\tEMAIL\nit cost\tX\n")
    flags = "--preset", "local", "--rules", tmp_path / "rules", "--ignore-case"
    tawny("train", folder / "eng.train", *flags, "-o", tmp_path / "m")
    expected = [("It cost", "X"), ("INV-2041", "X"), ("zu@example.org", "EMAIL")]
    assert found(Tagger.load(tmp_path / "m"))[-3:] == expected
    assert found(Tagger.load(tmp_path / "m", {"INV-2041": "O"}, types="X")) == expected[:1]
    assert "EMAIL: /(?&EMAIL)/, in any case" in tawny("info", tmp_path / "m")


def test_matches_do_not_depend_on_batches(model, monkeypatch):
    tagger, text = Tagger.load(model, {r"/Go\. Zu \d+/": "X"}, types="X"), "Go. Zu 12 now. " * 3000
    monkeypatch.setattr("tawny.model.model.SCORES_PER_BATCH", 20_000)
    assert found(tagger, text) == [("Go. Zu 12", "X")] * 3000


def test_rules_can_ignore_case(model):
    rules = {"/inv-\\d+/": "X", "IT COST": "X"}
    assert found(Tagger.load(model, rules, types="X")) == []
    tagger = Tagger.load(model, rules, types="X", ignore_case=True)
    assert found(tagger) == [("It cost", "X"), ("INV-2041", "X")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rules": {"/a(/": "X"}}, "not a valid regular expression"),
        ({"rules": {"/((a{999}){999}){999}/": "X"}}, "too large"),
        ({"rules": {"X": "/a+/"}}, "put the phrase first"),
        ({"rules": {"zu": "X", "Zu": "Y"}, "ignore_case": True}, "an earlier rule has X"),
        ({"ignore_case": True}, "works with --rules"),
        ({"types": "PERSON"}, "there is no type PERSON; there are LOC, ORG, PER, EMAIL"),
        ({"types": []}, "at least one type"),
    ],
)
def test_what_cannot_work_is_refused(model, arguments, cause):
    with pytest.raises(TawnyError, match=cause):
        Tagger.load(model, **arguments)


@pytest.mark.parametrize("phrase", [r"INV-\d+", "[A-Z]{3}", "Zu.*", "/zu/i", "(Zu|Ka)"])
def test_a_phrase_that_looks_like_a_pattern_is_pointed_out(model, caplog, phrase):
    Tagger.load(model, {"C++": "PER", "Zu (UK) Ltd.": "ORG", "AC/DC": "ORG"})
    assert not caplog.text
    Tagger.load(model, {phrase: "PER"})
    assert "looks like a pattern" in caplog.text


def test_a_catastrophic_pattern_is_stopped(model, monkeypatch):
    monkeypatch.setattr(patterns, "BASE_SECONDS", 0.05)
    with pytest.raises(TawnyError, match="for X was stopped"):
        Tagger.load(model, {r"/(a|aa)+\1$/": "X"}).tag("a" * 200 + "!")


def test_types_are_chosen_for_tagging_and_scoring(model):
    tagger = Tagger.load(model, types=["PER", "EMAIL"])
    assert found(tagger) == [("Kalo Mira", "PER"), ("zu@example.org", "EMAIL")]
    assert tagger.labels == ("EMAIL", "PER")
    assert tagger.score([(TEXT[:36], [(10, 19, "PER"), (28, 35, "LOC")])])["f1"] == 100


@pytest.mark.parametrize(
    ("label", "examples"),
    [
        ("EMAIL", "a.b+c@mail.example.co.uk|o'neil@example.org|zoë@exämple.de|zu...@example.com"),
        ("EMAIL", "Mira@HEADOFFICE|zu [at] example [dot] org|zu@163.com"),
        ("URL", "https://example.org/a?b=1#c|www.example.org|example.com/zu|http://a.org/A_(b)"),
        ("PHONE", "(713) 555-0142|713.555.0142|1-800-555-0199|(989)555-0109|555-0100|7135550142"),
        (
            "PHONE",
            "+44 (0)20 7946 0958|020 7946 0958|01 23 45 67 89|713-555-0142 ext. 12|x3-5290",
        ),
        ("PHONE", "98765 43210"),
        ("ID", "4111 1111 1111 1111|4111111111111111|3782 822463 10005|078-05-1120|QQ 12 34 56 C"),
        ("ID", "GB82 WEST 1234 5698 7654 32|192.0.2.17|2001:db8::8a2e:370:7334|31926819"),
    ],
)
def test_a_built_in_pattern_matches_the_whole(label, examples):
    for example in examples.split("|"):
        for frame in ("{}", "Use {}.", "Use ({}), or <zu>", "请用{}。"):
            assert matches(label, frame.format(example)) == [example]


def test_a_cue_makes_a_short_number_a_match():
    assert matches("ID", "account no. 48213, room 48213") == ["48213"]
    assert matches("PHONE", "Tel: 55 50 12, account 7135550142") == ["55 50 12"]


def test_dates_amounts_and_prose_match_nothing():
    text = (
        "On 08/16/2000 03:14:14 or 2021-03-04 10:30, in 1999-2004 and 2001 2002 2003 2004, we paid "
        "$12000000, 1,250,000.00 or 3.14159265358 for 10@5 of v1.2.3, i.e. std::bad and a.pdf."
    )
    assert [match for label in BUILT_IN_PATTERNS for match in matches(label, text)] == []


@pytest.mark.slow
@pytest.mark.parametrize("label", BUILT_IN_PATTERNS)
def test_ten_megabytes_of_near_matches_stay_within_the_limit(label):
    units = ["a", "a.", "@-", "1,", "12;", "+", "(", "www-", "http:/", "AB1 "]
    text = "\n".join(unit * (10**6 // len(unit)) for unit in units)
    assert matches(label, text) == []


PIECES = ["\n", " ", "-", "Account", "Tel:", "55501", "4111 ", "ext ", "zu", "@", "[at]", "a.org/b"]


@given(st.sampled_from(list(BUILT_IN_PATTERNS)), st.lists(st.sampled_from(PIECES), max_size=20))
def test_searching_some_lines_finds_all_that_the_whole_text_has(label, pieces):
    text = "Account:\n55501 and tel:\n55502\n" + "".join(pieces)
    whole = compile_pattern(built_in_rule(label).pattern).finditer(text)
    assert matches(label, text) == [match[0] for match in whole]
