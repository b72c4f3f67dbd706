"""Writing documents as JSON Lines, with their entities' character offsets."""

import json
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice
from json.encoder import encode_basestring as _quote
from typing import Any

import polars as pl

from tawny.corpus.given import PARTIAL_LABEL_COLUMNS, output_record
from tawny.corpus.tables import Corpus
from tawny.runtime.coded import map_distinct

ENTITIES_AT_ONCE = 20_000  # One document can have millions, which would fill the memory.
_FLAGS = ("optional", "overlapped")


def write_jsonl(corpus: Corpus, nbest: pl.DataFrame | None = None) -> Iterator[str]:
    """Yield the pieces of a line of JSON for each document, with any n-best sequences."""
    rows, sequences = _entity_rows(corpus), _nbest_by_document(corpus, nbest)
    offsets = corpus.document_offsets(corpus.tokens.select("document")[corpus.spans["first"]])
    columns = corpus.documents.select("id", "text", *PARTIAL_LABEL_COLUMNS)
    documents = zip(columns.iter_rows(), corpus.records, strict=True)
    for number, ((name, text, *ranges), original) in enumerate(documents):
        last_keys = {"nbest": sequences[number]} if number in sequences else {}
        if any(ranges):
            pairs = zip(PARTIAL_LABEL_COLUMNS, ranges, strict=True)
            last_keys |= {key: value for key, value in pairs if value}
        output = {"entities": 0, **last_keys}
        record = output_record(original, name, text, output)
        yield to_json({key: value for key, value in record.items() if key not in output})[:-1]
        yield ', "entities": ['
        count = offsets[number + 1] - offsets[number]
        for done in range(0, count, ENTITIES_AT_ONCE):
            yield ", " * (done > 0) + ", ".join(
                f'{{{opening}, "text": {_quote(text[start:end])}{closing}}}'
                for opening, start, end, closing in islice(
                    rows, min(count - done, ENTITIES_AT_ONCE)
                )
            )
        yield f"], {to_json(last_keys)[1:]}\n" if last_keys else "]}\n"


def _entity_rows(corpus: Corpus) -> Iterator[tuple[str, int, int, str]]:
    """Yield each span's JSON before its text, its start and end, and its JSON after its text."""
    # The JSON is built by hand, since json.dumps of each entity would cost more than tagging it.
    for spans in map(corpus.add_character_offsets, corpus.spans.iter_slices(ENTITIES_AT_ONCE)):
        label, alt = (pl.lit(map_distinct(spans[name], _quote_all)) for name in ("label", "alt"))
        listed = spans["other_labels"].list.join("\0")
        others = pl.lit(map_distinct(listed, _quote_all)).str.replace_all(r"\\u0000", '", "')
        closing = [
            *(pl.when(flag).then(pl.lit(f', "{flag}": true')) for flag in _FLAGS),
            pl.format(', "alt": {}', alt),
            pl.when(listed != "").then(pl.format(', "other_labels": [{}]', others)),
        ]
        if "confidence" in spans:
            closing.append(pl.format(', "confidence": {}', pl.col("confidence").round(4)))
        opening = pl.format('"start": {}, "end": {}, "label": {}', "start", "end", label)
        yield from spans.select(
            opening.alias("opening"),
            "start",
            "end",
            pl.concat_str(closing, ignore_nulls=True).alias("closing"),
        ).rows()


def _as_text(value: Any) -> str:
    """Return a string for a value that Parquet has and JSON lacks."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_as_text)


def to_json(value: Any) -> str:
    """Return a value as JSON, with null for NaN and the infinities."""
    try:
        return _ENCODER.encode(value)
    except ValueError:
        finite = json.loads(json.dumps(value, default=_as_text), parse_constant=lambda _: None)
        return _ENCODER.encode(finite)


def _quote_all(strings: pl.Series) -> pl.Series:
    return pl.Series([None if text is None else _quote(text) for text in strings], dtype=pl.String)


def _nbest_by_document(
    corpus: Corpus, nbest: pl.DataFrame | None
) -> dict[int, list[dict[str, Any]]]:
    """Return the n-best sequences of each document's sentences, by the document's number."""
    sequences: dict[int, list[dict[str, Any]]] = {}
    if nbest is None or nbest.is_empty():
        return sequences
    starts, ends, texts = (
        corpus.tokens["start"].to_list(),
        corpus.tokens["end"].to_list(),
        corpus.documents["text"].to_list(),
    )
    for row in corpus.add_character_offsets(nbest).to_dicts():
        sequence = {key: row[key] for key in ("start", "end", "rank", "probability")}
        sequence["entities"] = [
            _entity(
                span
                | {
                    "start": starts[row["first"] + span["first"]],
                    "end": ends[row["first"] + span["stop"] - 1],
                },
                texts[row["document"]],
            )
            for span in row["spans"]
        ]
        sequences.setdefault(row["document"], []).append(sequence)
    return sequences


def _entity(span: dict[str, Any], text: str) -> dict[str, Any]:
    entity = {key: span[key] for key in ("start", "end", "label")}
    return entity | {"text": text[span["start"] : span["end"]]}
