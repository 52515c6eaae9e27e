"""The neighbour graph that every method uses."""

from contextlib import closing
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import pairwise_distances

from .._core.arrays import (
    Array,
    Matrix,
    Sparse,
    new_features,
    same_matrix,
    stored_values,
    to_dense,
    training_features,
)
from .._core.parallel import map_blocks, row_blocks
from .._core.parameters import CACHE, Cache
from .._core.progress import ProgressBar
from ._bounds import exact_squared_distances
from ._search import BlockSearch, EuclideanSearch, MetricSearch
from .dominance import warn_of_dominant_columns

_EUCLIDEAN = ("euclidean", "l2", "sqeuclidean")


class NeighborGraph:
    """Each training row's nearest other rows, searched on demand.

    ``neighbors`` is a user's unfitted index, which replaces the exact search and ``metric``.
    """

    def __init__(
        self,
        X: Matrix,
        metric: Any = "euclidean",
        neighbors: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.features, self.means = training_features(X)
        self.metric = metric
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.index = self._index_settings = self._index_input = None
        if neighbors is not None:
            self.index = clone(neighbors, safe=False)
            self._index_settings = joblib.hash(self.index)
            # A user's index gets the container the user chose, since many accept only one.
            self._index_input = new_features(X, self.means, sparse.issparse(X))
        self._held: Array | None = None

    @property
    def index_takes_sparse(self) -> bool:
        return sparse.issparse(self.features if self.index is None else self._index_input)

    def nearest(self, k: int, reserve: int = 0) -> Array:
        """Return (rows, min(k, rows - 1)) indices, nearest first.

        A search that has to run fetches ``reserve`` neighbours, to spare later calls another.
        """
        most = self.features.shape[0] - 1
        if self._held is None and self.index is not None:
            self.index.fit(self._index_input)
        if self._held is None or self._held.shape[1] < min(k, most):
            self._held = self._search(min(max(k, reserve), most))
        return self._held[:, :k]

    def distances(self, k: int) -> Array:
        """Return the distances to ``nearest(k)``, up to one common factor."""
        nearest, X = self.nearest(k), self.features
        if nearest.size and self.index is None and self.metric not in _EUCLIDEAN:
            pairs = ((to_dense(X[[row]]), to_dense(X[near])) for row, near in enumerate(nearest))
            return np.vstack([pairwise_distances(*pair, metric=self.metric) for pair in pairs])
        rows = np.repeat(np.arange(len(nearest)), nearest.shape[1])
        scale = 1 / max(np.abs(stored_values(X)).max(initial=0), 1e-300)
        squared = exact_squared_distances(X, rows, X, nearest.ravel(), scale)
        return np.sqrt(squared).reshape(nearest.shape)

    def same_search_as(self, other: "NeighborGraph") -> bool:
        return (
            self.metric == other.metric
            and self._index_settings == other._index_settings
            and same_matrix(self.features, other.features)
        )

    def _search(self, k: int) -> Array:
        if self.index is None or k == 0:
            return exact_neighbors(self.features, None, k, self.metric, self.n_jobs, self.verbose)
        found = indexed_neighbors(self.index, self._index_input, k + 1, self.features.shape[0])
        is_self = found == np.arange(len(found))[:, None]
        # Among many duplicates a row may not find itself; then the farthest hit goes.
        return np.take_along_axis(found, np.argsort(is_self, axis=1, kind="stable")[:, :k], 1)


def neighbor_graph(estimator: Any, X: Matrix, cache: Cache | None = None) -> NeighborGraph:
    """Return the graph that an estimator's parameters ask for, from the cache if it is there."""
    CACHE.check("cache", cache)
    graph = NeighborGraph(
        X, estimator.metric, estimator.neighbors, estimator.n_jobs, bool(estimator.verbose)
    )
    if cache is not None:
        if "graph" in cache and cache["graph"].same_search_as(graph):
            return cache["graph"]
        cache["graph"] = graph
    metric = graph.metric if graph.index is None else getattr(graph.index, "metric", None)
    warn_of_dominant_columns(graph.features, metric, getattr(estimator, "feature_names_in_", None))
    return graph


def exact_neighbors(
    reference: Matrix,
    queries: Matrix | None,
    k: int,
    metric: Any = "euclidean",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Array:
    """Return each query's ``k`` nearest references; ``None`` queries them among themselves."""
    n_queries = (reference if queries is None else queries).shape[0]
    found = np.empty((n_queries, k), dtype=np.int32)
    if k == 0:
        return found
    search: BlockSearch = (
        EuclideanSearch(reference, queries, k)
        if metric in _EUCLIDEAN
        else MetricSearch(reference, queries, k, metric)
    )
    blocks = row_blocks(n_queries, search.block_size)
    with (
        closing(map_blocks(type(search).search, search, blocks, n_jobs)) as results,
        ProgressBar(total=n_queries, desc="Neighbours", unit="row", disable=not verbose) as bar,
    ):
        for rows, indices in zip(blocks, results, strict=True):
            found[rows] = indices
            bar.update(len(indices))
    return found


def indexed_neighbors(index: Any, queries: Matrix, k: int, n_reference: int) -> Array:
    """Ask a user's fitted index, and check its answer."""
    found = np.asarray(index.kneighbors(queries, n_neighbors=k, return_distance=False))
    if found.shape != (queries.shape[0], k) or found.min() < 0 or found.max() >= n_reference:
        raise ValueError(
            f"{type(index).__name__}.kneighbors did not return {k} valid row indices for each "
            "query. If the index is approximate, let it search more widely."
        )
    return found.astype(np.int32)


def adjacency(indices: Array, n_reference: int, weights: Array | None = None) -> Sparse:
    """Return the sparse (queries, references) matrix of a neighbour table."""
    n_queries, k = indices.shape
    data = np.ones(indices.size) if weights is None else weights.ravel()
    return sparse.csr_matrix(
        (data, indices.flatten(), np.arange(n_queries + 1) * k), shape=(n_queries, n_reference)
    )


def laplacian_of(similarity: Sparse) -> Sparse:
    return (sparse.diags(similarity.sum(axis=1).A1) - similarity).tocsr()
