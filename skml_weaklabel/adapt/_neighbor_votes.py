"""What the classifiers that count labels among neighbours share."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from .._core.arrays import Array, Matrix, MatrixLike, new_features
from .._core.parallel import row_blocks
from .._core.parameters import Cache
from .._core.process import keeps_process_settings
from .._estimators.base import ProbabilityClassifier
from .._neighbors.graph import NeighborGraph, exact_neighbors, indexed_neighbors, neighbor_graph


class NeighborClassifier(ProbabilityClassifier):
    _needs_complete_labels = True
    metric: Any
    n_jobs: int | None
    verbose: bool

    @keeps_process_settings
    def fit(self, X: MatrixLike, y: MatrixLike, *, cache: Cache | None = None) -> Self:
        """Keep the training rows, and learn from their neighbours.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Complete 0/1 labels.
        cache : dict, optional
            Give successive fits on the same rows one dict, and they search for neighbours once.

        Returns
        -------
        self
            The fitted classifier.
        """
        features, known = self._start_fit(X, y)
        graph = neighbor_graph(self, features, cache)
        self._labels = known.relevant
        self._learn(graph)
        self._features, self._means = graph.features, graph.means
        self._index, self._takes_sparse = graph.index, graph.index_takes_sparse
        return self

    def _learn(self, graph: NeighborGraph) -> None:
        # No neighbour is needed yet, but this fits a user's index.
        graph.nearest(0)

    def _nearest(self, X: Matrix, k: int) -> Array:
        queries = new_features(X, self._means, self._takes_sparse)
        if self._index is None or k == 0:
            verbose = bool(self.verbose)
            return exact_neighbors(self._features, queries, k, self.metric, self.n_jobs, verbose)
        return indexed_neighbors(self._index, queries, k, len(self._labels))

    def _neighbor_counts(self, nearest: Array) -> Iterator[tuple[slice, Array]]:
        """Yield, for blocks of rows, how many neighbours have each label."""
        for rows in row_blocks(len(nearest), 2**18 // self._label_count):
            counts = np.zeros((rows.stop - rows.start, self._label_count), dtype=np.int32)
            for neighbor in nearest[rows].T:
                counts += self._labels[neighbor]
            yield rows, counts
