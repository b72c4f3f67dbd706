"""Brown's objective, computed from the text every time."""

from collections import Counter
from itertools import combinations, pairwise
from math import log


def objective(text, clusters):
    """The mutual information of adjacent clusters times the text's length, less a constant."""
    cluster_of = {word: name for name, words in clusters.items() for word in words}
    size = Counter(cluster_of[word] for word in text if word in cluster_of)
    cells = Counter(
        (cluster_of[a], cluster_of[b]) for a, b in pairwise(text) if {a, b} <= cluster_of.keys()
    )
    return sum(n * log(n / (size[s] * size[t])) for (s, t), n in cells.items())


def merged(clusters, kept, absorbed):
    result = dict(clusters)
    result[kept] = result[kept] | result.pop(absorbed)
    return result


def all_losses(text, clusters):
    before = objective(text, clusters)
    return {
        (s, t): before - objective(text, merged(clusters, s, t))
        for s, t in combinations(sorted(clusters), 2)
    }
