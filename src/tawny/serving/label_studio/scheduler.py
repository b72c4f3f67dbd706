"""Retraining the projects that have changed, one at a time and once for a burst of changes."""

import gc
import threading
import time
from contextlib import suppress
from functools import partial

from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.runtime.memory import release_freed_memory
from tawny.serving.failures import WorkerError, describe_failure
from tawny.serving.label_studio.project import Project
from tawny.serving.label_studio.served import Served
from tawny.serving.label_studio.training import warm_up_training
from tawny.serving.worker import Worker

# Training waits for a pause in the changes, but not for ever.
PAUSE_SECONDS, MAX_WAIT_SECONDS = 0.2, 3.0


class Scheduler:
    """A thread that hands projects to a worker process, in the order in which they changed."""

    def __init__(self, served: Served) -> None:
        self._worker, self._changed = Worker(), threading.Condition()
        self._waiting: dict[Project, None] = {}
        self._current: Project | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, args=[served])
        self._thread.start()

    def request(self, project: Project) -> None:
        """Bring a project's model up to date soon."""
        with self._changed:
            self._waiting[project] = None
            self._changed.notify()

    def is_training(self, project: Project) -> bool:
        """Return whether a project is being trained, or waits to be."""
        with self._changed:
            return project in self._waiting or project is self._current

    def close(self) -> None:
        """Abandon any training, which the next start takes up."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._worker.close()
        self._thread.join()

    def _run(self, served: Served) -> None:
        with suppress(TawnyError, WorkerError):  # A project's training would report the same.
            self._worker.run(partial(warm_up_training, served))
        while project := self._next():
            project.error = self._train(project)
            gc.collect()  # A model has cycles, and the former one may not be collected for hours.
            release_freed_memory()  # After many swaps, the server would hold 160 MB more.

    def _next(self) -> Project | None:
        with self._changed:
            self._current = None
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            deadline = time.monotonic() + MAX_WAIT_SECONDS
            while self._changed.wait(PAUSE_SECONDS) and time.monotonic() < deadline:
                pass
            if not self._is_closed:
                self._current = next(iter(self._waiting))
                del self._waiting[self._current]
            return self._current

    def _train(self, project: Project) -> str | None:
        """Update a project's model, and return any error."""
        try:
            project.update_model(self._worker)
            return None
        except (TawnyError, OSError) as error:
            cause, logged = str(error), "GET /projects says why"  # It may quote a label or a text.
        except Exception as error:
            cause = logged = describe_failure(error)
        if not self._is_closed:
            message = "Project %s: training failed, so its model stays as it was: %s"
            log.error(message, project.folder.name, logged)
        return cause
