"""The cells or rows that a ``Review`` lists, as a table that a person can answer."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd

from .._labels.answers import Answers
from ..dataset import Dataset
from ._answers.choosing import choosing_columns
from ._answers.columns import (
    ANSWER,
    CHECK,
    KEY,
    LABEL,
    OF_THE_DATA,
    OURS,
    PROBABILITY,
    REASON,
    RECORDED,
    ROW,
    SUGGESTED,
    TAG_SET,
    TAGS,
    column,
)
from ._answers.respelling import confusable
from ._answers.row_keys import BY_IDENTIFIER, lasting_ids, row_checks, row_keys
from ._answers.written_tags import joined

MOST_DETAILS = 20
# A spreadsheet's cell holds 32,767 units of UTF-16, and an escape takes seven for one character.
_LONGEST_CELL, _UNITS_OF_AN_ESCAPE = 32_767, 7
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_CUT = " [...]"


def question_table(data: Dataset, cells: pd.DataFrame, asked: Answers) -> pd.DataFrame:
    """Return the cells that a ``Review`` lists, with what a person needs to judge each.

    ``asked`` holds the same cells, and says how each was chosen.
    """
    before = {LABEL: cells["label"].tolist(), PROBABILITY: cells["probability"].to_numpy().round(6)}
    after = {RECORDED: cells["recorded"].to_numpy(dtype=int), REASON: cells["reason"].tolist()}
    return _table(data, asked, before, after | {ANSWER: ""})


def row_table(data: Dataset, rows: pd.DataFrame, asked: Answers, tag_set: str) -> pd.DataFrame:
    """Return the rows that a ``Review`` lists, with an empty column for each one's right tags."""
    shown = {name: list(map(joined, rows[name])) for name in (RECORDED, SUGGESTED)}
    return _table(data, asked, {}, shown | {TAGS: ""}).assign(**{TAG_SET: tag_set})


def _table(
    data: Dataset, asked: Answers, before: dict[str, Any], after: dict[str, Any]
) -> pd.DataFrame:
    """Put the data's own columns between ours, and last what ties an answer to its question."""
    rows, keys = asked.row, row_keys(data)
    own = {name: [values[row] for row in rows] for name, values in row_columns(data).items()}
    ties = {KEY: [keys[row] for row in rows]}
    if lasting_ids(data):
        ties[CHECK] = row_checks(data, rows)
    return pd.DataFrame({ROW: rows, **before, **own, **after, **ties, **choosing_columns(asked)})


def for_a_spreadsheet(data: Dataset, table: pd.DataFrame) -> pd.DataFrame:
    """Return questions in which no text is too long for a cell, and no tag turns into another."""
    twins = confusable(data.label_names)
    texts = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    return table.assign(
        **{name: texts[name].map(partial(spreadsheet_cell, name, twins=twins)) for name in texts}
    )


def spreadsheet_cell(name: str, cell: Any, twins: Collection[str]) -> Any:
    """Return a cell of the column ``name``. ``twins`` are the tags that are ``confusable``."""
    if name in (LABEL, RECORDED):
        return f"'{cell}" if cell in twins else cell
    # These are only shown. The key ties an answer to its row.
    return _fitting(cell) if name not in OURS or name == REASON else cell


def require_short_names(data: Dataset) -> None:
    """Refuse, before the fit, what an answer depends on and a workbook's cell cannot hold."""
    keys = (BY_IDENTIFIER + name for name in lasting_ids(data))
    tags = map(joined, data.tags)
    if any(_stored_length(text) > _LONGEST_CELL for text in chain(keys, tags, data.roles)):
        raise ValueError(
            "An identifier, a column's name or a row's tags are longer than the "
            f"{_LONGEST_CELL:,} characters of a workbook's cell. End the output's name with .csv."
        )


def _fitting(cell: Any) -> Any:
    if not isinstance(cell, str) or _stored_length(cell) <= _LONGEST_CELL:
        return cell
    room = _LONGEST_CELL - len(_CUT)
    n_fitting = bisect_right(range(room + 1), room, key=lambda n: _stored_length(cell[:n]))
    return cell[: n_fitting - 1] + _CUT


def _stored_length(text: str) -> int:
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    return units + (_UNITS_OF_AN_ESCAPE - 1) * len(_ESCAPED.findall(text))


def row_columns(data: Dataset) -> dict[str, list[Any]]:
    """Return the identifiers, the texts and a few more, under names that are free."""
    names = [name for name, role in data.roles.items() if role == "text"]
    if isinstance(data.X, pd.DataFrame):
        others = (name for name in data.X.columns if data.roles.get(name) not in ("text", "vector"))
        names += list(others)[:MOST_DETAILS]
    features = {name: data.X[name].tolist() for name in names}
    columns = data.identifiers | features
    renamed = {}
    for name, values in columns.items():
        free = name
        while column(OURS, free) or (free != name and free in columns):
            free = OF_THE_DATA + free
        renamed[free] = values
    return renamed
