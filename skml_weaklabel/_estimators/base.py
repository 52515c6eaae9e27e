"""What this package's classifiers share."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import check_is_fitted
from skmultilearn.base import MLClassifierBase

from .._core.arrays import Array, Matrix, MatrixLike, check_same_rows, to_dense
from .._core.notices import warn
from .._core.parameters import Rule
from .._core.process import keeps_process_settings
from .._core.validation import check_new_features, start_fit
from .._foreign.fit_arguments import with_requests_of
from .._labels.known import Labels
from .._labels.merged_matrices import fitted_merging, merged_truth
from .._labels.names import in_fitted_order, keep_label_names, with_unseen
from .._labels.reading import read_complete_labels, read_labels
from .._labels.size import require_room_for_dense
from .._labels.tags import tag_lists
from .._stored.pickles import estimator_state
from ..metrics import (
    CellCounts,
    f1_score,
    lacks_negatives,
    lee_liu_score,
    require_own_negatives,
    truth_to_score,
)
from .defaults import DefaultsMixin


class RecoveryMixin:
    """For a classifier that completes its training labels: ``labels_`` and ``scores_``."""

    labels_: Array
    scores_: Array

    @property
    def recovered_labels_(self) -> Array:
        """Another name for ``labels_``."""
        return self.labels_

    @property
    def recovery_scores_(self) -> Array:
        """Another name for ``scores_``."""
        return self.scores_


class RoutingMixin:
    """For an estimator that hands arguments of ``fit`` on to its base or its recoverer."""

    def get_metadata_routing(self) -> Any:
        """Say which arguments to route here: those that the models inside ask for too.

        Returns
        -------
        MetadataRequest
            The requests, for scikit-learn's metadata routing.
        """
        inside = (getattr(self, name, None) for name in ("classifier", "recoverer"))
        return with_requests_of(deepcopy(BaseEstimator.get_metadata_routing(self)), *inside)


class BaseClassifier(DefaultsMixin, MLClassifierBase):
    """Keeps the contracts of scikit-multilearn and scikit-learn at once.

    A subclass supplies ``fit`` and ``_decide``. It must not call the host's ``__init__``,
    which rewrites its arguments.
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {}
    _needs_complete_labels = False
    #: The ``CellCounts`` of the training labels. Releases before 0.3.0 kept none.
    _training_counts: Sequence[int] = ()
    label_encoding: str | None
    sparse_output: bool

    @property
    def copyable_attrs(self) -> list[str]:
        """The constructor's arguments, under scikit-multilearn's name for them."""
        return list(self.get_params(deep=False))

    @keeps_process_settings
    def predict(self, X: MatrixLike) -> Matrix:
        """Predict the labels of new rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.

        Returns
        -------
        sparse matrix or ndarray of shape (n_rows, n_labels)
            1 where a label is predicted. Sparse unless ``sparse_output=False``.
        """
        return self._output(self._predict(self._check_new(X)))

    def predict_tags(self, X: MatrixLike) -> list[list[Any]]:
        """Predict the labels of new rows, by name.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.

        Returns
        -------
        list of list
            Each row's names from ``label_names_in_``, which ``fit`` keeps when ``y`` is lists of
            tags or a frame with named columns. Without names, the labels' column numbers.
        """
        predicted = self.predict(X)
        return tag_lists(predicted, getattr(self, "label_names_in_", range(predicted.shape[1])))

    @keeps_process_settings
    def decision_function(self, X: MatrixLike) -> Array:
        """Score each label of new rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.

        Returns
        -------
        ndarray of shape (n_rows, n_labels)
            Always dense, and positive where a label is predicted.
        """
        return self._decide(self._check_new(X))

    def score(self, X: MatrixLike, y: MatrixLike, sample_weight: MatrixLike = None) -> float:
        """Measure the predictions against labels that may be incomplete.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Labels, read under ``label_encoding``. A tag that ``fit`` never saw counts as missed.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts.

        Returns
        -------
        float
            Micro-F1 on the known cells, or the Lee-Liu criterion if negatives are lacking: there
            is none, or they are fewer than the unknown cells and than half the positives.
            In that last case it warns. Complete labels always get micro-F1.

        Notes
        -----
        The cells are counted over ``y`` and the training labels together. That sum is the same in
        every fold of a search, so all folds get one measure. Where this cannot be kept up, as
        when the negatives crowd into some folds, ``score`` raises an error. A splitter that
        leaves rows out, such as ``TimeSeriesSplit``, changes the sum, so name a scorer for it.
        """
        predicted = self.predict(X)
        y = merged_truth(y, fitted_merging(self), self._scoring_encoding())
        y, n_unseen = in_fitted_order(self, y)
        predicted = with_unseen(predicted, n_unseen)
        truth, counts = truth_to_score(y, self._scoring_encoding())
        by_positives = _scores_by_positives(counts, CellCounts(*self._training_counts))
        measure = lee_liu_score if by_positives else f1_score
        return float(measure(truth, predicted, sample_weight=sample_weight))

    def _predict(self, X: Matrix) -> Array:
        return (self._decide(X) > 0).astype(np.int64)

    def _decide(self, X: Matrix) -> Array:
        raise NotImplementedError

    def _encoding(self) -> str | None:
        return self.label_encoding

    def _scoring_encoding(self) -> str | None:
        return self._encoding() or ("nan" if self._needs_complete_labels else None)

    def _start_fit(self, X: MatrixLike, y: MatrixLike) -> tuple[Matrix, Labels]:
        features = self._fit_features(X)
        if self._needs_complete_labels:
            name = type(self).__name__
            advice = f"Recover the missing labels first, as in MCWD(classifier={name}())."
            known = read_complete_labels(y, self._encoding(), advice)
        else:
            known = read_labels(y, self._encoding(), hierarchy=getattr(self, "hierarchy", None))
            self._keep_counts(known)
        check_same_rows(features, known.positives)
        keep_label_names(self, known.space)
        self._keep_label_count(known.shape[1])
        return features, known

    def _keep_counts(self, known: Labels) -> None:
        self._training_counts = list(CellCounts.of(known))

    def _keep_label_count(self, count: int) -> None:
        self._label_count = count
        # Scorers take a flat classes_ of length two for a binary problem, and keep one column.
        self.classes_ = np.arange(count) if count > 2 else np.tile([0, 1], (count, 1))

    def _check_new(self, X: MatrixLike) -> Matrix:
        check_is_fitted(self)
        return self._new_features(X)

    def _fit_features(self, X: MatrixLike) -> Matrix:
        return start_fit(self, X)

    def _new_features(self, X: MatrixLike) -> Matrix:
        return check_new_features(self, X)

    def _output(self, values: Matrix) -> Matrix:
        if self.sparse_output:
            return sparse.csr_matrix(values)
        if sparse.issparse(values):
            require_room_for_dense(values.shape, "sparse_output=False")
        return to_dense(values)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(estimator_state(state))

    def __sklearn_tags__(self) -> Any:
        # The host lists its bases in an order that hides ClassifierMixin's tags.
        tags = BaseEstimator.__sklearn_tags__(self)
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def _scores_by_positives(scored: CellCounts, training: CellCounts) -> bool:
    """Choose the measure of ``score``, and stop where another fold might be given the other."""
    if not lacks_negatives(scored, training):
        require_own_negatives("micro-F1", scored)
        return False
    if training.complete_rows:
        raise ValueError(
            "Negatives are scarce, but some training rows are fully labelled. score would be "
            "micro-F1 on a fold of such rows, and the Lee-Liu criterion on this one. Name one "
            "measure, as in scoring=weak_label_scorer('lee_liu')."
        )
    if scored.negatives or training.negatives:
        warn(
            "So few negatives are known that score is the Lee-Liu criterion, not micro-F1. "
            "weak_label_scorer('lee_liu') gives it without this warning."
        )
    return True


class ProbabilityClassifier(BaseClassifier):
    """A subclass supplies ``_probabilities``, and by default predicts those above a half."""

    @keeps_process_settings
    def predict_proba(self, X: MatrixLike) -> Matrix:
        """Return the probability that each label is relevant.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.

        Returns
        -------
        sparse matrix or ndarray of shape (n_rows, n_labels)
            Sparse unless ``sparse_output=False``.
        """
        return self._output(self._probabilities(self._check_new(X)))

    def _probabilities(self, X: Matrix) -> Matrix:
        raise NotImplementedError

    def _decide(self, X: Matrix) -> Array:
        return self._probabilities(X) - 0.5
