"""From a table to a ``Dataset``."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.arrays import Matrix, stored_values
from ..._core.messages import with_options
from ..._io.errors import shown
from ..._io.text_files import without_compression_suffix
from ..._labels.parsing import check_encoding
from ..._labels.size import is_large
from ...preprocessing import FEATURE_ROLES
from .._dataset import Dataset
from .._format import Layout
from .._label_values import dense_labels
from .._names import Names, as_names, name_key, spelling_among
from .._options import FileOptions
from .doubts import warn_of_a_row_per_tag, warn_of_leaks
from .features import FeatureReader, guess_role, plain_text, warn_of_stray_rows
from .labels import TableLabels, read_flags, read_tags
from .table import Row, TableFile, cell_text, is_flag_column, listed
from .tag_cells import SEPARATORS, TagStyle

_USUAL_LABEL_COLUMNS = ("tags", "labels")
_KEPT_FOR_COPIES = ("encoding", "separator", "header_row", "sheet")
_ROLE_OF = {
    "labels": "labels",
    "id_columns": "identifier",
    "ignore": "ignored",
    "text": "text",
    "groups": "ignored",
}


def load_table(kind: type[TableFile], path: Path, options: FileOptions) -> Dataset:
    like, groups, label_encoding = options.like, options.groups, options.label_encoding
    check_encoding(label_encoding)
    named = {"id_columns": options.id_columns, "ignore": options.ignore, "text": options.text}
    # A part of the identifier may be the groups too.
    id_columns = as_names("id_columns", options.id_columns)
    if groups is not None and not spelling_among(id_columns, groups):
        named["groups"] = groups
    trained = _origin_of_like(like, **named)
    wanted = as_names("labels", options.labels) or trained.get("label_columns", [])
    table = kind(path, wanted or _USUAL_LABEL_COLUMNS, options)
    wanted = wanted or [_usual_label_column(table)]
    columns = [table.named_by("labels", name) for name in wanted]
    rows = table.all_rows()
    if not rows:
        raise table.error("there are no rows below the column names.")

    if like is None:
        roles = _all_roles(table, rows, _stated_roles(table, labels=wanted, **named))
    else:
        roles = _roles_as_in(like, table, columns)

    is_one_flag = options.tag_separator is None and is_flag_column(table.column(rows, columns[0]))
    if len(columns) > 1 or trained.get("labels_are_columns", is_one_flag):
        found = read_flags(table, rows, columns, wanted, label_encoding)
    else:
        separator = options.tag_separator or _needed_separator(like)
        found = read_tags(table, rows, columns[0], separator, like.label_names if like else None)
    _check_labels(table, found, columns, like)

    feature_roles = _feature_roles(table, roles, like)
    features = FeatureReader(table, feature_roles, [rows], trained.get("conventions", {}))
    if like is None:
        warn_of_stray_rows(table, rows, roles)
        warn_of_leaks(table, rows, feature_roles, found.names)
        warn_of_a_row_per_tag(table, rows, feature_roles, found.y)
    sparse_labels = options.sparse_labels or (like is not None and like.sparse_labels)
    if sparse_labels == "auto":
        sparse_labels = is_large(found.y.shape) and _fits_sparse(found.y, label_encoding)
    return Dataset(
        features.frame(rows),
        found.y if sparse_labels else dense_labels(found.y, path),
        label_names=found.names,
        label_encoding=label_encoding,
        name=without_compression_suffix(path).stem,
        identifiers=_identifiers(table, rows, roles),
        roles=roles,
        sparse_labels=sparse_labels,
        groups=None if groups is None else _groups(table, rows, groups),
        # Plain values, so that a pickle of the data set names no private class.
        _origin={
            "reading": {name: getattr(options, name) for name in _KEPT_FOR_COPIES},
            "label_columns": wanted,
            "labels_are_columns": found.are_columns,
            "tag_separator": options.tag_separator,
            "tag_style": asdict(found.style),
            "conventions": features.conventions,
        },
    )


def origin_of(data: Any) -> dict[str, Any]:
    """Return what a data set remembers of its table, which is nothing if it came from none."""
    origin = getattr(data, "_origin", None)
    return origin if isinstance(origin, dict) and "tag_style" in origin else {}


def table_layout(data: Dataset) -> Layout | None:
    if not (origin := origin_of(data)):
        return None
    return {"format": "table"} | {name: origin[name] for name in ("tag_style", "conventions")}


def _origin_of_like(like: Dataset | None, **roles: Names) -> dict[str, Any]:
    if like is None:
        return {}
    if not origin_of(like):
        raise ValueError("like= must be a Dataset that load read from a table.")
    for argument, names in roles.items():
        own = {name_key(n) for n, role in like.roles.items() if role == _ROLE_OF[argument]}
        if not own.issuperset(map(name_key, as_names(argument, names))):
            fault = f"like= gives the columns other roles than `{argument}=` does. Drop one."
            raise ValueError(with_options(fault))
    return origin_of(like)


def _needed_separator(like: Dataset | None) -> str | None:
    """Return the separator of ``like`` if it was stated, or if a guess might split its tags."""
    if like is None:
        return None
    origin = origin_of(like)
    style = TagStyle(**origin["tag_style"])
    has_odd_tags = any(mark in name for name in like.label_names for mark in SEPARATORS)
    is_joined = not (style.quote or style.is_list)
    return origin["tag_separator"] or (style.separator if has_odd_tags and is_joined else None)


def _usual_label_column(table: TableFile) -> str:
    found = [own for name in _USUAL_LABEL_COLUMNS if (own := table.find(name))]
    if len(found) != 1:
        advice = with_options("say which column holds the tags, with `labels=`. ")
        raise table.error(advice + f"The columns are {listed(table.names)}.")
    return found[0]


def _stated_roles(table: TableFile, **arguments: Names) -> dict[str, str]:
    named_by: dict[str, str] = {}
    for argument, names in arguments.items():
        for name in as_names(argument, names):
            own = table.named_by(argument, name)
            if own in named_by:
                both = with_options(f"in `{named_by[own]}=` and again in `{argument}=`")
                raise table.error(f"the column {own!r} is named " + both + ". Name it once.")
            named_by[own] = argument
    return {name: _ROLE_OF[argument] for name, argument in named_by.items()}


def _all_roles(table: TableFile, rows: list[Row], stated: dict[str, str]) -> dict[str, str]:
    roles = {}
    for name in table.names:
        cells = table.column(rows, name)
        role = stated.get(name) or guess_role(name, cells)
        if role == "identifier" and name not in stated and table.options.id_columns is not None:
            role = "ignored"
        # With neither a name nor a value, it is only a margin or a separator at the line's end.
        if not name.startswith("Unnamed: ") or any(map(cell_text, cells)):
            roles[name] = role
    return roles


def _roles_as_in(like: Dataset, table: TableFile, label_columns: list[str]) -> dict[str, str]:
    """Return each column's role, under the name that ``like`` has for it."""
    known = {
        table.find(name): (name, role) for name, role in like.roles.items() if role != "labels"
    }
    known |= {name: (name, "labels") for name in label_columns}
    return dict(known.get(name, (name, "ignored")) for name in table.names)


def _feature_roles(table: TableFile, roles: dict[str, str], like: Dataset | None) -> dict[str, str]:
    if like is not None:
        return {name: like.roles[name] for name in like.feature_names}
    features = {name: role for name, role in roles.items() if role in FEATURE_ROLES}
    if not features:
        found = listed([f"{name}: {role}" for name, role in roles.items()])
        advice = with_options("Add one that describes the rows, or name one in `text=`.")
        raise table.error(f"no column can serve as a feature ({found}). " + advice)
    return features


def _check_labels(
    table: TableFile, found: TableLabels, columns: list[str], like: Dataset | None
) -> None:
    if like is None and not (found.y == 1).sum():
        advice = with_options("Tag some rows, or name another column in `labels=`.")
        raise table.error(f"no row has a tag in {listed(columns)}. " + advice)
    if like is not None and found.names != like.label_names:
        fault = "`labels=` names other 0/1 columns than like= has. Leave it out."
        raise table.error(with_options(fault))


def _fits_sparse(y: Matrix, encoding: str | None) -> bool:
    is_binary = np.isin(stored_values(y), (0, 1)).all()
    return bool(is_binary) and encoding in (None, "positive_only", "nan")


def _groups(table: TableFile, rows: list[Row], name: str) -> list[str]:
    return list(map(plain_text, table.column(rows, table.named_by("groups", name))))


def _identifiers(table: TableFile, rows: list[Row], roles: dict[str, str]) -> dict[str, list[Any]]:
    identifiers = {
        name: list(map(cell_text, table.column(rows, table.require(name, "an identifier"))))
        for name, role in roles.items()
        if role == "identifier"
    }
    first_seen: dict[tuple[str, ...], int] = {}
    for row, key in zip(rows, zip(*identifiers.values(), strict=True), strict=False):
        if first_seen.setdefault(key, row.number) != row.number:
            raise table.error(
                f"the identifier {shown('|'.join(key))} in {listed(list(identifiers))} is "
                f"repeated from {table.unit} {first_seen[key]}. Give each row its own, name "
                + with_options("other columns in `id_columns=`, or name this one in `ignore=`."),
                row.number,
            )
    return identifiers
