"""The clusterings that features use: the pipeline's own trees, and ready-made paths files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from tawny.base.errors import TawnyError
from tawny.base.files import entries_of
from tawny.base.params import ClusterParams
from tawny.clusters.paths import read_paths
from tawny.clusters.tree import Tree


def load_clusterings(
    trees: Path, ready_made: Mapping[str, Sequence[Path]], params: ClusterParams
) -> dict[str, pl.DataFrame]:
    """A paths file takes the place of a tree of the same name."""
    found = {x.name: Tree.load(x / "tree.parquet").paths(params.cut) for x in entries_of(trees)}
    found |= {name: read_paths(path) for name, (path,) in ready_made.items()}
    return chosen(found, params)


def chosen(found: dict[str, pl.DataFrame], params: ClusterParams) -> dict[str, pl.DataFrame]:
    if missing := [name for name in params.corpora if name not in found]:
        raise TawnyError(f"brown.corpora: there is no {missing[0]!r} among {', '.join(found)}")
    return {name: found[name] for name in params.corpora or found}
