"""Finding the places of names that a language model quoted with no offsets, or with wrong ones.

Only weak labels are read so. In true labels, a guessed place could pass for a checked one.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import regex

from tawny.corpus.characters import UNSPACED
from tawny.formats.records.dialects import LABEL_KEYS, SPAN_KEYS, START_KEYS
from tawny.formats.records.record import Record
from tawny.formats.records.record_file import RecordFile
from tawny.formats.records.spans import is_span_list
from tawny.io.errors import excerpt

NOT_IN_TEXT, NO_ANSWER = "name that its text lacks", "answer that is no list of names"
_NAME_KEYS = ("text", "name", "entity_value", "mention", "value", "span", "entity", "word")
_LETTER = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]{{2}}", regex.V1)


def with_offsets(file: RecordFile, record: Record, text: str) -> Record:
    """Return the record with each of its quoted names as a span, wherever the text has it."""
    keys = [file.settings.span_column] if file.settings.span_column else SPAN_KEYS
    value = dict(record.value)
    if not any(is_span_list(item) for item in value.values() if isinstance(item, list)):
        for key in keys:
            value = _with_names_listed(_with_json_read(value, key), key)
    answers = {key: value[key] for key in keys if key in value}
    for key, items in answers.items():
        if isinstance(items, list):
            # Of several types for one span the first is learnt, and so that must be the likeliest.
            items = sorted(items, key=_score, reverse=True)
            value[key] = [span for item in items for span in _spans(file, record.line, item, text)]
    if answers and all(x is None or (x and isinstance(x, str)) for x in answers.values()):
        # A call that failed leaves null or an excuse, which does not say that there is no entity.
        if excuse := next(filter(None, answers.values()), None):
            file.note(NO_ANSWER, record.line, f"{excerpt(excuse)}, so the text is unknown")
        value |= dict.fromkeys(answers) | {"unknown": [{"start": 0, "end": len(text)}]}
    return record._replace(value=value)


def _with_json_read(value: dict[str, Any], key: str) -> dict[str, Any]:
    """Parse an answer that was stored as a string, perhaps in a Markdown code block."""
    if isinstance(answer := value.get(key), str):
        with suppress(ValueError, RecursionError):
            match json.loads(answer.strip().strip("`").removeprefix("json")):
                case list(items):
                    return value | {key: items}
                case dict(by_type):
                    return value | {key: []} | {f"{key}.{x}": by_type[x] for x in by_type}
    return value


def _with_names_listed(value: dict[str, Any], key: str) -> dict[str, Any]:
    """Turn an object from each type to its names, flattened as in entities.PER, into pairs."""
    prefix = f"{key}."
    by_type = {x.removeprefix(prefix): value[x] for x in value if x.startswith(prefix)}
    if not by_type:
        return value
    pairs = [
        [name, label]
        for label, names in by_type.items()
        for name in (names if isinstance(names, list) else [names])
        if name not in (None, "")
    ]
    is_one_entity = isinstance(by_type.get("text"), str) and _first_string(by_type, LABEL_KEYS)
    others = {x: item for x, item in value.items() if not x.startswith(prefix)}
    return others | {key: [by_type] if is_one_entity else pairs}


def _spans(file: RecordFile, line: int, item: Any, text: str) -> list[Any]:
    """Return the spans that an item stands for. One that needs no search stays as it is."""
    start: int | None = None
    match item:
        case [str(name), str(label)]:
            pass
        case {"text": str(name), "start": int(start), "end": int(end)} if text[start:end] != name:
            label = _first_string(item, LABEL_KEYS)
        case dict() if all(item.get(key) is None for key in START_KEYS):
            name = _first_string(item, _NAME_KEYS)
            label = _first_string({k: v for k, v in item.items() if v != name}, LABEL_KEYS)
        case _:
            return [item]
    if not (name.strip() and label):
        return [item]
    places = list(_places(name, text, 0)) or list(_places(name, text, regex.IGNORECASE))
    if not places:
        file.note(NOT_IN_TEXT, line, f"{label} {excerpt(name)} is left out")
    elif start is not None:
        places = [min(places, key=lambda place: abs(place[0] - start))]
    return [{"start": a, "end": b, "text": text[a:b], "label": label} for a, b in places]


def _places(name: str, text: str, flags: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each occurrence of the name that cuts no word."""
    for match in regex.finditer(r"\s+".join(map(regex.escape, name.split())), text, flags):
        if not any(edge and _LETTER.match(text, edge - 1) for edge in match.span()):
            yield match.span()


def _score(item: Any) -> float:
    score = item.get("score") if isinstance(item, dict) else None
    return score if isinstance(score, int | float) else 0


def _first_string(item: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((item[key] for key in keys if isinstance(item.get(key), str)), "")
