"""What every scorer is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..._core.arrays import Array
from .views import Views


class Scorer(Protocol):
    """A fitted model. ``fit(task)`` returns it with every row's out-of-sample scores."""

    def predict(self, views: Views, n_jobs: int | None) -> Array: ...


@dataclass
class Task:
    """Learn from some rows, and score every row without having seen its own labels.

    The other rows must be scored with as much noise as those: a difference would tell which rows
    have labels, and bias the estimate of the missing rate.
    """

    views: Views
    n_rows: int
    #: The rows to learn from, to which the next two masks belong.
    rows: Array
    positive: Array
    #: The cells whose value may be learned; the others are neither positive nor negative.
    usable: Array
    rng: np.random.Generator
    n_jobs: int | None

    @property
    def n_labels(self) -> int:
        return self.positive.shape[1]

    @cached_property
    def other_rows(self) -> Array:
        return np.setdiff1d(np.arange(self.n_rows), self.rows)

    @cached_property
    def prior(self) -> Array:
        return (self.positive.sum(axis=0) + 0.5) / (self.usable.sum(axis=0) + 1)

    @cached_property
    def usable_share(self) -> Array:
        return np.maximum(self.usable.sum(axis=0), 1) / len(self.rows)

    @cached_property
    def centred(self) -> Array:
        """Regression targets whose expectation does not depend on which cells are usable."""
        return self.usable * (self.positive - self.prior) / self.usable_share
