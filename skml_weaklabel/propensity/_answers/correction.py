"""A logistic regression on a person's answers, some of which may be slips.

It has a coefficient for each of a few clues, and an intercept for each label. Each has a normal
prior, so few answers move it little.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, softmax

from ..._core.arrays import Array

# The shares of answers that may be wrong, and how plausible each is beforehand.
_SLIP_RATES = {0.0: 0.9, 0.1: 0.1}
# How much labels may differ from each other, in log odds. The answers weigh these too.
_LABEL_SPREADS = (0.2, 0.5, 1.0, 1.5)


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
    modes, support = (
        np.empty((2, len(_LABEL_SPREADS), len(spreads) + n_labels)),
        np.empty((2, len(_LABEL_SPREADS))),
    )
    for (row, slip), (column, spread) in product(enumerate(_SLIP_RATES), enumerate(_LABEL_SPREADS)):
        every = np.append(spreads, np.full(n_labels, spread))
        modes[row, column], support[row, column] = _fit(evidence, every**-2, slip)
    support += np.log(list(_SLIP_RATES.values()))[:, None]
    likeliest, literal = np.tensordot(softmax(support), modes), softmax(support[0]) @ modes[0]
    return Correction(*np.split(likeliest, [len(spreads)])), Correction(
        *np.split(literal, [len(spreads)])
    )


def _fit(evidence: Evidence, precisions: Array, slip: float) -> tuple[Array, float]:
    """Return the posterior's mode by Fisher scoring, and Laplace's log evidence."""
    clues, labels, weights = evidence.clues, evidence.labels, evidence.weights
    n_clues, signs = clues.shape[1], np.where(evidence.is_yes, 1, -1)
    n_labels = len(precisions) - n_clues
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
    sharpening = np.linalg.slogdet(rest)[1] + np.log(diagonal).sum() - np.log(precisions).sum()
    return mode, current - sharpening / 2
