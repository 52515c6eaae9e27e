"""Extremely randomised trees, with out-of-bag scores.

scikit-learn's forests hold a dense value per node and label, which is gigabytes at a thousand
labels. Here its trees are grown on a projection of the labels, and only their splits are kept.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.tree import ExtraTreeRegressor

from ..._core.arrays import Array, Matrix, to_dense
from ..._core.parallel import map_blocks, row_blocks
from ..._core.storage import stored_as
from .task import Task
from .views import Views

_BAG_SHARE = 0.7
_MOST_BAG_ROWS = 8000
_MOST_OUTPUTS = 24
_MOST_CELLS_PER_SPLIT = 600_000
_MOST_DENSE_CELLS = 2**27


class _Tree(NamedTuple):
    feature: Array
    threshold: Array
    to_right: Array
    bag: Array


@stored_as("forest")
@dataclass
class Forest:
    #: The nodes of all trees, depth first, so that a left child is always the next node.
    feature: Array
    threshold: Array
    to_right: Array
    roots: Array
    #: For each tree, the rows it was grown on, and their leaves.
    bags: Array
    bag_leaves: Array
    labels: Matrix
    prior: Array

    @classmethod
    def fit(
        cls, task: Task, n_trees: int, max_features: float | str, leaf_size: int
    ) -> tuple[Self, Array]:
        X = task.views.for_trees.astype(np.float32)
        if sparse.issparse(X) and X.shape[0] * X.shape[1] <= _MOST_DENSE_CELLS:
            X = X.toarray()
        targets = task.centred / (task.prior * (1 - task.prior)) ** 0.25
        bag_size = min(max(round(_BAG_SHARE * len(task.rows)), 1), _MOST_BAG_ROWS)
        if not isinstance(max_features, str):
            max_features = max(
                1, min(int(max_features * X.shape[1]), _MOST_CELLS_PER_SPLIT // bag_size)
            )
        settings = {"max_features": max_features, "min_samples_leaf": leaf_size + bag_size // 3000}
        shared = (X, task.rows, targets, bag_size, settings)
        seeds = task.rng.integers(2**31, size=n_trees).tolist()
        trees, leaves = map(list, zip(*map_blocks(_grow, shared, seeds, task.n_jobs), strict=True))

        starts = np.cumsum([0] + [len(tree.feature) for tree in trees])
        reached = np.column_stack(leaves) + starts[:-1].astype(np.int32)
        bags = np.column_stack([tree.bag for tree in trees])
        each_tree = np.arange(n_trees)
        scorer = cls(
            feature=np.concatenate([tree.feature for tree in trees]),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            to_right=np.concatenate([tree.to_right for tree in trees]),
            roots=starts[:-1],
            bags=bags,
            bag_leaves=reached[task.rows[bags], each_tree],
            labels=sparse.csr_matrix(task.positive) @ sparse.diags(1 / task.usable_share),
            prior=task.prior,
        )
        votes = (task.rng.random(reached.shape) >= bag_size / len(task.rows)).astype(np.float32)
        votes[task.rows] = 1
        votes[task.rows[bags], each_tree] = 0
        return scorer, scorer._mean_vote(reached, votes)

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        X = views.for_trees.astype(np.float32)
        blocks = [X[rows] for rows in row_blocks(X.shape[0], min(500, 2**23 // X.shape[1]))]
        reached = np.vstack(list(map_blocks(Forest._descend, self, blocks, n_jobs)))
        return self._mean_vote(reached, np.ones(reached.shape, dtype=np.float32))

    def _descend(self, X: Matrix) -> Array:
        """Return the leaf that each row reaches in each tree."""
        X, n_trees = to_dense(X), len(self.roots)
        nodes = np.tile(self.roots, len(X))
        moving = np.arange(len(nodes))
        while len(moving := moving[self.feature[nodes[moving]] >= 0]):
            at = nodes[moving]
            goes_left = X[moving // n_trees, self.feature[at]] <= self.threshold[at]
            nodes[moving] += np.where(goes_left, 1, self.to_right[at])
        return nodes.reshape(len(X), n_trees)

    def _mean_vote(self, reached: Array, votes: Array) -> Array:
        n_nodes, leaves = len(self.feature), self.bag_leaves.ravel()
        members = sparse.csr_matrix(
            (1 / np.bincount(leaves)[leaves], (leaves, self.bags.ravel())),
            shape=(n_nodes, self.labels.shape[0]),
        )
        leaf_means = members.astype(np.float32) @ self.labels.astype(np.float32)
        pointers = np.arange(len(reached) + 1) * reached.shape[1]
        ballots = sparse.csr_matrix(
            (votes.ravel(), reached.ravel(), pointers), (len(votes), n_nodes)
        )
        counts = votes.sum(axis=1, keepdims=True)
        means = (ballots @ leaf_means).toarray() / np.maximum(counts, 1)
        return np.where(counts > 0, means, self.prior.astype(np.float32))


def _grow(
    shared: tuple[Matrix, Array, Array, int, dict[str, Any]], seed: int
) -> tuple[_Tree, Array]:
    X, rows, targets, bag_size, settings = shared
    rng = np.random.default_rng(seed)
    bag = np.sort(rng.choice(len(rows), bag_size, replace=False)).astype(np.int32)
    outputs = targets[bag]
    if outputs.shape[1] > _MOST_OUTPUTS:
        outputs = outputs @ rng.normal(size=(outputs.shape[1], _MOST_OUTPUTS))
    model = ExtraTreeRegressor(**settings, random_state=seed).fit(X[rows[bag]], outputs)
    nodes = model.tree_
    to_right = (nodes.children_right - np.arange(nodes.node_count)).astype(np.int32)
    tree = _Tree(nodes.feature.astype(np.int32), nodes.threshold.copy(), to_right, bag)
    return tree, model.apply(X, check_input=False).astype(np.int32)
