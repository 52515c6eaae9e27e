"""Linear ridge regression on sparse features, with leave-one-out scores in closed form.

It learns more than the linear machines from the few short texts that a rare label has.
"""

from dataclasses import dataclass

import numpy as np

from ...._core.arrays import Array, Matrix
from ..._cells import Cells
from .distances import Landmarks
from .least_squares import TRIAL_ROWS, choose_penalty, fit_exactly, targets_of, without_own_labels
from .task import Scorer, Task, rounded
from .views import Views

# Its time grows with the cube of the rows, and it keeps a weight for each feature and label.
_MOST_ROWS = 3000
_MOST_WEIGHTS = 2**21
_WEIGHT_STEP = 2**-9


@dataclass
class Ridge:
    prior: Array
    #: Of shape (features + 1, labels). The last row is the intercept.
    weights: Array

    def predict(self, views: Views, cells: Cells) -> Array:
        return (self.prior + views.linear @ self.weights)[None]


def suits_ridge(task: Task, features: Matrix) -> bool:
    n_weights = features.shape[1] * task.n_labels
    return len(task.rows) <= _MOST_ROWS and n_weights <= _MOST_WEIGHTS


def fit_ridge(task: Task) -> list[tuple[Scorer, Array]]:
    rows = task.rng.permutation(task.rows)
    X, targets, trial = task.views.linear[rows], targets_of(task, rows), slice(TRIAL_ROWS)
    products = Landmarks(X, is_manhattan=False).products(X, np.float32)
    penalty = choose_penalty(task, rows[trial], products[trial, trial])
    by_row, left_out = fit_exactly(products, targets, penalty / task.weights[rows])

    ridge = Ridge(task.prior, rounded(X.T @ by_row[:, :-1], _WEIGHT_STEP))
    scores = ridge.predict(task.views, task.cells).astype(np.float32)
    scores[0, rows] = task.prior + without_own_labels(task, rows, left_out)
    return [(ridge, scores)]
