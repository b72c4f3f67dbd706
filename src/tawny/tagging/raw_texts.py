"""Tagging a batch of raw texts for output that needs no tokens, and so without a table of them.

That table would take 56 bytes for each token, and a forked process could not build it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.config.params import Params
from tawny.corpus.span_tags import span_frame
from tawny.corpus.tables import Corpus
from tawny.decoding.forcing import NOTHING_FORCED
from tawny.model.model import Model
from tawny.runtime.arrays import Floats, Ints
from tawny.tagging.entities import split_and_search


class Found(NamedTuple):
    """N entities, and the E tokens with which any of them starts or ends.

    Attributes:
        spans: [N, 3]. Each entity's first token, stop and type, counting those tokens alone.
        confidences: [N], or None if they were not asked for.
        edges: [E, 3]. Each token's document, and its start and end in that document.
    """

    spans: Ints
    confidences: Floats | None
    edges: Ints

    def in_corpus(self, corpus: Corpus, types: tuple[str, ...]) -> tuple[Corpus, pl.DataFrame]:
        """Return the corpus with those tokens alone, and the table of predicted spans."""
        tokens = pl.DataFrame(self.edges, ["document", "start", "end"], orient="row")
        confidence = None if self.confidences is None else pl.Series(self.confidences)
        spans = span_frame(self.spans, types).with_columns(
            confidence=pl.lit(confidence, pl.Float64)
        )
        return replace(corpus, tokens=tokens), spans


def find_entities(model: Model, texts: list[str], params: Params, confidence: bool) -> Found:
    """Tag raw texts, with these settings in place of the model's own. This uses no polars."""
    split, tokens = split_and_search(model, texts, params)
    all_spans = [NOTHING_FORCED]
    confidences: list[Floats] = [np.empty(0)]
    for offset, decoded in model.predict(tokens, params.decode, confidence, params.threads):
        all_spans.append(decoded.spans + np.array([offset, offset, 0]))
        confidences += [] if decoded.confidences is None else [decoded.confidences]
    spans = np.concatenate(all_spans)
    is_edge = np.zeros(tokens.size, bool)
    is_edge[spans[:, 0]] = is_edge[spans[:, 1] - 1] = True
    rows, bases = np.flatnonzero(is_edge), np.array(split.document_starts)
    spans[:, :2] = rows.searchsorted(spans[:, :2])
    starts, ends = split.starts[rows], split.ends[rows]
    documents = bases.searchsorted(starts, "right") - 1
    edges = np.column_stack([documents, starts - bases[documents], ends - bases[documents]])
    return Found(spans, np.concatenate(confidences) if confidence else None, edges)
