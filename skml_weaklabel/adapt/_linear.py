"""What the linear methods share: the learned cut, and the completed training labels."""

from collections.abc import Callable
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix, MatrixLike, Seed, new_features, training_features
from .._core.notices import warn
from .._core.process import keeps_process_settings, one_blas_thread
from .._estimators.base import BaseClassifier, RecoveryMixin
from .._estimators.thresholds import learned_threshold
from .._labels.known import Labels
from ..preprocessing import clipped, feature_limits

#: Maps labels to the (features, labels) coefficients and the intercepts that they lead to.
Solver: TypeAlias = Callable[[Labels], tuple[Array, Array]]
_FOLDS = 5


class LinearClassifier(RecoveryMixin, BaseClassifier):
    """A subclass supplies ``_learn``."""

    threshold: float | None
    random_state: Seed

    @keeps_process_settings
    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Learn from incomplete labels.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.

        Returns
        -------
        self
            The fitted classifier.
        """
        given, known = self._start_fit(X, y)
        self.feature_limits_ = feature_limits(given)
        # Clipped first, or an extreme value would reach every gap through its column's mean.
        features, self._means = training_features(clipped(given, self.feature_limits_))
        self._is_sparse = sparse.issparse(features)
        self.threshold_, coefficients, self.intercept_ = self._learn(given, features, known)
        self.coef_ = coefficients.T
        self.scores_ = self._decide(given)
        self.labels_ = known.completed(self.scores_ > 0)
        return self

    def _learn(self, given: Matrix, features: Matrix, known: Labels) -> tuple[float, Array, Array]:
        """Return the threshold, the (features, labels) coefficients and the intercepts."""
        raise NotImplementedError

    def _scores(self, X: Matrix) -> Array:
        features = clipped(new_features(X, self._means, self._is_sparse), self.feature_limits_)
        return features @ self.coef_.T + self.intercept_

    def _decide(self, X: Matrix) -> Array:
        return self._scores(X) - self.threshold_


class LinearWeakClassifier(LinearClassifier):
    """A subclass supplies ``_solver``, whose fit must give no weight to unlabelled rows."""

    def _learn(self, given: Matrix, features: Matrix, known: Labels) -> tuple[float, Array, Array]:
        self._warn_if_no_contrast(known)
        solve = self._solver(given, features)
        with one_blas_thread():
            return self._threshold(solve, features, known), *solve(known)

    def _warn_if_no_contrast(self, known: Labels) -> None:
        tagged = known.relevant.any(axis=1)
        is_left_out = ~tagged & known.unknown.any(axis=1)
        if (
            known.has_scarce_negatives()
            and is_left_out.any()
            and known.relevant[tagged].mean() >= 0.5
        ):
            warn(
                f"{type(self).__name__} leaves out rows with no label, and the others show at "
                "least half of the labels. With so few negative examples it predicts far too "
                "much; PropensityClassifier suits such data."
            )

    def _solver(self, given: Matrix, features: Matrix) -> Solver:
        raise NotImplementedError

    def _threshold(self, solve: Solver, features: Matrix, known: Labels) -> float:
        if self.threshold is not None:
            return self.threshold
        folds = check_random_state(self.random_state).permutation(known.shape[0]) % _FOLDS
        held_out = np.zeros(known.shape)
        for is_held in folds == np.arange(_FOLDS)[:, None]:
            fewer = known.without(is_held[:, None])
            if fewer.relevant.any():
                coefficients, intercepts = solve(fewer)
                held_out[is_held] = features[is_held] @ coefficients + intercepts
        return learned_threshold(held_out, known)
