"""Labelled data in the formats that tawny reads and does not write."""

import csv
import json
from itertools import groupby, islice


def sentences_of(columns):
    """Each as pairs of a token and its tag."""
    with columns.open(encoding="utf-8") as lines:
        for has_text, rows in groupby(lines, lambda line: bool(line.strip())):
            if has_text and (own := [x.split() for x in rows if not x.startswith("-DOCSTART-")]):
                yield own


def write_token_records(columns, path, most=None):
    with path.open("w") as file:
        for rows in islice(sentences_of(columns), most):
            tokens, tags = zip(*rows, strict=True)
            print(json.dumps({"tokens": tokens, "tags": tags}), file=file)
    return path


def write_token_table(sentences, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["sentence", "word", "tag"])
        for number, rows in enumerate(sentences):
            table.writerows([number, *row] for row in rows)
    return path


def write_brat(records, folder):
    folder.mkdir()
    with records.open(encoding="utf-8") as lines:
        for number, record in enumerate(map(json.loads, lines)):
            rows = (
                "T{}\t{label} {start} {end}\t{text}\n".format(n, **entity)
                for n, entity in enumerate(record["entities"], start=1)
                if "\n" not in entity["text"]
            )
            (folder / f"{number}.txt").write_text(record["text"], "utf-8")
            (folder / f"{number}.ann").write_text("".join(rows), "utf-8")
    return folder
