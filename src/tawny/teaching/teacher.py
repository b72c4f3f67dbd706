"""The step that fine-tunes a teacher, and returns the raw text with its labels."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tawny.config.params import Params
from tawny.corpus.partition import evenly_spaced_sample, has_separate_dev
from tawny.corpus.tables import DEV, NO_DOCUMENTS, TAUGHT, TRAIN, Corpus, span_table
from tawny.formats.in_memory import describe_source
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.knowledge.text_sample import sample_text
from tawny.model.model import Model
from tawny.runtime.arrays import Floats
from tawny.scoring.answer_keys import corpus_key
from tawny.scoring.counts import phrase_counts, scores_from_counts
from tawny.teaching.foreign_marks import without_foreign_marks
from tawny.teaching.labels import best_spans
from tawny.teaching.second_opinion import log_marginals, train_second_opinion
from tawny.teaching.targets import Targets
from tawny.training.steps import settle_layers
from tawny.training.weak_labels import without_labelled_text

if TYPE_CHECKING:
    from tawny.teaching.network import Network

SECOND_OPINION_SHARE = 0.3
# A student misses more entities than its labels do, so the labels lean towards recall.
RECALL_BIAS = 1.0
TOKENS_TO_CHECK = 5000
# A teacher whose F1 is this far below the quick CRF's is likely to do harm. The CRF knows its
# training data by heart, so more is allowed there.
MAX_SHORTFALL = {DEV: 5, TRAIN: 30}


def teach(unlabeled: list[Path], corpus: Corpus, params: Params) -> Corpus:
    """Return a sample of raw text with the labels of any teacher that the settings name.

    Args:
        unlabeled: Files of raw text.
        corpus: The true labels. The teacher learns from the training split alone, and labels no
            sentence that any split has.
        params: The settings, with the tokenisation of the training data.
    """
    if not (name := params.teacher.name):
        return NO_DOCUMENTS
    if not (find_spec("torch") and find_spec("transformers")):
        raise TawnyError("a teacher needs tawny's teacher extra: pip install torch transformers")
    raw, source = sample_text(unlabeled, params.teacher.tokens, params), describe_source(unlabeled)
    if raw.tokens.is_empty():
        raise TawnyError(f"{source}: there is no text for the teacher to label")
    raw = without_labelled_text(raw, corpus, source)
    params, training = settle_layers(params, corpus), corpus.select(corpus.in_split(TRAIN))
    targets = Targets.of(training, params.model.layer_count)
    crf = train_second_opinion(training, params)
    tokens, size = raw.as_tokens(crf.params.features.window), len(training.tokens)
    scores = SECOND_OPINION_SHARE * log_marginals(crf, tokens)

    from tawny.teaching.fine_tuning import fine_tuned, torch_session

    runs = params.teacher.run_count(size)
    for run in range(runs):
        log.info("Teacher %d of %d", run + 1, runs)
        seed = params.teacher.seed * runs + run
        with torch_session(params.threads, seed):
            network = fine_tuned(name, targets, params.teacher.step_count(size), seed)
            _check(network, crf, corpus, params)
            share = (1 - SECOND_OPINION_SHARE) / runs
            scores += share * network.predict(tokens, "Labelling the raw text")
    spans = best_spans(scores, targets.tagset, tokens, RECALL_BIAS)
    log.info("The teacher found %s entities in %s tokens.", f"{len(spans):,}", f"{tokens.size:,}")
    taught = replace(raw, spans=span_table(spans)).with_split(TAUGHT)
    return without_foreign_marks(taught, training)


def _check(network: "Network", crf: Model, corpus: Corpus, params: Params) -> None:
    """Score the teacher beside the quick CRF on a sample, and warn if it is much worse."""
    split = DEV if has_separate_dev(corpus) else TRAIN
    whole = corpus.select(corpus.in_split(split))
    in_sample = evenly_spaced_sample(whole.tokens, min(TOKENS_TO_CHECK / len(whole.tokens), 1))
    sample = whole.select(in_sample) if in_sample.any() else whole
    tokens = sample.as_tokens(crf.params.features.window)
    key = corpus_key(sample, params.score.synonyms, crf.types)

    def f1(scores: Floats) -> float:
        compared = key.compare(span_table(best_spans(scores, crf.tagset, tokens)))
        return scores_from_counts(phrase_counts(*compared.spans_with_documents()))["f1"]

    of_teacher = f1(network.predict(tokens, "Checking the teacher"))
    of_crf = f1(log_marginals(crf, tokens))
    figures = f"On {tokens.size:,} {split} tokens the teacher has F1 {of_teacher:.1f}"
    figures += f", and a quick CRF {of_crf:.1f}." if split == DEV else ", though it learnt them."
    if of_teacher < of_crf - MAX_SHORTFALL[split]:
        log.warning(
            "%s The model may be better without this teacher. Try more teacher.steps, or an "
            "encoder for this language.",
            figures,
        )
    elif split == DEV:
        log.info("%s", figures)
