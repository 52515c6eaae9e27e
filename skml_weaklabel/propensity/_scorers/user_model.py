"""Cross-validated scores from a model that the user chose."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.adapter import Adapter, fit_varying_labels, seeded_clone, takes_label_matrix
from ..._core.arrays import Array
from ..._core.parallel import map_blocks
from ..._core.storage import stored_as
from .task import Task
from .views import Views

_FOLDS = 5


@stored_as("user's model")
@dataclass
class UserModel:
    #: Pairs of label numbers and the model that learned them.
    models: list[tuple[Array, Any]]
    prior: Array

    @classmethod
    def fit(cls, task: Task, estimator: Any) -> tuple["UserModel", Array]:
        seed = int(task.rng.integers(2**31))
        folds = task.rng.permutation(len(task.rows)) % _FOLDS
        parts = [folds != fold for fold in range(_FOLDS)] + [folds >= 0]
        shared = (task, seeded_clone(estimator, seed), seed)
        # One at a time: some models draw from the global generators, which threads would share.
        fitted = map_blocks(_fit_part, shared, parts, 1)
        X, scores = task.views.given, np.empty((task.n_rows, task.n_labels), dtype=np.float32)
        for part, scorer in zip(parts, fitted, strict=True):
            rows = task.other_rows if part is parts[-1] else task.rows[~part]
            if len(rows):
                scores[rows] = scorer.predict(Views(X[rows]), task.n_jobs)
        return scorer, scores

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        scores = np.tile(self.prior, (views.given.shape[0], 1))
        for labels, model in self.models:
            scores[:, labels] = Adapter.around(model, len(labels)).confidences(views.given)
        return scores


def _fit_part(shared: tuple[Task, Any, int], part: Array) -> UserModel:
    task, estimator, seed = shared
    positive, usable = task.positive[part], task.usable[part]
    varying = np.flatnonzero(positive.any(axis=0) & (usable & ~positive).any(axis=0))
    at_once = len(varying) > 1 and usable.all() and takes_label_matrix(estimator, len(varying))
    X, models = task.views.given[task.rows[part]], []
    for labels in [varying] if at_once else varying[:, None]:
        rows = usable[:, labels[0]]
        model = fit_varying_labels(estimator, X[rows], positive[rows][:, labels], seed=seed)
        models.append((labels, model))
    return UserModel(models, task.prior)
