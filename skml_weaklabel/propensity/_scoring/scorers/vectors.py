"""Scorers of dense features, put to work on the vectors that stand beside a text's words."""

from dataclasses import dataclass, replace

import numpy as np

from ...._core.arrays import Array
from ..._cells import Cells
from .task import FitScorers, Scorer, Task
from .views import Views


@dataclass
class OnVectors:
    scorer: Scorer
    centre: Array
    #: One for all dimensions, since an embedding's own proportions mean something.
    unit: float

    def predict(self, views: Views, cells: Cells) -> Array:
        return self.scorer.predict(_dense_views(views, self.centre, self.unit), cells)


def on_vectors(fit: FitScorers, task: Task) -> list[tuple[Scorer, Array]]:
    vectors = task.views.vectors
    assert vectors is not None
    centre, unit = vectors.mean(axis=0), float(np.sqrt(vectors.var(axis=0).mean())) or 1.0
    fitted = fit(replace(task, views=_dense_views(task.views, centre, unit)))
    return [(OnVectors(scorer, centre, unit), scores) for scorer, scores in fitted]


def _dense_views(views: Views, centre: Array, unit: float) -> Views:
    standard = (views.vectors - centre) / unit
    return Views(views.vectors, standard, standard)
