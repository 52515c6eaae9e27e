"""Small softmax networks, with cross-validated scores.

Their hidden layer is shared by all labels, so it helps most where there are hundreds of rare ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.neural_network import MLPClassifier

from ..._core.arrays import Array, Matrix
from ..._core.parallel import map_blocks
from ..._core.storage import stored_as
from .task import Task
from .views import Views

_FOLDS = 6
_HIDDEN_UNITS = 128
_MOST_COLUMNS = 5000
_MOST_ROUNDS = 40
_PATIENCE = 2


@stored_as("networks")
@dataclass
class Networks:
    columns: Array
    prior: Array
    #: For each fold, the weights of two layers and then their biases.
    networks: list[list[Array]]

    @classmethod
    def fit(cls, task: Task) -> tuple[Self, Array]:
        frequency = np.asarray((task.views.weighted != 0).sum(axis=0)).ravel()
        scorer = cls(np.sort(np.argsort(-frequency, kind="stable")[:_MOST_COLUMNS]), task.prior, [])
        if task.n_labels < 3 or np.count_nonzero(task.positive.any(axis=1)) < 2 * _FOLDS:
            return scorer, scorer.predict(task.views, task.n_jobs)
        X = scorer._inputs(task.views)
        # Dealing the rows with a positive first leaves some in every fold.
        order = np.lexsort((task.rng.random(len(task.rows)), ~task.positive.any(axis=1)))
        folds = [order[fold::_FOLDS] for fold in range(_FOLDS)]
        jobs = list(zip(folds, task.rng.integers(2**31, size=_FOLDS).tolist(), strict=True))
        shared = (X[task.rows], np.argwhere(task.positive), task.n_labels)
        scorer.networks = list(map_blocks(_train, shared, jobs, task.n_jobs))

        scores = np.empty((task.n_rows, task.n_labels), dtype=np.float32)
        for fold, network in enumerate(scorer.networks):
            rows = np.concatenate([task.rows[folds[fold]], task.other_rows[fold::_FOLDS]])
            scores[rows] = task.prior.sum() * _shares(network, X[rows])
        return scorer, scores

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        X, networks = self._inputs(views), self.networks
        if not networks:
            return np.tile(self.prior, (X.shape[0], 1))
        return self.prior.sum() / len(networks) * sum(_shares(network, X) for network in networks)

    def _inputs(self, views: Views) -> Matrix:
        X = views.weighted[:, self.columns]
        return (X if sparse.issparse(X) else X * 2 / np.sqrt(X.shape[1])).astype(np.float32)


def _train(shared: tuple[Matrix, Array, int], job: tuple[Array, int]) -> list[Array]:
    """Learn to name one label of a row, until that stops improving on the fold."""
    (X, pairs, n_labels), (fold, seed) = shared, job
    rng = np.random.default_rng(seed)
    is_held_out = np.isin(pairs[:, 0], fold)
    training, held_out = pairs[~is_held_out], rng.permutation(pairs[is_held_out])[:3000]
    model = MLPClassifier((_HIDDEN_UNITS,), alpha=0.03, learning_rate_init=0.003, random_state=seed)
    best, best_loss, best_round = [], np.inf, 0
    for current in range(_MOST_ROUNDS):
        rows, labels = rng.choice(training, np.clip(len(training), 1000, 6000)).T
        model.partial_fit(X[rows], labels, classes=np.arange(n_labels))
        network = [array.copy() for array in (*model.coefs_, *model.intercepts_)]
        chances = _shares(network, X[held_out[:, 0]])[np.arange(len(held_out)), held_out[:, 1]]
        loss = -np.log(chances + 1e-9).mean()
        if loss < best_loss - 1e-3:
            best, best_loss, best_round = network, loss, current
        elif current >= best_round + _PATIENCE:
            break
    return best


def _shares(network: list[Array], X: Matrix) -> Array:
    first, second, first_bias, second_bias = network
    # In float64, so that a row's answer does not depend on the rows it came with.
    hidden = np.maximum(X.astype(float) @ first + first_bias, 0)
    return softmax(hidden @ second + second_bias, axis=1)
