"""How a file's attributes map to a data set's columns, and a second file's to the first's."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypedDict

import numpy as np
from scipy import sparse

from ..._io.errors import FileError, shown
from .._columns import FrameOrigin, column_names
from .._dataset import Dataset
from .._format import Layout
from .header import Attribute, Header
from .table import ArffTable

_IDENTIFIER_VALUES = 50
_FRAME_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSS"


class Original(TypedDict):
    """The file as it was stored, how its features were read, and the attributes left out."""

    content: bytes
    layout: Layout
    ignored: list[str]


@dataclass(frozen=True)
class Schema:
    """What a data set remembers of its file, for ``like=`` and for saving.

    Users' pickles hold this class, ``Header`` and ``Attribute``, so their names and fields stay.
    """

    header: Header
    labels: tuple[int, ...]
    #: Strings and identifiers, which stay out of X.
    set_aside: tuple[int, ...]
    dialect: str | None = None
    #: For each label, the number that means irrelevant in the file.
    irrelevant: tuple[int, ...] = ()
    #: The codec that the text was read with.
    codec: str | None = field(default=None, compare=False)
    original: Original | None = field(default=None, compare=False, repr=False)

    @property
    def features(self) -> list[int]:
        others = {*self.labels, *self.set_aside}
        return [i for i in range(len(self.header.attributes)) if i not in others]

    def names(self, positions: Any) -> list[str]:
        return [self.header.attributes[position].name for position in positions]

    def feature_names(self) -> list[str]:
        return [name for i in self.features for name in column_names(self.header.attributes[i])]


def schema_of(data: Dataset) -> Schema | None:
    """Return the schema of the file that ``data`` came from, or one that declares its frame."""
    origin = data._origin
    if not isinstance(origin, FrameOrigin):
        return origin if isinstance(origin, Schema) else None
    columns = [
        Attribute(column.name, "date", detail=_FRAME_DATE_PATTERN)
        if column.kind == "date"
        else Attribute(column.name, column.kind, column.values)
        for column in origin.columns
    ]
    attributes = (*columns, *(Attribute(name, "nominal", ("0", "1")) for name in origin.labels))
    return Schema(
        Header(origin.name, attributes),
        labels=tuple(range(len(columns), len(attributes))),
        set_aside=tuple(i for i, column in enumerate(columns) if column.kind == "string"),
    )


def find_identifiers(table: ArffTable, candidates: list[int]) -> list[int]:
    """Return the nominals that have many cells and no value twice, so that they teach nothing."""
    found = []
    for position in candidates:
        if len(table.header.attributes[position].values) < _IDENTIFIER_VALUES:
            continue
        codes = table.columns([position])
        codes = codes[~np.isnan(codes)]
        if len(np.unique(codes)) == len(codes) >= _IDENTIFIER_VALUES:
            found.append(position)
    return found


def read_texts(table: ArffTable, position: int) -> list[Any]:
    """Return a column as Python values, with ``None`` for a missing one or an omitted string."""
    attribute, cells = table.header.attributes[position], table.columns([position]).ravel()
    texts = {"string": (None, *table.strings), "nominal": attribute.values}.get(attribute.kind)
    return [
        None if np.isnan(cell) else cell if texts is None else texts[int(cell)]
        for cell in cells.tolist()
    ]


def align(table: ArffTable, like: Schema, other: str = "like=") -> ArffTable:
    """Return ``table`` with its nominal features coded as in ``like``, or say how they differ."""
    attributes = list(table.header.attributes)
    for position, (ours, theirs) in enumerate(zip_longest(attributes, like.header.attributes)):
        if ours is None or theirs is None or ours.name != theirs.name:
            here, there = (shown(a.name) if a else "absent" for a in (ours, theirs))
            raise FileError(
                f"the header differs from that of {other}: attribute {position + 1} is {here} here "
                f"and {there} there",
                ours.line if ours else None,
            )

    recoded = {}
    for position in like.features:
        ours, theirs = attributes[position], like.header.attributes[position]
        if ours.kind != theirs.kind:
            raise FileError(
                f"the header differs from that of {other}: {shown(ours.name)} is {ours.kind} here "
                f"and {theirs.kind} there",
                ours.line,
            )
        if ours.values != theirs.values:
            recoded[position] = _recode(table, position, theirs, other)
            attributes[position] = theirs
    if not recoded:
        return table

    is_sparse = sparse.issparse(table.cells)
    cells = sparse.lil_matrix(table.cells) if is_sparse else table.cells
    cells[:, list(recoded)] = np.column_stack(list(recoded.values()))
    header = replace(table.header, attributes=tuple(attributes))
    return replace(table, header=header, cells=sparse.csr_matrix(cells) if is_sparse else cells)


def _recode(table: ArffTable, position: int, theirs: Attribute, other: str) -> np.ndarray:
    ours = table.header.attributes[position]
    codes = np.nan_to_num(table.columns([position]).ravel(), nan=-1).astype(int)
    their_code = {value: code for code, value in enumerate(theirs.values)}
    recoded = np.array([*(their_code.get(value, -1) for value in ours.values), np.nan])[codes]
    if (recoded == -1).any():
        row = int((recoded == -1).argmax())
        raise FileError(
            f"the header differs from that of {other}: {shown(ours.name)} has the value "
            f"{shown(ours.values[codes[row]])} here, which is not declared there",
            table.line_of(row),
        )
    return recoded
