"""From the chance that a cell is recorded to the chance that it is relevant."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from .._core.arrays import Array
from ._logistic import safe_logit

# The lower end keeps cells ranked even when nothing seems to be missing.
_SHIFTS = (-12.0, 40.0)
_MOST_EXACT_CELLS = 2**18


def if_unknown(probability: Array, shift: Array | float, positives_only: bool) -> Array:
    """Return the probability that a cell is relevant, given that it is unknown.

    If positives are recorded at a rate c, Bayes' rule gives the odds of being recorded times
    (1 - c) / c, whose logarithm is ``shift``. That may pass 1, so it is bent smoothly below it.
    """
    margins = safe_logit(probability) + shift
    return np.cbrt(expit(3 * margins)) if positives_only else expit(margins)


def if_unseen(probability: Array, shift: float, positives_only: bool) -> Array:
    """Return the probability that a cell of a new row is relevant."""
    hidden = if_unknown(probability, shift, positives_only)
    return probability + (1 - probability) * hidden if positives_only else hidden


def with_odds_times(probability: Array, factor: Array) -> Array:
    return probability * factor / (1 - probability * (1 - factor))


def solve_shift(
    correct: Callable[[Array, float, bool], Array],
    cells: Array,
    total: float,
    positives_only: bool,
    weights: Array | None = None,
) -> float:
    """Return the shift at which the corrected probabilities of ``cells`` add up to ``total``."""
    sample = cells.ravel()
    counts = np.ones(cells.size) if weights is None else weights
    if len(sample) > _MOST_EXACT_CELLS:
        # Cells with nearly the same odds are corrected as one.
        bins = (1000 * (safe_logit(sample) + 30)).astype(np.int32)
        sums, counts = np.bincount(bins, counts * sample), np.bincount(bins, counts)
        sample, counts = sums[counts > 0] / counts[counts > 0], counts[counts > 0]

    def excess(shift: float) -> float:
        return float(correct(sample, shift, positives_only) @ counts - total)

    low, high = _SHIFTS
    if excess(low) >= 0:
        return low
    return high if excess(high) <= 0 else brentq(excess, low, high, xtol=1e-11)
