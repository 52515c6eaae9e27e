"""Step 1: out-of-sample probabilities that a cell is recorded as relevant, given the features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from tqdm.auto import tqdm

from .._core.arrays import Array, Matrix, new_features, training_features
from .._core.labels import KnownLabels
from .._core.storage import stored_as
from ._blend import Blend, fit_blend
from ._scorers.forest import Forest
from ._scorers.kernel import KernelRidge
from ._scorers.network import Networks
from ._scorers.rules import Rules
from ._scorers.task import Scorer, Task
from ._scorers.user_model import UserModel
from ._scorers.views import DenseScales, SparseScales, Views, fit_scales

FitScorer: TypeAlias = Callable[[Task], tuple[Scorer, Array]]
_LABEL_SCORERS: list[FitScorer] = [
    partial(KernelRidge.fit, view="weighted", sharpness=1),
    partial(KernelRidge.fit, view="weighted", sharpness=4),
    partial(KernelRidge.fit, view="levelled", sharpness=3),
    partial(Forest.fit, n_trees=120, max_features="sqrt", leaf_size=1),
    partial(Forest.fit, n_trees=80, max_features=0.3, leaf_size=2),
    Networks.fit,
    Rules.fit,
]
_ROW_SCORERS: list[FitScorer] = [
    partial(KernelRidge.fit, view="weighted", sharpness=1),
    partial(Forest.fit, n_trees=60, max_features="sqrt", leaf_size=2),
]
# With fewer rows that hold no label, there is nothing to learn about them.
_FEWEST_EMPTY_ROWS = 10


@stored_as("learner")
@dataclass(frozen=True)
class Learner:
    means: Array
    is_sparse: bool
    #: None for a user's model, which gets the features as they are.
    scales: DenseScales | SparseScales | None
    which_labels: Blend
    #: The chance that a row has any label: a model of it, or one number for all rows.
    any_label: Blend | float

    def recorded_probability(self, X: Matrix, n_jobs: int | None) -> Array:
        features = new_features(X, self.means, self.is_sparse)
        views = self.scales.views(features) if self.scales else Views(features)
        by_row = self.any_label
        chance = by_row.predict(views, n_jobs) if isinstance(by_row, Blend) else by_row
        return self.which_labels.predict(views, n_jobs) * chance


def fit_learner(
    X: Matrix,
    known: KnownLabels,
    estimator: Any,
    rng: np.random.Generator,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[Learner, Array, Array]:
    """Return the model, each cell's probability, and each row's of holding any label.

    With positives only, a row without labels says nothing on which labels suit it. So one blend
    learns the labels from the other rows, and a second one learns which rows have any.
    """
    features, means = training_features(X)
    scales = fit_scales(features) if estimator is None else None
    views, n_rows = scales.views(features) if scales else Views(features), features.shape[0]
    positives_only = known.positives_only
    usable = np.ones(known.shape, dtype=bool) if positives_only else ~known.unknown
    labelled = known.labelled_rows
    rows = np.flatnonzero(labelled)
    users: list[FitScorer] = [] if scales else [partial(UserModel.fit, estimator=estimator)]

    task = Task(views, n_rows, rows, known.relevant[rows], usable[rows], rng, n_jobs)
    which_labels, by_cell = _fit_scorers(task, users or _LABEL_SCORERS, verbose)
    any_label: Blend | float = float(labelled.mean()) if positives_only else 1.0
    by_row = np.full((n_rows, 1), any_label)
    if positives_only and n_rows - len(rows) >= _FEWEST_EMPTY_ROWS:
        task = Task(views, n_rows, np.arange(n_rows), labelled[:, None], usable[:, :1], rng, n_jobs)
        any_label, by_row = _fit_scorers(task, users or _ROW_SCORERS, verbose)
    learner = Learner(means, sparse.issparse(features), scales, which_labels, any_label)
    return learner, by_cell * by_row, by_row[:, 0]


def _fit_scorers(task: Task, fits: list[FitScorer], verbose: bool) -> tuple[Blend, Array]:
    scorers = []
    scores = np.empty((len(fits), task.n_rows, task.n_labels), dtype=np.float32)
    steps = tqdm(fits, desc="Propensity", unit="model", disable=not verbose)
    for fit, own in zip(steps, scores, strict=True):
        scorer, found = fit(task)
        np.clip(found, 0, 1, out=own)
        scorers.append(scorer)
    blend = fit_blend(scorers, scores, task)
    return blend, blend.probabilities(scores)
