"""The one adapter through which other people's models are fitted and asked."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.multioutput import MultiOutputClassifier
from skmultilearn.problem_transform import BinaryRelevance

from .._core.arrays import Array, Matrix, MatrixLike, to_dense
from .._core.notices import warn
from .._core.parameters import NONE, Rule, instance_with
from .._core.process import seeded_globals
from .._core.validation import check_features
from . import host
from .cloning import faithful_clone, seeded_clone
from .declarations import is_undeclared, takes_label_matrix, takes_sparse
from .fit_arguments import Arguments, fit_with
from .nested import at_innermost, final_step, innermost, is_search

# The margin of a constant label: beyond any real one, yet finite for the measures.
_CERTAIN = 1e9

_PREDICTOR = instance_with("fit", "predict")
# A stack with the default final estimator has no predict until it is fitted, nor has a search
# whose pipeline ends in a placeholder.
BASE_CLASSIFIER = NONE | Rule(
    "an estimator instance with fit and predict",
    lambda value: (
        _PREDICTOR.accepts(value)
        or isinstance(innermost(value), StackingClassifier)
        or (is_search(final_step(value)) and _PREDICTOR.accepts(innermost(value)))
    ),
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
            model, "given" if takes_sparse(model) else "dense", last_columns, np.full(n_labels, -1)
        )

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def fit(self, X: MatrixLike, targets: Matrix, arguments: Arguments, seed: int | None) -> None:
        with seeded_globals(seed):
            fit_with(self.model, self._features(X), targets, arguments)

    def fit_on_trust(
        self, X: MatrixLike, targets: Matrix, arguments: Arguments, seed: int | None
    ) -> None:
        """Give the matrix to a model that has not said what it learns, and check that it coped."""
        unfitted = replace(self, model=faithful_clone(self.model))
        try:
            self.fit(X, targets, arguments, seed)
            with seeded_globals(seed):
                self._check_widths(X, targets.shape[1])
        except Exception as error:
            name = type(innermost(self.model)).__name__
            advice = (
                f"{name} does not say that it is binary, so it got the whole label matrix. To "
                f"apply it per label, pass skmultilearn's BinaryRelevance({name}(...)), or derive "
                "it from BaseEstimator and set target_tags.one_d_labels = True in __sklearn_tags__."
            )
            if not unfitted._learns_a_vector(X, to_dense(targets)[:, 0], arguments, seed):
                # The matrix may not be the cause, so the model's own error stands.
                error.add_note(advice)
                raise
            failure = f"{name} failed on several labels ({type(error).__name__}: {error})."
            raise ValueError(f"{failure} {advice}") from error

    def fit_per_label(
        self, X: MatrixLike, targets: Array, arguments: Arguments, seed: int | None
    ) -> None:
        """Fill a ``MultiOutputClassifier``, whose own ``fit`` passes few arguments on."""
        members = [faithful_clone(self.model.estimator) for _ in targets.T]
        with seeded_globals(seed):
            for member, target in zip(members, targets.T, strict=True):
                fit_with(member, self._features(X), target.copy(), arguments)
        self.model.estimators_ = members
        self.model.classes_ = [np.unique(target) for target in targets.T]
        if len(X.shape) == 2:  # A list of texts has no columns.
            self.model.n_features_in_ = X.shape[1]

    def predict(self, X: MatrixLike) -> Array:
        # A model that learned 0 and 1 may answer with scores between them, or with -1 for no.
        return (self._with_constants(self.predictions(X)) > 0.5).astype(np.int64)

    def predictions(self, X: MatrixLike) -> Array:
        """Return what the model itself predicts, which for a regressor is any number."""
        return self._by_label(self.model.predict(self._features(X)), X)

    def probabilities(self, X: MatrixLike) -> Array:
        output = _marginals(self.model, self._features(X))
        return self._with_constants(self._by_label(output, X))

    def decisions(self, X: MatrixLike) -> Array:
        """Return scores that are positive where a label is predicted."""
        if self.has_margins:
            certain = (2 * self.constants - 1) * _CERTAIN
            return np.where(self.constants < 0, self._margins(X), certain)
        if self.has_probabilities:
            return self.probabilities(X) - 0.5
        predictions = self._with_constants(self.predictions(X))
        if np.isin(predictions, (-1, 0, 1)).all():
            _warn_of_hard_predictions(self.model)
        return predictions - 0.5

    def confidences(self, X: MatrixLike) -> Array:
        """Return probabilities, else squashed margins, else predictions."""
        output = _marginals(self.model, self._features(X))
        if output is not None:
            return self._by_label(output, X)
        if self.has_margins or hasattr(self.model, "decision_function"):
            return expit(self._margins(X))
        return self.predictions(X)

    def _with_constants(self, answers: Array) -> Array:
        return np.where(self.constants < 0, answers, self.constants)

    def _check_widths(self, X: MatrixLike, n_labels: int) -> None:
        """Refuse answers without a column for each label, which a binary model may give quietly."""
        # Not as many rows as labels, so that a transposed answer shows.
        rows = X[: 3 if n_labels == 2 else 2]
        answers = {
            "predict": self.model.predict(self._features(rows)),
            "predict_proba": _marginals(self.model, self._features(rows)),
        }
        n_rows = rows.shape[0]
        shapes = [(n_rows, n_labels)] if n_labels > 1 else [(n_rows, 1), (n_rows,), (n_rows, 2)]
        for method, answer in answers.items():
            if answer is not None and np.shape(answer) not in shapes:
                raise ValueError(f"{method} gave shape {np.shape(answer)}, not {shapes[0]}")

    def _learns_a_vector(
        self, X: MatrixLike, target: Array, arguments: Arguments, seed: int | None
    ) -> bool:
        try:
            self.fit(X, target.copy(), arguments, seed)
            with seeded_globals(seed):
                self.model.predict(self._features(X[:2]))
        except Exception:
            return False
        return True

    def _margins(self, X: MatrixLike) -> Array:
        features = self._features(X)
        if host.binary_members(innermost(self.model)):
            return self._by_label(host.member_margins(*at_innermost(self.model, features)), X)
        margins = [member.decision_function(features) for member in _margin_givers(self.model)]
        return self._by_label(np.column_stack(list(map(to_dense, margins))), X)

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
    # A single label may be answered with a column per class, the positive one last.
    columns[trained] = first_column if len(order) > 1 else -1

    adapter = Adapter(model, feature_format, columns, constants)
    given_targets = targets if dense_y else sparse.csr_matrix(targets)
    if is_undeclared(model) or host.is_users(innermost(model)):
        adapter.fit_on_trust(X, given_targets, arguments, seed)
    elif takes_label_matrix(model, len(order)):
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
    if is_undeclared(estimator):
        adapter.fit_on_trust(X, targets, arguments, seed)
    else:
        takes_matrix = takes_label_matrix(estimator, n_labels)
        adapter.fit(X, targets if takes_matrix else targets[:, 0], arguments, seed)
    return adapter


def fit_link(classifier: Any, X: Matrix, target: Array, arguments: Arguments) -> Any:
    """Fit a clone as a chain's link. A chain asks for a binary classifier, so it assumes one."""
    if is_undeclared(classifier):
        adapter = Adapter.around(seeded_clone(classifier, None), 1)
        if adapter._learns_a_vector(X, target, arguments, None):
            return adapter.model
    return fit_varying_labels(classifier, X, target[:, None], arguments).model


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
    if all(np.shape(shares)[1:] == (2,) for shares in output):
        return np.column_stack([to_dense(shares)[:, 1] for shares in output])
    if all(np.ndim(shares) == 1 for shares in output):
        return np.array(output)  # A matrix, as a list of its rows.
    # One array per label, with a column per class seen: a constant label has only one.
    pairs = zip(output, model.classes_, strict=True)
    return np.column_stack([to_dense(shares) @ (np.asarray(seen) == 1) for shares, seen in pairs])


def _margin_givers(model: Any) -> list[Any]:
    """Return the model, or its members if it is a wrapper that does not pass their margins on."""
    if isinstance(model, MultiOutputClassifier):
        return model.estimators_
    return host.binary_members(innermost(model)) or [model]


def _formats(model: Any, X: MatrixLike, require_dense: Any) -> tuple[str, bool]:
    """Return the ``feature_format`` for a model, and whether it gets dense labels."""
    if require_dense is not None:
        dense_X, dense_y = np.broadcast_to(require_dense, 2)
        return "dense" if dense_X else "sparse", bool(dense_y)
    if host.is_ours(model):
        return "given", True
    if host.wants_sparse_input(model):
        return "sparse", False
    # Trees take missing values only in dense rows.
    stays_sparse = sparse.issparse(X) and takes_sparse(model) and not np.isnan(X.data).any()
    return "sparse unless NaN" if stays_sparse else "dense", True


def _warn_of_hard_predictions(model: Any) -> None:
    warn(
        f"{type(model).__name__} gives only hard predictions, so these scores hardly rank the "
        "labels. For ranking, use a classifier with predict_proba or decision_function."
    )
