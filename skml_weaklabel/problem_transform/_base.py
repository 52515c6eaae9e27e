"""The wrapper behind both public meta-estimators."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter
from skmultilearn.base import ProblemTransformationBase

from .._core.arrays import Array, Matrix, MatrixLike, Seed, Sparse
from .._core.notices import warn
from .._core.parameters import BOOLEAN, NONE, Rule, instance_with
from .._core.process import keeps_process_settings
from .._core.validation import as_given, draw_seed
from .._estimators.base import BaseClassifier, RecoveryMixin, RoutingMixin
from .._estimators.defaults import CHANGES
from .._estimators.propensity import PropensityMixin
from .._foreign.adapter import BASE_CLASSIFIER, Adapter, fit_adapter
from .._foreign.fit_arguments import (
    Arguments,
    given_arguments,
    knows,
    own_arguments,
    recoverer_takes,
    require_known,
    stated_requests,
)
from .._io.packing import packed, unpacked
from .._labels.answer_matrix import as_matrix, parse_answers
from .._labels.answers import Answers
from .._labels.hierarchy import HIERARCHY, raise_parents, with_descendants
from .._labels.known import Labels
from .._labels.merged_matrices import fitted_merging
from .._labels.names import is_column_of_lists, tag_rows
from .._labels.parsing import label_values, parse_complete_labels
from .._labels.verdicts import Verdicts
from ..adapt import BRkNN, MLkNN
from ..recovery import BaseRecoverer
from ._replacements import with_replacements

_TWO_BOOLEANS = Rule(
    "a pair of them, for X and y",
    lambda v: isinstance(v, list | tuple) and len(v) == 2 and all(map(BOOLEAN.accepts, v)),
)


def _has_probabilities(wrapper: "RecoverThenClassify") -> bool:
    if hasattr(wrapper, "classifier_"):
        available = wrapper._adapter().has_probabilities
    else:
        available = hasattr(wrapper._inner("classifier"), "predict_proba")
    if not available:
        raise AttributeError("The base classifier gives no probabilities; use decision_function.")
    return True


class RecoverThenClassify(
    RecoveryMixin, RoutingMixin, MetaEstimatorMixin, BaseClassifier, ProblemTransformationBase
):
    """A subclass supplies ``_make_recoverer``."""

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "classifier": BASE_CLASSIFIER | CHANGES,
        "recoverer": NONE | instance_with("fit_recover") | CHANGES,
        "require_dense": NONE | BOOLEAN | _TWO_BOOLEANS,
        "hierarchy": HIERARCHY,
    }
    _with_defaults: ClassVar[tuple[str, ...]] = ("classifier",)
    classifier: Any
    require_dense: Any
    random_state: Seed

    @property
    def scores_(self) -> Array:  # type: ignore[override]
        """The recoverer's score of each training cell, if it gives any."""
        return self.recoverer_.scores_

    @keeps_process_settings
    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        sample_weight: MatrixLike = None,
        *,
        answers: MatrixLike = None,
        **fit_params: Any,
    ) -> Self:
        """Recover the missing labels, then fit a clone of the base classifier on the result.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. The base receives them unscaled, missing values included.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.
        sample_weight : array-like of shape (n_rows,), optional
            Weights for the base classifier, and for a recoverer that takes them. MCWD's does not.
        answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
            What a person said of single cells: 1 for yes, -1 for no, 0 if not asked.
            The recoverer gets them if it takes them. Either way they stand in ``labels_``.
        **fit_params
            Further arguments, such as ``groups``. Each goes to the base and the recoverer, if
            they take it and have not declined it with ``set_fit_request``.

        Returns
        -------
        self
            The fitted classifier.
        """
        features, known = self._start_fit(X, y)
        told = parse_answers(answers, known.shape, known.space.names)
        above = known.space.ancestors
        arguments = given_arguments(fit_params, sample_weight, known.shape[0])
        seed = draw_seed(self.random_state)
        recoverer = self._make_recoverer(seed)
        if tag_rows(y) is not None and not getattr(recoverer, "hierarchy", None):
            # A user's recoverer may know only matrices, but one with a hierarchy needs the names.
            y = known.relevant.astype(float if isinstance(recoverer, BaseRecoverer) else np.int64)
        elif is_column_of_lists(y) and tag_rows(y) is None:
            y = y if isinstance(recoverer, BaseRecoverer) else label_values(y)
        base = with_replacements(self._inner("classifier"))
        cache = arguments.pop("cache", {})
        _check_none_is_lost(arguments, base, recoverer)
        for_recoverer = _arguments_for(recoverer, arguments) | _answers_for(recoverer, told)
        given = as_given(X, features)
        if isinstance(recoverer, BaseRecoverer):
            features = given  # Its warnings then name a frame's columns.
            if recoverer_takes(recoverer, "cache"):
                for_recoverer["cache"] = cache
        if isinstance(base, MLkNN | BRkNN) and has_fit_parameter(base, "cache"):
            arguments["cache"] = cache

        recovered = recoverer.fit_recover(features, y, **for_recoverer)
        if fitted_merging(recoverer).moves_labels:
            raise ValueError(
                f"The recoverer's guide merges or adds labels, which {type(self).__name__} cannot "
                "follow. Use PropensityClassifier(guide=...), or fit on the recoverer's labels_."
            )
        labels = _checked_recovery(recovered, known.shape)
        if above is not None:
            labels = _with_known(told, known, above).impose(labels, above)
        elif told:
            labels = told.impose(labels)
        adapter = fit_adapter(base, given, labels, self.require_dense, arguments, seed)
        self.recoverer_, self.labels_, self._ancestors = recoverer, labels, above
        self.classifier_, self._adapter_state = adapter.model, adapter.state()
        return self

    @available_if(_has_probabilities)
    @keeps_process_settings
    def predict_proba(self, X: MatrixLike) -> Matrix:
        """Return the base's probability of each label, if it has any.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features, with the columns used in ``fit``.

        Returns
        -------
        sparse matrix or ndarray of shape (n_rows, n_labels)
            Sparse unless ``sparse_output=False``.
        """
        features = self._check_new(X)
        return self._output(raise_parents(self._adapter().probabilities(features), self._ancestors))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if isinstance(recoverer := state.get("recoverer_"), BaseEstimator):
            small = state["recoverer_"] = copy(recoverer)
            vars(small).update({name: packed(value) for name, value in vars(recoverer).items()})
            is_shared = self.labels_ is vars(recoverer).get("labels_")
            state["labels_"] = small.labels_ if is_shared else packed(self.labels_)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if isinstance(recoverer := vars(self).get("recoverer_"), BaseEstimator):
            is_shared = self.labels_ is vars(recoverer).get("labels_")
            vars(recoverer).update({name: unpacked(v) for name, v in vars(recoverer).items()})
            self.labels_ = recoverer.labels_ if is_shared else unpacked(self.labels_)

    def _predict(self, X: Matrix) -> Array:
        return raise_parents(self._adapter().predict(X), self._ancestors)

    def _decide(self, X: Matrix) -> Array:
        return raise_parents(self._adapter().decisions(X), self._ancestors)

    def _check_new(self, X: MatrixLike) -> Matrix:
        return as_given(X, super()._check_new(X))

    def _adapter(self) -> Adapter:
        return Adapter(self.classifier_, **self._adapter_state)

    def _make_recoverer(self, seed: int | None) -> Any:
        raise NotImplementedError

    def _recovery_settings(self) -> dict[str, Any]:
        return dict(vars(self))

    def _default(self, name: str) -> Any:
        settings, search = self._recovery_settings(), ("metric", "neighbors", "n_jobs", "verbose")
        inherited = {key: settings[key] for key in search if key in settings}
        # A copy, so that classifier__neighbors__x leaves the recovery's index as it is.
        if any("__" in key for key in self.classifier or ()):
            inherited = clone(inherited, safe=False)
        return MLkNN(**inherited)


def _check_none_is_lost(arguments: Arguments, base: Any, recoverer: Any) -> None:
    for name in arguments:
        if not (recoverer_takes(recoverer, name) or name in stated_requests(recoverer)):
            require_known(base, name)
        elif name == "sample_weight" and not knows(base, name):
            warn(f"Only the recovery is weighted: {type(base).__name__} takes no sample_weight.")


def _arguments_for(recoverer: Any, arguments: Arguments) -> Arguments:
    offered = own_arguments(recoverer, arguments) if hasattr(recoverer, "fit") else arguments
    return {name: value for name, value in offered.items() if recoverer_takes(recoverer, name)}


def _answers_for(recoverer: Any, told: Answers) -> dict[str, Matrix]:
    """Return the argument for a recoverer that takes answers, with the columns in y's order."""
    declined = stated_requests(recoverer).get("answers") is False
    if not told or declined or not recoverer_takes(recoverer, "answers"):
        return {}
    # A user's recoverer may know only arrays, but ours needs to hear how the cells were chosen.
    matrix = as_matrix(told)
    return {"answers": matrix if isinstance(recoverer, PropensityMixin) else matrix.toarray()}


def _with_known(told: Answers, known: Labels, above: Sparse) -> Verdicts:
    """Add the known cells of y to the answers, except those that an answer contradicts."""
    relevant = known.positives > with_descendants(told.no, above)
    irrelevant = known.negatives > raise_parents(told.yes, above)
    return Verdicts(told.yes.maximum(relevant), told.no.maximum(irrelevant))


def _checked_recovery(recovered: Any, shape: tuple[int, ...]) -> Array:
    relevant = parse_complete_labels(recovered, None, "The recoverer must fill every cell.")
    if relevant.shape != shape:
        raise ValueError(f"The recoverer returned shape {relevant.shape} for labels of {shape}.")
    is_final = type(recovered) is np.ndarray and recovered.dtype == np.int64 and recovered.ndim == 2
    return recovered if is_final else relevant.astype(np.int64)
