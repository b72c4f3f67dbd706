"""Files of records with tokens and tags, as one corpus."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tawny.config.params import Params
from tawny.corpus.tables import Corpus, Note, concatenate
from tawny.formats.pooling import PLAIN_TAG, traced
from tawny.formats.records.contents import TokenRecord, token_corpus
from tawny.formats.tags import named_tags
from tawny.io.errors import TawnyError
from tawny.runtime.arrays import groups_at


class TokenFile(NamedTuple):
    records: Sequence[TokenRecord]  # at least one
    source: str
    notes: Sequence[Note]
    unread: frozenset[str]  # as in Corpus


def read_token_files(files: Sequence[TokenFile], params: Params) -> Corpus:
    runs = groupby(files, lambda file: len(files) > 1 and _has_plain_tags(file, params))
    whole = concatenate(
        [x for is_plain, run in runs for x in _read_run(list(run), is_plain, params)]
    )
    return replace(
        whole,
        notes=(*(note for file in files for note in file.notes), *whole.notes),
        unread=frozenset(key for file in files for key in file.unread),
    )


def _has_plain_tags(file: TokenFile, params: Params) -> bool:
    tags = {tag for record in file.records for tag in record.tags}
    return all(re.fullmatch(PLAIN_TAG, tag) for tag in named_tags(tags, params))


def _read_run(files: Sequence[TokenFile], is_plain: bool, params: Params) -> list[Corpus]:
    if is_plain:
        with suppress(TawnyError):  # Any file at fault will then say so itself.
            return [_read_together(files, params)]
    return [token_corpus(x.records, x.source, params, tagged=True) for x in files]


def _read_together(files: Sequence[TokenFile], params: Params) -> Corpus:
    bases = np.cumsum([0, *(max(x.line for x in file.records) for file in files)])
    records = [
        record._replace(line=base + record.line)
        for file, base in zip(files, bases.tolist(), strict=False)
        for record in file.records
    ]
    owners = groups_at(np.cumsum([0, *(len(file.records) for file in files)]))
    corpus = token_corpus(records, "", params, tagged=True, bases=bases)
    return traced(corpus, [file.source for file in files], bases, owners)
