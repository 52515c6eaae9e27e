"""The cells that a ``Review`` lists, as a table or a page that a person can answer."""

import hashlib
import json
from typing import Any

import pandas as pd

from .._core.arrays import to_dense
from .._io.rendering import render_template
from .._io.writing import csv_text
from ..dataset import Dataset
from ._answer_files import ANSWER, ASKED_WITH, CHECK, KEY, LABEL, ROW
from ._row_keys import lasting_ids, row_checks, row_keys

_MOST_DETAILS = 20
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
    """Return the page that asks a ``question_table``, without the probabilities that would sway.

    It needs no server and no network, and saves its answers under the name ``saved_as``.
    """
    saved = table.filter([ROW, KEY, LABEL, CHECK, ASKED_WITH]).assign(**{ANSWER: ""})
    # The page only adds yes or no to each line, so quoting and formulas are dealt with here.
    header = csv_text(saved.iloc[:0])
    lines = (csv_text(saved.iloc[[row]]).removeprefix(header) for row in range(len(saved)))
    shown = [
        cell | {"line": line.removesuffix("\r\n")}
        for cell, line in zip(shown_cells(data, table), lines, strict=True)
    ]
    # The browser keeps the answers under this, so they return only to the very same questions.
    asked = [title, [(question["line"], question["fields"]) for question in shown]]
    fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
    review = {
        "fingerprint": fingerprint,
        "header": header,
        "questions": shown,
        "answersFile": saved_as,
    }
    return render_template(__package__, "review.html", title=title, review=review)


def _row_columns(data: Dataset) -> dict[str, list[Any]]:
    """Return the identifiers, the texts and a few more, under names that are free."""
    names = [name for name, role in data.roles.items() if role == "text"]
    if isinstance(data.X, pd.DataFrame):
        names += [name for name in data.X.columns if name not in names][:_MOST_DETAILS]
    features = {name: data.X[name].tolist() for name in names}
    columns = {}
    for name, values in (data.identifiers | features).items():
        is_taken = name in _FIRST or name.lower() in _LAST
        columns[f"id:{name}" if is_taken else name] = values
    return columns


def shown_cells(data: Dataset, cells: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each cell's ``label`` and ``reason``, with what its row holds.

    That is the row's ``name``, its recorded ``tags``, and pairs of a column and its value:
    ``fields`` for text, and ``details`` for the first few other columns.
    """
    identifiers = data.row_ids
    columns = dict(data.X.items()) if isinstance(data.X, pd.DataFrame) else {}
    texts = {name: c.array for name, c in columns.items() if data.roles.get(name) == "text"}
    others = {} if identifiers else dict(data.identifiers)
    others |= {name: column.array for name, column in columns.items() if name not in texts}
    return [
        {
            "label": str(label),
            "reason": _as_text(reason),
            "name": identifiers[row] if identifiers else f"{row} (counting from 0)",
            "tags": [data.label_names[j] for j in (to_dense(data.y[[row]])[0] == 1).nonzero()[0]],
            "fields": _filled(texts, row),
            "details": _filled(others, row)[:_MOST_DETAILS],
        }
        for row, label, reason in zip(cells["row"], cells["label"], cells["reason"], strict=True)
    ]


def _filled(columns: dict[str, Any], row: int) -> list[tuple[str, str]]:
    pairs = ((str(name), _as_text(values[row])) for name, values in columns.items())
    return [(name, text) for name, text in pairs if text.strip()]


def _as_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)
