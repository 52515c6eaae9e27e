"""Cross-validated scores from a model that the user chose."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import get_tags

from ..._core.capabilities import NOT_OFFERED, marginals, takes_label_matrix
from ..._core.parallel import map_blocks
from ..._core.seeding import seeded_clone, seeded_globals
from ..._core.types import Array, Matrix
from ..._core.validation import to_dense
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
        rows = (
            np.setdiff1d(np.arange(task.n_rows), task.rows)
            if part is parts[-1]
            else task.rows[~part]
        )
        if len(rows):
            scores[rows] = predict(state, {"given": X[rows]}, task.n_jobs)
    return state, scores


def predict(state: State, views: Views, n_jobs: int | None) -> Array:
    scores = np.tile(state["prior"], (views["given"].shape[0], 1))
    for labels, model in state["models"]:
        output = _scores(model, _accepted(model, views["given"])).reshape(len(scores), -1)
        # A binary classifier answers with a column per class, the positive one last.
        scores[:, labels] = output[:, -len(labels) :]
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
            model.fit(_accepted(model, X[rows]), targets)
        models.append((labels, model))
    return {"models": models, "prior": task.prior}


def _accepted(model: Any, X: Matrix) -> Matrix:
    takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
    # A copy, since a model may scale its input in place.
    return (X if takes_sparse else to_dense(X)).copy()


def _scores(model: Any, X: Matrix) -> Array:
    with suppress(*NOT_OFFERED):
        return marginals(model, X)
    if hasattr(model, "decision_function"):
        return expit(to_dense(model.decision_function(X)))
    return to_dense(model.predict(X))
