"""Squared Euclidean distances: cheap bounds for all pairs, exact values for chosen ones."""

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, Sparse, stored_values, to_dense
from .._core.parallel import row_blocks

# Up to this width a block of sparse queries fits the cache as a dense array, which is faster.
_NARROW = 4096
# A column that is non-zero in this share of rows is cheaper in BLAS than in a sparse product.
_DENSE_COLUMN_SHARE = {"narrow": 0.08, "wide": 0.04}
_TILE_ROWS = 1024


def exact_squared_distances(
    first: Matrix, first_rows: Array, second: Matrix, second_rows: Array, scale: float = 1.0
) -> Array:
    """Sum squared float64 differences in column order, which defines our distance."""
    distances = np.empty(len(first_rows))
    is_sparse = sparse.issparse(second)
    width = 2 * stored_values(second).size // second.shape[0] + 1 if is_sparse else second.shape[1]
    for pairs in row_blocks(len(first_rows), 2**17 // width):
        differences = first[first_rows[pairs]] - second[second_rows[pairs]]
        values = stored_values(differences)
        values *= scale
        values *= values
        # Both forms add left to right; sum() would pair the terms up and round differently.
        if is_sparse:
            distances[pairs] = differences @ np.ones(second.shape[1])
        else:
            distances[pairs] = np.cumsum(values, axis=1, out=values)[:, -1]
    return distances


class DistanceBounds:
    """Brackets ``scale**2 * |query - reference|**2`` with one low-precision matrix product.

    The product's rounding error is at most ``error * (|query|**2 + |reference|**2)``.
    Shrinking both norms by that share makes it a lower bound, and the triangle inequality
    turns a lower bound into an upper one. Small integers incur no error at all.
    """

    def __init__(self, reference: Matrix, queries: Matrix, dtype: type, group_size: int) -> None:
        self.dtype, self.group_size = dtype, group_size
        n_padded = -(-reference.shape[0] // group_size) * group_size
        self._tiles = row_blocks(n_padded, max(_TILE_ROWS // group_size, 1) * group_size)
        self._choose_columns(reference)
        sides = [reference] if queries is reference else [reference, queries]
        values = [stored_values(side) for side in sides]
        largest = max(max(v.max(initial=0), -v.min(initial=0)) for v in values)
        # A power of two changes no rounding, and keeps every square in range.
        self.scale = 2.0 ** -int(np.clip(np.frexp(largest)[1], -1000, 1000))

        self.dense_part: Array = np.zeros((n_padded, len(self._centre) + 1), dtype=dtype)
        norms = np.empty(reference.shape[0])
        for rows in row_blocks(len(norms), 1024):
            self.dense_part[rows, :-1], _, norms[rows] = self._split(reference[rows])
        self.error = 0.0 if self._is_exact(values, norms, queries) else self._error(reference)
        self._underflow = self.error and float(np.finfo(dtype).tiny) * 4 * reference.shape[1]
        self.dense_part[: len(norms), -1] = norms * (1 - self.error)
        self._n_reference = len(norms)

        self._sparse_tiles = []
        if not isinstance(reference, np.ndarray) and len(self._sparse_columns):
            sparse_part = (reference[:, self._sparse_columns] * self.scale).astype(dtype)
            sparse_part.resize(n_padded, len(self._sparse_columns))
            self._sparse_tiles = [sparse_part[rows] for rows in self._tiles]

    def scores(self, queries: Matrix) -> tuple[Array, Array, Array]:
        """Return (references, queries) scores, their minima by group, and the queries' norms.

        A score is the lower bound less a constant of its query; padding scores infinity. Each
        tile of references is finished while it is in the cache.
        """
        dense, rest, norms = self._split(queries)
        operand = np.ones((len(norms), dense.shape[1] + 1), dtype=self.dtype)
        operand[:, :-1] = -2 * dense
        if self._sparse_tiles:
            rest = (-2 * rest).astype(self.dtype).T.tocsr()
            rest = rest.toarray() if queries.shape[1] <= _NARROW else rest
        scores: Array = np.empty((len(self.dense_part), len(norms)), dtype=self.dtype)
        minima: Array = np.empty((len(norms), len(scores) // self.group_size), dtype=self.dtype)
        for place, rows in enumerate(self._tiles):
            tile = np.matmul(self.dense_part[rows], operand.T, out=scores[rows])
            if self._sparse_tiles:
                tile += to_dense(self._sparse_tiles[place] @ rest)
            tile[self._n_reference - rows.start :] = np.inf
            groups = slice(rows.start // self.group_size, rows.stop // self.group_size)
            minima[:, groups] = tile.reshape(-1, self.group_size, len(norms)).min(axis=1).T
        return scores, minima, norms

    def offset(self, norms: Array) -> Array:
        """Return what turns a score into a lower bound."""
        return norms * (1 - self.error) - self._underflow

    def upper(self, lower: Array, norms: Array) -> Array:
        return (lower + 6 * self.error * norms + 2 * self._underflow) / (1 - 4 * self.error)

    def _choose_columns(self, reference: Matrix) -> None:
        sample = reference[:: max(1, reference.shape[0] // 256)]
        if not isinstance(reference, np.ndarray):
            counts = np.bincount(reference.indices, minlength=reference.shape[1])
            share = _DENSE_COLUMN_SHARE["narrow" if reference.shape[1] <= _NARROW else "wide"]
            is_dense = counts >= max(share * reference.shape[0], 4)
            self._dense_columns = np.flatnonzero(is_dense)
            self._sparse_columns = np.flatnonzero(~is_dense)
            sample = to_dense(sample[:, self._dense_columns])
        # Centring removes offsets that would swamp the precision; a median keeps integers whole.
        self._centre = np.sort(sample, axis=0)[len(sample) // 2]

    def _split(self, X: Matrix) -> tuple[Array, Sparse, Array]:
        """Return the centred dense columns, the sparse ones, and squared norms, all scaled."""
        is_sparse = sparse.issparse(X)
        dense = to_dense(X[:, self._dense_columns] if is_sparse else X) * self.scale
        dense -= self._centre * self.scale
        norms = np.einsum("ij,ij->i", dense, dense)
        if not is_sparse:
            return dense, None, norms
        rest: Sparse = X[:, self._sparse_columns] * self.scale
        return dense, rest, norms + rest.power(2) @ np.ones(rest.shape[1])

    def _is_exact(self, values: list[Array], norms: Array, queries: Matrix) -> bool:
        if not all(_are_whole(v.ravel()[:64]) and _are_whole(v) for v in values):
            return False
        largest = norms.max()
        if len(values) > 1:
            for rows in row_blocks(queries.shape[0], 1024):
                largest = max(largest, self._split(queries[rows])[2].max())
        return bool(4 * largest < self.scale**2 / float(np.finfo(self.dtype).eps))

    def _error(self, reference: Matrix) -> float:
        terms = self.dense_part.shape[1] + 8
        if not isinstance(reference, np.ndarray):
            terms += int(np.diff(reference.indptr).max())
        # The second part allows for the rounding of the exact distance itself.
        return terms * (float(np.finfo(self.dtype).eps) + 4 * float(np.finfo(np.float64).eps))


def _are_whole(values: Array) -> bool:
    return np.array_equal(values, np.rint(values))
