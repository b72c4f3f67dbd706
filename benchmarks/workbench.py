"""The inputs, and the models that several benchmarks need, each made once."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from processes import DVC, HERE, PYTHON, TAWNY, measure
from xopen import xopen

CRFSUITE = HERE / "crfsuite.py"
LBFGS_ROUNDS = 100
TOKENS_PER_WORD = 1.16


@dataclass
class Workbench:
    folder: Path  # temporary
    data: Path
    few: Path | None
    text: Path | None
    wcluster: Path | None
    peer_clusters: int
    spacy: Path | None
    japanese: Path | None
    teacher: str | None
    model: Path | None

    @property
    def train(self):
        return self.data / "eng.train"

    @property
    def dev(self):
        return self.data / "eng.testa"

    def articles(self):
        """The documents of the Wikipedia text, none twice."""
        for path in sorted((self.data / "unlabeled/wikipedia").iterdir()):
            with xopen(path, encoding="utf-8") as lines:
                groups = groupby(lines, lambda line: bool(line.strip()))
                yield from ("".join(group) for has_text, group in groups if has_text)

    def texts(self, words):
        """A JSONL file of articles, with about this many words."""
        with (path := self.folder / f"texts-{words}.jsonl").open("w") as file:
            for article in self.articles():
                print(json.dumps({"text": article}), file=file)
                if (words := words - len(article.split())) <= 0:
                    break
        return path

    def texts_of(self, tokens):
        return self.texts(round(tokens / TOKENS_PER_WORD))

    def columns(self, tokens):
        """A column file of articles that the full model has labelled, and its number of tokens."""
        path = self.folder / f"columns-{tokens}.conll"
        if not path.exists():
            measure(TAWNY, "tag", self.full_model, self.texts_of(tokens), "-o", path)
        with path.open("rb") as lines:
            return path, sum(line.strip() != b"" and line[:5] != b"-DOCS" for line in lines)

    def project(self, data, name):
        measure(TAWNY, "init", self.folder / name, "--data", data)
        return self.folder / name

    @cached_property
    def peer_lbfgs(self):
        model = self.folder / "lbfgs.crfsuite"
        return model, measure(PYTHON, CRFSUITE, "train", self.train, model, "lbfgs", LBFGS_ROUNDS)

    @cached_property
    def local_model(self):
        measure(TAWNY, "train", self.train, "--preset", "local", "-o", self.folder / "local.tawny")
        return self.folder / "local.tawny"

    @cached_property
    def first_run(self):
        project = self.project(self.data, "project")
        cost = measure(DVC, "repro", folder=project, NUMBA_CACHE_DIR=self.folder / "kernels")
        shutil.copy(project / "data/models/tagger.tawny", self.folder / "full.tawny")
        return project, cost

    @property
    def full_model(self):
        return self.model or self.first_run[0].with_name("full.tawny")
