"""Each way of tagging, redacting, checking and training, on an input and on ten times as much.

The labelled inputs are Wikipedia's paragraphs, model-labelled by `english`.
"""

import csv
import json
import shutil
from collections import defaultdict

from processes import HERE, TAWNY, measure

TIMES = 10
WORDS_TO_TAG, WORDS_TO_CHECK, WORDS_TO_TRAIN = 100_000, 30_000, 4000  # in the smaller input
RULES = "/[A-Z]{2,}-?[0-9]+/\tCODE\n/(?:19|20)[0-9]{2}s/\tDECADE\nprime minister\tTITLE\n"


def growth(bench):
    print("\n| Work | Larger input | A tenth, s | All, s | MB | Times as long |")
    print("|---|---|---|---|---|---|")
    for commands in (_tagging, _checking, _training):
        small, large = (commands(bench, times) for times in (1, TIMES))
        for name, (size, *command) in large.items():
            _, quick = (measure(TAWNY, *small[name][1:]) for _ in range(2))  # The first compiles.
            slow = measure(TAWNY, *command)
            cells = f"{quick.seconds:.1f} | {slow.seconds:.1f} | {slow.megabytes:,.0f}"
            print(f"| {name} | {size} | {cells} | {slow.seconds / quick.seconds:.1f} |", flush=True)


def _tagging(bench, times):
    folder, words = _new_folder(bench, "tag", times), times * WORDS_TO_TAG
    texts, output = bench.texts(words), ("-o", folder / "output")
    articles = [record["text"] for record in _read(texts)]
    (rules := folder / "rules.tsv").write_text(RULES)
    (one := folder / "one.txt").write_text("\n".join(articles), "utf-8")
    with (table := folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (line for article in articles for line in article.splitlines())
        csv.writer(file).writerows([("id", "text"), *enumerate(rows)])
    tag, key = (f"{words:,} words", "tag", "english"), ("--numbered", "--key", folder / "key")
    redacted = "--to", "redacted"
    return {
        "`tag english`": [*tag, texts, *output],
        "With patterns, in any case": [*tag, texts, "--rules", rules, "--ignore-case", *output],
        "`--to redacted`": [*tag, texts, *redacted, *output],
        "As one document, with a key": [*tag, one, "--format", "text", *redacted, *key, *output],
        "As a table that keeps its shape": [*tag, table, *redacted, "--keep-shape", *output],
    }


def _checking(bench, times):
    folder, words = _new_folder(bench, "check", times), times * WORDS_TO_CHECK
    records = _labelled(bench, words, folder)
    unfinished = (
        {"id": n, "text": text, "label": spans * (n % 3 == 0)}
        for n, (text, spans) in enumerate(records)
    )
    answers = (
        {"text": text, "spans": [dict(zip(("start", "end", "label"), span, strict=True))]}
        | {"_view_id": "ner", "_input_hash": n, "answer": "accept" if span[0] % 4 else "reject"}
        for n, (text, spans) in enumerate(records)
        for span in spans[:3]
    )
    corrected = (
        _task(n, text, spans[day:], day)
        for day in (1, 2)
        for n, (text, spans) in enumerate(records)
    )
    files = {"an unfinished export": unfinished, "yes-or-no answers": answers}
    return {
        f"`check` on {name}": [f"{words:,} words", "check", _write(folder / f"{name}.jsonl", own)]
        for name, own in (files | {"corrected annotations": corrected}).items()
    }


def _training(bench, times):
    folder, words = _new_folder(bench, "train", times), times * WORDS_TO_TRAIN
    more = _labelled(bench, 6 * words, folder)
    true, others = more[::6], [record for n, record in enumerate(more) if n % 6]
    flat, weak = _write_spans(folder / "flat.jsonl", true), _write_spans(folder / "w.jsonl", others)
    nested = _write_spans(folder / "nested.jsonl", map(_with_inner_spans, true))
    (raw := folder / "raw.txt").write_text("\n\n".join(text for text, _ in others), "utf-8")
    lists = _write_lists(folder / "lists", true)
    output, none = ("-o", folder / "model"), ("--base", "none")
    train, five = (f"{words:,} words", "train"), (f"{5 * words:,} other words", "train")
    commands = {
        "`train --base none`": [*train, flat, *none, *output],
        "From `english`, with its trial": [*train, flat, *output],
        "With a word feature": [*train, flat, *none, "--code", HERE / "feature_code.py", *output],
        "With nested entities": [*train, nested, *output],
        "With weak labels": [*five, flat, "--weak", weak, *output],
        "From lists": [*five, "--lists", lists, "--unlabeled", raw, *output],
    }
    if bench.teacher:
        teacher = "--teacher", bench.teacher, "--set", "teacher.steps=20", "--set", "teacher.runs=1"
        commands["With a teacher of 20 steps"] = [
            *five,
            flat,
            *teacher,
            "--unlabeled",
            raw,
            *output,
        ]
    if bench.japanese:
        lines = (bench.japanese / "train.jsonl").read_text("utf-8").split("\n")[: 400 * times]
        (part := folder / "ja.jsonl").write_text("\n".join(lines), "utf-8")
        commands["On Japanese"] = [f"{len(lines):,} texts", "train", part, *output]
    return commands


def _new_folder(bench, name, times):
    shutil.rmtree(folder := bench.folder / f"{name}-{times}", ignore_errors=True)
    folder.mkdir()
    return folder


def _labelled(bench, words, folder):
    """Paragraphs with about this many words in all, each with its spans."""
    paragraphs = (x for article in bench.articles() for x in article.splitlines() if len(x) > 100)
    records = []
    while words > 0:
        records.append({"text": next(paragraphs)})
        words -= len(records[-1]["text"].split())
    texts, tagged = _write(folder / "texts.jsonl", records), folder / "tagged.jsonl"
    measure(TAWNY, "tag", "english", texts, "--types", "PER,ORG,LOC", "-o", tagged)
    return [
        (record["text"], [(x["start"], x["end"], x["label"]) for x in record["entities"]])
        for record in _read(tagged)
    ]


def _with_inner_spans(record):
    """The last word of each longer name is a span too."""
    text, spans = record
    inner = [(text.rfind(" ", start, end) + 1, end, "HEAD") for start, end, _ in spans]
    return text, spans + [span for span in inner if span[0]]


def _task(number, text, spans, day):
    """A Label Studio task, as the export of one day has it."""
    result = [
        {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}
        for start, end, label in spans
    ]
    annotation = {"id": number, "updated_at": f"2026-01-0{day}T12:00:00Z", "result": result}
    return {"id": number, "data": {"text": text}, "annotations": [annotation]}


def _write_lists(folder, records):
    names = defaultdict(set)
    for text, spans in records:
        for start, end, label in spans:
            names[label].add(text[start:end])
    folder.mkdir()
    for label, own in names.items():
        (folder / f"{label}.txt").write_text("\n".join(sorted(own)), "utf-8")
    return folder


def _write_spans(path, records):
    return _write(path, ([text, {"entities": spans}] for text, spans in records))


def _write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def _read(path):
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))
