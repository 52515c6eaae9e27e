"""The one adapter through which any wrapped classifier is fitted and asked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.multioutput import MultiOutputClassifier
from skmultilearn.base import MLClassifierBase
from skmultilearn.ensemble import RakelD
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from .._core.arrays import Array, Matrix, MatrixLike, to_dense
from .._core.capabilities import (
    NOT_OFFERED,
    final_step,
    fit_with_weights,
    innermost,
    marginals,
    takes_label_matrix,
)
from .._core.notices import warn
from .._core.seeding import seeded_clone, seeded_globals
from .base import BaseClassifier

# The margin of a constant label: beyond any real one, yet finite for the measures.
_CERTAIN = 1e9


@dataclass
class Adapter:
    """A fitted base classifier whose answers come as dense (rows, labels) arrays.

    Every field but ``model`` is plain data, which is what an estimator stores.
    """

    model: Any
    #: "dense", "sparse" or "given".
    feature_format: str
    #: The base's output column for each label.
    columns: Array
    #: For each label, its value if that was the same in all training rows, else -1.
    constants: Array
    has_probabilities: bool = False
    has_margins: bool = False

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def predict(self, X: MatrixLike) -> Array:
        predicted = self._by_label(self.model.predict(self._features(X)), X)
        return np.where(self.constants < 0, predicted, self.constants).astype(np.int64)

    def probabilities(self, X: MatrixLike) -> Array:
        output = marginals(self.model, self._features(X))
        return np.where(self.constants < 0, self._by_label(output, X), self.constants)

    def decisions(self, X: MatrixLike) -> Array:
        if self.has_margins:
            certain = (2 * self.constants - 1) * _CERTAIN
            return np.where(self.constants < 0, self._margins(X), certain)
        if self.has_probabilities:
            return self.probabilities(X) - 0.5
        _warn_of_hard_predictions(self.model)
        return self.predict(X) - 0.5

    def _margins(self, X: MatrixLike) -> Array:
        features = self._features(X)
        if type(self.model) is BinaryRelevance:
            features = to_dense(features) if self.model.require_dense[0] else features
            members = self.model.classifiers_
        elif isinstance(self.model, MultiOutputClassifier):
            members = self.model.estimators_
        else:
            return self._by_label(self.model.decision_function(features), X)
        return self._by_label(np.column_stack([m.decision_function(features) for m in members]), X)

    def _features(self, X: MatrixLike) -> Matrix:
        if self.feature_format == "sparse":
            return sparse.csr_matrix(X.to_numpy(float) if hasattr(X, "columns") else X, copy=True)
        # Copies, since a base may scale its input in place.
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
    """Fit a clone of ``classifier`` on complete 0/1 ``labels``."""
    model = seeded_clone(classifier, seed)
    is_ours = isinstance(final_step(model), BaseClassifier)
    dense_X, dense_y = _densities(model, require_dense)
    feature_format = "dense" if dense_X else "sparse"
    if require_dense is None and isinstance(model, BaseClassifier):
        feature_format, dense_y = "given", True
    if not takes_label_matrix(model, labels.shape[1]):
        model, dense_y = MultiOutputClassifier(model), True

    constants = np.where(labels.min(axis=0) == labels.max(axis=0), labels[0], -1)
    targets = labels if is_ours else _with_both_classes(labels, constants, sample_weight)
    order = _training_order(final_step(model), labels.shape[1])
    targets = np.ascontiguousarray(targets[:, order], dtype=np.int64)
    if is_ours:
        constants[:] = -1

    adapter = Adapter(model, feature_format, np.unique(order, return_index=True)[1], constants)
    with seeded_globals(None if is_ours else seed):
        fit_with_weights(
            model,
            adapter._features(X),
            targets if dense_y else sparse.csr_matrix(targets),
            sample_weight,
        )
    if isinstance(model, BaseClassifier):
        adapter.has_probabilities, adapter.has_margins = hasattr(model, "predict_proba"), True
    else:
        adapter.has_probabilities = _answers(adapter.probabilities, X[:2])
        adapter.has_margins = _answers(adapter._margins, X[:2])
    return adapter


def label_scores(model: Any, X: MatrixLike) -> Array:
    """Return the best (rows, labels) scores of any classifier that a user has fitted."""
    ranks_by_probability = getattr(innermost(model), "_ranks_by_probability", False)
    if hasattr(model, "decision_function") and not ranks_by_probability:
        return to_dense(model.decision_function(X))
    try:
        return marginals(model, X)
    except NOT_OFFERED:
        _warn_of_hard_predictions(model)
        return to_dense(model.predict(X))


def _warn_of_hard_predictions(model: Any) -> None:
    warn(
        f"{type(model).__name__} gives only hard predictions, so these scores hardly rank the "
        "labels. For ranking, use a classifier with predict_proba or decision_function."
    )


def _densities(model: Any, require_dense: Any) -> tuple[bool, bool]:
    if require_dense is None:
        require_dense = not isinstance(model, MLClassifierBase)
    dense_X, dense_y = np.broadcast_to(require_dense, 2)
    return bool(dense_X), bool(dense_y)


def _with_both_classes(labels: Array, constants: Array, sample_weight: Array | None) -> Array:
    """Flip each constant label in one row, since many bases refuse a single class.

    Dropping such labels would break chain orders and fixed partitions. What the base learns
    for them is never used. The row has the commonest label set, so no other set is lost.
    """
    if (constants < 0).all():
        return labels
    rows = np.arange(len(labels)) if sample_weight is None else np.flatnonzero(sample_weight)
    label_sets = np.packbits(labels[rows].astype(bool), axis=1)
    _, first, counts = np.unique(label_sets, axis=0, return_index=True, return_counts=True)
    targets = labels.copy()
    targets[rows[first[counts.argmax()]], constants >= 0] ^= 1
    return targets


def _training_order(model: Any, n_labels: int) -> Array:
    """Return the labels to train on, in a layout that avoids two faults of the host."""
    if isinstance(model, ClassifierChain) and model.order is not None:
        # Version 0.2.0 answers in chain order and its fork in label order; now they are one.
        order, model.order = np.asarray(model.order), None
        if sorted(order) != list(range(n_labels)):
            raise ValueError(f"The chain's order must list each of the {n_labels} labels once.")
        return order
    if isinstance(model, RakelD):
        # Version 0.2.0 needs label sets of one size, so the first labels fill the gap.
        size = model.labelset_size
        return np.resize(np.arange(n_labels), -(-n_labels // size) * size)
    return np.arange(n_labels)


def _answers(method: Any, X: MatrixLike) -> bool:
    try:
        method(X)
    except NOT_OFFERED:
        return False
    return True
