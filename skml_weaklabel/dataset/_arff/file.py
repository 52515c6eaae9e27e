"""An ARFF file as ``load`` reads it: like ``load_arff``, but its strings may be features."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..._io.errors import FileError, shown
from ..._io.source import Source
from ..._labels.tags import MOST_ROWS_CHECKED, repeats_tags, tag_lists
from ...preprocessing import column_role
from .._dataset import Dataset
from .._names import Names, as_names, spelling_among
from .._options import FileOptions
from .frame import feature_columns, feature_frame
from .identifier_marks import marked_identifiers
from .labels import argument_positions
from .load import read_dataset
from .schema import Original, Schema
from .size_check import require_room_for_text
from .table import ArffTable
from .tag import layout

_DECLARED_ROLES = {"numeric": "number", "nominal": "category", "date": "date"}


def load_file(path: Path, options: FileOptions) -> Dataset:
    """``X`` is a DataFrame if any string is a feature, and the matrix of ``load_arff`` if not."""
    if options.labels is not None:
        if options.label_names is not None:
            raise ValueError("Give only one of labels and label_names.")
        options = replace(options, label_names=as_names("labels", options.labels))
    stated_ids = as_names("id_columns", options.id_columns)
    ignored, groups = as_names("ignore", options.ignore), options.groups
    if groups is not None:
        groups = spelling_among(stated_ids, groups) or groups
    source = Source(path, options.limits, options.encoding)
    data, table = read_dataset(source, replace(options, groups=groups), reads_text=True)
    if groups is not None and groups not in stated_ids:
        ignored.append(groups)
    with source.blamed():
        if options.like is not None:
            roles = dict(options.like.roles)
        elif data.identifiers or options.text:
            roles = _roles(data, table, stated_ids, ignored, options.text)
        else:
            roles = {}
        if not roles:
            return _with_original(data, source)
        X = data.X
        if texts := _text_features(table, roles):
            n_cells = table.cells.shape[0] * len(feature_columns(roles))
            require_room_for_text(n_cells, texts, source.limits)
            X = feature_frame(table, roles)
    identifiers = {n: values for n, values in data.identifiers.items() if roles[n] == "identifier"}
    return _with_original(replace(data, X=X, roles=roles, identifiers=identifiers), source)


def _with_original(data: Dataset, source: Source) -> Dataset:
    schema, features = data._origin, layout(data)
    assert isinstance(schema, Schema) and features is not None
    ignored = [name for name, role in data.roles.items() if role == "ignored"]
    original = Original(content=source.stored_bytes(), layout=features, ignored=ignored)
    data._origin = replace(schema, original=original)
    return data


def _roles(
    data: Dataset, table: ArffTable, id_columns: list[str], ignore: list[str], text: Names
) -> dict[str, str]:
    """Return each attribute's role: as stated, else as declared, else as its strings look."""
    attributes = table.header.attributes
    nominal_ids = [a.name for a in attributes if a.name in data.identifiers and a.kind != "string"]
    stated = (
        dict.fromkeys(nominal_ids + marked_identifiers(table.header) + id_columns, "identifier")
        | dict.fromkeys(ignore, "ignored")
        | dict.fromkeys(data.label_names, "labels")
    )
    for position in argument_positions(table.header, "text", text):
        name, kind = attributes[position].name, attributes[position].kind
        if kind not in ("string", "nominal") or name in (*id_columns, *ignore, *data.label_names):
            raise FileError(f"{shown(name)} cannot be text: it is {stated.get(name, kind)}")
        stated[name] = "text"
    return {
        each.name: stated.get(each.name)
        or _DECLARED_ROLES.get(each.kind)
        or _role_of_strings(data, each.name)
        for each in attributes
    }


def _role_of_strings(data: Dataset, name: str) -> str:
    role = column_role(pd.Series(data.identifiers[name], name=name, dtype=object))
    if role in ("text", "category"):
        sample = slice(None, None, data.y.shape[0] // MOST_ROWS_CHECKED + 1)
        cells = [cell or "" for cell in data.identifiers[name][sample]]
        if repeats_tags(cells, tag_lists(data.y[sample], data.label_names), data.label_names):
            return "ignored"
    return role


def _text_features(table: ArffTable, roles: dict[str, str]) -> list[str]:
    """Return the features that a matrix cannot hold."""
    strings = {each.name for each in table.header.attributes if each.kind == "string"}
    return [name for name in feature_columns(roles) if name in strings or roles[name] == "text"]
