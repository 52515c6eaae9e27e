"""One fit of the whole method, from which the recoverer and the classifier take their parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix
from .._core.parallel import one_blas_thread
from .._core.parameters import NONE, POSITIVE, instance_with, integer, number
from .._core.sparse_labels import SparseLabels
from ._cells import Cells
from ._context import with_context
from ._decide import if_unknown, if_unseen, solve_shift
from ._missing import (
    check_stated_cap,
    detect_cap,
    n_open_cells,
    recorded_share,
    stated_missing,
    warn_if_negatives_are_scarce,
)
from ._score import Learner, Scores, fit_learner
from ._training import Training

PROPENSITY_RULES = {
    "estimator": NONE | instance_with("fit", "predict"),
    "missing_rate": NONE | number(0, 1, "[)"),
    "cardinality": NONE | POSITIVE,
    "max_labels": NONE | integer(1),
}
# Rows under a cap are complete; this trace of a score keeps their cells in order.
_UNDER_THE_CAP = 1e-3
_shared_fits: ContextVar[dict[str, tuple[Learner, Scores]] | None] = ContextVar(
    "fits", default=None
)


@dataclass(frozen=True)
class Analysis:
    """Its arrays have a row for each training row, and a column for each of ``cells``."""

    training: Training
    learner: Learner
    #: Out-of-sample probabilities of a recorded positive, from the features alone.
    scores: Scores
    #: The same, given the row's other cells too.
    by_context: Array
    cap: int | None
    #: The expected number of missing positives for each recorded one.
    missing_per_recorded: float

    @property
    def known(self) -> SparseLabels:
        return self.training.known

    @property
    def cells(self) -> Cells:
        return self.scores.cells

    @cached_property
    def positive(self) -> Array:
        return self.cells.take(self.known.relevant) > 0

    @cached_property
    def unknown(self) -> Array:
        return _unknown(self.known, self.cells)

    def describe_on(self, estimator: Any) -> None:
        per_recorded = 1 + self.missing_per_recorded
        estimator.missing_rate_ = self.missing_per_recorded / per_recorded
        estimator.cardinality_ = per_recorded * self.known.counts[self.training.sample].mean()
        estimator.cap_ = self.cap

    def posterior(self) -> Array:
        """Return each training cell's probability of being relevant, given all that is known."""
        sample, positives_only = self.training.sample, self.known.positives_only
        is_open = self.unknown
        if self.cap is not None:
            is_open = is_open & (self.known.counts == self.cap)[:, None]
        n_missing = self.missing_per_recorded * self.positive[sample].sum()
        shift = solve_shift(
            if_unknown, self.by_context[sample][is_open[sample]], n_missing, positives_only
        )
        posterior = if_unknown(self.by_context, shift, positives_only)
        posterior[~is_open] *= _UNDER_THE_CAP
        return np.where(self.unknown, posterior, self.positive)

    def with_recorded(self, values: Array) -> Matrix:
        """Return a (rows, labels) matrix of these values, with 1 in every recorded cell."""
        matrix = self.cells.spread(np.where(self.positive, 1.0, values))
        return matrix.maximum(self.known.relevant) if self.cells.is_shortlist else matrix

    def shift_for_new_rows(self) -> float:
        sample = self.training.sample
        n_relevant = (1 + self.missing_per_recorded) * self.positive[sample].sum()
        return solve_shift(
            if_unseen, self.scores.recorded[sample], n_relevant, self.known.positives_only
        )


@contextmanager
def shared_learner() -> Iterator[None]:
    """Let successive fits in this block, on the same data and seed, train the learner once."""
    token = _shared_fits.set({})
    try:
        yield
    finally:
        _shared_fits.reset(token)


def analyse(settings: Any, training: Training) -> Analysis:
    """Fit with the parameters of ``settings``, which is either public estimator."""
    sample, known = training.sample, training.known
    sampled = known[sample]
    n_missing = stated_missing(settings.missing_rate, settings.cardinality, sampled)
    check_stated_cap(settings.max_labels, sampled, n_missing)
    seed = check_random_state(settings.random_state).randint(2**31)
    with one_blas_thread():
        learner, scores = _learn(settings, training, seed)
        cap, cells = settings.max_labels, scores.cells
        if cap is None and known.positives_only:
            cap = detect_cap(sampled, scores.by_row[sample])
        if n_missing is not None and n_missing > n_open_cells(sampled, cap):
            cap = None
        by_features = by_context = scores.recorded
        if cap != 1:
            rows = (training.weights, training.groups, np.random.default_rng(seed + 1))
            by_context = with_context(by_features, cells, known, bool(cap), *rows)

    n_recorded = sampled.relevant.nnz
    if n_missing is None and not sampled.n_unknown:
        n_missing = 0
    elif n_missing is None and known.positives_only:
        positive = cells.take(known.relevant)[sample] > 0
        share = recorded_share(sampled, positive, by_features[sample], by_context[sample], cap)
        n_missing = min(n_recorded * (1 / share - 1), n_open_cells(sampled, cap))
    elif n_missing is None:
        warn_if_negatives_are_scarce(sampled)
        n_missing = (by_context * _unknown(known, cells))[sample].sum()
    return Analysis(training, learner, scores, by_context, cap, float(n_missing / n_recorded))


def _unknown(known: SparseLabels, cells: Cells) -> Array:
    is_known = cells.take(known.relevant + known.irrelevant) > 0
    return ~(is_known | known.is_complete)


def _learn(settings: Any, training: Training, seed: int) -> tuple[Learner, Scores]:
    shared = _shared_fits.get()
    fits, key = {} if shared is None else shared, ""
    if shared is not None:
        known, rows = training.known, (training.weights, training.groups, training.is_piece)
        key = joblib.hash(
            (training.X, known.relevant, known.irrelevant, rows, settings.estimator, seed)
        )
    if key not in fits:
        fits.clear()
        rng, verbose = np.random.default_rng(seed), bool(settings.verbose)
        fits[key] = fit_learner(training, settings.estimator, rng, settings.n_jobs, verbose)
    return fits[key]
