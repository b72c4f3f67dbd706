from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tawny.cli.options import (
    NO_SETTINGS,
    NO_STEERING,
    Scheduler,
    Settings,
    Steering,
)
from tawny.cli.tagging_job import USUAL_TAGGING, Tagging, finish, prepare
from tawny.config.choices import Decoder, Scheme
from tawny.io.files import STANDARD_STREAM, may_stall


def tag(
    model: Path,
    /,
    *files: Annotated[Path, Parameter(show_default=False)],
    options: Tagging = USUAL_TAGGING,
    scheme: Scheme | None = None,
    decoder: Decoder | None = None,
    beam: int | None = None,
    nbest: int | None = None,
    steering: Steering = NO_STEERING,
    settings: Settings = NO_SETTINGS,
    scheduler: Scheduler = None,
) -> None:
    """Find the entities in raw text, in the rows of a table, or in the tokens of a labelled file.

    Args:
        model: A model file, or english for the one that ships with tawny.
        files: Files or folders; standard input, which is -, by default.
        scheme: The tag scheme of --to conll. It is bio, or plain for a model of plain labels.
        decoder: The decoder, in place of the model's own.
        beam: The width of the beam.
        nbest: Also give each sentence's n best readings, in JSONL. This uses the beam.
    """
    paths = files or (STANDARD_STREAM,)
    flags = {
        "decode.decoder": decoder or ("beam" if nbest or beam else None),
        "decode.beam": beam or (max(nbest, 10) if nbest else None),
        "decode.nbest": 1 if nbest is None and decoder not in (None, "beam") else nbest,
        "scheduler": scheduler,
    }
    job, batches = prepare(model, paths, options, steering, settings, flags, scheme)
    finish(job, batches, may_stall(paths), options.output)
