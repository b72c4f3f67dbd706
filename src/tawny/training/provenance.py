"""Recording what a model was made from: its data, knowledge, settings and dev scores."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tawny import __version__
from tawny.config.effects import matches, settings_in_effect
from tawny.corpus.brat_files import with_texts
from tawny.corpus.partition import has_separate_dev
from tawny.corpus.tables import DEV, LISTS, TAUGHT, TRAIN, WEAK, Corpus, select_spans
from tawny.english.shipped import ENGLISH, ENGLISH_FILE
from tawny.formats.in_memory import InMemoryRecords, Source, describe_source
from tawny.formats.reading import corpus_files, named_path
from tawny.knowledge.lookup import Knowledge
from tawny.knowledge.parts import BITS, DUPLICATE_MARK, GAZETTEER
from tawny.model.archive import read_contents, stored_knowledge
from tawny.model.provenance import (
    ENGLISH_LICENCE,
    Entry,
    HashOf,
    Provenance,
    describe_files,
    describe_sources,
    hash_file,
    inherit_licence,
    knowledge_sources,
)
from tawny.scoring.answer_keys import corpus_key
from tawny.scoring.counts import counts_by_type, phrase_counts, scores_from_counts
from tawny.training.base.model import Base, base_name
from tawny.training.inputs import TrainingInputs
from tawny.training.stage_training import TrainingLog
from tawny.training.steps import TrainingJob, training_facts

# These settings name the inputs, which are listed themselves, or cannot change a new model.
_UNRECORDED = (
    "data.dir data.demo data.mirror data.knowledge data.base features.template "
    "features.names threads scheduler"
)
_DECIDED_BY_DATA = ("epochs", "dropout", "margin", "recall_bias")
_COUNTS = ("documents", "sentences", "tokens", "entities")


def describe_training(
    job: TrainingJob,
    inputs: TrainingInputs,
    knowledge: Knowledge,
    training_log: TrainingLog,
    dev_scores: Mapping[str, Any] | None,
    hash_of: HashOf = hash_file,
    folder: Path = Path(),
) -> Provenance:
    """Return a model's provenance. It says nothing of the test splits.

    Args:
        job: What the model was trained from.
        inputs: The files that the job was made from.
        knowledge: All the knowledge that was assembled, of which the model may keep only a part.
        training_log: The last stage's log.
        dev_scores: What `score_dev` returned. Cross-validated scores are those of other models,
            so they are left out.
        hash_of: A function from an input file to its SHA-256.
        folder: The folder that the sources of the corpus's documents are relative to.
    """
    corpus, has_dev = job.corpus, has_separate_dev(job.corpus)
    sources = {TRAIN: [inputs.splits[TRAIN], *inputs.partial]} if inputs.has_true_labels else {}
    if has_dev:
        sources[DEV] = [inputs.splits[DEV]] if DEV in inputs.splits else sources[TRAIN][:1]
    data = {
        split: _describe_split(corpus.select(corpus.in_split(split)), parts, hash_of, folder)
        for split, parts in sources.items()
    }
    for split in job.weak.splits:
        parts = {WEAK: inputs.weak, LISTS: [inputs.lists], TAUGHT: [inputs.unlabeled_files]}[split]
        weak = job.weak.select(job.weak.in_split(split))
        data[split] = _describe_split(weak, parts, hash_of, folder)
    return {
        "tawny_version": __version__,
        "data": data,
        "base": job.base and _describe_base(job.base, job, hash_of),
        "dev_scores": dev_scores if has_dev else None,
        "knowledge": _describe_knowledge(job, inputs, knowledge, hash_of),
        "settings": _settings(job, inputs, training_log, has_dev),
    }


def score_dev(job: TrainingJob, predicted: pl.DataFrame, types: Sequence[str]) -> dict[str, Any]:
    """Return the dev split's phrase scores, overall and by type, for spans of the whole corpus."""
    in_dev = job.corpus.in_split(DEV)
    key = corpus_key(job.corpus.select(in_dev), job.params.score.synonyms, types)
    counts = phrase_counts(*key.compare(select_spans(predicted, in_dev)).spans_with_documents())

    def rounded(rows: pl.DataFrame) -> dict[str, Any]:
        return {name: round(value, 2) for name, value in scores_from_counts(rows).items()}

    by_type = {label: rounded(rows) for label, rows in counts_by_type(counts).items()}
    return rounded(counts) | {"types": by_type}


def _settings(
    job: TrainingJob, inputs: TrainingInputs, training_log: TrainingLog, has_dev: bool
) -> dict[str, Any]:
    """Return the settings that took effect, with the values that the data gave to open ones."""
    facts = training_facts(job.corpus, inputs, job.params, job.base)._replace(has_dev=has_dev)
    decided = {f"train.{name}": training_log[name] for name in _DECIDED_BY_DATA}
    decided["train.base_weight"] = job.base and job.base.choice.weight
    if name := job.params.teacher.name:
        decided["teacher.name"] = Path(name).resolve().name if Path(name).is_dir() else name
        _, size = job.corpus.token_range(TRAIN)
        decided["teacher.steps"] = job.params.teacher.step_count(size)
        decided["teacher.runs"] = job.params.teacher.run_count(size)
    unrecorded = _UNRECORDED if has_dev else f"{_UNRECORDED} data.dev_share"
    settings = settings_in_effect(job.params, facts).items()
    return {key: decided.get(key, value) for key, value in settings if not matches(key, unrecorded)}


def _describe_base(base: Base, job: TrainingJob, hash_of: HashOf) -> Entry:
    training = select_spans(job.corpus.spans, job.corpus.in_split(TRAIN))
    return {
        "name": base_name(base.path),
        "sha256": hash_of(base.path) or hash_file(base.path),  # No data folder lists `english`.
        "types": base.shared_types({*training["label"], *job.weak.spans["label"]}, job.params),
        **base.choice._asdict(),
    }


def _describe_split(
    split: Corpus, sources: Sequence[Source], hash_of: HashOf, folder: Path
) -> dict[str, Any]:
    """Return a split's counts, and its files with what each gave to it."""
    counts, files = _counts_by_source(split, folder), []
    paths = [path for part in sources if not isinstance(part, InMemoryRecords) for path in part]
    paths = with_texts(corpus_files(paths))
    entries = describe_files(paths, hash_of)
    if len(entries) == len(paths):
        for path, entry in zip(map(named_path, paths), entries, strict=True):
            # The source of a document from a zip file continues with the member's name.
            own = [row for source, row in counts if path == source or path in source.parents]
            entry |= {name: sum(row[name] for row in own) for name in _COUNTS if own}
    files += sorted(entries, key=lambda entry: (entry["name"], entry["sha256"] or ""))
    files += [_describe_records(part) for part in sources if isinstance(part, InMemoryRecords)]
    totals = {name: sum(row[name] for _, row in counts) for name in _COUNTS}
    by_type = dict(split.spans["label"].value_counts().sort("label").rows())
    return totals | {"types": by_type, "files": files}


def _counts_by_source(split: Corpus, folder: Path) -> list[tuple[Path, dict[str, int]]]:
    source = split.documents["source"].gather(split.tokens["document"])
    entities = dict(source.gather(split.spans["first"]).value_counts().rows())
    counts = split.tokens.group_by(source).agg(
        documents=pl.col("document").n_unique(),
        sentences=pl.col("sentence").n_unique(),
        tokens=pl.len(),
    )
    return [
        (folder / row["source"], row | {"entities": entities.get(row["source"], 0)})
        for row in counts.to_dicts()
    ]


def _describe_records(records: InMemoryRecords) -> Entry:
    text = json.dumps(records, default=str)
    return {"name": describe_source(records), "sha256": hashlib.sha256(text.encode()).hexdigest()}


def _describe_knowledge(
    job: TrainingJob, inputs: TrainingInputs, knowledge: Knowledge, hash_of: HashOf
) -> list[Entry]:
    """Return the sources of the knowledge that the model keeps, and of an HMM's text for EM."""
    tables = {name.split("/")[0] for name in stored_knowledge(knowledge, job.params).arrays}
    has_words, has_lists, sources = "clusters" in tables, GAZETTEER in tables, []
    if has_words or job.params.train.em_rounds or inputs.lists:
        sources += describe_sources("unlabeled text", inputs.unlabeled_files, hash_of)
    if has_words:
        sources += describe_sources("clusters", list(inputs.clusters.values()), hash_of)
    if has_lists:
        sources += describe_sources("gazetteer", inputs.gazetteers, hash_of)
        sources += describe_sources("list of names", inputs.lists, hash_of)
    # The shipped knowledge is left out where other knowledge covers its words. It is in the model
    # if there is a copy of its clusters that no other file brought.
    english_copies = _count_english_clusterings(knowledge.arrays) if has_words else 0
    for path in inputs.borrowed if has_words or has_lists else ():
        if path != ENGLISH_FILE:
            (entry,) = describe_sources("knowledge", [path], hash_of)
            if path.is_file():  # A pipe has been read already.
                manifest, arrays = read_contents(path.read_bytes())
                entry |= inherit_licence(knowledge_sources(manifest | {"arrays": arrays}))
                english_copies -= _count_english_clusterings(arrays)
            sources.append(entry)
    if ENGLISH_FILE in inputs.borrowed and english_copies > 0:
        (entry,) = describe_sources("knowledge", [ENGLISH_FILE])
        sources.append(entry | {"name": ENGLISH} | ENGLISH_LICENCE)
    return sources


def _count_english_clusterings(array_names: Iterable[str]) -> int:
    columns = (name.split("/")[-2] for name in array_names if name.endswith("/codes"))
    return sum(column.split(DUPLICATE_MARK)[0] == BITS + ENGLISH for column in columns)
