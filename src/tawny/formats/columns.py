"""CoNLL column files: a token a line, with blank lines and -DOCSTART- as dividers."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tawny.base.arrays import offsets_of
from tawny.base.console import log
from tawny.base.errors import TawnyError, excerpt
from tawny.base.params import Scheme
from tawny.corpus.building import from_tokens
from tawny.corpus.schemes import Tagset
from tawny.corpus.tables import Corpus, concatenate
from tawny.formats.tags import PREFIXED, spans_of_tags

_DOCUMENT_MARK = r"(?i)^-DOCSTART-(?:\s|$)|^# newdoc\b"
_TAG = f"^O$|{PREFIXED}"
_cells = pl.col("cells")


def looks_like_columns(text: str) -> bool:
    """Whether the first lines are mostly rows of one width, with a column of tags such as B-PER."""
    rows = _token_rows(_rows(text[:20_000]))
    if len(rows) < 2:
        return len(rows) == 1 and len(cells := rows["cells"][0]) == 2 and _holds_tags(cells[1:])
    width = _usual_width(rows)
    cells = rows.select(pl.when(_cells.list.len() == width).then(_cells)).to_series()
    return any(_holds_tags(cells.list.get(column)) for column in range(1, min(width, 30)))


def read_columns(text: str, source: Path | str) -> Corpus:
    if re.match(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:', text):
        raise TawnyError.at(source, 1, "this is JSON; expected CoNLL columns or MUC markup")
    rows = _token_rows(_rows(text))
    if rows.is_empty():
        return concatenate([])
    token_column, tag_column = _choose_columns(rows, source)
    tokens = rows.with_columns(text=_cells.list.get(token_column), tag=_cells.list.get(tag_column))
    for line in tokens.filter(pl.col("text") == "")["line"].head(1):
        raise TawnyError.at(source, line, "a tag without a token")
    sentence_offsets = offsets_of(tokens["sentence"].to_numpy())
    spans = spans_of_tags(tokens["tag"], tokens["line"], sentence_offsets, source)
    ids = [f"{Path(source).name}#{number}" for number in range(tokens["document"][-1] + 1)]
    return from_tokens(ids, tokens, spans)


def write_columns(corpus: Corpus, scheme: Scheme = "bio") -> Iterator[str]:
    tagset = Tagset.of(corpus.outer_spans, scheme)
    tags = pl.Series(tagset.tags).gather(tagset.encode(corpus.outer_spans, corpus.sentence_offsets))
    mark = pl.when(pl.col("document").is_first_distinct()).then(pl.lit("-DOCSTART-\tO\n\n"))
    gap = pl.when(pl.col("sentence").is_last_distinct()).then(pl.lit("\n"))
    row = pl.concat_str(mark, "text", pl.lit("\t"), tags, pl.lit("\n"), gap, ignore_nulls=True)
    yield corpus.tokens.select(row.str.join("")).item()


def _rows(text: str) -> pl.DataFrame:
    """Every line with its cells. A line with a tab is split at tabs, so tokens may hold spaces."""
    row = pl.col("row")
    cells = (
        pl.when(row.str.contains("\t", literal=True))
        .then(row.str.replace_all(r" *\t[ \t]*", "\t").str.split("\t"))
        .otherwise(row.str.extract_all("[^ ]+"))
    )
    return (
        pl.DataFrame({"row": re.split(r"\r\n?|\n", text)})
        .with_row_index("line", offset=1)
        .with_columns(row.str.strip_chars_end().str.strip_chars_start(" \ufeff"))
        .with_columns(cells=cells)
    )


def _holds_tags(cells: pl.Series) -> bool:
    return cells.str.contains(_TAG).sum() * 2 > len(cells)


def _usual_width(rows: pl.DataFrame) -> int:
    widths = rows["cells"].list.len()
    return max(widths.filter(widths > 1).mode(), default=2)


def _token_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """The lines that hold tokens, each with its `document` and `sentence`."""
    row = pl.col("row")
    is_mark, is_blank, is_hash = row.str.contains(_DOCUMENT_MARK), row == "", row.str.contains("^#")
    certain = rows.filter(~is_mark & ~is_blank & ~is_hash)

    def as_in_others(trait: pl.Expr) -> pl.Expr:
        return trait.is_in(certain.select(trait).to_series().unique().implode())

    last = _cells.list.last()
    # A line that starts with # is a token if it is laid out and tagged as the others are.
    fits = (
        as_in_others(_cells.list.len())
        & as_in_others(row.str.contains("\t"))
        & (as_in_others(last) | last.str.contains(_TAG))
    )
    gap = (is_mark | is_blank).cum_sum()
    heads_sentence = (~is_hash & ~is_mark & ~is_blank).cum_sum().over("gap") == 0
    is_comment = row.str.contains(r"^#\S* ") & heads_sentence & ~fits
    return (
        rows.with_columns(gap=gap, marks=is_mark.cum_sum())
        .filter(~is_mark & ~is_blank & ~is_comment)
        .with_columns(document=pl.col("marks").rle_id(), sentence=pl.col("gap").rle_id())
    )


def _choose_columns(rows: pl.DataFrame, source: Path | str) -> tuple[int, int]:
    """The token's column and the tag's, once every row is known to have the same number."""
    widths, usual = rows["cells"].list.len(), _usual_width(rows)
    for line, row, cells in (
        rows.filter(widths != usual).select("line", "row", "cells").head(1).rows()
    ):
        if len(cells) < usual:
            cause = f"a token without a tag: {len(cells)} of {usual} columns in {excerpt(row)}"
        else:
            cause = (
                f"{len(cells)} columns where most rows have {usual}, in {excerpt(row)}; "
                "if a token holds a space, separate the columns with tabs"
            )
        if len(cells) == 1 and re.search("[,;]", row[1:]):
            cause += "; columns must be separated by tabs or spaces"
        raise TawnyError.at(source, line, cause)

    step = _cells.list.first().cast(pl.Int64, strict=False) - pl.int_range(pl.len())
    counts_up = (step.n_unique().over("sentence") == 1) & step.is_not_null()
    if usual < 3 or not rows.select(counts_up.all()).item():
        return 0, usual - 1
    tag_columns = (n for n in range(2, usual) if _holds_tags(rows["cells"].list.get(n)))
    tag_column = next(tag_columns, usual - 1)
    log.info("%s: rows start with an index; tags are read from column %d", source, tag_column + 1)
    return 1, tag_column
