import json
import re
import subprocess
import sys
import time

import pytest

from tawny.formats import inputs
from tawny.formats.stretches import split_stream
from tests import samples

TAWNY = [sys.executable, "-c", "from tawny.cli import main; main()"]
TEXT = "Yesterday Kalo Mira flew to Zuvenia.\r\n"


def test_raw_text_comes_back_unchanged_with_its_entities(tawny, model):
    document = json.loads(tawny("tag", model, stdin=TEXT.encode()))
    assert (document["id"], document["text"]) == ("0", TEXT)
    first = document["entities"][0]
    assert first.pop("confidence") > 0.5
    assert first == {"start": 10, "end": 19, "label": "PER", "text": "Kalo Mira"}


def test_a_labelled_file_keeps_its_tokens_and_loses_its_labels(tawny, model, tmp_path):
    (tmp_path / "gold").write_text("It B-X\nrained O\nin O\nZuvenia O\nall O\nweek. O\n")
    lines = tawny("tag", model, tmp_path / "gold", "--to", "conll").split("\n")
    assert lines[2:8] == ["It\tO", "rained\tO", "in\tO", "Zuvenia\tB-LOC", "all\tO", "week.\tO"]


def test_muc_output(tawny, model):
    output = tawny("tag", model, "--to", "muc", stdin=TEXT.encode())
    assert 'flew to <ENAMEX TYPE="LOC">Zuvenia</ENAMEX>.' in output


def test_a_pipe_that_is_not_utf8(tawny, model):
    with pytest.raises(SystemExit, match="standard input, line 1: the byte 0xe9"):
        tawny("tag", model, stdin=b"caf\xe9 ")
    assert "café" in tawny("tag", model, "--encoding", "latin-1", stdin=b"caf\xe9 ")


def documents(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize(
    ("arguments", "texts"),
    [
        (["--split", "lines"], ["a b", "", "c", "d"]),
        (["--split", "paragraphs"], ["a b", "c\r\nd"]),
        ([], ["a b\r\n\r\nc\r\nd"]),
    ],
)
def test_splitting_raw_text(tawny, model, arguments, texts):
    found = documents(tawny("tag", model, *arguments, stdin=b"a b\r\n\r\nc\r\nd"))
    assert [(d["id"], d["text"]) for d in found] == [(str(n), t) for n, t in enumerate(texts)]


def test_folders_jsonl_and_other_encodings(tawny, model, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode("utf-16"))
    (tmp_path / "b.jsonl").write_text(json.dumps({"id": "mine", "text": TEXT, "label": ["news"]}))
    found = documents(tawny("tag", model, tmp_path))
    assert [(d["id"], d["text"]) for d in found] == [
        (str(tmp_path / "a.txt"), TEXT),
        ("mine", TEXT),
    ]
    assert found[0]["entities"] == found[1]["entities"] != []


def test_tag_and_convert_give_the_same_text(tawny, model, folder):
    for path in (folder / "eng.testa", folder / "test-muc7/a.sgml"):
        tagged, converted = (
            tawny("tag", model, path),
            tawny("convert", path, "--to", "jsonl"),
        )
        assert [d["text"] for d in documents(tagged)] == [d["text"] for d in documents(converted)]


@pytest.mark.slow
def test_a_pipe_is_answered_before_it_closes(model):
    command = [*TAWNY, "tag", model, "--split", "lines"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(TEXT.encode())
        process.stdin.flush()
        assert len(json.loads(process.stdout.readline())["entities"]) == 2


def test_html_shows_text_as_text(tawny, model):
    page = tawny("tag", model, "--to", "html", stdin=b"<script>x</script> " + TEXT.encode())
    assert "<script>" not in page
    assert ">Zuvenia</mark>" in page


@pytest.mark.parametrize("decoder", ["greedy", "beam", "gibbs"])
def test_every_decoder(tawny, model, decoder):
    (found,) = documents(tawny("tag", model, "--decoder", decoder, stdin=TEXT.encode()))
    assert [entity["text"] for entity in found["entities"]] == ["Kalo Mira", "Zuvenia"]


def test_n_best(tawny, model):
    (found,) = documents(tawny("tag", model, "--nbest", 3, stdin=TEXT.encode()))
    best, second, third = found["nbest"]
    assert [entity["text"] for entity in best["entities"]] == ["Kalo Mira", "Zuvenia"]
    assert 1 > best["probability"] > second["probability"] > third["probability"] > 0


def test_a_failure_midway_leaves_the_earlier_output(tawny, model, tmp_path):
    (tmp_path / "out").write_text("earlier")
    lines = json.dumps({"text": TEXT}) + "\n{broken\n"
    with pytest.raises(SystemExit, match="line 2: not valid JSON"):
        tawny("tag", model, "-o", tmp_path / "out", stdin=lines.encode())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "earlier")]


def test_explain(tawny, model):
    output = tawny("explain", model, TEXT, "--top", 100)
    assert "Zuvenia: LOC, confidence" in output
    assert "lower@-1=to" in output


@pytest.mark.parametrize("text", ["Take I-95", "Boeing B-52\nLockheed U-2\nMira Oduya"])
def test_names_that_look_like_tags_stay_text(tawny, model, text):
    assert json.loads(tawny("tag", model, stdin=text.encode()))["text"] == text


def test_labels_are_renamed_files_are_named_and_the_output_picks_the_format(tawny, model, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(TEXT)
    flags = ["--split", "lines", "--label-map", "LOC=PLACE,PER=O", "-o", tmp_path / "out.html"]
    tawny("tag", model, tmp_path / "a", tmp_path / "b", *flags)
    page = (tmp_path / "out.html").read_text()
    assert (page.count("<mark"), page.count('data-label="PLACE"')) == (2, 2)
    assert "b#0</h2>" in page


@pytest.mark.slow
def test_a_kill_leaves_the_earlier_output_and_no_draft(model, tmp_path):
    (tmp_path / "out").write_text("earlier")
    arguments = ["tag", model, "--split", "lines", "-o", tmp_path / "out"]
    with subprocess.Popen([*TAWNY, *arguments], stdin=subprocess.PIPE) as process:
        while len(list(tmp_path.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
        assert process.wait() == 143
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "earlier")]


@pytest.mark.parametrize("split", ["lines", "paragraphs"])
def test_documents_do_not_depend_on_how_the_input_arrives(tawny, model, monkeypatch, split):
    data = "é a\r\n\r\n \r\nb\r\nc\r\n\r\nd".encode()
    at_once = tawny("tag", model, "--split", split, stdin=data)
    monkeypatch.setattr(inputs, "_next_block", lambda stream, *_: stream.read(1))
    assert tawny("tag", model, "--split", split, stdin=data) == at_once


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", ["conll", "muc"])
def test_a_long_labelled_file_is_streamed_to_the_same_result(
    tawny, model, tmp_path, monkeypatch, form, encoding
):
    text = samples.formatted(samples.corpus(60), form, "bio")
    text = text[:20_000] + text[20_000:].replace("week", "journée à côté")
    text = re.sub("<DOCID>.*", "", text).replace("\n", "\r\n")
    (tmp_path / "long").write_bytes(text.encode(encoding))
    whole = tawny("tag", model, tmp_path / "long")
    monkeypatch.setattr(inputs, "READ_WHOLE_BYTES", 8000)
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 1001)
    assert (
        len(list(inputs.InputReader(samples.settings(), ["PER"]).batches([tmp_path / "long"]))) > 5
    )
    assert tawny("tag", model, tmp_path / "long") == whole
    assert len({document["id"] for document in documents(whole)}) == 60


def test_an_error_far_into_a_streamed_file_names_its_line(tawny, model, tmp_path, monkeypatch):
    text = samples.formatted(samples.corpus(60), "conll", "bio")
    (tmp_path / "long").write_text(text + "one\ttoo\tmany\n")
    monkeypatch.setattr(inputs, "READ_WHOLE_BYTES", 8000)
    monkeypatch.setattr(inputs, "BATCH_CHARACTERS", 1001)
    with pytest.raises(SystemExit, match=f"line {len(text.splitlines()) + 1}: 3 columns"):
        tawny("tag", model, tmp_path / "long")


def test_a_paragraph_is_passed_on_once_its_blank_line_arrives():
    texts = iter(["one\n", "\n", "two\n"])
    assert next(split_stream(texts, inputs._BREAKS["paragraphs"])).text == "one\n\n"
    assert list(texts) == ["two\n"]
