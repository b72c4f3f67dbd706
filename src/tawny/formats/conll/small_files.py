"""Many small column files, read as one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.config.params import Params
from tawny.corpus.tables import Corpus, concatenate
from tawny.formats.conll.columns import read_rows
from tawny.formats.conll.rows import plain_rows
from tawny.formats.pooling import PLAIN_TAG, traced
from tawny.io.errors import TawnyError

MOST_CHARACTERS = 100_000
FEWEST_FILES = 20
_MARK = "-DOCSTART-\n"
_FIRST_ROW = re.compile(r"(?m)^(?!-DOCSTART-)\S.*")


class SmallFile(NamedTuple):
    """Its every row has the same cells and ends in a tag, so that it raises no question."""

    text: str
    source: str
    layout: tuple[str, int]  # the separator, and how many a row has

    @classmethod
    def of(cls, text: str, source: str, params: Params) -> "SmallFile | None":
        if len(text) > MOST_CHARACTERS or params.read.format not in ("auto", "conll"):
            return None
        if source.endswith((".csv", ".json", ".jsonl")) or not (first := _FIRST_ROW.search(text)):
            return None
        separator = "\t" if "\t" in first[0] else " "
        layout = separator, first[0].count(separator)
        text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
        return cls(text, source, layout) if _plain(*layout).fullmatch(text) else None


@cache
def _plain(separator: str, count: int) -> re.Pattern[str]:
    row = rf"(?:\S++{separator}){{{count}}}(?:{PLAIN_TAG})" if count else "(?!)"
    return re.compile(rf"(?:(?:{row}|-DOCSTART-[^\r\n]*+)?\n)*+")


def read_small_files(files: Sequence[SmallFile], params: Params, tagged: bool) -> Corpus:
    runs = (list(run) for _, run in groupby(files, lambda file: file.layout))
    return concatenate([corpus for run in runs for corpus in _read_alike(run, params, tagged)])


def _read_alike(files: Sequence[SmallFile], params: Params, tagged: bool) -> list[Corpus]:
    if len(files) >= FEWEST_FILES:
        try:
            return [_read_together(files, params, tagged)]
        except TawnyError:
            pass  # The file at fault will now say so itself.
    return [read_rows(plain_rows(x.text), x.source, params, tagged) for x in files]


def _read_together(files: Sequence[SmallFile], params: Params, tagged: bool) -> Corpus:
    rows = plain_rows("".join(_MARK + x.text for x in files))
    marks = np.cumsum([1, *(x.text.count("\n") + 1 for x in files)])  # their lines
    corpus = read_rows(rows, "", params, tagged, bases=marks)

    firsts = corpus.tokens["document"].to_numpy().searchsorted(np.arange(len(corpus.documents)))
    owners = marks.searchsorted(corpus.tokens["line"].to_numpy()[firsts]) - 1
    corpus = traced(corpus, [file.source for file in files], marks, owners)
    numbers = np.arange(len(owners)) - owners.searchsorted(owners)
    names = zip(corpus.documents["source"], numbers, strict=True)
    ids = pl.Series([f"{Path(source).name}#{n}" for source, n in names], dtype=pl.String)
    return replace(corpus, documents=corpus.documents.with_columns(id=ids))
