"""Suggesting labels for a loaded file."""

from typing import Any

import pandas as pd

from ..dataset import Dataset
from ..recovery import suggest_labels


def suggestions_for(data: Dataset, **settings: Any) -> pd.DataFrame:
    """Return the suggestions, with the file's identifiers so that a reviewer can find each row."""
    table = suggest_labels(
        data.X, data.y, label_names=data.label_names, label_encoding=data.label_encoding, **settings
    )
    for name, values in data.identifiers.items():
        column = f"id:{name}" if name in table else name
        table[column] = [values[row] for row in table["row"]]
    return table.round({"probability": 6})
