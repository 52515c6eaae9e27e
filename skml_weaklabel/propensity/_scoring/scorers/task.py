"""What every scorer is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np
from scipy import sparse

from ...._core.arrays import Array, Sparse
from ..._cells import Cells
from .views import Views

FOLDS = 5


class Scorer(Protocol):
    """A fitted model, whose scores lie between 0 and 1, roughly.

    Scores have the shape (kinds, rows, width), since one scorer may give several kinds.
    """

    def predict(self, views: Views, cells: Cells) -> Array: ...


@dataclass(frozen=True)
class Task:
    """Learn from some rows, and score every row without having seen its own labels.

    The other rows must be scored with as much noise as those: a difference would tell which rows
    have labels, and bias the estimate of the missing rate.
    """

    views: Views
    #: The recorded labels of all rows, as CSR.
    positive: Sparse
    #: A mask of the cells whose value may be learned, or None if all may.
    usable: Array | None
    #: How much each row counts: 0 for one that is not learned from, and about 1 for the others.
    weights: Array
    #: Each row's fold, for the scorers that cross-validate.
    folds: Array
    cells: Cells
    rng: np.random.Generator
    n_jobs: int | None

    @property
    def n_rows(self) -> int:
        return self.positive.shape[0]

    @property
    def n_labels(self) -> int:
        return self.positive.shape[1]

    @cached_property
    def rows(self) -> Array:
        """The rows to learn from."""
        return np.flatnonzero(self.weights)

    @cached_property
    def other_rows(self) -> Array:
        return np.flatnonzero(self.weights == 0)

    @cached_property
    def prior(self) -> Array:
        return (self.positive.T @ self.weights + 0.5) / (self.usable_share * self.weights.sum() + 1)

    @cached_property
    def fold_priors(self) -> Array:
        """For each fold, the labels' rates in the other folds."""
        return np.array([self.without_fold(fold).prior for fold in range(FOLDS)])

    @cached_property
    def usable_share(self) -> Array:
        if self.usable is None:
            return np.ones(self.n_labels)
        return np.maximum(self.weights @ self.usable, 1) / self.weights.sum()

    @cached_property
    def votes(self) -> Sparse:
        """The positives, raised to make up for the cells that are not usable."""
        return (self.positive @ sparse.diags(1 / self.usable_share)).astype(np.float32)

    def centred(self, rows: Array) -> Array:
        """Regression targets whose expectation does not depend on which cells are usable."""
        targets = self.positive[rows].toarray() - self.prior.astype(np.float32)
        if self.usable is not None:
            targets *= self.usable[rows] / self.usable_share
        return targets

    def without_fold(self, fold: int) -> "Task":
        """Return the task with one fold left out, unless nothing else is there to learn from."""
        weights = self.weights * (self.folds != fold)
        return replace(self, weights=weights) if weights.any() else self

    def seeds(self, count: int) -> list[int]:
        return [int(seed) for seed in self.rng.integers(2**31, size=count)]


#: Returns fitted scorers, each with every row's out-of-sample scores.
FitScorers: TypeAlias = Callable[[Task], list[tuple[Scorer, Array]]]


def deal_folds(is_labelled: Array, groups: Array | None, rng: np.random.Generator) -> Array:
    """Give each row a fold, so that all folds get labelled rows and no group is split."""
    members = np.arange(len(is_labelled)) if groups is None else groups
    sizes = np.bincount(members, is_labelled)
    folds = np.empty(len(sizes), dtype=int)
    folds[np.lexsort((rng.random(len(sizes)), -sizes))] = np.arange(len(sizes)) % FOLDS
    return folds[members]


def rounded(weights: Array, step: float) -> Array:
    """Drop the digits that change no score, and would make up most of a model file."""
    return (np.rint(weights / step) * step + 0.0).astype(np.float32)


def later_share(n_new: int, n_all: int) -> np.float32:
    """Return the newest rows' share of a running mean, in which later rows count for more."""
    return np.float32(1 - (1 - n_new / n_all) ** 2)


def by_folds(fit: FitScorers, task: Task) -> list[tuple[Scorer, Array]]:
    """Cross-validate scorers that would otherwise leave out only single rows."""
    fitted = fit(task)
    for fold in np.unique(task.folds):
        rows = task.folds == fold
        for (_, scores), (_, held_out) in zip(fitted, fit(task.without_fold(fold)), strict=True):
            scores[:, rows] = held_out[:, rows]
    return fitted
