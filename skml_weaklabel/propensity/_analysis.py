"""One fit of the whole method, from which the recoverer and the classifier take their parts."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix
from .._core.parallel import one_blas_thread
from .._core.parameters import NONE, POSITIVE, Rule, instance_with, integer, number
from .._labels.known import Labels
from ._cells import Cells
from ._context import with_context
from ._decide import if_unknown, solve_shift
from ._missing import (
    as_positives_only,
    check_stated_cap,
    detect_cap,
    is_tag_forced,
    n_open_cells,
    recorded_share,
    required_labels,
    stated_missing,
    tagged_share,
    with_both_classes,
)
from ._score import Learner, Scores, calibrate, fit_learner
from ._training import Training

PROPENSITY_RULES = {
    "estimator": NONE | instance_with("fit", "predict"),
    "missing_rate": NONE | Rule("a share in [0, 1), such as 0.3", number(0, 1, "[)").accepts),
    "cardinality": NONE | POSITIVE,
    "max_labels": NONE | integer(1),
}
# Rows under a cap are complete; this trace of a score keeps their cells in order.
_UNDER_THE_CAP = 1e-3
# Rows count as skipped only if fewer of the surest ones are tagged than this, and they seem to
# lack so many times the labels that losing single labels would take from them.
_SURELY_TAGGED = 0.85
_BEYOND_CHANCE = 1.3
_shared_fits: ContextVar[dict[str, tuple[Learner, Scores]] | None] = ContextVar(
    "fits", default=None
)


@dataclass(frozen=True)
class Analysis:
    """Its arrays have a row for each training row, and a column for each of ``cells``."""

    training: Training
    #: None if the user brought the probabilities.
    learner: Learner | None
    #: Out-of-sample probabilities of a recorded positive, from the features alone.
    scores: Scores
    #: The same, given the row's other cells too.
    by_context: Array
    cap: int | None
    #: The expected number of missing positives for each recorded one.
    missing_per_recorded: float
    #: The known negatives of ``y``, even if they were too few to learn from.
    negatives: Matrix
    seed: int
    #: Below 1 if whole rows were skipped: the share of those with labels that got any.
    tagged_share: float = 1.0

    @property
    def known(self) -> Labels:
        return self.training.known

    @property
    def cells(self) -> Cells:
        return self.scores.cells

    @cached_property
    def positive(self) -> Array:
        return self.cells.take(self.known.positives) > 0

    @cached_property
    def unknown(self) -> Array:
        is_known = self.cells.take(self.known.positives + self.negatives) > 0
        return ~(is_known | self.known.is_complete)

    @cached_property
    def open_rows(self) -> Array:
        """A mask of the rows that may lack labels: under a cap, only those that reach it."""
        if self.cap is None:
            return np.ones(len(self.by_context), dtype=bool)
        return self.known.counts == self.cap

    @cached_property
    def skipped(self) -> Array:
        """Each row's probability of having labels though none was recorded."""
        by_row, share = self.scores.by_row, self.tagged_share
        odds = by_row / np.maximum(1 - by_row, 1e-9)
        return (self.known.counts == 0) * np.minimum(odds * (1 - share) / share, 1)

    @cached_property
    def shift(self) -> float:
        """What the log odds of the open cells need, for their sum to be the number missing."""
        sample, is_open = self.training.sample, self.unknown & self.open_rows[:, None]
        n_missing = self.missing_per_recorded * self.positive[sample].sum()
        if self.tagged_share < 1:
            is_open &= (self.known.counts > 0)[:, None]
            n_missing -= self.n_in_skipped_rows
        cells = self.by_context[sample][is_open[sample]]
        return solve_shift(if_unknown, cells, n_missing, self.known.positives_only)

    @property
    def n_in_skipped_rows(self) -> float:
        return float(
            (self.skipped * self.scores.if_labelled.sum(axis=1))[self.training.sample].sum()
        )

    def in_skipped_rows(self, relevance: Array, rows: Any, places: Any) -> Array:
        """Replace the probabilities of those cells that lie in rows which may have been skipped."""
        if self.tagged_share == 1:
            return relevance
        own = self.skipped[rows] * self.scores.if_labelled[rows, places]
        return np.where(self.known.counts[rows] == 0, own, relevance)

    def posterior(self) -> Array:
        """Return each training cell's probability of being relevant, given ``y`` alone."""
        posterior = if_unknown(self.by_context, self.shift, self.known.positives_only)
        posterior[~self.open_rows] *= _UNDER_THE_CAP
        rows, places = np.arange(len(posterior))[:, None], np.arange(self.cells.width)
        posterior = self.in_skipped_rows(posterior, rows, places)
        return np.where(self.unknown, posterior, self.positive)


@contextmanager
def shared_learner() -> Iterator[None]:
    """Let successive fits in this block, on the same data and seed, train the learner once."""
    token = _shared_fits.set({})
    try:
        yield
    finally:
        _shared_fits.reset(token)


def analyse(settings: Any, training: Training, probabilities: Matrix = None) -> Analysis:
    """Fit with the parameters of ``settings``, which is either public estimator."""
    negatives = training.known.negatives
    given = as_positives_only(training.known)
    training = replace(training, known=with_both_classes(given))
    sample, known = training.sample, training.known
    sampled = given[sample]
    n_missing = stated_missing(settings.missing_rate, settings.cardinality, sampled)
    check_stated_cap(settings.max_labels, sampled, n_missing)
    seed = check_random_state(settings.random_state).randint(2**31)
    with one_blas_thread():
        if probabilities is None:
            learner, scores = _learn(settings, training, seed)
        else:
            learner, scores = None, calibrate(training, probabilities, np.random.default_rng(seed))
        cap, cells = settings.max_labels, scores.cells
        if cap is None and known.positives_only:
            cap = detect_cap(sampled, scores.by_row[sample])
        if n_missing is not None and n_missing > n_open_cells(sampled, cap):
            cap = None
        by_features = by_context = scores.recorded
        if cap != 1:
            related = training.groups if training.originals is None else training.originals
            rows = (training.weights, related, np.random.default_rng(seed + 1))
            by_context = with_context(by_features, cells, known, bool(cap), *rows)

    analysis = Analysis(training, learner, scores, by_context, cap, 0.0, negatives, seed)
    is_stated = n_missing is not None
    if n_missing is None:
        n_missing = _estimate_missing(analysis)
    analysis = replace(analysis, missing_per_recorded=float(n_missing / sampled.positives.nnz))
    if not known.positives_only:
        return analysis
    if cap is None and is_tag_forced(sampled, by_features[sample]):
        # The other tags then tell mostly of the tagger's habits, and little of what is missing.
        analysis = replace(analysis, by_context=by_features)
    return _with_skipped_rows(analysis, is_stated)


def _estimate_missing(analysis: Analysis) -> float:
    sample, cap = analysis.training.sample, analysis.cap
    known, by_context = analysis.known[sample], analysis.by_context[sample]
    if not analysis.unknown[sample].any():
        return 0
    if not known.positives_only:
        return by_context[analysis.unknown[sample]].sum()
    by_features, positive = analysis.scores.recorded[sample], analysis.positive[sample]
    if cap is None and (is_required := required_labels(known)).any():
        # They are never left out, and would make every other label look complete too.
        is_free = ~is_required[analysis.cells.of_rows(sample).labels]
        by_features, by_context = by_features * is_free, by_context * is_free
        known = known.of_labels(~is_required)
        positive = positive & is_free
    share = recorded_share(known, positive, by_features, by_context, cap)
    return min(known.positives.nnz * (1 / share - 1), n_open_cells(known, cap))


def _with_skipped_rows(analysis: Analysis, is_stated: bool) -> Analysis:
    """Take the rows without a label as skipped, if labels lost one by one cannot explain them."""
    sample, counts = analysis.training.sample, analysis.known.counts
    share = tagged_share(analysis.known[sample], analysis.scores.by_row[sample])
    if share > _SURELY_TAGGED or analysis.known.is_complete:
        return analysis
    with_skips = replace(analysis, tagged_share=share)
    explained = analysis.posterior()[sample][counts[sample] == 0].sum()
    in_skipped, n_recorded = with_skips.n_in_skipped_rows, analysis.positive[sample].sum()
    if in_skipped <= _BEYOND_CHANCE * explained:
        return analysis
    if is_stated:
        return with_skips if in_skipped <= analysis.missing_per_recorded * n_recorded else analysis
    more = float((in_skipped - explained) / n_recorded)
    return replace(with_skips, missing_per_recorded=analysis.missing_per_recorded + more)


def _learn(settings: Any, training: Training, seed: int) -> tuple[Learner, Scores]:
    shared = _shared_fits.get()
    fits, key = {} if shared is None else shared, ""
    if shared is not None:
        known, rows = training.known, (training.weights, training.groups)
        features = (training.X, training.is_piece, training.is_date)
        key = joblib.hash(
            (features, known.positives, known.negatives, rows, settings.estimator, seed)
        )
    if key not in fits:
        fits.clear()
        rng, verbose = np.random.default_rng(seed), bool(settings.verbose)
        fits[key] = fit_learner(training, settings.estimator, rng, settings.n_jobs, verbose)
    return fits[key]
