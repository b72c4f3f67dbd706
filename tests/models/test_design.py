import numpy as np
import polars as pl

from tawny.models.design import add_transposed, build_design, multiply
from tawny.models.vocabulary import Vocabulary
from tawny.models.weights import dense_weights, sparse_weights

TABLE = pl.DataFrame(
    {
        "token": [0, 1, 2, 3],
        "word@-1..1": ["a", "b", "a", "new"],
        "lists": [["x", "y"], None, [], ["y"]],
        "pooled": [None, [{"name": "p", "value": 0.5}], None, None],
    },
    schema_overrides={"pooled": pl.List(pl.Struct({"name": pl.String, "value": pl.Float32}))},
)
VOCABULARY = Vocabulary.of([TABLE[:3]], tags=3)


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
    assert [VOCABULARY.attribute(row) for row in (0, 4, 8)] == ["word@-1=a", "word=b", "pooled=p"]


def test_products_equal_numpys_for_dense_and_sparse_weights():
    design, random = (
        build_design([TABLE], pl.Series([0, 0, 1, 1]), VOCABULARY),
        np.random.default_rng(0),
    )
    matrix = np.zeros((4, len(VOCABULARY)))
    matrix[np.repeat(range(4), np.diff(design.offsets)), design.rows] = design.values
    gradient = random.normal(size=(4, 1, 16)).astype(np.float32)
    some = random.random((len(VOCABULARY), 16)) < 0.5
    dense = dense_weights(np.zeros(some.shape, np.float32))
    for weights, mask in ((dense, 1), (sparse_weights(np.flatnonzero(some), *some.shape), some)):
        add_transposed(weights, design, gradient, 2.0)
        expected = matrix @ (2 * matrix.T @ gradient[:, 0] * mask)
        np.testing.assert_allclose(multiply(design, weights)[:, 0], expected, atol=1e-5)
