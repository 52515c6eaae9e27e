"""Making weak labels from complete ones."""

import math

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.utils import check_random_state

from .._core.arrays import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    Sparse,
    check_same_rows,
    new_features,
    training_features,
)
from .._core.choices import SCHEMES
from .._core.linear import RidgeRegression
from .._core.messages import with_options
from .._core.notices import warn
from .._core.parallel import row_blocks
from .._core.parameters import NONE, integer, number, one_of
from .._core.validation import check_features
from .._labels.names import frame_columns, in_order_of
from .._labels.parsing import parse_complete_labels, sparse_ones

# The sum of the Beta distribution's two parameters: around 0.5, rates have a deviation of 0.22.
_RATE_CONCENTRATION = 4
# How far the log odds of being hidden fall from the least expected positive to the most.
_OBVIOUS_CONTRAST = 6
_FOLDS = 5


def hide_labels(
    y: MatrixLike,
    scheme: str = "cap",
    *,
    max_labels: int | None = None,
    rate: float | MatrixLike = 0.5,
    X: MatrixLike = None,
    random_state: Seed = None,
) -> Matrix:
    """Return a copy of complete labels with some of them hidden.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Complete 0/1 labels.
    scheme : {"cap", "positives", "long_tail", "per_label", "obvious", "cells", "rows"}
        The default, ``"cap"``, keeps at most ``max_labels`` random positives per row, as the
        MCWD paper does. ``"positives"`` hides each positive with probability ``rate``.
        ``"long_tail"`` hides ``rate`` of the positives overall, with odds inverse to the square
        root of a label's frequency. ``"per_label"`` gives each label a rate of its own.
        ``"obvious"`` hides ``rate`` of the positives overall, and spares those that a
        cross-validated ridge regression on ``X`` expects most. These five turn a 1 into a 0.
        ``"cells"`` and ``"rows"`` turn each cell or whole row into NaN with probability
        ``rate``; fit those with ``label_encoding="nan"``.
    max_labels : int, optional
        The cap. By default half the mean number of labels per row, rounded up.
    rate : float or array-like of shape (n_labels,), default=0.5
        The share to hide, for every scheme but the cap. ``"per_label"`` takes a rate for each
        label, or one number, which is then the mean of a Beta distribution that they are drawn
        from.
    X : array-like or sparse matrix of shape (n_rows, n_features), optional
        The features, which ``"obvious"`` needs and the other schemes ignore.
    random_state : int or RandomState, optional
        Seeds the choice.

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_labels)
        The weak labels: integers, or floats under the schemes that write NaN. A sparse ``y`` gives
        a CSR matrix, which stores any NaN; a seed hides the same cells either way.

    See Also
    --------
    skml_weaklabel.dataset.add_wrong_labels : Add labels that do not belong.
    skml_weaklabel.metrics.evaluate_recovery : Measure a recovery of hidden labels.

    Notes
    -----
    ``"obvious"`` ranks all positives by their five-fold scores. At ``rate=0.5`` the least expected
    is hidden 95 times in 100, and the most expected 5 times, so rare labels lose more.

    Examples
    --------
    >>> from skml_weaklabel.dataset import hide_labels
    >>> hide_labels([[1, 1, 1, 1], [0, 1, 0, 0]], random_state=0).sum(axis=1)
    array([2, 1])
    """
    one_of(*SCHEMES).check("scheme", scheme)
    if scheme != "per_label" or np.ndim(rate) == 0:
        number(0, 1).check("rate", rate)
    (NONE | integer(1)).check("max_labels", max_labels)
    if max_labels is not None and scheme != "cap":
        fault = f"`max_labels` belongs to `scheme='cap'`; `scheme={scheme!r}` takes rate."
        raise ValueError(with_options(fault))
    if scheme == "cap" and rate != 0.5:
        remedy = with_options("To hide a share, pass `scheme='positives'`.")
        warn("The cap takes no rate, so it is ignored. " + remedy)
    if isinstance(rate, pd.Series):
        rate = in_order_of(frame_columns(y), rate.to_frame().T, "rate").to_numpy()[0]
    advice = "Labels can be hidden only where all are known."
    rng = check_random_state(random_state)
    if SCHEMES[scheme] == "nan":
        complete = parse_complete_labels(y, None, advice)
        draws = rng.random_sample((len(complete), 1) if scheme == "rows" else complete.shape)
        weak = np.where(draws < rate, np.nan, complete)
        return sparse.csr_matrix(weak) if sparse.issparse(y) else weak
    relevant = sparse_ones(y)
    if relevant is None:
        relevant = sparse.csr_matrix(parse_complete_labels(y, None, advice))
    if scheme == "cap":
        kept = _capped(relevant, max_labels or default_cap(relevant), rng)
    elif scheme == "obvious":
        rates = _obvious_rates(X, relevant, rate, rng)
        kept = _draws(relevant, rng) >= rates
    else:
        rates = rate
        if scheme == "long_tail":
            rates = _long_tail_rates(relevant.getnnz(axis=0), rate)
        elif scheme == "per_label":
            rates = _per_label_rates(relevant.shape[1], rate, rng)
        kept = _draws(relevant, rng) >= np.broadcast_to(rates, relevant.shape[1])[relevant.indices]
    relevant.data = kept.astype(np.int64)
    relevant.eliminate_zeros()
    return relevant if sparse.issparse(y) else relevant.toarray()


def default_cap(y: Matrix) -> int:
    """Return the paper's cap: half the cardinality, rounded up."""
    return max(1, math.ceil(y.sum() / (2 * y.shape[0])))


def _capped(relevant: Sparse, cap: int, rng: np.random.RandomState) -> Array:
    """Return a mask of the stored positives that are kept."""
    rows = relevant.nonzero()[0]
    shuffled = np.lexsort((rng.random_sample(len(rows)), rows))
    kept = np.empty(len(rows), dtype=bool)
    kept[shuffled] = np.arange(len(rows)) - np.searchsorted(rows, rows) < cap
    return kept


def _draws(relevant: Sparse, rng: np.random.RandomState) -> Array:
    """Return a number for each positive. Every cell uses one up, so that seeds keep their sense."""
    blocks = (relevant[rows] for rows in row_blocks(relevant.shape[0], 2**18 // relevant.shape[1]))
    return np.concatenate([rng.random_sample(block.shape)[block.nonzero()] for block in blocks])


def _long_tail_rates(counts: Array, rate: float) -> Array | float:
    if not 1e-12 < rate < 1 - 1e-12 or not counts.any():
        return rate

    def rates(log_odds: float) -> Array:
        return 1 / (1 + np.sqrt(counts) * np.exp(-log_odds))

    return rates(brentq(lambda x: np.average(rates(x), weights=counts) - rate, -60, 60))


def _per_label_rates(n_labels: int, rate: MatrixLike, rng: np.random.RandomState) -> Array | float:
    if np.ndim(rate) == 0:
        if rate in (0, 1):
            return rate
        return rng.beta(_RATE_CONCENTRATION * rate, _RATE_CONCENTRATION * (1 - rate), n_labels)
    if np.shape(rate) != (n_labels,):
        raise ValueError(
            f"rate has shape {np.shape(rate)} but y has {n_labels} labels. Pass one rate for each "
            "label, in the order of the columns, or one number."
        )
    for label, value in enumerate(rate):
        number(0, 1).check(f"rate[{label}]", value)
    return np.asarray(rate, dtype=float)


def _obvious_rates(
    X: MatrixLike, relevant: Sparse, rate: float, rng: np.random.RandomState
) -> Array | float:
    """Return each stored positive's chance of being hidden."""
    if X is None:
        raise ValueError(
            with_options("`scheme='obvious'` judges by the features what is obvious. Pass X.")
        )
    features = check_features(X)
    check_same_rows(features, relevant)
    if not 1e-12 < rate < 1 - 1e-12 or not relevant.nnz or relevant.shape[0] < 2:
        return rate
    # Rounding keeps equal expectations tied, however the arithmetic was ordered.
    standing = rankdata(_expectations(features, relevant, rng).round(9)) / relevant.nnz

    def rates(log_odds: float) -> Array:
        return expit(log_odds - _OBVIOUS_CONTRAST * standing)

    return rates(brentq(lambda x: rates(x).mean() - rate, -60, 60))


def _expectations(X: Matrix, relevant: Sparse, rng: np.random.RandomState) -> Array:
    """Score each stored positive with a ridge regression that did not see its row."""
    folds = rng.permutation(X.shape[0]) % _FOLDS
    rows, labels = relevant.nonzero()
    expected = np.empty(len(rows))
    for fold in np.unique(folds[rows]):
        train, held = np.flatnonzero(folds != fold), folds[rows] == fold
        features, means = training_features(X[train])
        targets = relevant[train].toarray().astype(float)
        coefficients, intercepts = RidgeRegression(features, 1.0).solve(
            targets, np.ones(len(train))
        )
        test, places = np.unique(rows[held], return_inverse=True)
        scores = new_features(X[test], means, sparse.issparse(features)) @ coefficients + intercepts
        expected[held] = scores[places, labels[held]]
    return expected
