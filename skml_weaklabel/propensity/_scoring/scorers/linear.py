"""Linear support vector machines on sparse features, with cross-validated scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from ...._core.arrays import Array, Matrix, Sparse
from ...._core.parallel import map_blocks, row_blocks
from ..._cells import Cells
from ..._compiled import Rows, as_rows, compiled, writable
from .distances import add_sparse_products
from .task import FOLDS, Scorer, Task, later_share, rounded
from .views import Views

_COST = 0.25
_EPOCHS, _ONLINE_EPOCHS = 5, 2
_LABELS_AT_ONCE = 128
_SMALLEST_WEIGHT, _SMALLEST_ONLINE_WEIGHT = 0.01, 0.02
_WEIGHT_STEP = 2**-6
#: Turns a margin into log odds, roughly.
STEEPNESS = 4.0


@dataclass
class Linear:
    """One machine per label: the mean of those that the folds trained."""

    #: Of shape (features + 1, labels). The last row is the intercept.
    weights: Sparse

    @classmethod
    def of(cls, weights: Matrix) -> Self:
        kept = Sparse(weights)
        kept.data = rounded(kept.data, _WEIGHT_STEP)
        kept.eliminate_zeros()
        return cls(kept.sorted_indices())

    def predict(self, views: Views, cells: Cells) -> Array:
        return cells.take(_scores(views.linear, self.weights))[None]


def fit_linear(task: Task) -> list[tuple[Scorer, Array]]:
    X, jobs = task.views.linear, list(enumerate(task.seeds(FOLDS)))
    scores = np.empty((1, task.n_rows, task.n_labels), dtype=np.float32)
    total = sparse.csr_matrix((X.shape[1], task.n_labels), dtype=np.float32)
    for fold, (weights, held_out) in enumerate(map_blocks(_fit_fold, task, jobs, task.n_jobs)):
        scores[0, task.folds == fold] = held_out
        total += weights
    return [(Linear.of(total / FOLDS), scores)]


def _fit_fold(task: Task, job: tuple[int, int]) -> tuple[Sparse, Array]:
    (fold, seed), X = job, task.views.linear
    rng, rows = np.random.default_rng(seed), task.without_fold(fold).rows
    blocks = []
    for labels in row_blocks(task.n_labels, _LABELS_AT_ONCE):
        costs = _COST * task.weights[rows]
        blocks.append(
            fit_machines(X[rows], _signs(task, rows, labels), costs, _SMALLEST_WEIGHT, rng)
        )
    weights = sparse.hstack(blocks).tocsr()
    return weights, _scores(X[task.folds == fold], weights)


class OnlineMachines:
    """Each batch of rows moves the machines on from where they were, and their mean is kept."""

    def __init__(self, sample: Task) -> None:
        shape = (sample.views.weighted.shape[1] + 1, sample.n_labels)
        self._latest, self._mean = np.zeros((2, *shape), dtype=np.float32)
        self._n_rows = 0

    def learn(self, batch: Task) -> None:
        rows = batch.rows
        X, signs = as_rows(batch.views.linear[rows]), _signs(batch, rows, slice(None))
        ridges = (0.5 / (_COST * batch.weights[rows])).astype(np.float32)
        order = np.concatenate([batch.rng.permutation(len(rows)) for _ in range(_ONLINE_EPOCHS)])
        _descend(X, signs, ridges, order, self._latest)
        self._n_rows += len(rows)
        self._mean += later_share(len(rows), self._n_rows) * (self._latest - self._mean)

    def scorer(self) -> Linear:
        return Linear.of(self._mean * (np.abs(self._mean) > _SMALLEST_ONLINE_WEIGHT))


def _signs(task: Task, rows: Array, labels: slice) -> Array:
    signs = 2 * task.positive[rows][:, labels].toarray() - 1
    return writable(signs if task.usable is None else signs * task.usable[rows, labels], np.float32)


def _scores(X: Sparse, weights: Sparse) -> Array:
    margins = np.zeros((X.shape[0], weights.shape[1]), dtype=np.float32)
    add_sparse_products(as_rows(X), as_rows(weights), margins)
    return expit(STEEPNESS * margins)


def fit_machines(
    X: Sparse, signs: Array, costs: Array, smallest: float, rng: np.random.Generator
) -> Sparse:
    """Return the sparse (features, machines) weights that minimise the squared hinge loss.

    ``signs`` has a column per machine, with 1 or -1 for each row, or 0 to leave the row out.
    ``costs`` is each row's C, and weights under ``smallest`` are dropped.
    """
    starts, features, values = as_rows(X)
    is_used = np.zeros(X.shape[1], dtype=bool)
    is_used[features] = True
    used, places = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
    weights = np.zeros((len(used), signs.shape[1]), dtype=np.float32)
    order = np.concatenate([rng.permutation(len(signs)) for _ in range(_EPOCHS)])
    ridges = (0.5 / costs).astype(np.float32)
    _descend(
        (starts, places[features], values), writable(signs, np.float32), ridges, order, weights
    )
    kept, machines = np.nonzero(np.abs(weights) > smallest)
    shape = (X.shape[1], signs.shape[1])
    return sparse.coo_matrix((weights[kept, machines], (used[kept], machines)), shape)


@compiled
def _descend(X: Rows, signs: Array, ridges: Array, order: Array, weights: Array) -> None:
    """Dual coordinate descent (Hsieh et al., 2008), for all machines in one pass over a row."""
    starts, features, values = X
    duals = np.zeros(signs.shape, dtype=np.float32)
    steps = np.zeros(signs.shape[1], dtype=np.float32)
    for row in order:
        sign, dual, curvature = signs[row], duals[row], ridges[row]
        for machine in range(len(steps)):
            steps[machine] = 0
        for entry in range(starts[row], starts[row + 1]):
            value, own = values[entry], weights[features[entry]]
            curvature += value * value
            for machine in range(len(steps)):
                steps[machine] += value * own[machine]
        for machine in range(len(steps)):
            slope = sign[machine] * steps[machine] - np.float32(1) + ridges[row] * dual[machine]
            change = max(-slope / curvature, -dual[machine])
            dual[machine] += change
            steps[machine] = change * sign[machine]
        for entry in range(starts[row], starts[row + 1]):
            value, own = values[entry], weights[features[entry]]
            for machine in range(len(steps)):
                own[machine] += value * steps[machine]
