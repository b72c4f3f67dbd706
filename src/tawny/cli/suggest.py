from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from tawny.cli.options import (
    NO_SETTINGS,
    NO_STEERING,
    Repeated,
    Settings,
    Steering,
    check_output,
)
from tawny.cli.tagging_job import USUAL_TAGGING, Tagging, finish, prepare
from tawny.io.console import log
from tawny.io.files import STANDARD_STREAM


def suggest(
    model: Path,
    /,
    *pool: Annotated[Path, Parameter(show_default=False)],
    count: Annotated[
        int, Parameter(name=["--count", "-n"], validator=validators.Number(gte=1))
    ] = 50,
    labelled: Repeated[Path] = (),
    options: Tagging = USUAL_TAGGING,
    steering: Steering = NO_STEERING,
    settings: Settings = NO_SETTINGS,
) -> None:
    """Pick the documents most worth labelling next, and tag them. The best comes first.

    Args:
        model: A model file, or english.
        pool: Files or folders, as tag takes them; standard input by default.
        count: How many documents to pick.
        labelled: Labelled data, whose texts are passed over. Repeatable.
    """
    job, batches = prepare(model, pool or (STANDARD_STREAM,), options, steering, settings, {})
    from tawny.config.params import Params
    from tawny.formats.reading import read_labelled
    from tawny.tagging import suggestions

    check_output(options.output, labelled)
    done = suggestions.keys_of(read_labelled(labelled, Params()))
    picks = suggestions.suggest(job.tagger.model, batches, count, job.params, done)
    if len(picks.documents) < count:
        hint = (
            " With --split lines, each line of raw text is one." if options.split == "none" else ""
        )
        log.warning("Distinct documents to pick from: only %d.%s", len(picks.documents), hint)
    finish(job, [lambda: picks], may_stall=False, output=options.output)
