"""Dense and sparse matrices, and the one form that features take whatever they came in."""

from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Array: TypeAlias = np.ndarray[Any, Any]
Sparse: TypeAlias = sparse.csr_matrix
Matrix: TypeAlias = Array | Sparse
#: Whatever a user may pass: also lists, DataFrames, ``np.matrix`` and sparse arrays.
MatrixLike: TypeAlias = Any
Seed: TypeAlias = int | np.random.RandomState | None

# Above this share of non-zero cells an ndarray is at most twice the size of a CSR matrix.
_DENSE_ABOVE = 1 / 3


def stored_values(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else X.data


def to_dense(X: MatrixLike) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def stored_in(matrix: Sparse, row: int) -> Array:
    """Return the columns that a row stores. Indexing is slow, and keeps other threads out."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def ones_at(mask: Matrix) -> Sparse:
    """Return a matrix with a float32 1 in each cell of a mask."""
    if sparse.issparse(mask):
        return Sparse(mask).astype(np.float32)
    # SciPy's own conversion goes through coordinates, and takes several times as long.
    columns = np.broadcast_to(np.arange(mask.shape[1], dtype=np.int32), mask.shape)[mask]
    starts = np.append(0, np.count_nonzero(mask, axis=1).cumsum())
    return Sparse((np.ones(len(columns), np.float32), columns, starts), mask.shape)


def tidy_csr(matrix: MatrixLike) -> Sparse | None:
    """Return a sorted CSR copy of a sparse matrix, and ``None`` for anything else."""
    if not sparse.issparse(matrix) or matrix.ndim != 2 or 0 in matrix.shape:
        return None
    copy = Sparse(matrix, dtype=float, copy=True)
    copy.sum_duplicates()
    return copy


def masked_as_nan(values: MatrixLike) -> MatrixLike:
    """Fill a masked array with NaN, since NumPy's conversions expose what lies under the mask."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    return np.ma.filled(values.astype(float if values.dtype.kind in "biuf" else object), np.nan)


def check_same_rows(X: Matrix, labels: Array) -> None:
    if X.shape[0] != labels.shape[0]:
        raise ValueError(
            f"X has {X.shape[0]} rows but y has {labels.shape[0]}. Pass one row of labels for "
            "each row of features."
        )


def count_rows(value: MatrixLike) -> int:
    """Return the number of rows, or 0 for something that has none."""
    if isinstance(value, list | tuple):
        return len(value)
    return next(iter(getattr(value, "shape", ())), 0)


def take_rows(data: MatrixLike, rows: Array) -> MatrixLike:
    """Return the rows at some positions of a matrix, a frame or a list."""
    from sklearn.utils import _safe_indexing  # Slow to import, and reading a file needs none of it.

    return _safe_indexing(data.tocsr() if sparse.issparse(data) else data, rows)


def take_columns(X: Matrix, columns: Array) -> Matrix:
    """Return some columns, which are given in rising order."""
    if not isinstance(X, sparse.csr_matrix) or X.nnz >= len(columns):
        return X[:, columns]
    # SciPy passes over all columns, which takes most of the time for a few rows.
    places = columns.searchsorted(X.indices)
    kept = np.flatnonzero(columns.take(places, mode="clip") == X.indices)
    entries = (
        X.data[kept],
        places[kept].astype(np.int32),
        kept.searchsorted(X.indptr).astype(np.int32),
    )
    return Sparse(entries, (X.shape[0], len(columns)))


def side_by_side(parts: list[Matrix]) -> Sparse:
    """Return some matrices as one sparse matrix."""
    rows: list[Sparse] = [part if sparse.issparse(part) else Sparse(part) for part in parts]
    if not all(row.format == "csr" and row.shape[0] == 1 for row in rows):
        return sparse.hstack(rows, "csr")
    # SciPy's checks take several times as long as joining one row.
    *starts, width = accumulate((row.shape[1] for row in rows), initial=0)
    columns = np.concatenate([row.indices + at for row, at in zip(rows, starts, strict=True)])
    values = np.concatenate([row.data for row in rows])
    return Sparse((values, columns, np.array([0, len(values)], np.int32)), (1, width))


def beside(X: Matrix, labels: Array) -> Matrix:
    """Append labels to the features, as a classifier chain does."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(labels, dtype=float)], format="csr")
    return np.hstack([X, labels])


def mostly_filled(X: Sparse) -> Array:
    """Return the columns that at least half of the rows store, such as a year among words."""
    return np.flatnonzero(2 * X.getnnz(axis=0) >= X.shape[0])


def in_every_row(row: Array, n_rows: int) -> Sparse:
    """Repeat a row that is mostly zeros."""
    return Sparse(row[None])[np.zeros(n_rows, dtype=int)]


def training_features(X: Matrix) -> tuple[Matrix, Array]:
    """Return a copy of ``X``, stored as its content suits and without NaN, and its column means."""
    is_sparse = np.count_nonzero(stored_values(X)) <= _DENSE_ABOVE * X.shape[0] * X.shape[1]
    features = _copy_as(X, is_sparse)
    means = _column_means(features)
    return _fill_missing(features, means), means


def new_features(X: Matrix, means: Array, is_sparse: bool) -> Matrix:
    """Return a copy of new rows in the form that the training rows were given."""
    return _fill_missing(_copy_as(X, is_sparse), means)


def same_matrix(first: Matrix, second: Matrix) -> bool:
    if first.shape != second.shape or sparse.issparse(first) != sparse.issparse(second):
        return False
    return (first != second).nnz == 0 if sparse.issparse(first) else np.array_equal(first, second)


def _copy_as(X: Matrix, is_sparse: bool) -> Matrix:
    if not is_sparse:
        return np.array(to_dense(X), order="C")
    copy = sparse.csr_matrix(X, copy=True)
    copy.eliminate_zeros()
    return copy


def _column_means(X: Matrix) -> Array:
    missing = np.isnan(stored_values(X))
    if isinstance(X, np.ndarray):
        totals, gaps = X.sum(axis=0, where=~missing), missing.sum(axis=0)
    else:
        values = np.where(missing, 0, X.data) if missing.any() else X.data
        totals = np.ones(X.shape[0]) @ Sparse((values, X.indices, X.indptr), X.shape)
        gaps = np.bincount(X.indices[missing], minlength=X.shape[1])
    return totals / np.maximum(X.shape[0] - gaps, 1)


def _fill_missing(X: Matrix, means: Array) -> Matrix:
    missing = np.isnan(stored_values(X))
    if not isinstance(X, np.ndarray):
        X.data[missing] = means[X.indices[missing]]
    elif missing.any():
        np.copyto(X, means, where=missing)
    return X
