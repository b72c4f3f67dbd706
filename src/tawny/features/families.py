"""The one feature path, which the pipeline and the tagger share."""

from collections.abc import Mapping

import polars as pl

from tawny.base.params import FeatureParams
from tawny.features.aggregation import aggregation_features
from tawny.features.cluster import cluster_features, cluster_paths
from tawny.features.columns import column_features
from tawny.features.context import context_features
from tawny.features.gazetteer import gazetteer_features
from tawny.features.knowledge import Knowledge
from tawny.features.local import local_features

FAMILIES = ("local", "cluster", "gazetteer", "context", "columns")


def feature_tables(
    words: pl.DataFrame,
    knowledge: Knowledge,
    params: FeatureParams,
    ready: Mapping[str, pl.DataFrame] | None = None,
) -> dict[str, pl.DataFrame]:
    """Stage one's tables, built unless `ready`. A family that is off has the token index alone."""
    paths = cluster_paths(words, knowledge) if params.cluster else pl.DataFrame()
    template = knowledge.template["line"].to_list()
    builders = {
        "local": lambda: local_features(words),
        "cluster": lambda: cluster_features(words, paths, knowledge, params.prefix_bits),
        "gazetteer": lambda: gazetteer_features(words, knowledge.gazetteer),
        "context": lambda: context_features(words, paths),
        "columns": lambda: column_features(words, template, params.columns),
    }

    def table(family: str) -> pl.DataFrame:
        if ready and family in ready:
            return ready[family]
        wanted = getattr(params, family) or (family == "columns" and template)
        return _indexed(words, builders[family]() if wanted else pl.DataFrame())

    return {family: table(family) for family in FAMILIES}


def aggregation_table(words: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """The table that stage two adds."""
    return _indexed(words, aggregation_features(words, predicted))


def _indexed(words: pl.DataFrame, features: pl.DataFrame) -> pl.DataFrame:
    return words.select(token=pl.int_range(pl.len(), dtype=pl.UInt32)).with_columns(*features)


def knowledge_in_use(knowledge: Knowledge, params: FeatureParams) -> Knowledge:
    """What a model has to carry: the tables of switched-off families are emptied."""
    clusters, cases, gazetteer, template = knowledge
    return Knowledge(
        clusters if params.cluster else clusters.clear(),
        cases if params.cluster else cases.clear(),
        gazetteer if params.gazetteer else gazetteer.clear(),
        template,
    )
