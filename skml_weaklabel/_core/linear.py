"""Linear systems with many right-hand sides."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import safe_sparse_dot

from .arrays import Array, Matrix, to_dense
from .notices import warn
from .sklearn_warnings import ConvergenceWarning

# Past this many features, a features-by-features matrix costs more than iterating.
_MOST_DIRECT_FEATURES = 4000
_MOST_DIRECT_ROWS = 5000
_MOST_STEPS = 2000
# A sparse column that this share of the rows has is quicker to multiply as a dense one.
_COMMON_COLUMN = 0.05


def conjugate_gradients(
    apply: Callable[[Array], Array], right: Array, n_steps: int | None = None
) -> Array:
    """Solve a positive definite system for each column of ``right``; SciPy's takes only one.

    With ``n_steps`` it stops after so many, and does not warn of a rough solution.
    """

    def dots(first: Array, second: Array) -> Array:
        return np.einsum("ij,ij->j", first, second)

    solution, residual, direction = np.zeros(right.shape, right.dtype), right.copy(), right.copy()
    size = dots(residual, residual)
    # The floor keeps a float32 step from dividing by a product that has underflowed.
    small_enough = np.maximum(1e-20 * size, np.finfo(size.dtype).tiny ** 0.5)
    for _ in range(n_steps or _MOST_STEPS):
        is_open = size > small_enough
        if not is_open.any():
            return solution
        image = apply(direction)
        step = is_open * size / np.where(is_open, dots(direction, image), 1)
        solution += step * direction
        residual -= step * image
        size, previous = dots(residual, residual), size
        direction = residual + is_open * size / np.where(is_open, previous, 1) * direction
    if n_steps is None:
        warn(
            f"Conjugate gradients did not converge in {_MOST_STEPS} steps. Regularise more "
            "strongly.",
            ConvergenceWarning,
        )
    return solution


class RidgeRegression:
    """Fits weighted ridge regressions on one set of features, which it prepares only once.

    ``ridge`` applies to features scaled to a range of 1, so their units do not matter. A graph
    Laplacian as ``roughness`` also penalises scores that differ between joined rows.
    """

    def __init__(self, X: Matrix, ridge: float, roughness: Matrix = None) -> None:
        self._ridge, self._roughness = ridge, roughness
        spread = (to_dense(X.max(axis=0)) - to_dense(X.min(axis=0))).ravel()
        self._scale = 1 / np.where(spread > 0, spread, np.inf)
        if sparse.issparse(X):
            self._origin, self._X = np.zeros(X.shape[1]), X @ sparse.diags(self._scale)
        else:
            # Dense offsets go first, since they would swamp the cross-products.
            self._origin, self._X = X[0], (X - X[0]) * self._scale

    def solve(self, targets: Array, weights: Array) -> tuple[Array, Array]:
        """Return the (features, targets) coefficients and the intercepts."""
        X, ridge, total = self._X, self._ridge, weights.sum()
        centre, mean_target = X.T @ weights / total, weights @ targets / total
        coupling = sparse.diags(weights)
        if self._roughness is not None:
            coupling = coupling + self._roughness
        weighted = weights[:, None] * (targets - mean_target)

        if X.shape[1] <= _MOST_DIRECT_FEATURES:
            gram = to_dense(X.T @ (coupling @ X)) - total * np.outer(centre, centre)
            system = gram + ridge * np.eye(len(gram))
            coefficients = _solve_semidefinite(system, X.T @ weighted, ridge > 0)
        elif X.shape[0] <= min(X.shape[1], _MOST_DIRECT_ROWS) and ridge > 0:
            # With fewer rows than features, the coefficients are a combination of the centred rows.
            along = X @ centre
            system = coupling @ (self._row_products - along - along[:, None] + centre @ centre)
            system[np.diag_indices_from(system)] += ridge
            shares = np.linalg.solve(system, weighted)
            coefficients = X.T @ shares - np.outer(centre, shares.sum(axis=0))
        else:

            def apply(vectors: Array) -> Array:
                uncentred = X.T @ (coupling @ (X @ vectors))
                return uncentred - total * np.outer(centre, centre @ vectors) + ridge * vectors

            coefficients = conjugate_gradients(apply, X.T @ weighted)
        intercepts = mean_target - (centre + self._origin * self._scale) @ coefficients
        return self._scale[:, None] * coefficients, intercepts

    @cached_property
    def _row_products(self) -> Array:
        X = self._X
        if not sparse.issparse(X):
            return X @ X.T
        is_common = X.getnnz(axis=0) > _COMMON_COLUMN * X.shape[0]
        common, rare = X[:, is_common].toarray(), X[:, ~is_common]
        return common @ common.T + safe_sparse_dot(rare, rare.T, dense_output=True)


def _solve_semidefinite(matrix: Array, right: Array, is_definite: bool) -> Array:
    if is_definite:
        with suppress(linalg.LinAlgError):
            return linalg.cho_solve(linalg.cho_factor(matrix), right)
    return linalg.pinvh(matrix) @ right
