"""The prior: a cell's clues, and what sampled rows have shown of the rows that have no tag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from ..._core.arrays import Array
from ..._core.parallel import row_blocks
from .._cells import CELLS_AT_ONCE
from .._logistic import quick_expit, safe_logit
from .._recording.recording import Recording
from .clues import SPREADS, Clues
from .correction import Correction, Evidence, fit_correction

# The spread of one more clue: what a cell would gain if its row was skipped.
_GAIN_SPREAD = 0.7
# From the log odds that a row is tagged to those that an untagged one has tags: none to all do.
_SKIP_SHIFTS = np.arange(-8, 10)


@dataclass(frozen=True)
class Prior:
    """How likely each of ``clues.cells`` is to be relevant, and how answers may correct that."""

    clues: Clues
    #: Each untagged row's probability of having true tags, if sampled rows have shown that.
    skipped: Array | None = None

    @cached_property
    def offsets(self) -> Array:
        """The log odds that each is relevant, before any correction."""
        if self.skipped is None:
            return self.clues.offsets
        offsets, (own, if_skipped) = self.clues.offsets.copy(), self.clues.if_skipped
        chances = self.skipped[self.clues.rows[own]] * if_skipped
        offsets[own] = np.maximum(safe_logit(chances).clip(max=4), offsets[own])
        return offsets

    def fit(self, chosen: Array, is_yes: Array, weights: Array) -> tuple[Correction, Correction]:
        """Return the likeliest correction by some cells' answers, and the literal one."""
        clues = self.clues
        columns = np.column_stack([clues.columns(chosen), self._gains[chosen]])
        evidence = Evidence(columns, clues.labels[chosen], self.offsets[chosen], is_yes, weights)
        spreads = np.array([*SPREADS.values(), _GAIN_SPREAD])
        return fit_correction(evidence, spreads, clues.recording.cells.n_labels)

    def corrected(self, correction: Correction, chosen: Array | None = None) -> Array:
        """Return the corrected probabilities of some cells, or of all."""
        found = np.empty(len(self.offsets if chosen is None else chosen))
        coefficients, of_gain = correction.coefficients[:-1], correction.coefficients[-1]
        for block in row_blocks(len(found), CELLS_AT_ONCE):
            cells = block if chosen is None else chosen[block]
            margins = self.clues.weighed(cells, coefficients)
            margins += self.offsets[cells]
            margins += of_gain * self._gains[cells]
            margins += correction.label_shifts.take(self.clues.labels[cells])
            found[block] = quick_expit(margins)
        return found

    @cached_property
    def _gains(self) -> Array:
        gains, (own, if_skipped) = np.zeros(len(self.offsets)), self.clues.if_skipped
        gains[own] = safe_logit(if_skipped).clip(max=4) - self.offsets[own]
        return gains


def skipped_by_sample(recording: Recording, rows: Array, has_tags: Array) -> Array | None:
    """Return each row's probability of having tags though it shows none, by some sampled rows."""
    is_untagged = recording.labels.counts[rows] == 0
    if not is_untagged.any() or not recording.positives_only:
        return None
    chances = expit(safe_logit(recording.scores.by_row).clip(-6, 6)[:, None] + _SKIP_SHIFTS)
    sampled, has_tags = chances[rows[is_untagged]], has_tags[is_untagged, None]
    return chances @ softmax(np.log(np.where(has_tags, sampled, 1 - sampled) + 1e-12).sum(axis=0))
