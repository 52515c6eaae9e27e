"""The one adapter through which other people's models are fitted and asked."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from . import host
from .arrays import Array, Matrix, MatrixLike, to_dense
from .notices import warn

# The margin of a constant label: beyond any real one, yet finite for the measures.
_CERTAIN = 1e9


@dataclass
class Adapter:
    """A model whose answers come as dense (rows, labels) arrays.

    Every field but ``model`` is plain data, which is what an estimator stores.
    """

    model: Any
    #: "dense", "sparse" or "given".
    feature_format: str
    #: The model's output column for each label.
    columns: Array
    #: For each label, its value if that was the same in all training rows, else -1.
    constants: Array
    has_probabilities: bool = False
    has_margins: bool = False

    @classmethod
    def around(cls, model: Any, n_labels: int) -> Self:
        """Adapt a classifier or regressor that learns ``n_labels`` varying labels as they are."""
        takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
        # A binary classifier answers with a column per class, the positive one last.
        last_columns = np.arange(-n_labels, 0)
        return cls(model, "given" if takes_sparse else "dense", last_columns, np.full(n_labels, -1))

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def fit(self, X: MatrixLike, targets: Matrix, weights: Array | None, seed: int | None) -> None:
        with host.seeded_globals(seed):
            _fit_with_weights(self.model, self._features(X), targets, weights)

    def predict(self, X: MatrixLike) -> Array:
        return np.where(self.constants < 0, self.predictions(X), self.constants).astype(np.int64)

    def predictions(self, X: MatrixLike) -> Array:
        """Return what the model itself predicts, which for a regressor is any number."""
        return self._by_label(self.model.predict(self._features(X)), X)

    def probabilities(self, X: MatrixLike) -> Array:
        output = _marginals(self.model, self._features(X))
        return np.where(self.constants < 0, self._by_label(output, X), self.constants)

    def decisions(self, X: MatrixLike) -> Array:
        """Return scores that are positive where a label is predicted."""
        if self.has_margins:
            certain = (2 * self.constants - 1) * _CERTAIN
            return np.where(self.constants < 0, self._margins(X), certain)
        if self.has_probabilities:
            return self.probabilities(X) - 0.5
        _warn_of_hard_predictions(self.model)
        return self.predict(X) - 0.5

    def confidences(self, X: MatrixLike) -> Array:
        """Return probabilities, else squashed margins, else predictions."""
        output = _marginals(self.model, self._features(X))
        if output is not None:
            return self._by_label(output, X)
        if hasattr(self.model, "decision_function"):
            return expit(self._margins(X))
        return self.predictions(X)

    def _margins(self, X: MatrixLike) -> Array:
        features = self._features(X)
        if host.binary_members(self.model) and self.model.require_dense[0]:
            features = to_dense(features)
        margins = [member.decision_function(features) for member in _margin_givers(self.model)]
        return self._by_label(np.column_stack(margins), X)

    def _features(self, X: MatrixLike) -> Matrix:
        if self.feature_format == "sparse":
            return sparse.csr_matrix(X.to_numpy(float) if hasattr(X, "columns") else X, copy=True)
        # Copies, since a model may scale its input in place.
        return X.toarray() if self.feature_format == "dense" and sparse.issparse(X) else X.copy()

    def _by_label(self, output: Any, X: MatrixLike) -> Array:
        return to_dense(output).reshape(X.shape[0], -1)[:, self.columns].astype(float)


def fit_adapter(
    classifier: Any,
    X: MatrixLike,
    labels: Array,
    require_dense: Any,
    sample_weight: Array | None,
    seed: int | None,
) -> Adapter:
    """Fit a clone of ``classifier`` on any complete 0/1 ``labels``, constant ones included."""
    model = seeded_clone(classifier, seed)
    is_ours = host.is_ours(final_step(model))
    dense_X, dense_y = _densities(model, require_dense)
    feature_format = "dense" if dense_X else "sparse"
    if require_dense is None and host.is_ours(model):
        feature_format, dense_y = "given", True
    if not takes_label_matrix(model, labels.shape[1]):
        model, dense_y = MultiOutputClassifier(model), True

    constants = np.where(labels.min(axis=0) == labels.max(axis=0), labels[0], -1)
    if is_ours:
        constants[:] = -1
    targets = host.with_both_classes(labels, constants, sample_weight)
    order = host.training_order(final_step(model), labels.shape[1])
    targets = np.ascontiguousarray(targets[:, order], dtype=np.int64)

    adapter = Adapter(model, feature_format, np.unique(order, return_index=True)[1], constants)
    given_targets = targets if dense_y else sparse.csr_matrix(targets)
    adapter.fit(X, given_targets, sample_weight, None if is_ours else seed)
    adapter.has_margins = all(hasattr(one, "decision_function") for one in _margin_givers(model))
    adapter.has_probabilities = _offers_probabilities(model) and (
        is_ours or _marginals(model, adapter._features(X[:2])) is not None
    )
    return adapter


def fit_varying_labels(
    estimator: Any, X: Matrix, labels: Array, weights: Array | None = None, seed: int | None = None
) -> Any:
    """Return a clone, fitted on labels that each show both classes; see ``Adapter.around``."""
    n_labels = labels.shape[1]
    adapter = Adapter.around(seeded_clone(estimator, None), n_labels)
    targets = labels.astype(np.int64)
    takes_matrix = takes_label_matrix(estimator, n_labels)
    adapter.fit(X, targets if takes_matrix else targets[:, 0], weights, seed)
    return adapter.model


def label_scores(model: Any, X: MatrixLike) -> Array:
    """Return the best (rows, labels) scores of any classifier that a user has fitted."""
    ranks_by_probability = getattr(innermost(model), "_ranks_by_probability", False)
    if hasattr(model, "decision_function") and not ranks_by_probability:
        return to_dense(model.decision_function(X))
    probabilities = _marginals(model, X)
    if probabilities is not None:
        return probabilities
    _warn_of_hard_predictions(model)
    return to_dense(model.predict(X))


def seeded_clone(estimator: Any, seed: int | None) -> Any:
    """Clone ``estimator`` and give ``seed`` to every ``random_state`` in it that is unset."""
    copy = clone(estimator, safe=False)
    if seed is not None and hasattr(copy, "get_params"):
        host.set_nested_seeds(copy, seed)
    return copy


def final_step(model: Any) -> Any:
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def innermost(model: Any) -> Any:
    """Look through pipelines and parameter searches; a fitted search shows its best estimator."""
    model = final_step(model)
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return innermost(getattr(model, "best_estimator_", model.estimator))
    return model


def takes_label_matrix(model: Any, n_labels: int) -> bool:
    """Tell a multi-label classifier from one that must be applied per label."""
    model = innermost(model)
    if host.follows_host(model) or not hasattr(model, "__sklearn_tags__"):
        return True
    tags = get_tags(model)
    if not tags.target_tags.single_output:
        return True
    declared = tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
    # scikit-learn reads a single column as a binary target, and answers in other shapes.
    return n_labels > 1 and (declared or isinstance(model, OneVsRestClassifier))


def _offers_probabilities(model: Any) -> bool:
    if not hasattr(model, "predict_proba"):
        return False
    model = innermost(model)
    if host.only_advertises_probabilities(model):
        return False
    inner = host.inner_classifier(model)
    return inner is None or _offers_probabilities(inner)


def _marginals(model: Any, X: MatrixLike) -> Array | None:
    """Return each label's probability, or ``None`` from a model that says it has none."""
    if not _offers_probabilities(model):
        return None
    try:
        output = model.predict_proba(X)
    except NotImplementedError:
        return None
    if not isinstance(output, list):
        return to_dense(output)
    # One array per label, with a column per class seen: a constant label has only one.
    pairs = zip(output, model.classes_, strict=True)
    return np.column_stack([to_dense(shares) @ (np.asarray(seen) == 1) for shares, seen in pairs])


def _margin_givers(model: Any) -> list[Any]:
    """Return the model, or its members if it is a wrapper that does not pass their margins on."""
    if isinstance(model, MultiOutputClassifier):
        return model.estimators_
    return host.binary_members(model) or [model]


def _densities(model: Any, require_dense: Any) -> tuple[bool, bool]:
    if require_dense is None:
        require_dense = not host.follows_host(model)
    dense_X, dense_y = np.broadcast_to(require_dense, 2)
    return bool(dense_X), bool(dense_y)


def _fit_with_weights(model: Any, X: Matrix, y: Matrix, sample_weight: Array | None) -> None:
    """Fit ``model`` in place, handing the weights to the classifier at its core."""
    if sample_weight is None:
        model.fit(X, y)
        return
    learner = _learner(model)
    if not has_fit_parameter(learner, "sample_weight"):
        raise ValueError(
            f"{type(learner).__name__} cannot take sample_weight. Leave the weights out, or use "
            "a base classifier whose fit accepts them, such as LogisticRegression()."
        )
    if learner is model:
        model.fit(X, y, sample_weight=sample_weight)
        return
    with config_context(enable_metadata_routing=True):
        for part in model.get_params(deep=True).values():
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
                part.set_fit_request(sample_weight=True)
        model.fit(X, y, sample_weight=sample_weight)


def _learner(model: Any) -> Any:
    model = final_step(model)
    if isinstance(model, OneVsRestClassifier | MultiOutputClassifier | ClassifierChain):
        # Before scikit-learn 1.7 a chain calls it base_estimator.
        return _learner(getattr(model, "estimator", None) or model.base_estimator)
    return model


def _warn_of_hard_predictions(model: Any) -> None:
    warn(
        f"{type(model).__name__} gives only hard predictions, so these scores hardly rank the "
        "labels. For ranking, use a classifier with predict_proba or decision_function."
    )
