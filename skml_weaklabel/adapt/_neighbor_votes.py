"""What the classifiers that count labels among neighbours share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core.arrays import Array, Matrix, MatrixLike, new_features
from .._core.parallel import row_blocks
from .._core.parameters import Cache
from .._estimators.base import BaseClassifier
from .._neighbors.graph import exact_neighbors, indexed_neighbors, neighbor_graph


class NeighborClassifier(BaseClassifier):
    _needs_complete_labels = True
    metric: Any
    n_jobs: int | None
    verbose: bool

    def _remember(self, X: MatrixLike, y: MatrixLike, k: int, cache: Cache | None) -> Array:
        """Keep the training rows, and return the ``k`` nearest others of each."""
        features, known = self._start_fit(X, y)
        graph = neighbor_graph(self, features, cache)
        nearest = graph.nearest(k)
        self._features, self._means = graph.features, graph.means
        self._index, self._takes_sparse = graph.index, graph.index_takes_sparse
        self._labels = known.relevant
        return nearest

    def _nearest(self, X: Matrix, k: int) -> Array:
        queries = new_features(X, self._means, self._takes_sparse)
        if self._index is None or k == 0:
            nearest = exact_neighbors(
                self._features, queries, k, self.metric, self.n_jobs, bool(self.verbose)
            )
        else:
            nearest = indexed_neighbors(self._index, queries, k, len(self._labels))
        return nearest

    def _neighbor_counts(self, nearest: Array) -> Iterator[tuple[slice, Array]]:
        """Yield, for blocks of rows, how many neighbours have each label."""
        for rows in row_blocks(len(nearest), 2**18 // self._label_count):
            counts = np.zeros((rows.stop - rows.start, self._label_count), dtype=np.int32)
            for neighbor in nearest[rows].T:
                counts += self._labels[neighbor]
            yield rows, counts
