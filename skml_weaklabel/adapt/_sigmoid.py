"""A linear sigmoid model that Adam trains in batches, under a loss that a subclass gives."""

import math
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from .._core.arrays import Array, Matrix, stored_values
from .._core.parameters import NONE, POSITIVE, Rule, integer, number
from .._labels.known import Labels
from ._iterative import IterativeClassifier, for_products

# Each step passes over all weights, so on wide data the published batches of 16 take minutes.
_BATCHES = 4
_SMALLEST_BATCH = 16
_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8


class Adam:
    """Moves an array in place, by the rule of Kingma and Ba."""

    def __init__(self, values: Array, rate: float) -> None:
        self.values, self._rate, self._n_steps = values, rate, 0
        self._sum, self._squares = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Array) -> None:
        """Take one step. The gradient is overwritten, since a copy would cost as much again."""
        self._n_steps += 1
        # The moments are decaying sums, and these turn them into means.
        to_mean = (1 - _MEAN_DECAY) / (1 - _MEAN_DECAY**self._n_steps)
        to_root = math.sqrt((1 - _SQUARE_DECAY) / (1 - _SQUARE_DECAY**self._n_steps))
        self._sum *= _MEAN_DECAY
        self._sum += gradient
        self._squares *= _SQUARE_DECAY
        self._squares += np.square(gradient, out=gradient)
        move = np.sqrt(self._squares, out=gradient)
        move += _EPSILON / to_root
        np.divide(self._sum, move, out=move)
        move *= self._rate * to_mean / to_root
        self.values -= move


class Loss:
    """Cross-entropy against a target for each cell, times a weight for each cell."""

    def __init__(self, targets: Array, weights: Array | None = None) -> None:
        self.targets = targets.astype(np.float32)
        self._weights = np.ones_like(self.targets) if weights is None else weights

    def start(self) -> Array:
        """Return each label's probability before training: about the best constant."""
        totals = (self._weights * self.targets).sum(axis=0)
        return (totals + 0.5) / (self._weights.sum(axis=0) + 1)

    def gradient(self, rows: Array, probabilities: Array, epoch: int) -> Array:
        """Return the gradient in a batch's logits of the loss summed over its cells."""
        return self._weights[rows] * (probabilities - self.targets[rows])

    def end_epoch(self) -> None:
        """Learn whatever the loss itself has to learn."""


class SigmoidClassifier(IterativeClassifier):
    """A subclass supplies ``_loss`` and ``_ridge``."""

    learning_rate: float
    n_epochs: int
    batch_size: int | None

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        "learning_rate": POSITIVE,
        "n_epochs": integer(1),
        "batch_size": NONE | integer(1),
        "threshold": NONE | number(0, 1),
    }

    def _loss(self, known: Labels, random: np.random.RandomState) -> Loss:
        raise NotImplementedError

    def _ridge(self) -> float:
        raise NotImplementedError

    def _link(self, linear: Array) -> Array:
        return expit(linear)

    def _weights(self, X: Matrix, known: Labels, random: np.random.RandomState) -> Array:
        loss, n_rows = self._loss(known, random), X.shape[0]
        weights = np.zeros((X.shape[1], known.shape[1]), np.float32)
        # Adam's few steps could not take a rare label's intercept all the way from 0.
        weights[-1] = logit(loss.start())
        # A step moves every weight about as far, so it moves a logit by the row's absolute sum.
        adam = Adam(weights, self.learning_rate * n_rows / float(abs(stored_values(X)).sum()))
        size = self.batch_size or max(math.ceil(n_rows / _BATCHES), _SMALLEST_BATCH)
        for epoch in range(self.n_epochs):
            for rows in np.array_split(random.permutation(n_rows), math.ceil(n_rows / size)):
                batch = for_products(X[rows])
                errors = loss.gradient(rows, expit(batch @ weights), epoch)
                gradient = batch.T @ (errors / len(rows))
                gradient[:-1] += self._ridge() / n_rows * weights[:-1]
                adam.step(gradient)
            loss.end_epoch()
        return weights
