"""Kernel ridge regression, with leave-one-out scores in closed form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas, lapack
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array, Matrix
from ...._core.parallel import map_blocks, row_blocks
from ..._cells import Cells
from .distances import Landmarks
from .task import Scorer, Task
from .views import Views

# Up to this many rows the fit is exact. Past it, a sample of them spans the model (Nyström's
# method), so that time grows with the rows and not with their cube.
_MOST_EXACT_ROWS = 5500
_LANDMARKS = 2000
_PENALTIES = np.geomspace(0.01, 10, 10)
_TRIAL_ROWS = 700
_BLOCK_ROWS = 2000
# Keeps the similarities of duplicate rows invertible in single precision.
_JITTER = 3e-3


@dataclass
class KernelRidge:
    """Ridge regressions on one view, whose similarities fall off at different speeds."""

    #: "weighted" or "levelled".
    view: str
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
    X, is_exact = getattr(task.views, view), len(rows) <= _MOST_EXACT_ROWS
    chosen = rows if is_exact else rows[:_LANDMARKS]
    landmarks = _landmarks(X[chosen].astype(np.float32), view)
    distances = landmarks.distances(landmarks.rows, np.float32)
    decays = np.array(sharpness) / max(distances.mean(dtype=float), 1e-9)
    targets = _targets(task, chosen)

    weights = np.empty((len(decays), len(chosen), task.n_labels), dtype=np.float32)
    scores = np.empty((len(decays), task.n_rows, task.n_labels), dtype=np.float32)
    for place, decay in enumerate(decays):
        similarities = _similarities(distances, decay)
        penalty = _choose_penalty(similarities, targets[:, :-1], task.weights[chosen])
        if is_exact:
            fit = _fit_exactly(similarities, targets, penalty / task.weights[rows])
        else:
            fit = _fit_on_landmarks(task, X, rows, landmarks, decay, similarities, penalty)
        weights[place], left_out = fit[0][:, :-1], fit[1]
        # Where similar rows do not replace the labels' rates, those must lose the row as well.
        own_share = (1 - left_out[:, -1]) * task.weights[rows] / (task.weights.sum() + 1)
        scores[place, rows] = left_out[:, :-1] - own_share[:, None].astype(
            np.float32
        ) * task.centred(rows)
    for block in row_blocks(len(task.other_rows), _BLOCK_ROWS):
        others = task.other_rows[block]
        distances = landmarks.distances(X[others], np.float32)
        for place, decay in enumerate(decays):
            scores[place, others] = _similarities(distances, decay) @ weights[place]
    scores += task.prior.astype(np.float32)
    return KernelRidge(view, landmarks.rows, task.prior, decays, weights), scores


def _targets(task: Task, rows: Array) -> Array:
    """The centred labels, and a column of ones that shows how far a score rests on other rows."""
    return np.pad(task.centred(rows), [(0, 0), (0, 1)], constant_values=1)


def _similarities(distances: Array, decay: float) -> Array:
    exponents = distances * np.float32(-decay)
    # Smaller values would become subnormal in products, which processors are slow at.
    np.maximum(exponents, -20, out=exponents)
    return np.exp(exponents, out=exponents)


def _choose_penalty(similarities: Array, targets: Array, weights: Array) -> float:
    """Return the penalty with the least leave-one-out error on the first rows."""
    trial = slice(_TRIAL_ROWS)
    roots = np.sqrt(weights[trial, None]).astype(np.float32)
    energy, basis = linalg.eigh(roots * similarities[trial, trial] * roots.T, driver="evd")
    projected, squares = basis.T @ (roots * targets[trial]), np.square(basis)

    def error(penalty: float) -> float:
        shrink = (1 / (np.maximum(energy, 0) + penalty)).astype(np.float32)
        residuals = basis @ (shrink[:, None] * projected) / (squares @ shrink)[:, None]
        return float(np.square(residuals).sum())

    return float(min(_PENALTIES, key=error))


def _inverse_root(matrix: Array, ridge: Array | float) -> Array:
    """Return the triangle R with ``R.T @ R`` the inverse of ``matrix + ridge``, in its place."""
    # Rounding errors grow with the largest eigenvalue, which the largest row sum bounds.
    floor = 2e-6 * blas.sasum(matrix[0]) + 1e-6 * matrix.diagonal().max()
    matrix[np.diag_indices(len(matrix))] += np.maximum(ridge, floor)
    root = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return lapack.strtri(root, lower=True, overwrite_c=True)[0]


def _fit_exactly(similarities: Array, targets: Array, penalties: Array) -> tuple[Array, Array]:
    root = _inverse_root(similarities, penalties)
    weights = root.T @ (root @ targets)
    return weights, targets - weights / row_norms(root.T, squared=True)[:, None]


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

    whiten = _inverse_root(similarities, _JITTER)
    gram, cross = np.zeros((size, size)), np.zeros((size, task.n_labels + 1))
    for block in blocks:
        roots = np.sqrt(task.weights[block, None]).astype(np.float32)
        weighted = roots * features(block, whiten)
        gram += weighted.T @ weighted
        cross += weighted.T @ (roots * _targets(task, block))
    root = _inverse_root(gram.astype(np.float32), penalty)
    transform, projected = np.asfortranarray(root @ whiten), root @ cross.astype(np.float32)

    scores = []
    for block in blocks:
        design = features(block, transform)
        leverage = (row_norms(design, squared=True) * task.weights[block]).astype(np.float32)
        others = design @ projected - leverage[:, None] * _targets(task, block)
        scores.append(others / np.maximum(1 - leverage[:, None], 1e-4))
    return transform.T @ projected, np.vstack(scores)
