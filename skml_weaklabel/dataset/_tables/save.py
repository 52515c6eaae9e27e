"""Writing a data set as a table. What was loaded from one and not changed stays as it was."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._core.arrays import to_dense
from ..._core.notices import warn
from ..._labels.tags import tag_lists
from .._dataset import Dataset
from .._names import name_key
from .._origins import warn_of_lost_groups
from .block import Block, Column
from .cells import listed
from .formats.table import TableFile
from .frames import column_of
from .load import origin_of
from .loaded_part import LoadedPart
from .source import reopened
from .tags.finding_style import style_for
from .tags.style import TagStyle


def save_table(
    kind: type[TableFile], data: Dataset, path: Path, *, tag_separator: str | None = None
) -> None:
    data = replace(data)  # Checks fields that were assigned after the data set was made.
    kind.check_output_name(path)
    if data.sample_weight is not None or data.hierarchy:
        warn("A table holds neither row weights nor a label hierarchy. ARFF keeps both.")
    with ExitStack() as stack:
        parts = _loaded_parts(data, stack)
        if not parts or not all(part.has_groups for part in parts):
            warn_of_lost_groups(data, path)
        like = parts[0].table if len(parts) == 1 else None
        keeps_style = tag_separator is None and all(part.fits_labels for part in parts)
        if type(like) is kind and keeps_style and parts[0].is_whole:
            parts[0].copy(path)
            return
        columns = _from_parts(data, parts, kind, keeps_style, tag_separator)
        kind.create(path, [Block.of_columns(columns)], like)


def _loaded_parts(data: Dataset, stack: ExitStack) -> list[LoadedPart]:
    """Return the rows from each file, or nothing if it is not known which rows they are."""
    origin = origin_of(data)
    if "sources" not in origin:
        return []
    parts, places = [], origin["source_rows"]
    if len(places) == data.y.shape[0]:
        for i, source in enumerate(origin["sources"]):
            if len(rows := np.flatnonzero(places[:, 0] == i)):
                table = stack.enter_context(reopened(source))
                parts.append(LoadedPart(source, table, data, rows, places[rows, 1]))
        if not any(part.is_rearranged for part in parts):
            return parts
    if ignored := [name for name, role in data.roles.items() if role == "ignored"]:
        raise ValueError(
            f"The rows of X are not those that were loaded, so the columns {listed(ignored)} "
            "cannot be saved with them. Choose rows with take, or remove those columns from roles."
        )
    return []


def _from_parts(
    data: Dataset,
    parts: list[LoadedPart],
    kind: type[TableFile],
    keeps_style: bool,
    separator: str | None,
) -> dict[str, Column]:
    """Return every column to write: as it was read where it is unchanged, or else from the data."""
    is_alone = len(parts) == 1
    keeps_labels = (
        keeps_style and bool(parts) and all(p.keeps_labels(kind, is_alone) for p in parts)
    )
    kept: dict[str, Column] = {}
    rows = np.arange(data.y.shape[0])
    if parts:
        read = [part.as_read(kind, is_alone, keeps_labels) for part in parts]
        rows = np.concatenate([part_rows for _, part_rows in read])
        order = np.argsort(rows, kind="stable")
        kept, rows = Block.joined([block for block, _ in read]).take(order).columns, rows[order]
    changed = {name for part in parts for name in part.changed}
    own = {
        name: column for name, column in _own_columns(data) if name in changed or name not in kept
    }
    kept = {name: column for name, column in kept.items() if name not in own}
    labels = {} if keeps_labels else _label_columns(data, kind, separator)
    names = [*(name for name, _ in _own_columns(data) if name not in kept), *kept, *labels]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Two columns would be named {repeated[0]!r}. Rename one.")
    columns = {name: column_of(series).take(rows) for name, series in (own | labels).items()} | kept
    place = {name_key(name): i for i, name in enumerate(data.roles)}
    return {
        name: columns[name]
        for name in sorted(names, key=lambda n: place.get(name_key(n), len(place)))
    }


def _own_columns(data: Dataset) -> list[tuple[str, pd.Series]]:
    X = data.X
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(to_dense(X), columns=data.feature_names)
    identifiers = pd.DataFrame(data.identifiers, dtype=object)
    return [(str(name), series) for frame in (identifiers, X) for name, series in frame.items()]


def _label_columns(
    data: Dataset, kind: type[TableFile], separator: str | None
) -> dict[str, pd.Series]:
    origin = origin_of(data)
    has_unknown = not data.sparse_labels and np.isnan(data.y).any()
    if origin.get("labels_are_columns") or data.label_encoding == "nan" or has_unknown:
        y = pd.DataFrame(to_dense(data.y), columns=data.label_names)
        y = y.astype("Int64").astype(object).where(y.notna(), "?") if has_unknown else y.astype(int)
        return {str(name): series for name, series in y.items()}
    if separator is not None:
        style = TagStyle(separator)
    else:
        style = TagStyle(is_list=True) if kind.holds_lists else style_for(data.label_names)
    names = origin.get("label_columns", [])
    cells = list(map(style.join, tag_lists(data.y, data.label_names)))
    return {names[0] if len(names) == 1 else "tags": pd.Series(cells, dtype=object)}
