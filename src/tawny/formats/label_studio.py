"""Label Studio's results and predictions, for the files that it imports and for its ML backend."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any


def label_studio_result(
    number: int, entity: Mapping[str, Any], control: str = "label", text_tag: str = "text"
) -> dict[str, Any]:
    """Return an entity as a result of the `<Labels>` and `<Text>` tags that have these names.

    Its editor counts characters, as version 1.23 showed, though some exports have UTF-16 units.
    """
    value = {key: entity[key] for key in ("start", "end", "text")} | {"labels": [entity["label"]]}
    result = {"id": f"tawny-{number}", "from_name": control, "to_name": text_tag, "type": "labels"}
    score = {"score": round(entity["confidence"], 4)} if "confidence" in entity else {}
    return {**result, "value": value, **score}


def label_studio_prediction(
    results: Sequence[Mapping[str, Any]], version: str = "tawny"
) -> dict[str, Any]:
    """Return a task's prediction, whose score is the mean of its results'."""
    score = round(fmean([result["score"] for result in results] or [1]), 4)
    return {"model_version": version, "score": score, "result": results}
