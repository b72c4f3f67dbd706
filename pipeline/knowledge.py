from pathlib import Path

from pipeline.stage import CLUSTERS, KNOWLEDGE, MANIFESTS, run
from tawny.base.files import entries_of, read_json
from tawny.base.params import Params
from tawny.clusters.tree import Tree
from tawny.features.knowledge import gather_knowledge


def main(params: Params) -> None:
    clusterings = {
        folder.name: Tree.load(folder / "tree.parquet").paths() for folder in entries_of(CLUSTERS)
    }
    gazetteers = [Path(params.data.dir) / name for name in read_json(MANIFESTS / "gazetteers.json")]
    gather_knowledge(clusterings, gazetteers).save(KNOWLEDGE)


if __name__ == "__main__":
    run(main)
