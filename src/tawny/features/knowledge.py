"""What features know beyond the document: word clusters, usual spellings, gazetteers, templates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tawny.base.files import read_table, read_text, write_table
from tawny.corpus.tokenizer import UNSPACED, plain

CAPITAL = r"^[\p{Lu}\p{Lt}]"


class Knowledge(NamedTuple):
    """The look-up tables are each sorted by their first column, for `find`."""

    clusters: pl.DataFrame  # word, then a column `bits.NAME` for each clustering
    cases: pl.DataFrame  # lower, spelling (the commonest), capitalised (a share)
    gazetteer: pl.DataFrame  # phrase (a `phrase_key`), lists
    template: pl.DataFrame  # line (of a CRF++ template)

    def save(self, folder: Path) -> None:
        for name, table in self._asdict().items():
            write_table(folder / f"{name}.parquet", table)

    @classmethod
    def load(cls, folder: Path) -> "Knowledge":
        return cls(*(read_table(folder / f"{name}.parquet") for name in cls._fields))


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
    return Knowledge(clusters.sort("word"), _cases(counts), _gazetteer(gazetteers), lines)


def phrase_key(texts: pl.Series) -> pl.Series:
    """Lower-cased pieces joined by spaces: the same however the phrase was split into tokens."""
    piece = rf"[\p{{L}}\p{{N}}\p{{M}}--[{UNSPACED}]]+|[^\s\p{{C}}]"
    return texts.str.to_lowercase().str.extract_all(piece).list.join(" ")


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


def _gazetteer(paths: Sequence[Path]) -> pl.DataFrame:
    entries = [pl.DataFrame(schema={"phrase": pl.String, "lists": pl.String})]
    for path in paths:
        lines = pl.Series("phrase", read_text(path).splitlines(), pl.String)
        name = path.name.removesuffix(".gz").removesuffix(".txt")
        entries.append(phrase_key(plain(lines)).to_frame().with_columns(lists=pl.lit(name)))
    known = pl.concat(entries).filter(pl.col("phrase") != "").unique().sort("phrase", "lists")
    return known.group_by("phrase", maintain_order=True).agg("lists")
