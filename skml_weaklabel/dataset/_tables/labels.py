"""Reading a table's labels, from a column of tags or from 0/1 columns."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.arrays import Matrix
from ..._core.messages import with_options
from ..._io.errors import shown
from ..._labels.tags import tag_matrix
from .._columns import truth_value
from .doubts import warn_of_odd_tags
from .notations import is_missing
from .table import Row, TableFile, cell_text
from .tag_cells import TagStyle, find_style, style_for

_MARKS = {"x": 1, "y": 1, "t": 1, "✓": 1, "✔": 1, "wahr": 1, "n": 0, "f": 0, "falsch": 0}


@dataclass(frozen=True)
class TableLabels:
    y: Matrix
    names: list[str]
    style: TagStyle
    #: Whether each label has a 0/1 column of its own.
    are_columns: bool


def flag_value(cell: Any) -> int | None:
    """Return 1, 0 or -1 for a cell that spells one."""
    text = cell_text(cell).lower()
    return _MARKS.get(text, truth_value(re.sub(r"(?<=[0-9])[.,]0+$", "", text)))


def read_tags(
    table: TableFile, rows: list[Row], column: str, separator: str | None, names: list[str] | None
) -> TableLabels:
    style = find_style(table, column, rows, separator)
    tags = []
    for row, cell in zip(rows, table.column(rows, column), strict=True):
        try:
            tags.append(style.split(cell))
        except ValueError as error:
            raise table.error(
                f"{shown(cell_text(cell))} in the column {column!r} {error}. Write the tags as "
                "a|b or ['a', 'b'].",
                row.number,
            ) from None
    if names is None:
        warn_of_odd_tags(table, column, tags)
    return TableLabels(*tag_matrix(tags, names), style, are_columns=False)


def read_flags(
    table: TableFile, rows: list[Row], columns: list[str], names: list[str], encoding: str | None
) -> TableLabels:
    y = np.empty((len(rows), len(columns)))
    is_blank = np.zeros(y.shape, dtype=bool)
    for j, column in enumerate(columns):
        texts = list(map(cell_text, table.column(rows, column)))
        values = {text: flag_value(text) for text in dict.fromkeys(texts)}
        for text, value in values.items():
            if value is None and not is_missing(text):
                raise table.error(
                    f"{shown(text)} in the column {column!r} is not 0 or 1. "
                    + with_options("`labels=` names either one column of tags, or several 0/1 ")
                    + "columns. Join several columns of tags into one, as a|b.",
                    rows[texts.index(text)].number,
                )
        y[:, j] = [values[text] for text in texts]
        is_blank[:, j] = [values[text] is None and text != "?" for text in texts]
    if encoding == "positive_only":
        y[is_blank] = 0
    elif encoding is None and not (y <= 0).any():
        # No cell says no, so a question mark must not turn the empty cells into known negatives.
        y[np.isnan(y)] = 0
    elif encoding is None and is_blank.any():
        row, j = np.argwhere(is_blank)[0]
        cause = f"the column {columns[j]!r} is empty here, while other label cells say 0. "
        advice = with_options(
            "State `label_encoding='positive_only'` if both mean that the tag was not recorded, "
            "or `label_encoding='nan'` if a 0 is a checked no."
        )
        raise table.error(cause + advice, rows[row].number)
    return TableLabels(y, names, style_for(names), are_columns=True)
