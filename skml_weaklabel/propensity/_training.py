"""What the method learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.arrays import Array, Matrix, MatrixLike
from .._core.validation import check_sample_weight, group_numbers
from .._labels.known import Labels
from .._labels.parsing import require_a_positive
from ._copies import find_originals


@dataclass(frozen=True)
class Training:
    X: Matrix
    known: Labels
    #: How much each row counts, with a mean of 1 over those that count at all.
    weights: Array
    #: Each row's group as a number from 0, if rows are related.
    groups: Array | None
    #: If a ``TableEncoder`` made ``X``, a mask of the columns that are pieces of words.
    is_piece: Array | None
    #: Likewise, a mask of the columns that come from dates.
    is_date: Array | None

    @classmethod
    def of(
        cls,
        X: Matrix,
        known: Labels,
        sample_weight: MatrixLike = None,
        groups: MatrixLike = None,
        is_piece: Array | None = None,
        is_date: Array | None = None,
    ) -> Self:
        n_rows = known.shape[0]
        weights = check_sample_weight(sample_weight, n_rows)
        if weights is None:
            weights = np.ones(n_rows)
        else:
            # Single precision cannot hold a wider range.
            weights[weights < 1e-9 * weights.max()] = 0
            require_a_positive(known.positives[weights > 0])
            weights = weights / weights[weights > 0].mean()
        return cls(X, known, weights, _related_rows(groups, n_rows), is_piece, is_date)

    @cached_property
    def originals(self) -> Array | None:
        """A number for each row that its copies share, unless groups say which rows are related."""
        if self.X is None or self.groups is not None:
            return None
        return find_originals(self.X, self.known)

    def without_copies(self) -> Self:
        """Return the rows in the order of their numbers in ``originals``, each only once."""
        assert self.originals is not None
        first = np.unique(self.originals, return_index=True)[1]
        weights = np.bincount(self.originals, self.weights) / np.bincount(self.originals)
        weights /= weights[weights > 0].mean()
        return replace(self, X=self.X[first], known=self.known[first], weights=weights)

    @cached_property
    def is_seen(self) -> Array:
        """A mask of the labels that there is a row to learn from."""
        return self.known.positives.T @ self.weights > 0

    @cached_property
    def sample(self) -> Array | slice:
        """Rows that each come up as often as their weight says, for estimates that count rows."""
        if (self.weights == 1).all():
            return slice(None)
        # Like rows are rounded together, so that no pattern in the rows' order can bias the sample.
        order = np.lexsort((self.known.counts, self.weights))
        times = np.empty(len(order), int)
        times[order] = np.diff(np.round(self.weights[order].cumsum()), prepend=0)
        if not self.known.counts[times > 0].any():
            times[np.argmax(self.weights * (self.known.counts > 0))] = 1
        return np.repeat(np.arange(len(times)), times)


def _related_rows(groups: MatrixLike, n_rows: int) -> Array | None:
    if groups is None:
        return None
    numbers = group_numbers(groups, n_rows)
    if not numbers.any():
        raise ValueError("groups holds one group, so no row could be held out. Leave it out.")
    return numbers if numbers.max() + 1 < n_rows else None
