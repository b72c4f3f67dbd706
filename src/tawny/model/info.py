"""Describing a model or a knowledge file from its manifest, without any of the user's code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tawny.config.features import SWITCHES
from tawny.config.section import flatten
from tawny.knowledge.lookup import Knowledge
from tawny.model.archive import KNOWLEDGE, naming_bad_file, read_contents, read_params
from tawny.model.model import extractor_for
from tawny.model.provenance import inherit_licence, knowledge_sources
from tawny.runtime.arrays import Array
from tawny.runtime.selection import Selection


def describe_file(data: bytes, source: Path | str) -> dict[str, Any]:
    """Return what `tawny info --json` writes. What an older file did not record is None."""
    with naming_bad_file(source, "tawny model or knowledge file"):
        manifest, arrays = read_contents(data)
        sources = knowledge_sources(manifest | {"arrays": arrays})
        info = {
            "file": "model" if "stages" in manifest else "knowledge",
            "format_version": manifest["format_version"],
            "bytes": len(data),
            "tawny_version": None,
        }
        if "stages" in manifest:
            info |= _describe_model(manifest, arrays)
        licence = {"credit": None, **inherit_licence(sources)}
        info |= manifest.get("provenance", {}) | {"knowledge": sources} | licence
        if "stages" in manifest:
            info["settings"] = _without_idle_switches(info["settings"], info["families"])
        return info


def describe_base(base: Mapping[str, Any] | None) -> list[str]:
    """Return plain lines on how a model used the `base` of its provenance, or none."""
    if base is None:
        return []
    types = (new if new == old else f"{new} (its {old})" for new, old in base["types"].items())
    use = f"with a weight of {base['weight']:g}" if base["weight"] else "as a starting point"
    lines = [f"{base['name']}, for {', '.join(types) or 'no type'}, {use}"]
    if scores := base["out_of_fold"]:
        line = (
            "F1 of a quick model out of fold: {with_base:.2f} with it, {without_base:.2f} without"
        )
        lines.append(f"{line}; the base alone has {{base_alone:.2f}}".format(**scores))
    return lines


def _without_idle_switches(settings: dict[str, Any], families: list[str]) -> dict[str, Any]:
    """Leave out the switches that were on to no effect."""
    idle = {f"features.{name}" for name in SWITCHES if name not in families}
    return {key: value for key, value in settings.items() if not (key in idle and value)}


def _describe_model(manifest: dict[str, Any], arrays: Mapping[str, Array]) -> dict[str, Any]:
    params, stages = read_params(manifest), manifest["stages"]
    return {
        "kind": params.model.kind,
        "scheme": params.model.scheme,
        "stages": len(stages) // params.model.layer_count,
        "layers": params.model.layer_count,
        "types": list(stages[-1]["types"]),
        "latent_types": list(stages[-1].get("latent", [])),
        "attributes": sum(stages[-1]["columns"].values()),
        "families": _families_with_attributes(manifest, arrays),
        "code": manifest.get("code", []),
        "rules": manifest.get("rules", []),
        "data": None,
        "base": None,
        "dev_scores": None,
        "settings": flatten(manifest["params"]),
    }


def _families_with_attributes(manifest: dict[str, Any], arrays: Mapping[str, Array]) -> list[str]:
    """Return tawny's families that the model has weights for. One that had no input has none."""
    params = read_params(manifest)
    if not params.model.traits.uses_features:
        return []
    family_of = extractor_for(Knowledge(Selection.under(arrays, KNOWLEDGE)), params).family_of
    counts = (item for stage in manifest["stages"] for item in stage["columns"].items())
    used = {family_of.get(column) for column, count in counts if count}
    return [name for name in SWITCHES if name in used and params.features.is_on(name)]
