"""A file's records with their labels. The key that holds those is chosen for the whole file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tawny.config.params import Params
from tawny.corpus.building import Document
from tawny.corpus.given import FORMER
from tawny.corpus.tables import Note
from tawny.formats.offsets import CHARACTERS, place_spans
from tawny.formats.records import contents, spans
from tawny.formats.records.contents import TokenRecord
from tawny.formats.records.dialects import (
    CANCELLED,
    CORRECTION_KEYS,
    NOT_LABELS,
    SPAN_KEYS,
    TAG_KEYS,
    TEXT_KEYS,
    TOKEN_KEYS,
    dialect_of,
)
from tawny.formats.records.record import BadRecordError, Record
from tawny.formats.records.token_files import TokenFile
from tawny.formats.texts import Identity, Texts
from tawny.io.errors import TawnyError, excerpt

SKIPPED, PASSED_OVER, OFFSETS = "skipped document", "labels passed over", "offsets"
REJECTED = "rejected or unlabelled span"


def read_records(
    records: Iterable[Record], source: Path | str, params: Params
) -> Texts | TokenFile:
    return _Reader(str(source), params).read(contents.flattened(records))


class _Reader:
    def __init__(self, source: str, params: Params) -> None:
        self.source, self.params = source, params
        self.notes: list[Note] = []

    def read(self, records: Iterable[Record]) -> Texts | TokenFile:
        kept, texts, sentences = [], [], []
        for record in records:
            with self._at(record.line):
                found = contents.content(record, self.source, self.params.read)
                if reason := _why_skipped(record.value):
                    self.notes.append(Note(SKIPPED, self.source, record.line, reason))
                    continue
                if record.value.get(CANCELLED):
                    detail = "an annotation was cancelled"
                    self.notes.append(Note(PASSED_OVER, self.source, record.line, detail))
                kept.append(record)
                if isinstance(found, Document):
                    texts.append(found)
                else:
                    sentences.append(found)
                if texts and sentences:
                    raise BadRecordError("records with tokens and records with text are mixed")
        return self._with_tags(kept, sentences) if sentences else self._with_spans(kept, texts)

    def _with_tags(self, records: Sequence[Record], found: Sequence[TokenRecord]) -> TokenFile:
        chosen = self.params.read.tag_column
        keys = self._label_keys(records, chosen, TAG_KEYS, contents.like_tags, "--tag-column")
        tagged = []
        for (line, value, *_), record in zip(records, found, strict=True):
            key = next((key for key in keys or TAG_KEYS if key in value), "")
            tags, size = contents.tags_in(value.get(key)), sum(map(len, record.sentences))
            with self._at(line):
                if tags is None and any(map(spans.like_spans, value.values())):
                    raise BadRecordError("spans must count the characters of a text, not tokens")
                if tags is None and isinstance(value.get(key), list):
                    raise BadRecordError(f"{key!r} must hold a string or an integer for each token")
                if tags is None:
                    raise BadRecordError("tokens without tags; --tag-column names their key")
                if len(tags) != size:
                    raise BadRecordError(f"{size} tokens but {len(tags)} tags")
            tagged.append(record._replace(tags=tags))
        return TokenFile(tagged, self.source, self.notes, self._unread(records, keys or TAG_KEYS))

    def _with_spans(self, records: Sequence[Record], documents: Sequence[Document]) -> Texts:
        records = [record._replace(value=self._without_stale(record)) for record in records]
        chosen = self.params.read.span_column
        keys = self._label_keys(records, chosen, SPAN_KEYS, spans.like_spans, "--span-column")
        entries = [self._entries(record, keys) for record in records]
        dialects = [dialect_of(record.value) for record in records]
        placed = place_spans(
            [document.text for document in documents],
            [[entry.claim for entry in own] for own in entries],
            [dialect.unit for dialect in dialects],
        )
        labelled = []
        for record, document, own, places in zip(records, documents, entries, placed, strict=True):
            with self._at(record.line):
                checked = [spans.checked(document.text, *x) for x in zip(own, places, strict=True)]
            labelled.append(document._replace(spans=checked))
            for unit in sorted({place.unit or CHARACTERS for place in places} - {CHARACTERS}):
                self.notes.append(Note(OFFSETS, self.source, record.line, f"taken to count {unit}"))
        identities = [
            Identity(str(record.value[x.identity]), x.copies_in_file)
            if record.value.get(x.identity) is not None
            else None
            for record, x in zip(records, dialects, strict=True)
        ]
        return Texts(labelled, self.notes, identities, self._unread(records, keys))

    def _unread(self, records: Sequence[Record], label_keys: Sequence[str]) -> frozenset[str]:
        read = self.params.read
        used = {"id", *label_keys, *TEXT_KEYS, *TOKEN_KEYS, read.text_column, read.token_column}
        return frozenset(
            k for x in records for k, item in x.value.items() if item and k not in used
        )

    def _without_stale(self, record: Record) -> dict[str, Any]:
        """Our predictions, which a tool imported and has exported again beside the corrections."""
        line, value, *_ = record
        if self.params.read.span_column or not spans.is_our_own(value.get("entities")):
            return value
        has_others = any(isinstance(value.get(key), list) for key in CORRECTION_KEYS)
        is_corrected = has_others and "confidence" in value["entities"][0]
        is_tagged_since = FORMER in value and not has_others
        if not (is_corrected or dialect_of(value).keeps_imports) or is_tagged_since:
            return value
        detail = "'entities' holds what was imported, and not the corrections"
        self.notes.append(Note(PASSED_OVER, self.source, line, detail))
        return {key: item for key, item in value.items() if key != "entities"}

    def _label_keys(
        self,
        records: Sequence[Record],
        chosen: int | str | None,
        known: Sequence[str],
        holds_labels: Callable[[Any], bool],
        flag: str,
    ) -> list[str]:
        """The keys to read labels from, best first. Any others that hold some are noted."""
        if chosen is not None:
            if records and not any(chosen in record.value for record in records):
                raise TawnyError(f"{self.source}: no record has the key {chosen!r} of {flag}")
            return [str(chosen)]
        lines: dict[str, int] = {}  # where each key first holds labels
        for line, value, *_ in records:
            for key, item in value.items():
                if key not in lines and _may_hold_labels(key) and holds_labels(item):
                    lines[key] = line
        ranks = {key: _rank(key, known) for key in lines}
        usual = sorted((key for key in lines if ranks[key] < len(known)), key=ranks.__getitem__)
        if known == TAG_KEYS and (surest := _surest_tag_key(records)):
            usual = [surest]
        if not usual and len(lines) > 1:
            cause = f"labels are under {' and '.join(map(repr, lines))}; choose one with {flag}"
            raise TawnyError.at(self.source, max(lines.values()), cause)
        keys = usual or list(lines)
        for key in lines:
            others = (record for record in records if key != _first_key(record, keys))
            passed = (line for line, value, *_ in others if holds_labels(value.get(key)))
            if first := next(passed, None):
                detail = f"those under {excerpt(key)}; {flag} chooses them"
                self.notes.append(Note(PASSED_OVER, self.source, first, detail))
        return keys

    def _entries(self, record: Record, keys: Sequence[str]) -> list[spans.Entry]:
        line, value, *_ = record
        # With no spans anywhere, whatever stands under a usual key is a slip worth naming.
        usual = [key for key in value if key.split(".")[0] in SPAN_KEYS and value[key]]
        if value.get("entities") == [] and not any(map(spans.like_spans, value.values())):
            usual = []
        items = value.get(_first_key(record, keys or usual))
        with self._at(line):
            if not keys and any(map(contents.like_tags, value.values())):
                raise BadRecordError("tags without a list of tokens; --token-column names its key")
            if items and not isinstance(items, list):
                raise BadRecordError(f"expected a list of spans, not {excerpt(str(items))}")
            found: list[spans.Entry] = []
            for item in items or []:
                if isinstance(item, dict) and (not _is_accepted(item) or item.get("labels") == []):
                    self.notes.append(Note(REJECTED, self.source, line, "it is left out"))
                else:
                    found += spans.entries(item, self.params.read.span_keys)
        return found

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except BadRecordError as error:
            raise TawnyError.at(self.source, line, str(error)) from None


def _surest_tag_key(records: Sequence[Record]) -> str | None:
    """One that holds the tags though they may not look it, being numbers or O alone."""
    for _, value, *_ in records:
        for key in TAG_KEYS:
            tags = contents.tags_in(value.get(key))
            if tags and (key.startswith("ner") or tags[0].isdecimal()):
                return key
    return None


def _is_accepted(item: dict[str, Any]) -> bool:
    """Prodigy's other answers are reject and ignore."""
    return str(item.get("answer")).strip().lower() not in ("reject", "ignore")


def _why_skipped(record: dict[str, Any]) -> str | None:
    if not _is_accepted(record):
        return "its annotation was not accepted"
    has_spans = any(spans.like_spans(item) for key, item in record.items() if key != "entities")
    if record.get("annotator", True) in (None, "") and not has_spans:
        return "nobody has annotated it"
    return None


def _may_hold_labels(key: str) -> bool:
    return key not in TEXT_KEYS and not any(part in NOT_LABELS for part in key.split("."))


def _rank(key: str, known: Sequence[str]) -> int:
    return min((known.index(part) for part in key.split(".") if part in known), default=len(known))


def _first_key(record: Record, keys: Sequence[str]) -> str | None:
    return next((key for key in keys if record.value.get(key) is not None), None)
