import json

import pytest

TEXT = "Yesterday Kalo Mira flew to Zuvenia.\r\n"


def test_raw_text_comes_back_unchanged_with_its_entities(tawny, finished):
    document = json.loads(tawny("tag", finished.model, stdin=TEXT.encode()))
    assert (document["id"], document["text"]) == ("0", TEXT)
    first = document["entities"][0]
    assert first.pop("confidence") > 0.5
    assert first == {"start": 10, "end": 19, "label": "PER", "text": "Kalo Mira"}


def test_a_labelled_file_keeps_its_tokens_and_loses_its_labels(tawny, finished, tmp_path):
    (tmp_path / "gold").write_text("It B-X\nrained O\nin O\nZuvenia O\nall O\nweek. O\n")
    lines = tawny("tag", finished.model, tmp_path / "gold", "--to", "conll").split("\n")
    assert lines[2:8] == ["It\tO", "rained\tO", "in\tO", "Zuvenia\tB-LOC", "all\tO", "week.\tO"]


def test_muc_output(tawny, finished):
    output = tawny("tag", finished.model, "--to", "muc", stdin=TEXT.encode())
    assert 'flew to <ENAMEX TYPE="LOC">Zuvenia</ENAMEX>.' in output


def test_a_pipe_that_is_not_utf8(tawny, finished):
    with pytest.raises(SystemExit, match="standard input, line 1: the byte 0xe9"):
        tawny("tag", finished.model, stdin=b"caf\xe9 ")
    assert "café" in tawny("tag", finished.model, "--encoding", "latin-1", stdin=b"caf\xe9 ")
