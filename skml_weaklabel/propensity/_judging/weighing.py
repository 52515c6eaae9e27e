"""How far a judge's opinions count, as people's own words show.

Opinions move probability between the judged cells, and never add to its total. So they cannot
change how much is missing, and a judge that always says yes changes nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..._core.arrays import Array, Sparse
from .._logistic import fit_logistic, safe_logit
from .._recording.recording import Recording

# In log odds. A bare yes or no counts as this sure.
_SUREST = 5.0
# The prior spread of the slope, for a judge that knows anything, and the log odds that one does.
_SLOPE_SPREAD, _KNOWS_ANYTHING = 1.5, -1.0
# Unrecorded cells stand in badly for noes, so the slope that they give may be off by this much.
_BIAS_OF_RECORDED = 0.7
_LEAST_SLOPE = 0.05
_FREE = 1e-2


@dataclass(frozen=True)
class Opinions:
    """Model-labelled cells, each with its probability of yes, or NaN if the reply was unusable."""

    row: Array
    label: Array
    chance: Array

    def at(self, recording: Recording) -> tuple[Array, Array, Array]:
        """Return the rows and places of those among the scored cells, and their chances."""
        numbers = Sparse(
            (np.arange(1, len(self.row) + 1), (self.row, self.label)), recording.labels.shape
        )
        found = recording.cells.take(numbers)
        rows, places = np.nonzero(found)
        return rows, places, self.chance[found[rows, places] - 1]


class _Slope(NamedTuple):
    value: float
    variance: float
    #: The log of Bayes' factor against a judge that knows nothing.
    support: float


@dataclass(frozen=True)
class Weighing:
    recording: Recording
    opinions: Opinions
    #: A person's answers in the scored cells: 1, -1 or 0.
    said: Array

    @cached_property
    def slope(self) -> float:
        """The log odds that one standard deviation of the judge's opinions is worth."""
        recording, (cells, _) = self.recording, self._usable
        said, is_recorded = self.said[cells], recording.positive[cells]
        by_answers = self._slope_among(said != 0, said > 0)
        # Before any answer, the recorded tags are all that people have said.
        by_records = self._slope_among(said == 0, is_recorded)
        precisions = 1 / by_answers.variance, 1 / (by_records.variance + _BIAS_OF_RECORDED**2)
        value = np.average([by_answers.value, by_records.value], weights=precisions)
        believed = value * expit(_KNOWS_ANYTHING + by_answers.support + by_records.support)
        return float(believed) if believed > _LEAST_SLOPE else 0.0

    def applied(self, relevance: Array, is_measured: bool, new_labels: Array) -> Array:
        """Return the scored cells' probabilities after the opinions.

        Unless a sample has measured them, they may be far too high, and a yes would make a tag of
        any. The judged cells then only trade the probabilities that they have.
        """
        (rows, places), says = self._usable
        is_open = self.recording.unknown[rows, places] & (self.said[rows, places] == 0)
        is_new = np.isin(self.recording.cells.labels_at(rows, places), new_labels)
        after = relevance.copy()
        # What is guessed of a new label must not go to the others.
        for group in (is_open & is_new, is_open & ~is_new):
            if self.slope and group.any():
                cells = rows[group], places[group]
                moved = _moved(relevance[cells], self.slope * says[group])
                traded = np.sort(relevance[cells])[moved.argsort().argsort()]
                after[cells] = moved if is_measured else traded
        return after

    @cached_property
    def _usable(self) -> tuple[tuple[Array, Array], Array]:
        """The judged cells, and the standardised log odds of their opinions."""
        rows, places, chances = self.opinions.at(self.recording)
        is_kept = ~np.isnan(chances) & (self.recording.training.weights[rows] > 0)
        says = safe_logit(chances[is_kept]).clip(-_SUREST, _SUREST)
        if len(says):
            says = (says - says.mean()) / max(says.std(), 1e-3)
        return (rows[is_kept], places[is_kept]), says

    def _slope_among(self, is_used: Array, is_yes: Array) -> _Slope:
        """Regress on the opinions, beside our own scores, so that only what they add counts.

        A logistic slope holds even for cells chosen by their outcome (Prentice and Pyke, 1979).
        """
        cells, says = self._usable
        outcome = is_yes[is_used]
        if outcome.all() or not outcome.any():
            return _Slope(0.0, 1e6, 0.0)
        own = safe_logit(self.recording.by_context[cells][is_used])
        is_recorded = self.recording.positive[cells][is_used] & (self.said[cells][is_used] != 0)
        design = np.column_stack([np.ones(len(own)), own - own.mean(), is_recorded, says[is_used]])
        # Copies of a row were judged once.
        weights = self.recording.training.distinct_weights[cells[0][is_used]].clip(max=1)
        penalty, zeros = np.array([_FREE, 1.0, _FREE, _SLOPE_SPREAD**-2]), np.zeros(len(own))

        def fitted(width: int) -> tuple[Array, float]:
            found = fit_logistic(design[:, :width], outcome, weights, zeros, penalty[:width])
            margins = design[:, :width] @ found
            fit = weights @ (outcome * margins - np.logaddexp(0, margins))
            return found, fit - penalty[:width] @ found**2 / 2

        (_, without), (found, with_judge) = fitted(3), fitted(4)
        chances = expit(design @ found)
        curvature = design.T * (weights * chances * (1 - chances)) @ design + np.diag(penalty)
        variance = np.linalg.inv(curvature)[-1, -1]
        return _Slope(
            found[-1], variance, with_judge - without + np.log(variance * penalty[-1]) / 2
        )


def _moved(chances: Array, shifts: Array) -> Array:
    """Shift some log odds, less what the shifts of cells this likely would be anyway."""
    margins = safe_logit(chances)
    ones, shifted = np.ones(len(chances)), margins + shifts
    design = np.column_stack([ones, margins - margins.mean()])
    return expit(shifted + design @ fit_logistic(design, chances, ones, shifted, _FREE))
