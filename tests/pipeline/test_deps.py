import ast

import pytest
from ruamel.yaml import YAML

from tawny.base.params import Params
from tests.projects import ROOT

STAGES = {
    name: stage
    for file in ("dvc.yaml", "study/dvc.yaml")
    for name, stage in YAML(typ="safe").load(ROOT / file)["stages"].items()
}


def imported_files(path, seen):
    seen.add(path)
    for node in ast.walk(ast.parse(path.read_bytes())):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            modules = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        for module in modules:
            for base in (ROOT, ROOT / "src"):
                file = base.joinpath(*module.split(".")).with_suffix(".py")
                if file.exists() and file not in seen:
                    imported_files(file, seen)
    return seen


@pytest.mark.parametrize("stage", STAGES)
def test_source_deps_are_what_the_stage_imports(stage):
    deps = [ROOT / dep for dep in STAGES[stage]["deps"] if dep.startswith(("src/", "pipeline/"))]
    files = imported_files(ROOT / f"pipeline/{stage}.py", set())
    assert [file for file in files if not any(map(file.is_relative_to, deps))] == []
    assert [dep for dep in deps if not any(file.is_relative_to(dep) for file in files)] == []


def test_every_setting_reruns_a_stage_that_computes():
    declared = {
        name
        for stage, definition in STAGES.items()
        for name in definition.get("params", [])
        if isinstance(name, str) and stage != "report"
    }
    for section, settings in Params().model_dump(exclude={"threads", "scheduler"}).items():
        for name in settings:
            # Downloads are checked by their hashes, so the mirror cannot change a result.
            assert {section, f"{section}.{name}"} & declared or name == "mirror"
