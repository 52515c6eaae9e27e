"""Choosing each label's threshold from probabilities alone."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, Sparse, ones_at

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
    totals = np.ravel(probabilities.sum(axis=0))
    ranked, starts = _ranked_by_label(_above_floors(probabilities, totals, is_seen), is_seen)
    totals = totals[is_seen]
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
        before, size = (micro, size), totals.sum() + taken[best].sum()
        micro = 2 * hits[best].sum() / size
        if (micro, size) == before:
            break

    # Any cut between the last cell taken and the first one left will do; micro-F1's is half itself.
    last_taken = np.where(taken[best] > 0, ranked[best - 1], 1)
    thresholds = np.ones(len(is_seen))
    thresholds[is_seen] = np.clip(micro / 2, ranked[best], last_taken * (1 - 1e-9))
    return thresholds


def _above_floors(probabilities: Matrix, totals: Array, is_seen: Array) -> Sparse:
    """Drop the cells that would lower both their label's F1 and micro-F1, which are most of them.

    A cell lowers an F1 of more than twice its probability. The best F1 is at least that of drawing
    each cell by its probability. Micro-F1 gives way to macro-F1, so it is only taken to reach half.
    """
    if isinstance(probabilities, np.ndarray):
        squares = np.einsum("ij,ij->j", probabilities, probabilities, dtype=float)
    else:
        squares = np.ravel(Sparse(probabilities, dtype=float, copy=True).power(2).sum(axis=0))
    micro = squares[is_seen].sum() / (totals[is_seen].sum() + 1e-12) / 2
    floors = np.maximum(np.minimum(squares / (totals + 1e-12), micro) / 2, _LOWEST_THRESHOLD)
    if isinstance(probabilities, np.ndarray):
        is_kept = probabilities > floors
        kept = ones_at(is_kept)
        kept.data = probabilities[is_kept]
    else:
        kept = Sparse(probabilities, copy=True)
        kept.sum_duplicates()
        kept.data *= kept.data > floors[kept.indices]
        kept.eliminate_zeros()
    return kept


def _ranked_by_label(kept: Sparse, is_seen: Array) -> tuple[Array, Array]:
    """Return the labels' probabilities end to end, each falling to the floor, and their starts."""
    columns = sparse.csc_matrix(kept, dtype=float)[:, is_seen]
    own = np.split(columns.data, columns.indptr[1:-1])
    ranked = [np.append(np.sort(values)[::-1], _LOWEST_THRESHOLD) for values in own]
    return np.concatenate(ranked), columns.indptr[:-1] + np.arange(len(own))
