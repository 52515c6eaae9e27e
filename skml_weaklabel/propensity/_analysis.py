"""One fit of the whole method, from which the recoverer and the classifier take their parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix
from .._core.labels import KnownLabels
from .._core.parallel import one_blas_thread
from .._core.parameters import NONE, POSITIVE, instance_with, integer, number
from ._context import with_context
from ._decide import if_unknown, if_unseen, solve_shift
from ._missing import (
    check_stated_cap,
    detect_cap,
    open_cells,
    recorded_share,
    stated_missing,
    warn_if_negatives_are_scarce,
)
from ._score import Learner, fit_learner

PROPENSITY_RULES = {
    "estimator": NONE | instance_with("fit", "predict"),
    "missing_rate": NONE | number(0, 1, "[)"),
    "cardinality": NONE | POSITIVE,
    "max_labels": NONE | integer(1),
}
# Rows under a cap are complete; this trace of a score keeps their cells in order.
_UNDER_THE_CAP = 1e-3
_shared_fits: ContextVar[dict[str, tuple[Learner, Array, Array]] | None] = ContextVar(
    "fits", default=None
)


@dataclass(frozen=True)
class Analysis:
    known: KnownLabels
    learner: Learner
    #: Out-of-sample probabilities of a recorded positive, from the features alone.
    by_features: Array
    #: The same, given the row's other cells too.
    by_context: Array
    cap: int | None
    #: The expected number of relevant cells among the unknown ones.
    n_missing: float

    @property
    def n_relevant(self) -> float:
        return int(self.known.relevant.sum()) + self.n_missing

    def describe_on(self, estimator: Any) -> None:
        estimator.missing_rate_ = self.n_missing / self.n_relevant
        estimator.cardinality_ = self.n_relevant / self.known.shape[0]
        estimator.cap_ = self.cap

    def posterior(self) -> Array:
        """Return each training cell's probability of being relevant, given all that is known."""
        is_open = open_cells(self.known, self.cap)
        cells = self.by_context[is_open]
        shift = solve_shift(if_unknown, cells, self.n_missing, self.known.positives_only)
        posterior = if_unknown(self.by_context, shift, self.known.positives_only)
        posterior[~is_open] *= _UNDER_THE_CAP
        return np.where(self.known.unknown, posterior, self.known.relevant)

    def shift_for_new_rows(self) -> float:
        return solve_shift(if_unseen, self.by_features, self.n_relevant, self.known.positives_only)


@contextmanager
def shared_learner() -> Iterator[None]:
    """Let successive fits in this block, on the same data and seed, train the learner once."""
    token = _shared_fits.set({})
    try:
        yield
    finally:
        _shared_fits.reset(token)


def analyse(settings: Any, X: Matrix, known: KnownLabels) -> Analysis:
    """Fit with the parameters of ``settings``, which is either public estimator."""
    n_missing = stated_missing(settings.missing_rate, settings.cardinality, known)
    seed = check_random_state(settings.random_state).randint(2**31)
    rng = np.random.default_rng(seed + 1)
    check_stated_cap(settings.max_labels, known, n_missing)
    with one_blas_thread():
        learner, by_features, by_row = _learn(settings, X, known, seed)
        cap = settings.max_labels
        if cap is None and known.positives_only:
            cap = detect_cap(known.relevant, by_row)
        if n_missing is not None and n_missing > open_cells(known, cap).sum():
            cap = None
        by_context = by_features if cap == 1 else with_context(by_features, known, bool(cap), rng)
    if n_missing is None and known.positives_only:
        share = recorded_share(known.relevant, by_features, by_context, cap)
        n_missing = min(known.relevant.sum() * (1 / share - 1), open_cells(known, cap).sum())
    elif n_missing is None:
        warn_if_negatives_are_scarce(known)
        n_missing = by_context[known.unknown].sum()
    return Analysis(known, learner, by_features, by_context, cap, float(n_missing))


def _learn(settings: Any, X: Matrix, known: KnownLabels, seed: int) -> tuple[Learner, Array, Array]:
    shared = _shared_fits.get()
    fits = {} if shared is None else shared
    key = "" if shared is None else joblib.hash((X, known, settings.estimator, seed))
    if key not in fits:
        fits.clear()
        rng, verbose = np.random.default_rng(seed), bool(settings.verbose)
        fits[key] = fit_learner(X, known, settings.estimator, rng, settings.n_jobs, verbose)
    return fits[key]
