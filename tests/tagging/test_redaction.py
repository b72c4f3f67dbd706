"""Redaction: what it hides and keeps, its numbers and key, and the shapes of its output."""

import csv
import io
import json
import stat

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny import Tagger, TawnyError, train
from tawny.corpus.redaction import Evidence, Hidden, Redaction, merge_hidden
from tawny.corpus.spreading import spread_names
from tests import samples

TEXT = "Yesterday Kalo Mira flew to Zuvenia."
REDACTED = "Yesterday [PER] flew to [LOC]."


@pytest.fixture(scope="module")
def english():
    return Tagger.load("english")


@pytest.mark.parametrize(
    ("text", "hidden", "kept"),
    [
        ("Ban Ki-moon spoke today.", "Ban Ki moon", "spoke"),
        ("Yusuf el-Masri was not at home.", "Yusuf el Masri", "was not at home"),
        ("It was brought by Jonathan Weather-\nbee against us.", "Weather bee", "against"),
        ("It was brought by Jonathan Weather\u00ad\nbee against us.", "Weather bee", "against"),
        ("We thank Laura&nbsp;Benning for her help.", "Laura Benning", "for her help"),
        ("Hope Lanyon was admitted. LANYON, HOPE: we hope so.", "Hope HOPE LANYON", "we hope so"),
        ("Tobias Renner opened it.\nFile: Renner_Tobias.pdf", "Renner Tobias", "opened it"),
        ("Will Smith will come. See will_smith.pdf", "Will Smith smith will_", "] will come"),
        ("Phone: 555-0100 (MARTINA)\nCALLER WANTS A NEW METER", "555 MARTINA", "Phone"),
        ("Thank you for your letter.\nBest wishes\nRose", "Rose", "for your letter"),
        ("Write to laura.benning@example.org today.", "laura benning example", "Write to"),
        ("The card is 4111&nbsp;1111&nbsp;1111&nbsp;1111.", "4111 1111", "The card is"),
        ("My card is 4111 1111\r\n> 1111 1111 thanks.", "4111 1111", "thanks"),
        ("Call me on (415) 555-\n0142 please.", "415 555 0142", "please"),
        ("The number is 123-45-\n6789", "123 45 6789", "The number is"),
        (
            "Thanks to 林美玲 for the fix.\nCustomer: 田中花子",
            "林 美 玲 田 中 花 子",
            "for the fix",
        ),
    ],
)
def test_no_part_of_a_name_is_left(english, text, hidden, kept):
    redacted = english.redact(text)
    assert [word for word in hidden.split() if word in redacted] == []
    assert kept in redacted


@pytest.mark.parametrize(
    ("text", "part", "expected"),
    [
        ("Ask Ban Ki-moon's aide", "Ki", "Ask Ban [X]'s aide"),
        ("Ask O’Brien - or not", "Brien", "Ask [X] - or not"),
        ("Ask Weather-\nby now", "by", "Ask [X] now"),
        ("Ask " + "a-" * 300 + "b" + "-a" * 300, "b", "Ask [X]"),
        ("Ask Zoe\u0308l now", "Zo", "Ask [X] now"),
        ("我见了王明先生", "王明", "我见了[X]先生"),
    ],
)
def test_a_span_grows_to_whole_words(text, part, expected):
    start = text.index(part)
    assert Redaction.of(text, [Hidden(start, start + len(part), "X")]).apply() == expected


@given(st.text("ab- ", min_size=1, max_size=12), st.data())
def test_merged_spans_are_apart_cover_the_given_ones_and_split_no_word(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4))
    merged = merge_hidden(text, [Hidden(start, start + 1, "X") for start in starts])
    covered = [n for span in merged for n in range(span.start, span.end)]
    assert covered == sorted(set(covered)) and set(starts) <= set(covered)
    for n in range(len(text) - 1):
        assert not text[n : n + 2].isalpha() or (n in covered) == (n + 1 in covered)


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("Will Müller", "will WILL Will willow", ["WILL", "Will"]),
        ("Will Müller", "muller mueller wmuller", ["muller", "mueller", "wmuller"]),
        ("Will Müller", "/home/will and WillMuller", ["will", "Will", "Muller"]),
        ("Will Rose", "a rose will grow, and will rose", ["will", "rose"]),
        ("王明", "请问王明在吗", ["王明"]),
    ],
)
def test_a_names_parts_are_spread(name, rest, expected):
    text = f"{name}, {rest}"
    spans = spread_names(
        text, [Hidden(0, len(name), "PER")], {"will", "rose", "willow"}.__contains__
    )
    assert [text[x.start : x.end] for x in spans if x.start > len(name)] == expected


def test_patterns_are_hidden_with_any_model_unless_types_or_rules_say_otherwise(model):
    text = f"{TEXT} Write to zu@example.org or call 713-555-0142."
    redacted = Tagger.load(model).redact(text)
    assert "[EMAIL]" in redacted and not any(x in redacted for x in ("zu@", "org", "713", "0142"))
    assert Tagger.load(model, types="PER").redact(text).endswith(" 713-555-0142.")
    kept = Tagger.load(model, {"zu@example.org": "O"}, types=["EMAIL", "PHONE"]).redact(text)
    assert kept == text.replace("713-555-0142", "[PHONE]")


def test_a_name_has_one_number_and_the_key_restores_the_text(english):
    text = "Laura Benning met Omar Tell. BENNING left. Ask [PER_1] about Laura Benning."
    key = {}
    redacted = Tagger.load("english", types="PER").redact(text, numbered=True, key=key)
    assert redacted.startswith("[PER_2] met [PER_3]. [PER_2] left.")
    assert key["names"]["[PER_2]"] == "Laura Benning"
    for mention in reversed(key["mentions"]):
        redacted = redacted[: mention["start"]] + mention["text"] + redacted[mention["end"] :]
    assert redacted == text
    with pytest.raises(TawnyError, match="numbered"):
        english.redact(text, key={})


def test_a_doubtful_word_beside_a_name_does_not_make_it_another():
    spans = [Hidden(0, 4, "PER", Evidence.DOUBT), Hidden(5, 11, "PER"), Hidden(13, 19, "PER")]
    redaction = Redaction.of("Call Zu Abe. ABE ZU", spans, numbered=True)
    assert (redaction.apply(), redaction.key()["names"]) == (
        "[PER_1]. [PER_1]",
        {"[PER_1]": "Zu Abe"},
    )


def test_the_key_is_private_and_is_written_only_with_the_output(model, tawny, tmp_path):
    key = tmp_path / "key"
    key.write_text("old")
    flags = "tag", model, "--to", "redacted", "--numbered", "--key", key
    with pytest.raises(SystemExit):
        tawny(*flags, stdin=json.dumps({"text": TEXT}).encode() + b"\n{\n")
    assert key.read_text() == "old"
    tawny(*flags, stdin=TEXT.encode())
    assert json.loads(key.read_text())["names"] == {"[PER_1]": "Kalo Mira", "[LOC_1]": "Zuvenia"}
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    for wrong, cause in [
        ([*flags, "-o", key], "apart from the output"),
        ([*flags, key], "overwrite an input"),
        ([*flags[:4], "--keep-shape"], "works with a table"),
        (["tag", model, "--numbered"], "work with --to redacted"),
        ([*flags[:4], "--key", key], "works with --numbered"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            tawny(*wrong, stdin=TEXT.encode())


def test_a_record_keeps_its_shape_and_no_copy_of_the_text_leaks(model, tawny):
    span = {"start": 10, "end": 19, "label": "PER", "text": "Kalo Mira"}
    record = {
        "n": 1,
        "text": TEXT,
        "words": TEXT.split(),
        "meta": {"low": TEXT.lower(), "by": "Zu"},
    }
    record |= {"entities": [span], "former_label": [[10, 19, "PER"]], "people": ["Mira, Kalo"]}
    flags = "tag", model, "--to", "redacted"
    printed = tawny(*flags, "--keep-shape", stdin=json.dumps(record).encode())
    assert json.loads(printed) == {
        "n": 1,
        "text": REDACTED,
        "words": ["Yesterday", "[PER]", "[PER]", "flew", "to", "[LOC]."],
        "meta": {"low": "yesterday [PER] flew to [LOC].", "by": "Zu"},
        "entities": [],
        "former_label": [],
        "people": ["[PER], [PER]"],
    }
    assert "Not redacted: n, meta, people." in tawny.output.err
    assert tawny(*flags, stdin=json.dumps(record).encode()) == REDACTED + "\n"


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_a_table_keeps_its_shape(model, tawny, tmp_path, name, separator):
    spans = json.dumps([{"start": 10, "end": 19, "label": "PER", "text": "Kalo Mira"}])
    with (tmp_path / name).open("w", newline="") as file:
        rows = [["By", "Body", "entities"], ["Zu", TEXT, spans], ["007", "", ""]]
        csv.writer(file, delimiter=separator).writerows(rows)
    flags = "--text-column", "Body", "--to", "redacted", "--keep-shape"
    printed = tawny("tag", model, tmp_path / name, *flags)
    expected = [rows[0], ["Zu", REDACTED, "[]"], rows[2]]
    assert list(csv.reader(io.StringIO(printed), delimiter=separator)) == expected
    assert "Not redacted: By." in tawny.output.err


def test_parquet_keeps_its_types_and_holds_no_old_value(model, tawny, tmp_path, monkeypatch):
    monkeypatch.setattr("tawny.formats.inputs.BATCH_CHARACTERS", 1)  # A batch has one row.
    texts = pa.array([TEXT, None]).dictionary_encode()
    table = pa.table({"n": pa.array([1, 2], pa.int8()), "text": texts})
    pq.write_table(table, tmp_path / "a.parquet")
    tawny("tag", model, tmp_path / "a.parquet", "--to", "redacted", "-o", tmp_path / "b.parquet")
    written = pq.read_table(tmp_path / "b.parquet")
    assert written.schema == table.schema
    assert written.to_pydict() == {"n": [1, 2], "text": [REDACTED, None]}
    assert written["text"].chunk(0).dictionary.to_pylist() == [REDACTED]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"tokens": ["Kalo", 1]}'),
        ("a.jsonl", '{"Kalo": "Mira"}'),
        ("a.csv", "Kalo Mira left,3\nso did Kalo,4"),
    ],
)
def test_an_error_quotes_no_text(model, tawny, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    flags = "tag", model, tmp_path / name, "--format", "table" if "csv" in name else "jsonl"
    with pytest.raises(SystemExit, match="Kalo"):
        tawny(*flags)
    with pytest.raises(SystemExit, match="line 1") as error:
        tawny(*flags, "--to", "redacted")
    assert "Kalo" not in str(error.value)


@pytest.mark.parametrize("label", ["Person", "Customer_Name", "Tenant"])
def test_a_name_is_hidden_throughout_whatever_its_type_is_called(label):
    records = samples.nested_records(60, 1, [f"We met [{label} * *] today.", "It is here."])
    text = "We met Tobias Renner today.\n\nIt is trenner.\n\nBest wishes\nRose"
    redacted = train(records, base="none").redact(text)
    assert not {"Tobias", "Renner", "trenner.", "Rose"} & set(redacted.split())
    assert "It is" in redacted


def test_a_model_without_knowledge_tells_a_names_part_from_an_everyday_word():
    records = samples.nested_records(60, 1, ["We met [PER * *] today.", "It will be here."])
    tagger = train(records, preset="local", rules={"Will Oduya": "PER"})
    redacted = tagger.redact("We met Will Oduya today. It will be here, oduya")
    assert "oduya" not in redacted
    assert "It will be" in redacted


def test_a_name_after_a_greeting_and_a_title_needs_no_confidence():
    tagger = Tagger.load("english", min_confidence=1)
    assert tagger.redact("Dear Ms Oduya, it ships.") == "Dear [PER], it ships."


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.jsonl", pl.read_ndjson), ("a.csv", pl.read_csv), ("a.parquet", pl.read_parquet)],
)
def test_each_raw_file_is_a_record_if_the_output_has_records(model, tawny, tmp_path, name, read):
    (folder := tmp_path / "inbox").mkdir()
    for stem in ("one", "two"):
        (folder / f"{stem}.txt").write_text(TEXT)
    tawny("tag", model, folder, "--to", "redacted", "-o", tmp_path / name)
    written = read(tmp_path / name)
    assert written["text"].to_list() == [REDACTED] * 2 and written["id"].n_unique() == 2
