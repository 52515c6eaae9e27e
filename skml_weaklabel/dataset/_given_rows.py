"""Rows that a program hands to a model, read as the model's training file was."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import MatrixLike
from .._io.errors import shown, shown_list
from .._labels.names import has_names
from ..preprocessing import is_table
from ._columns import Column, encode_features
from ._format import Layout
from ._names import name_key
from ._options import FileOptions
from ._tables import read_features


def as_columns(
    X: MatrixLike, names: Sequence[str], roles: Mapping[str, str] | None = None
) -> dict[str, list[Any]] | None:
    """Return these columns of a frame, of dicts or of texts, or None if ``X`` has no names.

    A single dict or text is one row, unless the dict holds lists other than single vectors.
    """
    is_of_lists = isinstance(X, Mapping) and len(X) and all(map(_is_column, X.values()))
    if is_of_lists and not _has_single_vector(X, roles or {}):
        if len(set(map(len, X.values()))) > 1:
            raise ValueError("The columns differ in length. Give each a value for every row.")
        return {name: list(X[key]) for name, key in _keys(list(X), names, "X").items()}
    if hasattr(X, "columns"):
        if not has_names(X) and not set(names) <= set(map(str, X.columns)):
            return None
        return {name: X[key].to_list() for name, key in _keys(list(X.columns), names, "X").items()}
    rows = [X] if isinstance(X, str | Mapping) or _is_row_of_frame(X, names) else X
    if not (isinstance(rows, list | tuple) or len(getattr(rows, "shape", ())) == 1):
        return None
    if not (is_table(rows) or any(isinstance(row, Mapping | pd.Series) for row in rows)):
        return None
    cells = [_cells(row, names, number) for number, row in enumerate(rows)]
    return {name: [row[place] for row in cells] for place, name in enumerate(names)}


def read_rows(layout: Layout, X: MatrixLike, options: FileOptions) -> MatrixLike:
    """Return the ``X`` that loading these rows would give. A bare matrix stays as it is."""
    names, roles = layout["feature_names"], layout.get("roles")
    attributes = [
        Column(name, kind, (*values,)) for name, kind, values in layout.get("attributes", [])
    ]
    if attributes and not roles and not _is_encoded(X, names):
        return _read_attributes(attributes, X, options)
    if (columns := as_columns(X, names, roles)) is None:
        return X
    used, trained = roles or dict.fromkeys(names, "number"), layout.get("conventions", {})
    frame = read_features(_Given(options), used, columns, trained)
    return frame if roles else frame.to_numpy(float)


@dataclass(frozen=True)
class _Given:
    """Stands in for a table's file."""

    options: FileOptions
    separator = None

    def require(self, name: str, purpose: str) -> str:
        return name

    def error(self, cause: str, number: int | None = None) -> ValueError:
        return ValueError(f"Row {number}, counted from 1: " + cause)


def _read_attributes(attributes: list[Column], X: MatrixLike, options: FileOptions) -> MatrixLike:
    """Code an ARFF file's numbers, dates and nominal values as its matrix has them."""
    if (columns := as_columns(X, [each.name for each in attributes])) is None:
        return X
    role_of = {"numeric": "number", "date": "date", "nominal": "text"}
    roles = {each.name: role_of[each.kind] for each in attributes}
    frame = read_features(_Given(options), roles, columns, {})
    cells = np.column_stack([_as_numbers(frame[each.name], each) for each in attributes])
    return encode_features(cells, attributes, list(range(len(attributes))))


def _as_numbers(values: pd.Series, attribute: Column) -> Any:
    if attribute.kind == "date":
        return (values - pd.Timestamp(0)).dt.total_seconds()
    if attribute.kind == "numeric":
        return values
    declared = list(enumerate(attribute.values))
    codes = {"": np.nan, "?": np.nan} | {name_key(value): code for code, value in declared}
    codes |= {value: code for code, value in declared}
    found = [codes.get(value, codes.get(name_key(value))) for value in values]
    if None in found:
        row = found.index(None)
        raise ValueError(
            f"Row {row + 1}, counted from 1: {shown(values[row])} is no value of "
            f"{attribute.name!r}. Give one of {shown_list(attribute.values)}, or None."
        )
    return np.array(found, dtype=float)


def _is_encoded(X: MatrixLike, feature_names: list[str]) -> bool:
    """Tell a frame that was made of a data set's matrix, and so has no nominal value left."""
    return hasattr(X, "columns") and set(feature_names) <= set(X.columns) and not is_table(X)


def _is_column(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping | set)


def _has_single_vector(X: Mapping[Any, Any], roles: Mapping[str, str]) -> bool:
    vectors = {name_key(name) for name, role in roles.items() if role == "vector"}
    values = (own for key, own in X.items() if name_key(str(key)) in vectors)
    # A NaN is a missing cell of a whole column.
    return any(isinstance(item, Real) and item == item for own in values for item in own)


def _is_row_of_frame(X: MatrixLike, names: Sequence[str]) -> bool:
    return isinstance(X, pd.Series) and names[0] in X.index


def _cells(row: Any, names: Sequence[str], number: int) -> list[Any]:
    if isinstance(row, Mapping | pd.Series):
        keys = _keys(list(row.keys()), names, f"Row {number + 1}, counted from 1,")
        return [row[key] for key in keys.values()]
    if len(names) > 1:
        raise ValueError(
            f"The model needs the columns {shown_list(names)}, so a text alone is not enough. "
            "Give each row as a dict, with None (null) for what is unknown."
        )
    return [row]


def _keys(keys: list[Any], names: Sequence[str], owner: str) -> dict[str, Any]:
    """Return the key that stands for each name, as it is spelled or in another letter case."""
    exact: dict[str, list[Any]] = {}
    loose: dict[str, list[Any]] = {}
    for key in keys:
        exact.setdefault(str(key), []).append(key)
        loose.setdefault(name_key(str(key)), []).append(key)
    found = {name: exact.get(name) or loose.get(name_key(name), []) for name in names}
    if absent := [name for name, own in found.items() if not own]:
        raise ValueError(
            f"{owner} has no column {shown_list(absent)}, which training used. It has "
            f"{shown_list(list(exact)) or 'none'}. Add it, with None (null) for what is unknown."
        )
    if twice := [name for name, own in found.items() if len(own) > 1]:
        raise ValueError(f"{owner} has several columns named {twice[0]!r}. Keep one of them.")
    return {name: own[0] for name, own in found.items()}
