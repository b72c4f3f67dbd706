"""Scoring a file of predictions against labelled data."""

from collections.abc import Iterable
from pathlib import Path

from tawny.config.params import Params
from tawny.corpus.tables import select_spans
from tawny.formats.in_memory import Source, describe_source
from tawny.formats.reading import (
    UNUSED,
    LabelledCorpus,
    read_labelled,
    report_notes,
    unused_label_note,
)
from tawny.formats.tags import BARE_LABELS
from tawny.io.errors import TawnyError
from tawny.runtime.arrays import Bools, run_offsets
from tawny.scoring.alignment import align
from tawny.scoring.comparison import Comparison, apply_synonyms
from tawny.scoring.measures import accuracy
from tawny.training.label_checks import report_unfinished


def compare_files(
    gold_file: Path, predicted_file: Path, params: Params
) -> tuple[Comparison, float]:
    """Return the comparison, and the accuracy of BIO tags, or of types if gold has bare labels."""
    predicted = read_labelled([predicted_file], params)
    # A type in the label map is reported as unused only if both files lack it.
    predicted_types = [x for x in params.read.labels if unused_label_note(x) not in predicted.notes]
    gold, is_unfinished = read_gold([gold_file], params, predicted_types)
    report_notes(note for note in predicted.notes if note.kind != UNUSED)
    tokens, _, gold_spans, spans = align(gold, predicted, (gold_file, predicted_file))
    is_scored = ~is_unfinished[tokens["document"]]
    tokens, gold_spans = tokens.filter(is_scored), select_spans(gold_spans, is_scored)
    spans = select_spans(spans, is_scored)
    spans = apply_synonyms(spans, params.score.synonyms, set(gold.spans["label"]))
    sentence_offsets = run_offsets(tokens["sentence"].to_numpy())
    comparison = Comparison.of(tokens, sentence_offsets, gold_spans, spans)
    is_bare = any(note.kind == BARE_LABELS for note in gold.notes)
    return comparison, accuracy(comparison, "io" if is_bare else "bio")


def read_gold(
    source: Source, params: Params, predicted_types: Iterable[str]
) -> tuple[LabelledCorpus, Bools]:
    """Return the labelled data, and a mask of its unfinished documents.

    The label map may rename any of the `predicted_types`, even if the labelled data lacks it.
    """
    gold = read_labelled(source, params)
    false_alarms = {unused_label_note(label) for label in predicted_types}
    report_notes(note for note in gold.notes if note not in false_alarms)
    is_unfinished = report_unfinished(gold, params, describe_source(source))
    if is_unfinished[gold.tokens["document"]].all():
        raise TawnyError(f"{describe_source(source)}: there is nothing to score")
    return gold, is_unfinished
