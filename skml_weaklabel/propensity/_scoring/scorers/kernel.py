"""Kernel ridge regression on dense features, with leave-one-out scores in closed form.

The model is spanned by landmarks (Nyström's method), so its time grows with the rows and not with
their cube. Each landmark is the mean of a few near rows, so it holds no training row either.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import blas
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array, Matrix
from ...._core.parallel import map_blocks, row_blocks
from ...._core.pooling import POOLED_ROWS
from ..._cells import Cells
from .distances import Landmarks
from .least_squares import (
    TRIAL_ROWS,
    choose_penalty,
    inverse_root,
    targets_of,
    without_own_labels,
)
from .task import Scorer, Task
from .views import Views

_MOST_LANDMARKS = 2000
_BLOCK_ROWS = 2000
# Keeps the similarities of duplicate rows invertible in single precision.
_JITTER = 3e-3


@dataclass
class KernelRidge:
    """Ridge regressions on one view, whose similarities fall off at different speeds."""

    #: "weighted" or "levelled".
    view: str
    #: The landmarks. Those of release 0.2.0 are training rows, and may be sparse.
    rows: Matrix
    prior: Array
    decays: Array
    #: Of shape (decays, rows, labels).
    weights: Array

    def predict(self, views: Views, cells: Cells) -> Array:
        # In double precision, so that a row's answer does not depend on the rows it came with.
        distances = self._landmarks.distances(getattr(views, self.view), np.float64)
        pairs = zip(self.decays, self._precise_weights, strict=True)
        return np.array([self.prior + np.exp(-decay * distances) @ w for decay, w in pairs])

    @cached_property
    def _landmarks(self) -> Landmarks:
        return _landmarks(self.rows, self.view)

    @cached_property
    def _precise_weights(self) -> Array:
        return self.weights.astype(float)


def fit_kernels(task: Task, sharpness: dict[str, list[float]]) -> list[tuple[Scorer, Array]]:
    """Fit one ridge regression for each view and each of its sharpnesses."""
    rows = task.rng.permutation(task.rows)
    return list(map_blocks(_fit_view, (task, rows), list(sharpness.items()), task.n_jobs))


def _landmarks(rows: Matrix, view: str) -> Landmarks:
    return Landmarks(rows, is_manhattan=view == "levelled" and not sparse.issparse(rows))


def _fit_view(shared: tuple[Task, Array], job: tuple[str, list[float]]) -> tuple[Scorer, Array]:
    (task, rows), (view, sharpness) = shared, job
    X, trial = getattr(task.views, view).astype(np.float32), rows[:TRIAL_ROWS]
    landmarks = _landmarks(_pooled_rows(X[rows[: POOLED_ROWS * _MOST_LANDMARKS]], view), view)
    among_landmarks = landmarks.distances(landmarks.rows, np.float32)
    among_trial = _landmarks(X[trial], view).distances(X[trial], np.float32)
    decays = np.array(sharpness) / max(among_trial.mean(dtype=float), 1e-9)

    weights = np.empty((len(decays), len(landmarks.rows), task.n_labels), dtype=np.float32)
    scores = np.empty((len(decays), task.n_rows, task.n_labels), dtype=np.float32)
    for place, decay in enumerate(decays):
        penalty = choose_penalty(task, trial, _similarities(among_trial, decay))
        similarities = _similarities(among_landmarks, decay)
        fitted, left_out = _fit(task, X, rows, landmarks, decay, similarities, penalty)
        weights[place] = fitted[:, :-1]
        scores[place, rows] = without_own_labels(task, rows, left_out)
    for block in row_blocks(len(task.other_rows), _BLOCK_ROWS):
        others = task.other_rows[block]
        distances = landmarks.distances(X[others], np.float32)
        for place, decay in enumerate(decays):
            scores[place, others] = _similarities(distances, decay) @ weights[place]
    scores += task.prior.astype(np.float32)
    return KernelRidge(view, landmarks.rows, task.prior, decays, weights), scores


def _pooled_rows(X: Array, view: str) -> Array:
    """Deal the rows into groups of near ones, and return each group's mean."""
    others, is_free = _landmarks(X, view), np.ones(len(X), dtype=bool)
    pools = []
    for block in row_blocks(len(X), _BLOCK_ROWS // 4):
        rows = block.start + np.flatnonzero(is_free[block])
        for row, distances in zip(rows, others.distances(X[rows], np.float32), strict=True):
            if not is_free[row]:
                continue
            pool = np.flatnonzero(is_free)
            if len(pool) >= 2 * POOLED_ROWS:
                distances[row] = -1
                pool = pool[np.argpartition(distances[pool], POOLED_ROWS)[:POOLED_ROWS]]
            is_free[pool] = False
            pools.append(X[pool].mean(axis=0))
    return np.array(pools)


def _similarities(distances: Array, decay: float) -> Array:
    exponents = distances * np.float32(-decay)
    # Smaller values would become subnormal in products, which processors are slow at.
    np.maximum(exponents, -20, out=exponents)
    return np.exp(exponents, out=exponents)


def _fit(
    task: Task,
    X: Array,
    rows: Array,
    landmarks: Landmarks,
    decay: float,
    similarities: Array,
    penalty: float,
) -> tuple[Array, Array]:
    """Return the landmarks' weights, and the leave-one-out scores of ``rows``."""
    blocks = [rows[block] for block in row_blocks(len(rows), _BLOCK_ROWS)]
    size = len(similarities)

    def features(block: Array, transform: Array) -> Array:
        similar = _similarities(landmarks.distances(X[block], np.float32), decay)
        return blas.strmm(1.0, transform, similar.T, lower=True, overwrite_b=True).T

    whiten = inverse_root(similarities, _JITTER)
    gram, cross = np.zeros((size, size)), np.zeros((size, task.n_labels + 1))
    for block in blocks:
        roots = np.sqrt(task.weights[block, None]).astype(np.float32)
        weighted = roots * features(block, whiten)
        gram += weighted.T @ weighted
        cross += weighted.T @ (roots * targets_of(task, block))
    root = inverse_root(gram.astype(np.float32), penalty)
    transform, projected = np.asfortranarray(root @ whiten), root @ cross.astype(np.float32)

    scores = []
    for block in blocks:
        design = features(block, transform)
        leverage = (row_norms(design, squared=True) * task.weights[block]).astype(np.float32)
        others = design @ projected - leverage[:, None] * targets_of(task, block)
        scores.append(others / np.maximum(1 - leverage[:, None], 1e-4))
    return transform.T @ projected, np.vstack(scores)
