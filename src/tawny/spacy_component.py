"""The `tawny` component of a spaCy pipeline. Only spaCy imports this, through an entry point."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

from tawny.english.shipped import resolve_model_path
from tawny.io.errors import TawnyError
from tawny.io.files import write_bytes

if TYPE_CHECKING:
    from tawny.model.rule_files import Rule
    from tawny.tagger import Tagger
    from tawny.tagging.entities import Entity

SPANS_KEY = "tawny"
_MODEL_FILE, _SETTINGS_FILE = "model.tawny", "settings.json"
_DECODE_SETTINGS = ("recall", "min_confidence")
# spaCy's config file would read such a key as a comment or a heading, or would cut it short.
_UNWRITABLE_KEY = re.compile(r"^[\s#;\[]|[=:\r\n]|\s$")


class Component:
    """A spaCy pipeline component that adds a tagger's entities to `doc.ents`.

    `doc.ents` cannot nest, so it gets the outermost ones. `doc.spans["tawny"]` gets them all.

    Args:
        nlp: The pipeline.
        model: The model's path, which `from_disk` and `from_bytes` make needless.
        rules: The rules or their path, likewise.
        settings: The rest of the config, with only the values that were given.
    """

    def __init__(
        self,
        nlp: Language,
        model: str,
        rules: str | dict[str, str] | None,
        settings: dict[str, Any],
    ) -> None:
        self._nlp, self._sources, self._settings = nlp, (model, rules), settings
        self._tagger: Tagger | None = None
        # spaCy makes a saved pipeline's components before it gives them their data, and the
        # config's files may be gone by then. If no data comes, the first use raises this again.
        with suppress(OSError, TawnyError):
            self._open_sources()

    @property
    def tagger(self) -> "Tagger":
        """The tagger."""
        return self._tagger or self._open_sources()

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types, or none until a saved pipeline's component has been given its data."""
        # spaCy reads this just before it saves its config, and calls nothing else of ours sooner.
        self._drop_unwritable_rules_from_config()
        return self._tagger.labels if self._tagger else ()

    def __call__(self, doc: Doc) -> Doc:
        """Tag one document."""
        return self._annotate(doc, self.tagger.tag(doc.text))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Tag a stream of documents in batches, as `nlp.pipe` does."""
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            yield from map(self._annotate, batch, self.tagger.tag_many(doc.text for doc in batch))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model, the rules and the settings."""
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take what `to_bytes` returned. A setting that the config gives has priority."""
        self._restore(srsly.msgpack_loads(data), Path())
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the model, the rules and the settings into a folder."""
        for name, data in self._files().items():
            write_bytes(Path(path, name), data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Read what `to_disk` wrote. A setting that the config gives has priority."""
        if Path(path).exists():
            files = {name: Path(path, name).read_bytes() for name in (_MODEL_FILE, _SETTINGS_FILE)}
            self._restore(files, Path(path))
        elif self._tagger is None:  # A pipeline of tawny 0.2.0 has its config alone.
            self._open_sources()
        return self

    def _files(self) -> dict[str, bytes]:
        if self._tagger is None:
            self._open_sources()
        saved = self._settings | {"rules": [rule._asdict() for rule in self._rules]}
        return {_MODEL_FILE: self._archive, _SETTINGS_FILE: json.dumps(saved, indent=1).encode()}

    def _restore(self, files: dict[str, bytes], folder: Path) -> None:
        from tawny.model.archive import naming_bad_file
        from tawny.model.rule_files import Rule

        with naming_bad_file(folder / _SETTINGS_FILE, "tawny component's settings file"):
            saved = json.loads(files[_SETTINGS_FILE])
            rules = [Rule(**rule) for rule in saved.pop("rules")]
        self._settings = saved | self._settings
        self._open(files[_MODEL_FILE], str(folder / _MODEL_FILE), rules)

    def _open_sources(self) -> "Tagger":
        from tawny.model.rule_files import load_rules

        model, source = self._sources
        rules = load_rules(source or {}, self._settings.get("ignore_case", False))
        return self._open(resolve_model_path(model).read_bytes(), model, rules)

    def _open(self, archive: bytes, source: str, rules: "Sequence[Rule]") -> "Tagger":
        # spaCy imports this module for every pipeline, so the slow imports wait until now.
        from tawny.model.steering import Steering
        from tawny.tagger import Tagger

        settings, ignore_case = self._settings, self._settings.get("ignore_case", False)
        rules = [rule._replace(ignore_case=ignore_case) for rule in rules]
        steering = Steering.of(None, settings.get("types"), ignore_case)._replace(rules=rules)
        decode = {key: value for key, value in settings.items() if key in _DECODE_SETTINGS}
        code = settings.get("code", ())
        self._tagger = Tagger._load_bytes(archive, source, steering, code, decode)
        self._archive, self._rules = archive, rules
        return self._tagger

    def _drop_unwritable_rules_from_config(self) -> None:
        """Keep the saved config readable. The component's own files have all the rules."""
        for name, component in self._nlp.components:
            config = self._nlp.get_pipe_config(name) if component is self else {}
            if isinstance(rules := config.get("rules"), dict):
                config["rules"] = {x: rules[x] for x in rules if not _UNWRITABLE_KEY.search(x)}

    def _annotate(self, doc: Doc, entities: "list[Entity]") -> Doc:
        """Add the entities, expanded to whole spaCy tokens."""
        spans = (doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in entities)
        found = [span for span in spans if span is not None]
        earlier = list(doc.spans.get(SPANS_KEY, ()))
        doc.spans[SPANS_KEY] = list(dict.fromkeys([*earlier, *found]))
        # A token that begins an entity of no type is blocked: it is marked as never being in one.
        blocked = [doc[t.i : t.i + 1] for t in doc if t.ent_iob_ == "B" and not t.ent_type]
        ours, theirs = sorted(found, key=len, reverse=True), [*doc.ents, *blocked]
        overwrites = self._settings.get("overwrite_ents")
        kept = _share_tokens(ours + theirs if overwrites else theirs + ours)
        doc.set_ents([x for x in kept if x.label], blocked=[x for x in kept if not x.label])
        return doc


def _share_tokens(spans: Sequence[Span]) -> list[Span]:
    """Give each token to the first span that has it, and return what is left of each span.

    Dropping a span that loses some of its tokens would leave the rest of a name unmarked.
    """
    taken: set[int] = set()
    pieces: list[Span] = []
    for span in spans:
        tokens = range(span.start, span.end)
        pieces += [span] if taken.isdisjoint(tokens) else _remainders(span, taken)
        taken.update(tokens)
    return pieces


def _remainders(span: Span, taken: set[int]) -> Iterator[Span]:
    """Yield each run of a span's tokens that are not taken, without white space at its ends."""
    for is_taken, run in groupby(span, lambda token: token.i in taken):
        if not is_taken and (words := [token.i for token in run if not token.is_space]):
            first, stop = words[0], words[-1] + 1
            yield Span(span.doc, first, stop, span.label, kb_id=span.kb_id, span_id=span.id)


@Language.factory(
    "tawny",
    default_config={
        "model": "english",
        "rules": None,
        "code": None,
        "types": None,
        "ignore_case": None,
        "recall": None,
        "min_confidence": None,
        "overwrite_ents": None,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    rules: str | dict[str, str] | None,
    code: str | list[str] | None,
    types: str | list[str] | None,
    ignore_case: bool | None,
    recall: float | None,
    min_confidence: float | None,
    overwrite_ents: bool | None,
) -> Component:
    """Make the component. All but `overwrite_ents` are arguments of `Tagger.load`."""
    settings = {
        "code": code,
        "types": types,
        "ignore_case": ignore_case,
        "recall": recall,
        "min_confidence": min_confidence,
        "overwrite_ents": overwrite_ents,
    }
    given = {key: value for key, value in settings.items() if value is not None}
    return Component(nlp, model, rules, given)
