"""One project's folder: its labelling config, its tasks and its model."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.serving.endpoints import Message
from tawny.serving.label_studio.predicting import Predictor
from tawny.serving.label_studio.served import Served
from tawny.serving.label_studio.task_store import TaskStore, write_durably
from tawny.serving.label_studio.training import retrain
from tawny.serving.worker import Worker
from tawny.tagger import Tagger
from tawny.warm_up import warm_up

CONFIG, TASKS, MODEL, RECORD = "config.xml", "tasks.json", "model.tawny", "training.json"
CHANGED_SHARE_TO_COMPARE = 0.2  # The models are compared again once this share of tasks changes.


class TrainingRecord(Message):
    """The hash of all that the model was made from, and its `Outcome`'s lists."""

    inputs: str = ""
    learnt: list[str] = []
    left_out: list[int] = []


class Project:
    """A project. One thread changes its config and tasks, and another its model.

    Attributes:
        predictor: What predicts for it now.
        error: Why the last training failed, if it did.
        annotations_in_label_studio: How many annotations Label Studio last said that it had.
    """

    def __init__(self, folder: Path, served: Served, load: Callable[[Path], Tagger]) -> None:
        self.folder, self._served, self._load = folder, served, load
        folder.mkdir(mode=0o700, exist_ok=True)  # The tasks and the model hold the user's text.
        self.tasks = TaskStore(folder / TASKS)
        has_config = (folder / CONFIG).exists()
        self._config = (folder / CONFIG).read_bytes().decode(errors="replace") if has_config else ""
        self.predictor = Predictor(served.version, served.tagger)
        self.error: str | None = None
        self.annotations_in_label_studio: int | None = None
        self._record = TrainingRecord()
        self._is_better: Mapping[str, bool] = {}
        self._compared_at = 0
        if (folder / RECORD).exists():
            try:
                self._swap_in(TrainingRecord.model_validate_json((folder / RECORD).read_bytes()))
            except (TawnyError, OSError, ValueError):
                log.warning("%s: its model cannot be opened, so it is trained again.", folder)

    def set_config(self, config: str) -> None:
        """Keep the labelling config, if it has changed."""
        if config != self._config:
            write_durably(self.folder / CONFIG, config.encode())
            self._config = config

    def update_model(self, worker: Worker) -> None:
        """Train in the worker and swap the model in, unless it is up to date."""
        config, changes, tasks = self._config, self.tasks.change_count, [*self.tasks.lines.values()]
        inputs = hashlib.sha256("\0".join([self._served.version, config, *tasks]).encode())
        if inputs.hexdigest() == self._record.inputs:
            return
        if changes - self._compared_at >= CHANGED_SHARE_TO_COMPARE * len(tasks):
            self._is_better, self._compared_at = {}, changes
        job = partial(retrain, self._served, config, tasks, self._is_better)
        model, learnt, self._is_better, left_out = worker.run(job)

        record = TrainingRecord(inputs=inputs.hexdigest(), learnt=learnt, left_out=left_out)
        if model:
            model.save(self.folder / MODEL)
        self._swap_in(record)
        write_durably(self.folder / RECORD, record.model_dump_json().encode())
        if not model:
            (self.folder / MODEL).unlink(missing_ok=True)
        message = "Project %s: %d tasks are annotated, and %s predicts."
        log.info(message, self.folder.name, len(tasks), self.predictor.version)
        if left_out:
            log.warning("%d tasks have spans that do not fit their text.", len(left_out))

    def status(self, is_training: bool) -> dict[str, Any]:
        """Return what /projects says of the project."""
        return {
            "project": self.folder.name,
            "state": "training" if is_training else "failed" if self.error else "ready",
            "error": self.error,
            "tasks": len(self.tasks.lines),
            "annotations": self.tasks.annotation_count,
            "annotations_in_label_studio": self.annotations_in_label_studio,
            "model_version": self.predictor.version,
            "learnt": self._record.learnt,
            "left_out": self._record.left_out,
        }

    def _swap_in(self, record: TrainingRecord) -> None:
        predictor = Predictor(self._served.version, self._served.tagger)
        if record.learnt:
            retrained = self._load(self.folder / MODEL)
            warm_up(retrained)
            version = f"tawny-{record.inputs[:8]}"
            predictor = Predictor(version, self._served.tagger, retrained, record.learnt)
        self.predictor, self._record = predictor, record
