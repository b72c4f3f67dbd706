"""Loading a model's kernels ahead of its first text, so that no call waits for the compiler."""

import numpy as np

from tawny.corpus.segmentation import segment
from tawny.decoding.decode import paths_to_spans
from tawny.decoding.forcing import NO_ENTITY, constrain_scores
from tawny.decoding.forward_backward.scaled import MAX_SPREAD
from tawny.io.errors import TawnyError
from tawny.model.model import Model
from tawny.tagger import Tagger

SAMPLE = "Dr. Mira Oduya left Lagos on 3 May 2021.\n\nWrite to mira@example.org, or ask Oduya."


def warm_up(tagger: Tagger) -> None:
    """Compile, or load from the cache, every kernel that tagging and redacting need for a model."""
    if tagger.model.extractor.input_columns:
        raise TawnyError(
            "this model reads extra columns, which raw text lacks, so it cannot be served or "
            "compiled ahead; `tawny tag` on a column file runs it, and fills the cache"
        )
    tagger.tag(SAMPLE)
    tagger.tag_tokens(SAMPLE.split())
    tagger.redact(SAMPLE, numbered=True)
    _decode_rare_cases(tagger.model)


def _decode_rare_cases(model: Model) -> None:
    """Run the kernels that need a rule's match, an entity, or scores too far apart to be scaled.

    No text is sure to give those with every model, so they are put into the lattice here.
    """
    tokens = segment(["word"], model.params.text).tokens(model.params.features.window)
    chain = model.score(tokens, model.params.decode)[0].chain
    if model.rules.rules:
        constrain_scores(chain, np.array([[0, 1, NO_ENTITY]]), np.zeros(tokens.size, np.int32))
    entity_tag = chain.tagset.type_of_tag.argmax()
    chain.lattice.scores[..., entity_tag] += 2 * MAX_SPREAD
    paths_to_spans(chain, tokens.sentence_offsets, np.full((1, tokens.size), entity_tag, np.int32))
