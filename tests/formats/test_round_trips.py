"""Random spans through every writer and reader, and through each tool's way of writing them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny.config.reading import TextParams
from tawny.corpus.building import Document, Span, from_texts
from tawny.formats.reading import read_labelled
from tests import samples

pytestmark = pytest.mark.slow

WORDS = ["Ivo", "été", "😀", "👩‍👧", "北京", "a,b", '"', "<doc>", "&amp;", "#", "B-X", "007", "\\n"]
LABELS = [None, None, "PER", "Full name", "a<b"]


@st.composite
def documents(draw):
    phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
    gaps = st.sampled_from([" ", " ", "\r\n", "\n\n", "\t"])
    text, spans = "Start", [Span(0, 5, "PER")]
    for gap, phrase, label in draw(
        st.lists(st.tuples(gaps, phrases, st.sampled_from(LABELS)), max_size=8)
    ):
        text += gap + phrase
        if label:
            spans.append(Span(len(text) - len(phrase), len(text), label))
    return Document("0", text + " end", spans)


def found(corpus):
    return [[("".join(text.split()), label) for text, label in x] for x in samples.entities(corpus)]


def expected(documents):
    return [
        [("".join(x.text[a:b].split()), label) for a, b, label, *_ in x.spans] for x in documents
    ]


@pytest.mark.parametrize(
    ("form", "scheme"),
    [("jsonl", "bio"), ("muc", "bio"), *(("conll", x) for x in ("bio", "iob1", "bioes", "bilou"))],
)
@given(st.lists(documents(), min_size=1, max_size=3))
def test_our_own_formats(form, scheme, documents):
    # Records with one id and one text would be copies, which are merged.
    documents = [document._replace(id=str(n)) for n, document in enumerate(documents)]
    text = samples.formatted(from_texts(documents, TextParams()), form, scheme)
    wanted = expected(documents)
    if form == "conll":  # Columns hold tokens, whose character references are decoded.
        wanted = [[(x.replace("&amp;", "&"), label) for x, label in own] for own in wanted]
    assert found(samples.read(text)) == wanted


@given(documents(), st.booleans())
def test_jsonl_keeps_optional_alternative_and_overlapped_spans(document, optional):
    spans = [*document.spans, Span(0, len(document.text), "ALL", optional, 'a "b"')]
    corpus = from_texts([document._replace(spans=spans)], TextParams())
    assert samples.read(samples.formatted(corpus, "jsonl", "bio")).spans.equals(corpus.spans)


def in_browser(text, offset, crlf_as_one=False):
    before = text[:offset].replace("\r\n", "\n") if crlf_as_one else text[:offset]
    return len(before.encode("utf-16-le")) // 2


def label_studio(document):
    text = document.text
    return [
        {
            "start": in_browser(text, start, crlf_as_one=True),
            "end": in_browser(text, end, crlf_as_one=True),
            "text": text[start:end],
            "labels": [label],
        }
        for start, end, label, *_ in document.spans
    ]


def as_csv(document):
    rows = [["annotator", "text", "label"], [1, document.text, json.dumps(label_studio(document))]]
    csv.writer(file := io.StringIO(newline="")).writerows(rows)
    return file.getvalue()


TOOLS = {
    "doccano": lambda x: json.dumps(
        {
            "text": x.text,
            "label": [[in_browser(x.text, a), in_browser(x.text, b), c] for a, b, c, *_ in x.spans],
        }
    ),
    "spaCy": lambda x: json.dumps([[x.text, {"entities": [span[:3] for span in x.spans]}]]),
    "Prodigy": lambda x: json.dumps(
        {"text": x.text, "_input_hash": 1, "spans": [span._asdict() for span in x.spans]}
    ),
    "Label Studio": lambda x: json.dumps(
        [
            {
                "data": {"text": x.text},
                "annotations": [{"result": [{"value": v} for v in label_studio(x)]}],
            }
        ]
    ),
    "Label Studio's CSV": as_csv,
}


@pytest.mark.parametrize("tool", TOOLS)
@given(documents())
def test_other_tools_formats(tool, document):
    assert found(samples.read(TOOLS[tool](document))) == expected([document])


@given(documents(), st.sampled_from(["", "\ufeff"]))
def test_brat(tmp_path_factory, document, mark):
    folder, text = tmp_path_factory.mktemp("brat"), mark + document.text
    (folder / "a.txt").write_bytes(text.encode())
    rows = (
        f"T{n}\t{label.replace(' ', '_')} {a + len(mark)} {b + len(mark)}\t{document.text[a:b]}\r\n"
        for n, (a, b, label, *_) in enumerate(document.spans)
    )
    (folder / "a.ann").write_bytes("".join(rows).encode())
    corpus = read_labelled([folder], samples.settings(read__labels={"Full_name": "Full name"}))
    assert found(corpus) == expected([document])
