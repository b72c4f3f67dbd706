"""The endpoints that Label Studio calls, and the folder in which its projects are kept."""

import asyncio
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from tawny.io.errors import TawnyError
from tawny.serving.endpoints import Endpoint, encode
from tawny.serving.label_studio import messages
from tawny.serving.label_studio.labelling_config import read_config
from tawny.serving.label_studio.predicting import Predictor
from tawny.serving.label_studio.project import Project
from tawny.serving.label_studio.scheduler import Scheduler
from tawny.serving.label_studio.served import Served
from tawny.serving.lanes import Lane
from tawny.tagger import Tagger

_ANNOTATING = ("ANNOTATION_CREATED", "ANNOTATIONS_CREATED", "ANNOTATION_UPDATED")
_OTHER_CHANGES = ("ANNOTATIONS_DELETED", "TASKS_DELETED", "PROJECT_UPDATED", "START_TRAINING")


@contextmanager
def open_backend(
    folder: Path, served: Served, load: Callable[[Path], Tagger]
) -> Iterator[list[Endpoint]]:
    """Yield the backend's endpoints, and retrain its projects until the block ends.

    Args:
        folder: Where each project has a folder of its own.
        served: The model that projects start from.
        load: A function that opens a project's model.
    """
    if folder.resolve() == served.path.resolve().parent.parent and _is_project(served.path.parent):
        raise TawnyError(f"training would replace {served.path}; serve a copy of it")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / ".lock", blocking=False))
        except Timeout:
            raise TawnyError(f"another server is using {folder}") from None
        scheduler = stack.enter_context(closing(Scheduler(served)))
        backend = _Backend(folder, served, load, scheduler)
        yield [
            Endpoint("/setup", backend.setup, messages.Setup, messages.ModelVersion),
            Endpoint("/predict", backend.predict, messages.PredictRequest, messages.Predictions),
            Endpoint("/webhook", backend.webhook, messages.Event, messages.Accepted),
            Endpoint("/projects", backend.projects, None, messages.Projects),
        ]


def _is_project(folder: Path) -> bool:
    return folder.is_dir() and bool(re.fullmatch(messages.PROJECT_NAME, folder.resolve().name))


class _Backend:
    def __init__(
        self, folder: Path, served: Served, load: Callable[[Path], Tagger], scheduler: Scheduler
    ) -> None:
        self._folder, self._scheduler = folder, scheduler
        self._open = partial(Project, served=served, load=load)
        self._untrained = Predictor(served.version, served.tagger)
        self._writer = ThreadPoolExecutor(1)  # One thread keeps the events in order.
        self._projects = {x.name: self._open(x) for x in sorted(folder.iterdir()) if _is_project(x)}
        for project in self._projects.values():
            scheduler.request(project)

    async def setup(self, request: messages.Setup, lane: Lane) -> bytes:
        """Check a project's labelling config, and name the model that predicts for it."""
        await lane.parse(partial(read_config, request.label_config))
        return encode({"model_version": self._predictor(request.project).version})

    async def predict(self, request: messages.PredictRequest, lane: Lane) -> bytes:
        """Predict for a project's tasks, with its own controls and labels."""
        fields = await lane.parse(partial(read_config, request.label_config))
        tasks = [task.data for task in request.tasks]
        return await lane.run(partial(self._predictor(request.project).predict, fields, tasks))

    async def webhook(self, event: messages.Event, _lane: Lane) -> bytes:
        """Store a change to a project's annotations, and then retrain in the background."""
        if event.action in (*_ANNOTATING, *_OTHER_CHANGES):
            await asyncio.wrap_future(self._writer.submit(self._apply, event))
        return encode({"status": "ok"})

    async def projects(self, _request: None, _lane: Lane) -> bytes:
        """List the projects, each with its model and the state of its training."""
        projects = list(self._projects.values())
        return encode({"projects": [x.status(self._scheduler.is_training(x)) for x in projects]})

    def _predictor(self, name: str) -> Predictor:
        return self._projects[name].predictor if name in self._projects else self._untrained

    def _apply(self, event: messages.Event) -> None:
        if event.project is None:
            raise TawnyError("the event has no project; let the webhook send its payload")
        name, pairs = event.project.name, _annotations(event)
        if name not in self._projects:
            if not pairs:
                return
            self._projects[name] = self._open(self._folder / name)
        project = self._projects[name]
        if event.project.label_config:
            project.set_config(event.project.label_config)
        if pairs:
            project.tasks.annotate(pairs)
        elif event.action == "ANNOTATIONS_DELETED":
            project.tasks.delete_annotations({x.id for x in event.annotations})
        elif event.action == "TASKS_DELETED":
            project.tasks.delete_tasks({x.id for x in event.tasks})
        project.annotations_in_label_studio = event.project.total_annotations_number
        self._scheduler.request(project)


def _annotations(event: messages.Event) -> list[tuple[messages.Task, messages.Annotation]]:
    """Return an event's new or changed annotations, each after its task."""
    match event.task, event.annotation:
        case _ if event.action not in _ANNOTATING:
            return []
        case messages.Task() as task, messages.Annotation() as annotation:
            return [(task, annotation)]
        case list(tasks), list(annotations) if len(tasks) == len(annotations):
            return list(zip(tasks, annotations, strict=True))
    raise TawnyError("the event needs a task for each annotation")
