"""Scores each cell by the one condition of its row that best implies the label.

A single word or motif often settles a rare label, and smooth models average that away.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...._core.arrays import Array, Sparse
from ..._cells import Cells
from ..._compiled import Rows, as_rows, compiled, writable
from .task import Scorer, Task
from .views import Views

# Each condition counts as met by this many more rows, which have the labels at their usual rates.
_PRIOR_WEIGHT = 2
# A weaker rule counts for nothing, which keeps the table small.
_WEAKEST_RATE = 0.02


@dataclass
class Rules:
    #: How many rows meet each condition and have each label, and how many meet it at all.
    hits: Sparse
    trials: Array
    prior: Array

    def predict(self, views: Views, cells: Cells) -> Array:
        n_rows = views.conditions.shape[0]
        no_labels = sparse.csr_matrix((n_rows, cells.n_labels))
        return self.best_rates(views, cells, no_labels, np.zeros(n_rows))

    def best_rates(self, views: Views, cells: Cells, own_labels: Sparse, weights: Array) -> Array:
        """Each row's own labels, which were counted with these weights, are left out."""
        best = np.zeros((len(weights), cells.width), dtype=np.float32)
        table = (as_rows(self.hits), writable(self.trials, float), writable(self.prior, float))
        own = (as_rows(own_labels), writable(weights, float))
        _find_best(as_rows(views.conditions), *table, *own, writable(cells.labels, np.int32), best)
        return best[None]


def fit_rules(task: Task) -> list[tuple[Scorer, Array]]:
    meeting = (task.views.conditions.T @ sparse.diags(task.weights)).tocsr()
    hits, trials = (meeting @ task.votes).astype(np.float32), np.ravel(meeting.sum(axis=1))
    hits.data[hits.data < _WEAKEST_RATE / 2 * np.repeat(trials, np.diff(hits.indptr))] = 0
    hits.eliminate_zeros()
    rules = Rules(hits, trials, task.prior)
    return [(rules, rules.best_rates(task.views, task.cells, task.votes, task.weights))]


@compiled
def _find_best(
    conditions: Rows,
    hits: Rows,
    trials: Array,
    prior: Array,
    own_labels: Rows,
    weights: Array,
    wanted: Array,
    best: Array,
) -> None:
    starts, met, _ = conditions
    hit_starts, hit_labels, counts = hits
    own_starts, own_label_of, own_votes = own_labels
    places = np.zeros(len(prior), dtype=np.int32)
    own = np.zeros(len(prior))
    for row in range(len(best)):
        labels = wanted[row % len(wanted)]
        for place in range(len(labels)):
            places[labels[place]] = place + 1
        for entry in range(own_starts[row], own_starts[row + 1]):
            own[own_label_of[entry]] = own_votes[entry] * weights[row]
        for condition in met[starts[row] : starts[row + 1]]:
            scale = 1 / (trials[condition] - weights[row] + _PRIOR_WEIGHT)
            for entry in range(hit_starts[condition], hit_starts[condition + 1]):
                label = np.uint32(hit_labels[np.uint32(entry)])
                count = counts[np.uint32(entry)] - own[label]
                if places[label] and count > 1e-4 and count * scale > _WEAKEST_RATE:
                    rate = (count + _PRIOR_WEIGHT * prior[label]) * scale
                    best[row, places[label] - 1] = max(best[row, places[label] - 1], rate)
        for label in labels:
            places[label] = 0
        for entry in range(own_starts[row], own_starts[row + 1]):
            own[own_label_of[entry]] = 0
