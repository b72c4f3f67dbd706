"""Small files are read as one, since a table costs more than a small file's rows do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tawny.corpus.plain_forms import well_formed
from tawny.corpus.tables import Corpus
from tawny.runtime.arrays import Ints

# A tag of either kind is read alike, whatever others of that kind stand beside it.
PREFIXED_TAG, BARE_TAG = r"O|[BIELSU]-[\w./:-]++", r"[A-Z]{2,}+|O"
TAG_KINDS = (PREFIXED_TAG, BARE_TAG)
# Line n of file f is read as bases[f] + n.
ONE_FILE = np.zeros(1, np.int64)


def share_a_kind(kinds: Iterable[set[str]]) -> bool:
    """Whether one of TAG_KINDS fits every file, given those that fit each."""
    return bool(set(TAG_KINDS).intersection(*kinds))


def traced(corpus: Corpus, sources: Sequence[str], bases: Ints, owners: Ints) -> Corpus:
    """With each file's own name and lines. `owners` has each document's file."""
    lines = corpus.tokens["line"].to_numpy()
    names = pl.Series(list(map(well_formed, sources)), dtype=pl.String)
    noted = bases.searchsorted([note.line for note in corpus.notes]) - 1
    return replace(
        corpus,
        documents=corpus.documents.with_columns(source=names[owners]),
        tokens=corpus.tokens.with_columns(line=lines - bases[bases.searchsorted(lines) - 1]),
        notes=tuple(
            note._replace(source=sources[n], line=int(note.line - bases[n]))
            for note, n in zip(corpus.notes, noted, strict=True)
        ),
    )
