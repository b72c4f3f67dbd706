"""Weak labels, from a program or from lists of names, made fit to be learnt beside true ones.

They are kept apart from the corpus of splits, so nothing that scores or calibrates can see them.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from tawny.config.params import Params
from tawny.corpus.building import UNKNOWN_LABEL, move_unknown_spans
from tawny.corpus.duplicates import repeated_sentences
from tawny.corpus.partial_labels import is_fully_labelled, mark_partial
from tawny.corpus.retokenising import cut_at_spans, cut_given_tokens, retokenise
from tawny.corpus.tables import (
    DEV,
    LISTS,
    NO_DOCUMENTS,
    TRAIN,
    WEAK,
    Corpus,
    concatenate,
    distinct_spans,
    span_table,
)
from tawny.corpus.type_names import match_types
from tawny.formats.in_memory import Source, describe_source
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.knowledge.lookup import Knowledge
from tawny.knowledge.text_sample import sample_text
from tawny.training.agreement import check_agreement
from tawny.training.bootstrapping import find_names
from tawny.training.inputs import TrainingInputs
from tawny.training.name_lists import match_lists, note_matches, read_lists
from tawny.training.new_names import NO_NAMES, rank_new_names
from tawny.training.rare_words import doubtful_rare_words
from tawny.training.splits import read_source


class WeakLabels(NamedTuple):
    """All of a run's weak labels, and the names that it found beyond any lists."""

    corpus: Corpus
    new_names: pl.DataFrame


def gather_weak_labels(
    inputs: TrainingInputs, corpus: Corpus, knowledge: Knowledge, params: Params
) -> WeakLabels:
    """Read each program's labels, and label the raw text from any lists of names.

    Args:
        inputs: The weak labels' sources, the lists and the raw text.
        corpus: The true labels of every split.
        knowledge: What the features of the models that find new names look words up in.
        params: The settings, with the tokenisation of the training data.
    """
    weak, new_names = read_weak_labels(inputs.weak, corpus, params), NO_NAMES
    if inputs.lists:
        listed, new_names = _label_from_lists(inputs, corpus, weak, knowledge, params)
        weak = concatenate([weak, listed])
    # A source that has every type is fully labelled, which is quicker to learn from.
    types = {*_training_split(corpus).spans["label"], *weak.spans["label"]}
    if inputs.has_weak_labels:
        _warn_of_unlearnt_types(corpus, types, params)
    labelled_for = pl.when(pl.col("labelled_for").list.len() < len(types)).then("labelled_for")
    return WeakLabels(replace(weak, documents=weak.documents.with_columns(labelled_for)), new_names)


def read_weak_labels(sources: Sequence[Source], corpus: Corpus, params: Params) -> Corpus:
    """Return the sources as one corpus, in which each is labelled for just the types it has."""
    weak = NO_DOCUMENTS
    for source in sources:
        name = describe_source(source)
        part = _tokenise(read_source(source, params, is_weak=True), params)
        part = _with_true_types(part, corpus, weak, params, name)
        part = without_labelled_text(part, corpus, name)
        check_agreement(part, _training_split(corpus), params, name)
        weak = concatenate([weak, part])
    return weak.with_split(WEAK)


def _label_from_lists(
    inputs: TrainingInputs, corpus: Corpus, weak: Corpus, knowledge: Knowledge, params: Params
) -> WeakLabels:
    lists = read_lists(inputs.lists)
    lists = lists.with_columns(pl.col("label").replace(params.read.labels)).filter(
        pl.col("label") != "O"
    )
    text = sample_text(inputs.unlabeled_files, params.train.list_tokens, params)
    name = describe_source(inputs.unlabeled_files)
    if text.tokens.is_empty():
        raise TawnyError(f"{name}: there is no text to find the lists' names in")
    text = without_labelled_text(text, corpus, name).with_split(LISTS)
    matched = replace(text, spans=match_lists(lists, text, params))
    if matched.spans.is_empty():
        raise TawnyError(f"{name}: no name of the lists is in this text")
    note_matches(lists, matched)
    matched = _with_true_types(matched, corpus, weak, params, describe_source(inputs.lists))
    spans = find_names(matched, _training_split(corpus), knowledge, params)
    new_names = rank_new_names(spans, text, lists, params)
    counts = f"{len(new_names):,}", f"{new_names['mentions'].sum():,}"
    log.info("Found %s names that the lists lack, with %s mentions.", *counts)
    first = np.flatnonzero(doubtful_rare_words(text.tokens, spans))
    unknown = pl.DataFrame({"first": first, "stop": first + 1, "label": UNKNOWN_LABEL})
    spans = span_table(pl.concat([spans.drop("confidence"), unknown]))
    return WeakLabels(move_unknown_spans(replace(matched, spans=spans))[0], new_names)


def without_labelled_text(weak: Corpus, corpus: Corpus, name: str) -> Corpus:
    """Drop the sentences that any split has, which would contradict its labels or leak its text."""
    is_repeated = repeated_sentences(weak, corpus)
    if is_repeated.all():
        raise TawnyError(f"{name}: all its text has true labels already; give other text")
    if is_repeated.any():
        count = weak.tokens["sentence"].filter(is_repeated).n_unique()
        log.info("%s: sentences that have true labels too are left out: %d.", name, count)
    return weak.select(~is_repeated)


def _tokenise(weak: Corpus, params: Params) -> Corpus:
    """Split the text as tagging would. A span that then cuts a token leaves that token unknown."""
    weak = retokenise(weak, params.text)
    # A subword model often marks a piece of a word, which says little of where the name ends.
    weak = _as_unknown(weak, pl.col("lead") + pl.col("trail") > 0)
    return cut_given_tokens(cut_at_spans(weak), params.text)


def _with_true_types(
    weak: Corpus, corpus: Corpus, earlier: Corpus, params: Params, name: str
) -> Corpus:
    """Name the types as the true or the `earlier` weak labels do, and mark the others unknown."""
    training = _training_split(corpus)
    types = sorted({*training.spans["label"], *earlier.spans["label"]})
    names = [label for label, _ in Counter(weak.spans["label"]).most_common()]
    if not names:
        raise TawnyError(f"{name}: weak labels with no entity say nothing of any type")
    # Complete labels fix the model's types. Partial ones leave room for more.
    for label in [] if is_fully_labelled(training).any() else names:
        if match_types([label], types, params)[label] is None:
            # Spelt otherwise than in the dev split, a type would score 0 there.
            types.append(match_types([label], _dev_types(corpus), params)[label] or label)
    matched = match_types(names, types, params)
    foreign = [label for label, match in matched.items() if match is None]
    remedy = f"the true labels have {', '.join(types)}, and --label-map renames a type"
    if len(foreign) == len(matched):
        raise TawnyError(f"{name}: none of its types ({', '.join(foreign)}) is learnt; {remedy}")
    if foreign:
        # Such a type may be another name for a true one, so its spans are not learnt as O.
        log.warning("%s: spans of %s are taken as unknown; %s.", name, ", ".join(foreign), remedy)
        weak = _as_unknown(weak, pl.col("label").is_in(foreign))
    label = pl.col("label").replace({old: new for old, new in matched.items() if new})
    weak = replace(weak, spans=span_table(distinct_spans(weak.spans.with_columns(label))))
    if missing := sorted(set(types) - set(matched.values())):
        log.info(
            "%s: nothing is labelled %s, so any word there may have that type.",
            name,
            ", ".join(missing),
        )
    return mark_partial(weak)


def _warn_of_unlearnt_types(corpus: Corpus, types: Collection[str], params: Params) -> None:
    matched = match_types(_dev_types(corpus), types, params)
    if unlearnt := [label for label, match in matched.items() if match is None]:
        log.warning(
            "Only the dev split has %s, so those count as misses. The model learns %s, and "
            "--label-map renames a type.",
            ", ".join(unlearnt),
            ", ".join(sorted(types)),
        )


def _dev_types(corpus: Corpus) -> set[str]:
    return set(corpus.select(corpus.in_split(DEV)).spans["label"])


def _training_split(corpus: Corpus) -> Corpus:
    return corpus.select(corpus.in_split(TRAIN))


def _as_unknown(weak: Corpus, condition: pl.Expr) -> Corpus:
    label = pl.when(condition).then(pl.lit(UNKNOWN_LABEL)).otherwise("label")
    return move_unknown_spans(replace(weak, spans=weak.spans.with_columns(label=label)))[0]
