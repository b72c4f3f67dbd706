"""Writing and reading the model file, which holds settings, knowledge and stages.

The manifest also names any of the user's features that the model needs, and has its rules and its
provenance. Format 2 lacks those. Format 1 is migrated first, and then checked like any other.
"""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from zstandard import ZstdError

from tawny.config.features import SWITCHES
from tawny.config.params import Params
from tawny.corpus.schemes import Tagset
from tawny.decoding.calibration import Calibration
from tawny.features.registry import knowledge_parts
from tawny.features.user_feature import UserFeature
from tawny.io.errors import TawnyError
from tawny.io.packages import naming_missing_package
from tawny.knowledge.lookup import Knowledge
from tawny.model.code_records import match_features, record_feature
from tawny.model.container import StoredArrays, check_size, read_manifest, write_container
from tawny.model.model import Model, extractor_for
from tawny.model.provenance import Provenance
from tawny.model.rule_files import Rule
from tawny.model.scorer import Scorer
from tawny.model.stage import MAX_TAGS, Stage, initial_transitions, quantisation_step
from tawny.model.ties import padded_width, weights_per_row
from tawny.model.vocabulary import HISTORY, Vocabulary
from tawny.model.weights import Parameters, Weights, dense_weights
from tawny.runtime.arrays import Array
from tawny.runtime.selection import Selection
from tawny.runtime.strings import Strings

FORMAT_VERSION = 3
_SECTIONS = ("text", "features", "model", "decode")  # Tagging reads no other settings.
KNOWLEDGE = "knowledge/"
# The readers raise these for wrong bytes, and for a manifest or an array that does not fit.
_CONTENT_ERRORS = (zipfile.BadZipFile, ZstdError, EOFError, LookupError, TypeError, ValueError)


class Bundle(NamedTuple):
    """The settings, knowledge and stages that a model's file holds.

    `stages` has stage one for each layer, from the innermost, and then any stage two for each.
    """

    params: Params
    knowledge: Knowledge
    stages: Sequence[Stage]


def pack(
    bundle: Bundle,
    user_features: Sequence[UserFeature] = (),
    provenance: Provenance | None = None,
    rules: Sequence[Rule] = (),
) -> bytes:
    """Return the bytes of a model's file.

    Args:
        bundle: The model. Its weights must have been through `quantise_weights`.
        user_features: The user's features that it was trained with, as its extractor lists them.
        provenance: What it was made from.
        rules: The rules that it applies wherever it is loaded.
    """
    params, knowledge, stages = bundle
    settings = params.model_dump(
        include=set(_SECTIONS), exclude={"features": set(params.features.user_switches)}
    )
    # The template's lines are kept, but not its path.
    settings["features"]["template"] = "stored" if knowledge.template else ""
    parts, stage_entries = {KNOWLEDGE: stored_knowledge(knowledge, params).arrays}, []
    for number, stage in enumerate(stages, start=1):
        step = quantisation_step(stage.parameters.weights.values)
        parts[f"stage{number}/"] = _stage_arrays(stage, step)
        stage_entries.append(
            {
                "types": stage.tagset.types,
                "latent": stage.tagset.latent,
                "calibration": stage.calibration,
                "columns": stage.vocabulary.counts,
                "weight_step": step * stage.weight_step,
                "tied": stage.tied,
            }
        )
    manifest = {
        "format_version": FORMAT_VERSION,
        "params": settings,
        "stages": stage_entries,
        "code": list(map(record_feature, user_features)),
        "provenance": provenance or {},
        "rules": [rule._asdict() for rule in rules],
    }
    return write_container(manifest, parts, params.threads)


def stored_knowledge(knowledge: Knowledge, params: Params) -> Knowledge:
    """Return the part of the knowledge that a model with these settings keeps."""
    uses_features = params.model.traits.uses_features
    return knowledge.only(knowledge_parts(params.features) if uses_features else set())


def unpack(data: bytes, source: Path | str) -> Bundle:
    """Read a model's file into its parts. An error names the `source`."""
    with naming_bad_file(source):
        manifest, arrays = read_contents(data)
        params = read_params(manifest)
        return Bundle(params, _read_knowledge(arrays), _read_stages(manifest, arrays, params))


def unpack_knowledge(data: bytes) -> Knowledge:
    """Open a knowledge file or a model. An array is decompressed, and checked, at its first use."""
    return _read_knowledge(read_contents(data)[1])


def load_model(data: bytes, source: Path | str, code: Sequence[UserFeature] = ()) -> Model:
    """Read a model's file, and make it ready to tag. An error names the `source`.

    The model takes those features of the `code` that it was trained with.
    """
    with naming_bad_file(source):
        manifest, arrays = read_contents(data)
        if "stages" not in manifest:
            raise TawnyError("it holds knowledge alone, for `tawny train --knowledge`")
        params = read_params(manifest)
        user_features = match_features(manifest.get("code", []), code, source)
        stages = _read_stages(manifest, arrays, params)
        scorer, chains = Scorer(stages), [stage.chain() for stage in stages]
        del stages  # Freeing the stages first lowers the peak memory of reading the knowledge.
        extractor = extractor_for(_read_knowledge(arrays), params, user_features)
        for column in (name for stage in manifest["stages"] for name in stage["columns"]):
            if column != HISTORY and column not in extractor.family_of:
                raise TawnyError(
                    f"it has weights for {column!r}, which this tawny does not compute; "
                    "use the version that made it, or train it again"
                )
        model = Model(params, extractor, scorer, chains)
        model.set_rules([Rule(**rule) for rule in manifest.get("rules", [])])
        return model


@contextmanager
def naming_bad_file(source: Path | str, kind: str = "tawny model") -> Iterator[None]:
    """Turn a failure to open a file into an error that names the file and the cause.

    The file is blamed only for errors of content, since opening it also loads kernels and modules.
    """
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except TawnyError as error:
        raise TawnyError(f"{source}: cannot open this {kind}: {error}") from None
    except Exception as error:
        verdict = f"cannot open this {kind}"
        if isinstance(error, _CONTENT_ERRORS):
            verdict = f"not a {kind}, or one that is cut short or damaged"
        cause = shorten(f"{type(error).__name__}: {error}", 200)
        raise TawnyError(f"{source}: {verdict} ({cause})") from error


def read_contents(data: bytes) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """Return a file's manifest and its arrays, migrated to the current format."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    manifest = read_manifest(archive)
    version = manifest["format_version"]
    if version > FORMAT_VERSION:
        raise TawnyError(
            f"it has format {version}, and this tawny reads up to {FORMAT_VERSION}; upgrade tawny"
        )
    if version == 1:
        with naming_missing_package():  # Only this needs Arrow, which is slow to import.
            from tawny.model.format1 import migrate

        return migrate(archive, manifest)
    return manifest, StoredArrays(archive, manifest)


def read_params(manifest: Mapping[str, Any]) -> Params:
    """Read stored settings, dropping unknown keys and turning off families that the file lacks."""
    stored, settings = manifest["params"], Params().model_dump(include=set(_SECTIONS))
    settings["features"] |= dict.fromkeys(SWITCHES, False)
    for section, values in settings.items():
        values |= {name: value for name, value in stored.get(section, {}).items() if name in values}
    for record in manifest.get("code", []):
        settings["features"].setdefault(record["name"], True)
    return Params.model_validate(settings)


def _stage_arrays(stage: Stage, step: float) -> dict[str, Array]:
    weights, transitions = stage.parameters
    arrays = {
        "names": stage.vocabulary.strings.data,
        "transitions": transitions,
        "prior": stage.prior,
    }
    if weights.is_sparse:
        arrays |= {"offsets": weights.offsets, "tags": weights.tags}
    size = weights_per_row(stage.tagset, stage.tied)
    values = weights.values if weights.is_sparse else weights.values[:, :size]
    return arrays | {"values": np.rint(values / np.float32(step)).astype(np.int16)}


def _read_knowledge(arrays: Mapping[str, Array]) -> Knowledge:
    return Knowledge(Selection.under(arrays, KNOWLEDGE))


def _read_stages(manifest: Any, arrays: Mapping[str, Array], params: Params) -> list[Stage]:
    stages = [
        _read_stage(Selection.under(arrays, f"stage{number}/"), entry, params)
        for number, entry in enumerate(manifest["stages"], start=1)
    ]
    layers, kinds = params.model.layer_count, {(stage.tagset, stage.tied) for stage in stages}
    if len(stages) not in (layers, 2 * layers) or len(kinds) > 1:
        raise ValueError("each layer has one stage or two, and all have the same types")
    return stages


def _read_stage(arrays: Mapping[str, Array], entry: Any, params: Params) -> Stage:
    """Read one stage, and check every array's shape, since kernels do not check their indices."""
    tagset = Tagset(params.model.scheme, tuple(entry["types"]), tuple(entry.get("latent", ())))
    tags, counts = len(tagset.tags), entry["columns"]
    vocabulary = Vocabulary(Strings.split(arrays["names"].view(np.uint8)), counts, tags)
    if not 0 < tags <= MAX_TAGS or min(counts.values(), default=0) < 0:
        raise ValueError("the numbers of tags and attributes are out of range")
    if vocabulary.strings.size != sum(counts.values()):
        raise ValueError("the names do not fit the columns")
    check_size(8 * tags ** (1 + max(params.model.order, 1)))
    transitions = initial_transitions(tagset, params.model.order)
    prior = np.empty((2, len(tagset.all_types), len(tagset.all_types)))
    transitions[:], prior[:] = arrays["transitions"], arrays["prior"]
    tied = bool(entry["tied"])
    if tied and ("offsets" in arrays or tagset.scheme == "plain"):
        raise ValueError("these weights cannot be tied")
    weights = _read_weights(arrays, vocabulary, tagset, tied)
    normalised = params.model.traits.locally_normalised
    calibration = Calibration(*entry["calibration"])
    parameters, step = Parameters(weights, transitions), float(entry["weight_step"])
    return Stage(tagset, vocabulary, parameters, normalised, prior, calibration, step, tied)


def _read_weights(
    arrays: Mapping[str, Array], vocabulary: Vocabulary, tagset: Tagset, tied: bool
) -> Weights:
    rows, values = int(vocabulary.row_offsets()[-1]), arrays["values"]
    width = padded_width(tagset, tied)
    if values.dtype != np.int16:
        values = values.astype(np.float32, copy=False)
    if "offsets" not in arrays:
        if values.shape != (rows, weights_per_row(tagset, tied)):
            raise ValueError("the weights do not fit the vocabulary")
        return dense_weights(values)._replace(width=width)
    offsets, tags = arrays["offsets"].astype(np.int64), arrays["tags"].astype(np.int32)
    if not (
        offsets.shape == (rows + 1,)
        and offsets[0] == 0
        and values.shape == (1, offsets[-1]) == (1, *tags.shape)
        and (np.diff(offsets) >= 0).all()
        and ((tags >= 0) & (tags < vocabulary.tags)).all()
    ):
        raise ValueError("the sparse weights do not fit the vocabulary")
    return Weights(values, offsets, tags, width)
