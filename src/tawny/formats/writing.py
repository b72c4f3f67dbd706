"""The output formats, by name."""

from collections.abc import Iterable, Iterator
from typing import Literal

from tawny.base.params import Scheme
from tawny.corpus.tables import Corpus
from tawny.formats.columns import write_columns
from tawny.formats.highlighted import PAGE_END, PAGE_START, write_highlighted
from tawny.formats.jsonl import write_jsonl
from tawny.formats.muc import write_muc


def write(
    batches: Iterable[Corpus], form: Literal["jsonl", "conll", "muc", "html"], scheme: Scheme
) -> Iterator[str]:
    """A piece of text for each batch."""
    if form == "html":
        yield PAGE_START
    writers = {"jsonl": write_jsonl, "muc": write_muc, "html": write_highlighted}
    for batch in batches:
        yield "".join(write_columns(batch, scheme) if form == "conll" else writers[form](batch))
    if form == "html":
        yield PAGE_END
