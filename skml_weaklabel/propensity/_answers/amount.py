"""How much is missing: the model's guess, until a sample knows better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from .._odds import if_unknown, solve_shift
from .evidence import Lessons
from .measure import Measure


@dataclass(frozen=True)
class Amount:
    """Joins what the design measures with what the sample teaches about the unknown cells."""

    measure: Measure
    lessons: Lessons
    #: A mask of the unknown cells that have no answer.
    is_open: Array

    @cached_property
    def n_missing(self) -> float:
        """The number of missing tags, without what a person's slips seem to have added."""
        measure, lessons, recording = self.measure, self.lessons, self.measure.recording
        guess = max(recording.missing_per_recorded * measure.n_recorded, measure.n_found)
        if (estimate := measure.sample.estimate) is None or measure.bounds is None:
            return guess
        by_design, share = estimate.total[-1], lessons.share_without_slips
        n_unseen = lessons.by_sample @ self._open_weights / recording.share_on_list
        by_model = measure.n_found + n_unseen / share
        # The design alone is noisy, and the corrected model falls short. Their mean replaces the
        # guess as far as the sample has more or fewer yeses than that expects.
        n_yes = lessons.is_yes[lessons.is_sampled].sum()
        is_sampled = np.zeros_like(recording.unknown)
        is_sampled[recording.unknown] = lessons.is_sampled
        due = recording.chances[is_sampled].sum()
        say = _beyond_chance(n_yes - due, max(n_yes, due) + 1)
        expected = guess + say * ((by_design + by_model) / 2 - guess)
        # A large sample has the last word. One that found little understates its own variance.
        gap = by_design - expected
        doubt = estimate.doubt + estimate.step[-1] * max(-gap, 0)
        total = np.clip(expected + gap * _beyond_chance(gap, doubt), *measure.bounds)
        return float(measure.n_found + (total - measure.n_found) * share)

    @property
    def rate(self) -> float:
        return self._as_rate(self.n_missing)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The rate's 95% interval, or None without a sample. Slips only widen it."""
        if (bounds := self.measure.bounds) is None:
            return None
        return self._as_rate(bounds[0] * self.lessons.share_without_slips), self._as_rate(bounds[1])

    def shared_out(self, chosen: Array | slice = slice(None)) -> Array:
        """Return the unknown cells' probabilities, of which the open ones add up to the amount."""
        recording = self.measure.recording
        if self.measure.bounds is None:
            return recording.chances[recording.unknown][chosen]
        total = (self.n_missing - self.measure.n_found) * recording.share_on_list
        relevance, weights = self.lessons.by_sample, self._open_weights
        shift = solve_shift(if_unknown, relevance, total, positives_only=False, weights=weights)
        return if_unknown(relevance[chosen], shift, positives_only=False)

    @cached_property
    def _open_weights(self) -> Array:
        """For each unknown cell, its row's weight, or 0 if it has an answer."""
        recording = self.measure.recording
        per_row = np.count_nonzero(recording.unknown, axis=1)
        weights = recording.training.weights.astype(float).repeat(per_row)
        weights[~self.is_open[recording.unknown]] = 0
        return weights

    def _as_rate(self, n_missing: float) -> float:
        return float(n_missing / (n_missing + self.measure.n_recorded))


def _beyond_chance(gap: float, variance: float) -> float:
    """Return the share of a gap that its variance does not explain, as James and Stein do."""
    return max(1 - variance / (gap**2 + 1e-12), 0)
