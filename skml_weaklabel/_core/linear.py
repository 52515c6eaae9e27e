"""Linear systems with many right-hand sides."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse

from .arrays import Array, Matrix, to_dense
from .notices import ConvergenceWarning, warn

# Past this many features, a features-by-features matrix costs more than iterating.
_MOST_DIRECT_FEATURES = 4000
_MOST_DIRECT_ROWS = 5000
_MOST_STEPS = 2000


def conjugate_gradients(apply: Callable[[Array], Array], right: Array) -> Array:
    """Solve a positive definite system for each column of ``right``; SciPy's takes only one."""

    def dots(first: Array, second: Array) -> Array:
        return np.einsum("ij,ij->j", first, second)

    solution, residual, direction = np.zeros(right.shape), right.copy(), right.copy()
    size = dots(residual, residual)
    small_enough = 1e-20 * size
    for _ in range(_MOST_STEPS):
        is_open = size > small_enough
        if not is_open.any():
            return solution
        image = apply(direction)
        step = is_open * size / np.where(is_open, dots(direction, image), 1)
        solution += step * direction
        residual -= step * image
        size, previous = dots(residual, residual), size
        direction = residual + is_open * size / np.where(is_open, previous, 1) * direction
    warn(
        f"Conjugate gradients did not converge in {_MOST_STEPS} steps. Regularise more strongly.",
        ConvergenceWarning,
    )
    return solution


def ridge_regression(
    X: Matrix, targets: Array, weights: Array, ridge: float, roughness: Matrix = None
) -> tuple[Array, Array]:
    """Return the (features, targets) coefficients and the intercepts of a weighted ridge fit.

    ``ridge`` applies to features scaled to a range of 1, so their units do not matter. A graph
    Laplacian as ``roughness`` also penalises scores that differ between joined rows.
    """
    spread = (to_dense(X.max(axis=0)) - to_dense(X.min(axis=0))).ravel()
    inverse_spread = 1 / np.where(spread > 0, spread, np.inf)
    # Dense offsets go first, since they would swamp the cross-products.
    origin = np.zeros(X.shape[1]) if sparse.issparse(X) else X[0]
    X = X @ sparse.diags(inverse_spread) if sparse.issparse(X) else (X - origin) * inverse_spread
    total = weights.sum()
    centre, mean_target = X.T @ weights / total, weights @ targets / total
    coupling = sparse.diags(weights) if roughness is None else sparse.diags(weights) + roughness
    right = X.T @ (weights[:, None] * (targets - mean_target))

    if X.shape[1] <= _MOST_DIRECT_FEATURES:
        gram = to_dense(X.T @ (coupling @ X)) - total * np.outer(centre, centre)
        coefficients = _solve_semidefinite(gram + ridge * np.eye(len(gram)), right, ridge > 0)
    elif X.shape[0] <= min(X.shape[1], _MOST_DIRECT_ROWS) and ridge > 0:
        # With fewer rows than features, the coefficients are a combination of the centred rows.
        along = X @ centre
        products = to_dense(X @ X.T) - along - along[:, None] + centre @ centre
        system = coupling @ products + ridge * np.eye(len(products))
        shares = np.linalg.solve(system, weights[:, None] * (targets - mean_target))
        coefficients = X.T @ shares - np.outer(centre, shares.sum(axis=0))
    else:
        coefficients = conjugate_gradients(
            lambda v: X.T @ (coupling @ (X @ v)) - total * np.outer(centre, centre @ v) + ridge * v,
            right,
        )
    intercepts = mean_target - (centre + origin * inverse_spread) @ coefficients
    return inverse_spread[:, None] * coefficients, intercepts


def _solve_semidefinite(matrix: Array, right: Array, is_definite: bool) -> Array:
    if is_definite:
        with suppress(linalg.LinAlgError):
            return linalg.cho_solve(linalg.cho_factor(matrix), right)
    return linalg.pinvh(matrix) @ right
