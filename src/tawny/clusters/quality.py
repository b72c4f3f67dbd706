"""How much of a text's bigram structure a clustering keeps."""

import numpy as np
import polars as pl

from tawny.clusters.counts import Counts


def quality(counts: Counts, paths: pl.DataFrame) -> dict[str, float]:
    """Figures in bits, over the bigrams whose words both have a cluster.

    `ami` is the average mutual information of adjacent clusters. `log_likelihood` is the class
    bigram model's, per token: the same less the entropy of the words.
    """
    classes = counts.words.join(
        paths.select("word", cluster=pl.col("bits").rank("dense")),
        on="word",
        how="left",
        maintain_order="left",
    )["cluster"]
    bigrams = counts.bigrams.with_columns(
        left_cluster=classes.gather(counts.bigrams["left"]),
        right_cluster=classes.gather(counts.bigrams["right"]),
    ).drop_nulls()

    def entropy(*columns: str) -> float:
        totals = bigrams.group_by(columns).agg(pl.sum("count"))["count"].sort().to_numpy()
        shares = totals / totals.sum()
        return float(-(shares * np.log2(shares)).sum())

    ami = entropy("left_cluster") + entropy("right_cluster")
    ami -= entropy("left_cluster", "right_cluster")
    return {
        "tokens": int(counts.words["count"].sum()),
        "words": len(paths),
        "clusters": paths["bits"].n_unique(),
        "ami": round(ami, 5),
        "log_likelihood": round(ami - entropy("right"), 5),
    }
