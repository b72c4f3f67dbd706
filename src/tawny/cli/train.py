"""The `tawny train` command."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from tawny.cli.options import (
    NEW_FILE,
    NO_SETTINGS,
    Code,
    Repeated,
    Settings,
    Threads,
    requested_threads,
)
from tawny.cli.output import check_output
from tawny.config.choices import ModelKind, Scheme
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.runtime.threads import limit_library_threads


def train(
    *files: Annotated[Path, Parameter(show_default=False)],
    output: Annotated[Path, NEW_FILE, Parameter(name=["--output", "-o"])],
    dev: Repeated[Path] = (),
    partial: Repeated[Path] = (),
    weak: Repeated[Path] = (),
    lists: Repeated[Path] = (),
    new_names: Annotated[Path | None, NEW_FILE] = None,
    teacher: str | None = None,
    base: Path | None = None,
    knowledge: Repeated[Path] = (),
    unlabeled: Repeated[Path] = (),
    clusters: Repeated[Path] = (),
    gazetteers: Repeated[Path] = (),
    template: Path | None = None,
    code: Code = (),
    rules: Path | None = None,
    ignore_case: bool = False,
    preset: Literal["full", "local"] = "full",
    model: ModelKind | None = None,
    scheme: Scheme | None = None,
    verbose: bool = False,
    settings: Settings = NO_SETTINGS,
    threads: Threads = 0,
) -> None:
    """Train a tagger without DVC.

    Args:
        files: Labelled files or folders.
        output: The model file to write.
        dev: Labelled data for reporting F1, tuning the recall bias and calibrating confidences.
        partial: Data that is labelled for only some types. A type that it never uses is treated as
            unknown there, and not as O. Repeatable.
        weak: Labels from a program, such as a language model. They count for less than true
            labels, and are never scored. Repeatable.
        lists: A folder of lists of names, each named for its type, as in Disease.txt. They label
            the --unlabeled text, so no labelled file is needed.
        new_names: A file to write the names to that the lists lack, most confident first.
        teacher: A Hugging Face encoder or its folder, such as FacebookAI/roberta-base. It is
            fine-tuned, and labels the unlabeled text to learn from. Needs the teacher extra.
        base: A model to start from, english or none. With little data whose types match, the
            default is english, if that helps out of fold.
        knowledge: A knowledge file, a model, english or none. Repeatable. The full preset's
            default is english.
        unlabeled: Raw text for more clusters and vectors, for a teacher, or for an HMM's EM.
            Repeatable: each file or folder is a corpus, with a Brown tree of its own.
        clusters: A Brown cluster file, in the paths format. Repeatable.
        gazetteers: A folder of lists, with a phrase a line.
        template: A CRF++ template file, in place of the local features.
        code: A Python file or folder with features of your own. Repeatable.
        rules: A file of rules, as tag takes them, to save in the model.
        ignore_case: Those rules match in any case.
        preset: full is the two-stage system; local is one stage on local features.
        model: The kind of model; crf by default.
        scheme: The tag scheme to learn; bilou by default, and plain for POS tags.
        verbose: Show each round's objective, and its F1 on dev.
    """
    if not (files or partial or weak or lists):
        raise TawnyError("there is nothing to learn from; name labelled files, --weak or --lists")
    if verbose:
        log.setLevel(logging.DEBUG)
    flags = {"model.kind": model, "model.scheme": scheme, "threads": threads or None}
    overrides = settings.overrides(flags)
    limit_library_threads(requested_threads(overrides))
    from tawny import trainer
    from tawny.model.knowledge_file import resolve_knowledge_paths

    inputs = [*files, *dev, *partial, *unlabeled, *clusters, *gazetteers, *code, template, rules]
    inputs += [*weak, *lists, *resolve_knowledge_paths(filter(None, [base, *knowledge]))]
    check_output(output, inputs)
    if new_names:
        check_output(new_names, inputs)
        if new_names.resolve() == output.resolve():
            raise TawnyError(f"{output}: the model and the new names need a file each")
    trainer.train(
        files,
        dev=dev,
        partial=partial,
        weak=weak,
        teacher=teacher,
        lists=lists,
        new_names=new_names,
        base=base,
        knowledge=knowledge or None,
        unlabeled=unlabeled,
        clusters=clusters,
        gazetteers=gazetteers,
        template=template,
        code=code,
        rules=rules,
        ignore_case=ignore_case,
        preset=preset,
        settings=overrides,
    ).save(output)
    log.info("Saved %s", output)
