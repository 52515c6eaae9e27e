"""Measures of how each row's labels are ranked."""

from functools import cached_property

import numpy as np

from .._core.arrays import Array, MatrixLike
from .._core.parallel import row_blocks
from .._core.parameters import NONE, integer, one_of
from ._inputs import is_foreign, read_scores, read_truth, undefined_in


class Ranking:
    """Each row's known labels in order of score, sorted once for all the measures.

    Unknown labels sort last and never count. Most measures need only the relevant cells, which
    are kept as flat arrays in rank order.
    """

    def __init__(
        self,
        y_true: MatrixLike,
        y_score: MatrixLike,
        convention: str | None = None,
        empty_rows: str | None = None,
    ) -> None:
        (NONE | one_of("keep", "skip")).check("empty_rows", empty_rows)
        truth = read_truth(y_true, convention)
        scores, unknown = read_scores(y_score, truth), truth.unknown
        self.convention, self.empty_rows = convention, empty_rows
        self.scores = np.where(unknown, -np.inf, scores) if unknown.any() else scores
        self.relevant = truth.relevant
        self.n_relevant = truth.relevant.sum(axis=1)
        self.n_irrelevant = scores.shape[1] - self.n_relevant
        if unknown.any():
            self.n_irrelevant -= unknown.sum(axis=1)

    def one_error(self) -> float:
        if is_foreign(self.convention):
            last = self.scores.shape[1] - 1
            top = self.scores.argmax(axis=1)
            if self.convention == "mulan":
                top = last - self.scores[:, ::-1].argmax(axis=1)
            return self._mean(~self.relevant[np.arange(len(top)), top], "keep")
        on_top = self.scores == self.scores.max(axis=1, keepdims=True)
        return self._mean((on_top & ~self.relevant).sum(axis=1) / on_top.sum(axis=1), "skip")

    def coverage(self) -> float:
        if self.convention == "meka":
            raise undefined_in(self.convention, "Coverage")
        worst = np.zeros(len(self.scores))
        np.maximum.at(worst, self._rows, self._ranks - float(self.convention == "mulan"))
        return self._mean(worst, "keep")

    def ranking_loss(self) -> float:
        if self.convention == "meka":
            ends = self._tie_ends()
            if ((self._ranks - self._ahead)[ends - 1] > np.diff(ends, prepend=0)).any():
                raise undefined_in(self.convention, "Ranking loss with tied scores")
        pairs = np.maximum(self.n_relevant * self.n_irrelevant, 1)
        return self._mean(self._row_sums(self._ranks - self._hits) / pairs, "keep")

    def average_precision(self) -> float:
        values = self._row_sums(self._hits / self._ranks) / np.maximum(self.n_relevant, 1)
        values[self.n_relevant == 0] = 1
        return self._mean(values, "skip" if self.convention == "mulan" else "keep")

    def precision_at(self, k: int) -> float:
        integer(1).check("k", k)
        gains = self._gains(np.arange(self.scores.shape[1]) < k, "Precision at k")
        return self._mean(gains / np.clip(self.n_relevant + self.n_irrelevant, 1, k), "keep")

    def ndcg(self, k: int | None) -> float:
        (NONE | integer(1)).check("k", k)
        discounts = 1 / np.log2(np.arange(self.scores.shape[1]) + 2)
        discounts[k or len(discounts) :] = 0
        ideal = np.cumsum(discounts)[np.maximum(self.n_relevant - 1, 0)]
        return self._mean(self._gains(discounts, "nDCG") / ideal, "keep")

    @cached_property
    def _rows(self) -> Array:
        """The row of each relevant cell."""
        return np.repeat(np.arange(len(self.scores)), self.n_relevant)

    @cached_property
    def _ranks(self) -> Array:
        """Each relevant cell's rank. Tied labels all take their group's worst, but for Mulan."""
        if self.convention == "mulan":
            best_first = np.argsort(self.scores, axis=1, kind="stable")[:, ::-1]
            return np.nonzero(np.take_along_axis(self.relevant, best_first, axis=1))[1] + 1
        return self._count_rivals(np.less)

    @cached_property
    def _ahead(self) -> Array:
        """How many labels score strictly above each relevant cell."""
        return self._count_rivals(np.less_equal)

    @cached_property
    def _hits(self) -> Array:
        """How many relevant labels rank no worse than each relevant cell."""
        ends = self._tie_ends()
        row_starts = np.cumsum(self.n_relevant) - self.n_relevant
        return np.repeat(ends, np.diff(ends, prepend=0)) - row_starts[self._rows]

    def _tie_ends(self) -> Array:
        """Where each run of tied relevant cells ends in the flat arrays."""
        keys = self._rows * (self.scores.shape[1] + 1) + self._ranks
        return np.flatnonzero(np.diff(keys, append=-1)) + 1

    def _count_rivals(self, is_behind: np.ufunc) -> Array:
        """Count the labels not behind each relevant cell, in blocks that fit the cache."""
        blocks = row_blocks(len(self.scores), 2**17 // self.scores.shape[1])
        return np.concatenate(
            [_rivals(self.scores[rows], self.relevant[rows], is_behind) for rows in blocks]
        )

    def _gains(self, worth_of_rank: Array, measure: str) -> Array:
        """Sum what each row's relevant labels earn; tied ones share their ranks evenly."""
        if is_foreign(self.convention):
            raise undefined_in(self.convention, measure)
        ahead, ranks = self._ahead, self._ranks
        earned = np.concatenate([[0], np.cumsum(worth_of_rank)])
        return self._row_sums((earned[ranks] - earned[ahead]) / (ranks - ahead))

    def _row_sums(self, values: Array) -> Array:
        return np.bincount(self._rows, values, minlength=len(self.scores)).astype(float)

    def _mean(self, values: Array, default_for_empty_rows: str) -> float:
        counted = self.n_relevant > 0
        if (self.empty_rows or default_for_empty_rows) == "keep":
            counted |= self.n_irrelevant > 0
        if not counted.any():
            raise ValueError("No row of y_true has a relevant label, so there is nothing to rank.")
        return float(values[counted].mean())


def _rivals(scores: Array, relevant: Array, is_behind: np.ufunc) -> Array:
    """Bisect all the sorted rows at once; the counts come back ascending within each row."""
    width, cells = scores.shape[1], np.flatnonzero(relevant)
    ascending, own = np.sort(scores, axis=1).ravel(), scores.take(cells)
    rows = cells // width
    position, remaining = rows * width, width
    while remaining > 1:
        half = remaining // 2
        position += half * is_behind(ascending.take(position + half), own)
        remaining -= half
    counts = (rows + 1) * width - position - is_behind(ascending.take(position), own)
    offsets = rows * (width + 1)
    return np.sort(counts + offsets) - offsets


def one_error(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the share of rows whose best-scored known label is irrelevant.

    A tie at the top counts as the share of the tied labels that are wrong.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. Without it the convention decides; the
        default convention skips them in one-error and keeps them in the other measures.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    precision_at_k : The relevant share of a row's best few labels.

    Examples
    --------
    >>> from skml_weaklabel.metrics import one_error
    >>> one_error([[1, 0, 0, 0]], [[0.5, 0.5, 0.5, 0.5]])
    0.75
    """
    return Ranking(y_true, y_score, convention, empty_rows).one_error()


def coverage(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the mean over rows of the worst rank of a relevant label.

    Ranks start at 1, and tied labels all take their group's worst.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's starts ranks at 0, breaks ties, and needs complete truth. MEKA's is refused.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.

    Returns
    -------
    float
        At most the number of labels; lower is better.
    """
    return Ranking(y_true, y_score, convention, empty_rows).coverage()


def ranking_loss(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the mean share of a row's relevant-irrelevant pairs that are out of order.

    By default a tied pair is out of order.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth, and
        MEKA's refuses a relevant label that ties with an irrelevant one.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.

    Returns
    -------
    float
        From 0 to 1; lower is better.
    """
    return Ranking(y_true, y_score, convention, empty_rows).ranking_loss()


def ranking_average_precision(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the mean precision at the ranks of a row's relevant labels.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 1, but Mulan skips them.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    average_precision_score : Rank each label's rows instead.
    """
    return Ranking(y_true, y_score, convention, empty_rows).average_precision()


def precision_at_k(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int = 5,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the mean relevant share of a row's ``k`` best known labels.

    Tied labels share their places, and a row with fewer than ``k`` known labels uses them all.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    k : int, default=5
        The number of labels to take from each row.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's are refused, since their rules for this measure are not established.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.

    Returns
    -------
    float
        From 0 to 1; higher is better.
    """
    return Ranking(y_true, y_score, convention, empty_rows).precision_at(k)


def ndcg_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int | None = None,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
) -> float:
    """Return the mean normalised discounted gain of a row's ``k`` best known labels.

    Tied labels share their places.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant.
    k : int, optional
        The number of labels to take from each row. By default all of them.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's are refused, since their rules for this measure are not established.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.

    Returns
    -------
    float
        From 0 to 1; higher is better.
    """
    return Ranking(y_true, y_score, convention, empty_rows).ndcg(k)
