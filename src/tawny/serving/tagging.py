"""The endpoints that every server has: /tag, /redact and /health."""

from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from tawny.serving.endpoints import Endpoint, Message, encode
from tawny.serving.lanes import Lane
from tawny.tagger import Tagger

MAX_TEXTS = 100_000


class TagRequest(Message):
    """One document as `text`, or several as `texts`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "oneOf": [{"required": ["text"]}, {"required": ["texts"]}],
            "examples": [{"text": "Mira Oduya left Lagos."}],
        },
    )

    text: str = ""
    texts: Annotated[list[str], Field(max_length=MAX_TEXTS, fail_fast=True)] = []

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if self.is_single == ("texts" in self.model_fields_set):
            raise ValueError("give either text or texts")
        return self

    @property
    def is_single(self) -> bool:
        """Whether the request has `text`."""
        return "text" in self.model_fields_set

    @property
    def documents(self) -> list[str]:
        """The texts under either key."""
        return [self.text] if self.is_single else self.texts

    def reply(self, answers: list[dict[str, Any]]) -> bytes:
        """Return the response that holds each document's answer."""
        return encode(answers[0] if self.is_single else {"results": answers})


class RedactRequest(TagRequest):
    """The documents. With `numbered`, a name has one placeholder throughout its document."""

    numbered: bool = False
    key: Annotated[bool, Field(description="With numbered, also give what was hidden.")] = False


class Entity(Message):
    """An entity. Its offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str
    confidence: float


class Tagged(Message):
    """A document's entities, in order."""

    entities: list[Entity]


class Redacted(Message):
    """A redacted document, with its `names` and `mentions` as `key` if that was asked for."""

    text: str
    key: dict[str, Any] = {}


class AllTagged(Message):
    """The answer to each of `texts`, in order."""

    results: list[Tagged]


class AllRedacted(Message):
    """The answer to each of `texts`, in order."""

    results: list[Redacted]


class Health(Message):
    """The server is ready."""

    status: Literal["UP"]


def tagging_endpoints(tagger: Tagger) -> list[Endpoint]:
    """Return the endpoints for a tagger whose kernels are loaded."""

    async def tag(request: TagRequest, lane: Lane) -> bytes:
        """Find the entities of one document, or of several."""
        return await lane.run(partial(_tag, tagger, request))

    async def redact(request: RedactRequest, lane: Lane) -> bytes:
        """Hide the names, addresses and numbers of one document, or of several."""
        return await lane.run(partial(_redact, tagger, request))

    async def health(_request: None, _lane: Lane) -> bytes:
        """Say that the model is open and its kernels are loaded."""
        return encode({"status": "UP"})

    return [
        Endpoint("/tag", tag, TagRequest, Tagged | AllTagged),
        Endpoint("/redact", redact, RedactRequest, Redacted | AllRedacted),
        Endpoint("/health", health, None, Health, is_public=True),
    ]


def _tag(tagger: Tagger, request: TagRequest) -> bytes:
    found = tagger.tag_many(request.documents)
    return request.reply([{"entities": [x.to_dict() for x in entities]} for entities in found])


def _redact(tagger: Tagger, request: RedactRequest) -> bytes:
    answers = []
    for text in request.documents:
        key: dict[str, Any] | None = {} if request.key else None
        redacted = tagger.redact(text, request.numbered, key)
        answers.append({"text": redacted} | ({"key": key} if key else {}))
    return request.reply(answers)
