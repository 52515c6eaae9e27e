"""What each kind of answer says about the cells that have none.

A sampled answer speaks for all cells. An asked one speaks for the cells that rank beside it, and
only as far as those were asked too. A volunteered one speaks for no other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..._core.arrays import Array
from ..._core.parallel import row_blocks
from .._odds import if_unknown, solve_shift
from .correction import Correction, Evidence, fit_correction
from .prior import SPREADS, Prior

# Asked answers have half their say at a rank of this many times their number.
_REACH = 3
# An asked cell's neighbours: this many on each side, and this share of its rank besides.
_FEWEST_NEIGHBOURS, _NEIGHBOURS_PER_RANK = 5, 0.25


@dataclass(frozen=True)
class Lessons:
    """Learns about either the recorded cells or the unknown ones, as ``prior`` says.

    Every array, given or returned, has an entry for each of ``prior.cells``.
    """

    prior: Prior
    is_yes: Array
    is_sampled: Array
    is_asked: Array

    @cached_property
    def by_sample(self) -> Array:
        """Each cell's probability of being relevant, as the sampled answers correct it."""
        return self._relevance(self._sample_fits[0])

    @cached_property
    def share_without_slips(self) -> float:
        """How much of what the sample's yeses imply is left if some of them look like slips."""
        likeliest, literal = self._sample_fits
        if np.allclose(likeliest.coefficients, literal.coefficients, atol=1e-3):
            return 1.0
        return min(self.by_sample.sum() / self._relevance(literal).sum(), 1.0)

    def learned(self) -> Array:
        """Return each cell's probability after all the answers, with no total imposed."""
        return self.with_asked(
            self.by_sample if self.is_sampled.any() else expit(self.prior.offsets)
        )

    def with_asked(self, relevance: Array) -> Array:
        """Correct some probabilities near the top of the ranking, where the questions were."""
        if not self.is_asked.any():
            return relevance
        # Whichever model asked, a question counts by its place in our own ranking of mistakes.
        order = np.argsort(relevance if self.prior.of_recorded else -relevance, kind="stable")
        ranks = np.argsort(order)
        weights = self.is_sampled.astype(float)
        weights[self.is_asked] = _asked_nearby(ranks[self.is_asked], len(ranks))
        # Gaps among the questions may be cells that the asker knew to pass over.
        covered = weights[self.is_asked]
        say = np.average(covered, weights=covered) ** 3 / (
            1 + (ranks / _REACH / covered.sum()) ** 2
        )
        return say * self._relevance(self._fit(weights)[0]) + (1 - say) * relevance

    @cached_property
    def _sample_fits(self) -> tuple[Correction, Correction]:
        return self._fit(self.is_sampled.astype(float))

    def _fit(self, weights: Array) -> tuple[Correction, Correction]:
        used = np.flatnonzero(weights)
        evidence = Evidence(*self.prior.describe(used), self.is_yes[used], weights[used])
        spreads = np.array(list(SPREADS.values()))
        return fit_correction(evidence, spreads, self.prior.recording.cells.n_labels)

    def _relevance(self, correction: Correction) -> Array:
        found = np.empty(len(self.is_yes))
        for block in row_blocks(len(found), 2**16):
            found[block] = correction.relevance(*self.prior.describe(block))
        return found


def with_total(relevance: Array, weights: Array, total: float) -> Array:
    """Shift the log odds of all cells, so that their weighted sum is ``total``."""
    shift = solve_shift(if_unknown, relevance, total, positives_only=False, weights=weights)
    return if_unknown(relevance, shift, positives_only=False)


def _asked_nearby(ranks: Array, n_cells: int) -> Array:
    """Return, for the rank of each asked cell, the share of the cells around it that were asked."""
    reach = _FEWEST_NEIGHBOURS + (_NEIGHBOURS_PER_RANK * ranks).astype(int)
    first, end = np.maximum(ranks - reach, 0), np.minimum(ranks + reach + 1, n_cells)
    in_order = np.sort(ranks)
    return (np.searchsorted(in_order, end) - np.searchsorted(in_order, first)) / (end - first)
