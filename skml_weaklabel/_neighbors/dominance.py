"""Noticing a column, such as a date or an identifier, that decides the distances on its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Matrix, MatrixLike, stored_values, to_dense
from .._core.notices import warn

# The other metrics ignore a column's scale, or are not known to us.
_SCALE_SENSITIVE = (
    *("euclidean", "l2", "sqeuclidean", "nan_euclidean", "minkowski"),
    *("manhattan", "cityblock", "l1", "chebyshev"),
)
_FEWEST_ROWS, _PAIRS, _MOST_COLUMNS, _TIMES_THE_REST = 10, 256, 5, 20


def named_columns(X: Matrix, names: Sequence[str]) -> MatrixLike:
    """Return dense features as a frame, so that an estimator's warning can name a column."""
    return X if sparse.issparse(X) else pd.DataFrame(X, columns=names, copy=False)


def warn_of_dominant_columns(X: Matrix, metric: Any, names: Sequence[str] | None) -> None:
    columns = dominant_columns(X) if metric in _SCALE_SENSITIVE else []
    if not columns:
        return
    if names is not None and len(names) == X.shape[1]:
        listed = ", ".join(repr(str(names[column])) for column in columns)
    else:
        listed = f"{', '.join(map(str, columns))} (counted from 0)"
    subject = f"Column {listed} varies" if len(columns) == 1 else f"Columns {listed} vary"
    warn(
        f"{subject} so widely that the other columns hardly count in the distances between rows. "
        "Scale the features, with MinMaxScaler or a command's --scaling, and leave out dates and "
        "identifiers."
    )


def dominant_columns(X: Matrix) -> list[int]:
    """Return the few columns that each outweigh all the rest, between two typical rows."""
    if X.shape[0] < _FEWEST_ROWS:
        return []
    first, second = np.random.default_rng(0).integers(X.shape[0], size=(2, _PAIRS))
    # Halved and then divided, so that neither a difference nor its square overflows.
    gaps = X[first].astype(float) / 2 - X[second].astype(float) / 2
    gaps = gaps / max(np.abs(stored_values(gaps)).max(initial=0), 1e-300)
    squares = gaps.power(2) if sparse.issparse(gaps) else gaps**2
    means = np.asarray(squares.mean(axis=0)).ravel()
    widest = np.argsort(-means)
    for count in range(1, min(_MOST_COLUMNS, int(np.count_nonzero(means)) // 2) + 1):
        # The median, since a single outlier decides only its own row's distances.
        typical = np.median(to_dense(squares[:, widest[:count]]), axis=0)
        dominant = widest[:count][typical > _TIMES_THE_REST * means[widest[count:]].sum()]
        if dominant.size:
            return sorted(dominant.tolist())
    return []
