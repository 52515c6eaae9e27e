"""Each label's known cells, as the measures that rank a label's rows take them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, Sparse
from .._core.parallel import row_blocks


class Column(NamedTuple):
    truth: Array
    scores: Array
    weights: Array | None
    #: The weight of the irrelevant cells that sparse input leaves out, which all score 0.
    omitted: float = 0


class SortedScores:
    """Some cells of a column in order of score. Without weights, each weighs 1."""

    def __init__(self, column: Column, cells: Array | slice) -> None:
        scores = column.scores[cells]
        self.weights: Array | None = None
        self.total: float = len(scores)
        if column.weights is None:
            self.scores = np.sort(scores)
            return
        order = np.argsort(scores)
        self.scores, self.weights = scores[order], column.weights[cells][order]
        self._running = np.concatenate([[0], np.cumsum(self.weights)])
        self.total = self._running[-1]

    def weight_below(self, scores: Array, with_ties: bool = False) -> Any:
        places = self.scores.searchsorted(scores, "right" if with_ties else "left")
        return places if self.weights is None else self._running[places]


def dense_columns(
    relevant: Array, scores: Array, known: Array, weights: Array | None, pooled: bool
) -> Iterator[Column]:
    if weights is not None:
        known = known & (weights > 0)[:, None]
    if pooled:
        of_cells = None if weights is None else np.repeat(weights, known.sum(axis=1))
        yield Column(relevant[known], scores[known], of_cells)
        return
    # Columns are far quicker to read once a few at a time are copied into rows.
    for labels in row_blocks(scores.shape[1], 32):
        block = (matrix[:, labels].copy().T.copy() for matrix in (relevant, scores, known))
        for truth, values, rows in zip(*block, strict=True):
            yield Column(truth[rows], values[rows], None if weights is None else weights[rows])


def sparse_columns(
    relevant: Sparse, scores: Sparse, weights: Array | None, pooled: bool
) -> Iterator[Column]:
    # As one complex matrix, the two share their list of cells.
    both = scores + 1j * relevant
    if weights is not None:
        both, weights = both[weights > 0], weights[weights > 0]
    both = both.tocsc()
    n_rows, n_columns = both.shape[0], both.shape[1] if pooled else 1
    total = n_columns * (n_rows if weights is None else weights.sum())
    ends = [] if pooled else both.indptr[1:-1]
    for cells, rows in zip(np.split(both.data, ends), np.split(both.indices, ends), strict=True):
        of_cells = None if weights is None else weights[rows]
        omitted = total - (len(cells) if of_cells is None else of_cells.sum())
        # Rounding must not leave a trace of a negative where nothing is omitted.
        is_whole = len(cells) == n_rows * n_columns
        yield Column(cells.imag > 0, cells.real, of_cells, 0 if is_whole else omitted)
