"""The Python API for tagging, explaining and scoring."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from tawny.config.effects import apply_overrides
from tawny.corpus.characters import has_token
from tawny.corpus.missing import is_missing
from tawny.english.shipped import resolve_model_path
from tawny.explain import Explainer, Explanation
from tawny.features.user_code import Code, load_code
from tawny.features.user_feature import UserFeature
from tawny.io.errors import TawnyError
from tawny.io.files import atomic_output, write_bytes
from tawny.io.packages import naming_missing_package
from tawny.model.archive import load_model
from tawny.model.info import describe_file
from tawny.model.model import Model
from tawny.model.rule_files import RuleSource
from tawny.model.steering import NO_STEERING, Steering
from tawny.runtime.forks import fork_safe_lock, require_working_polars
from tawny.tagging.entities import Entity, batches_of, require_text, tag_sentences, tag_texts

if TYPE_CHECKING:
    from tawny.formats.in_memory import LabelledData
    from tawny.tagging.redactor import Redactor

# Threads that reach a new tagger together would otherwise each open its model.
_opening = fork_safe_lock()


class Suggestion(NamedTuple):
    """A document that is worth labelling.

    Attributes:
        position: Its place in the pool, from 0.
        text: Its text.
        entities: What the tagger finds in it.
    """

    position: int
    text: str
    entities: list[Entity]


class Tagger:
    """A trained model. It can be shared between threads, pickled, and used after a fork.

    Get one from `Tagger.load` or `tawny.train`.

    Example:
        >>> tagger = Tagger.load("english")
        >>> [(entity.text, entity.label) for entity in tagger.tag("Mira Oduya left Lagos.")]
        [('Mira Oduya', 'PER'), ('Lagos', 'LOC')]
    """

    def __init__(
        self,
        archive: bytes,
        source: str = "model",
        steering: Steering = NO_STEERING,
        user_features: Sequence[UserFeature] = (),
        **decode: Any,
    ) -> None:
        self._archive, self._source, self._decode = archive, source, decode
        self._steering, self._user_features = steering, user_features
        self._key = secrets.token_hex(8)
        self._model: Model | None = None
        self._redactor: Redactor | None = None

    @classmethod
    def load(
        cls,
        path: str | Path,
        rules: RuleSource | None = None,
        code: Code = (),
        *,
        types: str | Iterable[str] | None = None,
        ignore_case: bool = False,
        **decode: Any,
    ) -> "Tagger":
        """Open a model file.

        Args:
            path: A file from `save`, `tawny train` or the pipeline, of this or an earlier version;
                or `english`, for the model that ships with tawny.
            rules: A mapping from phrase to label, or a tab-separated file of them. Such a phrase is
                always an entity, unless its label is `O`, which stops it from being one. A
                phrase between slashes is a regular expression. They add to any that the model has.
            code: The model's own features, if it was trained with any, as `tawny.train` takes
                them. A warning is logged if their source has changed.
            types: The only types to find or to redact, as a list or as `"PER,ORG"`. With any
                model, they may include EMAIL, URL, PHONE and ID, which patterns find.
            ignore_case: Whether rules match in any case.
            **decode: Replacements for the model's `decode` settings. `recall=2` finds more
                entities, and `min_confidence=0.9` leaves out the less confident.

        Returns:
            The tagger, ready to use.

        Raises:
            TawnyError: The file is not a model, a rule or a setting is wrong, or the code lacks
                one of the model's features.
            OSError: The file cannot be read.
        """
        archive = resolve_model_path(path).read_bytes()
        steering = Steering.of(rules, types, ignore_case)
        return cls._load_bytes(archive, str(path), steering, code, decode)

    @classmethod
    def _load_bytes(
        cls, archive: bytes, source: str, steering: Steering, code: Code, decode: dict[str, Any]
    ) -> "Tagger":
        tagger = cls(archive, source, steering, load_code(code), **decode)
        tagger._model = tagger._open()  # A bad file fails now, and not at its first use.
        tagger._user_features = tagger._model.extractor.user_features
        return tagger

    def save(self, path: str | Path) -> None:
        """Write the model file, without any rules or settings that were given to `load`.

        Args:
            path: The file to write. An existing file is replaced only once the new one is whole.
        """
        write_bytes(Path(path), self._archive)

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types, including any added by rules, or else the chosen `types`, sorted."""
        return tuple(sorted(self.model.chosen_types or self.model.types))

    @property
    def model(self) -> Model:
        """The model behind the tagger. It is not part of the stable API."""
        if self._model is None:
            with _opening:
                self._model = self._model or self._open()
        return self._model

    def info(self) -> dict[str, Any]:
        """Say what the model is, and what it was made from.

        Returns:
            What `tawny info --json` writes.
        """
        return describe_file(self._archive, self._source)

    def tag(self, text: str) -> list[Entity]:
        """Find the entities of one document.

        Args:
            text: Raw text of any length. Predictions use context from its other sentences.

        Returns:
            The entities, in order.
        """
        return tag_texts(self.model, [require_text(text)])[0]

    def tag_many(self, texts: Iterable[str | None]) -> Iterator[list[Entity]]:
        """Find the entities of many documents. For short ones, this is much faster than `tag`.

        Args:
            texts: Any iterable of texts, which is consumed lazily, one batch at a time. A missing
                value, such as None or NaN, has no entities.

        Yields:
            Each document's entities, in the documents' order.
        """
        for batch in batches_of(texts):
            yield from tag_texts(self.model, batch)

    def redact(
        self,
        text: str | None,
        numbered: bool = False,
        key: str | Path | MutableMapping[str, Any] | None = None,
    ) -> str:
        """Hide the names, addresses and numbers of one document.

        This leans towards recall, so it hides more than `tag` finds: doubtful words, a name's
        other mentions, and what the built-in patterns match. Some names still leak.

        Args:
            text: Raw text of any length.
            numbered: Whether to give each name one placeholder throughout, such as `[PER_1]`.
            key: With `numbered`, a file to write, or a dictionary to fill, with the `names` that
                the placeholders stand for and their `mentions`. Only its owner can read the file.

        Returns:
            The text, with `[LABEL]` in place of all that is hidden.
        """
        if key is not None and not numbered:
            raise TawnyError("key works with numbered=True")
        texts = ["" if is_missing(text) else require_text(text)]
        (redaction,) = self._get_redactor().redact(texts, numbered)
        if isinstance(key, str | Path):
            with atomic_output(Path(key), private=True) as file:
                file.write(redaction.key_line("0").encode(errors="replace"))
        elif key is not None:
            key.update(redaction.key())
        return redaction.apply()

    def _get_redactor(self) -> "Redactor":
        if self._redactor is None:
            with _opening:
                from tawny.tagging.redactor import Redactor

                self._redactor = self._redactor or Redactor(self.model, self.model.params)
        return self._redactor

    @overload
    def tag_tokens(self, tokens: list[str]) -> list[Entity]: ...
    @overload
    def tag_tokens(self, tokens: list[list[str]]) -> list[list[Entity]]: ...
    def tag_tokens(self, tokens: Any) -> Any:
        """Find the entities of text that is already split.

        Args:
            tokens: One sentence's tokens, or a document as a list of such sentences.

        Returns:
            The entities, or a list of them for each sentence. `start` and `end` count the
            sentence's tokens, and `text` joins them with spaces.
        """
        if isinstance(tokens, str):
            raise TypeError("tag_tokens takes a list of tokens; use tag for text")
        tokens = list(tokens)
        if all(isinstance(token, str) for token in tokens):
            return tag_sentences(self.model, [tokens])[0]
        if any(isinstance(token, str) for token in tokens):
            raise TypeError("tag_tokens takes a list of tokens or a list of such lists, not a mix")
        return tag_sentences(self.model, [list(sentence) for sentence in tokens])

    def explain(self, text: str) -> list[Explanation]:
        """Say why each entity won over the best tag sequence without it.

        Args:
            text: Raw text of up to 5,000 tokens.

        Returns:
            An explanation for each entity that `tag` finds, in order.
        """
        return Explainer(self.model, text).entities() if has_token(require_text(text)) else []

    def explain_misses(self, text: str, count: int = 3) -> list[Explanation]:
        """Explain the likeliest spans that were not tagged.

        Args:
            text: Raw text of up to 5,000 tokens.
            count: The largest number of candidates to return.

        Returns:
            The candidates, likeliest first. Each includes a word that `tag` leaves untagged.
        """
        return Explainer(self.model, text).misses(count) if has_token(require_text(text)) else []

    def suggest(
        self, pool: Iterable[str | None], count: int, labelled: Iterable[str] = ()
    ) -> list[Suggestion]:
        """Pick the documents that are most worth labelling: uncertain, and unlike one another.

        Args:
            pool: The texts to pick from, which are consumed lazily, one batch at a time.
            count: How many to pick.
            labelled: Texts that are labelled already, and are never picked.

        Returns:
            The picks, best first.
        """
        with naming_missing_package():
            from tawny.tagging.suggestions import pool_of_texts, suggest, text_hash

        require_working_polars()
        model, keys = self.model, set(map(text_hash, labelled))
        picks = suggest(
            model, pool_of_texts(batches_of(pool), model.params), count, model.params, keys
        )
        positions, texts = map(int, picks.documents["id"]), picks.documents["text"].to_list()
        return list(map(Suggestion, positions, texts, self.tag_many(texts)))

    def score(
        self, data: "LabelledData", settings: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Score the tagger on labelled data.

        Args:
            data: Files or documents, as `tawny.train` takes them.
            settings: Values for dotted keys of `params.yaml` under `read`, `text`, `decode` or
                `score`, as in `{"read.encoding": "latin-1"}`.

        Returns:
            What `tawny score --json` writes: `f1`, `precision` and `recall` as percentages, the
            same for each of the `types`, and the other measures.
        """
        with naming_missing_package():
            from tawny.evaluation.model_scores import compare_model
            from tawny.formats.in_memory import as_source
            from tawny.scoring.measures import measures

        require_working_polars()
        params = apply_overrides(self.model.params, settings or {}, "score with a model")
        return measures(compare_model(self.model, as_source(data), params))

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._archive, self._source, self._steering, self._decode, self._user_features
        return _unpickle, (self._key, *state)

    def _open(self) -> Model:
        model = load_model(self._archive, self._source, self._user_features)
        overrides = {f"decode.{name}": value for name, value in self._decode.items()}
        model.params = apply_overrides(model.params, overrides, "Tagger.load")
        self._steering.apply(model)
        return model


_last_unpickled: dict[str, Tagger] = {}


def _unpickle(
    key: str,
    archive: bytes,
    source: str,
    steering: Steering,
    decode: dict[str, Any],
    user_features: Sequence[UserFeature] = (),
) -> Tagger:
    """Unpickle a tagger. A worker is sent one with each task, and should open it only once."""
    with _opening:
        if key not in _last_unpickled:
            _last_unpickled.clear()
            _last_unpickled[key] = Tagger(archive, source, steering, user_features, **decode)
            _last_unpickled[key]._key = key
        return _last_unpickled[key]
