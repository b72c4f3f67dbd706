"""Turning a project's tasks into those of the plain NER template, which `tawny.train` reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tawny.formats.offsets import IMPOSSIBLE, UTF16, RawOffsets, boundary_errors, resolve_offsets
from tawny.serving.label_studio.labelling_config import TextField

Record = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


def training_records(
    tasks: Iterable[Record], fields: Sequence[TextField]
) -> tuple[list[Record], list[int]]:
    """Return a task for each annotated text, and the ids of the tasks that lost an annotation.

    An annotation whose spans do not fit its text, as after an edit to the text, is left out. The
    reader would refuse it, and so stop all training.
    """
    records, left_out = [], set()
    for task in tasks:
        for field in fields:
            text, annotations = _without_surrogates(field.text_in(task["data"])), []
            for annotation in (x for x in task["annotations"] if not x["was_cancelled"]):
                spans = list(_spans(annotation["result"] or [], field))
                if _fit(spans, text):
                    result = [{"to_name": "text", "value": span} for span in spans]
                    annotations.append(annotation | {"result": result})
                else:
                    left_out.add(task["id"])
            if annotations and text.strip():
                data = {"text": text}
                records.append({"id": task["id"], "data": data, "annotations": annotations})
    return records, sorted(left_out)


def _spans(results: Sequence[Record], field: TextField) -> Iterator[Record]:
    """Yield the spans of one text, with the labels that the config gives it."""
    for result in results:
        match result:
            case {"value": {"start": int(start), "end": int(end), "labels": list(labels)}}:
                kept = [x for x in labels if isinstance(x, str) and x in field.controls]
                if kept and result.get("to_name") == field.name:
                    span = {"start": int(start), "end": int(end), "labels": kept}
                    if (quoted := result["value"].get("text")) and isinstance(quoted, str):
                        span["text"] = _without_surrogates(quoted)
                    yield span


def _fit(spans: Sequence[Record], text: str) -> bool:
    written = [RawOffsets(span["start"], span["end"], span.get("text")) for span in spans]
    (resolved,) = resolve_offsets([text], [written], [UTF16])
    return all(
        boundary_errors(text, start, end, span.quoted) < IMPOSSIBLE
        for (start, end, _), span in zip(resolved, written, strict=True)
    )


def _without_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
