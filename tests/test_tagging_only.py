"""The tagging-only install, which is imitated by hiding every package that it lacks."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.projects import ROOT

LINES = (ROOT / "deploy/requirements.txt").read_text().splitlines()
LISTED = {line for line in LINES if not line.startswith("#")}
LEFT_OUT = "dvc jinja2 matplotlib mwparserfromhell packaging polars pooch pyarrow requests"


def test_the_list_is_in_step_with_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    whole = {*project["dependencies"], *project["optional-dependencies"]["serve"]}
    assert {line for line in whole if Requirement(line).name not in LEFT_OUT.split()} == LISTED


def installed_with(lines):
    for requirement in map(Requirement, lines):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield canonicalize_name(requirement.name)
            yield from installed_with(requires(requirement.name) or [])


@pytest.mark.slow
def test_it_tags_and_says_what_other_work_needs(tmp_path):
    installed = {"tawny", *installed_with(LISTED)}
    hidden = [
        module
        for module, names in packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, names))
    ]
    code = f"""if True:
        import runpy, sys
        sys.modules.update(dict.fromkeys({hidden}))
        runpy.run_path({str(ROOT / "tests/tagging_only.py")!r})
    """
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output.endswith("The tagging-only install works.\n")
