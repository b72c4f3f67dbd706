"""Training in one call, without DVC. `training/steps.py` has the steps that it takes."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from tawny.config.effects import apply_overrides, check_against_data
from tawny.config.features import local_preset
from tawny.config.params import Params
from tawny.corpus.data_folder import (
    is_data_folder,
    is_readme,
    muc7_splits,
    name_clusterings,
    name_corpora,
)
from tawny.corpus.partition import has_separate_dev, is_cross_validated
from tawny.corpus.tables import DEV, TEST, TRAIN, concatenate
from tawny.english.shipped import ENGLISH, resolve_model_path
from tawny.evaluation.cross_validation import UNTAUGHT_NOTE, train_dev_folds
from tawny.evaluation.split_predictions import assign_models, predict_splits
from tawny.features.crfpp import parse_template
from tawny.features.user_code import Code, load_code, with_switches
from tawny.features.user_feature import UserFeature
from tawny.formats.in_memory import (
    InMemoryRecords,
    LabelledData,
    Paths,
    Source,
    as_paths,
    as_source,
    list_files,
)
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.text import read_text
from tawny.model.archive import Bundle, pack
from tawny.model.knowledge_file import resolve_knowledge_paths
from tawny.model.model import extractor_for
from tawny.model.rule_files import RuleSource, check_column_order, load_rules
from tawny.model.stage import Stage
from tawny.runtime.forks import require_working_polars
from tawny.tagger import Tagger
from tawny.teaching.teacher import teach
from tawny.training import steps
from tawny.training.base.trial import choose_base
from tawny.training.inputs import TrainingInputs
from tawny.training.new_names import write_new_names
from tawny.training.provenance import describe_training, score_dev
from tawny.training.splits import read_splits
from tawny.training.summary import UNSCORED, note_licences, note_training_data
from tawny.training.weak_labels import gather_weak_labels


def train(
    files: LabelledData = (),
    *,
    dev: LabelledData = (),
    partial: LabelledData = (),
    weak: LabelledData = (),
    lists: Paths = (),
    new_names: str | Path | None = None,
    teacher: str | Path | None = None,
    base: str | Path | None = None,
    knowledge: Paths | None = None,
    unlabeled: Paths = (),
    clusters: Paths = (),
    gazetteers: Paths = (),
    template: str | Path | None = None,
    code: Code = (),
    rules: RuleSource | None = None,
    ignore_case: bool = False,
    preset: Literal["full", "local"] = "full",
    settings: Mapping[str, Any] | None = None,
) -> Tagger:
    """Train a tagger. Each kind of input is a path, or a list of paths.

    Args:
        files: Labelled files or folders, in any supported format. Or the documents themselves:
            records as in those formats, pairs of a text and its entities, or a data frame.
        dev: Labelled data for reporting F1, tuning the recall bias and calibrating confidences.
            Without it, the setting `data.dev_share` holds out a part of the training data.
        partial: Paths or lists of documents that are labelled for only some types. A type that one
            of them never uses is treated as unknown there, and not as O.
        weak: Labels from a program, such as a language model: paths, documents, or a list of
            documents for each program. They count for less than true labels, and are never scored.
        lists: Lists of names, or folders of them. Each file has a name on each line, and is named
            for its type, as in `Disease.txt`. They label the `unlabeled` text, so with them, as
            with `weak`, no `files` are needed. The model keeps them as gazetteers.
        new_names: A file to write the names to that the lists lack, most confident first.
        teacher: A Hugging Face encoder, such as `FacebookAI/roberta-base`, or its folder. It is
            fine-tuned on the labels, and then labels the `unlabeled` text for the model to learn
            from. This needs the `teacher` extra, which the model does not.
        base: A model file to start from, or `english` or `none`. Training begins with its weights
            for the types that both have, and keeps near them. With little data whose types match,
            the default is `english`, if that helps out of fold.
        knowledge: Knowledge files, model files, or the name `english` or `none`. The `full`
            preset's default is `english`, and the `local` preset's is `none`.
        unlabeled: Files of raw text for more clusters, classes and vectors, for a teacher, or for
            an HMM's EM. Each file or folder is a corpus, with a Brown tree of its own.
        clusters: Brown cluster files, as `tawny cluster` and wcluster write them.
        gazetteers: Lists of names, with a phrase a line, or folders of them.
        template: A CRF++ template file, in place of the local features.
        code: Your own features: Python files or folders of them, or the functions themselves,
            which `word_feature` or `sentence_feature` has marked. Each has the switch
            `features.NAME`. The model does not hold them, so `Tagger.load` needs them too.
        rules: Rules to save in the model, as `Tagger.load` takes them. They apply wherever it is
            loaded, but not to the dev scores.
        ignore_case: Whether those rules match in any case.
        preset: `full` is the two-stage system. `local` is one stage on local features, and on any
            knowledge, clusters or gazetteers given.
        settings: Values for dotted keys of `params.yaml`, as in `{"train.epochs": 20}`. One that
            would have no effect is refused.

    Returns:
        The tagger, which `Tagger.save` writes to a file.

    Raises:
        TawnyError: The data or the settings cannot be used.
        OSError: A file cannot be read.
    """
    if preset not in ("full", "local"):
        raise TawnyError(f"there is no preset {preset!r}; there are full and local")
    if isinstance(base, Tagger):
        raise TawnyError("base takes a model's file, which Tagger.save writes")
    if ignore_case and not rules:
        raise TawnyError("--ignore-case works with --rules")
    require_working_polars()
    list_paths = [path for path in list_files(lists) if not is_readme(path)]
    if lists and not list_paths:
        raise TawnyError(f"{as_paths(lists)[0]}: it has no list of names, such as Disease.txt")
    if new_names and not lists:
        raise TawnyError("--new-names works with --lists")
    settings = dict(settings or {})
    template = _given_once("features.template", template, settings)
    knowledge = _given_once("data.knowledge", knowledge, settings)
    if teacher is not None:
        settings["teacher.name"] = str(_given_once("teacher.name", teacher, settings, "teacher"))
    base_path = _resolve_base(_given_once("data.base", base, settings))
    if base is not None and base_path is None:
        settings["data.base"] = str(base)
    if knowledge is None:
        knowledge = ENGLISH if preset == "full" else ()
    user_features = load_code(code)
    if code and not user_features:
        raise TawnyError(
            "the code has no function with @tawny.word_feature or @tawny.sentence_feature"
        )
    splits = {TRAIN: _training_source(files)}
    if dev_source := as_source(dev):
        splits[DEV] = dev_source
    inputs = TrainingInputs(
        splits,
        partial=_partial_sources(partial),
        weak=_weak_sources(weak),
        lists=list_paths,
        unlabeled=name_corpora(as_paths(unlabeled)),
        clusters=name_clusterings(list_files(clusters)),
        gazetteers=list_files(gazetteers),
        knowledge=resolve_knowledge_paths(as_paths(knowledge)),
        base=base_path,
        template=parse_template(read_text(Path(template)), template) if template else [],
        rules=load_rules(rules or {}, ignore_case),
    )
    implied = local_preset(_families_given(inputs)) if preset == "local" else {}
    if template:
        implied |= {"features.template": str(template), "features.local": False}
        settings.pop("features.template", None)
    params = apply_overrides(with_switches(Params(), user_features), implied | settings, "train")
    if any(params.features.user_switches.values()) and not params.model.traits.uses_features:
        raise TawnyError("the hmm emits words alone; code works with crf, maxent and perceptron")
    return _take_steps(inputs, user_features, params, settings, new_names)


def _take_steps(
    inputs: TrainingInputs,
    user_features: Sequence[UserFeature],
    params: Params,
    overrides: Mapping[str, Any],
    new_names: str | Path | None,
) -> Tagger:
    started = time.monotonic()
    inputs.check(params)
    hold_out_dev = "data.dev_share" in overrides
    corpus, text = read_splits(inputs, params, hold_out_dev=hold_out_dev)
    check_column_order(inputs.rules, corpus.spans["label"].unique().to_list())
    params = steps.settle_text(params, text)
    if DEV in inputs.splits and is_cross_validated(corpus):
        log.warning("The dev data is the training data, so its score says nothing of new text.")
    base = choose_base(corpus, inputs, steps.settle_layers(params, corpus), user_features)
    check_against_data(overrides, params, steps.training_facts(corpus, inputs, params, base))
    taught = teach(inputs.unlabeled_files, corpus, params)
    clusterings = steps.cluster_text(corpus, inputs, params)
    knowledge = steps.assemble_knowledge(clusterings, inputs, params, base)
    weak, found_names = gather_weak_labels(inputs, corpus, knowledge, params)
    weak = concatenate([weak, taught])
    params = steps.settle_params(params, corpus, text, knowledge)
    extractor = extractor_for(knowledge, params, user_features)
    steps.note_feature_coverage(corpus, weak, extractor, params)
    is_verbose = log.isEnabledFor(logging.DEBUG)
    job = steps.TrainingJob(
        corpus, extractor, params, inputs.unlabeled_files, is_verbose, weak, base
    )
    trained = steps.train_stages_with_logs(job)
    stages = [stage for result in trained for stage in result.stages]
    if log.isEnabledFor(logging.INFO):
        note_training_data(corpus, weak, params.model.layer_count, time.monotonic() - started)
    scores = None
    # The scores of a dev split that repeats the training data are only shown, and not stored.
    if has_separate_dev(corpus) or (DEV in corpus.splits and log.isEnabledFor(logging.INFO)):
        scores = _dev_scores(job, stages, train_dev_folds(job) if hold_out_dev else [])
        log.info("Dev: F1 %(f1).2f, precision %(precision).2f, recall %(recall).2f", scores)
        if params.teacher.name and hold_out_dev and is_cross_validated(corpus):
            log.info(UNTAUGHT_NOTE)
    elif not inputs.has_true_labels:
        log.warning(UNSCORED)
    if new_names:
        write_new_names(Path(new_names), found_names)
    provenance = describe_training(job, inputs, knowledge, trained[-1].log, scores)
    note_licences(provenance)
    bundle = Bundle(params, knowledge, stages)
    archive = pack(bundle, extractor.user_features, provenance, inputs.rules)
    return Tagger(archive, user_features=extractor.user_features)


def _given_once(key: str, argument: Any, settings: Mapping[str, Any], flag: str = "") -> Any:
    """Return an input that either an argument or a setting can name."""
    if argument is not None and key in settings:
        raise TawnyError(f"give either {key} or --{flag or key.split('.')[1]}, and not both")
    return str(settings[key] or "") if key in settings else argument


def _resolve_base(name: str | Path | None) -> Path | None:
    """Return the file of a base that was asked for. `auto` and `none` name none."""
    if name is None or (str(name) in ("auto", "none") and not Path(name).is_file()):
        return None
    return resolve_model_path(name)


def _families_given(inputs: TrainingInputs) -> list[str]:
    """Return the feature families that the local preset adds, because their input was given."""
    is_given = {
        "cluster": inputs.knowledge or inputs.unlabeled or inputs.clusters,
        "classes": inputs.knowledge,
        "vectors": inputs.knowledge,
        "gazetteer": inputs.gazetteers or inputs.lists,
    }
    return [family for family, given in is_given.items() if given]


def _partial_sources(partial: LabelledData) -> list[Source]:
    """Return a source for each path, and likewise for each list of documents."""
    items: list[Any] = [partial] if isinstance(partial, str | Path) else list(partial)
    if any(isinstance(item, dict | tuple) for item in items):
        raise TawnyError("partial takes paths or lists of documents, as in partial=[documents]")
    return list(map(_training_source, items))


def _weak_sources(weak: LabelledData) -> list[Source]:
    """Return a source for each path and each list of documents, or one for bare documents."""

    def is_source(item: Any) -> bool:
        # A document may be a list too, but then it starts with its text.
        is_documents = isinstance(item, list) and not any(isinstance(x, str) for x in item)
        return is_documents or isinstance(item, str | Path) or hasattr(item, "columns")

    are_sources = isinstance(weak, list | tuple) and all(map(is_source, weak))
    items: Any = weak if are_sources else [weak]
    return list(map(_training_source, items))


def _training_source(data: LabelledData) -> Source:
    """Return documents or files to train on. A folder that also holds test data is refused."""
    source = as_source(data)
    if isinstance(source, InMemoryRecords):
        return source
    if folder := next(filter(is_data_folder, source), None):
        raise TawnyError(
            f"{folder} is a data folder, and training on all of it would take in its test data; "
            "name its training split, or use it with `tawny init --data`"
        )
    if len(muc7 := muc7_splits(source)) > 1 or TEST in muc7:
        *_, test_files = muc7.values()
        raise TawnyError(
            f"{test_files[0]} is one of MUC-7's test sets; train on "
            "training.ne.eng.keys.* alone, or use the folder with `tawny init --data`"
        )
    return source


def _dev_scores(
    job: steps.TrainingJob, stages: Sequence[Stage], folds: Sequence[Sequence[Stage]]
) -> dict[str, Any]:
    corpus, params = job.corpus, job.params
    models = assign_models(corpus, job.extractor, stages, folds, params)
    predicted = predict_splits(corpus, corpus.in_split(DEV), models, params).spans
    return score_dev(job, predicted, stages[-1].tagset.types)
