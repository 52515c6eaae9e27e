"""What is known of each cell before any answer, and so is worked out once for all answers.

People record the obvious tags nearly always and the others seldom, and some labels more readily
than others. Positives alone cannot show this, so each such tendency is a clue with a prior of its
own, which only answers can move.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from .._cells import cell_blocks
from .._logistic import safe_logit
from .._odds import if_unknown
from .._recording.recording import Recording

# Levels of obviousness, as quantiles. An answer at one level says only so much about the others.
_LEVELS = np.array([0.03, 0.2, 0.5, 0.8, 0.95, 0.995])
#: The prior standard deviation of each clue's coefficient, in log odds.
SPREADS = {
    "how obvious": 0.4,
    "owed to the other tags": 0.4,
    "how common the label is": 0.25,
    "the row mentions the tag": 0.7,
    "the row is like the tag": 0.4,
    **{f"as obvious as {level:.1%} of the tags": 0.6 for level in _LEVELS},
    "all cells": 1.2,
    "how many tags the row has": 0.5,
    "the row has no tag": 0.7,
    "the row looks tagged": 0.2,
    "the row is not at the cap": 1.0,
}
# The estimate from positives alone is only a floor, so the answers start from at least this.
_LOWEST_SHIFT = -1.0
_UNDER_THE_CAP = -1.0
# The log odds that a recorded tag of ordinary obviousness is right, and their rise with it.
_TRUST, _TRUST_SLOPE = 2.2, 0.7


@dataclass(frozen=True)
class Clues:
    """Describes either the recorded cells or the unknown ones, in the order of their mask."""

    recording: Recording
    of_recorded: bool

    @property
    def cells(self) -> Array:
        """A mask of those cells."""
        return self.recording.positive if self.of_recorded else self.recording.unknown

    @cached_property
    def rows(self) -> Array:
        return self._of_cells(np.arange(len(self.cells), dtype=np.int32)[:, None])

    @cached_property
    def labels(self) -> Array:
        return self._of_cells(self.recording.cells.labels)

    @cached_property
    def offsets(self) -> Array:
        """The log odds that each is relevant."""
        recording = self.recording
        if self.of_recorded:
            odds = self._by_blocks(lambda rows: safe_logit(recording.plausible(rows)))
            return _TRUST + _TRUST_SLOPE * (odds - self._landmarks[2])
        shifts = np.maximum(recording.shifts, _LOWEST_SHIFT)[:, None]
        factors = np.exp(_UNDER_THE_CAP * ~recording.open_rows)[:, None]

        def of_rows(rows: slice) -> Array:
            lost = if_unknown(recording.plausible(rows), shifts[rows], recording.positives_only)
            return _tempered(np.maximum(lost * factors[rows], recording.chances[rows]))

        return self._by_blocks(of_rows)

    @cached_property
    def if_skipped(self) -> tuple[Array, Array]:
        """The cells of the rows that may have been skipped, and their probabilities if so."""
        recording = self.recording
        is_untagged = (recording.labels.counts == 0) & recording.positives_only
        rows = np.flatnonzero(is_untagged)
        of_rows, places = np.nonzero(self.cells[rows])
        return np.flatnonzero(is_untagged[self.rows]), recording.if_skipped(rows[of_rows], places)

    def columns(self, chosen: Array) -> Array:
        """Return a column for each of ``SPREADS``, near 0 for a typical cell."""
        obvious, marks = self._obvious[chosen], self._landmarks
        columns = [
            (obvious - marks[2]) / 2,
            self._owed[chosen],
            self._commonness[self.labels[chosen]],
            *(own[chosen] for own in self._meaning),
            *(np.interp(obvious, marks, peak) for peak in np.eye(len(marks))),
            self._of_rows[self.rows[chosen]],
        ]
        return np.column_stack(columns)

    def weighed(self, chosen: Array | slice, coefficients: Array) -> Array:
        """Return ``columns(chosen) @ coefficients``, without a column for each clue."""
        obvious, marks = self._obvious[chosen], self._landmarks
        parts = np.split(coefficients, [3, 5, 5 + len(marks)])
        (slope, owed, common), of_meaning, peaks, of_rows = parts
        total = np.interp(obvious, marks, peaks)
        total += slope / 2 * (obvious - marks[2])
        total += owed * self._owed[chosen]
        total += (common * self._commonness).take(self.labels[chosen])
        if self.recording.scores.evidence is not None:
            total += of_meaning @ self._meaning[:, chosen]
        # Only the rows at hand are weighed, since a call may be for one block of very many.
        rows = self.rows[chosen]
        first, last = rows.min(), rows.max()
        total += (self._of_rows[first : last + 1] @ of_rows).take(rows - first)
        return total

    def _of_cells(self, values: Array) -> Array:
        return np.broadcast_to(values, self.cells.shape)[self.cells]

    def _by_blocks(self, of_rows: Callable[[slice], Array]) -> Array:
        """Collect the cells' values a few rows at a time, so that no step makes a large array."""
        found, start = np.empty(len(self.rows)), 0
        for rows in cell_blocks(self.cells.shape):
            values = of_rows(rows)[self.cells[rows]]
            found[start : start + len(values)] = values
            start += len(values)
        return found

    @cached_property
    def _obvious(self) -> Array:
        return self._obviousness(self.recording.by_context)

    @cached_property
    def _owed(self) -> Array:
        owed = self._obvious - self._obviousness(self.recording.scores.recorded)
        return owed.clip(-3, 3, out=owed)

    @cached_property
    def _meaning(self) -> Array:
        """The evidence by mentions and by likeness, less that of a typical cell."""
        if (evidence := self.recording.scores.evidence) is None or not len(self.rows):
            return np.broadcast_to(0.0, (2, len(self.rows)))
        found, mass = evidence[:, self.cells], self.recording.by_context[self.cells] + 1e-12
        return found - np.average(found, axis=1, weights=mass)[:, None].astype(np.float32)

    def _obviousness(self, chances: Array) -> Array:
        lowest, highest = self._landmarks[0] - 3, self._landmarks[-1] + 1
        return self._by_blocks(lambda rows: safe_logit(chances[rows]).clip(lowest, highest))

    @cached_property
    def _of_rows(self) -> Array:
        """The clues that all cells of a row share."""
        recording, counts = self.recording, self.recording.labels.counts
        by_row = safe_logit(recording.scores.by_row).clip(-4, 4)
        columns = [
            np.ones(len(counts)),
            np.log1p(counts) - np.log1p(counts.mean()),
            counts == 0,
            by_row - by_row.mean(),
            ~recording.open_rows,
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


def _tempered(chances: Array) -> Array:
    """Return log odds that trust little past even: an obvious tag may be absent for a reason."""
    odds = safe_logit(chances).clip(max=8)
    return np.minimum(odds, odds / 4)
