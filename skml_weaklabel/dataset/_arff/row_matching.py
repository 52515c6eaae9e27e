"""Which of a file's rows a data set holds, once they may have been picked, sorted or edited."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Array, Matrix, Sparse

#: A matrix of features and the names of its columns, then any other columns by name.
Columns = tuple[Matrix, Sequence[str], Mapping[str, Any]]


def matching_rows(loaded: Columns, now: Columns) -> Array | None:
    """Return each present row's position among the loaded ones, or ``None`` if that is in doubt."""
    old, new = _comparable(loaded, now)
    if old.shape == new.shape:
        is_unchanged = (old != new).getnnz(axis=0) == 0
        if is_unchanged.all() and old.shape[1]:
            return np.arange(old.shape[0])
        if len(set(_keys(old[:, is_unchanged]))) == old.shape[0]:
            return np.arange(old.shape[0])
    position_of: dict[bytes, int] = {}
    for position, key in enumerate(_keys(old)):
        position_of[key] = -1 if key in position_of else position
    rows = np.array([position_of.get(key, -1) for key in _keys(new)], dtype=int)
    return rows if (rows >= 0).all() else None


def _comparable(loaded: Columns, now: Columns) -> tuple[Sparse, Sparse]:
    """Return the columns that both have as two matrices, with a code for each other value."""
    shared = set(loaded[1]) & set(now[1])
    blocks = []
    for X, names, _ in (loaded, now):
        position_of = {name: position for position, name in enumerate(names)}
        block = sparse.csr_matrix(X)[:, [position_of[name] for name in sorted(shared)]]
        block.data[np.isnan(block.data)] = np.finfo(float).min
        blocks.append([block])
    n_loaded = loaded[0].shape[0]
    for name in loaded[2].keys() & now[2].keys():
        codes, _ = pd.factorize(pd.Series([*loaded[2][name], *now[2][name]], dtype=object))
        blocks[0].append(sparse.csr_matrix(codes[:n_loaded, None]))
        blocks[1].append(sparse.csr_matrix(codes[n_loaded:, None]))
    old, new = (sparse.hstack(own, format="csr", dtype=float) for own in blocks)
    return old, new


def _keys(matrix: Sparse) -> list[bytes]:
    matrix.eliminate_zeros()
    matrix.sort_indices()
    columns, values = matrix.indices.astype(np.int64), matrix.data
    bounds = zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True)
    return [columns[start:end].tobytes() + values[start:end].tobytes() for start, end in bounds]
