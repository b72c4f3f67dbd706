"""The inputs, and the models that several benchmarks need, each made once."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from processes import DVC, HERE, PYTHON, TAWNY, measure

CRFSUITE = HERE / "crfsuite.py"
LBFGS_ROUNDS = 100


@dataclass
class Workbench:
    folder: Path  # temporary
    data: Path
    text: Path | None
    wcluster: Path | None
    peer_clusters: int

    @property
    def train(self):
        return self.data / "eng.train"

    @property
    def dev(self):
        return self.data / "eng.testa"

    def repeated(self, times):
        """A column file of the three splits over and over, and its number of tokens."""
        once = b"".join(path.read_bytes() + b"\n" for path in sorted(self.data.glob("eng.t*")))
        with (path := self.folder / "repeated.conll").open("wb") as file:
            file.writelines([once] * times)
        rows = (line for line in once.splitlines() if not line.startswith(b"-DOCSTART-"))
        return path, times * sum(map(bool, rows))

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
        return self.first_run[0].with_name("full.tawny")
