"""Outputs leave the user's data as it was, and redaction leaves no name."""

import json
from dataclasses import replace
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tawny.corpus.partial_labels import is_unknown
from tawny.corpus.tables import DOCUMENTS
from tawny.formats import inputs
from tawny.formats.losses import describe_losses
from tests.samples import entities, formatted, read
from tests.tagging.test_records import FOUND, TEXT, jsonl

DAY = {"start": 0, "end": 9, "label": "DAY"}


def awkward_table(rows):
    def column(values, kind):
        return pa.array([values[n % len(values)] for n in range(rows)], kind)

    levels = pa.array(["low", "unused", "mid", "high"])
    ordered = pa.DictionaryArray.from_arrays(column([3, None, 0], pa.int8()), levels, ordered=True)
    nanoseconds = pa.timestamp("ns", "Asia/Kathmandu")
    columns = {
        "text": column([TEXT, None, "Hi."], pa.large_string()),
        "level": ordered,
        "nested_level": pa.StructArray.from_arrays([ordered], ["level"]),
        "at": column([1_700_000_000_123_456_789, None], nanoseconds),
        "took": column([1, 1001], pa.duration("ns")),
        "clock": column([1, 1001], pa.time64("ns")),
        "never": column([2**30], pa.date32()),
        "times": column([[1, None], [], None], pa.list_(nanoseconds)),
        "event": column([{"at": 7}, None], pa.struct({"at": nanoseconds})),
        "lookup": column([[("a", 1)], []], pa.map_(pa.string(), pa.duration("ns"))),
        "price": column([Decimal("1.500")], pa.decimal256(50, 3)),
        "vector": column([[0.1, 0.2]], pa.list_(pa.float32(), 2)),
        "uuid": column([b"0123456789abcdef"], pa.uuid()),
        "view": column(["a", None], pa.string_view()),
        "big": column([2**64 - 1], pa.uint64()),
        "nothing": column([None], pa.null()),
    }
    key = pa.field("key", pa.int32(), nullable=False, metadata={"unit": "m"})
    table = pa.table(columns, metadata={"owner": "us"})
    return table.append_column(key, pa.array(range(rows), pa.int32()))


@pytest.mark.parametrize(("rows", "batch"), [(3, 10), (2500, 20_000)])
def test_parquet_columns_pass_through_untouched(model, tawny, tmp_path, monkeypatch, rows, batch):
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", batch)
    pq.write_table(awkward_table(rows), tmp_path / "in.parquet", row_group_size=1200)
    tawny("tag", model, tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    given = pq.read_table(tmp_path / "in.parquet")
    written = pq.read_table(tmp_path / "out.parquet").drop_columns("entities")
    assert written.schema.equals(given.schema, check_metadata=True)
    assert written.equals(given)
    for chunk in written["level"].chunks:
        assert chunk.dictionary.to_pylist() == ["low", "unused", "mid", "high"]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_nanoseconds_reach_the_text_formats(model, tawny, tmp_path, form):
    pq.write_table(awkward_table(1), tmp_path / "in.parquet")
    printed = tawny("tag", model, tmp_path / "in.parquet", "--to", form)
    assert all(digits in printed for digits in (".123456789", ".000000007", "00:00:00.000000001"))


def test_picked_rows_of_parquet_keep_their_own_cells(model, tawny, tmp_path):
    texts = [TEXT, "Nobody had expected that.", "Qux met Wibble at Flarn."]
    table = awkward_table(3).set_column(0, "text", pa.array(texts))
    pq.write_table(table, tmp_path / "in.parquet")
    tawny("suggest", model, tmp_path / "in.parquet", "-n", 2, "-o", tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").select(["key", "text"]).to_pylist()
    assert rows[0]["key"] == 2 and all(row["text"] == texts[row["key"]] for row in rows)


def test_pandas_gets_its_frame_back_though_a_column_is_put_aside(model, tawny, tmp_path):
    frame = pd.DataFrame(
        {
            "text": [TEXT, TEXT],
            "size": pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True),
            "entities": pd.array([1, None], "Int64"),
        },
        pd.Index(["x", "y"], name="row"),
    )
    frame.to_parquet(tmp_path / "0.parquet")
    for n in (0, 1):
        tawny("tag", model, tmp_path / f"{n}.parquet", "-o", tmp_path / f"{n + 1}.parquet")
    written = pd.read_parquet(tmp_path / "2.parquet").drop(
        columns=["former_entities_2", "entities"]
    )
    pd.testing.assert_frame_equal(written, frame.rename(columns={"entities": "former_entities"}))


def test_hugging_face_tags_keep_their_names_when_put_aside(model, tawny, tmp_path):
    features = {"ner_tags": {"feature": {"names": ["O", "B-X"]}}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"tokens": [["Hi", "Zu"]], "ner_tags": [[0, 1]]}, metadata=metadata)
    pq.write_table(table, tmp_path / "0.parquet")
    for n in (0, 1):
        tawny("tag", model, tmp_path / f"{n}.parquet", "-o", tmp_path / f"{n + 1}.parquet")
    written = pq.read_table(tmp_path / "2.parquet")
    assert written["former_ner_tags"].to_pylist() == [[0, 1]]
    stored = json.loads(written.schema.metadata[b"huggingface"])["info"]["features"]
    assert stored == {"former_ner_tags": features["ner_tags"]}


@pytest.mark.slow
@pytest.mark.parametrize("form", ["jsonl", "doccano", "prodigy", "label-studio", "csv"])
@pytest.mark.parametrize(
    "labels",
    [
        {"label": [DAY], "Comments": []},
        {"spans": [DAY], "_input_hash": 1, "answer": "accept"},
        {"entities": [DAY]},
    ],
    ids=lambda labels: next(iter(labels)),
)
def test_tagging_again_keeps_the_first_labels_where_they_are(model, tawny, labels, form):
    printed = jsonl({"text": TEXT} | labels).decode()
    for _ in range(3):
        flags = ["--format", "table"] if printed.startswith("text,") else []
        printed = tawny("tag", model, "--to", form, *flags, stdin=printed.encode())
    key = f"former_{next(iter(labels))}"
    if form == "csv":
        assert json.loads(pl.read_csv(printed.encode())[key].item()) == [DAY]
    else:
        record = json.loads(printed)
        assert (record[0]["data"] if form == "label-studio" else record)[key] == [DAY]
    assert printed.count("DAY") == 1


@pytest.mark.parametrize(
    "record",
    [
        {
            "data": {"text": TEXT},
            "annotations": [{"result": [{"value": {"start": 0, "end": 9, "labels": ["DAY"]}}]}],
        },
        [TEXT, [[0, 9, "DAY"]]],
    ],
)
def test_labels_outside_a_record_s_fields_are_kept_aside_too(model, tawny, record):
    printed = tawny("tag", model, "--format", "jsonl", stdin=jsonl(record))
    assert "DAY" in printed and entities(read(printed)) == [FOUND]


def test_a_text_key_that_was_not_tagged_is_kept(model, tawny):
    printed = tawny("tag", model, "--text-column", "body", stdin=jsonl({"text": 5, "body": TEXT}))
    assert json.loads(printed)["former_text"] == 5


@pytest.mark.parametrize(
    "record",
    [
        {"text": [TEXT, "Nobody had expected that."]},
        {"text": [[TEXT], ["Hi", "Bye"]]},
        {"text": [TEXT, "Hi", "Bye"], "labels": ["travel", "chat", "chat"]},
        {"sentences": ["Hi", "Bye", TEXT]},
        {"tokens": [TEXT]},
        {"tokens": ["Yesterday", "Kalo Mira", "flew", "to", "Zuvenia."]},
        {"text": [{"text": TEXT}]},
    ],
)
def test_redaction_finds_the_names_in_a_list_of_texts(model, tawny, record):
    printed = tawny("tag", model, "--to", "redacted", stdin=jsonl(record))
    assert "flew to [" in printed
    assert not any(name in printed for name in ("Kalo", "Mira", "Zuvenia"))


@pytest.mark.parametrize("text", [{"en": TEXT}, [TEXT, None], [TEXT, 1], [[[TEXT]]]], ids=str)
def test_any_other_text_that_is_no_string_is_refused(model, tawny, capsys, text):
    with pytest.raises(SystemExit, match='needs a "text" string'):
        tawny("tag", model, "--to", "redacted", stdin=jsonl({"text": text}))
    assert not capsys.readouterr().out


def test_a_list_of_texts_is_tagged_as_lines_and_a_list_of_words_as_tokens(model, tawny):
    lines, words = ["It rained.", TEXT], ["It", "rained"]
    printed = tawny("tag", model, stdin=jsonl({"text": lines}, {"text": words}))
    first, second = map(json.loads, printed.splitlines())
    assert (first["text"], first["former_text"]) == ("\n".join(lines), lines)
    assert [[span["text"], span["label"]] for span in first["entities"]] == FOUND
    assert second["text"] == "It rained"


@pytest.fixture
def partly_labelled():
    corpus = read(jsonl({"text": "Ann met Bo here", "entities": [[0, 3, "PER"]]}, {"text": "Hi"}))
    ranges = {
        "unknown": [[{"start": 0, "end": 10}], []],
        "rejected": [[{"start": 8, "end": 10, "label": "LOC"}], None],
    }
    columns = [pl.Series(name, lists, DOCUMENTS[name]) for name, lists in ranges.items()]
    return replace(corpus, documents=corpus.documents.with_columns(columns))


def test_jsonl_keeps_what_the_labels_leave_open(partly_labelled):
    first, second = map(json.loads, formatted(partly_labelled, "jsonl", "bio").splitlines())
    assert first["unknown"] == [{"start": 0, "end": 10}]
    assert first["rejected"] == [{"start": 8, "end": 10, "label": "LOC"}]
    assert list(second) == ["id", "text", "entities"]
    assert not list(describe_losses(partly_labelled, "jsonl", "bio"))


@pytest.mark.parametrize(
    "form", ["muc", "html", "doccano", "prodigy", "label-studio", "csv", "parquet"]
)
def test_other_outputs_say_that_they_would_read_as_complete(partly_labelled, form):
    losses = " ".join(describe_losses(partly_labelled, form, "bio"))
    assert "unknown tokens (2), so the labels would read as complete" in losses
    assert "rejected spans (1)" in losses


def test_predictions_leave_nothing_open(model, tawny):
    ranges = {"unknown": [{"start": 0, "end": 36}], "rejected": [DAY]}
    printed = tawny("tag", model, stdin=jsonl({"text": TEXT} | ranges, {"text": "", "rejected": 1}))
    first, second = map(json.loads, printed.splitlines())
    assert list(first) == ["id", "text", "former_unknown", "former_rejected", "entities"]
    assert (first["former_unknown"], second["rejected"]) == (ranges["unknown"], 1)
    columns = b"Kalo B-PER\nMira I-PER\nleft -\n. O\n\nIt O\nrained O\n"
    assert "\t-" not in tawny("tag", model, "--to", "conll", stdin=columns)


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bilou", "io"])
def test_columns_have_a_dash_for_an_unknown_token(partly_labelled, scheme):
    written = formatted(partly_labelled, "conll", scheme)
    assert "PER\nmet\t-\nBo\t-\nhere\tO\n" in written
    assert is_unknown(read(written)).tolist() == [False, True, True, False, False]
    losses = " ".join(describe_losses(partly_labelled, "conll", scheme))
    assert "unknown" not in losses and "rejected spans (1)" in losses


def test_columns_without_an_o_would_read_as_complete(partly_labelled):
    kept = partly_labelled.select((partly_labelled.tokens["text"].is_in(["Ann", "met"])).to_numpy())
    corpus = replace(partly_labelled, documents=kept.documents, tokens=kept.tokens)
    assert "would read as complete" in " ".join(describe_losses(corpus, "conll", "bio"))
