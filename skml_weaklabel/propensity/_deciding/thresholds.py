"""Choosing each label's threshold from probabilities alone."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, Sparse

# What macro-F1 counts for beside micro-F1 when thresholds are chosen.
_MACRO_WEIGHT = 0.5
# No label is ever predicted below this probability.
_LOWEST_THRESHOLD = 1e-3


def f1_thresholds(probabilities: Matrix, is_seen: Any) -> Array:
    """Choose a threshold per label, for the best expected micro-F1 plus half the macro-F1.

    Micro-F1 ties the labels together, so it is linearised at its current value, and each label
    takes its best number of predictions until that value settles.

    Parameters
    ----------
    probabilities : ndarray or sparse matrix of shape (n_rows, n_labels)
        Out-of-sample probabilities that each cell is relevant.
    is_seen : ndarray of shape (n_labels,)
        False for a label that must never be predicted.

    Returns
    -------
    ndarray of shape (n_labels,)
        A label is predicted above its threshold.

    See Also
    --------
    skml_weaklabel.propensity.relevance_probabilities : The probabilities that cells are relevant.
    skml_weaklabel.PropensityClassifier : Predict from incomplete labels directly.
    """
    is_seen = np.asarray(is_seen, dtype=bool)
    totals = np.ravel(probabilities.sum(axis=0))[is_seen]
    ranked, starts = _ranked_by_label(probabilities, is_seen)
    # An entry stands for taking the cells of its label that come before it.
    sizes = np.diff(starts, append=len(ranked))
    taken = np.arange(len(ranked)) - np.repeat(starts, sizes)
    hits = ranked.cumsum() - ranked
    hits -= np.repeat(hits[starts], sizes)
    macro = _MACRO_WEIGHT / len(starts) * 2 * hits / (np.repeat(totals, sizes) + taken + 1e-12)
    micro, size = 0.5, 2 * totals.sum()
    for _ in range(8):
        gains = macro + (2 * hits - micro * taken) / size
        tops = np.flatnonzero(gains == np.repeat(np.maximum.reduceat(gains, starts), sizes))
        best = tops[np.searchsorted(tops, starts)]
        size = totals.sum() + taken[best].sum()
        micro = 2 * hits[best].sum() / size

    # Any cut between the last cell taken and the first one left will do; micro-F1's is half itself.
    last_taken = np.where(taken[best] > 0, ranked[best - 1], 1)
    thresholds = np.ones(len(is_seen))
    thresholds[is_seen] = np.clip(micro / 2, ranked[best], last_taken * (1 - 1e-9))
    return thresholds


def _ranked_by_label(probabilities: Matrix, is_seen: Array) -> tuple[Array, Array]:
    """Return the labels' probabilities end to end, each falling to the floor, and their starts."""
    is_likely = probabilities > _LOWEST_THRESHOLD
    is_dense = isinstance(probabilities, np.ndarray)
    kept = probabilities * is_likely if is_dense else Sparse(probabilities).multiply(is_likely)
    columns = sparse.csc_matrix(kept, dtype=float)[:, is_seen]
    own = np.split(columns.data, columns.indptr[1:-1])
    ranked = [np.append(np.sort(values)[::-1], _LOWEST_THRESHOLD) for values in own]
    return np.concatenate(ranked), columns.indptr[:-1] + np.arange(len(own))
