"""Accepting labelled data as the Python API takes it: as paths, or as the records themselves."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tawny.formats.records.record import BadRecordError, Record
from tawny.io.errors import TawnyError
from tawny.io.files import files_under

Paths = str | Path | Sequence[str | Path]
LabelledData = Paths | Iterable[Any]


class InMemoryRecords(list[Record]):
    """Records that come from no file. A record's line is its number, counted from 1."""


Source = Sequence[Path] | InMemoryRecords


def describe_source(source: Source) -> str:
    """Return a few words that name the data in a message."""
    if isinstance(source, InMemoryRecords):
        return "the documents"
    return ", ".join(map(str, source[:3])) or "no files"


def as_paths(paths: Paths) -> list[Path]:
    """Return one path, or several, as a list."""
    if isinstance(paths, Mapping):
        raise TawnyError("this takes the paths of files, and was given a dictionary")
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))


def list_files(paths: Paths) -> list[Path]:
    """Return the files among the paths, and those in the folders among them."""
    return [file for path in as_paths(paths) for file in files_under(path)]


def as_source(data: LabelledData) -> Source:
    """Return paths as a list of them, and any other data as records."""
    items = [data] if isinstance(data, str | os.PathLike) else list(_rows(data))
    if all(isinstance(item, str | os.PathLike) for item in items):
        return list(map(Path, items))
    return InMemoryRecords(Record(n + 1, _as_json(item), str(n)) for n, item in enumerate(items))


def _rows(data: Any) -> Iterator[Any]:
    if hasattr(data, "lazy"):  # polars
        return data.lazy().collect().iter_rows(named=True)
    if hasattr(data, "itertuples"):  # pandas
        return iter(data.to_dict("records"))
    return iter([data] if isinstance(data, dict) else data)


def _as_json(item: Any) -> Any:
    """Return an item as a JSON file would have it, so that the same reader serves."""
    try:
        return json.loads(json.dumps(item, default=_plain), parse_constant=lambda _: None)
    except (TypeError, ValueError, RecursionError) as error:
        return BadRecordError(f"it cannot be read as a record: {error}")


def _plain(value: Any) -> Any:
    """Convert an Entity, a NumPy value or a spaCy Doc to what JSON can hold."""
    method = next((name for name in ("to_dict", "tolist", "to_json") if hasattr(value, name)), None)
    return getattr(value, method)() if method else str(value)
