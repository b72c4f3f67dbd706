"""The `tawny knowledge` command."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from cyclopts import Parameter, validators

from tawny import __version__
from tawny.cli.options import (
    NEW_FILE,
    Repeated,
    Scheduler,
    Threads,
    combine_overrides,
    requested_threads,
)
from tawny.cli.output import check_output
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.files import write_bytes
from tawny.runtime.threads import limit_library_threads


def knowledge(
    *text: Annotated[Path, Parameter(show_default=False)],
    output: Annotated[Path, NEW_FILE, Parameter(name=["--output", "-o"])],
    vectors: Repeated[Path] = (),
    wikipedia: str | None = None,
    megabytes: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 200,
    mirror: str | None = None,
    encoding: str | None = None,
    assignments: Annotated[Repeated[str], Parameter(name="--set")] = (),
    threads: Threads = 0,
    scheduler: Scheduler = None,
) -> None:
    """Build clusters, classes, spellings and vectors once, for `train --knowledge` and projects.

    Args:
        text: Raw text, plain or compressed. Each file or folder is a corpus.
        output: The knowledge file to write.
        vectors: Pretrained vectors, in the text format of word2vec, GloVe or fastText. Repeatable.
        wikipedia: Fetch the text of this language's Wikipedia, such as sw or de.
        megabytes: How much of that text to take at most.
        mirror: An address to fetch it from, in place of Wikimedia's.
        encoding: The encoding of the text, if it is not UTF-8.
        assignments: KEY=VALUE, for a key of params.yaml under brown, classes or text.
    """
    flags = {
        "data.unlabeled_encoding": encoding,
        "threads": threads or None,
        "scheduler": scheduler,
    }
    overrides = combine_overrides(flags, assignments)
    limit_library_threads(requested_threads(overrides))
    from tawny.config.effects import apply_overrides
    from tawny.config.params import Params
    from tawny.corpus.data_folder import name_corpora
    from tawny.knowledge.recipe import build_knowledge
    from tawny.model.knowledge_file import pack_knowledge
    from tawny.model.provenance import WIKIPEDIA_LICENCE, describe_sources

    if not (text or vectors or wikipedia):
        raise TawnyError("there is nothing to learn from; name some text, --vectors or --wikipedia")
    command = "knowledge" if text or wikipedia else "knowledge without text"
    params = apply_overrides(Params(), overrides, command)
    if wikipedia and params.data.unlabeled_encoding != "utf-8":
        raise TawnyError("Wikipedia is in UTF-8, so build text in another encoding by itself")
    check_output(output, [*text, *vectors])
    corpora = name_corpora(text)
    text_files = [path for paths in corpora.values() for path in paths]
    sources = describe_sources("unlabeled text", text_files) + describe_sources("vectors", vectors)
    with TemporaryDirectory() as folder:
        if wikipedia:
            from tawny.knowledge.wikipedia import fetch_wikipedia

            fetch_wikipedia(wikipedia, megabytes, mirror, fetched := Path(folder, "text"))
            corpora.setdefault(f"wikipedia-{wikipedia}", []).append(fetched)
            (entry,) = describe_sources("unlabeled text", [fetched])
            sources.append(entry | {"name": f"wikipedia-{wikipedia}"} | WIKIPEDIA_LICENCE)
        tables = build_knowledge(corpora, vectors, params)
    if tables.clusters.is_empty():
        raise TawnyError("there is too little text: no word occurs often enough to be clustered")
    provenance = {"tawny_version": __version__, "knowledge": sources}
    write_bytes(output, pack_knowledge(tables.indexed(), provenance=provenance))
    log.info("Saved %s, which knows %s words", output, f"{len(tables.clusters):,}")
