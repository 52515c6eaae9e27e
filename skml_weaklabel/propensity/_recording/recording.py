"""How the training labels were recorded, and what that implies for each unknown cell."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from ..._labels.known import Labels
from .._cells import Cells, by_blocks, cell_blocks
from .._odds import if_unknown, if_unseen, with_odds_times
from .._scoring.learner import Scores
from .._training import Training
from .stated import Stated
from .story import Story

# Rows that are taken as complete keep this trace of a score, so that their cells stay in order.
_TRACE = 1e-3
# No score is trusted further than this, and nor are the tags that a row has from its copy.
_SURE = 0.95
# Rows that look complete may still lack their likeliest tags. These get a probability by the first
# shift, squared to keep the total small, and of at most the second, which is too low to add one.
_DOUBT, _MOST_IF_COMPLETE = -1, 0.2
_SHARE_OF_MENTIONS = 0.5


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
    #: For each label, the factor on its odds now that volunteers have reported some of its tags.
    odds_left: Array | None = None
    #: The share of its true tags that each row shows, if the marker columns are what they seem.
    efforts: Array | None = None
    #: The columns that only count each row's recorded tags.
    counters: list[str | int] = field(default_factory=list)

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
        return self.cells.take(self.labels.positives > 0)

    @cached_property
    def unknown(self) -> Array:
        is_known = self.cells.take(self.labels.positives + self.labels.negatives > 0)
        return ~(is_known | self.labels.is_complete)

    @cached_property
    def unknown_mass(self) -> Array:
        """For each row, the sum of ``by_context`` over its unknown cells."""
        return np.einsum("ij,ij->i", self.by_context, self.unknown)

    @property
    def counted_rows(self) -> Array | slice:
        """The rows among which missing tags are shared out. A stated number is that of all rows."""
        return self.training.distinct if self.stated.n_missing is None else self.training.sample

    @cached_property
    def share_on_list(self) -> float:
        """The share of recorded tags in ``cells``. Missing ones are taken to lie there as often."""
        return max(self.positive.sum(), 1) / self.labels.positives.nnz

    @cached_property
    def open_rows(self) -> Array:
        """A mask of the rows that may have lost tags: under a cap, only those that reach it."""
        counts = self.training.known.counts
        if self.story.cap is not None:
            return counts == self.story.cap
        return (counts > 0) | (self.stated.untagged is None)

    def plausible(self, rows: slice) -> Array:
        """``by_context``, drawn up to half way to the scores as far as the story is doubted.

        If tags that look complete have gaps, people may have stopped at their first tag. A row's
        other tags then speak against a cell's being recorded, but not against its being relevant.
        And people skip a tag whose name the text already says, so such a mention counts again.
        """
        by_context, evidence = self.by_context[rows], self.scores.evidence
        found = by_context + (1 - self.story.belief) / 2 * (self.scores.recorded[rows] - by_context)
        if evidence is None:
            return found
        return with_odds_times(found, np.exp(_SHARE_OF_MENTIONS * evidence[0, rows]))

    @cached_property
    def chances(self) -> Array:
        """Each cell's probability of being relevant if it is unknown, given no sample."""
        if self.odds_left is None:
            return self._before_reports
        return with_odds_times(self._before_reports, self.odds_left[self.cells.labels])

    @cached_property
    def _before_reports(self) -> Array:
        shares = np.maximum(self.story.belief * self.open_rows, _TRACE)[:, None]

        def singly(rows: slice) -> Array:
            shifts = self.shifts[rows, None]
            return shares[rows] * if_unknown(self.by_context[rows], shifts, self.positives_only)

        lost = by_blocks(singly, self.by_context.shape)
        rows = np.flatnonzero(self.skipped)
        lost[rows] += self.skipped[rows, None] * (self.if_skipped(rows, slice(None)) - lost[rows])
        is_guessed = self.stated.n_missing is None and self.positives_only
        if is_guessed and self.stated.untagged is None:
            self._limit_untagged_rows(lost)
        lost[self.cells.take(self.training.known.positives > self.labels.positives)] = _SURE
        if is_guessed:
            most = _MOST_IF_COMPLETE * self.open_rows[:, None]
            for block in cell_blocks(lost.shape):
                doubted = if_unknown(self.plausible(block), _DOUBT, positives_only=True)
                np.maximum(lost[block], most[block] * doubted**2, out=lost[block])
        return lost

    def _limit_untagged_rows(self, lost: Array) -> None:
        """Let a row that shows no tag have no more true ones than a like row that shows some.

        Where labels exclude each other, such rows would else take all that is guessed to be lost.
        """
        is_untagged = self.training.known.counts == 0
        # A tagged row shows at least one tag, and so more of its tags than all rows do.
        tagged_share = 1 - is_untagged[self.training.sample].mean()
        true_per_shown = max(tagged_share / (self.story.kept * self.story.tagged), 1)
        most = true_per_shown * self.scores.if_labelled[is_untagged].sum(axis=1)
        expected = lost[is_untagged].sum(axis=1) + 1e-12
        lost[is_untagged] *= np.minimum(most / expected, 1)[:, None]

    def owed_to_markers(self, rows: Array, places: Array) -> Array:
        """Return the probability that some unknown cells are relevant, by ``efforts`` alone."""
        if self.efforts is None:
            return np.zeros(len(rows))
        relevant = np.minimum(self.scores.recorded[rows, places] / self.efforts.mean(), _SURE)
        return with_odds_times(relevant, 1 - self.efforts[rows]) * self.open_rows[rows]

    def if_skipped(self, rows: Array, places: Array | slice) -> Array:
        """Return the probability that some cells are relevant, if their rows have true tags."""
        chances, kept = self.scores.if_labelled[rows, places], self.story.kept
        lost = self.story.belief * (1 - kept) / kept
        return if_unseen(chances, np.log(max(lost, 1e-6)), positives_only=True)

    @cached_property
    def missing_per_recorded(self) -> float:
        """The expected number of missing positives for each recorded one."""
        sample = self.training.sample
        n_recorded = self.labels.counts[sample].sum()
        if self.stated.n_missing is not None:
            return float(self.stated.n_missing / n_recorded)
        missing = np.einsum("ij,ij->i", self._before_reports, self.unknown)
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
