"""Counting and ranking from the stored values of sparse matrices alone."""

import numpy as np

from .._core.arrays import Array, MatrixLike, Sparse, tidy_csr
from .._core.notices import warn
from .._labels.parsing import sparse_ones


def sparse_scores(y_score: MatrixLike) -> Sparse | None:
    """Return finite sparse scores in the same order, with every omitted cell ranked last."""
    scores = tidy_csr(y_score)
    if scores is None or not np.isfinite(scores.data).all():
        return None
    if (scores.data < 0).any():
        if scores.nnz < scores.shape[0] * scores.shape[1]:
            warn(
                "y_score is sparse and holds negative scores, so its omitted cells are ranked "
                "below all stored ones. If they are scores of 0, pass y_score.toarray()."
            )
        scores.data = np.unique(scores.data, return_inverse=True)[1] + 1.0
    scores.eliminate_zeros()
    return scores


def sparse_ranking(y_true: MatrixLike, y_score: MatrixLike) -> tuple[Sparse, Sparse] | None:
    """Return truth and scores as CSR matrices, unless they need the checks of dense input."""
    relevant = sparse_ones(y_true)
    if relevant is None or getattr(y_score, "shape", None) != relevant.shape:
        return None
    scores = sparse_scores(y_score)
    return None if scores is None else (relevant, scores)


def confusion_counts(
    relevant: Sparse, predicted: Sparse, weights: Array | None
) -> tuple[list[Array], list[Array]]:
    """Return tp, fp, fn and tn for each row, and weighted for each label."""
    hits = relevant.multiply(predicted)
    cells = (hits, predicted - hits, relevant - hits)
    n_rows, n_labels = relevant.shape
    row_weights = np.ones(n_rows, dtype=np.int64) if weights is None else weights
    by_row = [np.asarray(mask.sum(axis=1)).ravel() for mask in cells]
    by_label = [mask.T @ row_weights for mask in cells]
    negatives = np.maximum(row_weights.sum() - sum(by_label), 0)
    return [*by_row, n_labels - sum(by_row)], [*by_label, negatives]


def values_at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.zeros(0)


def count_rivals(scores: Sparse, rows: Array, own: Array, with_ties: bool) -> Array:
    """Count the cells of each of ``rows`` that score above ``own``, or also the same."""
    levels, level_of = np.unique(np.concatenate([scores.data, own]), return_inverse=True)
    stored_rows = np.repeat(np.arange(scores.shape[0]), np.diff(scores.indptr))
    keys = np.sort(stored_rows * len(levels) + level_of[: scores.nnz])
    wanted = rows * len(levels) + level_of[scores.nnz :]
    counts = scores.indptr[rows + 1] - keys.searchsorted(wanted, "left" if with_ties else "right")
    return np.where(own == 0, scores.shape[1], counts) if with_ties else counts
