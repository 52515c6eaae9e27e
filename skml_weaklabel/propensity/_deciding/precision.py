"""The probability from which predicted tags keep a wanted precision on new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ..._core.arrays import Array, Sparse
from ..._core.messages import SUGGEST_ROWS, Message, Option
from ..._core.parameters import Rule, number
from ...metrics import Shares
from .._logistic import fit_logistic
from .trial import Trial

PRECISION = Rule("a share between 0 and 1, such as 0.9", number(0, 1, "()").accepts)
_N_CUTS = 100
# How many standard errors are held back. The share of recorded tags is noisy from cut to cut, and
# the luckiest cut is picked. What checked rows teach is a smooth curve, which needs less.
_FOR_COUNTS, _FOR_CURVES = 2.0, 1.0
# Before any check: the log odds that a predicted tag is right, if it is recorded and if it is not.
_IF_RECORDED, _IF_NOT = 4.0, -1.0
# On a curve's height and slope.
_PENALTIES = np.array([0.1, 0.5])
_CHECK_ROWS = Message(
    SUGGEST_ROWS,
    ", and train again with them as ",
    Option("answers", "", shell="--answers"),
    ".",
)


@dataclass(frozen=True)
class PrecisionCurve:
    """What the evidence says of the predicted tags whose probability reaches each cut."""

    #: In rising order.
    cuts: Array
    #: Their precision, and a lower bound of it.
    measured: Array
    assured: Array
    against: str

    @classmethod
    def of(cls, everywhere: Trial, checked: Trial | None) -> Self:
        """All rows show how many predicted tags are recorded, and checked ones which are right."""
        cuts = _cuts(everywhere.predicted.data)
        hits = everywhere.predicted.multiply(everywhere.recorded)
        n_hits, n_trials = _passing(hits, cuts), _passing(everywhere.predicted, cuts)
        recorded = Shares.of(n_hits, n_trials, everywhere.weights, everywhere.groups)
        share, least = recorded.values, recorded.bounds(_FOR_COUNTS)[0]
        if checked is None or not len(cuts):
            return cls(cuts, share, least, everywhere.against)

        ranked = np.sort(everywhere.predicted.data)
        on_record, confirmed, off_record, found = (
            _Predicted.of(trial, is_recorded, ranked, cuts)
            for is_recorded in (True, False)
            for trial in (everywhere, checked)
        )
        if_recorded, doubt = _share_right(on_record, confirmed, _IF_RECORDED, len(cuts))
        if_not, other_doubt = _share_right(off_record, found, _IF_NOT, len(cuts))
        precision = share * if_recorded + (1 - share) * if_not
        # Each of the three shares may be too high, and their shortfalls add up as squares.
        shortfalls = [
            (share - least) * (if_recorded - if_not),
            share * _FOR_CURVES * doubt,
            (1 - share) * _FOR_CURVES * other_doubt,
        ]
        # A few checked rows must not take away what the recorded tags show by themselves.
        by_records = least * (confirmed.is_right.mean() if len(confirmed.is_right) else 1)
        bound = np.maximum(precision - np.linalg.norm(shortfalls, axis=0), by_records)
        return cls(cuts, precision, bound, checked.against)

    def cut_for(self, precision: float) -> float:
        """Return the lowest cut that keeps a precision, or say what would help."""
        PRECISION.check("precision", precision)
        enough = np.flatnonzero(self.assured >= precision)
        if len(enough):
            # The lowest of all lets every predicted tag pass.
            return float(self.cuts[enough[0]]) if enough[0] else 0.0
        most = np.floor(100 * self.assured.max(initial=0)) / 100
        fault = f"The evidence does not support a precision of {precision:g}. "
        if most:
            fault += f"The most that it supports is {most:g}. "
        raise ValueError(fault + self._advice(precision))

    def _advice(self, precision: float) -> str:
        if self.against == "recorded":
            return (
                "A right tag that nobody recorded has to count as wrong. If tags are missing, "
                "check about 100 rows from " + _CHECK_ROWS + " If none are, more tagged rows help."
            )
        if len(self.cuts) and self.measured[self.assured.argmax()] >= precision:
            return (
                "The surest tags may keep it, but too few were measured. Check more rows from "
                + _CHECK_ROWS
            )
        return Message(
            "Its surest tags were right less often than that. More tagged rows may help, or ",
            Option("embed", "", shell="--embed"),
            " for text.",
        )


def _cuts(probabilities: Array) -> Array:
    """Return cuts that pass evenly growing numbers of tags, and more of them near the top."""
    if not len(probabilities):
        return probabilities
    ranked = np.sort(probabilities)[::-1]
    ranks = np.append(np.geomspace(1, len(ranked), _N_CUTS), np.linspace(1, len(ranked), _N_CUTS))
    return np.unique(ranked[np.rint(ranks).astype(int) - 1])


@dataclass(frozen=True)
class _Predicted:
    """Some of a trial's predicted cells."""

    #: From -1 to 1: where each one's probability stands among those of all rows.
    rank: Array
    #: How many cuts it reaches.
    n_reached: Array
    is_right: Array
    weight: Array
    #: The same for the cells of a row, or of a group of rows.
    unit: Array

    @classmethod
    def of(cls, trial: Trial, is_recorded: bool, ranked: Array, cuts: Array) -> Self:
        on_record = trial.predicted.multiply(trial.recorded)
        cells = Sparse(on_record if is_recorded else trial.predicted - on_record).tocoo()
        is_right = np.ravel(trial.truth[cells.row, cells.col]) > 0 if cells.nnz else cells.data > 0
        return cls(
            2 * np.searchsorted(ranked, cells.data) / len(ranked) - 1,
            np.searchsorted(cuts, cells.data, "right"),
            is_right,
            trial.weights[cells.row],
            cells.row if trial.groups is None else trial.groups[cells.row],
        )

    @property
    def clues(self) -> Array:
        return np.column_stack([np.ones(len(self.rank)), self.rank])

    def means_by_cut(self, values: Array, n_cuts: int) -> Array:
        """Average a value of each cell over the cells that reach each cut, or give 0."""
        sums, weights = (
            np.bincount(self.n_reached, self.weight * own, n_cuts + 1)[:0:-1].cumsum()[::-1]
            for own in (values, 1)
        )
        return sums / np.maximum(weights, 1e-12)


def _share_right(
    cells: _Predicted, checked: _Predicted, prior: float, n_cuts: int
) -> tuple[Array, Array]:
    """Return, for each cut, the share of the cells that is right, and its standard error.

    Few checked cells reach a high cut, so a logistic curve through all of them tells.
    """
    clues, offset = checked.clues, np.full(len(checked.rank), prior)
    curve = fit_logistic(clues, checked.is_right, checked.weight, offset, _PENALTIES)
    fitted = expit(prior + clues @ curve)
    information = clues.T * (checked.weight * fitted * (1 - fitted)) @ clues + np.diag(_PENALTIES)
    if_independent = np.linalg.inv(information)
    errors = checked.weight * (checked.is_right - fitted)
    by_unit = np.array([np.bincount(checked.unit, errors * clue) for clue in clues.T])
    if_related = if_independent @ (by_unit @ by_unit.T + np.diag(_PENALTIES)) @ if_independent

    right = expit(prior + cells.clues @ curve)
    slopes = [cells.means_by_cut(right * (1 - right) * clue, n_cuts) for clue in cells.clues.T]
    variances = [np.einsum("ic,ij,jc->c", slopes, v, slopes) for v in (if_independent, if_related)]
    return cells.means_by_cut(right, n_cuts), np.sqrt(np.max(variances, axis=0))


def _passing(probabilities: Sparse, cuts: Array) -> Sparse:
    """Count, for each row and cut, the probabilities that reach the cut."""
    cells = probabilities.tocoo()
    n_reached = np.searchsorted(cuts, cells.data, "right")
    counts = Sparse((np.ones(cells.nnz), (cells.row, n_reached)), (cells.shape[0], len(cuts) + 1))
    return counts @ Sparse(np.tri(len(cuts) + 1, len(cuts), -1))
