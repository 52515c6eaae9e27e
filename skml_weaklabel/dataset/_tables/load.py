"""From a table to a ``Dataset``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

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
from .block import Block
from .cells import listed
from .copies import CopyFinder
from .features import FeatureReader
from .formats.kinds import name_of
from .formats.table import TableFile
from .label_columns import USUAL_NAMES, find_label_columns, usual_label_name
from .labelling import Labelling, find_labelling, read_labels
from .labels import fields_of_answers
from .roles import ROLE_OF, all_roles, feature_roles, roles_as_in, stated_roles
from .source import stored_source
from .tags.finding_style import style_for
from .tags.forms import NamedTags, restored_form, stored_form

#: What holds for a test file too, unless it is given its own.
_TAKEN_FROM_LIKE = ("label_threshold", "unreadable")


def load_table(kind: type[TableFile], path: Path, options: FileOptions) -> Dataset:
    check_encoding(options.label_encoding)
    like = options.like
    trained = _origin_of_like(like, **_named_roles(options))
    unset = [name for name in _TAKEN_FROM_LIKE if getattr(options, name) is None]
    options = replace(options, **{name: trained[name] for name in unset if name in trained})
    wanted = as_names("labels", options.labels) or trained.get("label_columns", [])
    table = kind(path, wanted or USUAL_NAMES, options)
    block = table.read()
    if not block.n_rows:
        raise table.error("there are no rows below the column names.")
    block.read_numbers()

    wanted, columns, stated = stated_columns(table, block, wanted)
    labelling = find_labelling(table, block, columns, stated, trained)
    _require_computed(table, block.take(np.flatnonzero(labelling.item_of_row >= 0)), columns)
    y, names = read_labels(table, block, labelling, wanted)

    items = block.take(labelling.first_rows)
    if like is None:
        roles = find_roles(table, items, labelling, stated, y, names)
        used = feature_roles(table, roles)
    else:
        roles = roles_as_in(like.roles, table, columns)
        used = {name: like.roles[name] for name in like.feature_names}
    features = FeatureReader(table, used, [items], trained.get("conventions", {}))
    _require_computed(table, items, [table.require(name, "a feature") for name in used])

    sparse_labels = options.sparse_labels or (like is not None and like.sparse_labels)
    if sparse_labels == "auto":
        sparse_labels = is_large(y.shape) and fits_sparse(y, options.label_encoding)
    data = Dataset(
        features.frame(items),
        y if sparse_labels else dense_labels(y, path, options.limits),
        label_names=names,
        label_encoding=options.label_encoding,
        name=without_compression_suffix(path).stem,
        identifiers=read_identifiers(table, items, roles),
        roles=roles,
        sparse_labels=sparse_labels,
        groups=None if options.groups is None else groups_in(table, items, options.groups),
    )
    data._origin = table_origin(table, labelling, wanted, names, features) | {
        "sources": [stored_source(table, labelling, data, trained.get("conventions", {}))],
        "source_rows": np.column_stack([np.zeros(items.n_rows, int), np.arange(items.n_rows)]),
    }
    return data


def stated_columns(
    table: TableFile, block: Block, wanted: list[str]
) -> tuple[list[str], list[str], dict[str, str]]:
    """Return what the labels' columns are called, those columns, and the roles that are given."""
    like, named = table.options.like, _named_roles(table.options)
    wanted = wanted or [usual_label_name(table, block)]
    stated = {} if like else stated_roles(table, **named)
    columns = find_label_columns(table, block, wanted, stated)
    _require_header(table, columns)
    if like is None:
        stated = stated_roles(table, labels=columns, **named)
    return wanted, columns, stated


def table_origin(
    table: TableFile,
    labelling: Labelling,
    wanted: list[str],
    names: list[str],
    features: FeatureReader,
) -> dict[str, Any]:
    """Return how a table was read, in plain values, so that a pickle names no private class."""
    return {
        "kind": name_of(type(table)),
        "label_columns": wanted,
        "labels_are_columns": labelling.form is None,
        "key_columns": labelling.key_columns,
        **stored_form(labelling.form or NamedTags(style_for(names))),
        "conventions": features.conventions,
        **{name: getattr(table.options, name) for name in ("tag_separator", *_TAKEN_FROM_LIKE)},
    }


def origin_of(data: Any) -> dict[str, Any]:
    """Return what a data set remembers of its table, which is nothing if it came from none."""
    origin = getattr(data, "_origin", None)
    return origin if isinstance(origin, dict) and "tag_style" in origin else {}


def table_layout(data: Dataset) -> Layout | None:
    if not (origin := origin_of(data)):
        return None
    form = stored_form(restored_form(origin).for_new_column())
    return {
        "format": "table",
        "kind": origin.get("kind"),
        "conventions": origin["conventions"],
    } | form


def groups_in(table: TableFile, items: Block, name: str) -> list[str]:
    column = items[table.named_by("groups", name)[0]]
    return column.spread(column.plain_texts)


def _named_roles(options: FileOptions) -> dict[str, Names]:
    named = {"id_columns": options.id_columns, "ignore": options.ignore, "text": options.text}
    # A part of the identifier may be the groups too.
    id_columns = as_names("id_columns", options.id_columns)
    if options.groups is not None and not spelling_among(id_columns, options.groups):
        named["groups"] = options.groups
    return named


def _origin_of_like(like: Dataset | None, **roles: Names) -> dict[str, Any]:
    if like is None:
        return {}
    if not origin_of(like):
        raise ValueError("like= must be a Dataset that load read from a table.")
    for argument, names in roles.items():
        own = {name_key(n) for n, role in like.roles.items() if role == ROLE_OF[argument]}
        if not own.issuperset(map(name_key, as_names(argument, names))):
            fault = f"like= gives the columns other roles than `{argument}=` does. Drop one."
            raise ValueError(with_options(fault))
    return origin_of(like)


def find_roles(
    table: TableFile,
    items: Block,
    labelling: Labelling,
    stated: dict[str, str],
    y: Matrix,
    names: list[str],
) -> dict[str, str]:
    of_tags = [*labelling.row_columns, *table.computed_from(labelling.columns)]
    of_tags += fields_of_answers(table, labelling.answer_column)
    copies = CopyFinder(y, names, labelling.columns)
    if labelling.form:
        of_tags += copies.in_form(items, labelling.form)
    settled = dict.fromkeys(of_tags, "ignored")
    if labelling.identifier:
        settled[labelling.identifier] = "identifier"
    settled |= stated
    # A column that a script filled with formulas has no values yet, and so would pass for empty.
    _require_computed(table, items, [name for name in table.names if name not in settled])
    roles = all_roles(table, items, settled)
    features = {n: role for n, role in roles.items() if role in FEATURE_ROLES and n not in settled}
    return roles | dict.fromkeys(copies.among(items, features), "ignored")


def _require_header(table: TableFile, columns: list[str]) -> None:
    """Refuse to take a first row for the header only because ``labels`` names its tags."""
    name = columns[0]
    is_named = table.options.labels is not None and table.options.header_row is None
    if is_named and len(columns) == 1 and table.header_is_like_data():
        advice = "State `header_row=0` if the file has no header, and leave out `labels=` or "
        advice += "give the column as 'column_2' or the like. If it has one, state `header_row=`."
        raise table.error(
            f"the row with {shown(name)} looks like the rest. " + with_options(advice)
        )


def _require_computed(table: TableFile, block: Block, names: list[str]) -> None:
    for name in names if table.options.unreadable is None else ():
        formulas = table.formulas(name)
        numbers = map(block.number, range(block.n_rows)) if formulas else ()
        if number := next((number for number in numbers if formulas.get(number) is False), None):
            advice = "Open the workbook in a spreadsheet program and save it, name the column in "
            advice += "`ignore=`, or state `unreadable='empty'`."
            cause = f"the formula in the column {name!r} has no stored result. "
            raise table.error(cause + with_options(advice), number)


def fits_sparse(y: Matrix, encoding: str | None) -> bool:
    is_binary = np.isin(stored_values(y), (0, 1)).all()
    return bool(is_binary) and encoding in (None, "positive_only", "nan")


def read_identifiers(table: TableFile, items: Block, roles: dict[str, str]) -> dict[str, list[Any]]:
    identifiers = {
        name: items[table.require(name, "an identifier")].texts
        for name, role in roles.items()
        if role == "identifier"
    }
    numbers = (items[table.require(name, "an identifier")].numbers for name in identifiers)
    if any(each and pd.Index(each.values).is_unique for each in numbers):
        return identifiers
    first_seen: dict[tuple[str, ...], int] = {}
    for position, key in enumerate(zip(*identifiers.values(), strict=True)):
        if first_seen.setdefault(key, position) != position:
            advice = "Give each row its own, name other columns in `id_columns=`, or name this one "
            advice += "in `ignore=`. If such rows are one item, state `row_per_tag=True`."
            raise table.error(
                f"the identifier {shown('|'.join(key))} in {listed(list(identifiers))} is repeated "
                f"from {table.unit} {items.number(first_seen[key])}. " + with_options(advice),
                items.number(position),
            )
    return identifiers
