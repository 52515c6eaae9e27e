"""The cells that get a probability: every label of each row, or a shortlist of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, to_dense
from .._core.parallel import row_blocks

#: The temporaries of so many cells stay in the processor's cache.
CELLS_AT_ONCE = 2**14
_PROBED_ROWS_APART = 16


@dataclass(frozen=True)
class Cells:
    """Says which label each entry of a (rows, width) array of values belongs to."""

    #: Label numbers of shape (rows, width), or one row of all labels that serves every row.
    labels: Array
    n_labels: int

    @classmethod
    def every(cls, n_labels: int) -> Self:
        return cls(np.arange(n_labels, dtype=np.int32)[None], n_labels)

    @classmethod
    def best_of(cls, scores: Matrix, width: int) -> Self:
        """Shortlist the labels that each row scores highest."""
        blocks = row_blocks(scores.shape[0], 2**18 // scores.shape[1])
        best = [
            np.argpartition(-to_dense(scores[rows]), width)[:, :width].copy() for rows in blocks
        ]
        return cls(np.vstack(best).astype(np.int32), scores.shape[1])

    @property
    def width(self) -> int:
        return self.labels.shape[1]

    @property
    def is_shortlist(self) -> bool:
        return self.width < self.n_labels

    def of_rows(self, rows: Any) -> "Cells":
        return Cells(self.labels[rows], self.n_labels) if self.is_shortlist else self

    def labels_at(self, rows: Array, places: Array) -> Array:
        return self.labels[rows, places] if self.is_shortlist else places

    def take(self, matrix: Matrix) -> Array:
        """Return the values that a (rows, labels) matrix has in these cells."""
        if not self.is_shortlist:
            return to_dense(matrix)
        rows = np.repeat(np.arange(len(self.labels)), self.width)
        return np.asarray(matrix[rows, self.labels.ravel()]).reshape(self.labels.shape)

    def totals(self, values: Array) -> Array:
        """Return the sum of these cells' values for each label."""
        if not self.is_shortlist:
            return values.sum(axis=0, dtype=float)
        return np.bincount(self.labels.ravel(), values.ravel(), self.n_labels)

    def spread(self, values: Array) -> Matrix:
        """Return a (rows, labels) matrix of these cells' values: sparse for a shortlist."""
        if not self.is_shortlist:
            return values
        starts = np.arange(len(values) + 1) * self.width
        entries = (values.ravel(), self.labels.ravel(), starts)
        matrix = sparse.csr_matrix(entries, (len(values), self.n_labels), copy=True)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix


def cell_blocks(shape: tuple[int, ...]) -> list[slice]:
    """Cut the rows of some cells into blocks, in which a chain of array operations is quick."""
    return row_blocks(shape[0], CELLS_AT_ONCE // shape[1])


def by_blocks(of_rows: Callable[[slice], Array], shape: tuple[int, ...]) -> Array:
    """Return the values of all cells, with no temporary of their size."""
    result = np.empty(shape)
    for rows in cell_blocks(shape):
        result[rows] = of_rows(rows)
    return result


def best_cells(values: Array, is_allowed: Array, top: int | None) -> tuple[Array, ...]:
    """Return the rows and places of the highest allowed values, highest first."""
    cells = np.flatnonzero(_contenders(values, is_allowed, top) if top else is_allowed)
    found = values.ravel()[cells]
    if top is not None and 0 < top < len(cells):
        is_high = found >= np.partition(found, -top)[-top]
        cells, found = cells[is_high], found[is_high]
    return np.unravel_index(cells[_highest_first(found)[:top]], values.shape)


def _highest_first(values: Array) -> Array:
    """Return the order of a stable sort, in half its time: that is quick if little is left to do.

    Positive numbers rank as their bits do, so a plain sort of bits and places comes close.
    """
    bits = (values.astype(np.float32) + 0).view(np.int32).astype(np.int64)
    rough = np.sort((-bits << 32) + np.arange(len(values))) & (2**32 - 1)
    return rough[np.argsort(-values[rough], kind="stable")]


def _contenders(values: Array, is_allowed: Array, top: int) -> Array:
    """Narrow a mask to cells that include its ``top`` highest, by a floor that a few rows show."""
    probed = values[::_PROBED_ROWS_APART][is_allowed[::_PROBED_ROWS_APART]]
    depth = 3 * top // (2 * _PROBED_ROWS_APART) + 20
    if not 0 < depth < len(probed):
        return is_allowed
    is_high = is_allowed & (values >= np.partition(probed, -depth)[-depth])
    return is_high if np.count_nonzero(is_high) >= top else is_allowed
