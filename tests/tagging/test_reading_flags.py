"""The reading flags and the input's layout, in the commands that run a model."""

import json

import pytest

from tawny import Tagger, train
from tests.tagging.test_records import TEXT, jsonl


@pytest.mark.parametrize(
    ("label_map", "types"),
    [
        ({"LOC": "O"}, {"PER"}),
        ({"PER": "PERSON", "LOC": "GPE"}, {"PERSON", "GPE"}),
        ({"PER": "NAME", "LOC": "NAME"}, {"NAME"}),
    ],
)
def test_the_label_map_applies_to_a_model_s_predictions(model, tawny, tmp_path, label_map, types):
    gold = tmp_path / "gold.jsonl"
    gold.write_bytes(jsonl({"text": TEXT, "entities": [[10, 19, "PER"], [28, 35, "LOC"]]}))
    flag = ",".join(f"{old}={new}" for old, new in label_map.items())
    printed = json.loads(tawny("score", gold, "--model", model, "--label-map", flag, "--json"))
    for figures in (printed, Tagger.load(model).score(gold, {"read.labels": label_map})):
        assert (figures["f1"], set(figures["types"])) == (100, types)


@pytest.mark.parametrize("from_file", [False, True])
def test_a_label_map_is_unused_only_if_neither_side_has_the_type(model, tawny, tmp_path, from_file):
    gold, predicted = tmp_path / "gold.jsonl", tmp_path / "predicted.jsonl"
    gold.write_bytes(jsonl({"text": TEXT, "entities": [[10, 19, "NAME"], [28, 35, "CITY"]]}))
    tawny("tag", model, gold, "-o", predicted)
    predictions = [predicted] if from_file else ["--model", model]
    tawny("score", gold, *predictions, "--label-map", "PER=NAME,CITY=LOC,GPE=LOC")
    assert tawny.output.err == "label map: there is no GPE here\n"


DONE, OTHER = "Zoë met Wibble", "Snorf likes Yarp"
POOL = jsonl({"body": DONE}, {"body": OTHER})
COLUMNS = "Zoë B-PER\nmet O\nWibble B-PER\n"


@pytest.mark.parametrize(
    ("labelled", "flags"),
    [
        ([jsonl({"body": DONE, "text": "a title", "label": [[0, 3, "PER"]]})], []),
        ([jsonl({"text": DONE, "label": [[0, 3, "PER"]]})], []),
        ([COLUMNS.encode()], ["--format", "jsonl"]),
        ([COLUMNS.encode()], ["--encoding", "latin-1"]),
        ([COLUMNS.encode("mac-roman")], ["--encoding", "mac-roman"]),
        ([b"a O\nb B-X\n", jsonl({"body": DONE, "label": [[0, 3, "PER"]]})], []),
        (
            [jsonl({"text": DONE, "label": [{"a": 0, "b": 3, "c": "PER"}]})],
            ["--span-column", "label", "--span-keys", "a,b,c"],
        ),
    ],
)
def test_labelled_files_are_read_with_the_flags_that_fit(model, tawny, tmp_path, labelled, flags):
    flags = [*flags, "--text-column", "body"]
    for number, content in enumerate(labelled):
        (tmp_path / str(number)).write_bytes(content)
        flags += ["--labelled", tmp_path / str(number)]
    assert json.loads(tawny("suggest", model, *flags, stdin=POOL))["text"] == OTHER


def test_a_labelled_file_that_no_flags_fit_is_refused(model, tawny, tmp_path):
    (tmp_path / "done.jsonl").write_bytes(jsonl({"other": DONE}))
    flags = "--text-column", "body", "--labelled", tmp_path / "done.jsonl"
    with pytest.raises(SystemExit, match=r'done.jsonl, line 1: .*"body"'):
        tawny("suggest", model, *flags, stdin=POOL)


@pytest.fixture(scope="module")
def column_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    (folder / "data").write_text("a N B-NP\nb V O\n\nc V O\nd N B-NP\n\n" * 5)
    (folder / "template").write_text("U:%x[0,1]\nB\n")
    train(folder / "data", template=folder / "template", preset="local").save(folder / "model")
    return folder / "model"


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "Mira left\n",
        "MIRA JOINED IBM\n",
        "Mira left Lagos\nKalo met Zu\n",
        "Mira left Lagos .\n" * 9,
        "Mira left.\nIt rained.\n",
        f"{TEXT}\nIt rained\n\nNobody had expected that\n",
        "word " * 9000,
    ],
    ids=lambda text: text[:20],
)
def test_a_model_that_reads_columns_refuses_raw_text(column_model, tawny, text):
    with pytest.raises(SystemExit, match=r"looks like raw text, but .* read column 1"):
        tawny("tag", column_model, stdin=text.encode())


@pytest.mark.parametrize(
    "rows", ["y\tN\n", "x verb\ny N\n", "x V a\ny N b\n. . .\n", "x v a\ny N b\n\n" * 3]
)
def test_it_takes_columns_without_tags(column_model, tawny, rows):
    assert "y\tB-NP\n" in tawny("tag", column_model, "--to", "conll", stdin=rows.encode())


def test_the_texts_of_a_spacy_file_are_tagged(model, tawny, tmp_path):
    spacy = pytest.importorskip("spacy")
    spacy.tokens.DocBin(docs=[spacy.blank("en")(TEXT)]).to_disk(tmp_path / "pool.spacy")
    record = json.loads(tawny("tag", model, tmp_path / "pool.spacy"))
    assert (list(record), len(record["entities"])) == (["id", "text", "entities"], 2)
