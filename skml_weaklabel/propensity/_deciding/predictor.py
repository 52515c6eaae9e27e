"""Predicting the labels of new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.arrays import Array, Matrix, Sparse
from ..._labels.hierarchy import raise_parents
from ..._labels.space import LabelSpace
from .._cells import Cells
from .._scoring.learner import Learner
from .new_rows import NewRows


@dataclass(frozen=True)
class Prediction:
    """What a model says of some rows. Its matrices are sparse where labels are very many."""

    cells: Cells
    #: The probability that each of the cells is relevant.
    relevance: Array
    thresholds: Array
    space: LabelSpace

    @property
    def probabilities(self) -> Matrix:
        return self.cells.spread(self.relevance)

    @property
    def labels(self) -> Matrix:
        return self.cells.spread(self._is_predicted.astype(np.int64))

    @property
    def label_numbers(self) -> list[Array]:
        """Each row's predicted labels."""
        return self._by_row(self._is_predicted)

    def tags(self, cut: float = 0.0) -> tuple[list[list[Any]], list[list[Any]]]:
        """Return the names of each row's predicted labels that reach a cut, and of the others."""
        names, is_predicted = self.space.names_or_numbers, self._is_predicted
        is_sure = self.relevance >= cut
        sure, doubtful = (
            [names[labels].tolist() for labels in self._by_row(is_predicted & mask)]
            for mask in (is_sure, ~is_sure)
        )
        return sure, doubtful

    def _by_row(self, mask: Array) -> list[Array]:
        rows, places = np.nonzero(mask)
        labels = self.cells.labels_at(rows, places)
        ends = np.searchsorted(rows, np.arange(1, len(mask)))
        return np.split(labels[np.lexsort((labels, rows))], ends)

    @property
    def _is_predicted(self) -> Array:
        return self.relevance > self.thresholds[self.cells.labels]

    def top(self, k: int) -> tuple[Array, Array]:
        """Return the names of each row's ``k`` likeliest labels, and their probabilities."""
        best = np.argsort(-self.relevance, axis=1, kind="stable")[:, :k]
        labels = self.cells.labels_at(np.arange(len(best))[:, None], best)
        return self.space.names_or_numbers[labels], np.take_along_axis(self.relevance, best, axis=1)


@dataclass(frozen=True)
class Predictor:
    learner: Learner
    new_rows: NewRows
    thresholds: Array
    space: LabelSpace

    def predict(self, features: Matrix, n_jobs: int | None) -> Prediction:
        scores = self.learner.predict(features, n_jobs)
        cells, relevance = scores.cells, self.new_rows.relevance(scores)
        if self.space.ancestors is not None:
            raised = raise_parents(cells.spread(relevance), self.space.ancestors)
            if cells.is_shortlist:
                widest = Sparse(raised).getnnz(axis=1).max()
                cells = Cells.best_of(raised, min(widest, cells.n_labels - 1))
            relevance = cells.take(raised)
        if self.space.barred is not None:
            relevance = relevance * ~self.space.barred[cells.labels]
        return Prediction(cells, relevance, self.thresholds, self.space)
