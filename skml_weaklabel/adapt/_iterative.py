"""What the linear methods that take many steps share: scaled features, and a learned cut."""

from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from .._core.arrays import (
    Array,
    Matrix,
    Sparse,
    in_every_row,
    mostly_filled,
    stored_values,
    to_dense,
)
from .._core.process import one_blas_thread
from .._estimators.thresholds import ENOUGH_POSITIVES, learned_threshold
from .._labels.known import Labels
from ._linear import LinearClassifier

_FOLDS = 5


class IterativeClassifier(LinearClassifier):
    """A subclass supplies ``_weights``."""

    #: Midway between the two targets, for labels that are too few to learn a cut from.
    _neutral_cut: ClassVar[float] = 0.5

    def _weights(self, X: Matrix, known: Labels, random: np.random.RandomState) -> Array:
        """Return the (columns, labels) weights of features that ``scaled_features`` made."""
        raise NotImplementedError

    def _link(self, linear: Array) -> Array:
        return linear

    def _scores(self, X: Matrix) -> Array:
        return self._link(super()._scores(X))

    def _learn(self, given: Matrix, features: Matrix, known: Labels) -> tuple[float, Array, Array]:
        X, origin, scale = scaled_features(features)
        # Two seeds, so that the model is the same whether its cut is learned or given.
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=2)
        for_cut, for_model = map(np.random.RandomState, seeds)
        with one_blas_thread():
            cut = self._cut(X, known, for_cut) if self.threshold is None else self.threshold
            weights = self._weights(X, known, for_model).astype(float)
        coefficients = scale[:, None] * weights[:-1]
        return cut, coefficients, weights[-1] - origin @ coefficients

    def _cut(self, X: Matrix, known: Labels, random: np.random.RandomState) -> float:
        # Tagged rows come first, so that every fold gets its share of them.
        order = np.lexsort((random.permutation(X.shape[0]), known.counts == 0))
        scores, is_scored = np.zeros(known.shape), np.zeros(len(order), dtype=bool)
        for fold in range(_FOLDS):
            held = order[fold::_FOLDS]
            kept = np.setdiff1d(order, held)
            if known.counts[held].any() and known.counts[kept].any():
                linear = X[held] @ self._weights(X[kept], known[kept], random)
                scores[held], is_scored[held] = self._link(linear.astype(float)), True
            if known.counts[is_scored].sum() >= ENOUGH_POSITIVES:
                break
        if not is_scored.any():
            return self._neutral_cut
        rows = np.flatnonzero(is_scored)
        return learned_threshold(scores[rows], known[rows], fallback=self._neutral_cut)


def for_products(X: Matrix) -> Matrix:
    """Store sparse features by column, so that a product runs through the weights in order."""
    return X if isinstance(X, np.ndarray) else X.tocsc()


def scaled_features(features: Matrix) -> tuple[Matrix, Array, Array]:
    """Return ``(features - origin) * scale`` beside a column of ones, the origin and the scale.

    The rows' mean squared length becomes 1, so one penalty or step size suits all data. The result
    is float32, which halves the time of each step.
    """
    n_rows = features.shape[0]
    if isinstance(features, np.ndarray):
        origin, scale = _standardising(features)
        X = (features - origin) * scale
    else:
        origin, scale = _sparse_scaling(features)
        X = (features - in_every_row(origin, n_rows)) @ sparse.diags(scale)
    length = np.sqrt(np.square(stored_values(X)).sum() / n_rows) or 1.0
    X, ones = (X / length).astype(np.float32), np.ones((n_rows, 1), np.float32)
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(ones)], "csr"), origin, scale / length
    return np.hstack([X, ones]), origin, scale / length


def _standardising(X: Array) -> tuple[Array, Array]:
    # A constant column's deviation is rounding, and may not be 0.
    return X.mean(axis=0), 1 / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)


def _sparse_scaling(X: Sparse) -> tuple[Array, Array]:
    """Return the origin and the scale of features that are mostly zeros.

    Columns within [-1, 1] keep their sizes, which may be weights of words. But one that most rows
    fill may be a measurement, whose zero and unit mean nothing. So it is centred, and made at
    least as large as any of the others.
    """
    origin, filled = np.zeros(X.shape[1]), mostly_filled(X)
    origin[filled], standard = _standardising(X[:, filled].toarray())
    centred = X - in_every_row(origin, X.shape[0])
    scale = 1 / np.maximum(to_dense(abs(centred).max(axis=0)).ravel(), 1)
    sizes = scale * np.sqrt(to_dense(centred.power(2).mean(axis=0)).ravel())
    largest_other = np.delete(sizes, filled).max(initial=0) or 1.0
    scale[filled] = standard * np.maximum(sizes[filled], largest_other)
    return origin, scale
