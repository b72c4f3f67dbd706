"""The `tawny check` command."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tawny.cli.options import NO_SETTINGS, Json, Output, Settings
from tawny.cli.output import check_output, emit, printable
from tawny.config.choices import Scheme

_SINGULARS = {
    "documents": "document",
    "sentences": "sentence",
    "tokens": "token",
    "entities": "entity",
}


def check(
    files: list[Path],
    /,
    *,
    as_json: Json = False,
    scheme: Scheme | None = None,
    settings: Settings = NO_SETTINGS,
    output: Output = None,
) -> None:
    """Count what labelled data holds, show how its files are laid out, and list its problems.

    Args:
        files: Labelled files or folders, each taken as a split, or a data folder.
        scheme: plain reads each token's tag as its own span. Other schemes are detected.
    """
    from tawny.corpus import data_folder
    from tawny.corpus.conventions import learn_segmentation
    from tawny.corpus.layers import count_layers
    from tawny.corpus.tables import TRAIN, concatenate
    from tawny.formats import checking
    from tawny.formats.reading import corpus_files, read_labelled
    from tawny.training.label_checks import label_problems

    check_output(output, files)
    params = settings.params("check", scheme)
    if len(files) == 1 and data_folder.is_one_data_folder(files[0]):
        folder = data_folder.survey(files[0])
        groups = {split: paths for split, paths in folder.splits.items() if paths}
        groups |= {f"partial/{name}": paths for name, paths in folder.partial.items()}
        learnt_from = [name for name in groups if name == TRAIN or name not in folder.splits]
        groups |= {f"weak/{name}": paths for name, paths in folder.weak.items()}
    else:
        names = (
            path if path.is_dir() else next(iter(corpus_files([path])), path) for path in files
        )
        groups = {str(path): [path] for path in names}
        learnt_from = list(groups)
    parts = {
        name: read_labelled(paths, params, name.startswith("weak/"))
        for name, paths in groups.items()
    }
    problems = [note for name, part in parts.items() for note in label_problems(part, params, name)]
    training = concatenate([parts[name] for name in learnt_from or parts])
    text, _ = learn_segmentation(params.text, training, params.model.scheme == "plain")
    report = checking.check(parts, text, count_layers(training.spans), problems)
    lines = [json.dumps(report, indent=2, ensure_ascii=False)] if as_json else _describe(report)
    emit((line + "\n" for line in lines), output)


def _describe(report: dict[str, Any]) -> Iterator[str]:
    from tawny.formats.conll.columns import COLUMN_CHOICE
    from tawny.formats.layout import Layout
    from tawny.formats.tags import BARE_LABELS

    for name, part in report["parts"].items():
        counts = (f"{part[x]:,} {_SINGULARS[x] if part[x] == 1 else x}" for x in _SINGULARS)
        yield printable(f"{name}: {', '.join(counts)}")
        yield "  " + printable(", ".join(f"{label} {n:,}" for label, n in part["types"].items()))
    for fields in report["layouts"]:
        layout = Layout(*(fields[name] for name in Layout._fields))
        files = f"{fields['files']:,} file" + "s" * (fields["files"] > 1)
        yield printable(f"Layout of {files}: {', '.join(layout.describe())}")
    problems = defaultdict(list)
    for problem in report["problems"]:
        problems[problem["kind"]].append(problem)
    for kind, listed in problems.items():
        yield f"\n{kind}: {len(listed)}"
        shown = set()
        for problem in listed:
            # Thousands of files may share a layout, and then the first stands for them all.
            if kind in (COLUMN_CHOICE, BARE_LABELS) and problem["detail"] in shown:
                continue
            shown.add(problem["detail"])
            place = problem["source"] + (f", line {problem['line']}" if problem["line"] else "")
            yield "  " + printable(f"{place}: " * bool(place) + problem["detail"])
    if not problems:
        yield "No problems found."
