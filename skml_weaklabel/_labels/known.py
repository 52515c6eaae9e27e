"""The one type for what is known of some rows' labels.

The measures do not use it for their truth, since listing those cells would double their time.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.arrays import Array, Sparse, ones_at
from .size import require_room_for_dense
from .space import LabelSpace


@dataclass(frozen=True, eq=False)
class Labels:
    """Lists the known cells, so its memory follows their number. Every other cell is unknown.

    A method that works on all cells at once takes the masks ``relevant``, ``irrelevant`` and
    ``unknown``, which are made when it first asks.
    """

    #: Matrices of float32 ones.
    positives: Sparse
    negatives: Sparse
    space: LabelSpace
    #: Whether all cells but the positives are irrelevant. They are then not listed.
    is_complete: bool = False

    @classmethod
    def from_masks(cls, relevant: Array, irrelevant: Array) -> Self:
        return cls(ones_at(relevant), ones_at(irrelevant), LabelSpace(relevant.shape[1]))

    @classmethod
    def from_complete(cls, relevant: Array) -> Self:
        unlisted = Sparse(relevant.shape, dtype=np.float32)
        return cls(ones_at(relevant), unlisted, LabelSpace(relevant.shape[1]), is_complete=True)

    @property
    def shape(self) -> tuple[int, int]:
        return self.positives.shape

    @cached_property
    def counts(self) -> Array:
        """The number of positives in each row."""
        return np.diff(self.positives.indptr)

    @property
    def n_unknown(self) -> int:
        n_unlisted = self.shape[0] * self.shape[1] - self.positives.nnz - self.negatives.nnz
        return 0 if self.is_complete else n_unlisted

    @property
    def positives_only(self) -> bool:
        """Whether no negative is listed to learn from, which also holds for complete labels."""
        return not self.negatives.nnz

    @property
    def labelled_rows(self) -> Array:
        """A mask of the rows that have a listed cell."""
        return self.counts + np.diff(self.negatives.indptr) > 0

    def has_scarce_negatives(self) -> bool:
        """Tell whether the known cells are too positive to pass for a sample of all cells."""
        n_negatives = self.shape[0] * self.shape[1] - self.positives.nnz - self.n_unknown
        return self.positives.nnz > 2 * n_negatives

    @cached_property
    def relevant(self) -> Array:
        return _mask(self.positives)

    @cached_property
    def irrelevant(self) -> Array:
        return ~self.relevant if self.is_complete else _mask(self.negatives)

    @property
    def unknown(self) -> Array:
        return ~(self.relevant | self.irrelevant)

    def __getitem__(self, rows: Array | slice) -> Self:
        return replace(self, positives=self.positives[rows], negatives=self.negatives[rows])

    def of_labels(self, columns: Array | slice | list[int]) -> "Labels":
        """Return some columns, without names or hierarchy."""
        positives, negatives = self.positives[:, columns], self.negatives[:, columns]
        return Labels(positives, negatives, LabelSpace(positives.shape[1]), self.is_complete)

    def without(self, hidden: Array) -> "Labels":
        """Return these labels with the cells of a mask made unknown."""
        kept = ones_at(self.relevant & ~hidden), ones_at(self.irrelevant & ~hidden)
        return Labels(*kept, self.space)

    def completed(self, recovered: Array) -> Array:
        """Return 0/1 labels with the unknown cells taken from a mask."""
        return ((recovered | self.relevant) & ~self.irrelevant).astype(np.int64)

    def with_nan(self) -> Array:
        """Return the labels in the ``"nan"`` encoding, as integers if none is unknown."""
        if self.n_unknown:
            return np.where(self.unknown, np.nan, self.relevant)
        return self.relevant.astype(np.int64)


def _mask(ones: Sparse) -> Array:
    require_room_for_dense(ones.shape)
    return ones.astype(bool).toarray()
