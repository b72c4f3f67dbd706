from pipeline.stage import CLASSES, COUNTS, run
from tawny.base.files import entries_of
from tawny.base.params import Params
from tawny.clusters.classes import find_classes
from tawny.clusters.counts import Counts


def main(params: Params) -> None:
    corpora = [Counts.load(folder) for folder in entries_of(COUNTS)]
    find_classes(corpora, params.classes, params.threads).save(CLASSES)


if __name__ == "__main__":
    run(main)
