"""Files in any supported format, which is known from their content, as a corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from tawny.base.files import read_text
from tawny.base.params import TextParams
from tawny.corpus.building import Document, from_texts
from tawny.corpus.tables import Corpus, concatenate
from tawny.formats.columns import looks_like_columns, read_columns
from tawny.formats.muc import looks_like_muc, read_muc

Format = Literal["text", "conll", "muc"]


def read_labelled(paths: Sequence[Path], params: TextParams) -> Corpus:
    corpora = []
    for path in paths:
        text = read_text(path)
        corpora.append(parse(text, "muc" if looks_like_muc(text) else "conll", path, params))
    return concatenate(corpora)


def detect_format(text: str) -> Format:
    return "muc" if looks_like_muc(text) else "conll" if looks_like_columns(text) else "text"


def parse(text: str, form: Format, source: Path | str, params: TextParams) -> Corpus:
    if form == "muc":
        return read_muc(text, source, params)
    if form == "conll":
        return read_columns(text, source)
    return from_texts([Document("0", text)], params)
