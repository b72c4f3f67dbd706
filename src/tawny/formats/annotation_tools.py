"""Writing the files that doccano, Prodigy and Label Studio import."""

from collections.abc import Iterator
from typing import Any

from tawny.corpus.given import output_record
from tawny.corpus.tables import Corpus, documents_with_records
from tawny.formats.jsonl import to_json
from tawny.formats.label_studio import label_studio_prediction, label_studio_result
from tawny.formats.offsets import to_utf16


def write_doccano(corpus: Corpus) -> Iterator[str]:
    """Yield a line of JSON for each document, with offsets in UTF-16 units."""
    for name, text, spans, record in documents_with_records(corpus):
        edges = to_utf16(text, [span[key] for span in spans for key in ("start", "end")])
        label = [[*edges[2 * n : 2 * n + 2], span["label"]] for n, span in enumerate(spans)]
        # doccano exports this key again, which shows whether anyone has corrected the labels.
        predictions = {"predictions": label} if "confidence" in corpus.spans else {}
        yield to_json(output_record(record, name, text, {"label": label} | predictions)) + "\n"


def write_prodigy(corpus: Corpus) -> Iterator[str]:
    """Yield a line of JSON for each document. It has tokens, which Prodigy's spans must fit."""
    token_offsets = corpus.document_offsets(corpus.tokens)
    edges = corpus.tokens["start", "end"].rows()
    for number, (name, text, spans, record) in enumerate(documents_with_records(corpus)):
        first, stop = token_offsets[number : number + 2]
        tokens = [
            {"text": text[a:b], "start": a, "end": b, "id": n, "ws": text[b : b + 1].isspace()}
            for n, (a, b) in enumerate(edges[first:stop])
        ]
        listed = [
            {key: span[key] for key in ("start", "end", "label")}
            | {"token_start": span["first"] - first, "token_end": span["stop"] - 1 - first}
            for span in spans
        ]
        yield to_json(output_record(record, name, text, {"tokens": tokens, "spans": listed})) + "\n"


def write_label_studio(corpus: Corpus) -> Iterator[str]:
    """Yield tasks for Label Studio's NER template, as a JSON array's items, each after a comma."""
    for name, text, spans, record in documents_with_records(corpus):
        results = [
            label_studio_result(n, span | {"text": text[span["start"] : span["end"]]})
            for n, span in enumerate(spans)
        ]
        data = output_record(record, name, text, {"label": None})
        del data["label"]  # Its exports need that key for the spans.
        task: dict[str, Any] = {"data": data}
        if "confidence" in corpus.spans:
            task["predictions"] = [label_studio_prediction(results)]
        else:
            task["annotations"] = [{"result": results}]
        yield ",\n" + to_json(task)
