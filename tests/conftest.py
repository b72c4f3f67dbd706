import os

# Kernels do not check their indices unless told to. This must come before Numba is imported.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest
from hypothesis import settings

from tests.projects import Project
from tests.samples import write_folder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A project on invented data whose pipeline has run. Tests must not change it."""
    root = tmp_path_factory.mktemp("finished")
    project = Project.create(root / "project", write_folder(root / "folder"))
    project.repro()
    return project
