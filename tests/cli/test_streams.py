"""What `tag` takes a file for, and where its output goes."""

import gzip
import json
import shlex
import signal
import subprocess
import sys

import polars as pl
import pytest

from tawny.io.console import console_session
from tawny.io.files import atomic_output

pytestmark = pytest.mark.slow

TAWNY = shlex.join([sys.executable, "-c", "from tawny.cli import main; main()"])
TEXTS = ["Yesterday Kalo Mira flew, to Zuvenia.", "", 'It "rained"\nthere.']


def texts(output):
    return [json.loads(line)["text"] for line in output.splitlines()]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.parquet", "a.jsonl", "a.json"])
def test_a_table_is_a_document_a_row(tawny, model, tmp_path, name):
    path, table = tmp_path / name, pl.DataFrame({"id": [7, 8, 9], "Body": TEXTS, "label": "O"})
    {
        ".csv": table.write_csv,
        ".tsv": lambda path: table.write_csv(path, separator="\t"),
        ".parquet": table.write_parquet,
        ".jsonl": table.write_ndjson,
        ".json": table.write_json,
    }[path.suffix](path)
    output = tawny("tag", model, path, "--text-column", "Body")
    assert texts(output) == TEXTS
    assert [str(json.loads(line)["id"]) for line in output.splitlines()] == ["7", "8", "9"]


def test_a_table_without_a_text_column_lists_its_own(tawny, model, tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n1,Hello\n")
    with pytest.raises(SystemExit, match="no column is named text in 'id,body'"):
        tawny("tag", model, tmp_path / "a.csv")


def test_quotes_in_a_tsv_may_be_just_text(tawny, model, tmp_path):
    (tmp_path / "a.tsv").write_text('text\tlabel\n"No," he said\tbad\n"Yes\tgood\n')
    assert texts(tawny("tag", model, tmp_path / "a.tsv")) == ['"No," he said', '"Yes']


def test_text_that_only_mentions_markup_is_raw(tawny, model):
    text = 'Write\n<doc>\nand <ENAMEX TYPE="X">this</ENAMEX>.'
    assert texts(tawny("tag", model, stdin=text.encode())) == [text]


def test_every_record_gets_one_even_if_it_is_empty(tawny, model):
    records = '{"tokens": []}\n{"tokens": ["a", " "]}\n{"text": null}\n'
    records += '{"text": "\\ud83d", "id": "\\ud83d"}'
    assert texts(tawny("tag", model, stdin=records.encode())) == ["", "a", "", "?"]
    assert tawny("tag", model, "--to", "conll", stdin=records.encode()).count("-DOCSTART-") == 4


@pytest.mark.parametrize("bad", [b"{broken", b'{"text": 3}', b'{"text": "\xff"}'])
def test_the_records_before_a_bad_one_are_written(tawny, model, capsys, bad):
    data = b'{"text": "a"}\n{"text": "b"}\n' + bad + b'\n{"text": "c"}\n'
    with pytest.raises(SystemExit, match="line 3: "):
        tawny("tag", model, stdin=data)
    assert texts(capsys.readouterr().out) == ["a", "b"]
    assert texts(tawny("tag", model, "--skip-bad", stdin=data)) == ["a", "b", "c"]
    assert "line 3: skipped" in tawny.output.err


def test_a_dash_is_standard_input_among_files_and_for_scores(tawny, model, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    assert texts(tawny("tag", model, tmp_path / "a.txt", "-", stdin=b"b")) == ["a", "b"]
    assert "FB1: 100.00" in tawny("score", "-", stdin=b"a B-X B-X\n")


def test_an_output_is_compressed_if_its_name_says_so(tawny, model, tmp_path):
    tawny("tag", model, "-o", tmp_path / "out.conll.gz", stdin=b"rain")
    assert b"rain\tO" in gzip.decompress((tmp_path / "out.conll.gz").read_bytes())


def test_text_is_not_written_under_the_name_of_parquet(tawny, model, tmp_path):
    with pytest.raises(SystemExit, match=r"cannot end in \.parquet"):
        tawny("tag", model, "--to", "jsonl", "-o", tmp_path / "out.parquet", stdin=b"rain")
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="these are a Unix shell's redirections")
def test_redirections_lose_nothing(tmp_path):
    def run(rest):
        command = f"{TAWNY} convert --to conll {rest}"
        return subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "in").write_text("a B-X\n")
    (tmp_path / "log").write_text("earlier\n")
    assert run("in -o /dev/stdout >> log").returncode == 0
    assert (tmp_path / "log").read_text().startswith("earlier\n-DOCSTART-")
    for rest in ("- -o in < in", "in >> in"):
        assert "would overwrite an input" in run(rest).stderr
    assert (tmp_path / "in").read_text() == "a B-X\n"


def test_escape_codes_in_labels_never_reach_a_report(tawny, tmp_path):
    (tmp_path / "a").write_text("a\tB-\x1b[2J\nb\tI-\x9b2J\n")
    for command in (
        ["check"],
        ["score", tmp_path / "a"],
        ["convert", "--to", "jsonl", "-o", tmp_path / "b"],
    ):
        tawny(*command, tmp_path / "a")
        assert not {"\x1b", "\x9b"} & set("".join(tawny.output))


def test_a_raw_text_with_a_bad_line_is_skipped_whole(tawny, model, tmp_path):
    (tmp_path / "a.txt").write_bytes("José Núñez left.\n".encode() + b"\xff\nThen it rained.\n")
    (tmp_path / "b.txt").write_text("b")
    assert texts(tawny("tag", model, tmp_path, "--skip-bad")) == ["b"]
    assert "a.txt: skipped whole" in tawny.output.err


def test_records_of_several_files_are_named_by_their_file(tawny, model, tmp_path):
    first, second = tmp_path / "a.jsonl", tmp_path / "b.csv"
    first.write_text('{"text": "a"}\n{"id": 7, "text": "b"}\n')
    second.write_text("text,year\nc,1999\n")
    lines = tawny("tag", model, tmp_path).splitlines()
    assert [json.loads(line)["id"] for line in lines] == [f"{first}#0", 7, f"{second}#0"]
    rows = tawny("tag", model, tmp_path, "--to", "csv").splitlines()
    assert [row.split(",")[0] for row in rows] == ["id", f"{first}#0", "7", f"{second}#0"]
    assert json.loads(tawny("tag", model, second))["id"] == "0"


def test_unbuffered_output_that_is_cut_short_is_an_error(model, tmp_path):
    (tmp_path / "a.txt").write_text("It rained. " * 100_000)
    tag = f"PYTHONUNBUFFERED=1 {TAWNY} tag {model} a.txt"
    command = f"set -o pipefail; {tag} | head -c 1"
    assert subprocess.run(["bash", "-c", command], cwd=tmp_path, check=False).returncode == 141


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_part_of_a_file(tmp_path, number):
    previous = signal.signal(number, signal.SIG_DFL)
    with pytest.raises(SystemExit) as stop, console_session(), atomic_output(tmp_path / "key"):
        signal.raise_signal(number)
    signal.signal(number, previous)
    assert stop.value.code == 128 + number and not list(tmp_path.iterdir())
