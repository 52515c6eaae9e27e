import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from skml_weaklabel._neighbors.graph import NeighborGraph, exact_neighbors

from .. import plain_loops
from ..benchmarks.synthetic import wide_sparse

pytestmark = pytest.mark.slow

KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "binary": lambda rng, shape: (rng.random(shape) < 0.2) * 1.0,
    "tenths": lambda rng, shape: rng.integers(0, 4, shape) / 10,
    "duplicates": lambda rng, shape: rng.normal(size=(3, shape[1]))[rng.integers(0, 3, shape[0])],
    "offset": lambda rng, shape: rng.normal(size=shape) + 1e9,
    "large integers": lambda rng, shape: (
        rng.integers(0, 3, shape) + 5e3 * rng.integers(0, 2, shape)
    ),
    "far clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e8 * rng.integers(0, 2, (shape[0], 1))
    ),
    "mixed scales": lambda rng, shape: (
        rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape[1])
    ),
    "outliers": lambda rng, shape: rng.standard_cauchy(shape) ** 5,
    "near ties": lambda rng, shape: rng.integers(0, 2, shape) + rng.normal(size=shape) * 1e-9,
    "rare words": lambda rng, shape: rng.random(shape) * (rng.random(shape) < 0.05),
    "zeros": lambda rng, shape: np.zeros(shape),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(2, 70), st.integers(1, 14), st.integers(1, 12))
def test_search_equals_brute_force(kind, seed, n_rows, n_features, k):
    rows = KINDS[kind](np.random.default_rng(seed), (n_rows + 5, n_features))
    X, queries, k = rows[5:], rows[:5], min(k, n_rows - 1)
    among, outside = plain_loops.nearest(X, k), plain_loops.nearest(X, k, queries)
    for container in (np.asarray, sparse.csr_matrix):
        assert exact_neighbors(container(X), None, k).tolist() == among
        assert exact_neighbors(container(X), container(queries), k).tolist() == outside


@pytest.mark.parametrize("kind", KINDS)
def test_many_blocks_on_threads_equal_brute_force(kind):
    X = KINDS[kind](np.random.default_rng(0), (1300, 20))
    distances = sum((column[:, None] - column) ** 2 for column in X.T)
    np.fill_diagonal(distances, np.inf)
    expected = np.argsort(distances, axis=1, kind="stable")[:, :7]
    np.testing.assert_array_equal(NeighborGraph(X, n_jobs=2).nearest(7), expected)


def test_a_wide_vocabulary_equals_brute_force():
    X = wide_sparse(1300, 6000)[0]
    X.data = np.ceil(3 * X.data)
    products = (X @ X.T).toarray()
    distances = products.diagonal() - 2 * products + np.diag(np.full(1300, np.inf))
    expected = np.argsort(distances, axis=1, kind="stable")[:, :7]
    np.testing.assert_array_equal(NeighborGraph(X).nearest(7), expected)


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "chebyshev"])
def test_other_metrics_equal_scipy(metric):
    X = np.random.default_rng(0).normal(size=(300, 5))
    distances = cdist(X, X, metric.replace("manhattan", "cityblock"))
    np.fill_diagonal(distances, np.inf)
    expected = np.argsort(distances, axis=1, kind="stable")[:, :4]
    np.testing.assert_array_equal(NeighborGraph(X, metric).nearest(4), expected)


def test_a_missing_value_counts_as_its_columns_mean():
    X = np.array([[0.0], [1.0], [np.nan], [11.0], [4.5]])
    assert NeighborGraph(X).nearest(1).ravel().tolist() == [1, 0, 4, 4, 2]
    padded = sparse.csr_matrix(np.hstack([X, np.zeros((5, 9))]))
    assert NeighborGraph(padded).nearest(1).ravel().tolist() == [1, 0, 4, 4, 2]


def test_the_graph_grows_and_stops_at_the_other_rows():
    X = np.random.default_rng(0).normal(size=(12, 2))
    graph = NeighborGraph(X)
    assert graph.nearest(2).tolist() == plain_loops.nearest(X, 2)
    assert graph.nearest(50).tolist() == plain_loops.nearest(X, 11)


def test_a_users_index_never_makes_a_row_its_own_neighbour():
    X = np.vstack([np.zeros((10, 2)), np.random.default_rng(0).normal(5, 1, size=(20, 2))])
    found = NeighborGraph(X, neighbors=NearestNeighbors()).nearest(3)
    assert not (found == np.arange(30)[:, None]).any()
    assert found[10:].tolist() == plain_loops.nearest(X, 3)[10:]
