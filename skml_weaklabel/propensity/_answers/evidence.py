"""What each kind of answer says about the cells that have none.

A sampled answer speaks for all cells. An asked one speaks for the cells that rank beside it, and
only as far as those were asked too. A volunteered one speaks for no other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..._core.arrays import Array
from .correction import Correction
from .prior import Prior
from .ranks import all_ranks, some_ranks

# Asked answers have half their say at a rank of this many times their number.
_REACH = 3
# An asked cell's neighbours: this many on each side, and this share of its rank besides.
_FEWEST_NEIGHBOURS, _NEIGHBOURS_PER_RANK = 5, 0.25
# So many questions about one label count by its own ranking, if they cover that so much better.
_FEWEST_OF_A_LABEL, _CLEARLY_BETTER = 10, 1.5


@dataclass(frozen=True)
class Lessons:
    """Learns about either the recorded cells or the unknown ones, as ``prior`` says.

    Every array has an entry for each of ``prior.clues.cells``, but a result is only for those of
    them that are ``chosen``, if any are.
    """

    prior: Prior
    is_yes: Array
    is_sampled: Array
    is_asked: Array

    @cached_property
    def by_sample(self) -> Array:
        """Each cell's probability of being relevant, as the sampled answers correct it."""
        return self.prior.corrected(self._sample_fits[0])

    @cached_property
    def share_without_slips(self) -> float:
        """How much of what the sample's yeses imply is left if some of them look like slips."""
        likeliest, literal = self._sample_fits
        if np.allclose(likeliest.coefficients, literal.coefficients, atol=1e-3):
            return 1.0
        return min(self.by_sample.sum() / self.prior.corrected(literal).sum(), 1.0)

    def learned(self, chosen: Array | None = None) -> Array:
        """Return the cells' probabilities after all the answers, with no total imposed."""
        relevance = self.by_sample if self.is_sampled.any() else expit(self.prior.offsets)
        return self.with_asked(relevance, chosen)

    def with_asked(self, relevance: Array, chosen: Array | None = None) -> Array:
        """Correct some probabilities near the top of the ranking, where the questions were."""
        wanted = relevance if chosen is None else relevance[chosen]
        asked = np.flatnonzero(self.is_asked)
        if not len(asked):
            return wanted
        # Whichever model asked, a question counts by its place in our own ranking of mistakes.
        keys = relevance if self.prior.clues.of_recorded else -relevance
        covered, say = _best_reach(keys, self.prior.clues.labels, asked, chosen)
        used = np.flatnonzero(self.is_sampled | self.is_asked)
        weights = np.ones(len(used))
        weights[self.is_asked[used]] = covered
        correction, _ = self.prior.fit(used, self.is_yes[used], weights)
        return say * self.prior.corrected(correction, chosen) + (1 - say) * wanted

    @cached_property
    def _sample_fits(self) -> tuple[Correction, Correction]:
        used = np.flatnonzero(self.is_sampled)
        return self.prior.fit(used, self.is_yes[used], np.ones(len(used)))


def _best_reach(
    keys: Array, labels: Array, asked: Array, chosen: Array | None
) -> tuple[Array, Array]:
    """Someone who goes through one tag covers the top of that tag's ranking, if not that of all."""
    covered, say = _reach(keys, asked, chosen)
    for label in np.flatnonzero(np.bincount(labels[asked]) >= _FEWEST_OF_A_LABEL):
        own, is_own = np.flatnonzero(labels == label), labels[asked] == label
        own_covered, own_say = _reach(keys[own], own.searchsorted(asked[is_own]), None)
        if own_covered.sum() < _CLEARLY_BETTER * covered[is_own].sum():
            continue
        covered[is_own] = np.maximum(covered[is_own], own_covered)
        places = own if chosen is None else np.flatnonzero(labels[chosen] == label)
        own_say = own_say if chosen is None else own_say[own.searchsorted(chosen[places])]
        say[places] = np.maximum(say[places], own_say)
    return covered, say


def _reach(keys: Array, asked: Array, chosen: Array | None) -> tuple[Array, Array]:
    """Return how far each asked cell speaks for others, and the say of all in the chosen cells."""
    if chosen is None:
        ranks = all_ranks(keys)
        asked_ranks = ranks[asked]
    else:
        ranks, asked_ranks = np.split(some_ranks(keys, np.append(chosen, asked)), [len(chosen)])
    # Gaps among the questions may be cells that the asker knew to pass over.
    covered = _asked_nearby(asked_ranks, len(keys))
    whole_say = np.average(covered, weights=covered) ** 3
    return covered, whole_say / (1 + (ranks / _REACH / covered.sum()) ** 2)


def _asked_nearby(ranks: Array, n_cells: int) -> Array:
    """Return, for the rank of each asked cell, the share of the cells around it that were asked."""
    reach = _FEWEST_NEIGHBOURS + (_NEIGHBOURS_PER_RANK * ranks).astype(int)
    first, end = np.maximum(ranks - reach, 0), np.minimum(ranks + reach + 1, n_cells)
    in_order = np.sort(ranks)
    return (np.searchsorted(in_order, end) - np.searchsorted(in_order, first)) / (end - first)
