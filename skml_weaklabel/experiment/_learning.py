"""How each kind of method learns from a split, and what it answers for the test rows."""

from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, to_dense
from .._core.capabilities import innermost
from .._core.labels import parse_complete_labels
from .._core.seeding import seeded_clone
from .._estimators.adapter import fit_adapter, label_scores
from ._protocol import Split


class Recovery(NamedTuple):
    labels: Array
    scores: Array | None = None


class Answer(NamedTuple):
    predicted: Array
    scores: Array


def recover(method: Any, split: Split) -> Recovery:
    """Return the complete labels that a method hands to the base classifiers."""
    if isinstance(method, str):
        return Recovery(split.y_train if method == "complete" else split.observed)
    recoverer = _prepared(method, split)
    recovered = recoverer.fit_recover(split.X_train.copy(), split.y_weak.copy())
    labels = parse_complete_labels(recovered, None, "The recoverer must fill every cell.")
    if labels.shape != split.y_weak.shape:
        raise ValueError(f"fit_recover returned shape {labels.shape}, not {split.y_weak.shape}.")
    return Recovery(labels.astype(np.int64), getattr(recoverer, "scores_", None))


def fit_base(classifier: Any, labels: Array, split: Split) -> Any:
    return fit_adapter(classifier, split.X_train, labels, None, None, split.seed)


def base_answer(adapter: Any, method: Any, split: Split) -> Answer:
    predicted, scores = adapter.predict(split.X_test), adapter.decisions(split.X_test)
    if isinstance(method, str) and method == "oracle_threshold":
        wanted = split.y_train.sum() / len(split.y_train) * len(scores)
        predicted = _topped_up(predicted, scores, wanted)
    return Answer(predicted, scores)


def understands_unknown(method: Any) -> bool:
    """Tell a weak-label classifier from an ordinary one, which gets unknown as irrelevant."""
    model = innermost(method)
    return hasattr(model, "label_encoding") and not getattr(model, "_needs_complete_labels", False)


def fit_weak(method: Any, split: Split) -> tuple[Any, Recovery | None]:
    model = _prepared(method, split)
    model.fit(split.X_train.copy(), split.y_weak.copy())
    last = innermost(model)
    if not hasattr(last, "recovered_labels_"):
        return model, None
    scores = getattr(getattr(last, "recoverer_", None), "scores_", None)
    return model, Recovery(last.recovered_labels_, getattr(last, "recovery_scores_", scores))


def weak_answer(model: Any, split: Split) -> Answer:
    predicted = to_dense(model.predict(split.X_test.copy()))
    return Answer(predicted, label_scores(model, split.X_test.copy()))


def _prepared(method: Any, split: Split) -> Any:
    model = seeded_clone(method, split.seed)
    if hasattr(innermost(model), "label_encoding"):
        innermost(model).label_encoding = split.encoding
    return model


def _topped_up(predicted: Array, scores: Array, wanted: float) -> Array:
    """Lower one threshold until the number of predictions is nearest to ``wanted``."""
    levels, counts = np.unique(-scores[predicted == 0], return_counts=True)
    totals = predicted.sum() + np.append(0, counts.cumsum())
    n_levels = np.abs(totals - wanted).argmin()
    return predicted | (scores >= -levels[n_levels - 1]) if n_levels else predicted
