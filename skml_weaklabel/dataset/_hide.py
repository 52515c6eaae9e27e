"""Making weak labels from complete ones."""

import math

import numpy as np
from scipy.optimize import brentq
from sklearn.utils import check_random_state

from .._core.arrays import Array, MatrixLike, Seed
from .._core.labels import parse_complete_labels
from .._core.parameters import NONE, integer, number, one_of

#: The label encoding of each scheme's result.
SCHEMES = {
    "cap": "positive_only",
    "positives": "positive_only",
    "long_tail": "positive_only",
    "cells": "nan",
    "rows": "nan",
}


def hide_labels(
    y: MatrixLike,
    scheme: str = "cap",
    *,
    max_labels: int | None = None,
    rate: float = 0.5,
    random_state: Seed = None,
) -> Array:
    """Return a copy of complete labels with some of them hidden.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Complete 0/1 labels.
    scheme : {"cap", "positives", "long_tail", "cells", "rows"}, default="cap"
        ``"cap"`` keeps at most ``max_labels`` random positives per row, as the MCWD paper does.
        ``"positives"`` hides each positive with probability ``rate``. ``"long_tail"`` hides
        ``rate`` of the positives overall, with odds inverse to the square root of a label's
        frequency. These three turn a 1 into a 0. ``"cells"`` and ``"rows"`` turn each cell or
        whole row into NaN with probability ``rate``; fit those with ``label_encoding="nan"``.
    max_labels : int, optional
        The cap. By default half the mean number of labels per row, rounded up.
    rate : float, default=0.5
        The share to hide, for every scheme but the cap.
    random_state : int or RandomState, optional
        Seeds the choice.

    Returns
    -------
    ndarray of shape (n_rows, n_labels)
        The weak labels: integers, or floats under the schemes that write NaN.

    Examples
    --------
    >>> from skml_weaklabel.dataset import hide_labels
    >>> hide_labels([[1, 1, 1, 1], [0, 1, 0, 0]], random_state=0).sum(axis=1)
    array([2, 1])
    """
    one_of(*SCHEMES).check("scheme", scheme)
    number(0, 1).check("rate", rate)
    (NONE | integer(1)).check("max_labels", max_labels)
    if max_labels is not None and scheme != "cap":
        raise ValueError(f"max_labels belongs to scheme='cap'; scheme={scheme!r} takes rate.")
    relevant = parse_complete_labels(y, None, "Labels can be hidden only where all are known.")
    rng = check_random_state(random_state)
    if scheme == "cap":
        return _capped(relevant, max_labels or default_cap(relevant), rng)
    draws = rng.random_sample((len(relevant), 1) if scheme == "rows" else relevant.shape)
    if SCHEMES[scheme] == "nan":
        return np.where(draws < rate, np.nan, relevant)
    rates = _long_tail_rates(relevant.sum(axis=0), rate) if scheme == "long_tail" else rate
    return (relevant & (draws >= rates)).astype(np.int64)


def default_cap(y: Array) -> int:
    """Return the paper's cap: half the cardinality, rounded up."""
    return max(1, math.ceil(y.sum() / (2 * len(y))))


def _capped(relevant: Array, cap: int, rng: np.random.RandomState) -> Array:
    rows, labels = np.nonzero(relevant)
    shuffled = labels[np.lexsort((rng.random_sample(len(rows)), rows))]
    kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < cap
    capped = np.zeros(relevant.shape, dtype=np.int64)
    capped[rows[kept], shuffled[kept]] = 1
    return capped


def _long_tail_rates(counts: Array, rate: float) -> Array | float:
    if not 1e-12 < rate < 1 - 1e-12 or not counts.any():
        return rate

    def rates(log_odds: float) -> Array:
        return 1 / (1 + np.sqrt(counts) * np.exp(-log_odds))

    return rates(brentq(lambda x: np.average(rates(x), weights=counts) - rate, -60, 60))
