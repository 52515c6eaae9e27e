"""Telling which label matrices can, and which should, stay sparse."""

from scipy import sparse

from .arrays import Matrix, MatrixLike

_MOST_DENSE_CELLS = 2**24


def is_large(matrix: Matrix) -> bool:
    return bool(matrix.shape[0] * matrix.shape[1] > _MOST_DENSE_CELLS)


def tidy_csr(matrix: MatrixLike) -> Matrix | None:
    """Return a sorted CSR copy of a sparse matrix, and ``None`` for anything else."""
    if not sparse.issparse(matrix) or matrix.ndim != 2 or 0 in matrix.shape:
        return None
    copy = sparse.csr_matrix(matrix, dtype=float, copy=True)
    copy.sum_duplicates()
    return copy


def sparse_ones(y: MatrixLike) -> Matrix | None:
    """Return ``y`` as a CSR matrix of integer ones, if it is sparse and holds only 0 and 1."""
    if (values := tidy_csr(y)) is None:
        return None
    values.eliminate_zeros()
    return values.astype("int64") if (values.data == 1).all() else None
