"""A file's tags, in whichever scheme it uses, as spans."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from tawny.base.arrays import Ints, distinct
from tawny.base.console import log
from tawny.base.errors import TawnyError, excerpt
from tawny.base.params import Scheme
from tawny.corpus.schemes import Tagset, read_spans

PREFIXED = r"^[BIMELSU]-\S"
UNTYPED = "ENTITY"


def spans_of_tags(
    tags: pl.Series, lines: pl.Series, sentence_offsets: Ints, source: Path | str
) -> pl.DataFrame:
    written, codes = distinct(tags)
    names = _with_prefixes(written.to_list())
    for code, name in enumerate(names):
        if name is None:
            cause = (
                f"{excerpt(written[code])} is not a tag; expected the letter O or one like B-PER"
            )
            raise TawnyError.at(source, lines[int(np.argmax(codes == code))], cause)
    known = [name for name in names if name is not None]
    spans = read_spans(known, codes, sentence_offsets)

    def irregular(scheme: Scheme) -> Ints:
        tagset = Tagset.of(spans, scheme)
        expected = np.array([tag[0] for tag in tagset.tags])[tagset.encode(spans, sentence_offsets)]
        found = np.array([name[0].replace("M", "I") for name in known])[codes]
        return np.flatnonzero(expected != found)

    schemes: tuple[Scheme, ...] = ("bio", "iob1", "bioes", "bilou")
    scheme, repairs = min(((s, irregular(s)) for s in schemes), key=lambda pair: len(pair[1]))
    if len(repairs):
        log.warning(
            "%s, line %d: the first of %d tags that break the %s scheme; read as conlleval would",
            *(source, lines[int(repairs[0])], len(repairs), scheme.upper()),
        )
    return spans


def _with_prefixes(tags: list[str]) -> list[str | None]:
    """Each tag as O or PREFIX-type, or None if it cannot be a tag among these."""
    if set(tags) <= set("BIOESLU") and {"B", "I"} & set(tags):
        return [tag if tag == "O" else f"{tag}-{UNTYPED}" for tag in tags]
    if any(re.match("(?i)[BI][-_]", tag) for tag in tags) or all(map(_is_standard, tags)):
        return [tag if _is_standard(tag) else None for tag in tags]
    # Bare labels are IO. A number or a small o among them is a slip, or a code without its name.
    return [
        tag if tag == "O" else None if tag == "o" or tag.isdecimal() else f"I-{tag}" for tag in tags
    ]


def _is_standard(tag: str) -> bool:
    return tag == "O" or bool(re.match(PREFIXED, tag))
