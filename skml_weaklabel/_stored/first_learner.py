"""Predicting with the learner that release 0.1.0 stored in its pickles.

That learner is a plain dict, and stays one. Those pickles promise the answers that they gave then,
so the arithmetic here must not change.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit, logit, softmax
from sklearn.utils.extmath import row_norms

from .._core.arrays import Array, Matrix, new_features, to_dense
from .._core.parallel import row_blocks
from .._foreign.adapter import Adapter

#: The name under which it is stored again.
FIRST_LEARNER = "learner of 0.1.0"
_Stored = dict[str, Any]
#: The engine's views of some rows. Later releases' pickles keep their arithmetic fixed too.
Views: TypeAlias = Any


def recorded_probabilities(
    learner: _Stored, X: Matrix, views_of: Callable[[Matrix], Views]
) -> Array:
    """Return the probability that each cell is recorded."""
    features = new_features(X, learner["means"], learner["is_sparse"])
    blocks = []
    for rows in row_blocks(features.shape[0], min(1000, 2**23 // features.shape[1])):
        views = views_of(features[rows])
        by_row = _blend(learner["rows"], views) if "rows" in learner else learner["labelled_share"]
        blocks.append(_blend(learner["labels"], views) * by_row)
    return np.vstack(blocks)


def _blend(blend: _Stored, views: Views) -> Array:
    found = [_SCORERS[kind](fields, views) for kind, fields in blend["members"]]
    scores = np.array(found, dtype=np.float32).clip(0, 1).astype(float)
    prior, weights = blend["calibration"]["prior"], blend["calibration"]["weights"]
    roots = np.sqrt(scores)
    mean, mean_root = scores.mean(axis=0), roots.mean(axis=0)
    behind_best = mean - mean.max(axis=1, keepdims=True)
    summaries = np.broadcast_arrays(
        1.0, mean, mean_root, mean**2, np.log(mean + 0.3 * prior), behind_best, np.log(prior)
    )
    design = np.concatenate([summaries, scores - mean, roots - mean_root])
    return expit(np.einsum("frl,lf->rl", design, weights) + logit(prior))


def _kernel_ridge(model: _Stored, views: Views) -> Array:
    X, landmarks = (
        views.weighted if model["view"] == "first" else views.levelled,
        model["landmarks"],
    )
    if model["view"] == "second" and not sparse.issparse(X):
        distances = cdist(X, landmarks, "cityblock")
    else:
        distances = to_dense(X @ (-2 * landmarks.T))
        distances += row_norms(X, squared=True)[:, None]
        distances += row_norms(landmarks, squared=True)
    return model["prior"] + np.exp(-model["decay"] * np.maximum(distances, 0)) @ model["weights"]


def _forest(model: _Stored, views: Views) -> Array:
    X, feature, n_trees = (
        to_dense(views.for_trees.astype(np.float32)),
        model["feature"],
        len(model["roots"]),
    )
    nodes = np.tile(model["roots"], len(X))
    moving = np.arange(len(nodes))
    while len(moving := moving[feature[nodes[moving]] >= 0]):
        at = nodes[moving]
        goes_left = X[moving // n_trees, feature[at]] <= model["threshold"][at]
        nodes[moving] += np.where(goes_left, 1, model["to_right"][at])

    leaves, labels = model["bag_leaves"].ravel(), model["labels"].astype(np.float32)
    shares = (1 / np.bincount(leaves)[leaves], (leaves, model["bags"].ravel()))
    members = sparse.csr_matrix(shares, (len(feature), labels.shape[0])).astype(np.float32)
    votes = (np.ones(len(nodes), dtype=np.float32), nodes, np.arange(len(X) + 1) * n_trees)
    ballots = sparse.csr_matrix(votes, (len(X), len(feature)))
    return (ballots @ (members @ labels)).toarray() / np.float32(n_trees)


def _networks(model: _Stored, views: Views) -> Array:
    X, prior = views.weighted[:, model["columns"]], model["prior"]
    if not model["networks"]:
        return np.tile(prior, (X.shape[0], 1))
    X = (X if sparse.issparse(X) else X * 2 / np.sqrt(X.shape[1])).astype(np.float32).astype(float)
    shares = [
        softmax(np.maximum(X @ first + first_bias, 0) @ second + second_bias, axis=1)
        for first, second, first_bias, second_bias in model["networks"]
    ]
    return prior.sum() / len(shares) * sum(shares)


def _rules(model: _Stored, views: Views) -> Array:
    conditions = views.conditions[:, model["columns"]]
    met = np.split(conditions.indices, conditions.indptr[1:-1])
    return np.array([model["rates"][own].max(axis=0, initial=0) for own in met])


def _users_model(model: _Stored, views: Views) -> Array:
    scores = np.tile(model["prior"], (views.given.shape[0], 1))
    for labels, fitted in model["models"]:
        scores[:, labels] = Adapter.around(fitted, len(labels)).confidences(views.given)
    return scores


_SCORERS = {
    "kernel": _kernel_ridge,
    "forest": _forest,
    "network": _networks,
    "rules": _rules,
    "user": _users_model,
}
