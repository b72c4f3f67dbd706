"""Redacting a stream of batches, on several cores or machines."""

from dataclasses import dataclass

from tawny.config.params import Params
from tawny.corpus.redaction import Redaction
from tawny.corpus.retokenising import cut_given_tokens
from tawny.corpus.tokens import LocatedTokens
from tawny.formats.inputs import Batch
from tawny.formats.redacted_output import RedactedBatch
from tawny.io.errors import no_excerpts
from tawny.model.model import Model
from tawny.tagging.bulk import Job
from tawny.tagging.predict import locate_tokens
from tawny.tagging.redactor import Redactor


@dataclass(frozen=True)
class RedactionJob(Job[RedactedBatch]):
    """The job of redacting a batch."""

    numbered: bool

    def __call__(self, batch: Batch) -> RedactedBatch:
        """Return the batch's redacted texts and records."""
        with no_excerpts():
            corpus, model, given = batch(False), self.tagger.model, None
        if not corpus.documents["raw"].all():
            given = locate_tokens(model, cut_given_tokens(corpus, self.params.text), self.params)
        texts = corpus.documents["text"].to_list()
        redactions = self.with_model(_redact, texts, self.params, self.numbered, given)
        return RedactedBatch.of(corpus, redactions)


def _redact(
    model: Model, texts: list[str], params: Params, numbered: bool, given: LocatedTokens | None
) -> list[Redaction]:
    return Redactor(model, params).redact(texts, numbered, given)
