"""The one feature path, which the pipeline and the tagger share."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import polars as pl

from tawny.base.params import FeatureParams
from tawny.features.cluster import NO_MEMBERSHIPS, cluster_features, memberships
from tawny.features.column import Features
from tawny.features.columns import column_features
from tawny.features.context import context_features
from tawny.features.gazetteer import gazetteer_features
from tawny.features.knowledge import Knowledge
from tawny.features.local import local_features

FAMILIES = ("local", "cluster", "gazetteer", "context", "columns")


def features_by_family(
    words: pl.DataFrame,
    knowledge: Knowledge,
    params: FeatureParams,
    ready: Mapping[str, Features] | None = None,
) -> dict[str, Features]:
    """Stage one's features, built unless `ready`. A family that is off has none."""
    member = memberships(words, knowledge) if params.cluster else NO_MEMBERSHIPS
    template = knowledge.template["line"].to_list()
    builders: dict[str, Callable[[], Features]] = {
        "local": lambda: local_features(words),
        "cluster": lambda: cluster_features(words, member, knowledge, params.prefix_bits),
        "gazetteer": lambda: gazetteer_features(words, knowledge.gazetteer_phrases, "gazetteer"),
        "context": lambda: context_features(words, member),
        "columns": lambda: column_features(words, template, params.columns),
    }

    def build(family: str) -> Features:
        if ready and family in ready:
            return ready[family]
        wanted = getattr(params, family) or (family == "columns" and template)
        return builders[family]() if wanted else {}

    return {family: build(family) for family in FAMILIES}


def all_features(
    words: pl.DataFrame,
    knowledge: Knowledge,
    params: FeatureParams,
    ready: Mapping[str, Features] | None = None,
) -> Features:
    families = features_by_family(words, knowledge, params, ready).values()
    return {name: column for features in families for name, column in features.items()}


def knowledge_in_use(knowledge: Knowledge, params: FeatureParams) -> Knowledge:
    """What a model has to carry: the tables of switched-off families are emptied."""
    unused = [] if params.cluster else ["clusters", "cases"]
    unused += [] if params.gazetteer else ["gazetteer"]
    return replace(knowledge, **{name: getattr(knowledge, name).clear() for name in unused})
