"""Active learning: choosing which documents of a pool to label next.

Documents are ranked by least-confidence uncertainty, summed over distinct words and divided by
length. A token's uncertainty is the probability that its likeliest tag is wrong, in the layer where
that is highest. A word counts for little once a document that has it is chosen.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
import regex

from tawny.config.params import Params
from tawny.corpus.building import Document
from tawny.corpus.retokenising import cut_given_tokens
from tawny.corpus.tables import Corpus, concatenate
from tawny.decoding.forward_backward.posterior import batch_marginals
from tawny.formats.inputs import Batch, build_batch
from tawny.formats.parts import TextDocuments
from tawny.model.model import Model
from tawny.runtime.threads import map_in_order

MIN_UNCERTAINTY = 0.02
OVERHEAD_TOKENS = 2  # This is added to each document's length, or headings would win.
SEEN_WORD_WEIGHT = 0.05  # A word keeps this share of its uncertainty once it is chosen.
SHORTLIST_FACTOR = 2  # This many times the wanted documents are kept until the pool ends.
_NOT_A_LETTER = regex.compile(r"[\s\p{P}]+")


class _Candidate(NamedTuple):
    row: int  # This is the document's row in its corpus.
    key: int  # This is the hash of its text.
    uncertainties: dict[str, float]  # Each word has its highest uncertainty.
    cost: int


def text_hash(text: str) -> int:
    """Return a hash that is equal for texts that differ only in case, spacing or punctuation."""
    return hash(_NOT_A_LETTER.sub("", text.lower(), concurrent=False) or text)


def text_hashes(labelled: Corpus) -> set[int]:
    """Return the hashes of a corpus's texts, and of each sentence that came as tokens."""
    sentences = labelled.documents.filter(~pl.col("raw"))["text"].str.split("\n").explode()
    return set(map(text_hash, [*labelled.documents["text"], *sentences.drop_nulls()]))


def pool_of_texts(batches: Iterable[Sequence[str]], params: Params) -> Iterator[Batch]:
    """Yield batches of texts as a pool, in which each text's id is its position."""
    numbers = itertools.count()
    for texts in batches:
        documents = [Document(str(next(numbers)), text) for text in texts]
        yield partial(build_batch, [TextDocuments(documents)], params.text)


def suggest(
    model: Model, pool: Iterable[Batch], count: int, params: Params, labelled: Collection[int] = ()
) -> Corpus:
    """Return the best `count` documents, best first. `labelled` has the hashes of texts to skip."""
    kept, shortlist = concatenate([]), list[_Candidate]()
    for batch, candidates in map_in_order(
        partial(_candidates, model, params), pool, params.threads
    ):
        rows = len(kept.documents)
        new = [
            item._replace(row=rows + item.row) for item in candidates if item.key not in labelled
        ]
        shortlist = _choose(shortlist + new, SHORTLIST_FACTOR * count)
        kept = concatenate([kept, batch]).take([item.row for item in shortlist])
        shortlist = [item._replace(row=row) for row, item in enumerate(shortlist)]
    return kept.take(range(min(count, len(shortlist))))


def _candidates(model: Model, params: Params, batch: Batch) -> tuple[Corpus, list[_Candidate]]:
    corpus = batch(True)
    pieces = cut_given_tokens(corpus, params.text)
    tokens = pieces.as_tokens(params.features.window, model.extractor.input_columns)
    uncertainty = np.zeros(tokens.size)
    for first, stop in model.batches(tokens):
        for layer in model.score(tokens.part(first, stop), params.decode):
            marginals = batch_marginals(layer.chain.lattice, layer.tokens.sentence_offsets)[1][:, 0]
            # Doubt between O and a latent type is none about the labels.
            outside = marginals[:, model.tagset.outside].sum(axis=1)
            likeliest = np.maximum(marginals.max(axis=1), outside)
            uncertainty[first:stop] = np.maximum(uncertainty[first:stop], 1 - likeliest)

    word = pl.col("text").str.to_lowercase().str.replace_all(r"\d+", "0")
    uncertain = pieces.tokens.with_columns(uncertainty=uncertainty).filter(
        pl.col("uncertainty") > MIN_UNCERTAINTY
    )
    uncertainties: dict[int, dict[str, float]] = defaultdict(dict)
    for row, text, value in uncertain.select("document", word, "uncertainty").iter_rows():
        uncertainties[row][text] = max(uncertainties[row].get(text, 0), value)
    lengths = np.bincount(pieces.tokens["document"], minlength=len(corpus.documents)).tolist()
    return corpus, [
        _Candidate(row, text_hash(text), uncertainties[row], length + OVERHEAD_TOKENS)
        for row, (text, length) in enumerate(zip(corpus.documents["text"], lengths, strict=True))
        if length
    ]


def _choose(candidates: Sequence[_Candidate], count: int) -> list[_Candidate]:
    """Choose by lazy greedy search: a score can only fall, so only the highest is recomputed."""
    seen_words: set[str] = set()

    def entry(number: int) -> tuple[float, int]:
        _, _, uncertainties, cost = candidates[number]
        total = sum(
            value * SEEN_WORD_WEIGHT if word in seen_words else value
            for word, value in uncertainties.items()
        )
        return -total / cost, number

    queue = sorted(map(entry, range(len(candidates))))
    chosen: dict[int, _Candidate] = {}
    while queue and len(chosen) < count:
        _, number = heapq.heappop(queue)
        if (candidate := candidates[number]).key in chosen:
            continue
        if queue and (updated := entry(number)) > queue[0]:
            heapq.heappush(queue, updated)
            continue
        chosen[candidate.key] = candidate
        seen_words.update(candidate.uncertainties)
    return list(chosen.values())
