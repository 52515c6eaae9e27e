"""Extremely randomised trees, with out-of-bag scores.

scikit-learn's forests hold a dense value per node and label, which is gigabytes at a thousand
labels. These trees are grown on a random projection of the labels, and a leaf holds a sparse mean.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ...._core.arrays import Array, Matrix, Sparse
from ...._core.parallel import map_blocks, row_blocks
from ...._core.pooling import POOLED_ROWS
from ..._cells import Cells
from ..._compiled import Rows, as_rows, compiled, writable
from .task import Scorer, Task
from .tree_growing import N_TARGETS, grow_tree
from .views import Views

_BAG_SHARE = 0.7
_MOST_BAG_ROWS = 8000
# The share of the features that a split tries, if they are sparse.
_SPARSE_SHARE = 0.25
# A split is chosen on a sample of its rows, which holds about this many feature values.
_VALUES_PER_SPLIT = 6000
_MOST_VOTERS_PER_LEAF = 32
_TREES_PER_JOB = 25


@dataclass
class Forest:
    #: The nodes of all trees, as ``grow_tree`` describes them. A leaf has the feature -1.
    feature: Array
    threshold: Array
    link: Array
    roots: Array
    #: A row for each node, which for a leaf is the mean of its training rows' labels.
    leaves: Sparse
    prior: Array

    @classmethod
    def of_bags(
        cls,
        feature: Array,
        threshold: Array,
        link: Array,
        roots: Array,
        bags: Array,
        labels: Sparse,
        row_weights: Array,
        prior: Array,
    ) -> Self:
        """``bags`` has the rows that each tree was grown on, sorted by leaf.

        Release 0.2.0 stored a forest as these arguments.
        """
        is_leaf = feature < 0
        sizes = np.where(is_leaf, np.minimum(-feature, _MOST_VOTERS_PER_LEAF), 0)
        starts, nodes = np.append(0, sizes.cumsum()), np.repeat(np.arange(len(sizes)), sizes)
        places = link[nodes] + np.arange(len(nodes)) - starts[nodes]
        members = bags[np.searchsorted(roots, nodes, "right") - 1, places]
        shares = row_weights[members] / np.bincount(nodes, row_weights[members])[nodes]
        voters = Sparse((shares.astype(np.float32), members, starts), (len(sizes), labels.shape[0]))
        leaves = (voters @ labels).sorted_indices()
        return cls(np.where(is_leaf, -1, feature), threshold, link * ~is_leaf, roots, leaves, prior)

    def predict(self, views: Views, cells: Cells) -> Array:
        voters = np.ones((views.for_trees.shape[0], len(self.roots)), dtype=bool)
        return self.vote((views.for_trees, cells, voters))[None]

    def vote(self, block: tuple[Matrix, Cells, Array]) -> Array:
        """Average, for each row, the labels in the leaves of the trees that may vote on it."""
        X, cells, voters = block
        leaves = np.full(voters.shape, -1, dtype=np.int32)
        nodes = (self.feature, self.threshold, self.link, self.roots)
        _descend(as_rows(X), X.shape[1], *nodes, writable(voters, bool), leaves)
        sums = np.zeros((len(voters), cells.width), dtype=np.float32)
        wanted = writable(cells.labels, np.int32)
        _add_votes(leaves, as_rows(self.leaves), cells.n_labels, wanted, sums)
        counts = voters.sum(axis=1, keepdims=True, dtype=np.float32)
        prior = self.prior[cells.labels].astype(np.float32)
        return np.where(counts > 0, sums / np.maximum(counts, 1), prior)


def fit_forest(task: Task) -> list[tuple[Scorer, Array]]:
    X = task.views.for_trees
    bag_size = min(max(round(_BAG_SHARE * len(task.rows)), 1), _MOST_BAG_ROWS)
    share = _SPARSE_SHARE if sparse.issparse(X) else min(2 * X.shape[1] ** -0.5, 0.5)
    per_row = share * X.shape[1] if isinstance(X, np.ndarray) else X.nnz / X.shape[0]
    most_rows = int(np.clip(_VALUES_PER_SPLIT / max(per_row, 1), 64, 300))
    shared = (task, bag_size, (share, POOLED_ROWS, most_rows))
    # Small trees are quick to grow, and noisy, so there are more of them.
    n_trees = int(np.clip(100_000 // bag_size, 50, 150))
    seeds = task.seeds(n_trees)
    jobs = [seeds[block] for block in row_blocks(n_trees, _TREES_PER_JOB)]
    trees = [tree for grown in map_blocks(_grow, shared, jobs, task.n_jobs) for tree in grown]

    features, thresholds, links, bags = zip(*trees, strict=True)
    forest = Forest.of_bags(
        feature=np.concatenate(features),
        threshold=np.concatenate(thresholds),
        link=np.concatenate(links),
        roots=np.cumsum([0, *map(len, features[:-1])]),
        bags=np.array(bags),
        labels=task.votes,
        row_weights=task.weights.astype(np.float32),
        prior=task.prior,
    )
    voters = task.rng.random((task.n_rows, n_trees), dtype=np.float32) >= bag_size / len(task.rows)
    voters[task.rows] = True
    voters[np.array(bags), np.arange(n_trees)[:, None]] = False
    blocks = [
        (X[rows], task.cells.of_rows(rows), voters[rows]) for rows in row_blocks(task.n_rows, 4000)
    ]
    return [(forest, np.vstack(list(map_blocks(Forest.vote, forest, blocks, task.n_jobs)))[None])]


def _grow(
    shared: tuple[Task, int, tuple[float, int, int]], seeds: list[int]
) -> list[tuple[Array, ...]]:
    task, bag_size, settings = shared
    X = task.views.for_trees
    if sparse.issparse(X):
        columns, stored = np.empty((X.shape[1], 0), dtype=np.float32), (as_rows(X), as_rows(X.T))
    else:
        columns, stored = writable(X.T, np.float32), (as_rows(np.zeros((1, 1))),) * 2
    labels = task.positive if task.usable is None else task.centred(np.arange(task.n_rows))
    # Rare labels count for more than their variance alone would give them.
    emphasis = (task.prior * (1 - task.prior))[:, None] ** -0.25
    trees = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        projection: Array = np.eye(task.n_labels, N_TARGETS)
        if task.n_labels > N_TARGETS:
            projection = rng.integers(2, size=(task.n_labels, N_TARGETS)) - 0.5
        targets = writable(labels @ (projection * emphasis).astype(np.float32), np.float32)
        bag = rng.choice(task.rows, bag_size, replace=False).astype(np.int32)
        nodes = grow_tree(columns, *stored, bag, targets, *settings, rng)
        trees.append((*(part.copy() for part in nodes), bag))
    return trees


@compiled
def _descend(
    X: Rows,
    n_features: int,
    feature: Array,
    threshold: Array,
    link: Array,
    roots: Array,
    voters: Array,
    leaves: Array,
) -> None:
    starts, features, values = X
    dense = np.zeros(n_features, dtype=np.float32)
    for row in range(len(leaves)):
        for entry in range(starts[row], starts[row + 1]):
            dense[features[entry]] = values[entry]
        for tree in range(len(roots)):
            if voters[row, tree]:
                node = root = roots[tree]
                while feature[node] >= 0:
                    node = root + link[node] + (dense[feature[node]] > threshold[node])
                leaves[row, tree] = node
        for entry in range(starts[row], starts[row + 1]):
            dense[features[entry]] = 0


@compiled
def _add_votes(leaves: Array, means: Rows, n_labels: int, wanted: Array, sums: Array) -> None:
    starts, label_of, votes = means
    places = np.zeros(n_labels, dtype=np.int32)
    for row in range(len(leaves)):
        own = wanted[row % len(wanted)]
        for place in range(len(own)):
            places[own[place]] = place + 1
        for leaf in leaves[row]:
            if leaf < 0:
                continue
            for entry in range(starts[leaf], starts[leaf + 1]):
                place = places[label_of[entry]]
                if place > 0:
                    sums[row, place - 1] += votes[entry]
        for label in own:
            places[label] = 0
