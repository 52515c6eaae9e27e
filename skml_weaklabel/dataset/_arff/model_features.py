"""The features that an ARFF file has for a model that was fitted in Python."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ..._core.arrays import to_dense
from ..._io.errors import FileError, shown_list
from ..._io.source import Source
from ...preprocessing import FEATURE_ROLES, column_role
from .._by_position import require_as_many, takes_one_text, warn_of_unlikely_features
from .._columns import column_names, encode_features
from .._format import Layout
from .._names import name_key
from .._options import FileOptions
from .clus import class_position
from .dialects import find_xml, meka_label_count, read_xml
from .frame import feature_frame
from .header import Header
from .identifier_marks import marked_identifiers
from .labels import argument_positions, choose_labels
from .schema import find_identifiers, read_texts
from .table import ArffTable

#: Makes the model's ``X`` of some rows.
Features = Callable[[ArffTable], Any]


def features_by_name(layout: Layout, header: Header) -> Features:
    names = layout["feature_names"]
    roles = layout.get("roles") or dict.fromkeys(names, "number")
    attributes = header.attributes
    if set(roles.values()) != {"number"}:
        positions = _places(names, [each.name for each in attributes])
        return partial(_frame, positions=positions, roles=roles)
    # As in load's matrix, a nominal may stand for several numbers, such as colour=red.
    usable = [i for i, each in enumerate(attributes) if each.kind != "string"]
    places = _places(names, [name for i in usable for name in column_names(attributes[i])])

    def numbers(table: ArffTable) -> Any:
        X = to_dense(encode_features(table.cells, attributes, usable)[:, places])
        return pd.DataFrame(X, columns=names) if layout.get("roles") else X

    return numbers


def features_by_position(
    layout: Layout, first_rows: ArffTable, source: Source, options: FileOptions
) -> Features:
    header, roles = first_rows.header, layout.get("roles")
    attributes = header.attributes
    others = _set_aside(layout, first_rows, source, options)
    positions = [i for i in range(len(attributes)) if i not in others]
    other_roles = {attributes[i].name: role for i, role in others.items()}
    if takes_one_text(layout):
        strings = [i for i in positions if attributes[i].kind == "string"]
        usual = [i for i in strings if name_key(attributes[i].name) in layout["feature_names"]]
        positions = argument_positions(header, "text", options.text) or usual or strings
    if roles:
        require_as_many(layout, [attributes[i].name for i in positions], other_roles)
        chosen = dict(zip(layout["feature_names"], positions, strict=True))
        return partial(_frame, positions=[chosen[name] for name in roles], roles=roles)

    other_roles |= {attributes[i].name: "text" for i in positions if attributes[i].kind == "string"}
    positions = [i for i in positions if attributes[i].kind != "string"]
    names = [name for i in positions for name in column_names(attributes[i])]
    require_as_many(layout, names, other_roles)
    numbers = {
        attributes[i].name: first_rows.columns([i]).ravel() for i in _at_the_ends(positions, layout)
    }
    warn_of_unlikely_features(layout, numbers, has_labels="labels" in others.values())
    return lambda table: encode_features(table.cells, attributes, positions)


def _at_the_ends(positions: list[int], layout: Layout) -> list[int]:
    """Labels and identifiers stand there, and a sparse file has too many features to try all."""
    n_labels = len(layout["label_names"])
    return sorted({*positions[:n_labels], *positions[-n_labels:]})


def _set_aside(
    layout: Layout, rows: ArffTable, source: Source, options: FileOptions
) -> dict[int, str]:
    """Return by its position the role of each attribute that ``load`` would take for no feature."""
    header = rows.header
    roles = dict.fromkeys(_label_positions(layout, header, source, options), "labels")
    roles |= dict.fromkeys(argument_positions(header, "ignore", options.ignore), "ignored")
    texts = argument_positions(header, "text", options.text)
    rest = [i for i in range(len(header.attributes)) if i not in roles and i not in texts]
    if options.id_columns is None:
        identifiers = find_identifiers(rows, rest)
    else:
        identifiers = argument_positions(header, "id_columns", options.id_columns)
    marked = marked_identifiers(header)
    for position in rest:
        name, kind = header.attributes[position].name, header.attributes[position].kind
        if position in identifiers or name in marked:
            roles[position] = "identifier"
        elif kind == "string":
            role = column_role(pd.Series(read_texts(rows, position), name=name, dtype=object))
            if role not in FEATURE_ROLES:
                roles[position] = role
    return roles


def _label_positions(
    layout: Layout, header: Header, source: Source, options: FileOptions
) -> list[int]:
    if (position := class_position(header)) is not None:
        return [position]
    if options.labels is not None:
        return argument_positions(header, "labels", options.labels)
    keys = set(map(name_key, layout["label_columns"]))
    named = [i for i, each in enumerate(header.attributes) if name_key(each.name) in keys]
    if options.n_label_choices:
        return [*named, *choose_labels(header, source, options).positions]
    if source.path and (xml := find_xml(source.path)):
        # New rows may lack the labels that the training file's XML names.
        labels = read_xml(xml, source.limits)
        return [*named, *(i for i, each in enumerate(header.attributes) if each.name in labels)]
    if meka_label_count(header.relation):
        return [*named, *choose_labels(header, source, options).positions]
    return named


def _places(names: list[str], present: list[str]) -> list[int]:
    """Return where each name stands, as it is spelled or in another letter case."""
    loose = {name_key(name): place for place, name in enumerate(present)}
    exact = {name: place for place, name in enumerate(present)}
    if absent := [name for name in names if name_key(name) not in loose]:
        raise FileError(f"the model needs {shown_list(absent)}, but no attribute is called so")
    return [exact.get(name, loose[name_key(name)]) for name in names]


def _frame(table: ArffTable, positions: list[int], roles: dict[str, str]) -> pd.DataFrame:
    """Return the attributes at these positions, under the model's names for them."""
    attributes = table.header.attributes
    renamed = (replace(attributes[i], name=name) for i, name in zip(positions, roles, strict=True))
    header = replace(table.header, attributes=tuple(renamed))
    return feature_frame(replace(table, header=header, cells=table.cells[:, positions]), roles)
