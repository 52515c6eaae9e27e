"""The probability from which predicted tags keep a wanted precision on new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._core.arrays import Array, Sparse
from ..._core.messages import Message, Option, with_options
from ..._core.parameters import Rule, number
from ...metrics import Shares
from .trial import Trial

PRECISION = Rule("a share between 0 and 1, such as 0.9", number(0, 1, "()").accepts)
_N_CUTS = 40
# A one-sided bound of 95%.
_DEVIATIONS = 1.645
_CHECK_ROWS = Message(
    Option("suggest(aim='rows')", shell="suggest --aim rows"),
    with_options(", and train again with them as `answers=`."),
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
        recorded = _share(everywhere, everywhere.predicted, everywhere.recorded, cuts)
        measured, assured = recorded.values, recorded.bounds(_DEVIATIONS)[0]
        if checked is None:
            return cls(cuts, measured, assured, everywhere.against)

        on_record = checked.predicted.multiply(checked.recorded).tocsr()
        confirmed = _share(checked, on_record, checked.truth, cuts)
        found = _share(checked, checked.predicted - on_record, checked.truth, cuts)
        if_recorded, if_not = np.nan_to_num(confirmed.values, nan=1), np.nan_to_num(found.values)
        precision = measured * if_recorded + (1 - measured) * if_not
        # Each share may be too high, and the three shortfalls add up as squares.
        shortfalls = [
            (measured - assured) * (if_recorded - if_not),
            measured * (if_recorded - np.nan_to_num(confirmed.bounds(_DEVIATIONS)[0])),
            (1 - measured) * (if_not - np.nan_to_num(found.bounds(_DEVIATIONS)[0])),
        ]
        # A few checked rows must not take away what the recorded tags show by themselves.
        bound = np.maximum(precision - np.linalg.norm(shortfalls, axis=0), assured * if_recorded)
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
        return with_options(
            "Even the surest tags are wrong too often. More tagged rows may help, or `embed=` "
            "for text."
        )


def _cuts(probabilities: Array) -> Array:
    """Return cuts that pass evenly growing numbers of tags, and more of them near the top."""
    if not len(probabilities):
        return probabilities
    ranked = np.sort(probabilities)[::-1]
    ranks = np.append(np.geomspace(1, len(ranked), _N_CUTS), np.linspace(1, len(ranked), _N_CUTS))
    return np.unique(ranked[np.rint(ranks).astype(int) - 1])


def _share(trial: Trial, predicted: Sparse, right: Sparse, cuts: Array) -> Shares:
    """Return, for each cut, the share of the predicted tags that pass it which are ``right``."""
    hits, trials = (_passing(own, cuts) for own in (predicted.multiply(right), predicted))
    return Shares.of(hits, trials, trial.weights, trial.groups)


def _passing(probabilities: Sparse, cuts: Array) -> Sparse:
    """Count, for each row and cut, the probabilities that reach the cut."""
    cells = probabilities.tocoo()
    n_reached = np.searchsorted(cuts, cells.data, "right")
    counts = Sparse((np.ones(cells.nnz), (cells.row, n_reached)), (cells.shape[0], len(cuts) + 1))
    return counts @ Sparse(np.tri(len(cuts) + 1, len(cuts), -1))
