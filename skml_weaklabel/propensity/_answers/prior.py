"""The prior: how likely a cell is to be relevant before any answer, and how that may be wrong.

People record the obvious tags nearly always and the others seldom, and some labels more readily
than others. Positives alone cannot show this, so each such tendency is a clue with a prior of its
own, which only answers can move.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from ..._core.arrays import Array
from .._logistic import safe_logit
from .._odds import if_unknown
from .._recording.recording import Recording

# Levels of obviousness, as quantiles. An answer at one level says only so much about the others.
_LEVELS = np.array([0.03, 0.2, 0.5, 0.8, 0.95, 0.995])
#: The prior standard deviation of each clue's coefficient, in log odds.
SPREADS = {
    "all cells": 1.2,
    "how obvious": 0.4,
    **{f"as obvious as {level:.1%} of the tags": 0.6 for level in _LEVELS},
    "owed to the other tags": 0.4,
    "how common the label is": 0.25,
    "how many tags the row has": 0.5,
    "the row has no tag": 0.7,
    "what it would gain if the row was skipped": 0.7,
    "the row looks tagged": 0.2,
    "the row is not at the cap": 1.0,
}
# The estimate from positives alone is only a floor, so the answers start from at least this.
_LOWEST_SHIFT = -1.0
_UNDER_THE_CAP = -1.0
# From the log odds that a row is tagged to those that an untagged one has tags: none to all do.
_SKIP_SHIFTS = np.arange(-8, 10)
# The log odds that a recorded tag of ordinary obviousness is right, and their rise with it.
_TRUST, _TRUST_SLOPE = 2.2, 0.7


@dataclass(frozen=True)
class Prior:
    """Describes either the recorded cells or the unknown ones, in the order of their mask."""

    recording: Recording
    of_recorded: bool
    #: Each untagged row's probability of having true tags, if sampled rows have shown that.
    skipped: Array | None = None

    @cached_property
    def cells(self) -> Array:
        """A mask of those cells."""
        return self.recording.positive if self.of_recorded else self.recording.unknown

    @cached_property
    def offsets(self) -> Array:
        """The log odds that each is relevant, before any answer."""
        recording, (rows, places) = self.recording, self._where
        chance = recording.plausible[rows, places]
        if self.of_recorded:
            return _TRUST + _TRUST_SLOPE * (safe_logit(chance) - self._landmarks[2])
        lost = if_unknown(
            chance, np.maximum(recording.shifts[rows], _LOWEST_SHIFT), recording.positives_only
        )
        lost *= np.exp(_UNDER_THE_CAP * ~recording.open_rows[rows])
        offsets = _tempered(np.maximum(lost, recording.chances[rows, places]))
        if self.skipped is not None:
            own = np.flatnonzero(recording.labels.counts[rows] == 0)
            chances = self.skipped[rows[own]] * recording.if_skipped(rows[own], places[own])
            offsets[own] = np.maximum(safe_logit(chances).clip(max=4), offsets[own])
        return offsets

    def describe(self, chosen: Array | slice) -> tuple[Array, Array, Array]:
        """Return all that a correction needs of some of the cells: clues, labels and offsets."""
        rows, places = (own[chosen] for own in self._where)
        labels, offsets = self.recording.cells.labels_at(rows, places), self.offsets[chosen]
        return self._clues(rows, places, labels, offsets), labels, offsets

    @cached_property
    def _where(self) -> tuple[Array, ...]:
        return np.nonzero(self.cells)

    def _clues(self, rows: Array, places: Array, labels: Array, offsets: Array) -> Array:
        """Return a column for each of ``SPREADS``, near 0 for a typical cell."""
        recording, marks = self.recording, self._landmarks
        obvious, by_features = (
            safe_logit(chances[rows, places]).clip(marks[0] - 3, marks[-1] + 1)
            for chances in (recording.by_context, recording.scores.recorded)
        )
        counts, by_row = recording.labels.counts, safe_logit(recording.scores.by_row).clip(-4, 4)
        is_untagged, if_skipped = counts[rows] == 0, np.zeros(len(rows))
        if recording.positives_only:
            skipped = recording.if_skipped(rows[is_untagged], places[is_untagged])
            if_skipped[is_untagged] = safe_logit(skipped).clip(max=4) - offsets[is_untagged]
        columns = [
            np.ones(len(rows)),
            (obvious - marks[2]) / 2,
            *(np.interp(obvious, marks, peak) for peak in np.eye(len(marks))),
            (obvious - by_features).clip(-3, 3),
            self._commonness[labels],
            np.log1p(counts[rows]) - np.log1p(counts.mean()),
            is_untagged,
            if_skipped,
            by_row[rows] - by_row.mean(),
            ~recording.open_rows[rows],
        ]
        return np.column_stack(columns)

    @cached_property
    def _commonness(self) -> Array:
        counts = self.recording.labels.positives.getnnz(axis=0)
        return np.log1p(counts) - np.average(np.log1p(counts), weights=counts)

    @cached_property
    def _landmarks(self) -> Array:
        """The log odds of being recorded at each of the levels."""
        chances = self.recording.by_context[self.cells]
        if not len(chances):
            return np.zeros(len(_LEVELS))
        chances = np.sort(chances[:: len(chances) // 200_000 + 1])
        # Unknown cells count as far as they are likely to hold a tag at all.
        mass = np.cumsum(np.ones(len(chances)) if self.of_recorded else chances)
        return safe_logit(chances[np.searchsorted(mass, mass[-1] * _LEVELS)])


def skipped_by_sample(recording: Recording, rows: Array, has_tags: Array) -> Array | None:
    """Return each row's probability of having tags though it shows none, by some sampled rows."""
    is_untagged = recording.labels.counts[rows] == 0
    if not is_untagged.any() or not recording.positives_only:
        return None
    chances = expit(safe_logit(recording.scores.by_row).clip(-6, 6)[:, None] + _SKIP_SHIFTS)
    sampled, has_tags = chances[rows[is_untagged]], has_tags[is_untagged, None]
    return chances @ softmax(np.log(np.where(has_tags, sampled, 1 - sampled) + 1e-12).sum(axis=0))


def _tempered(chances: Array) -> Array:
    """Return log odds that trust little past even: an obvious tag may be absent for a reason."""
    odds = safe_logit(chances).clip(max=8)
    return np.minimum(odds, odds / 4)
