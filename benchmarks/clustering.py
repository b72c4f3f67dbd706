"""`tawny cluster` beside wcluster on one tokenised text, one thread each."""

import argparse
import shutil
import tempfile
from pathlib import Path

import polars as pl
from processes import TAWNY, measure
from xopen import xopen

from tawny.clusters.counts import count_bigrams
from tawny.clusters.quality import quality
from tawny.clusters.stream import token_blocks

MIN_COUNT = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--wcluster", type=Path, required=True, help="the peer's program")
    parser.add_argument("--paths", type=Path, nargs="*", default=[], help="more files to score")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = folder / "text"
        with xopen(arguments.text, "rb") as source, text.open("wb") as target:
            shutil.copyfileobj(source, target)

        def ours(clusters: int):
            options = ["--clusters", clusters, "--min-count", MIN_COUNT, "--threads", 1]
            paths = folder / f"{clusters}.paths"
            return measure(TAWNY, "cluster", text, "--pretokenized", *options, "-o", paths), paths

        ours(2)  # Fills Numba's cache.
        options = ["--c", 100, "--min-occur", MIN_COUNT, "--threads", 1]
        peer = measure(
            arguments.wcluster, "--text", text, *options, "--output_dir", folder / "peer"
        )
        runs = {"wcluster, 100": (peer, folder / "peer/paths")}
        runs |= {f"tawny, {clusters}": ours(clusters) for clusters in (100, 1000)}
        counts = count_bigrams(token_blocks([text], None))

        def ami(path: Path) -> float:
            rows = [line.split("\t")[:2] for line in path.read_text("utf-8").split("\n") if line]
            return quality(counts, pl.DataFrame(rows, ["bits", "word"], orient="row"))["ami"]

        print("| Program, clusters | Seconds | Peer's time / this | MB | AMI, bits |")
        print("|---|---|---|---|---|")
        for label, ((seconds, megabytes), paths) in runs.items():
            ratio = peer.seconds / seconds
            print(f"| {label} | {seconds:.1f} | {ratio:.1f} | {megabytes:.0f} | {ami(paths)} |")
        for paths in arguments.paths:
            print(f"| {paths.name} | | | | {ami(paths)} |")


if __name__ == "__main__":
    main()
