"""A quick CRF of tawny's own, whose probabilities are combined with the teacher's.

The two make different mistakes, so their product labels better than either does alone.
"""

import numpy as np

from tawny.config.params import Params
from tawny.config.validation import with_overrides
from tawny.corpus.tables import Corpus
from tawny.corpus.tokens import Tokens
from tawny.decoding.forward_backward.posterior import batch_marginals
from tawny.english.shipped import ENGLISH_FILE
from tawny.io.console import warnings_only
from tawny.model.archive import unpack_knowledge
from tawny.model.model import Model, extractor_for
from tawny.runtime.arrays import Floats
from tawny.training import steps

MIN_PROBABILITY = 1e-9
# Its settings are fixed, so that a sweep of the user's does not run the teacher again.
_SETTINGS = {"features.aggregation": False, "train.runs": 1, "train.recall_bias": 1.0}


def train_second_opinion(training: Corpus, params: Params) -> Model:
    """Train one stage on the labelled data, with the tokenisation and the layers of `params`."""
    given = {"model.layers": params.model.layers, "threads": params.threads}
    params = steps.settle_text(with_overrides(Params(), _SETTINGS | given), params.text)
    with warnings_only():
        extractor = extractor_for(unpack_knowledge(ENGLISH_FILE.read_bytes()), params)
        stages = steps.train_stages(steps.TrainingJob(training, extractor, params))
    return Model.of(params, extractor, stages)


def log_marginals(model: Model, tokens: Tokens) -> Floats:
    """Return the log probabilities [T, layers, tags] of each token's tags."""
    batches, tags = [], len(model.tagset.tags)
    for edges in model.batches(tokens):
        part = tokens.part(*edges)
        lattices = (layer.chain.lattice for layer in model.score(part, model.params.decode))
        layers = [batch_marginals(x, part.sentence_offsets)[1][:, 0, :tags] for x in lattices]
        batches.append(np.stack(layers, 1))
    return np.log(np.concatenate(batches) + MIN_PROBABILITY)
