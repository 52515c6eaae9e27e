"""Cross-validated scores from a model that the user chose."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.adapter import Adapter, fit_varying_labels, seeded_clone, takes_label_matrix
from ..._core.arrays import Array
from ..._core.storage import stored_as
from .._cells import Cells
from .task import Scorer, Task
from .views import Views


@stored_as("user's model")
@dataclass
class UserModel:
    #: Pairs of label numbers and the model that learned them.
    models: list[tuple[Array, Any]]
    prior: Array

    def predict(self, views: Views, cells: Cells) -> Array:
        scores = np.tile(self.prior, (views.given.shape[0], 1))
        for labels, model in self.models:
            scores[:, labels] = Adapter.around(model, len(labels)).confidences(views.given)
        return scores[None]


def fit_user_model(task: Task, estimator: Any) -> list[tuple[Scorer, Array]]:
    (seed,), X = task.seeds(1), task.views.given
    estimator = seeded_clone(estimator, seed)
    scores = np.empty((1, task.n_rows, task.n_labels), dtype=np.float32)
    # One at a time: some models draw from the global generators, which threads would share.
    for fold in np.unique(task.folds):
        rows, model = task.folds == fold, _fit_once(task.without_fold(fold), estimator, seed)
        scores[:, rows] = model.predict(Views(X[rows]), task.cells)
    return [(_fit_once(task, estimator, seed), scores)]


def _fit_once(task: Task, estimator: Any, seed: int) -> UserModel:
    positive = task.positive[task.rows].toarray() > 0
    usable = np.ones(positive.shape, dtype=bool) if task.usable is None else task.usable[task.rows]
    varying = np.flatnonzero(positive.any(axis=0) & (usable & ~positive).any(axis=0))
    at_once = len(varying) > 1 and usable.all() and takes_label_matrix(estimator, len(varying))
    X, weights, models = task.views.given[task.rows], task.weights[task.rows], []
    for labels in [varying] if at_once else varying[:, None]:
        rows = usable[:, labels[0]]
        own = None if np.ptp(weights) == 0 else weights[rows]
        model = fit_varying_labels(
            estimator, X[rows], positive[rows][:, labels], weights=own, seed=seed
        )
        models.append((labels, model))
    return UserModel(models, task.prior)
