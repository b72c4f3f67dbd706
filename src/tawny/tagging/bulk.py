"""Tagging a stream of batches and formatting the results, on several cores or machines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Generic, Protocol

import polars as pl

from tawny.config.choices import Scheme
from tawny.config.params import Params
from tawny.corpus.given import PARTIAL_LABEL_COLUMNS
from tawny.corpus.tables import DOCUMENTS, span_table
from tawny.formats.inputs import Batch
from tawny.formats.layout import ReadOptions
from tawny.formats.reading import apply_label_map
from tawny.formats.table_writer import TableBatch
from tawny.formats.writing import WITH_CONFIDENCES, WITH_TOKENS, OutputForm, TextBatch, format_batch
from tawny.model.model import Model
from tawny.runtime.processes import CAN_FORK, Run, forked
from tawny.runtime.threads import Result, map_in_order, thread_count
from tawny.runtime.workers import map_on_workers
from tawny.tagging.predict import predict
from tawny.tagging.raw_texts import find_entities


class ModelHolder(Protocol):
    """An object such as a `Tagger`, which pickles so that a worker opens its model only once."""

    @property
    def model(self) -> Model:
        """The model, opened."""


@dataclass(frozen=True)
class Job(ABC, Generic[Result]):
    """The work to do on each batch, with all that a worker needs for it."""

    tagger: ModelHolder
    params: Params  # These take the place of the model's own settings.
    processes: Run | None = field(default=None, kw_only=True)  # They share the model.

    @abstractmethod
    def __call__(self, batch: Batch) -> Result:
        """Return the result for one batch."""

    def with_model(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(model, *arguments)`, from a forked process if the job has any."""
        if self.processes:
            return self.processes(function, *arguments)
        return function(self.tagger.model, *arguments)


@dataclass(frozen=True)
class TaggingJob(Job[TextBatch | TableBatch]):
    """The job of tagging a batch and formatting the result."""

    form: OutputForm
    scheme: Scheme
    between: str  # This follows each document in the formats that are plain text.

    def __call__(self, batch: Batch) -> TextBatch | TableBatch:
        """Return the batch with its predicted entities, in the output format."""
        needs_tokens = self.form in WITH_TOKENS or self.params.decode.nbest > 1
        model, corpus = self.tagger.model, batch(needs_tokens)
        confidence, nbest = self.form in WITH_CONFIDENCES, None
        if needs_tokens or not corpus.documents["raw"].all():
            predicted, nbest = predict(model, corpus, self.params, confidence)
        else:
            texts = corpus.documents["text"].to_list()
            found = self.with_model(find_entities, texts, self.params, confidence)
            corpus, predicted = found.in_corpus(corpus, model.types)
        spans = span_table(predicted).with_columns(predicted["confidence"])
        # Predictions cover the whole text, whatever the input's own labels left open.
        documents = corpus.documents.with_columns(
            pl.lit(None, DOCUMENTS[name]).alias(name) for name in PARTIAL_LABEL_COLUMNS
        )
        tagged = replace(corpus, documents=documents, spans=spans)
        tagged = apply_label_map(tagged, ReadOptions.from_params(self.params))
        return format_batch(tagged, self.form, self.scheme, self.between, nbest)


def run_batches(job: Job[Result], batches: Iterable[Batch], may_stall: bool) -> Iterator[Result]:
    """Yield the job's result for each batch, in order.

    Input that `may_stall` is not read ahead, or its writer could wait for ever for an answer.
    """
    threads, scheduler = thread_count(job.params.threads), job.params.scheduler
    if threads > 1 and not (scheduler or may_stall) and _is_safe_to_fork(job.tagger.model):
        return _run_with_processes(job, iter(batches), threads)
    return map_on_workers(job, batches, threads, scheduler, read_ahead=not may_stall)


def _is_safe_to_fork(model: Model) -> bool:
    """A user's sentence feature may call a library, such as torch, that hangs after a fork."""
    return CAN_FORK and all(x.mark.kind == "word" for x in model.extractor.user_features)


def _run_with_processes(job: Job[Result], batches: Iterator[Batch], count: int) -> Iterator[Result]:
    """Read and format on threads, and run the model in processes.

    About a quarter of the model's work holds the GIL, so on threads alone two cores are only about
    1.55 times as fast as one.
    """
    # The first batch loads the kernels for all the processes, and a short input has no other.
    yield from map(job, islice(batches, 1))
    if second := next(batches, None):
        with forked(job.tagger.model, count) as processes:
            params = job.params.model_copy(update={"threads": 1})
            job = replace(job, params=params, processes=processes)
            # With a spare thread, a batch is waiting whenever a process becomes free.
            yield from map_in_order(job, chain([second], batches), count + 1, ahead=2 * count)
