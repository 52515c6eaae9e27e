"""Exact nearest-neighbour search of one block of queries at a time.

One float32 product brackets every distance, and a float64 distance is computed only where two
brackets overlap. So the neighbours are those of a float64 brute-force search.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import pairwise_distances

from .._core.arrays import Array, Matrix, stored_values, to_dense
from ._bounds import DistanceBounds, exact_squared_distances

_BLOCK_CELLS = 2**23
_SPARSE_METRICS = ("cosine", "manhattan", "cityblock", "l1")


class BlockSearch:
    """Finds each query's ``k`` nearest references; ties go to the lower index.

    Without ``queries`` the references are searched among themselves, and none finds itself.
    """

    def __init__(self, reference: Matrix, queries: Matrix | None, k: int) -> None:
        self.reference = reference
        self.queries = reference if queries is None else queries
        self.excludes_self = queries is None
        self.k = k
        self.block_size = min(max(_BLOCK_CELLS // reference.shape[0], 32), 256)

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once, not per task, if it reports a large size.
        return stored_values(self.reference).nbytes

    def search(self, rows: slice) -> Array:
        raise NotImplementedError


class MetricSearch(BlockSearch):
    """Any distance that scikit-learn's ``pairwise_distances`` computes."""

    def __init__(self, reference: Matrix, queries: Matrix | None, k: int, metric: Any) -> None:
        if metric not in _SPARSE_METRICS:
            reference = to_dense(reference)
            queries = None if queries is None else to_dense(queries)
        super().__init__(reference, queries, k)
        self.metric = metric

    def search(self, rows: slice) -> Array:
        distances = pairwise_distances(self.queries[rows], self.reference, metric=self.metric)
        if not np.isfinite(distances).all():
            raise ValueError(
                f"metric={self.metric!r} is undefined for some rows, such as constant ones. "
                "Remove them or choose another metric."
            )
        if self.excludes_self:
            np.fill_diagonal(distances[:, rows], np.inf)
        limit = np.partition(distances, self.k - 1, axis=1)[:, [self.k - 1]]
        query, index = np.nonzero(distances <= limit)
        indices, values = _padded(query, index, distances[query, index], len(distances))
        return _nearest(indices, values, self.k)


class EuclideanSearch(BlockSearch):
    """Gives the answer of a float64 brute-force search at about the cost of a float32 product.

    References form groups. The k-th smallest group minimum bounds the k-th distance, which
    leaves few candidates, and only those whose bounds overlap get an exact distance.
    """

    def __init__(self, reference: Matrix, queries: Matrix | None, k: int) -> None:
        super().__init__(reference, queries, k)
        self.group_size = max(1, int(math.sqrt(reference.shape[0] / k) / 2))
        self.coarse = DistanceBounds(reference, self.queries, np.float32, self.group_size)

    @cached_property
    def fine(self) -> DistanceBounds:
        return DistanceBounds(self.reference, self.queries, np.float64, self.group_size)

    def search(self, rows: slice) -> Array:
        bounds = self.coarse if self.coarse.error < 0.01 else self.fine
        indices, lower, norms = self._candidates(bounds, rows)
        if bounds is self.coarse and bounds.error and np.isfinite(lower).sum(1).mean() > 4 * self.k:
            # Features of very different scales: float32 cannot tell the candidates apart.
            bounds = self.fine
            indices, lower, norms = self._candidates(bounds, rows)
        if bounds.error:
            query, slot = _overlapping(lower, bounds.upper(lower, norms[:, None]))
            lower[query, slot] = exact_squared_distances(
                self.queries, query + rows.start, self.reference, indices[query, slot], bounds.scale
            )
        return _nearest(indices, lower, self.k)

    def _candidates(self, bounds: DistanceBounds, rows: slice) -> tuple[Array, Array, Array]:
        """Return each query's possible neighbours, their lower bounds, and the queries' norms."""
        scores, minima, norms = bounds.scores(self.queries[rows])
        grouped = scores.reshape(-1, self.group_size, len(norms))
        if self.excludes_self:
            np.fill_diagonal(scores[rows], np.inf)
            own, each = np.arange(rows.start, rows.stop) // self.group_size, np.arange(len(norms))
            minima[each, own] = grouped[own, :, each].min(axis=1)
        offset = bounds.offset(norms)
        kth = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1]
        limit = (bounds.upper(kth + offset, norms) - offset).astype(scores.dtype)[:, None]

        query, group = np.divmod(np.flatnonzero(minima <= limit), minima.shape[1])
        if not bounds.error:
            # Ties are real here, so only the first k groups at the limit can matter.
            tied = minima[query, group] == limit[query, 0]
            seen = np.cumsum(tied) - tied
            keep = ~tied | (seen - seen[np.searchsorted(query, query)] < self.k)
            query, group = query[keep], group[keep]
        members = grouped[group, :, query]
        pair, member = np.divmod(np.flatnonzero(members <= limit[query]), self.group_size)
        query = query[pair]
        lower = members[pair, member] + offset[query]
        return (*_padded(query, group[pair] * self.group_size + member, lower, len(norms)), norms)


def _padded(query: Array, index: Array, value: Array, n_queries: int) -> tuple[Array, Array]:
    """Lay candidates, sorted by query and index, out in a row per query."""
    counts = np.bincount(query, minlength=n_queries)
    used = np.arange(counts.max()) < counts[:, None]
    indices, values = np.zeros(used.shape, dtype=np.int32), np.full(used.shape, np.inf)
    indices[used], values[used] = index, value
    return indices, values


def _overlapping(lower: Array, upper: Array) -> tuple[Array, Array]:
    """Locate the candidates whose order their bounds leave open."""
    order = np.argsort(lower, axis=1)
    lower, upper = np.take_along_axis(lower, order, 1), np.take_along_axis(upper, order, 1)
    overlaps_next = (lower[:, 1:] <= upper[:, :-1]) & np.isfinite(lower[:, 1:])
    undecided = np.zeros(lower.shape, dtype=bool)
    undecided[:, 1:] = overlaps_next
    undecided[:, :-1] |= overlaps_next
    query, rank = np.nonzero(undecided)
    return query, order[query, rank]


def _nearest(indices: Array, distances: Array, k: int) -> Array:
    return np.take_along_axis(indices, np.argsort(distances, axis=1, kind="stable")[:, :k], 1)
