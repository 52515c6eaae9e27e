"""A logistic regression on a person's answers, some of which may be slips.

It has a coefficient for each of a few clues, and an intercept for each label. Each has a normal
prior, so few answers move it little.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from ..._core.arrays import Array
from ..._core.parallel import row_blocks
from .._logistic import quick_expit

# The shares of answers that may be wrong, and how plausible each is beforehand.
_SLIP_RATES = {0.0: 0.9, 0.1: 0.1}
# How much labels may differ from each other, in log odds. The answers weigh these too.
_LABEL_SPREADS = (0.2, 0.5, 1.0, 1.5)
# A fit whose log evidence lies this far below another's weighs less than a rounding error.
_NEGLIGIBLE = 50


@dataclass(frozen=True)
class Evidence:
    """Answered cells: their clues, labels and log odds beforehand, and the answers."""

    clues: Array
    labels: Array
    offset: Array
    is_yes: Array
    #: How far each answer speaks for other cells, from 0 to 1.
    weights: Array

    @cached_property
    def by_clue(self) -> Array:
        """The clues with a row for each, in which sums over the answers are quickest."""
        return np.ascontiguousarray(self.clues.T)

    def margins(self, values: Array) -> Array:
        """Return the log odds under the clues' coefficients, followed by the labels' intercepts."""
        coefficients, intercepts = np.split(values, [len(self.by_clue)])
        return self.offset + coefficients @ self.by_clue + intercepts.take(self.labels)


@dataclass(frozen=True)
class Correction:
    coefficients: Array
    label_shifts: Array


class _Point(NamedTuple):
    """The answers' log likelihood at some coefficients, its gradient, and Fisher's information."""

    log_likelihood: float
    gradient: Array
    of_clues: Array
    #: Between the labels' intercepts and the clues.
    shared: Array
    of_labels: Array


def fit_correction(
    evidence: Evidence, spreads: Array, n_labels: int
) -> tuple[Correction, Correction]:
    """Return the likeliest correction, and the one that takes every answer as right.

    ``spreads`` are the prior standard deviations of the clues' coefficients.
    """
    shape = (len(_SLIP_RATES), len(_LABEL_SPREADS))
    modes, support = np.zeros((*shape, len(spreads) + n_labels)), np.full(shape, -np.inf)
    for row, (slip, plausibility) in enumerate(_SLIP_RATES.items()):
        # No answer is likelier than 1 - slip, so the many plain noes of checked rows rule it out.
        if evidence.weights.sum() * np.log1p(-slip) < support.max() - _NEGLIGIBLE:
            continue
        start = _point_at(evidence, evidence.offset, slip, n_labels)
        for column, spread in enumerate(_LABEL_SPREADS):
            every = np.append(spreads, np.full(n_labels, spread))
            modes[row, column], support[row, column] = _fit(evidence, every**-2, slip, start)
        support[row] += np.log(plausibility)
    likeliest, literal = np.tensordot(softmax(support), modes), softmax(support[0]) @ modes[0]
    return Correction(*np.split(likeliest, [len(spreads)])), Correction(
        *np.split(literal, [len(spreads)])
    )


def _fit(evidence: Evidence, precisions: Array, slip: float, point: _Point) -> tuple[Array, float]:
    """Return the posterior's mode by Fisher scoring from 0, and Laplace's log evidence."""
    n_clues, mode, current = len(evidence.by_clue), np.zeros(len(precisions)), point.log_likelihood
    for _ in range(60):
        gradient, shared = point.gradient - precisions * mode, point.shared
        # The intercepts' curvature is diagonal, so they are solved out, however many they are.
        diagonal = point.of_labels + precisions[n_clues:]
        rest = point.of_clues + np.diag(precisions[:n_clues]) - shared.T / diagonal @ shared
        of_clues = linalg.solve(rest, gradient[:n_clues] - gradient[n_clues:] / diagonal @ shared)
        step = np.concatenate([of_clues, (gradient[n_clues:] - shared @ of_clues) / diagonal])
        if gradient @ step < 1e-4:
            break
        while True:
            trial = mode + step
            point = _point_at(evidence, evidence.margins(trial), slip, len(diagonal))
            density = point.log_likelihood - precisions @ trial**2 / 2
            if not density < current:
                break
            step /= 2
        mode, current = trial, density
    sharpening = np.linalg.slogdet(rest)[1] + np.log(diagonal).sum() - np.log(precisions).sum()
    return mode, current - sharpening / 2


def _point_at(evidence: Evidence, margins: Array, slip: float, n_labels: int) -> _Point:
    labels, weights = evidence.labels, evidence.weights
    agreeing = quick_expit(np.where(evidence.is_yes, margins, -margins))
    log_likelihood = float(weights @ np.log(slip + (1 - 2 * slip) * agreeing + 1e-300))

    relevant = quick_expit(margins).clip(1e-12, 1 - 1e-12)
    yes = slip + (1 - 2 * slip) * relevant
    slope = (1 - 2 * slip) * relevant * (1 - relevant)
    gain = weights * slope / (yes * (1 - yes))
    pull, information = gain * (evidence.is_yes - yes), gain * slope
    starts = np.arange(len(labels) + 1, dtype=labels.dtype)
    by_label = sparse.csc_matrix((information, labels, starts), (n_labels, len(labels)))
    return _Point(
        log_likelihood,
        np.append(evidence.by_clue @ pull, np.bincount(labels, pull, n_labels)),
        _weighted_products(evidence.by_clue, information),
        by_label @ evidence.clues,
        np.bincount(labels, information, n_labels),
    )


def _weighted_products(by_clue: Array, weights: Array) -> Array:
    """Return ``by_clue * weights @ by_clue.T``, in blocks that fit the processor's cache."""
    total = np.zeros((len(by_clue), len(by_clue)))
    for block in row_blocks(len(weights), 2**11):
        total += by_clue[:, block] * weights[block] @ by_clue[:, block].T
    return total
