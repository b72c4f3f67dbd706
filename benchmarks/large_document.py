"""The memory that one document of 10 MB takes, whatever is in it."""

import json
import random
import string
from base64 import b64encode
from itertools import islice

from processes import TAWNY, measure
from rewriting import sentences_of

SIZE, TYPES = 10_000_000, 66


def large_document(bench):
    models = {"`english`": "english", f"{TYPES} types": _many_types(bench)}
    print(f"\n| 10 MB of | {' | '.join(f'{name}, s | MB' for name in models)} |")
    print("|---" * (1 + 2 * len(models)) + "|")
    path, output = bench.folder / "large.txt", bench.folder / "output"
    for name, pieces in _kinds(bench).items():
        with path.open("wb") as file:
            while file.tell() < SIZE:
                file.write(next(pieces).encode())
        costs = [
            measure(TAWNY, "tag", model, path, "--format", "text", "-o", output)
            for model in models.values()
        ]
        cells = " | ".join(f"{cost.seconds:.0f} | {cost.megabytes:,.0f}" for cost in costs)
        print(f"| {name} | {cells} |", flush=True)


def _kinds(bench):
    draw = random.Random(0)

    def endless(make):
        return iter(make, None)

    def words():
        return (word for article in bench.articles() for word in article.split() if word.isalpha())

    records = ({"name": word, "at": [draw.random(), 1]} for word in words())
    return {
        "Articles": bench.articles(),
        "Words without a sentence break": (f"{word} " for word in words()),
        "Minified JSON": (json.dumps(x, separators=(",", ":")) + "," for x in records),
        "Base64": endless(lambda: b64encode(draw.randbytes(999)).decode()),
        "Punctuation": endless(lambda: "".join(draw.choices(string.punctuation, k=999))),
        "1.4M short e-mail addresses": endless(lambda: "{}@{}.co ".format(*draw.sample("abc", 2))),
    }


def _many_types(bench):
    """Train a model whose types are the names' hashes. Only its size matters."""
    rows = [
        "".join(
            f"{word} {'O' if tag == 'O' else f'B-T{sum(word.encode()) % TYPES}'}\n"
            for word, tag in ((row[0], row[-1]) for row in sentence)
        )
        for sentence in islice(sentences_of(bench.train), 1000)
    ]
    (path := bench.folder / "many.conll").write_text("\n".join(rows), "utf-8")
    measure(TAWNY, "train", path, "--set", "train.epochs=3", "-o", bench.folder / "many.tawny")
    return bench.folder / "many.tawny"
