"""The `tawny suggest` command."""

from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from tawny.cli.options import NO_SETTINGS, NO_STEERING, Repeated, Settings, Steering
from tawny.cli.output import check_output
from tawny.cli.tagging_job import DEFAULT_TAGGING, Tagging, prepare_job, run_job
from tawny.io.console import log
from tawny.io.errors import TawnyError, no_excerpts
from tawny.io.files import STANDARD_STREAM, may_stall

if TYPE_CHECKING:
    from tawny.config.params import Params
    from tawny.corpus.tables import Corpus


def suggest(
    model: Path,
    /,
    *pool: Annotated[Path, Parameter(show_default=False)],
    count: Annotated[
        int, Parameter(name=["--count", "-n"], validator=validators.Number(gte=1))
    ] = 50,
    labelled: Repeated[Path] = (),
    options: Tagging = DEFAULT_TAGGING,
    steering: Steering = NO_STEERING,
    settings: Settings = NO_SETTINGS,
) -> None:
    """Pick the documents most worth labelling next, and tag them. The best comes first.

    Args:
        model: A model file, or english.
        pool: Files or folders, as tag takes them; standard input by default.
        count: How many documents to pick.
        labelled: Labelled data, whose texts are never picked. Repeatable.
    """
    paths = pool or (STANDARD_STREAM,)
    overrides = settings.overrides({"threads": options.threads or None})
    with no_excerpts(options.to == "redacted"):
        job, inputs = prepare_job(model, paths, "suggest", options, steering, overrides)
        from tawny.tagging import suggestions

        check_output(options.output, labelled)
        keys = {key for path in labelled for key in _labelled_hashes(path, job.params)}
        picks = suggestions.suggest(
            job.tagger.model, inputs.batches(paths), count, job.params, keys
        )
        if len(picks.documents) < count:
            hint = " With --split lines, each line of raw text is one." * (options.split == "none")
            log.warning("Distinct documents to pick from: only %d.%s", len(picks.documents), hint)
        run_job(job, inputs, [lambda _: picks], may_stall=False, output=options.output)


def _labelled_hashes(path: Path, params: "Params") -> set[int]:
    """Return the hashes of the texts of a labelled file or folder, less the unfinished ones."""
    from tawny.formats.reading import read_labelled
    from tawny.tagging.suggestions import text_hashes
    from tawny.training.label_checks import without_documents
    from tawny.training.unfinished import find_unfinished

    def finished(corpus: "Corpus") -> set[int]:
        return text_hashes(without_documents(corpus, find_unfinished(corpus, params)))

    if path == STANDARD_STREAM or may_stall([path]):  # A pipe can be read only once.
        return finished(read_labelled([path], params))
    flags = params.read.model_dump(exclude_defaults=True, exclude={"labels", "empty_texts"})
    hashes = finished(_read_with_fitting_flags(path, params, flags))
    # The pool's encoding may garble this file without any error, so the detected one counts too.
    if flags.pop("encoding", None):
        with suppress(TawnyError):
            hashes |= finished(_read_with_fitting_flags(path, params, flags))
    return hashes


def _read_with_fitting_flags(path: Path, params: "Params", flags: dict[str, Any]) -> "Corpus":
    """Read with as many of the reading flags as fit, since some may describe the pool alone."""
    from tawny.config.reading import ReadParams
    from tawny.formats.reading import read_labelled

    errors = []
    for size in range(len(flags), -1, -1):
        for subset in combinations(flags.items(), size):
            read = ReadParams(**dict(subset))
            try:
                return read_labelled([path], params.model_copy(update={"read": read}))
            except TawnyError as error:
                errors.append(error)
    raise errors[0]
