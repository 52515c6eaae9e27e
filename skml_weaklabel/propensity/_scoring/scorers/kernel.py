"""Kernel ridge regression on dense features, with leave-one-out scores in closed form."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.linalg import blas
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array, Matrix
from ...._core.parallel import map_blocks, row_blocks
from ..._cells import Cells
from .distances import Landmarks
from .least_squares import (
    TRIAL_ROWS,
    choose_penalty,
    fit_exactly,
    inverse_root,
    targets_of,
    without_own_labels,
)
from .stand_ins import draw_like, groups_of_near_rows
from .task import Scorer, Task, rounded
from .views import Views

# Up to this many rows the fit is exact. Past it, a sample of them spans the model (Nyström's
# method), so that time grows with the rows and not with their cube.
_MOST_EXACT_ROWS = 5500
_LANDMARKS = 2000
_BLOCK_ROWS = 2000
# Keeps the similarities of duplicate rows invertible in single precision.
_JITTER = 3e-3
# For each row that a model forgets, so many invented points span it, and so many shape it.
_STAND_INS_PER_ROW, _PROBES_PER_STAND_IN = 2, 3
_STAND_IN_STEP = 2**-7


@dataclass
class KernelRidge:
    """Ridge regressions on one view, whose similarities fall off at different speeds."""

    #: "weighted" or "levelled".
    view: str
    #: Training rows, or points that stand in for them. In release 0.2.0 they could be sparse.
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

    def without_rows(self) -> Self:
        """Return a model on invented points that gives new rows nearly the same scores."""
        rng, groups = np.random.default_rng(0), groups_of_near_rows(self._landmarks)
        count = min(_STAND_INS_PER_ROW * len(self.rows), _LANDMARKS)
        stand_ins = _landmarks(rounded(draw_like(groups, count, rng), _STAND_IN_STEP), self.view)
        probes = draw_like(groups, _PROBES_PER_STAND_IN * count, rng)
        to_rows, to_stand_ins = (
            own.distances(probes, np.float32) for own in (self._landmarks, stand_ins)
        )
        among = stand_ins.distances(stand_ins.rows, np.float32)
        weights = []
        for decay, own in zip(self.decays, self.weights, strict=True):
            whiten = inverse_root(_similarities(among, decay), _JITTER)
            design = _similarities(to_stand_ins, decay) @ whiten.T
            root = inverse_root(design.T @ design, _JITTER)
            scores = _similarities(to_rows, decay) @ own
            weights.append(whiten.T @ (root.T @ (root @ (design.T @ scores))))
        return replace(self, rows=stand_ins.rows, weights=np.array(weights))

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
    X, is_exact = getattr(task.views, view), len(rows) <= _MOST_EXACT_ROWS
    chosen = rows if is_exact else rows[:_LANDMARKS]
    landmarks = _landmarks(X[chosen].astype(np.float32), view)
    distances = landmarks.distances(landmarks.rows, np.float32)
    decays = np.array(sharpness) / max(distances.mean(dtype=float), 1e-9)
    targets = targets_of(task, chosen)

    weights = np.empty((len(decays), len(chosen), task.n_labels), dtype=np.float32)
    scores = np.empty((len(decays), task.n_rows, task.n_labels), dtype=np.float32)
    for place, decay in enumerate(decays):
        similarities = _similarities(distances, decay)
        penalty = choose_penalty(task, chosen[:TRIAL_ROWS], similarities[:TRIAL_ROWS, :TRIAL_ROWS])
        if is_exact:
            fit = fit_exactly(similarities, targets, penalty / task.weights[rows])
        else:
            fit = _fit_on_landmarks(task, X, rows, landmarks, decay, similarities, penalty)
        weights[place] = fit[0][:, :-1]
        scores[place, rows] = without_own_labels(task, rows, fit[1])
    for block in row_blocks(len(task.other_rows), _BLOCK_ROWS):
        others = task.other_rows[block]
        distances = landmarks.distances(X[others], np.float32)
        for place, decay in enumerate(decays):
            scores[place, others] = _similarities(distances, decay) @ weights[place]
    scores += task.prior.astype(np.float32)
    return KernelRidge(view, landmarks.rows, task.prior, decays, weights), scores


def _similarities(distances: Array, decay: float) -> Array:
    exponents = distances * np.float32(-decay)
    # Smaller values would become subnormal in products, which processors are slow at.
    np.maximum(exponents, -20, out=exponents)
    return np.exp(exponents, out=exponents)


def _fit_on_landmarks(
    task: Task,
    X: Matrix,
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
