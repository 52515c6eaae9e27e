"""Limits for each feature, so that a few extreme values cannot decide a linear model.

Scaling would not do: under a squared loss, one far row holds its feature's coefficient near 0
whatever the unit.
"""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.arrays import Array, Matrix, MatrixLike, Sparse, in_every_row, mostly_filled
from .._core.parameters import Rule
from .._core.validation import check_new_features, start_fit

# For a normal feature the limits then lie 4.9 deviations from the mean.
_USUAL_SHARE, _TIMES_USUAL = 0.9, 3


class Clipper(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Pull each feature's extreme values in, before a scaler or a linear model meets them.

    One value of 9999 is enough to hide a feature from such a model. A column's limits lie on both
    sides of its median, at three times the distance that holds nine tenths of its other values.
    Missing values stay missing.

    The linear baselines and the default estimator of ``TunedThresholds`` clip by themselves.

    Attributes
    ----------
    feature_limits_ : ndarray of shape (2, n_features)
        The lowest and the highest value that each feature keeps.

    See Also
    --------
    TableEncoder : Ranks a table's numbers, and so needs no clipping.

    Examples
    --------
    >>> from skml_weaklabel.preprocessing import Clipper
    >>> Clipper().fit_transform([[10], [11], [12], [13], [9999]]).ravel()
    array([10., 11., 12., 13., 18.])
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {}

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Learn the limits.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted transformer.
        """
        self.feature_limits_ = feature_limits(start_fit(self, X))
        return self

    def transform(self, X: MatrixLike) -> Matrix:
        """Clip features to the limits.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns that ``fit`` had.

        Returns
        -------
        ndarray or sparse matrix of shape (n_rows, n_features)
            A clipped copy. Sparse features stay sparse.
        """
        check_is_fitted(self)
        return clipped(check_new_features(self, X), self.feature_limits_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def feature_limits(X: Matrix) -> Array:
    """Return each column's lowest and highest allowed value, as two rows.

    Values at the median are left out of the usual distance from it, so that a rare 1 among zeros
    is not extreme.
    """
    if isinstance(X, np.ndarray):
        pairs = [_median_and_distance(column) for column in X.T]
        medians, distances = np.reshape(pairs, (-1, 2)).T
        return medians + np.outer([-_TIMES_USUAL, _TIMES_USUAL], distances)
    limits = np.outer([-_TIMES_USUAL, _TIMES_USUAL], _distances_from_zero(X))
    # All other columns have a median of 0.
    filled = mostly_filled(X)
    limits[:, filled] = feature_limits(X[:, filled].toarray())
    return limits


def clipped(X: Matrix, limits: Array) -> Matrix:
    """Return a copy of ``X`` within the limits. NaN stays."""
    low, high = limits
    if isinstance(X, np.ndarray):
        return np.clip(X, low, high)
    # Where a limit excludes 0, the cells that are not stored move too.
    zeros = in_every_row(np.clip(0, low, high), X.shape[0])
    result = X.copy()
    result.eliminate_zeros()
    result.data = np.clip(result.data, low[result.indices], high[result.indices])
    return result + (zeros - zeros.multiply(X != 0))


def _median_and_distance(column: Array) -> tuple[float, float]:
    values = column[~np.isnan(column)]
    median = float(np.median(values)) if len(values) else 0.0
    distances = abs(values[values != median] - median)
    return median, np.quantile(distances, _USUAL_SHARE, method="lower") if len(distances) else 0.0


def _distances_from_zero(X: Sparse) -> Array:
    """Take the quantile of all columns in one sort, since text has very many."""
    is_counted = abs(X.data) > 0  # Not NaN, and no zero that happens to be stored.
    columns, sizes = X.indices[is_counted], abs(X.data[is_counted])
    in_order = sizes[np.lexsort((sizes, columns))]
    counts = np.bincount(columns, minlength=X.shape[1])
    places = counts.cumsum() - counts + (_USUAL_SHARE * (counts - 1)).astype(int)
    distances = np.zeros(X.shape[1])
    distances[counts > 0] = in_order[places[counts > 0]]
    return distances
