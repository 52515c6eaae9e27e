"""Labels that come with names: lists of tags, and frames with named columns."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, MatrixLike, to_dense
from .._core.messages import first_few
from .space import LabelSpace
from .tags import tag_key, tag_matrix, warn_of_joined_tags

_ROW_TYPES = (list, tuple, set, frozenset, np.ndarray)
_LABEL_VALUE = re.compile(r"\s*([-+]?[01](\.0*)?|true|false|nan|\?|)\s*", re.IGNORECASE)


def tag_rows(y: MatrixLike, argument: str = "y", known: Collection[str] = ()) -> list[Any] | None:
    """Return each row's tags if ``y`` is lists of tag names, and otherwise ``None``.

    Equally long rows of "0" and "1" count as tags only if some ``known`` tag is among them.
    """
    if hasattr(y, "to_list") and not hasattr(y, "columns"):
        y = y.to_list()
    is_array_of_rows = isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype == object
    if not (isinstance(y, list | tuple) or is_array_of_rows):
        return None
    rows = [row for row in y if isinstance(row, _ROW_TYPES) and getattr(row, "ndim", 1) == 1]
    first_tags = (next(iter(row)) for row in rows if len(row))
    has_tags = any(isinstance(tag, str) for tag in first_tags)
    if not rows or (not has_tags and any(map(len, rows))):
        return None
    if _is_matrix_of_digits(rows) and set().union(*rows).isdisjoint(known):
        return None
    return [_checked_row(row, number, argument) for number, row in enumerate(y)]


def is_column_of_lists(y: MatrixLike) -> bool:
    """Tell a series or vector with a list in its cells from one that is a single label."""
    is_vector = len(getattr(y, "shape", ())) == 1 and not sparse.issparse(y)
    is_numeric = getattr(getattr(y, "dtype", None), "kind", "O") in "biuf"
    return is_vector and not is_numeric and any(map(pd.api.types.is_list_like, y))


def split_names(y: MatrixLike) -> tuple[MatrixLike, list[Any] | None]:
    """Return ``y`` as a matrix, and the names of its labels if it has any."""
    rows = tag_rows(y)
    if rows is None:
        return y, _column_names(y) or _column_codes(y)
    matrix, names = tag_matrix(rows)
    if not names:
        raise ValueError("No row of y has a tag, so there is nothing to learn from. Tag some rows.")
    warn_of_joined_tags(names)
    return matrix, names


def keep_label_names(estimator: Any, space: LabelSpace) -> None:
    """Set or clear ``label_names_in_``."""
    vars(estimator).pop("label_names_in_", None)
    if space.names is not None:
        estimator.label_names_in_ = space.names


def in_fitted_order(estimator: Any, y: MatrixLike) -> tuple[MatrixLike, int]:
    """Return ``y`` with the estimator's columns, and how many follow for tags that it never saw."""
    names = list(getattr(estimator, "label_names_in_", []))
    rows = tag_rows(y)
    if rows is None:
        return in_order_of(names, y, "y", "the y of fit"), 0
    if not names or not isinstance(names[0], str):
        raise ValueError(
            "y is lists of tags, but the estimator was fitted on labels without names. "
            "Fit it on lists of tags too, or pass a matrix here."
        )
    unseen = set(map(tag_key, set().union(*rows))) - {"", *map(tag_key, names)}
    return tag_matrix(rows, names + sorted(unseen))[0], len(unseen)


def in_order_of(names: Any, frame: MatrixLike, argument: str, source: str = "y") -> MatrixLike:
    """Match a frame's named columns to the labels' names; anything else goes by position."""
    columns, names = frame_columns(frame), [] if names is None else list(names)
    if not names or not columns or columns == names:
        return frame
    differing = sorted(set(columns) ^ set(names), key=str)
    if not differing:
        if not len(columns) == len(names) == len(set(names)):
            raise ValueError(f"{argument} or {source} repeats a label's name. Name each once.")
        return frame[names]
    if _are_placeholders(columns) or _are_placeholders(names):
        return frame
    raise ValueError(
        f"{argument} and {source} differ in the labels {differing[:5]}. Give both the same, or "
        "pass an array to match the columns by position."
    )


def with_further_tags(names: list[Any], tags: Iterable[str]) -> list[Any]:
    """Return ``names``, and after them the tags that are no spelling of any, sorted."""
    tags, keys = list(tags), {tag_key(str(name)) for name in names}
    unnamed = {tag for tag in set(tags) if tag_key(tag) not in keys}
    further = tag_matrix([[tag for tag in tags if tag in unnamed]])[1]
    warn_of_joined_tags(further)
    return names + further


def places_among(names: list[Any], columns: list[Any], argument: str) -> list[int]:
    """Return where each of some columns stands in ``names``, which hold a spelling of each."""
    exact = {str(name): place for place, name in enumerate(names)}
    by_key = {tag_key(name): place for name, place in exact.items()}
    places = [exact.get(name, by_key.get(tag_key(name), -1)) for name in map(str, columns)]
    is_unclear = pd.Index(places).duplicated() | np.equal(places, -1)
    if is_unclear.any():
        unclear = first_few([repr(columns[place]) for place in np.flatnonzero(is_unclear)], 5)
        raise ValueError(
            f"{argument} has a repeated or blank name: {unclear}. Name each label once."
        )
    return places


def frame_columns(frame: MatrixLike) -> list[Any]:
    """Return what a frame calls its columns, numbers included, and nothing for an array."""
    return list(frame.columns) if isinstance(frame, pd.DataFrame) else _column_names(frame) or []


def has_names(frame: MatrixLike) -> bool:
    """Tell whether someone named a frame's columns."""
    return not _are_placeholders(frame_columns(frame))


def with_unseen(answers: MatrixLike, n_unseen: int, are_scores: bool = False) -> MatrixLike:
    """Add a column for each tag that was not in training, and so is missed or ranked last."""
    if not n_unseen:
        return answers
    if sparse.issparse(answers):
        unseen = sparse.csr_matrix((answers.shape[0], n_unseen), dtype=answers.dtype)
        return sparse.hstack([answers, unseen], format="csr")
    values: Array = to_dense(answers)
    lowest = values.min() - 1 if are_scores else 0
    return np.pad(values, [(0, 0), (0, n_unseen)], constant_values=lowest)


def _column_names(y: MatrixLike) -> list[str] | None:
    names = list(getattr(y, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def _column_codes(y: MatrixLike) -> list[int] | None:
    """Return the numbers that name a frame's labels, such as 10, 20 and 30."""
    is_numbered = isinstance(y, pd.DataFrame) and y.columns.dtype.kind in "iu"
    return y.columns.tolist() if is_numbered and has_names(y) else None


def _are_placeholders(names: list[Any]) -> bool:
    """Tell the names that pandas and polars make up for the columns of an array."""
    positions = list(range(len(names)))
    return names in (positions, [f"column_{position}" for position in positions])


def _is_matrix_of_digits(rows: list[Any]) -> bool:
    """Rows such as ``["0", "1"]`` are a matrix that was read as text, not two tags."""
    is_rectangle = len(rows[0]) > 0 and all(len(row) == len(rows[0]) for row in rows)
    cells = (cell for row in rows for cell in row)
    are_values = all(isinstance(cell, str) and _LABEL_VALUE.fullmatch(cell) for cell in cells)
    return is_rectangle and are_values


def _checked_row(row: Any, number: int, argument: str) -> Any:
    if pd.api.types.is_scalar(row) and pd.isna(row):
        return []
    if not (isinstance(row, _ROW_TYPES) and all(isinstance(tag, str) for tag in row)):
        raise ValueError(
            f"Row {number} of {argument} is {row!r}, but other rows are lists of tag names. "
            "Make every row a list of strings, or an empty list."
        )
    return row if not isinstance(row, np.ndarray) else row.tolist()
