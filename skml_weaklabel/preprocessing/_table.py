"""One way to read the columns of a pandas frame, a polars frame, an array or a list of texts."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import MatrixLike

#: The name of the one column that a list of texts has.
TEXT_COLUMN = "text"


class InputTable:
    """The columns of ``X`` by name. Those of an array are named x0, x1 and so on."""

    def __init__(self, X: MatrixLike) -> None:
        self.is_texts = _is_texts(X)
        self.has_names = hasattr(X, "columns")
        if self.is_texts:
            columns, self.names = [np.array(list(X), dtype=object)], [TEXT_COLUMN]
        elif self.has_names:
            columns, self.names = [X[name] for name in X.columns], list(map(str, X.columns))
        else:
            X = _as_array(X)
            columns, self.names = list(X.T), [f"x{number}" for number in range(X.shape[1])]
        self._columns: dict[str, Any] = dict(zip(self.names, columns, strict=True))
        if len(self._columns) < len(self.names):
            repeated = Counter(self.names).most_common(1)[0][0]
            raise ValueError(f"X has several columns named {repeated!r}. Keep one of them.")
        self.n_rows = len(X)
        if self.n_rows == 0:
            raise ValueError("X has no rows. Pass at least one.")

    def series(self, name: str) -> pd.Series:
        """Return a column with its type, from which its role is judged."""
        if isinstance(self._columns[name], pd.Series):
            return self._columns[name]
        column = pd.Series(self.values(name), name=name, dtype=object).infer_objects()
        is_categorical = str(self._columns[name].dtype).startswith(("Categorical", "Enum"))
        return column.astype("category") if is_categorical else column

    def values(self, name: str) -> list[Any]:
        """Return a column's cells, with ``None`` for each one that is missing or blank."""
        column = self._columns[name]
        cells = column.to_list() if self.has_names else list(column)
        return [None if is_missing(cell) else cell for cell in cells]

    def require(self, names: list[str], why: str) -> None:
        absent = [name for name in names if name not in self._columns]
        if absent:
            raise ValueError(
                f"X has no column {', '.join(map(repr, absent))}, which {why}. "
                f"Its columns are {', '.join(map(repr, self.names))}."
            )


def is_table(X: MatrixLike) -> bool:
    """Tell whether ``X`` is a list of texts, or a frame that holds more than numbers."""
    if not hasattr(X, "columns"):
        return _is_texts(X)
    if isinstance(X, pd.DataFrame):
        others = (X.iloc[:, at] for at, dtype in enumerate(X.dtypes) if dtype.kind not in "biuf")
    else:
        others = (X[name] for name in X.columns)
    return not all(map(_holds_numbers, others))


def _holds_numbers(column: Any) -> bool:
    values = np.asarray(column)
    try:
        values.astype(float)
    except (TypeError, ValueError):
        return False
    # A polars column of arrays comes as a matrix.
    return values.dtype.kind not in "mM" and values.ndim == 1


def _is_texts(X: MatrixLike) -> bool:
    if not (isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1):
        return False
    if sparse.issparse(X):
        return False
    return all(isinstance(cell, str) or is_missing(cell) for cell in X)


def is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (pd.api.types.is_scalar(cell) and pd.isna(cell))


def _as_array(X: MatrixLike) -> Any:
    if sparse.issparse(X):
        raise TypeError("X is a sparse matrix, which needs no encoding. Pass it to the estimator.")
    if isinstance(X, str):
        raise ValueError("X is a single string. Pass a list of texts, such as [text].")
    cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if cells.ndim != 2:
        raise ValueError(
            "X must be a pandas or polars DataFrame, a list of strings or a 2-D array; got "
            f"{type(X).__name__} of shape {cells.shape}. Reshape your data to a row per example."
        )
    return cells
