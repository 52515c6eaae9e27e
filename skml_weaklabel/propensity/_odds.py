"""From the chance that a cell is recorded to the chance that it is relevant."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from .._core.arrays import Array
from .._core.parallel import row_blocks
from ._logistic import safe_logit, safe_odds

# The lower end keeps cells ranked even when nothing seems to be missing.
_SHIFTS = (-12.0, 40.0)
_MOST_EXACT_CELLS = 2**18
_BINS_PER_UNIT, _WIDEST_LOG_ODDS = 1000, 30


def if_unknown(probability: Array, shift: Array | float, positives_only: bool) -> Array:
    """Return the probability that a cell is relevant, given that it is unknown.

    If positives are recorded at a rate c, Bayes' rule gives the odds of being recorded times
    (1 - c) / c, whose logarithm is ``shift``. That may pass 1, so it is bent smoothly below it.
    """
    odds = safe_odds(probability) * np.exp(shift)
    if not positives_only:
        return odds / (1 + odds)
    odds *= odds * odds
    return np.cbrt(odds / (1 + odds))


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
    counts = np.broadcast_to(1.0, cells.size) if weights is None else weights.ravel()
    if len(sample) > _MOST_EXACT_CELLS:
        sample, counts = _binned(sample, counts)

    def excess(shift: float) -> float:
        return float(correct(sample, shift, positives_only) @ counts - total)

    low, high = _SHIFTS
    if excess(low) >= 0:
        return low
    return high if excess(high) <= 0 else brentq(excess, low, high, xtol=1e-11)


def _binned(cells: Array, weights: Array) -> tuple[Array, Array]:
    """Join the cells with nearly the same odds, and return their means and summed weights."""
    sums, counts = np.zeros((2, 2 * _WIDEST_LOG_ODDS * _BINS_PER_UNIT))
    for block in row_blocks(len(cells), 2**16):
        bins = (_BINS_PER_UNIT * (safe_logit(cells[block]) + _WIDEST_LOG_ODDS)).astype(int)
        sums += np.bincount(bins, weights[block] * cells[block], len(sums))
        counts += np.bincount(bins, weights[block], len(sums))
    return sums[counts > 0] / counts[counts > 0], counts[counts > 0]
