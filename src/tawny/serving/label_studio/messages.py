"""What Label Studio sends and expects, as of version 1.23. Its other keys are ignored."""

from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AwareDatetime, BeforeValidator, Field, JsonValue

from tawny.serving.endpoints import Message

Item = TypeVar("Item")
Items = Annotated[list[Item], Field(fail_fast=True)]
Id = Annotated[int, Field(ge=0, lt=2**63)]
Time = Annotated[AwareDatetime, BeforeValidator(lambda x: datetime.fromisoformat(str(x)))]
# This is the project's id and the second at which it was made, so two installations do not clash.
PROJECT_NAME = r"^[0-9]{1,19}(\.[0-9]{1,19})?$"
ProjectName = Annotated[str, Field(pattern=PROJECT_NAME)]

_CONFIG = (
    '<View><Labels name="label" toName="text"><Label value="PER"/></Labels>'
    '<Text name="text" value="$text"/></View>'
)
LabelConfig = Annotated[str, Field(max_length=1_000_000, examples=[_CONFIG])]


class Setup(Message):
    """A project that is about to ask for predictions."""

    project: ProjectName
    label_config: Annotated[LabelConfig, Field(alias="schema")]


class TaskData(Message):
    """A task's texts, by the keys that the labelling config names."""

    data: dict[str, JsonValue]


class PredictRequest(Message):
    """The tasks to predict for."""

    project: ProjectName
    label_config: LabelConfig
    tasks: Items[TaskData]


class Reference(Message):
    """A task or an annotation, by its id."""

    id: Id


class Annotation(Reference):
    """One annotator's work on a task."""

    result: Items[dict[str, JsonValue]] | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    completed_by: JsonValue = None
    parent_annotation: int | None = None
    last_action: str | None = None
    updated_at: str | None = None


class Task(Reference, TaskData):
    """A task, as in an export."""

    annotations: Items[Annotation] = []


class WebhookProject(Reference):
    """The project in which something happened."""

    created_at: Time | None = None
    label_config: LabelConfig | None = None
    total_annotations_number: int | None = None

    @property
    def name(self) -> str:
        """The name that /setup and /predict give to the same project."""
        if self.created_at is None:
            return str(self.id)
        return f"{self.id}.{max(int(self.created_at.timestamp()), 0)}"


class Event(Message):
    """Something that happened. New and changed annotations come with their tasks, in order."""

    action: Annotated[str, Field(examples=["ANNOTATION_CREATED", "ANNOTATIONS_DELETED"])]
    project: WebhookProject | None = None
    annotation: Annotation | Items[Annotation] | None = None
    task: Task | Items[Task] | None = None
    annotations: Items[Reference] = []
    tasks: Items[Reference] = []


class ModelVersion(Message):
    """The model that now predicts for the project."""

    model_version: str


class Prediction(ModelVersion):
    """A task's entities, and their mean confidence."""

    score: float
    result: list[dict[str, JsonValue]]


class Predictions(Message):
    """A prediction for each task, in order."""

    results: list[Prediction]


class Accepted(Message):
    """Any change is on disk."""

    status: Literal["ok"]


class ProjectStatus(ModelVersion):
    """A project. Its own model predicts the `learnt` labels, and the served model the others."""

    project: str
    state: Literal["ready", "training", "failed"]
    error: str | None
    tasks: int
    annotations: int
    annotations_in_label_studio: int | None
    learnt: list[str]
    left_out: Annotated[list[int], Field(description="Tasks whose spans do not fit their text.")]


class Projects(Message):
    """Every project that has sent annotations."""

    projects: list[ProjectStatus]
