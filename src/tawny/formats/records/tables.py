"""The rows of a CSV, TSV or Parquet table as records."""

import ast
import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tawny.config.reading import ReadParams
from tawny.formats.records.dialects import TEXT_KEYS, TOKEN_KEYS
from tawny.formats.records.record import BadRecordError, Record
from tawny.io.errors import TawnyError, excerpt

PARQUET_START = b"PAR1"
MAX_CELL_CHARACTERS = 2**30
_HEADER_WITHIN = 6  # lines, since a title may stand above it
_SEPARATORS = "\t,;"
_LIST_CELL = re.compile(r"""[,;\t\n] *"? *\[\s*[\[({'"\d]""")
_EMPTY_LIST_LAST = re.compile(r'[,;\t] *"?\[\]"?(?:[\r\n]|\Z)')


def holds_lists(text: str, params: ReadParams) -> bool:
    """Whether this is a table with a document a row, and its spans or tags in one cell."""
    if "[" not in text or _find_header(text, params) is None:
        return False
    # Elsewhere than in the last cell or in most rows, [] may be a token.
    is_in_most_rows = 2 * text.count("[]") >= max(text.count("\n"), 1)
    return is_in_most_rows or bool(_LIST_CELL.search(text) or _EMPTY_LIST_LAST.search(text))


def has_text_column(start: str) -> bool:
    return _find_header(start, ReadParams(text_column="text")) is not None


def table_records(texts: Iterable[str], source: Path | str, params: ReadParams) -> Iterator[Record]:
    """The first of the `texts` must hold the header, and each must end at a line's end."""
    texts = iter(texts)
    start = next(texts, "")
    if not start.strip():
        return
    if not (found := _find_header(start, params)):
        wanted, header_line = params.text_column or "text", excerpt(start.splitlines()[0], 100)
        cause = f"no column is named {wanted} in {header_line}; name one with --text-column"
        raise TawnyError.at(source, 1, cause)
    above, separator = found
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = (line for text in chain([start], texts) for line in io.StringIO(text, newline=""))
    for _ in range(above):
        next(lines)
    # Quotes in TSV are often just text.
    is_quoted = separator != "\t" or _is_well_quoted(start)
    quoting: Any = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True)
    try:
        headings, number = _distinct(next(reader)), 0
        header = [_key(cell.strip(), params) for cell in headings]
    except csv.Error as error:
        raise TawnyError.at(source, above + 1, f"not valid CSV: {error}") from None
    while True:
        line, given = above + reader.line_num + 1, None
        try:
            cells = next(reader)
            if not "".join(cells).strip() and len(header) > 1:
                number += len(cells) > 1  # Later rows keep the numbers that a spreadsheet shows.
                continue
            value: Any = _row(header, cells, params)
            given = dict(zip(headings, chain(cells, repeat("")), strict=False))
        except StopIteration:
            return
        except csv.Error as error:
            value = BadRecordError(f"not valid CSV, up to line {above + reader.line_num}: {error}")
        except BadRecordError as error:
            value = error
        yield Record(line, value, str(number), given)
        number += 1


def parquet_records(data: bytes, source: Path | str) -> Iterator[Record]:
    """Integer tags get their names, where Hugging Face has stored those."""
    try:
        file, number = pq.ParquetFile(pa.BufferReader(data)), 0
        schema = file.schema_arrow
        names = _tag_names(schema.metadata or {})
        in_python = pa.schema([field.with_type(python_type(field.type)) for field in schema])
        for batch in file.iter_batches(1000):
            for row in batch.cast(in_python).to_pylist():
                named = {
                    key: [x.get(tag, tag) for tag in row[key] or []] for key, x in names.items()
                }
                yield Record(number + 1, row | named, str(number), row, schema)
                number += 1
    except (pa.ArrowException, OSError, ValueError, TypeError, KeyError, OverflowError) as error:
        raise TawnyError(f"{source}: not valid Parquet; is it cut short? ({error})") from None


def python_type(kind: Any) -> Any:
    """Python's times hold no nanoseconds, so those travel as text."""
    return pa.string() if pa.types.is_timestamp(kind) and kind.unit == "ns" else kind


def _distinct(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for heading in headings:
        seen[heading] += 1
        names.append(heading if seen[heading] == 1 else f"{heading}_{seen[heading]}")
    return names


def _tag_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    items = {
        key: kind[0] if isinstance(kind, list) else kind.get("feature", {})
        for key, kind in features.items()
    }
    return {key: dict(enumerate(item["names"])) for key, item in items.items() if "names" in item}


def _find_header(start: str, params: ReadParams) -> tuple[int, str] | None:
    """The number of lines above the header, and its separator."""
    chosen = params.text_column or params.token_column
    wanted = {str(chosen).lower()} if chosen else {*TEXT_KEYS, *TOKEN_KEYS, "annotator"}
    lines = io.StringIO(start[:100_000], newline="").readlines()[:_HEADER_WITHIN]
    for above, line in enumerate(lines):
        separator = max(_SEPARATORS, key=line.count) if re.search("[\t,;]", line) else ","
        if wanted & {cell.strip(' "\r\n').lower() for cell in line.split(separator)}:
            return above, separator
    return None


def _is_well_quoted(start: str) -> bool:
    """Whether each cell that opens with a quote closes with one, as a spreadsheet's would."""
    unquoted = re.sub(r'(?m)(?:^|(?<=\t))"(?:[^"\t]|"")*+(?:"(?=[\t\r\n]|\Z)|\Z)', "", start)
    return not re.search(r'(?m)(?:^|\t)"', unquoted)


def _key(heading: str, params: ReadParams) -> str:
    """Headings are known in any case."""
    known = (params.text_column, params.token_column, *TEXT_KEYS, *TOKEN_KEYS, "id")
    return next((str(key) for key in known if str(key).lower() == heading.lower()), heading)


def _row(header: list[str], cells: list[str], params: ReadParams) -> dict[str, Any]:
    if any(cells[len(header) :]):
        raise BadRecordError(
            f"{len(cells)} cells under {len(header)} headings; quote a text with a separator"
        )
    text_keys, row = (params.text_column,) if params.text_column else TEXT_KEYS, {}
    for key, cell in zip(header, chain(cells, repeat("")), strict=False):
        row[key] = cell if key in text_keys else _value(cell.strip())
    return row


def _value(cell: str) -> Any:
    """A list in JSON or as Python prints it, or else the cell as it is."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for parse in (json.loads, ast.literal_eval):
            try:
                value = parse(cell)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            # NumPy prints no commas, and Python would join its strings into one.
            is_fused = len(value) == 1 and re.search(r"""['"]\s+['"]""", cell)
            return cell if is_fused and isinstance(value[0], str) else value
    return cell
