"""One run: a method learns from one split, with every base classifier, and is measured."""

import math
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import parallel_config
from sklearn.exceptions import UndefinedMetricWarning

from .._core.adapter import fit_adapter, innermost, label_scores, seeded_clone
from .._core.arrays import Array, Matrix, to_dense
from .._core.host import seeded_globals
from .._core.labels import parse_complete_labels
from .._core.parallel import one_blas_thread
from .._core.thresholds import threshold_for_count
from ..dataset import Dataset
from ..metrics import MEASURES, Evaluation, evaluate_recovery
from ._methods import NO_BASE, ORACLES, needs_base
from ._protocol import Split, make_split, scaled

# Seeds, BLAS threads and warning filters belong to the process, so its threads take turns.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Run:
    #: The columns that its results share: dataset, scheme, rate, repeat and method.
    key: dict[str, Any]
    method: Any
    classifiers: dict[str, Any]
    encoding: str
    #: The arguments of ``make_split``.
    splitting: dict[str, Any]
    scaling: str


class Recovery(NamedTuple):
    labels: Array
    scores: Array | None = None


class Answer(NamedTuple):
    predicted: Array
    scores: Array


def perform(run: Run, X: Matrix, y: Array) -> dict[str, Any]:
    """Return the run's key, its recovery measures, and an outcome per classifier."""
    with _ONE_AT_A_TIME, one_blas_thread(), parallel_config(backend="sequential"):
        split = make_split(Dataset(X, y, label_encoding=run.encoding), **run.splitting)
        split = scaled(split, run.scaling)
        with seeded_globals(split.seed):
            kind = _with_bases if needs_base(run.method) else _alone
            recovery, outcomes = kind(run, split)
    return {"key": run.key, "recovery": recovery, "outcomes": outcomes}


def _with_bases(run: Run, split: Split) -> tuple[dict[str, Any], dict[str, Any]]:
    with _attempt() as shared, _timed(shared):
        recovery = recover(run.method, split)
    if shared["error"]:
        return {}, dict.fromkeys(run.classifiers, shared)
    outcomes = {}
    for name, classifier in run.classifiers.items():
        with _attempt(shared) as outcomes[name]:
            with _timed(outcomes[name]):
                adapter = fit_base(classifier, recovery.labels, split)
            outcomes[name]["measures"] = _measured(base_answer(adapter, run.method, split), split)
    is_oracle = run.key["method"] in ORACLES
    return {} if is_oracle else _recovery_measures(recovery, split, outcomes), outcomes


def _alone(run: Run, split: Split) -> tuple[dict[str, Any], dict[str, Any]]:
    recovery = None
    with _attempt() as outcome:
        if understands_unknown(run.method):
            with _timed(outcome):
                model, recovery = fit_weak(run.method, split)
            answer = weak_answer(model, split)
        else:
            with _timed(outcome):
                adapter = fit_base(run.method, split.observed, split)
            answer = base_answer(adapter, run.method, split)
        outcome["measures"] = _measured(answer, split)
    outcomes = {NO_BASE: outcome}
    return {} if recovery is None else _recovery_measures(recovery, split, outcomes), outcomes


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
    return model, _recovery_of(innermost(model), split)


def _recovery_of(model: Any, split: Split) -> Recovery | None:
    """Return the training labels as a fitted classifier completed them, if it did."""
    # In a user's own estimator, labels_ may be something else, such as clusters or names.
    if getattr(getattr(model, "labels_", None), "shape", None) == split.y_weak.shape:
        return Recovery(model.labels_, getattr(model, "scores_", None))
    if hasattr(model, "recovered_labels_"):
        scores = getattr(getattr(model, "recoverer_", None), "scores_", None)
        return Recovery(model.recovered_labels_, getattr(model, "recovery_scores_", scores))
    return None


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
    threshold = threshold_for_count(scores[predicted == 0], wanted - predicted.sum())
    return predicted | (scores > threshold)


@contextmanager
def _attempt(before: dict[str, Any] | None = None) -> Iterator[dict[str, Any]]:
    """Record an error and any warnings in place of raising them."""
    outcome = {"measures": {}, "fit_seconds": 0.0, "error": None, "warnings": [], **(before or {})}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", UndefinedMetricWarning)
        try:
            yield outcome
        except Exception as error:
            outcome["error"] = f"{type(error).__name__}: {error}"
    found = {f"{w.category.__name__}: {str(w.message).partition(chr(10))[0]}" for w in caught}
    outcome["warnings"] = sorted(found.union(outcome["warnings"]))


@contextmanager
def _timed(outcome: dict[str, Any]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    outcome["fit_seconds"] += time.perf_counter() - start


def _measured(answer: Answer, split: Split) -> dict[str, float | None]:
    if answer.scores.shape != split.y_test.shape or not np.isfinite(answer.scores).all():
        raise ValueError(f"The scores must be finite, and of shape {split.y_test.shape}.")
    evaluation = Evaluation(split.y_test, answer.predicted, answer.scores)
    values: dict[str, float | None] = {}
    for name, measure in MEASURES.items():
        values[name] = None
        # Ranking measures have no value when no label has both classes among the test rows.
        with suppress(*([ValueError] if measure.needs_scores else [])):
            value = float(measure.compute(evaluation))
            values[name] = value if math.isfinite(value) else None
    return values


def _recovery_measures(
    recovery: Recovery, split: Split, outcomes: dict[str, Any]
) -> dict[str, float]:
    if split.observed.sum() == np.nansum(split.y_train):
        return {}
    measure = partial(evaluate_recovery, split.y_train, split.y_weak, label_encoding=split.encoding)
    for given in (recovery, recovery[:1]):
        try:
            return measure(*given)
        except ValueError as error:
            for outcome in outcomes.values():
                outcome["warnings"].append(f"A recovery measure is left out: {error}")
    return {}
