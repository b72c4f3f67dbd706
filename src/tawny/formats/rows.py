"""The lines of a column file or a spreadsheet's CSV, as a table of `line`, `row` and `cells`."""

import csv
import io
import re
from pathlib import Path

import polars as pl

from tawny.base.errors import TawnyError

_ALL_QUOTED = re.compile(r'\s*"[^\t\n]*"(?:\t"[^\t\n]*")+\r?\n')
_SEPARATOR_LINE = re.compile(r"sep=[,;\t]\r?\n")


def plain_rows(text: str) -> pl.DataFrame:
    """A line with a tab is split at tabs, so its tokens may hold spaces; any other at spaces."""
    row, cell = pl.col("row"), pl.element()
    # A spreadsheet quotes a cell that has a quote or a separator in it. Other quotes are tokens.
    quoted = cell.str.contains('^"(?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*"$')
    unquoted = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    tabbed = row.str.replace_all(r" *\t *", "\t").str.split("\t")
    if _ALL_QUOTED.match(text):
        quoted = cell.str.contains('^".*"$')
    if '\t"' in text or '"\t' in text:
        tabbed = tabbed.list.eval(pl.when(quoted).then(unquoted).otherwise(cell))
    cells = pl.when(row.str.contains("\t")).then(tabbed).otherwise(row.str.extract_all("[^ ]+"))
    return (
        pl.DataFrame({"row": text.replace("\r\n", "\n").replace("\r", "\n").split("\n")})
        .with_row_index("line", offset=1)
        .with_columns(row.str.strip_chars_end().str.strip_chars_start(" \ufeff"))
        .with_columns(cells=cells)
    )


def csv_rows(text: str, source: Path | str) -> pl.DataFrame:
    """The separator is whichever of , ; and tab most of the first lines have."""
    skipped = _SEPARATOR_LINE.match(text)
    text = "\n" + text[skipped.end() :] if skipped else text
    sample = text[:20_000].splitlines()
    separator = max(",;\t", key=lambda mark: sum(mark in line for line in sample))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows, line = [], 1
    try:
        for found in reader:
            cells = [cell.strip() for cell in found]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line:
                raise csv.Error("a quoted cell runs past the end of the line")
            rows.append((line, "\t".join(cells), cells))
            line += 1
    except csv.Error as error:
        raise TawnyError.at(
            source, line, f'not valid CSV: {error}; write a " token as """"'
        ) from None
    schema = pl.Schema({"line": pl.UInt32(), "row": pl.String(), "cells": pl.List(pl.String())})
    return pl.DataFrame(rows, schema, orient="row")
