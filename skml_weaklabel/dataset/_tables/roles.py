"""What each column of a table is for: as stated, as in a training file, or as its cells suggest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import with_options
from ...preprocessing import FEATURE_ROLES, column_role
from .._names import Names, as_names
from .block import Block, Column
from .cells import cell_text, is_missing, listed
from .formats.table import TableFile
from .notations import NOTATIONS, Notation
from .vectors import is_vector_column

ROLE_OF = {
    "labels": "labels",
    "id_columns": "identifier",
    "ignore": "ignored",
    "text": "text",
    "groups": "ignored",
}
#: A column with a few remarks such as "unknown" among its numbers is still one of numbers.
_SHARE_OF_REMARKS = 0.1
#: No such column has more different ones, which spares reading a long text column as numbers.
_MOST_REMARKS = 1000
_LARGEST_EXACT_NUMBER = 2**53


def stated_roles(table: TableFile, **arguments: Names) -> dict[str, str]:
    named_by: dict[str, str] = {}
    for argument, names in arguments.items():
        own_names = (own for n in as_names(argument, names) for own in table.named_by(argument, n))
        for own in own_names:
            is_repeat = table.header_of[own] != own and named_by.get(own) == argument
            if own in named_by and not is_repeat:
                both = with_options(f"in `{named_by[own]}=` and again in `{argument}=`")
                raise table.error(f"the column {own!r} is named " + both + ". Name it once.")
            named_by[own] = argument
    return {name: ROLE_OF[argument] for name, argument in named_by.items()}


def all_roles(table: TableFile, block: Block, settled: dict[str, str]) -> dict[str, str]:
    roles = {}
    for name, column in block.columns.items():
        role = settled.get(name) or guess_role(name, column)
        if role == "identifier" and name not in settled and table.options.id_columns is not None:
            role = "ignored"
        # With neither a name nor a value, it is only a margin or a separator at the line's end.
        if not name.startswith("Unnamed: ") or any(column.distinct_texts):
            roles[name] = role
    return roles


def roles_as_in(
    trained: dict[str, str], table: TableFile, label_columns: Sequence[str]
) -> dict[str, str]:
    """Return each column's role, under the name that a training file has for it."""
    known = {table.find(name): (name, role) for name, role in trained.items() if role != "labels"}
    known |= {name: (name, "labels") for name in label_columns}
    return dict(known.get(name, (name, "ignored")) for name in table.names)


def feature_roles(table: TableFile, roles: dict[str, str]) -> dict[str, str]:
    features = {name: role for name, role in roles.items() if role in FEATURE_ROLES}
    if not features:
        found = listed([f"{name}: {role}" for name, role in roles.items()])
        advice = with_options("Add one that describes the rows, or name one in `text=`.")
        raise table.error(f"no column can serve as a feature ({found}). " + advice)
    return features


def guess_role(name: str, column: Column) -> str:
    """Return a column's role, which is the same whether a format types its cells or not."""
    if name.startswith("__index_level_"):  # The row numbers that pandas adds to Parquet.
        return "ignored"
    if numbers := column.numbers:
        present = numbers.values[~np.isnan(numbers.values)]
        is_exact = len(present) and abs(present).max() < _LARGEST_EXACT_NUMBER
        if is_exact or (len(present) and not numbers.are_integers):
            present = present.astype(np.int64) if numbers.are_integers else present
            return column_role(pd.Series(present, name=name, copy=False))
    if is_vector_column(column):
        return "vector"
    texts = column.plain_texts
    is_present = [not is_missing(text) for text in texts]
    for notation in NOTATIONS.values():
        if values := _mostly_readable(column, is_present, notation):
            return column_role(pd.Series(values, name=name))
    role = column_role(pd.Series(column.spread(texts), name=name, dtype=object))
    return "category" if role in NOTATIONS else role


def _mostly_readable(column: Column, is_present: list[bool], notation: Notation) -> list[Any]:
    allowed_faults = round(int(column.counts[is_present].sum()) * _SHARE_OF_REMARKS)
    values, n_remarks = [], 0
    for cell, count, counts_in in zip(column.distinct, column.counts, is_present, strict=True):
        values.append(notation.read_either(cell) if counts_in else None)
        if counts_in and values[-1] is None:
            allowed_faults, n_remarks = allowed_faults - count, n_remarks + 1
            # Digits that are no number, such as 01067, make the whole column one of codes.
            if allowed_faults < 0 or n_remarks > _MOST_REMARKS or cell_text(cell).isdigit():
                return []
    return [value for value in column.spread(values) if value is not None]
