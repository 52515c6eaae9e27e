"""Small ridge logistic regressions with an offset, which scikit-learn's do not take."""

import numpy as np

from .._core.arrays import Array

_MOST_POSITIVES = 80_000
_NEGATIVES_PER_POSITIVE = 4
_FEWEST_NEGATIVES = 30_000


def fit_logistic(
    design: Array, outcome: Array, weight: Array, offset: Array, penalty: Array | float
) -> Array:
    """Return coefficients that minimise weighted log loss plus ``penalty / 2`` times squares."""
    penalty = np.broadcast_to(penalty, design.shape[1])
    # Its columns are few, and NumPy is quick only along a long axis.
    columns = np.ascontiguousarray(design.T)

    def tried(coefficients: Array) -> tuple[float, Array]:
        """Return their loss and their margins."""
        margins = offset + coefficients @ columns
        softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
        return weight @ (softplus - outcome * margins) + penalty @ coefficients**2 / 2, margins

    coefficients = np.zeros(design.shape[1])
    current, margins = tried(coefficients)
    for _ in range(50):
        fitted = quick_expit(margins)
        gradient = columns @ (weight * (fitted - outcome)) + penalty * coefficients
        curvature = columns * (weight * fitted * (1 - fitted)) @ columns.T
        step = np.linalg.solve(curvature + np.diag(penalty), gradient)
        if gradient @ step < 1e-2:
            return coefficients - step
        while (trial := tried(coefficients - step))[0] > current:
            step /= 2
        coefficients, (current, margins) = coefficients - step, trial
    return coefficients


def own_influence(
    design: Array, outcome: Array, weight: Array, margins: Array, penalty: float
) -> Array:
    """Return how far each example moved its own fitted margin, by one Newton step without it."""
    fitted = quick_expit(margins)
    variance = fitted * (1 - fitted)
    curvature = design.T @ (design * (weight * variance)[:, None]) + penalty * np.eye(
        design.shape[1]
    )
    reach = np.einsum("ij,ij->i", design @ np.linalg.inv(curvature), design) * np.minimum(weight, 1)
    return reach * (outcome - fitted) / (1 - reach * variance)


def sample_cells(
    positive: Array, counts: Array, score: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Return the rows, places and weights of a sample that stands for all cells.

    ``counts`` says how much each cell counts. Most negatives score near zero and teach little,
    so they are drawn in proportion to their score, and their weights undo that.
    """
    is_used = np.broadcast_to(counts > 0, positive.shape)
    n_positives = max(int(np.count_nonzero(positive & is_used)), 1)
    kept = min(n_positives, _MOST_POSITIVES)
    chances = score.astype(np.float32)
    chances += np.float32(chances.mean() / 2 + 1e-9)
    chances *= max(_NEGATIVES_PER_POSITIVE * kept, _FEWEST_NEGATIVES) / chances.sum(where=is_used)
    chances[positive] = kept / n_positives
    is_drawn = (rng.random(chances.shape, dtype=np.float32) < chances) & is_used
    rows, places = np.divmod(np.flatnonzero(is_drawn), is_drawn.shape[1])
    weights = np.broadcast_to(counts, positive.shape)[rows, places]
    return rows, places, weights / np.minimum(chances[rows, places], 1, dtype=float)


def safe_odds(probabilities: Array) -> Array:
    odds = np.clip(probabilities, 1e-12, 1 - 1e-12, dtype=float)
    odds /= 1 - odds
    return odds


def safe_logit(probabilities: Array) -> Array:
    return np.log(safe_odds(probabilities))


def quick_expit(margins: Array) -> Array:
    """Return SciPy's ``expit`` in a quarter of its time, since NumPy's ``exp`` is vectorised."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-margins))
