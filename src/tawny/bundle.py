"""The model file: all that tagging needs, as JSON, Parquet and NumPy entries in a zip archive."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tawny.base.arrays import Floats
from tawny.base.errors import TawnyError
from tawny.base.files import atomic_output, parquet_bytes
from tawny.base.params import FeatureParams, TextParams
from tawny.corpus.schemes import Tagset
from tawny.features.knowledge import Knowledge
from tawny.models.model import Model, free_transitions
from tawny.models.vocabulary import Vocabulary

FORMAT_VERSION = 1
_MANIFEST = "tawny.json"


class Bundle(NamedTuple):
    text: TextParams
    features: FeatureParams
    knowledge: Knowledge
    stages: tuple[Model, ...]


def save_bundle(path: Path, bundle: Bundle) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "text": bundle.text.model_dump(),
        "features": bundle.features.model_dump(),
        "stages": [_describe(model) for model in bundle.stages],
    }
    with atomic_output(path) as file, zipfile.ZipFile(file, "w") as archive:

        def add(name: str, data: bytes) -> None:
            # A bare ZipInfo has a fixed date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), data)

        add(_MANIFEST, json.dumps(manifest, indent=2).encode())
        for name, table in bundle.knowledge._asdict().items():
            add(f"{name}.parquet", parquet_bytes(table))
        for number, model in enumerate(bundle.stages, start=1):
            names = pl.concat(
                [pl.Series("name", dtype=pl.String), *model.vocabulary.names.values()]
            )
            add(f"stage{number}/names.parquet", parquet_bytes(names.to_frame()))
            add(f"stage{number}/weights.npy", _npy(model.weights[:, : len(model.tagset.tags)]))
            add(f"stage{number}/transitions.npy", _npy(model.transitions))


def load_bundle(path: Path) -> Bundle:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise TawnyError(
                    f"{path}: this model has format {manifest['format_version']}, and this tawny "
                    f"reads up to {FORMAT_VERSION}; upgrade tawny"
                )
            return Bundle(
                TextParams(**manifest["text"]),
                FeatureParams(**manifest["features"]),
                Knowledge(
                    *(pl.read_parquet(archive.read(f"{n}.parquet")) for n in Knowledge._fields)
                ),
                tuple(
                    _read_stage(archive, f"stage{number}", stage)
                    for number, stage in enumerate(manifest["stages"], start=1)
                ),
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise TawnyError(
            f"{path}: not a tawny model, or one that is cut short or damaged"
        ) from error


def _describe(model: Model) -> dict[str, Any]:
    return {
        "scheme": model.tagset.scheme,
        "types": model.tagset.types,
        "columns": {column: len(names) for column, names in model.vocabulary.names.items()},
    }


def _npy(array: Floats) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def _read_stage(archive: zipfile.ZipFile, folder: str, stage: dict[str, Any]) -> Model:
    tagset = Tagset(stage["scheme"], tuple(stage["types"]))
    rest, names = pl.read_parquet(archive.read(f"{folder}/names.parquet"))["name"].rechunk(), {}
    for column, count in stage["columns"].items():
        names[column], rest = rest[:count], rest[count:]
    vocabulary = Vocabulary(names)

    def array(name: str) -> Any:
        return np.load(io.BytesIO(archive.read(f"{folder}/{name}.npy")))

    # Kernels do not check their indices, so the stored arrays must fill ones of the right shape.
    transitions = free_transitions(tagset)
    transitions[:] = array("transitions")
    weights = np.zeros((len(vocabulary), transitions.shape[1]), np.float32)
    weights[:, : len(tagset.tags)] = array("weights")
    return Model(tagset, vocabulary, weights, transitions)
