"""How a file's attributes map to the columns of ``X``, and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix
from .._core.notices import warn
from ._arff.errors import shown
from ._arff.header import Attribute, Header
from ._arff.table import Table
from ._label_cells import truth_value

_IDENTIFIER_VALUES = 50


@dataclass(frozen=True)
class Schema:
    """What a data set remembers of its file, for ``like=`` and for saving."""

    header: Header
    labels: tuple[int, ...]
    #: Strings and identifiers, which stay out of X.
    set_aside: tuple[int, ...]
    dialect: str | None = None
    #: For each label, the number that means irrelevant in the file.
    irrelevant: tuple[int, ...] = ()

    @property
    def features(self) -> list[int]:
        others = {*self.labels, *self.set_aside}
        return [i for i in range(len(self.header.attributes)) if i not in others]

    def names(self, positions: Any) -> list[str]:
        return [self.header.attributes[position].name for position in positions]

    def feature_names(self) -> list[str]:
        return [name for i in self.features for name in column_names(self.header.attributes[i])]


def is_one_hot(attribute: Attribute) -> bool:
    return attribute.kind == "nominal" and len(attribute.values) != 2


def is_reversed(attribute: Attribute) -> bool:
    """Tell whether a two-valued nominal declares its yes first."""
    return len(attribute.values) == 2 and truth_value(attribute.values[0]) == 1


def column_names(attribute: Attribute) -> list[str]:
    if is_one_hot(attribute):
        return [f"{attribute.name}={value}" for value in attribute.values]
    return [attribute.name]


def find_identifiers(table: Table, candidates: list[int]) -> list[int]:
    """Return the wide nominals in which no value occurs twice, with a warning for each."""
    found = []
    for position in candidates:
        attribute = table.header.attributes[position]
        if len(attribute.values) < _IDENTIFIER_VALUES:
            continue
        codes = table.columns([position])
        codes = codes[~np.isnan(codes)]
        if len(np.unique(codes)) == len(codes):
            found.append(position)
            warn(
                f"Attribute {shown(attribute.name)} looks like an identifier, so it is left out of "
                "X. Name it in id_columns to confirm that, or pass id_columns=[] to keep it."
            )
    return found


def read_features(table: Table, positions: list[int]) -> Matrix:
    """Return ``X``, sparse if the table is."""
    attributes = table.header.attributes
    is_sparse = sparse.issparse(table.cells)
    recoded = [i for i in positions if is_one_hot(attributes[i]) or is_reversed(attributes[i])]
    if not recoded:
        return table.cells[:, positions] if is_sparse else table.columns(positions)

    cells = table.cells.tocsc() if is_sparse else table.cells
    blocks, unchanged, needs_recoding = [], [], set(recoded)
    for position in positions:
        if position not in needs_recoding:
            unchanged.append(position)
            continue
        if unchanged:
            blocks.append(cells[:, unchanged])
            unchanged = []
        codes = cells[:, [position]].toarray() if is_sparse else cells[:, [position]]
        blocks.append(_recode(codes, attributes[position], is_sparse))
    blocks.append(cells[:, unchanged])
    return sparse.hstack(blocks, format="csr") if is_sparse else np.hstack(blocks)


def read_texts(table: Table, position: int) -> list[Any]:
    """Return a set-aside column as Python values, with ``None`` for a missing one."""
    attribute, cells = table.header.attributes[position], table.columns([position]).ravel()
    if attribute.kind == "string" and (cells == 0).any():
        warn(
            f"Some sparse rows omit the string {shown(attribute.name)}, which ARFF leaves "
            "undefined. It is read as missing there."
        )
    texts = {"string": (None, *table.strings), "nominal": attribute.values}.get(attribute.kind)
    return [
        None if np.isnan(cell) else cell if texts is None else texts[int(cell)]
        for cell in cells.tolist()
    ]


def nominal_codes(columns: Array, attribute: Attribute) -> Array | None:
    """Undo the encoding of one nominal; ``None`` if the columns no longer spell its values."""
    missing = np.isnan(columns).all(axis=1)
    present = columns[~missing]
    if not np.isin(present, (0, 1)).all():
        return None
    if not is_one_hot(attribute):
        return 1 - columns[:, 0] if is_reversed(attribute) else columns[:, 0]
    if (present.sum(axis=1) != 1).any():
        return None
    return np.where(missing, np.nan, columns @ np.arange(columns.shape[1]))


def _recode(codes: Array, attribute: Attribute, is_sparse: bool) -> Matrix:
    if not is_one_hot(attribute):
        return sparse.csc_matrix(1 - codes) if is_sparse else 1 - codes
    width, missing = len(attribute.values), np.isnan(codes[:, 0])
    rows = np.flatnonzero(~missing)
    ones = (np.ones(len(rows)), (rows, codes[rows, 0].astype(int)))
    gaps = sparse.csc_matrix(np.where(missing, np.nan, 0)[:, None])[:, np.zeros(width, dtype=int)]
    block = sparse.csc_matrix(ones, shape=(len(codes), width)) + gaps
    return block if is_sparse else block.toarray()
