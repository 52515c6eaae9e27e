"""Rows that wait on disk, in batches that are each a random mix of all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd

from ._dataset import Dataset
from ._spool import Spool

#: Dealing into more piles at once would cut the rows into very many tiny pieces.
_MOST_PILES = 24


class Batches:
    """Yields the same data sets each time. Their labels are sparse unless cells are unknown."""

    def __init__(
        self, parts: Iterable[Dataset], n_rows: int, batch_rows: int, rng: np.random.Generator
    ) -> None:
        self.n_rows = n_rows
        self._batches = Spool(_mixed(parts, n_rows, batch_rows, rng))
        self._changes: list[Callable[[Dataset], Dataset]] = []

    def __iter__(self) -> Iterator[Dataset]:
        batches = iter(self._batches)
        for change in self._changes:
            batches = map(change, batches)
        return batches

    def changed(self, change: Callable[[Dataset], Dataset]) -> "Batches":
        """Return batches that each pass through a function as they are read."""
        other = copy(self)
        other._changes = [*self._changes, change]
        return other


def compact(data: Dataset) -> Dataset:
    """Return the data with sparse labels, unless that would lose its unknown cells."""
    if data.sparse_labels or np.isnan(data.y).any():
        return data
    return replace(data, sparse_labels=True)


def with_dense_labels(data: Dataset) -> Dataset:
    if not data.sparse_labels:
        return data
    return replace(data, y=data.y.astype(bool).toarray(), sparse_labels=False)


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Stack parts of which only some may have sparse labels."""
    if not all(part.sparse_labels for part in parts):
        parts = list(map(with_dense_labels, parts))
    if isinstance(parts[0].X, pd.DataFrame):
        parts = _with_same_categories(parts)
    return compact(parts[0].stack(*parts[1:]))


def _with_same_categories(parts: Sequence[Dataset]) -> Sequence[Dataset]:
    """Without this, pandas 2 warns of a part in which a column of categories is all empty."""
    dtypes = {}
    for name in parts[0].X.select_dtypes("category"):
        own = [part.X[name].dtype for part in parts]
        if any(dtype != own[0] for dtype in own):
            values = set().union(*(dtype.categories.tolist() for dtype in own))
            dtypes[name] = pd.CategoricalDtype(sorted(values))
    return [replace(part, X=part.X.astype(dtypes)) for part in parts] if dtypes else parts


def _mixed(
    parts: Iterable[Dataset], n_rows: int, batch_rows: int, rng: np.random.Generator
) -> Iterator[Dataset]:
    """Deal the rows into piles, and each pile again, until it is no larger than a batch."""
    if n_rows <= batch_rows:
        yield joined(list(parts)).take(rng.permutation(n_rows))
        return
    n_batches = ceil(n_rows / batch_rows)
    n_piles = min(n_batches, _MOST_PILES)
    # Each pile gets a whole number of batches, so that all batches come out equally large.
    shares = np.bincount(np.arange(n_batches) % n_piles).cumsum()
    sizes = np.diff(shares * n_rows // n_batches, prepend=0)
    pile_of_row = rng.permutation(np.arange(n_piles, dtype=np.uint8).repeat(sizes))
    piles = [Spool[Dataset]() for _ in sizes]
    start = 0
    for part in _gathered(parts, batch_rows):
        own = pile_of_row[start : start + part.y.shape[0]]
        start += len(own)
        for number in np.unique(own):
            piles[number].append(part.take(own == number))
    for pile, size in zip(piles, sizes.tolist(), strict=True):
        yield from _mixed(pile, size, batch_rows, rng)
        pile.close()


def _gathered(parts: Iterable[Dataset], fewest_rows: int) -> Iterator[Dataset]:
    waiting, n_rows = [], 0
    for part in parts:
        waiting.append(part)
        n_rows += part.y.shape[0]
        if n_rows >= fewest_rows:
            yield joined(waiting)
            waiting, n_rows = [], 0
    if waiting:
        yield joined(waiting)
