"""Where the stages keep their files, and how each one starts."""

from collections.abc import Callable
from pathlib import Path

from tawny.base.console import talking_to_user
from tawny.base.params import Params, load_params

DEMO = Path("data/demo")
MODEL = Path("data/models/tagger.tawny")
REPORTS = Path("reports")

# DVC deletes a stage's outputs before it runs, so they keep clear of names that users would pick.
WORK = Path("data/work")
MANIFESTS = WORK / "manifests"
CORPUS = WORK / "corpus"
TRAINING_TEXT = WORK / "training-text.txt"
COUNTS = WORK / "counts"
CLUSTERS = WORK / "clusters"
KNOWLEDGE = WORK / "knowledge"
FEATURES = WORK / "features"
AGGREGATION = WORK / "aggregation.parquet"
STAGE_ONE_MODEL = WORK / "stage-one.tawny"
STAGE_ONE_PREDICTIONS = WORK / "predictions/stage-one.parquet"
FINAL_PREDICTIONS = WORK / "predictions/final.parquet"


def run(main: Callable[[Params], None]) -> None:
    with talking_to_user():
        main(load_params(Path("params.yaml")))
