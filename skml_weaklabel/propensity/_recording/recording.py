"""How the training labels were recorded, and what that implies for each unknown cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from ..._labels.known import Labels
from .._cells import Cells
from .._odds import if_unknown, if_unseen
from .._scoring.learner import Scores
from .._training import Training
from .stated import Stated
from .story import Story

# Rows that are taken as complete keep this trace of a score, so that their cells stay in order.
_TRACE = 1e-3
# Rows that look complete may still lack their likeliest tags. These get a probability by the first
# shift, squared to keep the total small, and of at most the second, which is too low to add one.
_DOUBT, _MOST_IF_COMPLETE = -1, 0.2


@dataclass(frozen=True)
class Recording:
    """Its arrays have a row for each training row, and a column for each of ``cells``."""

    training: Training
    #: Out-of-sample probabilities of a recorded positive, from the features alone.
    scores: Scores
    #: The same, given the row's other cells and its marker columns too.
    by_context: Array
    story: Story
    stated: Stated
    #: The columns that explain how much of each row was recorded.
    markers: list[str | int]
    seed: int
    #: For each row, what turns the log odds of being recorded into those of being missing.
    shifts: Array
    #: Each row's probability of having true tags, though nobody tagged it.
    skipped: Array

    @property
    def labels(self) -> Labels:
        """The labels as they were given."""
        return self.training.labels

    @property
    def positives_only(self) -> bool:
        return self.training.known.positives_only

    @property
    def cells(self) -> Cells:
        return self.scores.cells

    @cached_property
    def positive(self) -> Array:
        return self.cells.take(self.labels.positives) > 0

    @cached_property
    def unknown(self) -> Array:
        is_known = self.cells.take(self.labels.positives + self.labels.negatives) > 0
        return ~(is_known | self.labels.is_complete)

    @cached_property
    def open_rows(self) -> Array:
        """A mask of the rows that may have lost tags: under a cap, only those that reach it."""
        counts = self.training.known.counts
        if self.story.cap is not None:
            return counts == self.story.cap
        return (counts > 0) | (self.stated.untagged is None)

    @cached_property
    def chances(self) -> Array:
        """Each cell's probability of being relevant if it is unknown, given no sample."""
        lost = if_unknown(self.by_context, self.shifts[:, None], self.positives_only)
        lost *= np.maximum(self.story.belief * self.open_rows, _TRACE)[:, None]
        rows = np.flatnonzero(self.skipped)
        lost[rows] += self.skipped[rows, None] * (self.if_skipped(rows, slice(None)) - lost[rows])
        if self.stated.n_missing is not None or not self.positives_only:
            return lost
        doubted = _MOST_IF_COMPLETE * if_unknown(self.by_context, _DOUBT, positives_only=True) ** 2
        return np.maximum(lost, doubted * self.open_rows[:, None])

    def if_skipped(self, rows: Array, places: Array | slice) -> Array:
        """Return the probability that some cells are relevant, if their rows have true tags."""
        chances, kept = self.scores.if_labelled[rows, places], self.story.kept
        lost = self.story.belief * (1 - kept) / kept
        return if_unseen(chances, np.log(max(lost, 1e-6)), positives_only=True)

    @cached_property
    def missing_per_recorded(self) -> float:
        """The expected number of missing positives for each recorded one."""
        training, sample = self.training, self.training.sample
        n_recorded = self.labels.counts[sample].sum()
        if self.stated.n_missing is not None:
            return float(self.stated.n_missing / n_recorded)
        is_reported = self.cells.take(training.known.positives) > 0
        missing = np.where(is_reported, 1, self.chances) * self.unknown
        return float(missing[sample].sum() / max(self.positive[sample].sum(), 1))

    @property
    def has_gaps(self) -> bool:
        """Whether tags are more likely missing than not."""
        return self.story.belief > 0.5 or self.stated.untagged == "skipped"

    @property
    def unexplained_share(self) -> float:
        """The share of the rows that have no tag, and are not expected to lack one either."""
        if not self.positives_only or self.labels.is_complete:
            return 0.0
        expected = self.chances.sum(axis=1)
        has_none = (1 - np.minimum(expected, self.story.belief)) * (self.training.known.counts == 0)
        return float(has_none[self.training.sample].mean())
