"""A project's annotated tasks, in a file that has the format of Label Studio's JSON export."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tawny.io.errors import TawnyError
from tawny.io.files import atomic_output, read_json
from tawny.serving.endpoints import first_problem
from tawny.serving.label_studio.messages import Annotation, Items, Task


def write_durably(path: Path, data: bytes) -> None:
    """Replace a file, once the new one is whole and on the disk."""
    with atomic_output(path) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


class TaskStore:
    """The tasks that have annotations. Each change is written at once, or else not made.

    Attributes:
        lines: Each task's JSON, by its id. It is replaced on a change, so readers need no lock.
        change_count: How many times a task has changed since the file was read.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self.lines: dict[int, str] = {}
        self.change_count = 0
        self._task_of: dict[int, int] = {}  # by the annotation's id
        self._counts: dict[int, int] = {}  # by the task's id
        tasks = _read_tasks(path) if path.exists() else []
        self._remember(tasks, self._lines_with(tasks))

    @property
    def annotation_count(self) -> int:
        """How many annotations there are, apart from the cancelled."""
        return sum(self._counts.values())

    def annotate(self, pairs: Iterable[tuple[Task, Annotation]]) -> None:
        """Add annotations to their tasks, each in place of any earlier version of itself."""
        changed: dict[int, Task] = {}
        for task, annotation in pairs:
            stored = changed.get(task.id) or self._task(task.id)
            by_id = {x.id: x for x in stored.annotations}
            former = by_id.get(annotation.id, annotation)
            # Events can overtake one another. The times are all in UTC, so they sort as strings.
            if (annotation.updated_at or "") >= (former.updated_at or ""):
                by_id[annotation.id] = annotation
                changed[task.id] = Task(id=task.id, data=task.data, annotations=[*by_id.values()])
        self._save(list(changed.values()))

    def delete_annotations(self, ids: set[int]) -> None:
        """Forget annotations, and any task that is left with none."""
        tasks = [self._task(x) for x in {self._task_of[x] for x in ids & self._task_of.keys()}]
        for task in tasks:
            task.annotations = [x for x in task.annotations if x.id not in ids]
        self._save(tasks)

    def delete_tasks(self, ids: set[int]) -> None:
        """Forget tasks, with their annotations."""
        self._save([Task(id=x, data={}) for x in ids])

    def _task(self, task_id: int) -> Task:
        line = self.lines.get(task_id)
        return Task.model_validate(json.loads(line)) if line else Task(id=task_id, data={})

    def _lines_with(self, tasks: list[Task]) -> dict[int, str]:
        changed = {x.id: json.dumps(x.model_dump()) if x.annotations else "" for x in tasks}
        return {task_id: line for task_id, line in sorted((self.lines | changed).items()) if line}

    def _save(self, tasks: list[Task]) -> None:
        lines = self._lines_with(tasks)
        if lines != self.lines:
            write_durably(self._path, ("[\n" + ",\n".join(lines.values()) + "\n]\n").encode())
            self._remember(tasks, lines)
            self.change_count += len(tasks)

    def _remember(self, tasks: list[Task], lines: dict[int, str]) -> None:
        self.lines = lines
        self._task_of |= {x.id: task.id for task in tasks for x in task.annotations}
        counts = {task.id: sum(not x.was_cancelled for x in task.annotations) for task in tasks}
        self._counts = self._counts | counts


def _read_tasks(path: Path) -> list[Task]:
    try:
        return TypeAdapter(Items[Task]).validate_python(read_json(path))
    except (ValueError, RecursionError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else "it is not JSON"
        raise TawnyError(f"{path} must be an export in Label Studio's JSON: {cause}") from None
