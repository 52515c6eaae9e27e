"""Kernel ridge regression, with leave-one-out scores in closed form."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import row_norms

from ..._core.arrays import Array, Matrix, to_dense
from ..._core.parallel import map_blocks, row_blocks
from ..._core.storage import stored_as
from .task import Task
from .views import Views

# Up to this many rows the fit is exact; past it, this many span the model (Nyström's method).
_LANDMARKS = 2000
_PENALTIES = np.geomspace(0.003, 30, 9)
_BLOCK_ROWS = 1000
# Keeps the similarities of duplicate rows invertible.
_JITTER = 1e-4


@stored_as("kernel ridge")
@dataclass
class KernelRidge:
    #: "weighted" or "levelled".
    view: str
    landmarks: Matrix
    prior: Array
    decay: float
    weights: Array

    @classmethod
    def fit(cls, task: Task, view: str, sharpness: float) -> tuple[Self, Array]:
        X, rows = getattr(task.views, view), task.rows
        chosen = np.sort(task.rng.permutation(len(rows))[:_LANDMARKS])
        scorer = cls(view, X[rows[chosen]], task.prior, decay=1.0, weights=np.empty(0))
        distances = scorer._distances(scorer.landmarks)
        scorer.decay = sharpness / max(distances.mean(), 1e-9)
        similarities = np.exp(-scorer.decay * distances)

        # `basis` turns similarities into features that are uncorrelated over the training rows.
        ridged = similarities + _JITTER * np.eye(len(chosen))
        is_exact = len(chosen) == len(rows)
        if is_exact:
            energy, vectors = linalg.eigh(ridged, driver="evd")
            basis, sample = vectors / np.sqrt(energy), vectors * np.sqrt(energy)
            projected = sample.T @ task.centred
        else:
            gram, cross = _moments(scorer, task)
            energy, basis = linalg.eigh(gram, ridged, driver="gvd")
            energy = np.maximum(energy, 0)
            sample, projected = similarities @ basis, basis.T @ cross

        def sample_left_out(shrink: Array) -> Array:
            fitted = sample @ (shrink[:, None] * projected)
            return _left_out(fitted, np.square(sample) @ shrink, task.centred[chosen])

        def error(penalty: float) -> float:
            errors = sample_left_out(1 / (energy + penalty)) - task.centred[chosen]
            return np.square(errors)[task.usable[chosen]].sum()

        shrink = 1 / (energy + min(_PENALTIES, key=error))
        scorer.weights = basis @ (shrink[:, None] * projected)

        scores = np.empty((task.n_rows, task.n_labels), dtype=np.float32)
        scores[task.other_rows] = scorer.predict(
            Views(None, **{view: X[task.other_rows]}), task.n_jobs
        )
        if is_exact:
            scores[rows] = task.prior + sample_left_out(shrink)
        else:
            blocks = row_blocks(len(rows), _BLOCK_ROWS)
            shared = (scorer, task, (basis * np.sqrt(shrink)).astype(np.float32))
            results = map_blocks(_block_left_out, shared, blocks, task.n_jobs)
            for block, result in zip(blocks, results, strict=True):
                scores[rows[block]] = task.prior + result
        return scorer, scores

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        X = getattr(views, self.view)
        blocks = [X[rows] for rows in row_blocks(X.shape[0], _BLOCK_ROWS)]
        nothing = np.empty((0, len(self.prior)))
        return np.vstack(
            [nothing, *map_blocks(KernelRidge._block_prediction, self, blocks, n_jobs)]
        )

    def _block_prediction(self, X: Matrix) -> Array:
        return self.prior + self._similarities(X) @ self.weights

    def _similarities(self, X: Matrix) -> Array:
        exponents = self._distances(X)
        exponents *= -self.decay
        return np.exp(exponents, out=exponents)

    def _distances(self, X: Matrix) -> Array:
        """Manhattan distances between dense ranks, and squared Euclidean ones in any other view."""
        landmarks = self.landmarks
        if not sparse.issparse(X) and self.view == "levelled":
            return cdist(X, landmarks, "cityblock")
        columns = -2 * landmarks.T
        if sparse.issparse(X) and X.shape[1] <= _LANDMARKS:
            columns = columns.toarray(order="C")
        distances = to_dense(X @ columns)
        distances += row_norms(X, squared=True)[:, None]
        distances += row_norms(landmarks, squared=True)
        return np.maximum(distances, 0, out=distances)


def _left_out(fitted: Array, leverage: Array, targets: Array) -> Array:
    return (fitted - leverage[:, None] * targets) / np.maximum(1 - leverage[:, None], 1e-6)


def _block_left_out(shared: tuple[KernelRidge, Task, Array], block: slice) -> Array:
    scorer, task, whitening = shared
    similarities = scorer._similarities(getattr(task.views, scorer.view)[task.rows[block]])
    leverage = row_norms(similarities.astype(np.float32) @ whitening, squared=True)
    return _left_out(similarities @ scorer.weights, leverage.astype(float), task.centred[block])


def _moments(scorer: KernelRidge, task: Task) -> tuple[Array, Array]:
    blocks = row_blocks(len(task.rows), 2 * _BLOCK_ROWS)
    results = map_blocks(_block_moments, (scorer, task), blocks, task.n_jobs)
    gram, cross = next(results)
    for more_gram, more_cross in results:
        gram += more_gram
        cross += more_cross
    return gram, cross


def _block_moments(shared: tuple[KernelRidge, Task], block: slice) -> tuple[Array, Array]:
    scorer, task = shared
    similarities = scorer._similarities(getattr(task.views, scorer.view)[task.rows[block]])
    return similarities.T @ similarities, similarities.T @ task.centred[block]
