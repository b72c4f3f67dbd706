"""Many small column files, read as one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.config.choices import Format
from tawny.config.params import Params
from tawny.config.reading import ReadParams
from tawny.corpus.tables import Corpus, concatenate
from tawny.formats.conll.column_roles import MOST_COLUMNS, is_header
from tawny.formats.conll.columns import read_rows
from tawny.formats.conll.rows import csv_rows, plain_rows
from tawny.formats.pooling import PLAIN_TAG, PREFIXED_TAG, traced
from tawny.formats.records.tables import holds_lists
from tawny.io.errors import TawnyError

MOST_CHARACTERS = 100_000
FEWEST_FILES = 20
_MARK = "-DOCSTART-\n"
_FILLED_ROW = re.compile(r"(?m)^(?!-DOCSTART-|# )\S.*")
_IS_PREFIXED = re.compile(PREFIXED_TAG).fullmatch


class _Shape(NamedTuple):
    separator: str
    header: str  # a line, or nothing
    before: int  # the cells before a column of tags
    after: int


class SmallFile(NamedTuple):
    """Its every row has the same cells, and a tag in one of them, so that it raises no question."""

    text: str
    source: str
    shape: _Shape

    @classmethod
    def of(cls, text: str, source: str, params: Params) -> "SmallFile | None":
        formats = ("auto",) if source.endswith(".csv") else ("auto", "conll")
        if len(text) > MOST_CHARACTERS or params.read.format not in formats:
            return None
        if source.endswith((".json", ".jsonl")):
            return None
        text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
        shape = _shape_of(text, source.endswith(".csv"), params.read)
        if not shape or not _pattern(shape).fullmatch(text) or holds_lists(text, params.read):
            return None
        return cls(text, source, shape)

    @property
    def form(self) -> Format:
        return "csv" if self.shape.separator in ",;" else "conll"

    @property
    def is_mostly_outside(self) -> bool:
        """Then it is neither raw text nor a table of texts."""
        separator, _, _, after = self.shape
        outside = separator + "O" + (separator if after else "\n")
        return 2 * self.text.count(outside) > self.text.count("\n")


def _shape_of(text: str, is_csv: bool, params: ReadParams) -> _Shape | None:
    """As the first rows have it."""
    if not (row := _FILLED_ROW.search(text)):
        return None
    separator = max(",;", key=row[0].count) if is_csv else "\t" if "\t" in row[0] else " "
    header = row[0] + "\n" if is_header(row[0].split(separator), params) else ""
    if header:
        row = _FILLED_ROW.search(text, row.end()) or row
    cells = row[0].split(separator)
    after = next((n for n, cell in enumerate(cells[:0:-1]) if _IS_PREFIXED(cell)), 0)
    before = (header or row[0]).count(separator) - after
    return _Shape(separator, header, before, after) if 0 < before < MOST_COLUMNS > after else None


@lru_cache
def _pattern(shape: _Shape) -> re.Pattern[str]:
    separator, header, before, after = shape
    cell, others = r"\S++", r"-DOCSTART-[^\r\n]*+"
    if separator in ",;":
        cell = rf'(?:"(?:[^"\r\n]|"")*+"|[^"{separator}\t\r\n]*+)'
    elif separator == "\t":
        cell, others = r"[^\t\r\n]*+" if header else cell, rf"{others}|# [^\t\r\n]*+"
    row = rf"(?:{cell}{separator}){{{before}}}(?:{PLAIN_TAG})(?:{separator}{cell}){{{after}}}"
    return re.compile(rf"{re.escape(header)}(?:(?:{row}|{others})?\n)*+")


def read_small_files(files: Sequence[SmallFile], params: Params, tagged: bool) -> Corpus:
    runs = (list(run) for _, run in groupby(files, lambda file: file.shape))
    return concatenate([corpus for run in runs for corpus in _read_alike(run, params, tagged)])


def _read_alike(files: Sequence[SmallFile], params: Params, tagged: bool) -> list[Corpus]:
    if len(files) >= FEWEST_FILES:
        try:
            return [_read_together(files, params, tagged)]
        except TawnyError:
            pass  # The file at fault will now say so itself.
    return [read_rows(_rows(x), x.source, params, tagged) for x in files]


def _read_together(files: Sequence[SmallFile], params: Params, tagged: bool) -> Corpus:
    rows = _rows(files[0]._replace(text="".join(_MARK + x.text for x in files)))
    marks = np.cumsum([1, *(x.text.count("\n") + 1 for x in files)])  # their lines
    corpus = read_rows(rows, "", params, tagged, bases=marks)

    firsts = corpus.tokens["document"].to_numpy().searchsorted(np.arange(len(corpus.documents)))
    owners = marks.searchsorted(corpus.tokens["line"].to_numpy()[firsts]) - 1
    corpus = traced(corpus, [file.source for file in files], marks, owners)
    numbers = np.arange(len(owners)) - owners.searchsorted(owners)
    names = zip(corpus.documents["source"], numbers, strict=True)
    ids = pl.Series([f"{Path(source).name}#{n}" for source, n in names], dtype=pl.String)
    return replace(corpus, documents=corpus.documents.with_columns(id=ids))


def _rows(file: SmallFile) -> pl.DataFrame:
    return csv_rows(file.text, file.source) if file.form == "csv" else plain_rows(file.text)
