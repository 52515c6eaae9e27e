"""Scorers of dense features, put to work on the vectors that stand beside a text's words."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...._core.arrays import Array, Sparse, to_dense
from ...._core.pooling import POOLED_ROWS
from ..._cells import Cells
from .linear import Linear
from .ridge import Ridge
from .task import FitScorers, Scorer, Task
from .views import Views


@dataclass
class OnVectors:
    scorer: Scorer
    centre: Array
    #: One for all dimensions, since an embedding's own proportions mean something.
    unit: float
    #: The labels with so few rows that linear weights would point at those rows' vectors.
    rare: Array

    def predict(self, views: Views, cells: Cells) -> Array:
        return self.scorer.predict(_dense_views(views, self.centre, self.unit), cells)

    def without_rows(self) -> Self:
        if not isinstance(self.scorer, Linear | Ridge):
            return self
        weights = to_dense(self.scorer.weights).copy()
        weights[:-1, self.rare] = 0
        blanked = Sparse(weights) if isinstance(self.scorer, Linear) else weights
        return replace(self, scorer=replace(self.scorer, weights=blanked))


def on_vectors(fit: FitScorers, task: Task) -> list[tuple[Scorer, Array]]:
    vectors = task.views.vectors
    assert vectors is not None
    centre, unit = vectors.mean(axis=0), float(np.sqrt(vectors.var(axis=0).mean())) or 1.0
    fitted = fit(replace(task, views=_dense_views(task.views, centre, unit)))
    rare = np.flatnonzero(task.positive[task.rows].getnnz(axis=0) < POOLED_ROWS)
    return [(OnVectors(scorer, centre, unit, rare), scores) for scorer, scores in fitted]


def _dense_views(views: Views, centre: Array, unit: float) -> Views:
    standard = (views.vectors - centre) / unit
    return Views(views.vectors, standard, standard)
