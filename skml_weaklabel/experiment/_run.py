"""One run: a method learns from one split, with every base classifier, and is measured."""

import math
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import parallel_config
from sklearn.exceptions import UndefinedMetricWarning

from .._core.arrays import Array, Matrix, to_dense
from .._core.parallel import one_blas_thread
from .._core.parameters import Cache
from .._estimators.propensity import PropensityMixin
from .._estimators.thresholds import threshold_for_count
from .._foreign.adapter import fit_adapter, label_scores, seeded_clone
from .._foreign.host import seeded_globals
from .._foreign.nested import innermost
from .._labels.parsing import parse_complete_labels
from ..dataset import Dataset
from ..metrics import MEASURES, SET_MEASURES, Evaluation, evaluate_recovery
from ..propensity import compilation_timer
from ._answers import Person, answers_from_truth, shares_the_learner, start_review
from ._methods import NO_BASE, ORACLES, WRAPPERS, needs_base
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
    #: The roles of a table's columns.
    roles: dict[str, str]
    own_measures: dict[str, Callable[..., float]]
    #: How many questions the truth answers for this method.
    budget: int = 0


#: A run's recovery measures, and its outcome for each classifier.
Measured = tuple[dict[str, Any], dict[str, Any]]


class Recovery(NamedTuple):
    labels: Array
    scores: Array | None = None


class Answer(NamedTuple):
    predicted: Array
    scores: Array


def perform(
    runs: list[Run], X: Matrix, y: Array, truth: Array | None = None
) -> list[dict[str, Any]]:
    """Do some runs of one split; return each one's key, recovery measures and outcomes."""
    first = runs[0]
    with _ONE_AT_A_TIME, one_blas_thread(), parallel_config(backend="sequential"):
        data = Dataset(X, y, label_encoding=first.encoding, roles=first.roles)
        split = scaled(make_split(data, truth=truth, **first.splitting), first.scaling)
        budget = max(run.budget for run in runs)
        cache: Cache | None = {} if budget else None
        answers, asking = _asked(split, budget, cache)
        return [
            _performed(run, split, Person(split, run.budget, answers, cache), asking)
            for run in runs
        ]


def _asked(split: Split, budget: int, cache: Cache | None) -> tuple[Matrix, dict[str, Any]]:
    """Return the answers, and an outcome that holds the time of the shared fit."""
    answers = None
    with _attempt() as asking, seeded_globals(split.seed):
        if budget:
            with _timed(asking):
                review = start_review(split, cache)
            answers = answers_from_truth(review, split, budget)
    return answers, asking


def _performed(run: Run, split: Split, person: Person, asking: dict[str, Any]) -> dict[str, Any]:
    if run.budget and asking["error"]:
        bases = run.classifiers if needs_base(run.method) else [NO_BASE]
        return {"key": run.key, "recovery": {}, "outcomes": dict.fromkeys(bases, asking)}
    kind = _with_bases if needs_base(run.method) else _alone
    if isinstance(run.method, str) and run.method in WRAPPERS:
        kind = _around_bases
    with seeded_globals(split.seed):
        recovery, outcomes = kind(run, split, person)
    if shares_the_learner(run.method):
        # The method found its learner ready, and would otherwise seem to cost nothing.
        for outcome in outcomes.values():
            outcome["fit_seconds"] += asking["fit_seconds"]
    return {"key": run.key, "recovery": recovery, "outcomes": outcomes}


def _with_bases(run: Run, split: Split, person: Person) -> Measured:
    with _attempt() as shared, _timed(shared):
        recovery = recover(run.method, split, person)
    if shared["error"]:
        return {}, dict.fromkeys(run.classifiers, shared)
    outcomes = {}
    for name, classifier in run.classifiers.items():
        with _attempt(shared) as outcomes[name]:
            with _timed(outcomes[name]):
                adapter = fit_base(classifier, recovery.labels, split)
            answer = base_answer(adapter, run.method, split)
            outcomes[name]["measures"] = _measured(answer, split, run)
    is_oracle = run.key["method"] in ORACLES
    return {} if is_oracle else _recovery_measures(recovery, split, outcomes), outcomes


def _around_bases(run: Run, split: Split, person: Person) -> Measured:
    outcomes = {}
    for name, classifier in run.classifiers.items():
        with _attempt() as outcomes[name]:
            with _timed(outcomes[name]):
                model, _ = fit_weak(WRAPPERS[run.method](classifier), split, person)
            outcomes[name]["measures"] = _measured(weak_answer(model, split), split, run)
    return {}, outcomes


def _alone(run: Run, split: Split, person: Person) -> Measured:
    recovery = None
    with _attempt() as outcome:
        if run.budget or understands_unknown(run.method):
            with _timed(outcome):
                model, recovery = fit_weak(run.method, split, person)
            answer = weak_answer(model, split)
        else:
            with _timed(outcome):
                adapter = fit_base(run.method, split.observed, split)
            answer = base_answer(adapter, run.method, split)
        outcome["measures"] = _measured(answer, split, run)
    outcomes = {NO_BASE: outcome}
    return {} if recovery is None else _recovery_measures(recovery, split, outcomes), outcomes


def recover(method: Any, split: Split, person: Person | None = None) -> Recovery:
    """Return the complete labels that a method hands to the base classifiers."""
    if isinstance(method, str):
        return Recovery(split.y_train if method == "complete" else split.observed)
    recoverer = _prepared(method, split)
    told = person.arguments_for(recoverer) if person else {}
    recovered = recoverer.fit_recover(_features(recoverer, split)[0], split.y_weak.copy(), **told)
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


def fit_weak(
    method: Any, split: Split, person: Person | None = None
) -> tuple[Any, Recovery | None]:
    model = _prepared(method, split)
    # A method of the user's own may take answers, yet know nothing of unknown cells.
    labels = split.y_weak.copy() if understands_unknown(model) else split.observed
    told = person.arguments_for(model) if person else {}
    model.fit(_features(model, split)[0], labels, **told)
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
    predicted = to_dense(model.predict(_features(model, split)[1]))
    return Answer(predicted, label_scores(model, _features(model, split)[1]))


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
    """Leave out compilation, which only the first fit in a process pays for."""
    start = time.perf_counter()
    compiling: list[float] = []
    with compilation_timer(compiling.append):
        yield
    outcome["fit_seconds"] += time.perf_counter() - start - sum(compiling)


def _widened(values: Array, split: Split, are_scores: bool = False) -> Array:
    """Add the labels that only the truth has: never predicted, and ranked last."""
    values, n_more = to_dense(values), split.y_test.shape[1] - split.y_weak.shape[1]
    if not n_more or values.shape[1:] != split.y_weak.shape[1:]:
        return values
    filler = values.min() - 1 if are_scores else 0
    return np.pad(values, [(0, 0), (0, n_more)], constant_values=filler)


def _measured(answer: Answer, split: Split, run: Run) -> dict[str, float | None]:
    predicted, scores = _widened(answer.predicted, split), _widened(answer.scores, split, True)
    if scores.shape != split.y_test.shape or not np.isfinite(scores).all():
        shape = (len(split.y_test), split.y_weak.shape[1])
        raise ValueError(f"The scores must be finite, and of shape {shape}.")
    evaluation = Evaluation(split.y_test, predicted, scores)
    values: dict[str, float | None] = {}
    for name in MEASURES:
        values[name] = None
        # Ranking measures have no value when no label has both classes among the test rows.
        with suppress(*([ValueError] if name not in SET_MEASURES else [])):
            value = float(evaluation.measure(name))
            values[name] = value if math.isfinite(value) else None
    for name, function in run.own_measures.items():
        try:
            value = float(function(split.y_test.copy(), predicted.copy(), scores.copy()))
        except Exception as error:
            raise ValueError(
                f"Your measure {name} gave no number for (y_true, y_pred, y_score): {error!r}"
            ) from error
        values[name] = value if math.isfinite(value) else None
    return values


def _recovery_measures(
    recovery: Recovery, split: Split, outcomes: dict[str, Any]
) -> dict[str, float]:
    if not (split.y_train > _widened(split.observed, split)).any():
        return {}
    weak = _widened(split.y_weak, split).astype(float)
    if split.encoding == "nan":
        weak[:, split.y_weak.shape[1] :] = np.nan
    measure = partial(evaluate_recovery, split.y_train, weak, label_encoding=split.encoding)
    labels = _widened(recovery.labels, split)
    scores = None if recovery.scores is None else _widened(recovery.scores, split, True)
    for given in ((labels, scores), (labels,)):
        try:
            return measure(*given)
        except ValueError as error:
            for outcome in outcomes.values():
                outcome["warnings"].append(f"A recovery measure is left out: {error}")
    return {}
