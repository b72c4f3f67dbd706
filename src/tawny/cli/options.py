"""The options that several commands share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from cyclopts import Parameter, Token, validators

from tawny.config.choices import EmptyTexts, Scheme
from tawny.io.errors import TawnyError

if TYPE_CHECKING:
    from tawny.config.params import Params
    from tawny.tagger import Tagger


def _file_to_write(_: Any, tokens: Sequence[Token]) -> Path:
    # A Path drops a final slash, so `-o results/` would otherwise make a file of that name.
    if (name := tokens[0].value).endswith(("/", os.sep)):
        raise TawnyError(f"{name}: the output is a folder; name a file")
    return Path(name)


Item = TypeVar("Item")
NEW_FILE = Parameter(converter=_file_to_write)
Output = Annotated[
    Path | None,
    NEW_FILE,
    Parameter(name=["--output", "-o"], help="Write to this file instead of standard output."),
]
Threads = Annotated[
    int, Parameter(help="Threads to use; 0 is one a core.", validator=validators.Number(gte=0))
]
Scheduler = Annotated[
    str | None, Parameter(help="Work on the Dask cluster at this address, as in tcp://host:8786.")
]
# Help would show the empty tuple as the default.
Repeated = Annotated[tuple[Item, ...], Parameter(show_default=False)]
Code = Repeated[Path]
Json = Annotated[bool, Parameter(name="--json", help="Write JSON.")]


@Parameter(name="*", group="Reading and settings")
@dataclass(frozen=True)
class Settings:
    """The flags that say how labelled files are read, and `--set`."""

    format: Literal["auto", "text", "conll", "csv", "table", "muc", "jsonl", "brat"] | None = None
    "The input's format, if its content should not decide. Only `tag` reads text."
    encoding: str | None = None
    "The input's encoding. A whole file's is detected; a stream is UTF-8."
    token_column: str | None = None
    "The token's column: a number from 0, a heading or a JSON key."
    tag_column: str | None = None
    "The tag's column: a number from 0, a heading or a JSON key."
    text_column: str | None = None
    "The text's heading in a table with a document a row, or its JSON key; text by default."
    span_column: str | None = None
    "The heading or JSON key of the list of spans. A dot leads into an object."
    span_keys: str | None = None
    "The keys of a span's start, end and label, as in from,to,kind."
    tag_names: str | None = None
    "The names of integer tags, in order, as in O,B-PER,I-PER."
    label_map: Repeated[str] = ()
    "Rename types as they are read, as in PERSON=PER,MISC=O. O drops a type."
    empty_texts: EmptyTexts | None = None
    "Keep texts without labels as having no entity, or drop them as unfinished; auto decides."
    set: Repeated[str] = ()
    "KEY=VALUE, for a key of params.yaml. One that would have no effect is refused. Repeatable."

    def overrides(self, flags: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the values given in these flags and in a command's own, by dotted key."""
        pairs = [pair.rpartition("=") for text in self.label_map for pair in text.split(",")]
        if not all(old and new for old, _, new in pairs):
            raise TawnyError("--label-map takes OLD=NEW, as in PERSON=PER,MISC=O")
        by_key = (flags or {}) | {
            "read.format": self.format,
            "read.encoding": self.encoding,
            "read.token_column": _column(self.token_column),
            "read.tag_column": _column(self.tag_column),
            "read.text_column": self.text_column,
            "read.span_column": self.span_column,
            "read.span_keys": _split_commas(self.span_keys),
            "read.tag_names": _split_commas(self.tag_names),
            "read.empty_texts": self.empty_texts,
            "read.labels": {old.strip(): new.strip() for old, _, new in pairs} or None,
        }
        return combine_overrides(by_key, self.set)

    def params(self, command: str, scheme: Scheme | None) -> "Params":
        """Return the default settings with these overrides, for a command that loads no model."""
        from tawny.config.effects import apply_overrides
        from tawny.config.params import Params

        return apply_overrides(Params(), self.overrides({"model.scheme": scheme}), command)


@Parameter(name="*", group="Steering")
@dataclass(frozen=True)
class Steering:
    """The flags that say how a trained model is loaded, and change its output."""

    rules: Path | None = None
    "A file with a phrase or /PATTERN/, a tab and a label on each line. O means never an entity."
    ignore_case: bool = False
    "Rules match in any case."
    types: Repeated[str] = ()
    "Keep these types alone, as in PER,ORG. Any model can add EMAIL, URL, PHONE and ID."
    recall: Annotated[float | None, Parameter(allow_leading_hyphen=True)] = None
    "Above 0 finds more entities, and below 0 fewer. Try 1 to 4."
    min_confidence: float | None = None
    "Leave out the entities whose confidence is under this."
    code: Code = ()
    "A Python file or folder with the model's own features, if it has any. Repeatable."

    @property
    def files(self) -> list[Path | None]:
        """The inputs that these flags name."""
        return [self.rules, *self.code]

    def load(self, model: Path) -> "Tagger":
        """Open a model with these flags."""
        from tawny.tagger import Tagger

        flags = {"recall": self.recall, "min_confidence": self.min_confidence}
        decode: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        types = ",".join(self.types) if self.types else None
        return Tagger.load(
            model, self.rules, self.code, types=types, ignore_case=self.ignore_case, **decode
        )


NO_SETTINGS, NO_STEERING = Settings(), Steering()


def combine_overrides(flags: dict[str, Any], assignments: tuple[str, ...]) -> dict[str, Any]:
    """Join the flags that are not None with `--set`'s assignments, which must agree with them."""
    from tawny.config.validation import parse_assignments

    overrides = {key: value for key, value in flags.items() if value is not None}
    for key, value in parse_assignments(assignments).items():
        if overrides.setdefault(key, value) != value:
            raise TawnyError(f"--set {key} contradicts another flag; give one of the two")
    return overrides


def requested_threads(overrides: dict[str, Any]) -> int:
    """Return the `threads` setting. It is needed before NumPy and polars are imported."""
    from tawny.config import section, validation

    threads = {"threads": overrides.get("threads", 0)}
    return validation.parse_params(section.Settings, threads, "settings").threads


def _split_commas(text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",")] if text else None


def _column(text: str | None) -> int | str | None:
    return int(text) if text and text.removeprefix("-").isdecimal() else text
