"""Names for rows that outlast sorting, new rows and a trip through a spreadsheet."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Matrix, take_rows
from ..._labels.tags import tag_key, tag_lists
from ...dataset import Dataset, joined_ids

# With these in front, no spreadsheet takes a key for a number, a date or a formula.
BY_IDENTIFIER, BY_CONTENT = "id:", "content:"
_ROW_NUMBERS = ("unnamed: 0", "index")


def row_keys(data: Dataset) -> list[str]:
    """Return a different key for each row: from its identifier, or else from its content."""
    return [BY_IDENTIFIER + name for name in lasting_ids(data)] or content_keys(data)


def lasting_columns(data: Dataset) -> list[str]:
    """Name the identifiers, but for the row numbers that pandas writes anew at each export."""
    return [
        name
        for name, values in data.identifiers.items()
        if name.lower() not in _ROW_NUMBERS or not all(str(value).isdecimal() for value in values)
    ]


def lasting_ids(data: Dataset) -> list[str]:
    """Return each row's identifier, or nothing if the identifiers do not tell the rows apart."""
    columns = (data.identifiers[name] for name in lasting_columns(data))
    ids = [text.strip() for text in joined_ids(columns)]
    return ids if len(set(ids)) == len(ids) else []


def content_keys(data: Dataset) -> list[str]:
    """Return ``content:FEATURES-TAGS-COUNT``. The last two only tell copies of a row apart."""
    keys = []
    seen: Counter[str] = Counter()
    tags_of_rows = tag_lists(data.y, data.label_names)
    for start, tags in zip(keys_without_tags(data), tags_of_rows, strict=True):
        key = f"{start}-{_digest(sorted(map(tag_key, tags)), 6)}"
        seen[key] += 1
        keys.append(f"{key}-{seen[key]}")
    return keys


def keys_without_tags(data: Dataset) -> list[str]:
    """Return the start of each row's content key, which its copies share."""
    return [BY_CONTENT + _digest(content, 16) for content in _contents(data.X)]


def row_checks(data: Dataset, rows: Iterable[int]) -> list[str]:
    """Return a checksum of some rows' first text, or of their features if the data has no text."""
    texts = [name for name, role in data.roles.items() if role == "text"]
    X = take_rows(data.X, np.fromiter(rows, int))
    return [f"c{_digest(content, 8)}" for content in _contents(X[texts[:1]] if texts else X)]


def tag_set(names: Iterable[str]) -> str:
    return f"t{_digest(sorted(set(map(tag_key, names))), 8)}"


class RowsByContent:
    """Finds the rows that a content key can mean, also after their tags have changed."""

    def __init__(self, data: Dataset) -> None:
        self._rows = defaultdict(list)
        for row, key in enumerate(content_keys(data)):
            self._rows[key].append(row)
            self._rows[without_tags(key)].append(row)

    def find(self, key: str) -> list[int]:
        key = key.lower()
        return self._rows.get(key) or self._rows.get(without_tags(key), [])


def without_tags(key: str) -> str:
    return key.partition("-")[0]


def _contents(X: Matrix) -> Iterator[list[Any]]:
    if isinstance(X, pd.DataFrame):
        for cells in X[sorted(X.columns)].itertuples(index=False, name=None):
            yield list(map(_plain, cells))
        return
    for row in range(X.shape[0]):
        if isinstance(X, np.ndarray):
            columns = X[row].nonzero()[0]
            values = X[row, columns]
        else:
            stored = slice(*X.indptr[row : row + 2])
            columns, values = X.indices[stored], X.data[stored]
        pairs = sorted(zip(columns.tolist(), values.tolist(), strict=True))
        yield [f"{column}:{value:.12g}" for column, value in pairs if value != 0]


def _plain(cell: Any) -> str:
    """Spell a cell without what saving it again may change: last digits, and white space."""
    if isinstance(cell, np.ndarray):
        return (cell + 0.0).astype("<f4").tobytes().hex()
    if pd.isna(cell):
        return ""
    return f"{cell:.12g}" if isinstance(cell, float) else " ".join(str(cell).split())


def _digest(texts: list[Any], length: int) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:length]
