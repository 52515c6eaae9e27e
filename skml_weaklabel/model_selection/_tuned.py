"""Any scoring classifier, with its threshold chosen by cross-validation."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from .._core.arrays import Array, Matrix, MatrixLike, Seed, take_rows
from .._core.parameters import BOOLEAN, NONE, Rule, instance_with, integer, with_parameters
from .._core.process import keeps_process_settings
from .._core.validation import (
    as_given,
    draw_seed,
    group_numbers,
    require_fitted_columns,
    start_fit_as_given,
)
from .._estimators.base import BaseClassifier
from .._estimators.defaults import CHANGES
from .._estimators.propensity import PropensityMixin
from .._estimators.thresholds import lacks_fair_negatives, learned_threshold
from .._foreign.adapter import Adapter, fit_adapter
from .._foreign.fit_arguments import given_arguments, require_known
from .._foreign.nested import parts
from .._labels.known import Labels
from ..preprocessing import Clipper, is_table
from ._kfold import WeakLabelKFold

# With fewer known positives than this, a label's own threshold is mostly noise.
_FEWEST_POSITIVES = 10


@with_parameters
class TunedThresholds(MetaEstimatorMixin, BaseClassifier):
    """Train any classifier on the labels as they are, and tune the score at which it says yes.

    A classifier that takes unknown cells as irrelevant scores every label too low, but may still
    rank them well. This wrapper scores each training row with a model that did not see it, and
    chooses the threshold at which those scores do best. It is the simplest remedy for missing
    labels, and so the one that any other should beat.

    With known negatives, best means micro-F1 on the known cells. But those may be no fair sample:
    fewer than a third of them are negative, or they score unlike the unknown cells. Then it means
    the Lee-Liu criterion: recall squared over the share of cells predicted. That assumes that
    positives go missing at random.

    Parameters
    ----------
    estimator : estimator or dict, optional
        A scikit-multilearn or scikit-learn classifier with ``predict_proba`` or
        ``decision_function``. It gets the label matrix, unless it says that it is binary: then it
        is applied per label. By default logistic regression on dense, standardised features, with
        extreme values clipped and missing ones set to the mean. A pipeline that begins with an
        encoder may be given a table or texts, and encodes each fold apart. A dict changes the
        default's parameters, as setting ``estimator__logisticregression__C`` does.
    per_label : bool, default=False
        Whether each label with at least ten known positives gets a threshold of its own. That
        aims at each label's own score, and can lower micro-F1.
    n_splits : int, default=5
        Number of folds. The estimator is fitted once for each, and once more on all rows.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default every 0 is.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    random_state : int or RandomState, optional
        Seeds the folds, and the estimator if it has no seed of its own.

    Attributes
    ----------
    estimator_ : estimator
        The estimator fitted on all rows; a binary one is inside a ``MultiOutputClassifier``.
    thresholds_ : ndarray of shape (n_labels,)
        A label is predicted where its probability exceeds this, or its margin if the estimator
        gives no probabilities. Where the held-out scores are all equal, it stays at 0.5 or 0.
    criterion_ : {"f1", "lee_liu"}
        What the thresholds were chosen by.

    See Also
    --------
    skml_weaklabel.adapt.PropensityClassifier : Also estimate how many labels are missing.
    skml_weaklabel.metrics.lee_liu_score : The criterion for positives only.

    References
    ----------
    W. S. Lee and B. Liu, "Learning with positive and unlabeled examples using weighted logistic
    regression", ICML 2003.

    Examples
    --------
    >>> from skml_weaklabel.adapt import MLkNN
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> from skml_weaklabel.model_selection import TunedThresholds
    >>> data = make_digit_mosaics(200, random_state=0)
    >>> weak = hide_labels(data.y, "positives", random_state=0)
    >>> model = TunedThresholds(MLkNN(), random_state=0).fit(data.X, weak)
    >>> bool(model.thresholds_[0] < 0.5)
    True
    """

    estimator: Any = None
    _: KW_ONLY
    per_label: bool = False
    n_splits: int = 5
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _with_defaults = ("estimator",)
    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "estimator": NONE | instance_with("fit", "predict") | CHANGES,
        "per_label": BOOLEAN,
        "n_splits": integer(2),
    }

    @keeps_process_settings
    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        sample_weight: MatrixLike = None,
        *,
        groups: MatrixLike = None,
    ) -> Self:
        """Fit a clone of the estimator, and choose the thresholds on held-out scores.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
            Features. The estimator receives them unscaled, missing values included.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts, both for the estimator and in choosing the thresholds.
        groups : array-like of shape (n_rows,), optional
            Rows with the same value, such as copies of a text, stay in one fold. Apart, they
            would give each other away. The estimator gets the groups too, if it takes them.

        Returns
        -------
        self
            The fitted classifier.
        """
        features, known = self._start_fit(X, y)
        given, labels = as_given(X, features), known.relevant.astype(np.int64)
        seed = draw_seed(self.random_state)
        base = self._inner("estimator")
        groups = None if groups is None else group_numbers(groups, len(labels))
        by_row = given_arguments({"groups": groups}, sample_weight, len(labels))
        weights = by_row.get("sample_weight")
        if weights is not None:
            require_known(base, "sample_weight")

        def fitted_on(rows: Array) -> Adapter:
            # Most classifiers refuse a single row.
            rows = np.repeat(rows, 2) if len(rows) == 1 else rows
            arguments = {name: values[rows] for name, values in by_row.items()}
            return fit_adapter(base, take_rows(given, rows), labels[rows], None, arguments, seed)

        adapter = fitted_on(np.arange(len(labels)))
        # Rows that no fold can score count as unlikely to have any label.
        held_out = np.full(known.shape, 0.0 if adapter.has_probabilities else -1.0)
        for train, test in self._folds(labels, weights, groups, seed):
            held_out[test] = _scores(fitted_on(train), take_rows(given, test))
        lacks_negatives = lacks_fair_negatives(held_out, known) and known.unknown.any()
        self.criterion_ = "lee_liu" if lacks_negatives else "f1"
        untuned = 0.5 if adapter.has_probabilities else 0
        self.thresholds_ = self._choose(held_out, known, weights, untuned)
        self.estimator_, self._adapter_state = adapter.model, adapter.state()
        return self

    def _folds(
        self, labels: Array, weights: Array | None, groups: Array | None, seed: int | None
    ) -> list[tuple[Array, Array]]:
        """Return the folds whose training rows have a positive to learn from."""
        if len(labels) < 2:
            return []
        n_units = len(labels) if groups is None else groups.max() + 1
        if n_units < 2:
            raise ValueError("All rows are in one group, so none can be held out. Give no groups.")
        splitter = WeakLabelKFold(min(self.n_splits, n_units), random_state=seed)
        positives = labels.sum(axis=1) * (1 if weights is None else weights)
        folds = splitter.split(labels, labels, groups)
        return [(train, test) for train, test in folds if positives[train].any()]

    def _choose(
        self, held_out: Array, known: Labels, weights: Array | None, untuned: float
    ) -> Array:
        shared = learned_threshold(held_out, known, self.criterion_, untuned, weights)
        thresholds = np.full(known.shape[1], shared, dtype=float)
        if self.per_label:
            for label in np.flatnonzero(known.relevant.sum(axis=0) >= _FEWEST_POSITIVES):
                thresholds[label] = learned_threshold(
                    held_out[:, [label]],
                    known.of_labels([int(label)]),
                    self.criterion_,
                    shared,
                    weights,
                )
        return thresholds

    def _fit_features(self, X: MatrixLike) -> Matrix:
        if not self._is_left_to_estimator(X):
            return super()._fit_features(X)
        self.__dict__.pop("n_features_in_", None)  # Texts would leave that of an earlier fit.
        start_fit_as_given(self, X)
        return _with_rows(X)

    def _new_features(self, X: MatrixLike) -> Matrix:
        if not self._is_left_to_estimator(X):
            return as_given(X, super()._new_features(X))
        if hasattr(X, "columns") and not hasattr(self, "n_features_in_"):
            raise ValueError("X is a table, but fit was given texts. Pass its column of texts.")
        if hasattr(X, "columns"):
            require_fitted_columns(self, X)
        return _with_rows(X)

    def _is_left_to_estimator(self, X: MatrixLike) -> bool:
        """Tell whether ``X`` is a table or texts, and the estimator has the means to encode it."""
        encodes = any(
            isinstance(part, Pipeline | PropensityMixin) for part in parts(self.estimator)
        )
        return encodes and is_table(X)

    def _default(self, name: str) -> Any:
        steps = Clipper(), SimpleImputer(keep_empty_features=True), StandardScaler()
        pipeline = make_pipeline(*steps, LogisticRegression(max_iter=1000))
        return pipeline.set_output(transform="default")

    def _decide(self, X: Matrix) -> Array:
        return _scores(Adapter(self.estimator_, **self._adapter_state), X) - self.thresholds_


def _with_rows(X: MatrixLike) -> Matrix:
    """Turn a list of texts into an array, which has a shape and can be split into folds."""
    return X if hasattr(X, "columns") else np.array(list(X), dtype=object)


def _scores(adapter: Adapter, X: Matrix) -> Array:
    return adapter.probabilities(X) if adapter.has_probabilities else adapter.decisions(X)
