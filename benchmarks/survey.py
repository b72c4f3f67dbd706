"""Every reader, writer, decoder, command and Python call, beside our fastest way to do like work.

Each runs on one article, where starting up is the cost, and on a million tokens.
"""

import shutil
from typing import get_args

from processes import HERE, PYTHON, TAWNY, measure
from rewriting import sentences_of, write_brat, write_token_records, write_token_table

from tawny.config.choices import OutputFormat  # This loads nothing heavy.

SIZES = (1000, 1_000_000)  # tokens
WRITERS = get_args(OutputFormat)
CALLS = ["tag_many", "tag", "tag_tokens", "redact", "suggest", "score", "spacy"]


def readers(bench):
    _compare("`tawny check` on", lambda size: _checks(bench, size))


def writers(bench):
    _compare("`tawny tag --to`", lambda size: {x: _tag(bench, size, "--to", x) for x in WRITERS})


def decoders(bench):
    def commands(size):
        names = "viterbi", "greedy", "beam", "gibbs"
        own = {name: _tag(bench, size, "--decoder", name) for name in names}
        return own | {"beam, 5 best": _tag(bench, size, "--nbest", 5)}

    _compare("`tawny tag --decoder`", commands)


def commands(bench):
    def each(size):
        model, (columns, _), texts = bench.full_model, bench.columns(size), bench.texts_of(size)
        output = "-o", bench.folder / "output"
        return {
            "tag": _tag(bench, size),
            "tag, on columns": [TAWNY, "tag", model, columns, "--to", "conll", *output],
            "suggest": [TAWNY, "suggest", model, texts, *output],
            "score --model": [TAWNY, "score", columns, "--model", model, "--json"],
            "score": [TAWNY, "score", columns, columns, "--json"],
            "convert": [TAWNY, "convert", columns, "--to", "jsonl", *output],
        }

    _compare("`tawny`", each)


def calls(bench):
    def each(size):
        files = bench.texts_of(size), bench.columns(size)[0]
        return {x: [PYTHON, HERE / "python_calls.py", x, bench.full_model, *files] for x in CALLS}

    _compare("Python's", each)


def learners(bench):
    def each(size):
        train = [TAWNY, "train", bench.columns(size)[0], "--preset", "local"]
        train += ["-o", bench.folder / "output"]
        return {x: [*train, "--model", x] for x in ("crf", "maxent", "perceptron", "hmm")}

    _compare("`tawny train --preset local --model`", each)


def _compare(title, commands_for):
    """The first command is the measure of the others."""
    small, large = map(commands_for, SIZES)
    print(f"\n| {title} | Small, s | Large, s | MB | Times the first |\n|---|---|---|---|---|")
    first = None
    for name in small:
        _, quick, slow = (measure(*x[name]) for x in (small, small, large))  # One compiles.
        first = first or slow
        cells = f"{quick.seconds:.1f} | {slow.seconds:.1f} | {slow.megabytes:,.0f}"
        print(f"| {name} | {cells} | {slow.seconds / first.seconds:.1f} |", flush=True)


def _tag(bench, size, *options):
    files = bench.full_model, bench.texts_of(size)
    return [TAWNY, "tag", *files, *options, "-o", bench.folder / "output"]


def _checks(bench, size):
    columns = bench.columns(size)[0]
    shutil.rmtree(folder := bench.folder / f"formats-{size}", ignore_errors=True)
    folder.mkdir()
    files = {"columns": columns}
    for name in ("jsonl", "muc", "doccano", "prodigy"):
        files[name] = folder / name
        measure(TAWNY, "convert", columns, "--to", name, "-o", files[name])
    files["brat"] = write_brat(files["jsonl"], folder / "brat")
    files["token JSON"] = write_token_records(columns, folder / "tokens.jsonl")
    files["CSV"] = write_token_table(sentences_of(columns), folder / "tokens.csv")
    return {name: [TAWNY, "check", path] for name, path in files.items()}
