"""Which rows of a large file make its sample."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object
from scipy import sparse

from .._core.arrays import Array, Matrix
from ._dataset import Dataset

#: So many rows of each label are in the sample, or all that it has.
FEWEST_ROWS_OF_A_LABEL = 5
#: Rows stay together only if a sample has room for this many such sets, one for each fold.
_FEWEST_SETS = 5
#: The rows that must be in the sample bring their sets along, up to this share of its size.
_MOST_GROWTH = 0.5


def sample_rows(
    parts: Iterable[Dataset], size: int, is_required: Array, rng: np.random.Generator
) -> Array:
    """Tell for each row of ``parts``, which are read several times, whether it is in the sample."""
    keys = _keys(parts, size // _FEWEST_SETS, rng)
    is_drawn = keys <= np.partition(keys, size - 1)[size - 1]
    is_required = is_required.copy()
    is_required[_rows_for_each_label(parts, keys)] = True
    is_added = np.isin(keys, keys[is_required & ~is_drawn])
    n_brought_along = np.count_nonzero(is_added & ~is_required)
    return is_drawn | (is_added if n_brought_along <= _MOST_GROWTH * size else is_required)


def _keys(parts: Iterable[Dataset], largest_set: int, rng: np.random.Generator) -> Array:
    """Return a random number for each row, which it shares with its group or with its copies."""
    salt = rng.integers(2**64, dtype=np.uint64)

    def salted(hashes: Iterable[Array]) -> Array:
        return np.concatenate([hash_array(each ^ salt) for each in hashes])

    has_groups = next(iter(parts)).groups is not None
    of_features = (_feature_hashes(part.X) for part in parts)
    of_groups = (hash_array(np.array(list(map(str, part.groups)), object)) for part in parts)
    keys = salted(of_groups if has_groups else of_features)
    if has_groups and (is_parted := _in_large_sets(keys, largest_set)).any():
        keys[is_parted] = salted(of_features)[is_parted]
    is_parted = _in_large_sets(keys, largest_set)
    keys[is_parted] = rng.integers(2**64, size=is_parted.sum(), dtype=np.uint64)
    return keys


def _in_large_sets(keys: Array, largest_set: int) -> Array:
    ordered, gap = np.sort(keys), max(largest_set, 1)
    return np.isin(keys, np.unique(ordered[gap:][ordered[gap:] == ordered[:-gap]]))


def _feature_hashes(X: Matrix) -> Array:
    if isinstance(X, pd.DataFrame):
        return hash_pandas_object(X, index=False).to_numpy()
    X = sparse.csr_matrix(X)
    of_cells = hash_array(hash_array(X.data) + X.indices.astype(np.uint64)) * (X.data != 0)
    # Sums that wrap around, so their differences are exact.
    sums = np.append(np.uint64(0), of_cells.cumsum())
    return np.diff(sums[X.indptr])


def _rows_for_each_label(parts: Iterable[Dataset], keys: Array) -> Array:
    """Return each label's rows with the lowest keys. Those of a common label are drawn anyway."""
    rows, labels, start = np.empty(0, int), np.empty(0, int), 0
    for part in parts:
        own_rows, own_labels = (part.y == 1).nonzero()
        rows, labels = np.append(rows, start + own_rows), np.append(labels, own_labels)
        order = np.lexsort((keys[rows], labels))
        ranks = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
        kept = order[ranks < FEWEST_ROWS_OF_A_LABEL]
        rows, labels = rows[kept], labels[kept]
        start += part.y.shape[0]
    return rows
