import numpy as np
import polars as pl

from tawny.models.design import build_design, position_scores
from tawny.models.vocabulary import Vocabulary

TABLE = pl.DataFrame(
    {
        "token": [0, 1, 2, 3],
        "word@-1..1": ["a", "b", "a", "new"],
        "lists": [["x", "y"], None, [], ["y"]],
        "pooled": [None, [{"name": "p", "value": 0.5}], None, None],
    },
    schema_overrides={"pooled": pl.List(pl.Struct({"name": pl.String, "value": pl.Float32}))},
)
VOCABULARY = Vocabulary.of([TABLE], training=np.array([True, True, True, False]))


def test_windows_stop_at_sentence_edges_and_unseen_names_are_left_out():
    design = build_design([TABLE], pl.Series([0, 0, 1, 1]), VOCABULARY)
    dense = np.zeros((4, len(VOCABULARY)))
    dense[np.repeat(range(4), np.diff(design.offsets)), design.rows] = design.values
    #  a@-1 a@0 a@1 b@-1 b@0 b@1 x  y  p
    assert dense.tolist() == [
        [0, 1, 0, 0, 0, 1, 1, 1, 0],
        [1, 0, 0, 0, 1, 0, 0, 0, 0.5],
        [0, 1, 0, 0, 0, 0, 0, 0, 0],
        [1, 0, 0, 0, 0, 0, 0, 1, 0],
    ]
    weights = np.random.default_rng(0).normal(size=(len(VOCABULARY), 16)).astype(np.float32)
    np.testing.assert_allclose(
        position_scores(design, weights, 1, 4), dense[1:] @ weights, atol=1e-6
    )
