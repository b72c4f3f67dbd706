"""What `tawny check` finds: counts, the readers' notes, and problems of the data as a whole."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import polars as pl

from tawny.corpus.tables import Corpus, Note, concatenate

RARE_TYPE = 10  # entities
LONG_DOCUMENT = 100  # sentences
LONG_SENTENCE = 500  # tokens
SHORTEST_SHARED = 5  # tokens; shorter sentences repeat by chance


def check(parts: Mapping[str, Corpus]) -> dict[str, Any]:
    whole = concatenate(list(parts.values()))
    problems = [*whole.notes, *rare_types(whole), *_unmarked(parts), *_shared_sentences(parts)]
    return whole.counts() | {
        "types": _types(whole),
        "parts": {name: part.counts() | {"types": _types(part)} for name, part in parts.items()},
        "problems": [note._asdict() for note in problems],
    }


def _types(corpus: Corpus) -> dict[str, int]:
    counts = corpus.spans["label"].value_counts().sort("count", "label", descending=[True, False])
    return dict(counts.rows())


def rare_types(corpus: Corpus) -> Iterator[Note]:
    if corpus.spans.is_empty():
        yield Note("no entities", "", 0, "there is nothing to learn from")
    for label, count in _types(corpus).items():
        if count < RARE_TYPE:
            yield Note("rare type", "", 0, f"{label} has only {count}; a slip, or too few to learn")


def _unmarked(parts: Mapping[str, Corpus]) -> Iterator[Note]:
    for name, part in parts.items():
        if (longest := max(part.tokens["sentence"].unique_counts(), default=0)) > LONG_SENTENCE:
            detail = f"one has {longest:,} tokens; a blank line or a sentence column ends one"
            yield Note("long sentence", name, 0, detail)
        if len(part.documents) == 1 and part.counts()["sentences"] > LONG_DOCUMENT:
            detail = (
                "all one document, so non-local features use windows; -DOCSTART- starts a new one"
            )
            yield Note("no document marks", name, 0, detail)


def _shared_sentences(parts: Mapping[str, Corpus]) -> Iterator[Note]:
    sentences = {
        name: part.tokens.group_by("sentence")
        .agg(pl.col("text").str.join(" "), pl.min("line"), pl.len())
        .filter(pl.col("len") >= SHORTEST_SHARED)
        for name, part in parts.items()
    }
    for first, second in combinations(sentences, 2):
        shared = sentences[second].join(sentences[first], on="text", how="semi").sort("sentence")
        if len(shared):
            detail = f"{len(shared)} of its sentences, from this one on, are also in {first}"
            yield Note("shared sentences", second, shared["line"][0], detail)
