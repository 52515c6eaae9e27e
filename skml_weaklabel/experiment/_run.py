"""One run: a method learns from one split, with every base classifier, and is measured."""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.exceptions import UndefinedMetricWarning

from .._core.arrays import Array, Matrix, to_dense
from .._core.parameters import Cache
from .._core.process import ONE_AT_A_TIME, keeps_process_settings, one_blas_thread, seeded_globals
from .._estimators.thresholds import threshold_for_count
from .._foreign.fit_arguments import Arguments
from .._foreign.nested import innermost
from .._labels.answer_matrix import AnswerMatrix
from .._labels.names import with_unseen
from ..dataset import Dataset
from ..metrics import MEASURES, SET_MEASURES, Evaluation, evaluate_recovery
from ..propensity import compilation_timer
from ._answers import answers_from_truth, shares_the_learner, start_review
from ._budget import Budget
from ._fitting import Recovery, fitted, output_of, recovered_by, recovery_of
from ._grids import Grids
from ._methods import NO_BASE, ORACLES, needs_base
from ._protocol import Split, make_split, scaled
from ._tuning import best_candidate, chosen_by_own_search


@dataclass(frozen=True)
class Run:
    #: The columns that its results share: dataset, scheme, rate, repeat and method.
    key: dict[str, Any]
    #: The comparison's, as they are stored. The other fields hold what those only describe.
    settings: dict[str, Any]
    method: Any
    classifiers: dict[str, Any]
    hiding: str | Callable[..., Any]
    own_measures: dict[str, Callable[..., float]]
    #: The roles of a table's columns.
    roles: dict[str, str]
    #: The training and test rows, if the researcher fixed them.
    rows: tuple[Array, Array] | None
    #: What to search, if the method is tuned.
    grids: Grids | None = None

    @property
    def bases(self) -> dict[str, Any]:
        return self.classifiers if needs_base(self.method) else {NO_BASE: None}

    @property
    def budget(self) -> Budget:
        return Budget.of(self.settings["methods"][self.key["method"]])


@keeps_process_settings
def perform(
    runs: list[Run], X: Matrix, y: Array, truth: Array | None = None
) -> list[dict[str, Any]]:
    """Do some runs of one split; return each one's key, recovery measures and outcomes."""
    # Seeds, BLAS threads and warning filters belong to the process, so its threads take turns.
    with ONE_AT_A_TIME, one_blas_thread(), parallel_config(backend="sequential"):
        split = _split_of(runs[0], X, y, truth)
        # The learner that has seen no answers also chooses the questions.
        first_cache: Cache = {}
        is_asked = any(run.budget.answers and not run.budget.checked_rows for run in runs)
        done = []
        for budget in sorted({run.budget for run in runs}):
            with _attempt() as asking, seeded_globals(split.seed):
                answers = answers_from_truth(split, budget, dict(first_cache))
            alike = [run for run in runs if run.budget == budget]
            if asking["error"]:
                done += [_failed(run, asking) for run in alike]
                continue
            cache: Cache = {} if budget else first_cache
            n_users = sum(shares_the_learner(run.method) for run in alike)
            n_users += is_asked and not budget
            learning = _learn_ahead(split, answers, cache, asking) if n_users > 1 else None
            for run in alike:
                # Each gets a copy, which keeps the answers' sources and is still SciPy's matrix.
                arguments: Arguments = {} if answers is None else {"answers": answers.copy()}
                do = _performed if run.grids is None else _tuned_and_performed
                if learning and shares_the_learner(run.method):
                    done.append(do(run, split, arguments | {"cache": cache}, learning))
                else:
                    done.append(do(run, split, arguments, asking))
        return done


def _learn_ahead(
    split: Split, answers: AnswerMatrix | None, cache: Cache, before: dict[str, Any]
) -> dict[str, Any] | None:
    """Leave the learner in ``cache``, and return its time and warnings, which count for each user.

    If it fails, each method is left to fail or succeed by itself.
    """
    with _attempt(before) as outcome, seeded_globals(split.seed), _timed(outcome):
        start_review(split, answers, cache)
    return None if outcome["error"] else outcome


def _split_of(run: Run, X: Matrix, y: Array, truth: Array | None) -> Split:
    settings, record = run.settings, run.settings["datasets"][run.key["dataset"]]
    split = make_split(
        Dataset(X, y, label_encoding=record["label_encoding"], roles=run.roles),
        settings["seed"],
        run.key["repeat"],
        run.hiding,
        run.key["rate"],
        record["cap"],
        settings["test_share"],
        rows=run.rows,
        truth=truth,
        wrong=settings["wrong"],
    )
    return scaled(split, settings["scaling"])


def _tuned_and_performed(
    run: Run, split: Split, arguments: Arguments, before: dict[str, Any]
) -> dict[str, Any]:
    """Tune the method with each base apart. The recovery that is measured is the first base's."""
    assert run.grids is not None
    done = []
    for name, base in run.bases.items():
        with _attempt(before) as search, _timed(search):
            grids = run.grids.method, run.grids.bases.get(name, {})
            best = best_candidate(run.method, base, grids, split, run.settings["tuning"]["measure"])
            search["chosen"] = best.values
        if search["error"]:
            done.append(_failed(replace(run, classifiers={name: base}), search))
            continue
        kept = {
            k: v for k, v in arguments.items() if k != "cache" or shares_the_learner(best.method)
        }
        tuned = replace(run, method=best.method, classifiers={name: best.base})
        done.append(_performed(tuned, split, kept, search))
    return done[0] | {"outcomes": {n: o for one in done for n, o in one["outcomes"].items()}}


def _performed(
    run: Run, split: Split, arguments: Arguments, before: dict[str, Any]
) -> dict[str, Any]:
    """Recover the labels once, if the method does that, then fit and measure with each base."""
    method, recovery = run.method, None
    with seeded_globals(split.seed):
        with _attempt(before) as shared, _timed(shared):
            recovery = recovered_by(method, split, arguments)
        if shared["error"]:
            return _failed(run, shared)
        outcomes = {}
        for name, base in run.bases.items():
            with _attempt(shared) as outcomes[name]:
                with _timed(outcomes[name]):
                    model = fitted(method, base, recovery, split, arguments)
                recoverer = recovery and recovery.recoverer
                if chosen := chosen_by_own_search(recoverer, model, has_base=base is not None):
                    outcomes[name]["chosen"] = outcomes[name].get("chosen", {}) | chosen
                if base is None:
                    recovery = recovery_of(innermost(model), split)
                outcomes[name]["measures"] = _measured(*_output(model, run, split), split, run)
        measures = {}
        if recovery is not None and run.key["method"] not in ORACLES:
            measures = _recovery_measures(recovery, split, outcomes)
    return {"key": run.key, "recovery": measures, "outcomes": outcomes}


def _failed(run: Run, outcome: dict[str, Any]) -> dict[str, Any]:
    return {"key": run.key, "recovery": {}, "outcomes": dict.fromkeys(run.bases, outcome)}


def _output(model: Any, run: Run, split: Split) -> tuple[Array, Array]:
    predicted, scores = output_of(model, split)
    if run.key["method"] == "oracle_threshold":
        # Lower one threshold until the number of predictions is nearest to the true one.
        wanted = split.y_train.sum() / len(split.y_train) * len(scores)
        predicted |= scores > threshold_for_count(scores[predicted == 0], wanted - predicted.sum())
    return predicted, scores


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
    # Values of another shape are left for the measures to refuse.
    fits = values.shape[1:] == split.y_weak.shape[1:]
    return with_unseen(values, n_more, are_scores) if fits else values


def _measured(predicted: Array, scores: Array, split: Split, run: Run) -> dict[str, float | None]:
    predicted, scores = _widened(predicted, split), _widened(scores, split, are_scores=True)
    if scores.shape != split.y_test.shape or not np.isfinite(scores).all():
        shape = (len(split.y_test), split.y_weak.shape[1])
        raise ValueError(f"The scores must be finite, and of shape {shape}.")
    evaluation = Evaluation(split.y_test, predicted, scores)
    values = dict.fromkeys(MEASURES, math.nan)
    for name in MEASURES:
        # Ranking measures have no value when no label has both classes among the test rows.
        with suppress(*([] if name in SET_MEASURES else [ValueError])):
            values[name] = float(evaluation.measure(name))
    for name, function in run.own_measures.items():
        try:
            values[name] = float(function(split.y_test.copy(), predicted.copy(), scores.copy()))
        except Exception as error:
            raise ValueError(
                f"Your measure {name} gave no number for (y_true, y_pred, y_score): {error!r}"
            ) from error
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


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
