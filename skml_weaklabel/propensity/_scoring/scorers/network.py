"""Small softmax networks, with cross-validated scores.

Their hidden layer is shared by all labels, so it helps most where there are hundreds of rare ones.
scikit-learn's ``MLPClassifier`` learns as well, but takes several times as long.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ...._core.arrays import Array, Matrix, Sparse, take_columns
from ...._core.parallel import map_blocks, row_blocks
from ..._cells import Cells
from ..._compiled import Rows, add_product, aligned, as_rows, compiled
from .task import FOLDS, Scorer, Task, later_share, rounded
from .views import Views

_HIDDEN_UNITS = 96
_MOST_COLUMNS = 5000
_BATCH_ROWS = 64
_FIRST_STEP, _SECOND_STEP = 0.1, 0.035
_DROPOUT = 0.5
_INPUT_DROPOUT = 0.2
_CAUTION = np.float32(0.003)
# The limit on rounds falls from the second number to the first as the rows grow.
_ROUNDS = (7, 15)
_MOST_ROUND_ROWS = 6400
_PATIENCE = 1
_WEIGHT_STEP = 2**-5


@dataclass
class Networks:
    columns: Array
    n_labels_per_row: float
    #: For each fold, the weights of two layers and then their biases.
    networks: list[list[Array]]

    def predict(self, views: Views, cells: Cells) -> Array:
        # In double precision, so that a row's answer does not depend on the rows it came with.
        X = _inputs(views, self.columns).astype(float)
        first, seconds, first_bias, second_biases = self._joined
        hidden = np.maximum(X @ first + first_bias, 0).reshape(X.shape[0], len(seconds), -1)
        shares = _softmax(hidden.swapaxes(0, 1) @ seconds + second_biases[:, None]).sum(axis=0)
        return cells.take(self.n_labels_per_row / len(self.networks) * shares)[None]

    @cached_property
    def _joined(self) -> list[Array]:
        """The first layers side by side and the second ones stacked, to be run all at once."""
        firsts, seconds, first_biases, second_biases = zip(*self.networks, strict=True)
        joined = [np.hstack(firsts), seconds, np.hstack(first_biases), second_biases]
        return [np.array(layers, dtype=float) for layers in joined]


def _has_label(task: Task) -> Array:
    return (task.positive.getnnz(axis=1) > 0) & (task.weights > 0)


def _has_enough_to_learn(task: Task) -> bool:
    labelled_per_fold = np.bincount(task.folds[_has_label(task)], minlength=FOLDS)
    return task.n_labels >= 3 and labelled_per_fold.min() >= 2


def fit_networks(task: Task) -> list[tuple[Scorer, Array]]:
    if not _has_enough_to_learn(task):
        return []
    columns = _commonest_columns(task.views)
    X = _inputs(task.views, columns)
    shared = (X, _weighted_votes(task), task.folds, _has_label(task))
    networks = list(map_blocks(_train, shared, list(enumerate(task.seeds(FOLDS))), task.n_jobs))

    scorer = Networks(columns, float(task.prior.sum()), networks)
    scores = np.empty((1, task.n_rows, task.n_labels), dtype=np.float32)
    for fold, network in enumerate(networks):
        rows = task.folds == fold
        scores[0, rows] = scorer.n_labels_per_row * _shares(network, X[rows])
    return [(scorer, scores)]


class OnlineNetwork:
    """One network that passes once over batches of rows. Its weights' running mean is kept."""

    def __init__(self, sample: Task) -> None:
        self._columns = _commonest_columns(sample.views)
        self._n_labels_per_row = float(sample.prior.sum())
        counts = sample.votes.T @ sample.weights
        self._network = _initial_network(len(self._columns), counts, sample.rng)
        self._squares = _initial_squares(self._network)
        self._mean, self._n_rows = [layer.copy() for layer in self._network], 0

    def learn(self, batch: Task) -> None:
        X = _inputs(batch.views, self._columns)
        labels = _weighted_votes(batch) / np.float32(self._n_labels_per_row)
        order = batch.rng.permutation(batch.rows)
        for block in row_blocks(len(order), _MOST_ROUND_ROWS):
            rows = order[block]
            _train_round(self._network, self._squares, X[rows], labels[rows], batch.rng)
            self._n_rows += len(rows)
            for mean, layer in zip(self._mean, self._network, strict=True):
                mean += later_share(len(rows), self._n_rows) * (layer - mean)

    def scorer(self) -> Networks:
        network = [rounded(layer, _WEIGHT_STEP) for layer in self._mean]
        return Networks(self._columns, self._n_labels_per_row, [network])


def _commonest_columns(views: Views) -> Array:
    frequency = np.ravel((views.for_networks != 0).sum(axis=0))
    return np.sort(np.argsort(-frequency, kind="stable")[:_MOST_COLUMNS])


def _weighted_votes(task: Task) -> Sparse:
    return sparse.diags(task.weights.astype(np.float32)) @ task.votes


def _inputs(views: Views, columns: Array) -> Matrix:
    X = take_columns(views.for_networks, columns)
    return (X if sparse.issparse(X) else X * 2 / np.sqrt(X.shape[1])).astype(np.float32)


def _train(shared: tuple[Matrix, Sparse, Array, Array], job: tuple[int, int]) -> list[Array]:
    """Learn to name a label of each row, until that stops improving on the fold."""
    (X, labels, folds, has_label), (fold, seed) = shared, job
    rng = np.random.default_rng(seed)
    training = np.flatnonzero(has_label & (folds != fold))
    held_out = rng.permutation(np.flatnonzero(has_label & (folds == fold)))[:1500]
    X_held_out, answers = X[held_out], labels[held_out].tocoo()
    counts = np.ravel(labels[training].sum(axis=0))
    labels = labels * np.float32(len(training) / counts.sum())

    network = _initial_network(X.shape[1], counts, rng)
    squares = _initial_squares(network)
    # The running average of the weights is steadier than the weights themselves.
    average = [layer.copy() for layer in network]
    best, best_loss, best_round = average, np.inf, 0
    for current in range(np.clip(15_000 // len(training), *_ROUNDS)):
        rows = np.resize(rng.permutation(training), np.clip(len(training), 512, _MOST_ROUND_ROWS))
        _train_round(network, squares, X[rows], labels[rows], rng)
        for mean, layer in zip(average, network, strict=True):
            mean += np.float32(2 / (current + 2)) * (layer - mean)
        chances = _shares(average, X_held_out)[answers.row, answers.col]
        loss = -np.average(np.log(chances + 1e-9), weights=answers.data)
        if loss < best_loss - 2e-3:
            best, best_loss, best_round = [layer.copy() for layer in average], loss, current
        elif current >= best_round + _PATIENCE:
            break
    return [rounded(layer, _WEIGHT_STEP) for layer in best]


def _initial_network(n_inputs: int, counts: Array, rng: np.random.Generator) -> list[Array]:
    shapes = [(n_inputs, _HIDDEN_UNITS), (_HIDDEN_UNITS, len(counts))]
    weights = [rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in shapes]
    biases = [np.full(_HIDDEN_UNITS, 0.05), np.log(counts + 0.5)]
    return [aligned(layer) for layer in weights + biases]


def _initial_squares(network: list[Array]) -> list[Array]:
    """Each unit's step shrinks with the squared gradients that it has met (AdaGrad)."""
    return [np.full(len(layer), 1e-6, dtype=np.float32) for layer in network[:2]]


def _dropout(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> Array:
    return (rng.integers(256, size=shape, dtype=np.uint8) >= 256 * rate) * np.float32(
        1 / (1 - rate)
    )


def _train_round(
    network: list[Array], squares: list[Array], X: Matrix, targets: Sparse, rng: np.random.Generator
) -> None:
    first, second, first_bias, second_bias = network
    starts, features, values = as_rows(X)
    values = values * _dropout(values.shape, _INPUT_DROPOUT, rng)
    left = np.flatnonzero(values != 0)
    starts = left.searchsorted(starts).astype(np.int32)
    features, values = features[left], values[left]
    n_rows, totals, wanted = X.shape[0], np.asarray(targets.sum(axis=1)), targets.tocoo()
    kept = _dropout((n_rows, _HIDDEN_UNITS), _DROPOUT, rng)
    for batch in row_blocks(n_rows, max(_BATCH_ROWS, n_rows // 50)):
        inputs = (starts[batch.start : batch.stop + 1], features, values)
        hidden = np.tile(first_bias, (len(inputs[0]) - 1, 1))
        _forward(inputs, first, hidden)
        passed = (hidden > 0) * kept[batch]
        hidden *= passed
        errors = _softmax(hidden @ second + second_bias, totals[batch])
        own = slice(targets.indptr[batch.start], targets.indptr[batch.stop])
        errors[wanted.row[own] - batch.start, wanted.col[own]] -= wanted.data[own]
        _backward(inputs, errors @ second.T * passed, first, squares[0], np.float32(_FIRST_STEP))
        gradient = hidden.T @ errors
        squares[1] += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (_SECOND_STEP / np.sqrt(squares[1]))[:, None]
        second -= gradient


@compiled
def _forward(X: Rows, weights: Array, hidden: Array) -> None:
    for row in range(len(hidden)):
        add_product(X, row, weights, hidden[row])


@compiled
def _backward(X: Rows, errors: Array, weights: Array, squares: Array, size: float) -> None:
    """Update only the features that these rows have, so that unused ones cost nothing."""
    starts, features, values = X
    for row in range(len(errors)):
        error, mean_square = errors[row], np.float32(0)
        for unit in range(len(error)):
            mean_square += error[unit] * error[unit] / np.float32(len(error))
        for entry in range(starts[row], starts[row + 1]):
            value, feature = values[entry], np.uint32(features[entry])
            squares[feature] += value * value * mean_square
            step = size * value / np.sqrt(squares[feature] + _CAUTION)
            for unit in range(len(error)):
                weights[feature, unit] -= step * error[unit]


def _shares(network: list[Array], X: Matrix) -> Array:
    first, second, first_bias, second_bias = network
    return _softmax(np.maximum(X @ first + first_bias, 0) @ second + second_bias)


def _softmax(margins: Array, totals: Array | float = 1.0) -> Array:
    margins -= margins.max(axis=-1, keepdims=True)
    np.exp(margins.clip(-30, 0, out=margins), out=margins)
    margins *= totals / margins.sum(axis=-1, keepdims=True)
    return margins
