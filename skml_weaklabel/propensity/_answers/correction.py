"""A logistic regression on a person's answers, some of which may be slips.

It has a coefficient for each of a few clues, and an intercept for each label. Each has a normal
prior, so few answers move it little.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, softmax

from ..._core.arrays import Array

# The shares of answers that may be wrong, and how plausible each is beforehand.
_SLIP_RATES = {0.0: 0.98, 0.1: 0.02}
_LABEL_SPREAD = 1.0


@dataclass(frozen=True)
class Evidence:
    """Answered cells: their clues, labels and log odds beforehand, and the answers."""

    clues: Array
    labels: Array
    offset: Array
    is_yes: Array
    #: How far each answer speaks for other cells, from 0 to 1.
    weights: Array


@dataclass(frozen=True)
class Correction:
    coefficients: Array
    label_shifts: Array

    def relevance(self, clues: Array, labels: Array, offset: Array) -> Array:
        return expit(offset + clues @ self.coefficients + self.label_shifts[labels])


def fit_correction(
    evidence: Evidence, spreads: Array, n_labels: int
) -> tuple[Correction, Correction]:
    """Return the likeliest correction, and the one that takes every answer as right.

    ``spreads`` are the prior standard deviations of the clues' coefficients.
    """
    fits = [_fit(evidence, spreads, n_labels, slip) for slip in _SLIP_RATES]
    modes, support = map(np.array, zip(*fits, strict=True))
    shares = softmax(support + np.log(list(_SLIP_RATES.values())))
    likeliest, literal = (np.split(mode, [len(spreads)]) for mode in (shares @ modes, modes[0]))
    return Correction(*likeliest), Correction(*literal)


def _fit(evidence: Evidence, spreads: Array, n_labels: int, slip: float) -> tuple[Array, float]:
    """Return the posterior's mode by Fisher scoring, and Laplace's log evidence."""
    clues, labels, weights = evidence.clues, evidence.labels, evidence.weights
    n_clues, signs = len(spreads), np.where(evidence.is_yes, 1, -1)
    precisions = np.concatenate([spreads, np.full(n_labels, _LABEL_SPREAD)]) ** -2
    by_label = sparse.csr_matrix(
        (np.ones(len(labels)), (labels, np.arange(len(labels)))), (n_labels, len(labels))
    )

    def margins(values: Array) -> Array:
        return evidence.offset + clues @ values[:n_clues] + values[n_clues + labels]

    def log_density(values: Array) -> float:
        agreeing = slip + (1 - 2 * slip) * expit(signs * margins(values))
        return float(weights @ np.log(agreeing + 1e-300) - precisions @ values**2 / 2)

    mode = np.zeros(len(precisions))
    current = log_density(mode)
    for _ in range(60):
        relevant = expit(margins(mode)).clip(1e-12, 1 - 1e-12)
        yes = slip + (1 - 2 * slip) * relevant
        slope = (1 - 2 * slip) * relevant * (1 - relevant)
        gain = weights * slope / (yes * (1 - yes))
        pull, information = gain * (evidence.is_yes - yes), gain * slope
        gradient = np.concatenate([clues.T @ pull, by_label @ pull]) - precisions * mode
        # The intercepts' curvature is diagonal, so they are solved out, however many they are.
        weighted = clues * information[:, None]
        diagonal, shared = by_label @ information + precisions[n_clues:], by_label @ weighted
        rest = clues.T @ weighted + np.diag(precisions[:n_clues]) - shared.T / diagonal @ shared
        of_clues = linalg.solve(rest, gradient[:n_clues] - gradient[n_clues:] / diagonal @ shared)
        step = np.concatenate([of_clues, (gradient[n_clues:] - shared @ of_clues) / diagonal])
        if gradient @ step < 1e-4:
            break
        while (trial := log_density(mode + step)) < current:
            step /= 2
        mode, current = mode + step, trial
    return mode, current - (np.linalg.slogdet(rest)[1] + np.log(diagonal).sum()) / 2
