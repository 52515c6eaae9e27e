"""Following a loaded table's rows through ``take`` and ``stack``, so that saving finds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.notices import warn

_NO_ROWS = np.empty((0, 2), dtype=int)


def taken_origin(data: Any, positions: Array) -> object:
    if not _has_sources(data):
        return data._origin
    rows = data._origin["source_rows"][positions] if _knows_rows(data) else _NO_ROWS
    return data._origin | {"source_rows": rows}


def stacked_origin(parts: Sequence[Any]) -> object:
    if not _has_sources(parts[0]):
        return parts[0]._origin
    if not all(map(_knows_rows, parts)):
        return parts[0]._origin | {"source_rows": _NO_ROWS}
    sources = {id(each): each for part in parts for each in part._origin["sources"]}
    rows = []
    for part in parts:
        places = np.array([list(sources).index(id(each)) for each in part._origin["sources"]])
        files, items = part._origin["source_rows"].T
        rows.append(np.column_stack([places[files], items]))
    return parts[0]._origin | {"sources": list(sources.values()), "source_rows": np.vstack(rows)}


def warn_of_lost_groups(data: Any, path: Path) -> None:
    if data.groups is not None and data.groups not in data.identifiers.values():
        warn(f"{path.name} will not hold the groups. To keep them, name them in id_columns too.")


def _has_sources(data: Any) -> bool:
    return isinstance(data._origin, dict) and "sources" in data._origin


def _knows_rows(data: Any) -> bool:
    return _has_sources(data) and len(data._origin["source_rows"]) == data.y.shape[0]
