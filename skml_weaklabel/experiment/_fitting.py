"""Fitting a method of any kind on a split, and asking it about the test rows."""

from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, Matrix
from .._estimators.propensity import PropensityMixin
from .._foreign.adapter import Adapter, fit_adapter, label_scores
from .._foreign.cloning import seeded_clone
from .._foreign.fit_arguments import Arguments, fit_with
from .._foreign.nested import innermost
from .._labels.parsing import parse_complete_labels
from ._methods import WRAPPERS, is_built_in, needs_base
from ._protocol import Split


class Recovery(NamedTuple):
    labels: Array
    scores: Array | None = None
    recoverer: Any = None


def recovered_by(method: Any, split: Split, arguments: Arguments) -> Recovery | None:
    """Return the complete labels that a method hands to the base classifiers, if it does."""
    if not needs_base(method) or (isinstance(method, str) and method in WRAPPERS):
        return None
    if isinstance(method, str):
        return Recovery(split.y_train if method == "complete" else split.observed)
    recoverer = _prepared(method, split)
    X, y = _features(recoverer, split)[0], _labels_for(recoverer, split.y_weak)
    recovered = recoverer.fit_recover(X, y, **arguments)
    labels = parse_complete_labels(recovered, None, "The recoverer must fill every cell.")
    if labels.shape != split.y_weak.shape:
        raise ValueError(f"fit_recover returned shape {labels.shape}, not {split.y_weak.shape}.")
    return Recovery(labels.astype(np.int64), getattr(recoverer, "scores_", None), recoverer)


def fitted(
    method: Any, base: Any, recovery: Recovery | None, split: Split, arguments: Arguments
) -> Any:
    """Return an ordinary classifier in its adapter, and any other as it is."""
    if recovery is not None:
        return fit_adapter(base, split.X_train, recovery.labels, None, None, split.seed)
    if base is not None:
        method = WRAPPERS[method](base)
    if not ("answers" in arguments or _understands_unknown(method)):
        return fit_adapter(method, split.X_train, split.observed, None, None, split.seed)
    model = _prepared(method, split)
    # A method of the user's own may take answers, yet know nothing of unknown cells.
    y = _labels_for(model, split.y_weak if _understands_unknown(model) else split.observed)
    fit_with(model, _features(model, split)[0], y, arguments)
    return model


def output_of(model: Any, split: Split) -> tuple[Array, Array]:
    """Return the predictions and the scores for the test rows."""
    if isinstance(model, Adapter):
        return model.predict(split.X_test), model.decisions(split.X_test)
    predicted = model.predict(_features(model, split)[1])
    return predicted, label_scores(model, _features(model, split)[1])


def _understands_unknown(method: Any) -> bool:
    """Tell a weak-label classifier from an ordinary one, which gets unknown as irrelevant."""
    model = innermost(method)
    return hasattr(model, "label_encoding") and not getattr(model, "_needs_complete_labels", False)


def recovery_of(model: Any, split: Split) -> Recovery | None:
    """Return the training labels as a fitted classifier completed them, if it did."""
    # In a user's own estimator, labels_ may be something else, such as clusters or names.
    if getattr(getattr(model, "labels_", None), "shape", None) == split.y_weak.shape:
        return Recovery(model.labels_, getattr(model, "scores_", None))
    if hasattr(model, "recovered_labels_"):
        scores = getattr(getattr(model, "recoverer_", None), "scores_", None)
        return Recovery(model.recovered_labels_, getattr(model, "recovery_scores_", scores))
    return None


def _labels_for(model: Any, y: Array) -> Array:
    """Return a copy of ``y``. Our own estimators would suspect integers of having been recoded."""
    model = innermost(model)
    recoverer = getattr(model, "recoverer", None)  # It is handed the same array.
    is_ours = is_built_in(model) and (recoverer is None or is_built_in(recoverer))
    return y.astype(float) if is_ours else y.copy()


def _features(model: Any, split: Split) -> tuple[Matrix, Matrix]:
    """Return copies of the training and test features. Our own method encodes a table itself."""
    if isinstance(model, PropensityMixin) and split.table_train is not None:
        parts: tuple[Any, Any] = split.table_train, split.table_test
    else:
        parts = split.X_train, split.X_test
    return parts[0].copy(), parts[1].copy()


def _prepared(method: Any, split: Split) -> Any:
    model = seeded_clone(method, split.seed)
    if hasattr(innermost(model), "label_encoding"):
        innermost(model).label_encoding = split.encoding
    if isinstance(model, PropensityMixin) and model.roles is None and model.text is None:
        model.roles = split.roles
    return model
