"""`tawny cluster` beside wcluster."""

import shutil

from processes import HERE, PYTHON, TAWNY, heading, measure, row, typical
from xopen import xopen

MIN_COUNT = 3


def clustering(bench):
    text = bench.folder / "text"
    with xopen(bench.text, "rb") as source, text.open("wb") as target:
        shutil.copyfileobj(source, target)

    def ami(paths):
        return f"AMI {measure(PYTHON, HERE / 'ami.py', text, paths).output.strip()}"

    def ours(clusters, threads):
        options = ["--clusters", clusters, "--min-count", MIN_COUNT, "--threads", threads]
        paths = bench.folder / f"{clusters}-{threads}.paths"
        return TAWNY, "cluster", text, "--pretokenized", *options, "-o", paths

    heading("Clustering", "Times faster than the peer")
    size, output = bench.peer_clusters, bench.folder / "wcluster"
    options = ["--c", size, "--min-occur", MIN_COUNT, "--threads", 1, "--output_dir", output]
    peer = measure(bench.wcluster, "--text", text, *options)
    row(f"wcluster, {size:,} clusters, 1 thread", peer, ami(output / "paths"), 1)
    commands = {key: ours(*key) for key in [(size, 1), (1000, 1), (1000, 2)]}
    costs = dict(zip(commands, typical(*commands.values()), strict=True))
    for (clusters, threads), cost in costs.items():
        name = f"tawny, {clusters:,} clusters, {threads} thread" + "s" * (threads > 1)
        row(name, cost, ami(commands[clusters, threads][-1]), peer.seconds / cost.seconds)
    one, two = (commands[1000, threads][-1].read_bytes() for threads in (1, 2))
    gain = costs[1000, 1].seconds / costs[1000, 2].seconds
    tree = "the same" if one == two else "ANOTHER"
    print(f"\nTwo threads are {gain:.2f} times faster, with {tree} tree.")


def all_text(bench):
    heading("All the unlabeled text, as one corpus", "Times the first")
    paths = bench.folder / "all.paths"
    command = TAWNY, "cluster", bench.data / "unlabeled", "-o", paths
    measure(TAWNY, "cluster", bench.dev, "--clusters", 10)  # to compile
    first = None
    for clusters in (1000, 4000):
        cost = measure(*command, "--clusters", clusters)
        first, words = first or cost, paths.read_bytes().count(b"\n")
        row(f"{clusters:,} clusters", cost, f"{words:,} words", cost.seconds / first.seconds)
