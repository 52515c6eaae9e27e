"""Cross-validated scores from a model that the user chose."""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.capabilities import accepted_by, confidences, takes_label_matrix
from ..._core.parallel import map_blocks
from ..._core.seeding import seeded_clone, seeded_globals
from .task import State, Task, Views

_FOLDS = 5


def fit(task: Task, estimator: Any) -> tuple[State, Array]:
    seed = int(task.rng.integers(2**31))
    folds = task.rng.permutation(len(task.rows)) % _FOLDS
    parts = [folds != fold for fold in range(_FOLDS)] + [folds >= 0]
    shared = (task, seeded_clone(estimator, seed), seed)
    # One at a time: some models draw from the global generators, which threads would share.
    fitted = map_blocks(_fit_part, shared, parts, 1)
    X, scores = task.views["given"], np.empty((task.n_rows, task.n_labels), dtype=np.float32)
    for part, state in zip(parts, fitted, strict=True):
        rows = task.other_rows if part is parts[-1] else task.rows[~part]
        if len(rows):
            scores[rows] = predict(state, {"given": X[rows]}, task.n_jobs)
    return state, scores


def predict(state: State, views: Views, n_jobs: int | None) -> Array:
    scores = np.tile(state["prior"], (views["given"].shape[0], 1))
    for labels, model in state["models"]:
        scores[:, labels] = confidences(model, accepted_by(model, views["given"]), len(labels))
    return scores


def _fit_part(shared: tuple[Task, Any, int], part: Array) -> State:
    task, estimator, seed = shared
    positive, usable = task.positive[part], task.usable[part]
    varying = np.flatnonzero(positive.any(axis=0) & (usable & ~positive).any(axis=0))
    at_once = len(varying) > 1 and usable.all() and takes_label_matrix(estimator, len(varying))
    X, models = task.views["given"][task.rows[part]], []
    for labels in [varying] if at_once else varying[:, None]:
        rows = usable[:, labels[0]]
        targets = positive[rows][:, labels].astype(np.int64)
        if not takes_label_matrix(estimator, len(labels)):
            targets = targets[:, 0]
        model = seeded_clone(estimator, None)
        with seeded_globals(seed):
            model.fit(accepted_by(model, X[rows]), targets)
        models.append((labels, model))
    return {"models": models, "prior": task.prior}
