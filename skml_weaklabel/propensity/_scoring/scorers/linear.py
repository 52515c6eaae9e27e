"""Linear support vector machines on sparse features, with cross-validated scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ...._core.arrays import Array, Matrix, Sparse
from ...._core.parallel import map_blocks, row_blocks
from ..._cells import Cells
from ..._compiled import Rows, add_product, aligned, as_rows, compiled, writable
from ..._logistic import quick_expit
from .distances import add_sparse_products
from .task import FOLDS, Scorer, Task, later_share, rounded
from .views import Views

_COST = 0.25
_EPOCHS, _ONLINE_EPOCHS = 3, 2
_LABELS_AT_ONCE = 128
# The processor takes this many numbers at once, and is slow on a remainder.
_LANES = 8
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
    learned, costs, blocks = X[rows], _COST * task.weights[rows], []
    for labels in row_blocks(task.n_labels, _LABELS_AT_ONCE):
        signs = _signs(task, rows, labels)
        blocks.append(fit_machines(learned, signs, costs, _SMALLEST_WEIGHT, _EPOCHS, rng))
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
    signs = 2 * task.positive[rows][:, labels].astype(np.int8).toarray() - 1
    return writable(signs if task.usable is None else signs * task.usable[rows, labels], np.int8)


def _scores(X: Sparse, weights: Sparse) -> Array:
    margins = np.zeros((X.shape[0], weights.shape[1]), dtype=np.float32)
    add_sparse_products(as_rows(X), as_rows(weights), margins)
    return quick_expit(STEEPNESS * margins)


def fit_machines(
    X: Sparse, signs: Array, costs: Array, smallest: float, epochs: int, rng: np.random.Generator
) -> Sparse:
    """Return the sparse (features, machines) weights that minimise the squared hinge loss.

    ``signs`` has a column per machine, with 1 or -1 for each row, or 0 to leave the row out.
    ``costs`` is each row's C, and weights under ``smallest`` are dropped.
    """
    starts, features, values = as_rows(X)
    is_used = np.zeros(X.shape[1], dtype=bool)
    is_used[features] = True
    used, places = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
    padded = writable(np.pad(signs, [(0, 0), (0, -signs.shape[1] % _LANES)]), np.int8)
    weights = aligned(np.broadcast_to(np.float32(0), (len(used), padded.shape[1])))
    order = np.concatenate([rng.permutation(len(signs)) for _ in range(epochs)])
    ridges = (0.5 / costs).astype(np.float32)
    _descend((starts, places.take(features), values), padded, ridges, order, weights)
    kept, machines = np.divmod(np.flatnonzero(np.abs(weights) > smallest), weights.shape[1])
    shape = (X.shape[1], signs.shape[1])
    return sparse.coo_matrix((weights[kept, machines], (used[kept], machines)), shape)


@compiled
def _descend(X: Rows, signs: Array, ridges: Array, order: Array, weights: Array) -> None:
    """Dual coordinate descent (Hsieh et al., 2008), for all machines in one pass over a row."""
    starts, features, values = X
    duals = np.zeros(signs.shape, dtype=np.float32)
    steps = np.zeros(signs.shape[1], dtype=np.float32)
    for row in order:
        ridge = curvature = ridges[row]
        for value in values[starts[row] : starts[row + 1]]:
            curvature += value * value
        for machine in range(len(steps)):
            steps[machine] = 0
        add_product(X, row, weights, steps)
        reach = np.float32(1) / curvature
        for machine in range(len(steps)):
            sign, dual = np.float32(signs[row, machine]), duals[row, machine]
            change = max((np.float32(1) - sign * steps[machine] - ridge * dual) * reach, -dual)
            duals[row, machine] = dual + change
            steps[machine] = change * sign
        for entry in range(starts[row], starts[row + 1]):
            value, feature = values[entry], np.uint32(features[entry])
            for machine in range(len(steps)):
                weights[feature, machine] += value * steps[machine]
