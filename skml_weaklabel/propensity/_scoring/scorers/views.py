"""Forms of the features that do not depend on their units.

Stored models rely on the arithmetic of each kind of scales, so other arithmetic is a new kind.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from ...._core.arrays import Array, Matrix, Sparse, take_columns, to_dense, training_features
from ...._core.pooling import pooled_percentiles
from ....preprocessing import Features


@dataclass(frozen=True)
class Views:
    """The same rows, in the form that suits each scorer."""

    #: As the user gave them.
    given: Matrix
    #: Columns weighted by how telling they are: standardised if dense, tf-idf if sparse.
    weighted: Matrix = None
    #: Columns on one footing: ranks if dense, rows of length 1 if sparse.
    levelled: Matrix = None
    #: Few values per row, each of which means something alone.
    for_trees: Matrix = None
    #: Sparse 0/1 facts about a row, such as "has this word" or "is in this column's top tenth".
    conditions: Sparse = None
    #: The dense vectors among sparse features, if there are any.
    vectors: Array | None = None

    @property
    def for_networks(self) -> Matrix:
        """The weighted view, without the pieces of words, which are too many for a network."""
        return self.weighted if self.levelled.shape == self.weighted.shape else self.levelled

    def of_rows(self, rows: slice) -> "Views":
        views = (getattr(self, view.name) for view in fields(self))
        return Views(*(None if view is None else view[rows] for view in views))

    @cached_property
    def linear(self) -> Sparse:
        """The weighted view as sparse rows of length 1, and a last column of ones."""
        X = self.weighted
        rows = Sparse(normalize(X)) if isinstance(X, np.ndarray) else X
        ends, (n_rows, width) = rows.indptr[1:], X.shape
        values = np.insert(rows.data.astype(np.float32), ends, 1)
        starts = rows.indptr + np.arange(n_rows + 1, dtype=np.int32)
        entries = (values, np.insert(rows.indices, ends, width), starts)
        return sparse.csr_matrix(entries, (n_rows, width + 1))


@dataclass(frozen=True)
class DenseScales:
    centre: Array
    unit: Array
    quantiles: Array

    @classmethod
    def fit(cls, X: Array) -> Self:
        centre, ranges = X.mean(axis=0), np.ptp(X, axis=0)
        # Dividing by the range first keeps the squares of extreme units finite.
        spread = np.where(ranges > 0, ranges, np.inf)
        deviation = ((X - centre) / spread).std(axis=0)
        unit = np.where(deviation > 0, deviation, 1) * spread
        return cls(centre, unit, pooled_percentiles(X))

    def views(self, X: Array) -> Views:
        standard = np.clip((X - self.centre) / self.unit, -5, 5)
        low, high = self.quantiles[[10, 90]]
        conditions = sparse.csr_matrix(np.hstack([low > X, high < X]))
        return Views(X, standard, _ranks(X, self._marks), standard, conditions)

    @cached_property
    def _marks(self) -> list[tuple[Array, Array]]:
        return _marks(self.quantiles)


@dataclass(frozen=True)
class SparseScales:
    inverse_unit: Array
    idf: Array
    #: Measurements among one-hot or word columns, such as a year, which have no meaningful zero.
    measured: Array
    quantiles: Array

    @classmethod
    def fit(cls, X: Sparse) -> Self:
        counts = np.bincount(X.indices, minlength=X.shape[1])
        totals = np.bincount(X.indices, np.abs(X.data), minlength=X.shape[1])
        full = np.flatnonzero(counts > X.shape[0] / 2)
        measured = full[[len(np.unique(column)) > 2 for column in X[:, full].toarray().T]]
        return cls(
            inverse_unit=counts / np.where(totals > 0, totals, 1),
            idf=np.log((1 + X.shape[0]) / (1 + counts)) + 1,
            measured=measured,
            quantiles=pooled_percentiles(X[:, measured].toarray()),
        )

    def views(self, X: Sparse) -> Views:
        scaled = X.copy()
        scaled.data *= self.inverse_unit[X.indices]
        scaled.data = np.sign(scaled.data) * np.log2(1 + np.abs(scaled.data))
        if len(self.measured):
            scaled.data[np.isin(X.indices, self.measured)] = 0
            ranks = sparse.csr_matrix(_ranks(to_dense(X[:, self.measured]), _marks(self.quantiles)))
            placed = (ranks.data, self.measured[ranks.indices], ranks.indptr)
            scaled += sparse.csr_matrix(placed, X.shape)
        weighted = scaled.copy()
        weighted.data *= self.idf[scaled.indices]
        return Views(X, _unit_rows(weighted), _unit_rows(scaled), scaled, scaled > 0)


@dataclass(frozen=True)
class EncodedScales:
    """For text that a ``TableEncoder`` has weighted, and balanced against the other columns."""

    #: The columns that are not pieces of words.
    whole: Array

    def views(self, X: Sparse) -> Views:
        whole = take_columns(X, self.whole)
        return Views(X, _unit_rows(X), _unit_rows(whole), whole, whole > 0)


Scales: TypeAlias = DenseScales | SparseScales | EncodedScales


def fit_scales(X: Matrix, kinds: Array) -> Scales:
    """Choose the scales for features whose columns are of these kinds."""
    if not sparse.issparse(X):
        return DenseScales.fit(X)
    is_piece = kinds == "characters"
    if not is_piece.any():
        return SparseScales.fit(X)
    return EncodedScales(np.flatnonzero(~is_piece))


def weighted_view(features: Features) -> Matrix:
    """Return features in the form in which distances between their rows mean most."""
    X = training_features(features.matrix())[0]
    return fit_scales(X, features.kinds).views(X).weighted


def _unit_rows(X: Sparse) -> Sparse:
    """Do what ``normalize`` does, without the checks that would take most of one row's time."""
    lengths = np.repeat(row_norms(X), np.diff(X.indptr))
    return sparse.csr_matrix(
        (X.data / np.where(lengths > 0, lengths, 1), X.indices, X.indptr), X.shape
    )


def _marks(quantiles: Array) -> list[tuple[Array, Array]]:
    """Return each column's distinct quantiles and their ranks; tied ones take their middle rank."""
    marks = []
    for column in quantiles.T:
        values, first, counts = np.unique(column, return_index=True, return_counts=True)
        marks.append((values, (first + (counts - 1) / 2) / (len(column) - 1)))
    return marks


def _ranks(X: Array, marks: list[tuple[Array, Array]]) -> Array:
    return np.column_stack(
        [np.interp(column, *own) for column, own in zip(X.T, marks, strict=True)]
    )
