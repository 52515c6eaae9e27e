"""Where each row's relevant labels rank, which all the per-row measures share."""

from functools import cached_property

import numpy as np

from .._core.arrays import Array, MatrixLike, Sparse
from .._core.notices import warn
from .._core.parallel import row_blocks
from .._core.parameters import NONE, integer, one_of
from .._core.sklearn_warnings import UndefinedMetricWarning
from .._core.validation import check_sample_weight
from ._inputs import (
    LabelNames,
    align_tags,
    is_foreign,
    read_ranking,
    refuse_missing_scores,
    score_matrix,
    undefined_in,
)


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
        sample_weight: MatrixLike = None,
        label_names: LabelNames = None,
    ) -> None:
        (NONE | one_of("keep", "skip")).check("empty_rows", empty_rows)
        self.convention, self.empty_rows = convention, empty_rows
        y_score = score_matrix(y_true, y_score)
        (y_true, self._given_scores), self.names = align_tags(
            label_names, y_true=y_true, y_score=y_score
        )
        self.relevant, self.scores, unknown = read_ranking(y_true, self._given_scores, convention)
        self.n_rows, self.n_labels = self.scores.shape
        self.n_relevant = np.ravel(self.relevant.sum(axis=1))
        self.n_irrelevant = self.n_labels - self.n_relevant
        if unknown is not None and unknown.any():
            self.scores = np.where(unknown, -np.inf, self.scores)
            self.n_irrelevant -= unknown.sum(axis=1)
        weights = check_sample_weight(sample_weight, self.n_rows)
        self.row_weights = np.ones(self.n_rows) if weights is None else weights

    def one_error(self) -> float:
        if is_foreign(self.convention):
            last = self.n_labels - 1
            top = self.scores.argmax(axis=1)
            if self.convention == "mulan":
                top = last - self.scores[:, ::-1].argmax(axis=1)
            return self._mean(~self.relevant[np.arange(len(top)), top], "keep")
        return self._mean(1 - self._gains(np.arange(self.n_labels) < 1, "One-error"), "skip")

    def coverage(self) -> float:
        if self.convention == "meka":
            raise undefined_in(self.convention, "Coverage")
        worst = np.zeros(self.n_rows)
        np.maximum.at(worst, self._rows, self._ranks - float(self.convention == "mulan"))
        return self._mean(worst, "keep")

    def ranking_loss(self) -> float:
        refuse_missing_scores(self._given_scores, self.convention)
        if self.convention == "meka":
            ends = self._tie_ends()
            if ((self._ranks - self._ahead)[ends - 1] > np.diff(ends, prepend=0)).any():
                raise undefined_in(self.convention, "Ranking loss with tied scores")
        pairs = np.maximum(self.n_relevant * self.n_irrelevant, 1)
        return self._mean(self._row_sums(self._ranks - self._hits) / pairs, "keep")

    def average_precision(self) -> float:
        refuse_missing_scores(self._given_scores, self.convention)
        if self.convention == "mulan" and not self.empty_rows and not self.n_relevant.any():
            warn("Mulan's average precision is NaN: every row is empty.", UndefinedMetricWarning)
            return np.nan
        values = self._row_sums(self._hits / self._ranks) / np.maximum(self.n_relevant, 1)
        values[self.n_relevant == 0] = 1
        return self._mean(values, "skip" if self.convention == "mulan" else "keep")

    def precision_at(self, k: int) -> float:
        integer(1).check("k", k)
        gains = self._gains(np.arange(self.n_labels) < k, "Precision at k")
        return self._mean(gains / np.clip(self.n_relevant + self.n_irrelevant, 1, k), "keep")

    def ndcg(self, k: int | None) -> float:
        (NONE | integer(1)).check("k", k)
        discounts, ideal = self.discounts(k)
        return self._mean(self._gains(discounts, "nDCG") / ideal, "keep")

    def discounts(self, k: int | None) -> tuple[Array, Array]:
        """Return what each rank is worth in nDCG, and the most that each row can earn."""
        discounts = 1 / np.log2(np.arange(self.n_labels) + 2)
        discounts[k or len(discounts) :] = 0
        return discounts, np.cumsum(discounts)[np.maximum(self.n_relevant - 1, 0)]

    def weighted_gains(self, worth_of_rank: Array, label_weights: Array) -> tuple[Array, Array]:
        """Return what each row earns if labels differ in worth, and the most that it could."""
        weights = label_weights[self._best_first[0]]
        heaviest_first = weights[np.lexsort((-weights, self._rows))]
        places = np.arange(len(weights)) - np.searchsorted(self._rows, self._rows)
        best = self._row_sums(heaviest_first * worth_of_rank[places])
        return self._gains(worth_of_rank, "A weighted gain", weights), best

    @cached_property
    def _best_first(self) -> tuple[Array, Array]:
        """The label and the score of each relevant cell."""
        rows, labels = self.relevant.nonzero()
        own = np.ravel(self.scores[rows, labels]) if len(rows) else np.zeros(0)
        order = np.lexsort((-own, rows))
        return labels[order], own[order]

    @cached_property
    def _rows(self) -> Array:
        """The row of each relevant cell."""
        return np.repeat(np.arange(self.n_rows), self.n_relevant)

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
        keys = self._rows * (self.n_labels + 1) + self._ranks
        return np.flatnonzero(np.diff(keys, append=-1)) + 1

    def _count_rivals(self, is_behind: np.ufunc) -> Array:
        """Count the labels not behind each relevant cell, in blocks that fit the cache."""
        if not isinstance(self.scores, np.ndarray):
            with_ties = is_behind is np.less
            return _sparse_rivals(self.scores, self._rows, self._best_first[1], with_ties)
        blocks = row_blocks(self.n_rows, 2**17 // self.n_labels)
        return np.concatenate(
            [_rivals(self.scores[rows], self.relevant[rows], is_behind) for rows in blocks]
        )

    def _gains(self, worth_of_rank: Array, measure: str, weights: Array | float = 1) -> Array:
        """Sum what each row's relevant labels earn; tied ones share their ranks evenly."""
        if is_foreign(self.convention):
            raise undefined_in(self.convention, measure)
        ahead, ranks = self._ahead, self._ranks
        earned = np.concatenate([[0], np.cumsum(worth_of_rank)])
        return self._row_sums(weights * (earned[ranks] - earned[ahead]) / (ranks - ahead))

    def _row_sums(self, values: Array) -> Array:
        return np.bincount(self._rows, values, minlength=self.n_rows).astype(float)

    def _mean(self, values: Array, default_for_empty_rows: str) -> float:
        counted = self.n_relevant > 0
        if (self.empty_rows or default_for_empty_rows) == "keep":
            counted |= self.n_irrelevant > 0
        if not counted.any():
            raise ValueError("No row of y_true has a relevant label, so there is nothing to rank.")
        if not self.row_weights[counted].any():
            raise ValueError("Every row that can be ranked has a sample_weight of 0. Raise one.")
        return float(np.average(values[counted], weights=self.row_weights[counted]))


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


def _sparse_rivals(scores: Sparse, rows: Array, own: Array, with_ties: bool) -> Array:
    """Count the cells of each of ``rows`` that score above ``own``, or also the same."""
    levels, level_of = np.unique(np.concatenate([scores.data, own]), return_inverse=True)
    stored_rows = np.repeat(np.arange(scores.shape[0]), np.diff(scores.indptr))
    keys = np.sort(stored_rows * len(levels) + level_of[: scores.nnz])
    wanted = rows * len(levels) + level_of[scores.nnz :]
    counts = scores.indptr[rows + 1] - keys.searchsorted(wanted, "left" if with_ties else "right")
    return np.where(own == 0, scores.shape[1], counts) if with_ties else counts
