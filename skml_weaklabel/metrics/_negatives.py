"""Whether incomplete labels know enough negatives to be measured on their known cells."""

from typing import NamedTuple

import numpy as np

from .._core.arrays import Matrix, MatrixLike
from .._labels.known import Labels
from .._labels.parsing import check_encoding, parse_labels, sparse_ones


class CellCounts(NamedTuple):
    """What some rows' labels know.

    A fold's training and validation counts add up to those of all rows. So a choice made from
    their sum is the same in every fold, however near the boundary it lies.
    """

    positives: int = 0
    negatives: int = 0
    unknown: int = 0
    #: Rows that have a negative and no unknown cell.
    complete_rows: int = 0

    @classmethod
    def of(cls, known: Labels) -> "CellCounts":
        (n_rows, n_labels), n_listed = known.shape, np.diff(known.negatives.indptr)
        negatives = n_labels - known.counts if known.is_complete else n_listed
        is_complete = (negatives > 0) & (known.counts + negatives == n_labels)
        n_positives, n_negatives = int(known.counts.sum()), int(negatives.sum())
        n_unknown = n_rows * n_labels - n_positives - n_negatives
        return cls(n_positives, n_negatives, n_unknown, int(is_complete.sum()))

    def plus(self, other: "CellCounts") -> "CellCounts":
        return CellCounts(*(own + theirs for own, theirs in zip(self, other, strict=True)))

    def lack_negatives(self, positives_per_negative: int = 2) -> bool:
        """Tell whether no negative is known, or too few to pass for a sample of the cells."""
        are_few = self.positives > positives_per_negative * self.negatives
        # Nearly complete labels that are mostly ones do not lack their negatives.
        return not self.negatives or (are_few and self.unknown > self.negatives)


def truth_to_score(y: MatrixLike, encoding: str | None) -> tuple[Matrix, CellCounts]:
    """Return incomplete labels as a measure takes them, and what they know."""
    check_encoding(encoding)
    if (relevant := sparse_ones(y)) is not None:
        n_zeros = relevant.shape[0] * relevant.shape[1] - relevant.nnz
        if encoding not in ("nan", "sentinel"):
            return relevant, CellCounts(relevant.nnz, unknown=n_zeros)
        n_rows = int((relevant.getnnz(axis=1) < relevant.shape[1]).sum())
        return relevant, CellCounts(relevant.nnz, n_zeros, complete_rows=n_rows)
    known = parse_labels(y, encoding)
    return known.relevant if known.positives_only else known.with_nan(), CellCounts.of(known)


def lacks_negatives(scored: CellCounts, training: CellCounts) -> bool:
    """Tell whether to measure by the positives alone, with one answer for all folds of a search.

    Complete labels are the exception: they never lack their negatives.
    """
    if scored.negatives and not scored.unknown:
        return False
    return scored.plus(training).lack_negatives()


def require_own_negatives(name: str, scored: CellCounts) -> None:
    """Refuse rows whose negatives are nearly all elsewhere, with a wide margin for chance."""
    if scored.unknown and scored.positives and scored.lack_negatives(8):
        raise ValueError(
            f"The training labels know enough negatives for {name}, but these rows have "
            f"{scored.negatives} beside {scored.positives} positives, so it would reward "
            "predicting every label. Shuffle the folds, or measure by the positives alone, with "
            "weak_label_scorer('lee_liu')."
        )
