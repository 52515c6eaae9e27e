"""Distances from any rows to a fixed set of them."""

import numpy as np
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array, Matrix, Sparse
from ..._compiled import Rows, as_rows, compiled, writable

# A sparse column that this share of the rows has is quicker to multiply as a dense one.
_COMMON = 0.1


class Landmarks:
    """Gives Manhattan distances, or squared Euclidean ones."""

    def __init__(self, rows: Matrix, is_manhattan: bool) -> None:
        self.rows, self._is_manhattan = rows, is_manhattan
        self._norms = row_norms(rows.astype(float), squared=True)
        self._columns: Matrix = (
            writable(rows.T, np.float32) if isinstance(rows, np.ndarray) else rows.T.tocsr()
        )

    def distances(self, X: Matrix, dtype: type) -> Array:
        X = X.astype(np.float32, copy=False)
        if self._is_manhattan:
            result = np.zeros((X.shape[0], len(self._norms)), dtype=np.float32)
            _add_differences(writable(X, np.float32), self._columns, result)
            return result.astype(dtype, copy=False)
        result = self.products(X, dtype)
        result *= -2
        result += row_norms(X.astype(float), squared=True).astype(dtype)[:, None]
        result += self._norms.astype(dtype)
        return np.maximum(result, 0, out=result)

    def products(self, X: Matrix, dtype: type) -> Array:
        if isinstance(X, np.ndarray):
            return X.astype(dtype, copy=False) @ self._columns.astype(dtype, copy=False)
        columns: Sparse = self._columns
        result = np.zeros((X.shape[0], columns.shape[1]), dtype=np.float32)
        if dtype is np.float32:
            is_common = np.diff(columns.indptr) > _COMMON * columns.shape[1]
            np.matmul(X[:, is_common].toarray(), columns[is_common].toarray(), out=result)
            X, columns = X[:, ~is_common], columns[~is_common]
        add_sparse_products(as_rows(X), as_rows(columns), result)
        return result.astype(dtype, copy=False)


@compiled
def _add_differences(X: Array, columns: Array, result: Array) -> None:
    for row in range(len(X)):
        sums = result[row]
        for feature in range(len(columns)):
            value, others = X[row, feature], columns[feature]
            for other in range(len(others)):
                sums[other] += abs(value - others[other])


@compiled
def add_sparse_products(left: Rows, right: Rows, result: Array) -> None:
    starts, features, values = left
    right_starts, columns, right_values = right
    for row in range(len(result)):
        sums = result[row]
        for entry in range(starts[row], starts[row + 1]):
            value, feature = values[entry], features[entry]
            first, last = right_starts[feature], right_starts[feature + 1]
            places, factors = columns[first:last], right_values[first:last]
            for other in range(len(places)):
                sums[np.uint32(places[other])] += value * factors[other]
