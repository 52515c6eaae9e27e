"""The cells that a ``Review`` lists, as a table or a page that a person can answer."""

from typing import Any

import pandas as pd

from ..dataset import Dataset
from ._answer_files import ANSWER, ASKED_WITH, CHECK, KEY, LABEL, ROW
from ._pages.review import review_page
from ._row_keys import lasting_ids, row_checks, row_keys
from ._shown_rows import MOST_DETAILS, shown_cells

_FIRST = (ROW, LABEL, "probability")
_LAST = ("recorded", "reason", ANSWER, KEY, CHECK, ASKED_WITH)


def question_table(data: Dataset, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cells that a ``Review`` lists, with what a person needs to judge each.

    The columns are ``row``, ``label`` and ``probability``, then those of ``_row_columns``, then
    ``recorded`` (0 or 1), ``reason``, an empty ``answer``, ``row_key``, and ``row_check`` if the
    key is an identifier.
    """
    table = cells[list(_FIRST)].round({"probability": 6}).reset_index(drop=True)
    for name, values in _row_columns(data).items():
        table[name] = [values[row] for row in table["row"]]
    keys = row_keys(data)
    table["recorded"] = cells["recorded"].to_numpy(dtype=int)
    table["reason"] = cells["reason"].to_numpy()
    table[ANSWER] = ""
    table[KEY] = [keys[row] for row in table["row"]]
    if lasting_ids(data):
        table[CHECK] = row_checks(data, table["row"])
    return table


def question_page(data: Dataset, table: pd.DataFrame, title: str, saved_as: str) -> str:
    """Return the page that asks a ``question_table``, without the probabilities that would sway."""
    saved = table.filter([ROW, KEY, LABEL, CHECK, ASKED_WITH]).assign(**{ANSWER: ""})
    return review_page(title, shown_cells(data, table), saved, saved_as)


def _row_columns(data: Dataset) -> dict[str, list[Any]]:
    """Return the identifiers, the texts and a few more, under names that are free."""
    names = [name for name, role in data.roles.items() if role == "text"]
    if isinstance(data.X, pd.DataFrame):
        names += [name for name in data.X.columns if name not in names][:MOST_DETAILS]
    features = {name: data.X[name].tolist() for name in names}
    columns = {}
    for name, values in (data.identifiers | features).items():
        is_taken = name in _FIRST or name.lower() in _LAST
        columns[f"id:{name}" if is_taken else name] = values
    return columns
