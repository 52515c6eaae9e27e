"""Small ridge logistic regressions with an offset, which scikit-learn's do not take."""

import numpy as np
from scipy.special import expit, logit

from .._core.arrays import Array

_MOST_CELLS_PER_CLASS = 150_000


def fit_logistic(
    design: Array, outcome: Array, weight: Array, offset: Array, penalty: Array | float
) -> Array:
    """Return coefficients that minimise weighted log loss plus ``penalty / 2`` times squares."""
    penalty = np.broadcast_to(penalty, design.shape[1])

    def loss(coefficients: Array) -> float:
        margins = offset + design @ coefficients
        return (
            weight @ (np.logaddexp(0, margins) - outcome * margins) + penalty @ coefficients**2 / 2
        )

    coefficients = np.zeros(design.shape[1])
    current = loss(coefficients)
    for _ in range(50):
        fitted = expit(offset + design @ coefficients)
        gradient = design.T @ (weight * (fitted - outcome)) + penalty * coefficients
        curvature = design.T @ (design * (weight * fitted * (1 - fitted))[:, None])
        step = np.linalg.solve(curvature + np.diag(penalty), gradient)
        if gradient @ step < 1e-4:
            return coefficients - step
        while (trial := loss(coefficients - step)) > current:
            step /= 2
        coefficients, current = coefficients - step, trial
    return coefficients


def sample_cells(positive: Array, usable: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return flat indices of a bounded number of usable cells, and weights that undo the choice."""
    cells, weights = [], []
    for mask in (positive & usable, ~positive & usable):
        members = np.flatnonzero(mask)
        size = min(len(members), _MOST_CELLS_PER_CLASS)
        cells.append(np.sort(rng.choice(members, size, replace=False)))
        weights.append(np.full(size, len(members) / max(size, 1)))
    return np.concatenate(cells), np.concatenate(weights)


def safe_logit(probabilities: Array) -> Array:
    return logit(np.clip(probabilities, 1e-12, 1 - 1e-12))
