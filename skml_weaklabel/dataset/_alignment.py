"""Giving a second file the columns of a first."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
from scipy import sparse

from ._arff.errors import ArffError, shown
from ._arff.header import Attribute
from ._arff.table import Table
from ._schema import Schema


def align(table: Table, like: Schema) -> Table:
    """Return ``table`` with its nominal features coded as in ``like``, or say how they differ."""
    attributes = list(table.header.attributes)
    for position, (ours, theirs) in enumerate(zip_longest(attributes, like.header.attributes)):
        if ours is None or theirs is None or ours.name != theirs.name:
            here, there = (shown(a.name) if a else "absent" for a in (ours, theirs))
            raise ArffError(
                f"the header differs from that of like=: attribute {position + 1} is {here} here "
                f"and {there} there",
                ours.line if ours else None,
            )

    recoded = {}
    for position in like.features:
        ours, theirs = attributes[position], like.header.attributes[position]
        if ours.kind != theirs.kind:
            raise ArffError(
                f"the header differs from that of like=: {shown(ours.name)} is {ours.kind} here "
                f"and {theirs.kind} there",
                ours.line,
            )
        if ours.values != theirs.values:
            recoded[position] = _recode(table, position, theirs)
            attributes[position] = theirs
    if not recoded:
        return table

    is_sparse = sparse.issparse(table.cells)
    cells = table.cells.tolil() if is_sparse else table.cells
    cells[:, list(recoded)] = np.column_stack(list(recoded.values()))
    header = replace(table.header, attributes=tuple(attributes))
    return replace(table, header=header, cells=cells.tocsr() if is_sparse else cells)


def _recode(table: Table, position: int, theirs: Attribute) -> np.ndarray:
    ours = table.header.attributes[position]
    codes = np.nan_to_num(table.columns([position]).ravel(), nan=-1).astype(int)
    their_code = {value: code for code, value in enumerate(theirs.values)}
    recoded = np.array([*(their_code.get(value, -1) for value in ours.values), np.nan])[codes]
    if (recoded == -1).any():
        row = int((recoded == -1).argmax())
        raise ArffError(
            f"the header differs from that of like=: {shown(ours.name)} has the value "
            f"{shown(ours.values[codes[row]])} here, which is not declared there",
            table.line_of(row),
        )
    return recoded
