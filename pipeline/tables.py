"""Loading what earlier stages wrote, in the forms that the library's steps take."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from pipeline import stage
from pipeline.manifests import PARTIAL, listed_files, load_text_params
from tawny.config.features import STAGE_ONE_FAMILIES
from tawny.config.models import DecodeParams
from tawny.config.params import Params
from tawny.corpus.tables import Corpus, concatenate
from tawny.english.shipped import ENGLISH, ENGLISH_FILE
from tawny.features.extractor import Extractor
from tawny.features.user_code import load_code, with_switches
from tawny.features.user_feature import UserFeature
from tawny.io.files import read_json
from tawny.knowledge.clusterings import Clusterings
from tawny.knowledge.lookup import Knowledge
from tawny.model.archive import unpack_knowledge
from tawny.model.model import extractor_for
from tawny.model.rule_files import Rule
from tawny.training import steps
from tawny.training.base.model import Base, BaseChoice, open_base
from tawny.training.inputs import TrainingInputs


@cache
def load_user_features() -> list[UserFeature]:
    """Return the features in the project's `features/`, including any that are switched off."""
    return load_code(stage.CODE)


def feature_files(extractor: Extractor) -> dict[str, Path]:
    """Return the table of each of stage one's families."""
    families = [*STAGE_ONE_FAMILIES, *(feature.name for feature in extractor.user_features)]
    return {family: stage.FEATURES / f"{family}.parquet" for family in families}


def load_inputs(params: Params) -> TrainingInputs:
    """Return the data folder's files, as the survey listed them."""
    labelled = listed_files("labelled", params)
    shipped = [ENGLISH_FILE] if params.data.knowledge == ENGLISH else []
    bases = [ENGLISH_FILE] if params.data.base == ENGLISH else listed_files("base", params)["all"]
    return TrainingInputs(
        splits={name: files for name, files in labelled.items() if not name.startswith(PARTIAL)},
        partial=[files for name, files in labelled.items() if name.startswith(PARTIAL)],
        weak=list(listed_files("weak", params).values()),
        lists=listed_files("lists", params)["all"],
        unlabeled=listed_files("unlabeled", params),
        clusters={name: path for name, (path,) in listed_files("clusters", params).items()},
        gazetteers=listed_files("gazetteers", params)["all"],
        knowledge=[*listed_files("knowledge", params)["all"], *shipped],
        base=next(iter(bases), None),
        template=read_json(stage.MANIFESTS / "template.json"),
        rules=[Rule(*rule) for rule in read_json(stage.MANIFESTS / "rules.json")],
    )


def save_corpus(corpus: Corpus, folder: Path, params: Params) -> None:
    """Save a corpus with its sources relative to the data folder, which may then be moved."""
    source = pl.col("source").str.strip_prefix(f"{Path(params.data.dir)}{os.sep}")
    documents = corpus.documents.with_columns(source.str.replace_all(os.sep, "/", literal=True))
    replace(corpus, documents=documents).save(folder)


def load_base(inputs: TrainingInputs) -> Base | None:
    """Return the model that the `base` stage chose to start from, if any."""
    if (record := read_json(stage.BASE)) is None:
        return None
    path = inputs.base or ENGLISH_FILE
    return Base(path, open_base(path), BaseChoice(**record["choice"]))


def load_clusterings(inputs: TrainingInputs) -> Clusterings:
    """Return the Brown trees, the ready-made paths files and the word classes."""
    return Clusterings.load(stage.CLUSTERS, inputs.clusters, stage.CLASSES)


def load_knowledge() -> Knowledge:
    """Return the knowledge that the features look words up in."""
    return unpack_knowledge(stage.PACKED_KNOWLEDGE.read_bytes())


def load_weak() -> Corpus:
    """Return the weak labels, followed by any teacher's."""
    return concatenate([Corpus.load(stage.WEAK), Corpus.load(stage.TAUGHT)])


def load_job(
    params: Params, knowledge: Knowledge, records_dev_f1: bool = True
) -> steps.TrainingJob:
    """Return what the stages that train start from."""
    # Without the decoder's settings, a change to those reruns no training.
    params = params.model_copy(update={"decode": DecodeParams()})
    params = with_switches(params, load_user_features())
    corpus = Corpus.load(stage.CORPUS)
    params = steps.settle_params(params, corpus, load_text_params(), knowledge)
    extractor = extractor_for(knowledge, params, load_user_features())
    inputs = load_inputs(params)
    unlabeled, base = inputs.unlabeled_files, load_base(inputs)
    return steps.TrainingJob(
        corpus, extractor, params, unlabeled, records_dev_f1, load_weak(), base
    )
