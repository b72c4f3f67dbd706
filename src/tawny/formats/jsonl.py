"""JSON Lines: one document a line, with entities as character offsets into its text."""

import json
from collections.abc import Iterator

import polars as pl

from tawny.corpus.tables import Corpus


def write_jsonl(corpus: Corpus) -> Iterator[str]:
    spans = corpus.locate(corpus.outer_spans).partition_by("document", as_dict=True)
    for number, (name, text) in enumerate(corpus.documents.select("id", "text").iter_rows()):
        entities = []
        for span in spans.get((number,), pl.DataFrame()).iter_rows(named=True):
            entity = {key: span[key] for key in ("start", "end", "label")}
            entity["text"] = text[span["start"] : span["end"]]
            if "confidence" in span:
                entity["confidence"] = round(span["confidence"], 4)
            entities.append(entity)
        yield (
            json.dumps({"id": name, "text": text, "entities": entities}, ensure_ascii=False) + "\n"
        )
