"""Kernel ridge regression, with leave-one-out scores in closed form."""

import numpy as np
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import row_norms

from ..._core.arrays import Array, Matrix, to_dense
from ..._core.parallel import map_blocks, row_blocks
from .task import State, Task, Views

# Up to this many rows the fit is exact; past it, this many span the model (Nyström's method).
_LANDMARKS = 2000
_PENALTIES = np.geomspace(0.003, 30, 9)
_BLOCK_ROWS = 1000
# Keeps the similarities of duplicate rows invertible.
_JITTER = 1e-4


def fit(task: Task, view: str, sharpness: float) -> tuple[State, Array]:
    X, rows = task.views[view], task.rows
    chosen = np.sort(task.rng.permutation(len(rows))[:_LANDMARKS])
    state: State = {"view": view, "landmarks": X[rows[chosen]], "prior": task.prior}
    distances = _distances(state, state["landmarks"])
    state["decay"] = sharpness / max(distances.mean(), 1e-9)
    similarities = np.exp(-state["decay"] * distances)

    # `basis` turns similarities into features that are uncorrelated over the training rows.
    ridged = similarities + _JITTER * np.eye(len(chosen))
    is_exact = len(chosen) == len(rows)
    if is_exact:
        energy, vectors = linalg.eigh(ridged, driver="evd")
        basis, sample = vectors / np.sqrt(energy), vectors * np.sqrt(energy)
        projected = sample.T @ task.centred
    else:
        gram, cross = _moments(state, task)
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
    state["weights"] = basis @ (shrink[:, None] * projected)

    scores = np.empty((task.n_rows, task.n_labels), dtype=np.float32)
    scores[task.other_rows] = predict(state, {view: X[task.other_rows]}, task.n_jobs)
    if is_exact:
        scores[rows] = task.prior + sample_left_out(shrink)
    else:
        blocks = row_blocks(len(rows), _BLOCK_ROWS)
        shared = (state, task, (basis * np.sqrt(shrink)).astype(np.float32))
        results = map_blocks(_block_left_out, shared, blocks, task.n_jobs)
        for block, result in zip(blocks, results, strict=True):
            scores[rows[block]] = task.prior + result
    return state, scores


def predict(state: State, views: Views, n_jobs: int | None) -> Array:
    X = views[state["view"]]
    blocks = [X[rows] for rows in row_blocks(X.shape[0], _BLOCK_ROWS)]
    nothing = np.empty((0, len(state["prior"])))
    return np.vstack([nothing, *map_blocks(_block_prediction, state, blocks, n_jobs)])


def _block_prediction(state: State, X: Matrix) -> Array:
    return state["prior"] + _similarities(state, X) @ state["weights"]


def _left_out(fitted: Array, leverage: Array, targets: Array) -> Array:
    return (fitted - leverage[:, None] * targets) / np.maximum(1 - leverage[:, None], 1e-6)


def _block_left_out(shared: tuple[State, Task, Array], block: slice) -> Array:
    state, task, whitening = shared
    similarities = _similarities(state, task.views[state["view"]][task.rows[block]])
    leverage = row_norms(similarities.astype(np.float32) @ whitening, squared=True)
    return _left_out(similarities @ state["weights"], leverage.astype(float), task.centred[block])


def _moments(state: State, task: Task) -> tuple[Array, Array]:
    blocks = row_blocks(len(task.rows), 2 * _BLOCK_ROWS)
    results = map_blocks(_block_moments, (state, task), blocks, task.n_jobs)
    gram, cross = next(results)
    for more_gram, more_cross in results:
        gram += more_gram
        cross += more_cross
    return gram, cross


def _block_moments(shared: tuple[State, Task], block: slice) -> tuple[Array, Array]:
    state, task = shared
    similarities = _similarities(state, task.views[state["view"]][task.rows[block]])
    return similarities.T @ similarities, similarities.T @ task.centred[block]


def _similarities(state: State, X: Matrix) -> Array:
    exponents = _distances(state, X)
    exponents *= -state["decay"]
    return np.exp(exponents, out=exponents)


def _distances(state: State, X: Matrix) -> Array:
    """Manhattan distances between dense ranks, and squared Euclidean ones in any other view."""
    landmarks = state["landmarks"]
    if not sparse.issparse(X) and state["view"] == "second":
        return cdist(X, landmarks, "cityblock")
    columns = -2 * landmarks.T
    if sparse.issparse(X) and X.shape[1] <= _LANDMARKS:
        columns = columns.toarray(order="C")
    distances = to_dense(X @ columns)
    distances += row_norms(X, squared=True)[:, None]
    distances += row_norms(landmarks, squared=True)
    return np.maximum(distances, 0, out=distances)
