"""Scores each cell by the one condition of its row that best implies the label.

A single word or motif often settles a rare label, and smooth models average that away.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix
from ..._core.parallel import row_blocks
from ..._core.storage import stored_as
from .task import Task
from .views import Views

_PRIOR_WEIGHT = 2
_MOST_CONDITIONS = 5000


@stored_as("rules")
@dataclass
class Rules:
    columns: Array
    #: For each condition, the share of its rows that have each label.
    rates: Array

    @classmethod
    def fit(cls, task: Task) -> tuple[Self, Array]:
        frequency = task.views.conditions[task.rows].getnnz(axis=0)
        columns = np.sort(np.argsort(-frequency, kind="stable")[:_MOST_CONDITIONS])
        conditions = task.views.conditions[:, columns]
        training = conditions[task.rows].astype(float)
        hits = (
            training.T @ sparse.csr_matrix(task.positive)
        ).toarray() + _PRIOR_WEIGHT * task.prior
        trials = training.T @ task.usable + _PRIOR_WEIGHT
        scorer = cls(columns, (hits / trials).astype(np.float32))

        scores = _best_rate(conditions, scorer.rates)
        without_self = np.where(
            task.positive,
            _best_rate(training, (hits - 1) / (trials - 1)),
            _best_rate(training, hits / (trials - 1)),
        )
        scores[task.rows] = np.where(task.usable, without_self, scores[task.rows])
        return scorer, scores

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        return _best_rate(views.conditions[:, self.columns], self.rates)


def _best_rate(conditions: Matrix, rates: Array) -> Array:
    rates = rates.astype(np.float32)
    best = np.zeros((conditions.shape[0], rates.shape[1]), dtype=np.float32)
    counts = np.diff(conditions.indptr)
    for block in row_blocks(len(best), 2**17 // rates.shape[1]):
        for position in range(counts[block].max()):
            rows = block.start + np.flatnonzero(counts[block] > position)
            met = conditions.indices[conditions.indptr[rows] + position]
            best[rows] = np.maximum(best[rows], rates[met])
    return best
