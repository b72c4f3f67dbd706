"""What `tag` and `suggest` share: turning their flags into a job and its batches of input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from tawny.cli.options import Output, Steering, Threads, requested_threads
from tawny.cli.output import check_output, emit, is_terminal
from tawny.cli.redacting import NO_REDACTING, Redacting, emit_redacted
from tawny.config.choices import OutputFormat, Scheme
from tawny.english.shipped import resolve_model_path
from tawny.io.errors import TawnyError
from tawny.io.files import STANDARD_STREAM, is_stream, uncompressed_suffix
from tawny.runtime.threads import limit_library_threads, thread_count

if TYPE_CHECKING:
    from tawny.config.params import Params
    from tawny.formats.inputs import Batch, InputReader
    from tawny.tagger import Tagger
    from tawny.tagging.bulk import TaggingJob


@Parameter(name="*")
@dataclass(frozen=True)
class Tagging:
    """The flags for the input's documents, and for the output."""

    to: OutputFormat | None = None
    """The format to write. By default it follows the output's name; a terminal gets highlighted
    text, and all else jsonl."""
    split: Literal["none", "lines", "paragraphs"] = "none"
    "Make each line, or each run of lines between blank ones, a document."
    skip_bad: bool = False
    "List the records or texts that cannot be used, and go on."
    threads: Threads = 0
    output: Output = None


DEFAULT_TAGGING = Tagging()
_FORMAT_OF_SUFFIX: dict[str, OutputFormat] = {
    ".html": "html",
    ".conll": "conll",
    ".sgml": "muc",
    ".csv": "csv",
    ".parquet": "parquet",
}


def load_tagger(
    model: Path, command: str, steering: Steering, overrides: dict[str, Any]
) -> tuple["Tagger", "Params"]:
    """Open a model, and return it with its settings after the overrides."""
    from tawny.config.effects import apply_overrides
    from tawny.corpus.sentences import warn_if_no_sentence_rules

    tagger = steering.load(model)
    params = apply_overrides(tagger.model.params, overrides, command)
    if "text.language" in overrides:
        warn_if_no_sentence_rules(params.text.language)
    return tagger, params


def prepare_job(
    model: Path,
    paths: Sequence[Path],
    command: str,
    options: Tagging,
    steering: Steering,
    overrides: dict[str, Any],
    scheme: Scheme | None = None,
) -> tuple["TaggingJob", "InputReader"]:
    """Open the model, and return what to do with each batch, and the reader of the input."""
    threads, output, split = (
        thread_count(requested_threads(overrides)),
        options.output,
        options.split,
    )
    # Batches keep the cores busy, and polars' own threads would mostly get in their way.
    limit_library_threads(ceil(threads / 2))
    from tawny.formats.inputs import InputReader
    from tawny.tagging.bulk import TaggingJob

    check_output(output, [resolve_model_path(model), *steering.files, *paths])
    overrides = overrides | {"threads": threads}
    if is_raw := overrides.get("read.format") == "text":
        del overrides["read.format"]  # That setting names the formats of labelled files alone.
    tagger, params = load_tagger(model, command, steering, overrides)
    to = options.to or _FORMAT_OF_SUFFIX.get(uncompressed_suffix(output) if output else "")
    if overrides.get("decode.nbest", 1) > 1 and (to not in (None, "jsonl") or params.read.labels):
        raise TawnyError("--nbest works with --to jsonl, and without --label-map")
    shows_text = is_terminal(output) and params.decode.nbest == 1
    job = TaggingJob(
        tagger,
        params,
        to or ("terminal" if shows_text else "jsonl"),
        scheme or ("plain" if params.model.scheme == "plain" else "bio"),
        between="\n" if split == "paragraphs" else "",
    )
    last_column = max(tagger.model.extractor.input_columns, default=0)
    labels = tagger.model.types
    return job, InputReader(params, labels, split, is_raw, last_column, options.skip_bad)


def run_job(
    job: "TaggingJob",
    inputs: "InputReader",
    batches: Iterable["Batch"],
    may_stall: bool,
    output: Path | None,
    redacting: Redacting = NO_REDACTING,
) -> None:
    """Tag or redact the batches, which come from `inputs`, and write the result."""
    from tawny.formats.writing import join_batches
    from tawny.tagging.bulk import run_batches

    try:
        if job.form == "redacted":
            emit_redacted(job, inputs, batches, may_stall, output, redacting)
        else:
            pieces = join_batches(run_batches(job, batches, may_stall), job.form)
            emit(pieces, output, is_escaped=job.form == "terminal")
    except TawnyError as error:
        if output is None or output == STANDARD_STREAM or is_stream(output):
            raise
        raise TawnyError(f"{error}. {output} was not written") from None
