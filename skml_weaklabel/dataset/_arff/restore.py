"""Giving back, for saving, what ``load`` left out of a data set or turned into a double."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, repeat
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import Array, to_dense
from ..._core.notices import warn
from ..._io.errors import shown_list
from .._dataset import Dataset
from .._original import reopened
from .header import Header
from .row_matching import Columns, matching_rows
from .schema import Schema, read_texts
from .syntax import tokenize
from .table import ArffTable, is_row, open_table, split_row
from .tag import trained_features
from .writer import Spellings


def restored(data: Dataset) -> tuple[Dataset, "LoadedRows | None"]:
    """Return ``data`` with its ignored attributes, and with its strings as they were written."""
    schema = data._origin
    if not isinstance(schema, Schema) or schema.original is None:
        return data, None
    source, layout = reopened(schema.original["content"], schema.codec), schema.original["layout"]
    _, read_table = open_table(source)
    table = read_table()
    position_of = {each.name: position for position, each in enumerate(table.header.attributes)}
    X = trained_features(table, layout)
    set_aside = {
        name: read_texts(table, position_of[name]) for name in schema.names(schema.set_aside)
    }
    ignored = [name for name in schema.original["ignored"] if name not in data.identifiers]
    identifiers = {name: set_aside[name] for name in data.identifiers.keys() & set_aside.keys()}
    rows = matching_rows(
        _columns(X, schema.feature_names(), identifiers),
        _columns(data.X, data.feature_names, data.identifiers),
    )
    if rows is None:
        strings = (each.name for each in table.header.attributes if each.kind == "string")
        respelled = [name for name in strings if data.roles.get(name) in ("number", "date")]
        _warn_of_losses(ignored, respelled)
        return data, None

    def in_order(name: str) -> list[Any]:
        return [set_aside[name][row] for row in rows]

    features = data.X
    roles = dict(data.roles)
    if isinstance(features, pd.DataFrame) and isinstance(X, pd.DataFrame):
        features = features.reset_index(drop=True)
        for name in set(features) & set(X) & set_aside.keys():
            loaded = X[name].iloc[rows].reset_index(drop=True)
            features[name], roles[name] = (
                _as_written(features[name], loaded, in_order(name)),
                "text",
            )
    added = {name: in_order(name) for name in ignored if name not in data.feature_names}
    data = replace(data, X=features, roles=roles, identifiers=data.identifiers | added)
    lines = (line for line, _ in islice(source.written_lines(), table.header.end, None))
    return data, LoadedRows(table, list(filter(is_row, lines)), rows)


class LoadedRows:
    """The line of the loaded file that each row of a data set came from."""

    def __init__(self, table: ArffTable, lines: list[str], rows: Array) -> None:
        self._table, self._lines, self._rows = table, lines, rows

    def spellings(self, header: Header) -> Iterator[Spellings]:
        """Yield each row's numbers and dates as written, at their places in ``header``."""
        attributes = self._table.header.attributes
        place_of = {(a.name, a.kind, a.detail): i for i, a in enumerate(header.attributes)}
        places = {
            position: place_of[key]
            for position, each in enumerate(attributes)
            if each.kind in ("numeric", "date")
            and (key := (each.name, each.kind, each.detail)) in place_of
        }
        if not places:
            yield from repeat({}, len(self._rows))
            return
        for row in self._rows.tolist():
            line, values = self._lines[row], to_dense(self._table.cells[row]).ravel()
            yield {
                places[position]: (values[position], line[token.start : token.end])
                for position, token in split_row(tokenize(line), len(attributes)).cells.items()
                if position in places
            }


def _columns(X: Any, names: list[str], identifiers: dict[str, list[Any]]) -> Columns:
    if isinstance(X, pd.DataFrame):
        return np.empty((len(X), 0)), [], {name: X[name] for name in X} | identifiers
    return X, names, identifiers


def _as_written(now: pd.Series, loaded: pd.Series, texts: list[Any]) -> pd.Series:
    """Return the file's text for each cell that has not changed, and a new one for the others."""
    now, loaded = now.astype(object), loaded.astype(object)
    new_texts = now.map(str).astype(object).where(now.notna(), None)
    is_same = (now == loaded) | (now.isna() & loaded.isna())
    return pd.Series(np.where(is_same, np.array(texts, dtype=object), new_texts), dtype=object)


def _warn_of_losses(ignored: list[str], respelled: list[str]) -> None:
    losses = [f"{shown_list(ignored)} will be left out"] * bool(ignored)
    losses += [f"{shown_list(respelled)} will not be strings"] * bool(respelled)
    if losses:
        warn(
            f"The rows can no longer be matched to those of their file, so {' and '.join(losses)}. "
            "To keep an attribute as it is, name it in id_columns when loading."
        )
