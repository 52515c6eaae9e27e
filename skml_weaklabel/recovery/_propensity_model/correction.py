"""From the probability of being recorded to the probability of being relevant."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from ..._core.arrays import Array
from .logistic import safe_logit

# The lower end keeps cells ranked even when nothing seems to be missing.
_SHIFTS = (-12.0, 40.0)
_MOST_CELLS = 2**21


def if_unknown(probability: Array, shift: float, positives_only: bool) -> Array:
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


def solve_shift(
    correct: Callable[[Array, float, bool], Array], cells: Array, total: float, positives_only: bool
) -> float:
    """Return the shift at which the corrected probabilities of ``cells`` add up to ``total``."""
    sample = cells.ravel()
    if len(sample) > _MOST_CELLS:
        # Evenly spaced order statistics keep the few large values that carry the sum.
        step = len(sample) // _MOST_CELLS + 1
        sample = np.sort(sample)[step // 2 :: step]

    def excess(shift: float) -> float:
        return (
            correct(sample, shift, positives_only).sum() * cells.size / max(len(sample), 1) - total
        )

    low, high = _SHIFTS
    if excess(low) >= 0:
        return low
    return high if excess(high) <= 0 else brentq(excess, low, high, xtol=1e-11)
