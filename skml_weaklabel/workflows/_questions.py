"""From a loaded file to a ``Review``, and from its cells to a table that a person can answer."""

from typing import Any

import pandas as pd

from ..dataset import Dataset
from ..review import Review
from ._answer_files import ANSWER, KEY, AnswerPaths
from ._learning import answer_settings, encoder_settings
from ._row_keys import row_keys

_RELEASED = ("row", "label", "probability")
_ADDED = ("recorded", "reason", ANSWER, KEY)


def review_of(
    data: Dataset,
    answers: AnswerPaths = None,
    *,
    embed: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> Review:
    """Fit a ``Review``. ``settings`` include the row settings that ``load_for_learning`` gives."""
    return Review(
        data.X,
        data.y,
        label_names=data.label_names,
        row_names=data.row_ids,
        label_encoding=data.label_encoding,
        hierarchy=data.hierarchy or None,
        random_state=seed,
        **answer_settings(answers, data),
        **encoder_settings(data, embed),
        **settings,
    )


def question_table(
    data: Dataset, cells: pd.DataFrame, shown: dict[str, list[Any]] | None = None
) -> pd.DataFrame:
    """Return the cells that a ``Review`` lists, with what a person needs to judge each.

    The columns are ``row``, ``label`` and ``probability``, then those of ``row_columns``, then
    ``recorded`` (0 or 1), ``reason``, an empty ``answer`` and ``row_key``.
    """
    table = cells[list(_RELEASED)].round({"probability": 6}).reset_index(drop=True)
    for name, values in row_columns(data, shown).items():
        table[name] = [values[row] for row in table["row"]]
    keys = row_keys(data)
    table["recorded"] = cells["recorded"].to_numpy(dtype=int)
    table["reason"] = cells["reason"].to_numpy()
    table[ANSWER] = ""
    table[KEY] = [keys[row] for row in table["row"]]
    return table


def row_columns(data: Dataset, shown: dict[str, list[Any]] | None = None) -> dict[str, list[Any]]:
    """Return ``shown``, the identifiers and the texts, under names that are not yet taken."""
    texts = {name: data.X[name].tolist() for name, role in data.roles.items() if role == "text"}
    columns = {}
    for name, values in ((shown or {}) | data.identifiers | texts).items():
        is_taken = name in _RELEASED or name.lower() in _ADDED
        columns[f"id:{name}" if is_taken else name] = values
    return columns
