"""Chain models by enumeration of every tag sequence."""

from itertools import product

import numpy as np

from tawny.decoding.lattice import Lattice
from tawny.models.model import free_transitions


def random_lattice(tagset, length, seed, scale=1.0, order=1):
    random = np.random.default_rng(seed)
    transitions = free_transitions(tagset)
    if order == 2:
        transitions = np.repeat(transitions, len(tagset.tags) + 1, axis=0)
    transitions += random.normal(0, scale, transitions.shape)
    scores = random.normal(0, scale, (length, transitions.shape[1])).astype(np.float32)
    return Lattice(scores, transitions, len(tagset.tags))


def moves(lattice, path):
    padded = [lattice.tags, lattice.tags, *path, lattice.tags]
    second_order = len(lattice.transitions) > 1
    return [
        (g * second_order, i, j) for g, i, j in zip(padded, padded[1:], padded[2:], strict=False)
    ]


def path_score(lattice, path):
    own = sum(float(lattice.scores[t, tag]) for t, tag in enumerate(path))
    return own + sum(lattice.transitions[move] for move in moves(lattice, path))


def path_scores(lattice):
    paths = product(range(lattice.tags), repeat=len(lattice.scores))
    return {path: score for path in paths if (score := path_score(lattice, path)) > -np.inf}


def distribution(lattice):
    """The log partition function, and each possible path's probability."""
    scores = path_scores(lattice)
    log_partition = np.logaddexp.reduce(list(scores.values()))
    return log_partition, {path: np.exp(score - log_partition) for path, score in scores.items()}
