"""Each kind of work at one size and at ten times it."""

import shutil

from processes import DVC, PYTHON, TAWNY, heading, measure, row
from xopen import xopen

TIMES = 10


def scale(bench):
    heading("Scale", "Times the smaller's time")
    _costs(bench, 1)  # to compile
    small, large = _costs(bench, 1), _costs(bench, TIMES)
    for (name, cost), (larger, its_cost) in zip(small.items(), large.items(), strict=True):
        row(name, cost)
        row(larger, its_cost, ratio=its_cost.seconds / cost.seconds)


def _costs(bench, times):
    data, output = bench.folder / "data", ("-o", bench.folder / "output")
    for folder in (data, bench.folder / "scaled"):
        shutil.rmtree(folder, ignore_errors=True)
    (text := data / "unlabeled/text").parent.mkdir(parents=True)
    words = _one_line(bench.data / "unlabeled", text, TIMES // times)
    columns, tokens = bench.columns(times * 200_000)
    shutil.copy(columns, data / "train")
    shutil.copy(bench.dev, data / "dev")
    project = bench.project(data, "scaled")
    measure(DVC, "repro", "ingest", folder=project)
    costs = {f"`{x}`, {words:,} words": _stage(x, project) for x in ("count", "cluster", "classes")}
    shutil.copytree(bench.first_run[0] / "data/work/knowledge", project / "data/work/knowledge")
    for stage in ("base", "weak", "teach"):  # These have little to do, but later stages read them.
        _stage(stage, project)
    for stage in ("features", "stage_one", "aggregate", "stage_two"):
        costs[f"`{stage}`, {tokens:,} tokens"] = _stage(stage, project)
    costs[f"`tawny train`, {tokens:,} tokens"] = measure(TAWNY, "train", columns, *output)
    columns, tokens = bench.columns(times * 900_000)
    tag = TAWNY, "tag", bench.full_model, columns, "--to", "conll", *output
    return costs | {f"`tawny tag`, {tokens:,} tokens": measure(*tag)}


def _stage(name, project):
    return measure(PYTHON, "-m", f"pipeline.{name}", folder=project)


def _one_line(folder, target, step):
    """Write every `step`-th line of the folder's files as one line, and count the words."""
    words = 0
    with target.open("wb") as output:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            with xopen(path, "rb") as lines:
                for number, line in enumerate(lines):
                    if number % step == 0:
                        words += len(line.split())
                        output.write(line.rstrip() + b" ")
    return words
