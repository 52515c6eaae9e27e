"""One run: a method on one split, with every base classifier, as plain data."""

import math
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.exceptions import UndefinedMetricWarning

from .._core.arrays import Array, Matrix
from .._core.parallel import one_blas_thread
from .._core.seeding import seeded_globals
from ..dataset import Dataset
from ..metrics import evaluate_recovery
from ..metrics._evaluate import MEASURES, Evaluation
from . import _learning as learning
from ._methods import NO_BASE, ORACLES, needs_base
from ._protocol import Split, make_split
from ._scaling import scaled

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
        recovery = learning.recover(run.method, split)
    if shared["error"]:
        return {}, dict.fromkeys(run.classifiers, shared)
    outcomes = {}
    for name, classifier in run.classifiers.items():
        with _attempt(shared) as outcomes[name]:
            with _timed(outcomes[name]):
                adapter = learning.fit_base(classifier, recovery.labels, split)
            outcomes[name]["measures"] = _measured(
                learning.base_answer(adapter, run.method, split), split
            )
    is_oracle = run.key["method"] in ORACLES
    return {} if is_oracle else _recovery_measures(recovery, split, outcomes), outcomes


def _alone(run: Run, split: Split) -> tuple[dict[str, Any], dict[str, Any]]:
    recovery = None
    with _attempt() as outcome:
        if learning.understands_unknown(run.method):
            with _timed(outcome):
                model, recovery = learning.fit_weak(run.method, split)
            answer = learning.weak_answer(model, split)
        else:
            with _timed(outcome):
                adapter = learning.fit_base(run.method, split.observed, split)
            answer = learning.base_answer(adapter, run.method, split)
        outcome["measures"] = _measured(answer, split)
    outcomes = {NO_BASE: outcome}
    return {} if recovery is None else _recovery_measures(recovery, split, outcomes), outcomes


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


def _measured(answer: learning.Answer, split: Split) -> dict[str, float | None]:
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
    recovery: learning.Recovery, split: Split, outcomes: dict[str, Any]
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
