import shutil

import polars as pl
import pytest

from tawny import Tagger
from tawny.corpus.tables import Corpus
from tawny.formats.muc import write_muc
from tests import samples
from tests.projects import Project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "project")


def test_metrics_cover_every_split_level_and_stage(finished):
    metrics = finished.json("reports/metrics.json")
    assert list(metrics) == ["train", "dev", "test", "test-muc7"]
    for split in metrics.values():
        for figures in (split, split["token"], split["stage_one"], split["stage_one"]["token"]):
            assert min(figures["f1"], figures["precision"], figures["recall"]) > 90
            assert figures["types"]["PER"]["f1"] > 90
    assert list(metrics["test-muc7"]["types"]) == ["LOC", "PER"]


def test_the_report_stands_alone_and_shows_text_as_text(finished):
    page = (finished.root / "reports/report.html").read_text("utf-8")
    assert "Invented &lt;b&gt;data&lt;/b&gt;." in page
    assert "lacks them: COMPANY, ORG." in page
    assert "http" not in page


def test_the_saved_tagger_equals_the_pipeline(finished, monkeypatch):
    monkeypatch.setattr("tawny.tagger.TOKENS_PER_BATCH", 300)
    corpus, tagger = Corpus.load(finished.root / "data/work/corpus"), Tagger.load(finished.model)
    pipeline = pl.read_parquet(finished.root / "data/work/predictions/final.parquet")
    # The pipeline's stage two sees out-of-fold predictions for the training documents.
    scored = pl.col("first") >= corpus.in_split("train").sum()
    assert corpus.locate(tagger.predict(corpus)).filter(scored).equals(pipeline.filter(scored))

    last = len(corpus.documents) - 1
    from_text = tagger.tag(corpus.documents["text"][last])
    expected = pipeline.filter(document=last).select("start", "end", "label", "confidence").rows()
    assert [(e.start, e.end, e.label, e.confidence) for e in from_text] == expected


def test_only_what_changed_runs_again(project):
    assert project.repro() == []
    project.set({"crf.epochs": 3})
    assert project.repro() == ["survey", "stage_one", "aggregate", "stage_two", "evaluate"]


def test_new_labels_do_not_recount_the_unlabeled_text(project, tmp_path):
    folder = shutil.copytree(project.folder, tmp_path / "moved")
    (folder / "eng.testb").unlink()
    project.set({"data.dir": str(folder)})
    assert project.repro("cluster") == ["survey", "ingest"]


def test_every_output_is_the_same_at_any_thread_count(project, finished):
    project.set({"threads": 1})
    project.repro("--force", POLARS_MAX_THREADS="1")
    outputs = [path for path in (finished.root / "data").rglob("*") if path.is_file()]
    assert len(outputs) > 20
    for path in outputs:
        assert (project.root / path.relative_to(finished.root)).read_bytes() == path.read_bytes(), (
            path
        )


def test_without_aggregation_the_model_has_one_stage(project):
    project.set({"features.aggregation": False, "features.cluster": False})
    project.repro()
    dev = project.json("reports/metrics.json")["dev"]
    assert dev["types"] == dev["stage_one"]["types"]
    tagger = Tagger.load(project.model)
    assert len(tagger.bundle.stages) == 1
    assert [entity.label for entity in tagger.tag("It rained in Kaloia all week.")] == ["LOC"]


def test_a_folder_of_nothing_but_muc_training_files(tmp_path):
    (tmp_path / "folder/train").mkdir(parents=True)
    corpus = samples.corpus(30, names={"LOC": "DATE", "ORG": "MONEY"})
    (tmp_path / "folder/train/news").write_text("".join(write_muc(corpus)))
    project = Project.create(tmp_path / "project", tmp_path / "folder")
    project.repro()
    assert "no dev split" in project.messages
    assert "training text is clustered" in project.messages
    types = project.json("reports/metrics.json")["dev"]["types"]
    assert min(types[label]["f1"] for label in ("DATE", "MONEY", "PER")) > 80


def test_a_bad_setting_stops_the_run_before_any_long_stage(project):
    project.set({"features.windwo": 3})
    result = project.run("dvc", "repro")
    assert result.returncode != 0
    assert "features.windwo: no such setting" in result.stderr
    assert "Traceback" not in result.stderr
