"""Formats that give entities as character offsets."""

import json

import pytest

from tawny import TawnyError
from tawny.formats.reading import read_labelled
from tests import samples

TEXT = "🙂 Bank of Quelm rose"
BANK = [[["Bank of Quelm", "ORG"]]]


@pytest.fixture
def read(tmp_path):
    def read(files, **changes):
        for name, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_bytes(text.encode())
        return read_labelled([tmp_path], samples.settings(**changes))

    return read


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": [[2, 15, "ORG"]]},
        {"data": TEXT, "labels": [[1, 16, "ORG"]]},
        {"text": TEXT, "entities": [{"start_offset": 2, "end_offset": 15, "label": "ORG"}]},
        {"text": TEXT, "tokens": [{"id": 0}], "spans": [{"start": 2, "end": 15, "label": "ORG"}]},
        {"tokens": TEXT.split(), "tags": ["O", "B-ORG", "I-ORG", "I-ORG", "O"]},
        {"tokens": TEXT.split(), "pos_tags": [9] * 5, "ner_tags": [0, 1, 2, 2, 0]},
        json.dumps([{"text": TEXT, "label": [[2, 15, "ORG"]]}], indent=2),
    ],
)
def test_each_tools_records(read, record):
    assert samples.entities(read({"a": record}, read__tag_names=["O", "B-ORG", "I-ORG"])) == BANK


def test_the_longest_span_wins_and_each_loser_is_listed(read):
    spans = [[0, 6, "X"], [2, 15, "ORG"], [10, 15, "LOC"], [2, 15, "ORG"], [16, 20, "Y"]]
    corpus = read({"a": '\n{"text": "none"}\n' + json.dumps({"text": TEXT, "label": spans})})
    assert corpus.flat_spans["label"].to_list() == ["ORG", "Y"]
    assert [(note.line, note.detail.split(",")[0]) for note in corpus.notes] == [
        (3, "dropped X '🙂 Bank'"),
        (3, "dropped ORG 'Bank of Quelm'"),
        (3, "dropped LOC 'Quelm'"),
    ]


def test_a_label_map_applies_before_overlaps_are_settled(read):
    record = {"text": TEXT, "label": [[0, 20, "SENTENCE"], [2, 15, "company"]]}
    corpus = read({"a": record}, read__labels={"SENTENCE": "O", "company": "ORG"})
    assert (samples.entities(corpus), corpus.notes) == (BANK, ())


def test_rejected_annotations_are_skipped_and_listed(read):
    corpus = read({"a": {"text": TEXT, "answer": "reject"}})
    assert (len(corpus.documents), corpus.notes[0].kind) == (0, "skipped document")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": TEXT, "label": ["positive"]}, "not a start, an end and a label"),
        ({"text": TEXT, "label": [[1, 2, "X"]]}, "holds no text"),
        ({"text": TEXT, "spans": [{"start": 3, "end": 7, "label": "X", "text": "Bank"}]}, "covers"),
        ({"tokens": ["a", "b"], "tags": ["O"]}, "2 tokens but 1 tags"),
        ({"text": TEXT, "marks": [{"start": 0}]}, "not 'marks'"),
        ({"text": TEXT, "marks": [[0, 1, "X"]]}, "not 'marks'"),
        ([[TEXT, {"entities": []}]], "expected an object"),
        ({"body": TEXT}, 'needs a "text"'),
    ],
)
def test_bad_records_are_named(read, record, cause):
    with pytest.raises(TawnyError, match=f"a, line 1: .*{cause}"):
        read({"a": record})


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat(read, line_end):
    annotations = [
        "T1\tORG 2 9;10 15\tBank of Quelm",
        "T2\tODD 2 6;16 20\tBank rose",
        "R1\tOwns Arg1:T1 Arg2:T2",
        "#1\tAnnotatorNotes T1\tsure",
    ]
    text = TEXT.replace("of ", "of" + line_end)
    corpus = read({"a.txt": text, "a.ann": line_end.join(annotations), "annotation.conf": "[x]"})
    assert samples.entities(corpus) == BANK
    assert [(note.kind, note.line) for note in corpus.notes] == [("discontinuous span", 2)]


def test_brat_offsets_into_a_changed_text_are_refused(read):
    with pytest.raises(TawnyError, match=r"a\.ann, line 1: the offsets cover 'ank '"):
        read({"a.txt": TEXT, "a.ann": "T1\tORG 3 7\tBank"})


def test_a_brat_text_without_annotations_is_refused(read):
    with pytest.raises(TawnyError, match=r"b\.txt: has no \.ann"):
        read({"a.txt": TEXT, "a.ann": "", "b.txt": "two words"})


def test_spans_that_cut_a_word_and_renamings_that_miss_are_listed(read):
    corpus = read({"a": {"text": TEXT, "label": [[2, 14, "ORG"]]}}, read__labels={"org": "X"})
    assert [note.kind for note in corpus.notes] == ["span inside a word", "label map"]
