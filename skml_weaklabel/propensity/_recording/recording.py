"""How the training labels were recorded, and what that implies for each unknown cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from ..._labels.known import Labels
from .._cells import Cells
from .._odds import if_unknown, solve_shift
from .._scoring.learner import Scores
from .._training import Training

# Rows under a cap are complete; this trace of a score keeps their cells in order.
_UNDER_THE_CAP = 1e-3


@dataclass(frozen=True)
class Recording:
    """Its arrays have a row for each training row, and a column for each of ``cells``."""

    training: Training
    #: Out-of-sample probabilities of a recorded positive, from the features alone.
    scores: Scores
    #: The same, given the row's other cells too.
    by_context: Array
    cap: int | None
    #: The expected number of missing positives for each recorded one.
    missing_per_recorded: float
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
        is_known = self.cells.take(self.known.positives + self.training.labels.negatives) > 0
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

    def in_skipped_rows(self, relevance: Array, rows: Array, places: Array) -> Array:
        """Replace the probabilities of those cells that lie in rows which may have been skipped."""
        if self.tagged_share == 1:
            return relevance
        own = self.skipped[rows] * self.scores.if_labelled[rows, places]
        return np.where(self.known.counts[rows] == 0, own, relevance)

    def relevance(self) -> Array:
        """Return each training cell's probability of being relevant, given ``y`` alone."""
        found = if_unknown(self.by_context, self.shift, self.known.positives_only)
        found[~self.open_rows] *= _UNDER_THE_CAP
        rows, places = np.arange(len(found))[:, None], np.arange(self.cells.width)
        found = self.in_skipped_rows(found, rows, places)
        return np.where(self.unknown, found, self.positive)
