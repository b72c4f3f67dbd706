from pipeline.stage import CLUSTERS, COUNTS, listed_files, run
from tawny.base.files import entries_of, write_json, write_text
from tawny.base.params import Params
from tawny.clusters.brown import cluster
from tawny.clusters.counts import Counts
from tawny.clusters.paths import format_paths
from tawny.clusters.quality import quality


def main(params: Params) -> None:
    CLUSTERS.mkdir(parents=True, exist_ok=True)
    ready_made = listed_files("clusters", params)
    for folder in (entry for entry in entries_of(COUNTS) if entry.name not in ready_made):
        counts = Counts.load(folder)
        tree = cluster(counts, params.brown, params.threads)
        paths = tree.paths()
        tree.save(CLUSTERS / folder.name / "tree.parquet")
        write_text(CLUSTERS / folder.name / "paths", format_paths(paths))
        write_json(CLUSTERS / folder.name / "quality.json", quality(counts, paths))


if __name__ == "__main__":
    run(main)
