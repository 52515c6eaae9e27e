"""What the ridge regressions share: targets, the penalty, and leaving a row out."""

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array
from .task import Task

#: The penalty is chosen on this many rows.
TRIAL_ROWS = 700
_PENALTIES = np.geomspace(0.01, 10, 10)


def targets_of(task: Task, rows: Array) -> Array:
    """The centred labels, and a column of ones that shows how far a score rests on other rows."""
    return np.pad(task.centred(rows), [(0, 0), (0, 1)], constant_values=1)


def without_own_labels(task: Task, rows: Array, left_out: Array) -> Array:
    """Turn leave-one-out fits of ``targets_of`` into centred scores.

    Where similar rows do not replace the labels' rates, those must lose the row as well.
    """
    own_share = (1 - left_out[:, -1]) * task.weights[rows] / (task.weights.sum() + 1)
    return left_out[:, :-1] - own_share[:, None].astype(np.float32) * task.centred(rows)


def choose_penalty(task: Task, rows: Array, similarities: Array) -> float:
    """Return the penalty with the least leave-one-out error on a few rows."""
    roots = np.sqrt(task.weights[rows, None]).astype(np.float32)
    energy, basis = linalg.eigh(roots * similarities * roots.T, driver="evd")
    projected, squares = basis.T @ (roots * task.centred(rows)), np.square(basis)

    def error(penalty: float) -> float:
        shrink = (1 / (np.maximum(energy, 0) + penalty)).astype(np.float32)
        residuals = basis @ (shrink[:, None] * projected) / (squares @ shrink)[:, None]
        return float(np.square(residuals).sum())

    return float(min(_PENALTIES, key=error))


def fit_exactly(similarities: Array, targets: Array, penalties: Array) -> tuple[Array, Array]:
    """Return each row's weights, and its fit without itself. ``similarities`` is overwritten."""
    root = inverse_root(similarities, penalties)
    weights = root.T @ (root @ targets)
    return weights, targets - weights / row_norms(root.T, squared=True)[:, None]


def inverse_root(matrix: Array, ridge: Array | float) -> Array:
    """Return the triangle R with ``R.T @ R`` the inverse of ``matrix + ridge``, in its place."""
    # Rounding errors grow with the largest eigenvalue, which the largest row sum bounds.
    floor = 2e-6 * blas.sasum(matrix[0]) + 1e-6 * matrix.diagonal().max()
    matrix[np.diag_indices(len(matrix))] += np.maximum(ridge, floor)
    root = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return lapack.strtri(root, lower=True, overwrite_c=True)[0]
