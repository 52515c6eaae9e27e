"""Step 3: from the chance of being recorded to that of being relevant, and to a yes or no."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from .._core.arrays import Array
from ._logistic import safe_logit

# The lower end keeps cells ranked even when nothing seems to be missing.
_SHIFTS = (-12.0, 40.0)
_MOST_CELLS = 2**21
# What macro-F1 counts for beside micro-F1 when thresholds are chosen.
_MACRO_WEIGHT = 0.5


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


def f1_thresholds(probabilities: Array, is_seen: Any) -> Array:
    """Choose a threshold per label, for the best expected micro-F1 plus half the macro-F1.

    Micro-F1 ties the labels together, so it is linearised at its current value, and each label
    takes its best number of predictions until that value settles.

    Parameters
    ----------
    probabilities : ndarray of shape (n_rows, n_labels)
        Out-of-sample probabilities that each cell is relevant.
    is_seen : ndarray of shape (n_labels,)
        False for a label that must never be predicted.

    Returns
    -------
    ndarray of shape (n_labels,)
        A label is predicted above its threshold.
    """
    ranked = -np.sort(-probabilities[:, is_seen], axis=0)
    hits = np.pad(ranked.cumsum(axis=0), [(1, 0), (0, 0)])
    taken, labels = np.arange(len(hits))[:, None], np.arange(hits.shape[1])
    macro = _MACRO_WEIGHT / len(labels) * 2 * hits / (hits[-1] + taken + 1e-12)
    micro, size = 0.5, 2 * hits[-1].sum()
    for _ in range(8):
        best = (macro + (2 * hits - micro * taken) / size).argmax(axis=0)
        size = hits[-1].sum() + best.sum()
        micro = 2 * hits[best, labels].sum() / size

    # Any cut between the last cell taken and the first one left will do; micro-F1's is half itself.
    edges = np.pad(ranked, [(1, 1), (0, 0)], constant_values=[(1, 0), (0, 0)])
    thresholds = np.ones(len(is_seen))
    thresholds[is_seen] = np.clip(
        micro / 2, edges[best + 1, labels], edges[best, labels] * (1 - 1e-9)
    )
    return thresholds
