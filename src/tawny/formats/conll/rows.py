"""The lines of a column file or a spreadsheet's CSV, as a table of `line`, `row` and `cells`.

`indented` says whether the line started with a space, which may have been its token.
"""

import csv
import io
import re
from pathlib import Path

import polars as pl

from tawny.io.errors import TawnyError

_ALL_QUOTED = r'^\s*"[^\t\n]*"(?:\t"[^\t\n]*")+\n'
_SEPARATOR_LINE = re.compile(r"sep=[,;\t]\r?\n")


def plain_rows(text: str, first_line: int = 1) -> pl.DataFrame:
    """A line with a tab is split at tabs, so its tokens may hold spaces; any other at spaces."""
    whole = pl.Series("row", [text.replace("\r\n", "\n").replace("\r", "\n")])
    lines = whole.str.split("\n").explode()
    row = lines.str.strip_chars_end().str.strip_chars_start(" \ufeff")
    # Most files need few of the steps, and a search of the whole text is quick.
    untidy = whole.str.contains(r"  | \t|\t ").item()
    if "\t" in text:
        tidy = row.str.replace_all(r" *\t *", "\t") if untidy else row
        spaced = ~row.str.contains("\t", literal=True)
        tidy = tidy.clone().scatter(
            spaced.arg_true(), row.filter(spaced).str.replace_all(" +", "\t")
        )
        cells = _unquoted(tidy.str.split("\t"), ~spaced, whole)
    else:
        cells = (row.str.replace_all("  +", " ") if untidy else row).str.split(" ")
    columns = {"row": row, "cells": cells, "indented": lines.str.starts_with(" ")}
    return pl.DataFrame(columns).with_row_index("line", offset=first_line)


def _unquoted(cells: pl.Series, tabbed: pl.Series, whole: pl.Series) -> pl.Series:
    """A spreadsheet quotes a cell with a quote or a separator in it. Other quotes are tokens."""
    all_quoted, cell = whole.str.contains(_ALL_QUOTED).item(), pl.element()
    if not (all_quoted or whole.str.contains(r'"[^\t\n]*(?:""|[,;])[^\t\n]*"').item()):
        return cells
    quoted = cell.str.contains(
        '^".*"$' if all_quoted else '^"(?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*"$'
    )
    inner = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    return cells.list.eval(pl.when(quoted).then(inner).otherwise(cell)).zip_with(tabbed, cells)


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
            if reader.line_num > line:
                raise csv.Error("a quoted cell runs past the end of the line")
            rows.append("\n".join(map(str.strip, found)).rstrip("\n"))
            line += 1
    except csv.Error as error:
        raise TawnyError.at(
            source, line, f'not valid CSV: {error}; write a " token as """"'
        ) from None
    joined = pl.Series(rows, dtype=pl.String)
    columns = {"row": joined.str.replace_all("\n", "\t"), "cells": joined.str.split("\n")}
    return pl.DataFrame(columns).with_columns(indented=False).with_row_index("line", offset=1)
