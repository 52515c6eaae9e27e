"""The one adapter through which other people's models are fitted and asked."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.utils import get_tags
from skmultilearn.problem_transform import BinaryRelevance

from .._core.arrays import Array, Matrix, MatrixLike, to_dense
from .._core.notices import warn
from .._core.parameters import NONE, Rule, instance_with
from .._core.validation import check_features
from . import host
from .fit_arguments import Arguments, fit_with
from .nested import at_innermost, innermost

# The margin of a constant label: beyond any real one, yet finite for the measures.
_CERTAIN = 1e9

_PREDICTOR = instance_with("fit", "predict")
# A stack with the default final estimator has no predict until it is fitted.
BASE_CLASSIFIER = NONE | Rule(
    "an estimator instance with fit and predict",
    lambda value: _PREDICTOR.accepts(value) or isinstance(innermost(value), StackingClassifier),
)


@dataclass
class Adapter:
    """A model whose answers come as dense (rows, labels) arrays.

    Every field but ``model`` is plain data, which is what an estimator stores.
    """

    model: Any
    #: "dense", "sparse", "sparse unless NaN" or "given".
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
        # A binary classifier answers with a column per class, the positive one last.
        last_columns = np.arange(-n_labels, 0)
        return cls(
            model, "given" if _takes_sparse(model) else "dense", last_columns, np.full(n_labels, -1)
        )

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def fit(self, X: MatrixLike, targets: Matrix, arguments: Arguments, seed: int | None) -> None:
        with host.seeded_globals(seed):
            fit_with(self.model, self._features(X), targets, arguments)

    def fit_per_label(
        self, X: MatrixLike, targets: Array, arguments: Arguments, seed: int | None
    ) -> None:
        """Fill a ``MultiOutputClassifier``, whose own ``fit`` passes few arguments on."""
        members = [clone(self.model.estimator) for _ in targets.T]
        with host.seeded_globals(seed):
            for member, target in zip(members, targets.T, strict=True):
                fit_with(member, self._features(X), target.copy(), arguments)
        self.model.estimators_ = members
        self.model.classes_ = [np.unique(target) for target in targets.T]
        if len(X.shape) == 2:  # A list of texts has no columns.
            self.model.n_features_in_ = X.shape[1]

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
        if self.has_margins or hasattr(self.model, "decision_function"):
            return expit(self._margins(X))
        return self.predictions(X)

    def _margins(self, X: MatrixLike) -> Array:
        features = self._features(X)
        if host.binary_members(innermost(self.model)):
            return self._by_label(host.member_margins(*at_innermost(self.model, features)), X)
        margins = [member.decision_function(features) for member in _margin_givers(self.model)]
        return self._by_label(np.column_stack(margins), X)

    def _features(self, X: MatrixLike) -> Matrix:
        if host.class_name(self.model) == "MLARAM":
            X = check_features(X)  # It cannot index a frame.
        # Always a copy, since a model may scale its input in place.
        if self.feature_format.startswith("sparse"):
            needs_check = hasattr(X, "columns") or X.dtype == object
            rows = sparse.csr_matrix(check_features(X) if needs_check else X)
            if self.feature_format == "sparse unless NaN" and np.isnan(rows.data).any():
                return rows.toarray()
            # Built from its parts, it gets the 32-bit indices that trees and SVMs demand.
            return sparse.csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape, copy=True)
        return X.toarray() if self.feature_format == "dense" and sparse.issparse(X) else deepcopy(X)

    def _by_label(self, output: Any, X: MatrixLike) -> Array:
        return to_dense(output).reshape(X.shape[0], -1)[:, self.columns].astype(float)


def fit_adapter(
    classifier: Any,
    X: MatrixLike,
    labels: Array,
    require_dense: Any,
    arguments: Arguments | None,
    seed: int | None,
) -> Adapter:
    """Fit a clone of ``classifier`` on any complete 0/1 ``labels``, constant ones included.

    It gets those of ``arguments`` that it takes; the caller checks that none is lost.
    """
    host.refuse_broken(classifier)
    arguments = arguments or {}
    feature_format, dense_y = _formats(classifier, X, require_dense)
    if feature_format == "sparse unless NaN":
        # Tags overlook some settings, such as a metric that needs dense rows.
        with suppress(TypeError, ValueError):
            return _fit_clone(classifier, X, labels, feature_format, dense_y, arguments, seed)
        feature_format = "dense"
    return _fit_clone(classifier, X, labels, feature_format, dense_y, arguments, seed)


def _fit_clone(
    classifier: Any,
    X: MatrixLike,
    labels: Array,
    feature_format: str,
    dense_y: bool,
    arguments: Arguments,
    seed: int | None,
) -> Adapter:
    model, n_labels = seeded_clone(classifier, seed), labels.shape[1]
    is_ours = host.is_ours(innermost(model))
    constants = np.where(labels.min(axis=0) == labels.max(axis=0), labels[0], -1)
    if is_ours:
        constants[:] = -1
    wanted = constants < 0
    if not wanted.any():
        model, wanted = DummyClassifier(), ~wanted
    elif takes_label_matrix(model, n_labels) and not host.can_lose_labels(model):
        labels = host.with_both_classes(labels, constants, arguments.get("sample_weight"))
        wanted[:] = True
    order = host.training_order(model, wanted)
    # Our own classifiers would suspect integers of having been recoded by cross-validation.
    targets = np.ascontiguousarray(labels[:, order], dtype=float if is_ours else np.int64)
    # A label that was left out points at the first column, and its constant overrules that.
    columns = np.zeros(n_labels, dtype=np.int64)
    trained, first_column = np.unique(order, return_index=True)
    columns[trained] = first_column

    adapter = Adapter(model, feature_format, columns, constants)
    if takes_label_matrix(model, len(order)):
        given_targets = targets if dense_y else sparse.csr_matrix(targets)
        adapter.fit(X, given_targets, arguments, None if is_ours else seed)
        host.mark_fitted(innermost(model))
    else:
        adapter.model = model = MultiOutputClassifier(model)
        adapter.fit_per_label(X, targets, arguments, seed)
    adapter.has_probabilities = _offers_probabilities(model) and (
        is_ours or _marginals(model, adapter._features(X[:2])) is not None
    )
    has_margins = all(hasattr(one, "decision_function") for one in _margin_givers(model))
    # Most of the host's models are ranked by their probabilities wherever they have any.
    is_last_resort = host.binary_members(innermost(model)) and type(model) is not BinaryRelevance
    adapter.has_margins = has_margins and not (is_last_resort and adapter.has_probabilities)
    return adapter


def fit_varying_labels(
    estimator: Any, X: Matrix, labels: Array, arguments: Arguments, seed: int | None = None
) -> Adapter:
    """Fit a clone of a classifier or regressor, on labels that each show both classes."""
    n_labels = labels.shape[1]
    adapter = Adapter.around(seeded_clone(estimator, None), n_labels)
    targets = labels.astype(np.int64)
    takes_matrix = takes_label_matrix(estimator, n_labels)
    adapter.fit(X, targets if takes_matrix else targets[:, 0], arguments, seed)
    return adapter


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


def takes_label_matrix(model: Any, n_labels: int) -> bool:
    """Tell a multi-label classifier from one that must be applied per label."""
    model = innermost(model)
    if host.follows_host(model) or not hasattr(model, "__sklearn_tags__"):
        return True
    if host.class_name(model) == "PredictiveClusteringTree":
        return True
    if isinstance(model, StackingClassifier):
        # Its tags promise what only its members can keep.
        members = [member for _, member in model.estimators if member != "drop"]
        return model.final_estimator is not None and all(
            takes_label_matrix(member, n_labels) for member in [*members, model.final_estimator]
        )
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
    return host.binary_members(innermost(model)) or [model]


def _takes_sparse(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse


def _formats(model: Any, X: MatrixLike, require_dense: Any) -> tuple[str, bool]:
    """Return the ``feature_format`` for a model, and whether it gets dense labels."""
    if require_dense is not None:
        dense_X, dense_y = np.broadcast_to(require_dense, 2)
        return "dense" if dense_X else "sparse", bool(dense_y)
    if host.is_ours(model):
        return "given", True
    if host.follows_host(model) and host.class_name(model) != "MLARAM":
        return "sparse", False
    # Trees take missing values only in dense rows.
    stays_sparse = sparse.issparse(X) and _takes_sparse(model) and not np.isnan(X.data).any()
    return "sparse unless NaN" if stays_sparse else "dense", True


def _warn_of_hard_predictions(model: Any) -> None:
    warn(
        f"{type(model).__name__} gives only hard predictions, so these scores hardly rank the "
        "labels. For ranking, use a classifier with predict_proba or decision_function."
    )
