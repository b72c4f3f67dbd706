"""A corpus: tables of documents, tokens and spans. Spans are the truth; tags derive from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from tawny.base.arrays import Bools, Ints, offsets_of
from tawny.base.files import read_table, write_table

DOCUMENTS = pl.Schema({"id": pl.String(), "split": pl.String(), "text": pl.String()})
TOKENS = pl.Schema(
    {
        "document": pl.Int64(),  # row of the document table
        "sentence": pl.Int64(),  # counts from 0 through the whole corpus
        "text": pl.String(),
        "start": pl.Int64(),  # characters of the document's text; the end is exclusive
        "end": pl.Int64(),
        "line": pl.Int64(),  # of the source file
    }
)
SPANS = pl.Schema(
    {
        "first": pl.Int64(),  # rows of the token table; the stop is exclusive
        "stop": pl.Int64(),
        "label": pl.String(),
        "optional": pl.Boolean(),  # MUC's STATUS="OPT"
        "alt": pl.String(),  # MUC's ALT
        "nested": pl.Boolean(),  # inside another span: kept, but neither learnt nor scored
    }
)


def span_table(spans: pl.DataFrame) -> pl.DataFrame:
    """Complete a table of `first`, `stop` and `label`, and sort it with outer spans first."""
    defaults = {"optional": False, "alt": None}
    return (
        spans.with_columns(
            pl.lit(value).alias(name) for name, value in defaults.items() if name not in spans
        )
        .sort("first", "stop", descending=[False, True], maintain_order=True)
        .with_columns(nested=pl.col("first") < pl.col("stop").cum_max().shift(fill_value=0))
        .select(pl.col(name).cast(dtype) for name, dtype in SPANS.items())
    )


@dataclass(frozen=True)
class Corpus:
    documents: pl.DataFrame
    tokens: pl.DataFrame
    spans: pl.DataFrame

    @property
    def sentence_offsets(self) -> Ints:
        return offsets_of(self.tokens["sentence"].to_numpy())

    @property
    def outer_spans(self) -> pl.DataFrame:
        return self.spans.filter(~pl.col("nested"))

    @property
    def splits(self) -> list[str]:
        return self.documents["split"].unique(maintain_order=True).to_list()

    def in_split(self, split: str) -> Bools:
        """Whether each token belongs to the split."""
        return (self.documents["split"] == split).gather(self.tokens["document"]).to_numpy()

    def as_split(self, split: str) -> "Corpus":
        return replace(self, documents=self.documents.with_columns(split=pl.lit(split)))

    def locate(self, spans: pl.DataFrame) -> pl.DataFrame:
        """Add each span's `document`, and its `start` and `end` in characters."""
        return spans.with_columns(
            self.tokens["document"].gather(spans["first"]),
            self.tokens["start"].gather(spans["first"]),
            self.tokens["end"].gather(spans["stop"] - 1),
        )

    def select(self, keep: Bools) -> "Corpus":
        """The corpus of the marked tokens, which must make up whole sentences."""
        tokens = self.tokens.filter(keep)
        moved = pl.Series(np.cumsum(~keep)).gather(self.spans["first"])
        return Corpus(
            self.documents.gather(tokens["document"].unique(maintain_order=True)),
            tokens.with_columns(pl.col("document", "sentence").rle_id().cast(pl.Int64)),
            self.spans.with_columns(pl.col("first", "stop") - moved).filter(
                keep[self.spans["first"].to_numpy()]
            ),
        )

    def counts(self) -> dict[str, int]:
        return {
            "documents": len(self.documents),
            "sentences": self.tokens["sentence"].n_unique(),
            "tokens": len(self.tokens),
            "entities": len(self.spans),
            "nested": int(self.spans["nested"].sum()),
        }

    def counts_by_split(self) -> dict[str, dict[str, int]]:
        return {split: self.select(self.in_split(split)).counts() for split in self.splits}

    def save(self, folder: Path) -> None:
        write_table(folder / "documents.parquet", self.documents.with_row_index("document"))
        write_table(folder / "tokens.parquet", self.tokens.with_row_index("token"))
        write_table(folder / "spans.parquet", self.locate(self.spans))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        return cls(
            read_table(folder / "documents.parquet").select(DOCUMENTS.names()),
            read_table(folder / "tokens.parquet").select(TOKENS.names()),
            read_table(folder / "spans.parquet").select(SPANS.names()),
        )


def concatenate(corpora: Sequence[Corpus]) -> Corpus:
    token_tables, span_tables = [TOKENS.to_frame()], [SPANS.to_frame()]
    documents = sentences = tokens = 0
    for corpus in corpora:
        token_tables.append(
            corpus.tokens.with_columns(
                pl.col("document") + documents, pl.col("sentence") + sentences
            )
        )
        span_tables.append(corpus.spans.with_columns(pl.col("first", "stop") + tokens))
        documents += len(corpus.documents)
        sentences += len(corpus.sentence_offsets) - 1
        tokens += len(corpus.tokens)
    return Corpus(
        pl.concat([DOCUMENTS.to_frame(), *(corpus.documents for corpus in corpora)]).rechunk(),
        pl.concat(token_tables).rechunk(),
        pl.concat(span_tables).rechunk(),
    )
