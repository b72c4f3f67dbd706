"""Where the stages keep their files, and how each one starts."""

from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

from tawny.base.console import talking_to_user
from tawny.base.errors import TawnyError
from tawny.base.files import read_json
from tawny.base.params import Params
from tawny.base.validation import load_params

DEMO = Path("data/demo")
MODEL = Path("data/models/tagger.tawny")
REPORTS = Path("reports")
PLOTS = REPORTS / "plots"

# DVC deletes a stage's outputs before it runs, so they keep clear of names that users would pick.
WORK = Path("data/work")
MANIFESTS = WORK / "manifests"
ABOUT = MANIFESTS / "about.json"
CORPUS = WORK / "corpus"
TRAINING_TEXT = WORK / "training-text.parquet"
COUNTS = WORK / "counts"
CLUSTERS = WORK / "clusters"
CLASSES = WORK / "classes"
KNOWLEDGE = WORK / "knowledge"
NAMES = WORK / "names.parquet"
FEATURES = WORK / "features"
AGGREGATION = WORK / "aggregation.parquet"
STAGE_ONE = WORK / "stage-one"
FINAL = WORK / "final"
STAGE_ONE_PREDICTIONS = STAGE_ONE / "predictions.parquet"
FINAL_PREDICTIONS = FINAL / "predictions.parquet"
STAGE_ONE_MODEL = STAGE_ONE / "tagger.tawny"

# A project without the source has this file, and its stages depend on it instead.
VERSION = Path("tawny-version.txt")


def run(main: Callable[[Params], None]) -> None:
    with talking_to_user():
        if VERSION.exists() and VERSION.read_text().strip() != version("tawny"):
            raise TawnyError(
                f"tawny {version('tawny')} is installed, and {VERSION} names another version; "
                "write the installed one there, and the stages will run again"
            )
        main(load_params(Path("params.yaml")))


def feature_files(families: Iterable[str]) -> list[Path]:
    return [FEATURES / f"{family}.parquet" for family in families]


def listed_files(manifest: str, params: Params) -> dict[str, list[Path]]:
    """A manifest's groups of files, where they are now."""
    groups = read_json(MANIFESTS / f"{manifest}.json")
    return {
        name: [Path(params.data.dir) / file for file in files] for name, files in groups.items()
    }
