"""Limits for each feature, so that a few extreme values cannot decide a linear model.

Scaling would not do: under a squared loss, one far row holds its feature's coefficient near 0
whatever the unit.
"""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.arrays import Array, Matrix, MatrixLike, Sparse, stored_by_content
from .._core.parameters import Rule
from .._core.validation import check_new_features, start_fit

# For a normal feature the limits then lie 4.9 deviations from the mean.
_USUAL_SHARE, _TIMES_USUAL = 0.9, 3


class Clipper(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Pull each feature's extreme values in, before a scaler or a linear model meets them.

    One value of 9999 is enough to hide a feature from such a model. A column's limits lie on both
    sides of its median, at three times the distance that holds nine tenths of its other values.
    In features that are mostly zeros, they lie around 0. Missing values stay missing.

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
        self.feature_limits_ = feature_limits(stored_by_content(start_fit(self, X)))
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

    They lie around the median, or around 0 in a sparse matrix. Values at that centre are left out
    of the usual distance from it, so that a rare 1 among zeros is not extreme. So is NaN.
    """
    if sparse.issparse(X):
        centre, reach = np.zeros(X.shape[1]), _sparse_distances(X)
    else:
        centre, reach = np.transpose([_centre_and_distance(column) for column in X.T])
    return np.array([centre - _TIMES_USUAL * reach, centre + _TIMES_USUAL * reach])


def clipped(X: Matrix, limits: Array) -> Matrix:
    """Return a copy of ``X`` within the limits. NaN stays."""
    if isinstance(X, np.ndarray):
        return np.clip(X, *limits)
    low, high = limits
    if (low > 0).any() or (high < 0).any():  # Then the zeros that are not stored move too.
        return sparse.csr_matrix(clipped(X.toarray(), limits))
    values = np.clip(X.data, low[X.indices], high[X.indices])
    return sparse.csr_matrix((values, X.indices, X.indptr), X.shape, copy=True)


def _centre_and_distance(column: Array) -> tuple[float, float]:
    values = column[~np.isnan(column)]
    centre = float(np.median(values)) if len(values) else 0.0
    distances = abs(values[values != centre] - centre)
    return centre, np.quantile(distances, _USUAL_SHARE, method="lower") if len(distances) else 0.0


def _sparse_distances(X: Sparse) -> Array:
    """Take the quantile of all columns in one sort, since text has very many."""
    is_known = ~np.isnan(X.data)
    columns, sizes = X.indices[is_known], abs(X.data[is_known])
    in_order = sizes[np.lexsort((sizes, columns))]
    counts = np.bincount(columns, minlength=X.shape[1])
    places = counts.cumsum() - counts + (_USUAL_SHARE * (counts - 1)).astype(int)
    distances = np.zeros(X.shape[1])
    distances[counts > 0] = in_order[places[counts > 0]]
    return distances
