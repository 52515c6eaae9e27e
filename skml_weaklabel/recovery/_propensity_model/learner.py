"""Out-of-sample probabilities that a cell is recorded as relevant, given the features."""

from typing import Any

import numpy as np
from scipy import sparse
from tqdm.auto import tqdm

from ..._core.arrays import Array, Matrix, new_features, training_features
from ..._core.labels import KnownLabels
from . import forest, kernel, network, rules, user_model
from .calibration import calibrated, fit_calibration
from .task import State, Task, Views
from .views import fit_views, make_views

_KINDS: dict[str, Any] = {
    "kernel": kernel,
    "forest": forest,
    "network": network,
    "rules": rules,
    "user": user_model,
}
_LABEL_SCORERS: list[tuple[str, State]] = [
    ("kernel", {"view": "first", "sharpness": 1}),
    ("kernel", {"view": "first", "sharpness": 4}),
    ("kernel", {"view": "second", "sharpness": 3}),
    ("forest", {"n_trees": 120, "max_features": "sqrt", "leaf_size": 1}),
    ("forest", {"n_trees": 80, "max_features": 0.3, "leaf_size": 2}),
    ("network", {}),
    ("rules", {}),
]
_ROW_SCORERS: list[tuple[str, State]] = [
    ("kernel", {"view": "first", "sharpness": 1}),
    ("forest", {"n_trees": 60, "max_features": "sqrt", "leaf_size": 2}),
]
# With fewer rows that hold no label, there is nothing to learn about them.
_FEWEST_EMPTY_ROWS = 10


def fit_learner(
    X: Matrix,
    known: KnownLabels,
    estimator: Any,
    rng: np.random.Generator,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[State, Array, Array]:
    """Return the model, each cell's probability, and each row's of holding any label.

    With positives only, a row without labels says nothing on which labels suit it. So one blend
    learns the labels from the other rows, and a second one learns which rows have any.
    """
    features, means = training_features(X)
    state: State = {
        "means": means,
        "is_sparse": sparse.issparse(features),
        "views": fit_views(features) if estimator is None else None,
        "labelled_share": 1.0,
    }
    views, n_rows = _views(state, features), features.shape[0]
    positives_only = known.positives_only
    usable = np.ones(known.shape, dtype=bool) if positives_only else ~known.unknown
    labelled = known.labelled_rows
    rows = np.flatnonzero(labelled)
    tasks = {"labels": Task(views, n_rows, rows, known.relevant[rows], usable[rows], rng, n_jobs)}
    if positives_only and n_rows - len(rows) >= _FEWEST_EMPTY_ROWS:
        everywhere = np.arange(n_rows)
        tasks["rows"] = Task(
            views, n_rows, everywhere, labelled[:, None], usable[:, :1], rng, n_jobs
        )
    elif positives_only:
        state["labelled_share"] = labelled.mean()

    scorers = {"labels": _LABEL_SCORERS, "rows": _ROW_SCORERS}
    if estimator is not None:
        scorers = {name: [("user", {"estimator": estimator})] for name in scorers}
    found = {"rows": np.full((n_rows, 1), state["labelled_share"])}
    steps = sum(len(scorers[name]) + 1 for name in tasks)
    with tqdm(total=steps, desc="Propensity", unit="model", disable=not verbose) as progress:
        for name, task in tasks.items():
            state[name], found[name] = _fit_blend(task, scorers[name], progress)
    return state, found["labels"] * found["rows"], found["rows"][:, 0]


def recorded_probability(state: State, X: Matrix, n_jobs: int | None) -> Array:
    views = _views(state, new_features(X, state["means"], state["is_sparse"]))
    rows = _blend(state["rows"], views, n_jobs) if "rows" in state else state["labelled_share"]
    return _blend(state["labels"], views, n_jobs) * rows


def _views(state: State, features: Matrix) -> Views:
    return {"given": features} if state["views"] is None else make_views(state["views"], features)


def _fit_blend(task: Task, scorers: list[tuple[str, State]], progress: tqdm) -> tuple[State, Array]:
    members = []
    scores = np.empty((len(scorers), task.n_rows, task.n_labels), dtype=np.float32)
    for (kind, settings), own in zip(scorers, scores, strict=True):
        member, found = _KINDS[kind].fit(task, **settings)
        np.clip(found, 0, 1, out=own)
        members.append((kind, member))
        progress.update()
    calibration = fit_calibration(scores, task)
    progress.update()
    return {"members": members, "calibration": calibration}, calibrated(calibration, scores)


def _blend(state: State, views: Views, n_jobs: int | None) -> Array:
    scores = [_KINDS[kind].predict(member, views, n_jobs) for kind, member in state["members"]]
    return calibrated(state["calibration"], np.array(scores, dtype=np.float32).clip(0, 1))
