"""How much is missing, by the design of a sample alone.

Every estimate here holds whatever the model believes. The model's guesses serve only as control
variates, which narrow the interval if they are good and cannot bias it if they are not.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, stats

from ..._core.arrays import Array, Sparse
from ..._labels.answers import BLANK, PRESUMED, SAMPLED, WHOLE_ROW, Answers

_CONFIDENCE = 0.95
# The ridge on the control variates, in rows. It keeps a small sample from trusting them.
_CONTROL_PENALTY = 10
# This share of a sample's chances is spread evenly, so that it also finds what the model cannot.
_EVEN_SHARE = 0.15


@dataclass(frozen=True)
class Estimate:
    """Numbers of missing tags. Each array has an entry for every label, and a last for all."""

    total: Array
    variance: Array
    #: What one more find in the sample would have added.
    step: Array
    n_draws: int

    @property
    def doubt(self) -> float:
        """The variance of the whole, which is not taken as 0 because nothing was found."""
        return float(self.variance[-1] + self.step[-1] ** 2)

    def interval(self, found: Array) -> tuple[Array, Array]:
        """Return the gamma interval of Fay and Feuer (1997), widened for few draws as by Student.

        ``found`` holds the missing tags that answers have shown, which are certain.
        """
        tail = stats.norm.sf(stats.t.isf((1 - _CONFIDENCE) / 2, max(self.n_draws - 1, 2)))
        unseen = np.maximum(self.total - found, 0)
        low = _gamma_quantile(tail, unseen, self.variance)
        high = _gamma_quantile(1 - tail, unseen + self.step, self.variance + self.step**2)
        return found + np.minimum(low, unseen), found + high

    def pooled_with(self, other: "Estimate") -> "Estimate":
        own = (other.doubt + 1e-9) / (self.doubt + other.doubt + 2e-9)
        return Estimate(
            own * self.total + (1 - own) * other.total,
            own**2 * self.variance + (1 - own) ** 2 * other.variance,
            np.maximum(own * self.step, (1 - own) * other.step),
            self.n_draws + other.n_draws,
        )


@dataclass(frozen=True)
class Sample:
    """The sampled rows and cells among some answers."""

    answers: Answers
    #: For each missing tag that an answer has shown, the weight of its row.
    found: Sparse
    #: For each row, some numbers that may tell how many tags it lacks.
    controls: Array

    @cached_property
    def rows(self) -> Array:
        """The rows that were drawn and checked."""
        lines = self._first_lines(self.answers.label == WHOLE_ROW)
        return self.answers.row[lines[self._is_drawn[lines]]]

    @cached_property
    def cell_lines(self) -> Array:
        """The lines of the single cells that were drawn and answered."""
        lines = self._first_lines(self.answers.label != WHOLE_ROW)
        return lines[self._is_drawn[lines] & (self.answers.weight[lines] > 0)]

    @cached_property
    def estimate(self) -> Estimate | None:
        by_rows = self.by_rows
        by_cells = self._by_cells() if len(self.cell_lines) else None
        return by_rows.pooled_with(by_cells) if by_rows and by_cells else by_rows or by_cells

    @cached_property
    def bounds(self) -> tuple[Array, Array] | None:
        """The 95% interval of each label's number of missing tags, and last of their sum."""
        if self.estimate is None:
            return None
        found = np.ravel(self.found.sum(axis=0))
        return self.estimate.interval(np.append(found, found.sum()))

    @cached_property
    def by_rows(self) -> Estimate | None:
        if not len(self.rows):
            return None
        lines = self._first_lines(self.answers.label == WHOLE_ROW)
        checked, is_drawn = self.answers.row[lines], self._is_drawn[lines]
        weights = _row_weights(is_drawn, self.answers.shape[0])
        counts = _with_sums(self._as_if_all_were_shown(checked, is_drawn))
        estimate = _weighted(counts[is_drawn], weights[is_drawn])
        total = counts.T @ weights
        slopes, residuals = _regress(
            counts[is_drawn, -1].toarray()[:, 0],
            self.controls[self.rows],
            self.controls.std(axis=0),
        )
        total[-1] += slopes @ (self.controls.sum(axis=0) - weights @ self.controls[checked])
        variance = estimate.variance.copy()
        variance[-1] = _inflation(weights[is_drawn]) @ residuals**2
        step = estimate.step * np.where(estimate.total > 0, 1, np.append(self._rows_per_showing, 1))
        return Estimate(total, variance, step, len(self.rows))

    @property
    def unshown_labels(self) -> Array:
        """The labels that did not yet exist when any of the sampled rows was checked."""
        return np.flatnonzero(self._rows_per_showing > len(self.rows))

    def _as_if_all_were_shown(self, rows: Array, is_drawn: Array) -> Sparse:
        """Return what some rows found. Sampled ones that saw a new label stand for the others."""
        found = self.found[rows]
        drawn = Sparse(found.multiply(is_drawn[:, None]))
        seen = drawn - drawn.multiply(self.answers.withdrawn[rows])
        return Sparse(found - drawn + seen.multiply(self._rows_per_showing))

    @cached_property
    def _rows_per_showing(self) -> Array:
        """For each label, the sampled rows over those of them that were checked when it existed."""
        n_shown = len(self.rows) - self.answers.withdrawn[self.rows].getnnz(axis=0)
        return len(self.rows) / np.maximum(n_shown, 1e-6)

    def _by_cells(self) -> Estimate:
        """Average the draws. Each stands for its own chance, and for what earlier rounds found."""
        answers, drawn = self.answers, self.cell_lines
        lines = self._first_lines(answers.label != WHOLE_ROW)
        cells = (np.arange(len(lines)), answers.label[lines])
        is_missing = np.ravel(self.found[answers.row[lines], answers.label[lines]])
        counts = _with_sums(Sparse((is_missing, cells), (len(lines), answers.shape[1])))
        is_drawn = np.isin(lines, drawn)
        estimate = _weighted(
            counts[is_drawn], answers.weight[drawn] * answers.shape[0] / len(drawn)
        )
        later = len(drawn) - np.searchsorted(answers.round[drawn], answers.round[lines], "right")
        total = estimate.total + counts.T @ (later / len(drawn))
        return Estimate(total, estimate.variance, estimate.step, len(drawn))

    @cached_property
    def _is_drawn(self) -> Array:
        return np.isin(self.answers.chosen, [SAMPLED, PRESUMED])

    def _first_lines(self, among: Array) -> Array:
        """Return the first answer to each row or cell, in the order in which they were asked."""
        answers = self.answers
        lines = np.flatnonzero(among & (answers.verdict != BLANK))
        lines = lines[np.argsort(answers.round[lines], kind="stable")]
        return lines[np.sort(np.unique(answers.units[lines], return_index=True)[1])]


def sampling_shares(chances: Array) -> Array:
    """Share one draw out among some cells, by what an answer to each would tell."""
    roots = np.sqrt(chances + 1e-12)
    return (1 - _EVEN_SHARE) * roots / max(roots.sum(), 1e-12) + _EVEN_SHARE / max(len(roots), 1)


def _row_weights(is_drawn: Array, n_rows: int) -> Array:
    """Return how many rows each checked one stands for, given the order of checking.

    A row is drawn from those still unchecked, so each draw estimates the total: the earlier rows,
    plus itself times the number left. These are averaged as by Farquhar, Gal and Rainforth (2021),
    which gives all rows of a plain sample the same weight.
    """
    if len(is_drawn) == n_rows:
        return np.ones(n_rows)
    left = n_rows - np.arange(len(is_drawn), dtype=float)
    shares = is_drawn / (left * (left - 1))
    shares /= shares.sum()
    return shares * left + 1 - shares.cumsum()


def _weighted(counts: Sparse, weights: Array) -> Estimate:
    """Estimate from the draws' counts, when each draw stands for so many rows or cells."""
    squares, others, inflation = counts.power(2), np.maximum(weights - 1, 0), _inflation(weights)
    unseen = counts.T @ others
    spread = squares.T @ inflation - (counts.T @ np.sqrt(inflation)) ** 2 / len(weights)
    # A further find would be like those so far, or else a single tag in a typical draw.
    step = (squares.T @ others**2 + others.mean() ** 2) / (unseen + others.mean() + 1e-12)
    return Estimate(counts.T @ weights, np.maximum(spread, 0), step, len(weights))


def _inflation(weights: Array) -> Array:
    """Return what each draw's squared deviation adds to the variance."""
    return np.maximum(weights * (weights - 1), 0) * len(weights) / max(len(weights) - 1, 1)


def _regress(counts: Array, controls: Array, spreads: Array) -> tuple[Array, Array]:
    """Return the controls' slopes, and each row's residual as if the fit had not seen it.

    ``spreads`` are the controls' standard deviations over all rows.
    """
    # Scaled by a sample in which it hardly varies, a control would get a wild slope for all rows.
    spreads = np.maximum(spreads, controls.std(axis=0) + 1e-9)
    standard = (controls - controls.mean(axis=0)) / spreads
    penalty = _CONTROL_PENALTY * np.eye(controls.shape[1])
    solver = np.linalg.solve(standard.T @ standard + penalty, standard.T)
    slopes = solver @ counts
    leverage = np.einsum("ij,ji->i", standard, solver)
    return slopes / spreads, (counts - counts.mean() - standard @ slopes) / (1 - leverage)


def _with_sums(counts: Sparse) -> Sparse:
    return sparse.hstack([counts, Sparse(counts.sum(axis=1))], "csr", dtype=float)


def _gamma_quantile(level: float, mean: Array, variance: Array) -> Array:
    scale = np.maximum(variance, 1e-12) / np.maximum(mean, 1e-12)
    return np.where(mean > 1e-9, stats.gamma.ppf(level, np.maximum(mean, 1e-9) / scale) * scale, 0)
