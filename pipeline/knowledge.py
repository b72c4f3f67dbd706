from pipeline.stage import CLASSES, CLUSTERS, KNOWLEDGE, MANIFESTS, listed_files, run
from tawny.base.files import read_json
from tawny.base.params import Params
from tawny.clusters.class_tables import Classes
from tawny.clusters.folders import load_clusterings
from tawny.features.knowledge import gather_knowledge


def main(params: Params) -> None:
    gather_knowledge(
        load_clusterings(CLUSTERS, listed_files("clusters", params), params.brown),
        listed_files("gazetteers", params)["all"],
        read_json(MANIFESTS / "template.json"),
        Classes.load(CLASSES),
    ).save(KNOWLEDGE)


if __name__ == "__main__":
    run(main)
