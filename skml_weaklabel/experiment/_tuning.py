"""Choosing a method's parameters on the weak labels of a split's training rows."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from .._core.arrays import take_rows
from .._core.parameters import Cache
from .._core.process import seeded_globals
from .._estimators.thresholds import ENOUGH_POSITIVES
from .._foreign.adapter import Adapter
from .._foreign.nested import is_model
from ..model_selection import WeakLabelKFold, weak_criterion, weak_score
from ._answers import shares_the_learner
from ._choices import Grid
from ._fitting import fitted, output_of, recovered_by
from ._grids import with_values
from ._protocol import Split
from ._settings import fingerprint

_FOLDS = 3
_OF_THE_BASE = "classifier__"


class Candidate(NamedTuple):
    method: Any
    base: Any
    #: The values that were set, as they are stored.
    values: dict[str, Any]


def best_candidate(
    method: Any, base: Any, grids: tuple[Grid, Grid], split: Split, measure: str | None
) -> Candidate:
    """Try each of the method's values with each of the base's. The first wins a tie."""
    own, of_base = (list(ParameterGrid(grid)) for grid in grids)
    methods = [with_values(method, values) for values in own]
    bases = [with_values(base, values) for values in of_base]
    best = 0
    if len(methods) * len(bases) > 1:
        measure = measure or weak_criterion(split.y_weak, split.encoding)
        # Warnings would be about other rows and values than those of the result.
        with warnings.catch_warnings(action="ignore"), seeded_globals(split.seed):
            scores = [list(_scores(methods, bases, fold, measure)) for fold in _folds(split)]
        scores = [fold for fold in scores if not np.isnan(fold).any()]
        if not scores:
            raise ValueError(f"The training rows have too few labels to tune for {measure}.")
        best = int(np.argmax(np.mean(scores, axis=0)))
    first, second = list(product(range(len(methods)), range(len(bases))))[best]
    values = own[first] | {_OF_THE_BASE + name: value for name, value in of_base[second].items()}
    return Candidate(methods[first], bases[second], _storable(values))


def _folds(split: Split) -> Iterator[Split]:
    """Yield splits of the training rows, in which the weak labels stand in for the truth."""
    observed, n_held_out = split.observed, 0
    splitter = WeakLabelKFold(_FOLDS, random_state=split.seed)
    for rest, held in splitter.split(observed, observed):
        table = split.table_train
        yield replace(
            split,
            X_train=take_rows(split.X_train, rest),
            X_test=take_rows(split.X_train, held),
            y_weak=split.y_weak[rest],
            y_train=observed[rest],
            y_test=split.y_weak[held],
            table_train=None if table is None else table.iloc[rest],
            table_test=None if table is None else table.iloc[held],
        )
        n_held_out += observed[held].sum()
        if n_held_out >= ENOUGH_POSITIVES:
            return


def _scores(methods: list[Any], bases: list[Any], fold: Split, measure: str) -> Iterator[float]:
    cache: Cache = {}
    for method in methods:
        arguments = {"cache": cache} if shares_the_learner(method) else {}
        recovery = recovered_by(method, fold, arguments)
        for base in bases:
            output = output_of(fitted(method, base, recovery, fold, arguments), fold)
            yield weak_score(measure, fold.y_test, fold.encoding, *output, y_train=fold.y_weak)


def chosen_by_own_search(recoverer: Any, model: Any, has_base: bool) -> dict[str, Any]:
    """Return the ``best_params_`` of any search among these fitted models, or inside them."""
    inside = _best_parameters(model.model if isinstance(model, Adapter) else model, set())
    prefix = _OF_THE_BASE if has_base else ""
    return _best_parameters(recoverer, set()) | {prefix + name: v for name, v in inside.items()}


def _best_parameters(model: Any, seen: set[int]) -> dict[str, Any]:
    if isinstance(model, list):
        # Such as a search for each label.
        each = [_best_parameters(member, seen) for member in model if is_model(member)]
        return {name: [own.get(name) for own in each] for name in {n: 0 for o in each for n in o}}
    if id(model) in seen or not (hasattr(model, "fit") or hasattr(model, "fit_recover")):
        return {}
    seen.add(id(model))
    if isinstance(getattr(model, "best_params_", None), dict):
        return _storable(model.best_params_)
    state = getattr(model, "__dict__", {})
    parts = model.steps if isinstance(model, Pipeline) else state.items()
    return {
        f"{attribute.strip('_')}__{name}": value
        for attribute, part in parts
        for name, value in _best_parameters(part, seen).items()
    }


def _storable(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values as JSON can hold them."""

    def storable(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        is_finite = isinstance(value, float) and math.isfinite(value)
        return value if is_finite or isinstance(value, str | int | None) else fingerprint(value)

    return {name: storable(value) for name, value in values.items()}
