"""Trees of labels, which find each row's likely labels without scoring all the others.

Similar labels are grouped, and the groups again. A linear machine at each node learns, from the
rows that reach its parent, whether a row has any of the node's labels (Prabhu et al., 2018).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ...._core.arrays import Array, Sparse
from ...._core.parallel import map_blocks
from ..._cells import Cells
from ..._compiled import Rows, as_rows, compiled
from .linear import fit_machines
from .task import FOLDS, Task
from .tree_growing import first_at_least
from .views import Views

SHORTLIST = 64
_MOST_LABELS_PER_GROUP = 100
_MOST_HALVINGS = 5
_BEAM = 10
_COST, _EPOCHS = 1.0, 5
_SMALLEST_WEIGHT = 0.05


@dataclass
class LabelTree:
    #: Of shape (features + 1, nodes). Node 0 is the root, and a node's children are adjacent.
    weights: Sparse
    first_child: Array
    n_children: Array
    #: A leaf's label, or -1 for a group.
    label: Array

    def best_labels(self, X: Sparse) -> tuple[Array, Array]:
        """Return each row's best labels and their scores, which are 0 where too few were found."""
        labels = np.zeros((X.shape[0], SHORTLIST), dtype=np.int32)
        scores = np.zeros(labels.shape, dtype=np.float32)
        nodes = (self.first_child, self.n_children, self.label)
        _search(as_rows(X), as_rows(self.weights), *nodes, labels, scores)
        return labels, scores


@dataclass
class LabelTrees:
    #: One for each fold.
    trees: list[LabelTree]
    #: The commonest labels, which fill a shortlist that would be too short.
    common: Array
    n_labels: int

    def shortlist(self, views: Views) -> tuple[Cells, Array]:
        """Return the labels with the best mean score over the trees, and that score."""
        X = views.linear
        found = [tree.best_labels(X) for tree in self.trees]
        filling = np.tile(self.common, (X.shape[0], 1))
        labels = np.hstack([labels for labels, _ in found] + [filling])
        scores = np.hstack([scores / len(found) for _, scores in found] + [np.zeros(filling.shape)])
        order = np.argsort(labels, axis=1, kind="stable")
        labels = np.take_along_axis(labels, order, axis=1)
        is_first = np.diff(labels, axis=1, prepend=-1) > 0
        sums = np.full(labels.shape, -1.0)
        in_order = np.take_along_axis(scores, order, axis=1).ravel()
        sums[is_first] = np.add.reduceat(in_order, np.flatnonzero(is_first))
        best = np.argsort(-sums, axis=1, kind="stable")[:, :SHORTLIST]
        cells = Cells(np.take_along_axis(labels, best, axis=1), self.n_labels)
        return cells, np.take_along_axis(sums, best, axis=1)[None]


def fit_label_trees(task: Task) -> tuple[LabelTrees, Cells, Array]:
    """Return the trees, and each row's shortlist and scores from the tree that did not see it."""
    common = np.argsort(-task.prior, kind="stable")[:SHORTLIST].astype(np.int32)
    trees = list(map_blocks(_grow, task, list(enumerate(task.seeds(FOLDS))), task.n_jobs))
    labels = np.empty((task.n_rows, SHORTLIST), dtype=np.int32)
    scores = np.empty((1, *labels.shape), dtype=np.float32)
    for fold in np.unique(task.folds):
        rows = task.folds == fold
        alone = LabelTrees([trees[fold]], common, task.n_labels)
        cells, scores[:, rows] = alone.shortlist(Views(None, task.views.weighted[rows]))
        labels[rows] = cells.labels
    return LabelTrees(trees, common, task.n_labels), Cells(labels, task.n_labels), scores


def _grow(task: Task, job: tuple[int, int]) -> LabelTree:
    fold, seed = job
    rng, rows = np.random.default_rng(seed), task.without_fold(fold).rows
    X, costs = task.views.linear[rows], _COST * task.weights[rows]
    rows_of = task.positive[rows].T.tocsr()
    profiles = normalize(rows_of @ X[:, :-1])

    # Each node is the labels under it, and the list grows while it is walked.
    nodes = [np.flatnonzero(rows_of.getnnz(axis=1))]
    weights = [sparse.csc_matrix((X.shape[1], 1), dtype=np.float32)]
    first_child, n_children = [], []
    for node, labels in enumerate(nodes):
        children = _children(labels, profiles, rng) if len(labels) > 1 or node == 0 else []
        first_child.append(len(nodes))
        n_children.append(len(children))
        if not children:
            continue
        nodes += children
        pairs = rows_of[np.concatenate(children)].tocoo()
        reached, places = np.unique(pairs.col, return_inverse=True)
        child_of = np.repeat(np.arange(len(children)), [len(child) for child in children])
        signs = np.full((len(reached), len(children)), -1, dtype=np.float32)
        signs[places, child_of[pairs.row]] = 1
        weights.append(
            fit_machines(X[reached], signs, costs[reached], _SMALLEST_WEIGHT, _EPOCHS, rng).tocsc()
        )
    label = [labels[0] if node and len(labels) == 1 else -1 for node, labels in enumerate(nodes)]
    numbers = (np.array(part, dtype=np.int32) for part in (first_child, n_children, label))
    return LabelTree(sparse.hstack(weights, format="csc").tocsr(), *numbers)


def _children(labels: Array, profiles: Sparse, rng: np.random.Generator) -> list[Array]:
    if len(labels) <= _MOST_LABELS_PER_GROUP:
        return list(labels[:, None])
    groups = [labels]
    for _ in range(_MOST_HALVINGS):
        if len(groups[0]) > _MOST_LABELS_PER_GROUP:
            groups = [group[half] for group in groups for half in _halves(profiles[group], rng)]
    return groups


def _halves(profiles: Sparse, rng: np.random.Generator) -> list[Array]:
    """Split rows of length 1 into two equal clusters, by spherical two-means."""
    profiles = profiles[:, np.flatnonzero(profiles.getnnz(axis=0))]
    columns, size = profiles.T, profiles.shape[0]
    halves = np.array_split(rng.permutation(size), 2)
    for _ in range(5):
        direction = np.zeros(profiles.shape[1], dtype=np.float32)
        for half, sign in zip(halves, (1, -1), strict=True):
            centre = columns @ np.bincount(half, minlength=size).astype(np.float32)
            direction += sign * centre / max(np.linalg.norm(centre), 1e-9)
        halves = np.array_split(np.argsort(-(profiles @ direction), kind="stable"), 2)
    return halves


@compiled
def _search(
    X: Rows,
    weights: Rows,
    first_child: Array,
    n_children: Array,
    label: Array,
    labels: Array,
    scores: Array,
) -> None:
    """Follow the best few groups of each level, and keep the best labels that they lead to."""
    starts, features, values = X
    weight_starts, node_of, weight_values = weights
    margins = np.zeros(len(label), dtype=np.float32)
    groups = np.zeros((2, _BEAM), dtype=np.int32)
    chances = np.zeros((2, _BEAM), dtype=np.float32)
    for row in range(len(labels)):
        level = 0
        groups[0, 0], chances[0, 0] = 0, 1
        while chances[level, 0] > 0:
            for place in range(_BEAM):
                group, chance = groups[level, place], chances[level, place]
                chances[level, place] = 0
                if chance == 0:
                    break
                first, end = first_child[group], first_child[group] + n_children[group]
                for entry in range(starts[row], starts[row + 1]):
                    low, high = weight_starts[features[entry]], weight_starts[features[entry] + 1]
                    at = first_at_least(node_of, low, high, first)
                    while at < high and node_of[at] < end:
                        margins[node_of[at]] += values[entry] * weight_values[at]
                        at += 1
                for child in range(first, end):
                    score = np.float32(chance * np.exp(-(max(1 - margins[child], 0) ** 2)))
                    margins[child] = 0
                    if label[child] >= 0:
                        _keep_if_among_best(labels[row], scores[row], label[child], score)
                    else:
                        _keep_if_among_best(
                            groups[1 - level], chances[1 - level], np.int32(child), score
                        )
            level = 1 - level


@compiled
def _keep_if_among_best(items: Array, scores: Array, item: int, score: float) -> None:
    place = len(items) - 1
    if score <= scores[place]:
        return
    while place > 0 and scores[place - 1] < score:
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score
