"""Making weak labels from complete ones."""

import math

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix, MatrixLike, Seed
from .._core.labels import parse_complete_labels
from .._core.large_labels import is_large, sparse_ones
from .._core.parallel import row_blocks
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
) -> Matrix:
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
    ndarray or sparse matrix of shape (n_rows, n_labels)
        The weak labels: integers, or floats under the schemes that write NaN. Integers are sparse
        if ``y`` is sparse and has over 2**24 cells; a seed hides the same cells either way.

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
    advice = "Labels can be hidden only where all are known."
    rng = check_random_state(random_state)
    if SCHEMES[scheme] == "nan":
        complete = parse_complete_labels(y, None, advice)
        draws = rng.random_sample((len(complete), 1) if scheme == "rows" else complete.shape)
        return np.where(draws < rate, np.nan, complete)
    relevant = sparse_ones(y)
    stays_sparse = relevant is not None and is_large(relevant)
    if relevant is None:
        relevant = sparse.csr_matrix(parse_complete_labels(y, None, advice))
    if scheme == "cap":
        kept = _capped(relevant, max_labels or default_cap(relevant), rng)
    else:
        rates = _long_tail_rates(relevant.getnnz(axis=0), rate) if scheme == "long_tail" else rate
        kept = _draws(relevant, rng) >= np.broadcast_to(rates, relevant.shape[1])[relevant.indices]
    relevant.data = kept.astype(np.int64)
    relevant.eliminate_zeros()
    return relevant if stays_sparse else relevant.toarray()


def default_cap(y: Matrix) -> int:
    """Return the paper's cap: half the cardinality, rounded up."""
    return max(1, math.ceil(y.sum() / (2 * y.shape[0])))


def _capped(relevant: Matrix, cap: int, rng: np.random.RandomState) -> Array:
    """Return a mask of the stored positives that are kept."""
    rows = relevant.nonzero()[0]
    shuffled = np.lexsort((rng.random_sample(len(rows)), rows))
    kept = np.empty(len(rows), dtype=bool)
    kept[shuffled] = np.arange(len(rows)) - np.searchsorted(rows, rows) < cap
    return kept


def _draws(relevant: Matrix, rng: np.random.RandomState) -> Array:
    """Return a number for each positive. Every cell uses one up, so that seeds keep their sense."""
    blocks = (relevant[rows] for rows in row_blocks(relevant.shape[0], 2**18 // relevant.shape[1]))
    return np.concatenate([rng.random_sample(block.shape)[block.nonzero()] for block in blocks])


def _long_tail_rates(counts: Array, rate: float) -> Array | float:
    if not 1e-12 < rate < 1 - 1e-12 or not counts.any():
        return rate

    def rates(log_odds: float) -> Array:
        return 1 / (1 + np.sqrt(counts) * np.exp(-log_odds))

    return rates(brentq(lambda x: np.average(rates(x), weights=counts) - rate, -60, 60))
