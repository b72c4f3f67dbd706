"""The output formats, by name."""

from collections.abc import Callable, Iterator

from tawny.corpus.tables import Corpus
from tawny.formats.columns import write_columns
from tawny.formats.jsonl import write_jsonl
from tawny.formats.muc import write_muc

WRITERS: dict[str, Callable[[Corpus], Iterator[str]]] = {
    "jsonl": write_jsonl,
    "conll": write_columns,
    "muc": write_muc,
}
