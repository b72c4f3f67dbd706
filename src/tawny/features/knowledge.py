"""What features know beyond the document: word clusters, usual spellings, gazetteers, templates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from tawny.base.files import read_table, write_table
from tawny.base.strings import Index
from tawny.features.phrases import Phrases, read_gazetteers

CAPITAL = r"^[\p{Lu}\p{Lt}]"
TABLES = ("clusters", "cases", "gazetteer", "template")


@dataclass(frozen=True)
class Knowledge:
    clusters: pl.DataFrame  # word, then a column `bits.NAME` for each clustering
    cases: pl.DataFrame  # lower, spelling (the commonest), capitalised (a share)
    gazetteer: pl.DataFrame  # as in Phrases
    template: pl.DataFrame  # line (of a CRF++ template)

    @cached_property
    def word_index(self) -> Index:
        return Index(self.clusters["word"])

    @cached_property
    def lower_index(self) -> Index:
        return Index(self.cases["lower"])

    @cached_property
    def gazetteer_phrases(self) -> Phrases:
        return Phrases(self.gazetteer)

    def save(self, folder: Path) -> None:
        for name in TABLES:
            write_table(folder / f"{name}.parquet", getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> "Knowledge":
        return cls(*(read_table(folder / f"{name}.parquet").rechunk() for name in TABLES))


def gather_knowledge(
    clusterings: Mapping[str, pl.DataFrame],
    gazetteers: Sequence[Path],
    template: Sequence[str] = (),
) -> Knowledge:
    """Index clusterings (`bits`, `word`, `count`) and gazetteer files (a phrase a line)."""
    counts = pl.concat(
        [
            pl.DataFrame(schema={"word": pl.String, "count": pl.Int64}),
            *(paths.select("word", "count") for paths in clusterings.values()),
        ]
    )
    counts = counts.group_by("word").agg(pl.sum("count"))
    clusters = counts.select("word")
    for name, paths in clusterings.items():
        bits = paths.select("word", pl.col("bits").alias(f"bits.{name}"))
        clusters = clusters.join(bits, on="word", how="left")
    lines = pl.DataFrame({"line": template}, {"line": pl.String})
    return Knowledge(
        clusters.sort("word"), _cases(counts), read_gazetteers(gazetteers).table, lines
    )


def _cases(counts: pl.DataFrame) -> pl.DataFrame:
    word, count = pl.col("word"), pl.col("count")
    return (
        counts.sort("count", "word", descending=[True, False])
        .group_by(lower=word.str.to_lowercase())
        .agg(
            spelling=word.first(),
            capitalised=(count * word.str.contains(CAPITAL)).sum() / count.sum(),
        )
        .sort("lower")
    )
