"""What is known of the labels, in memory that follows the known cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .arrays import Array, Matrix, MatrixLike
from .labels import check_encoding, parse_labels

# Up to this many cells, the zeros of a sparse matrix may be listed as known negatives.
_MOST_LISTED_CELLS = 2**24


@dataclass(frozen=True)
class SparseLabels:
    """CSR matrices of float32 ones."""

    relevant: Matrix
    irrelevant: Matrix
    #: Whether all other cells are irrelevant, though they are too many to list.
    is_complete: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.relevant.shape

    @cached_property
    def counts(self) -> Array:
        """The number of relevant labels in each row."""
        return np.diff(self.relevant.indptr)

    @property
    def n_unknown(self) -> int:
        n_others = self.shape[0] * self.shape[1] - self.relevant.nnz - self.irrelevant.nnz
        return 0 if self.is_complete else n_others

    @property
    def labelled_rows(self) -> Array:
        """A mask of the rows that have a listed cell."""
        return self.counts + np.diff(self.irrelevant.indptr) > 0

    @property
    def positives_only(self) -> bool:
        return not self.irrelevant.nnz

    def __getitem__(self, rows: Any) -> "SparseLabels":
        return SparseLabels(self.relevant[rows], self.irrelevant[rows], self.is_complete)


def parse_sparse_labels(y: MatrixLike, encoding: str | None) -> SparseLabels:
    """Read ``y`` as ``parse_labels`` does, without making a large sparse one dense."""
    check_encoding(encoding)
    if sparse.issparse(y) and y.ndim == 2 and y.shape[0] * y.shape[1] > _MOST_LISTED_CELLS:
        values = sparse.csr_matrix(y, copy=True)
        values.sum_duplicates()
        is_plain = (values.data == 0) | (values.data == 1)
        if encoding in ("positive_only", "signed"):
            is_plain |= np.isnan(values.data) | ((values.data == -1) & (encoding == "signed"))
        if is_plain.all():
            is_complete = encoding in ("nan", "sentinel")
            return SparseLabels(ones_at(values == 1), ones_at(values == -1), is_complete)
        is_bad = ~(is_plain | np.isnan(values.data) | (values.data == -1))
        if is_bad.any():
            cells, first = values.tocoo(), is_bad.argmax()
            raise ValueError(
                f"y holds {cells.data[first]} at row {cells.row[first]}, column "
                f"{cells.col[first]}, which is not a label value. Use 1 for a relevant label."
            )
    known = parse_labels(y, encoding)
    return SparseLabels(ones_at(known.relevant), ones_at(known.irrelevant))


def ones_at(mask: Matrix) -> Matrix:
    return sparse.csr_matrix(mask).astype(np.float32)
