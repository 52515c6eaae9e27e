"""An ARFF file's attributes as a table's columns, so that its strings can be features."""

import numpy as np
import pandas as pd

from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ...preprocessing import FEATURE_ROLES
from .schema import read_texts
from .table import ArffTable


def feature_columns(roles: dict[str, str]) -> list[str]:
    return [name for name, role in roles.items() if role in FEATURE_ROLES]


def feature_frame(table: ArffTable, roles: dict[str, str]) -> pd.DataFrame:
    attributes = table.header.attributes
    positions = [i for i, each in enumerate(attributes) if roles[each.name] in FEATURE_ROLES]
    columns = {}
    for position, cells in zip(positions, table.columns(positions).T, strict=True):
        attribute = attributes[position]
        role = roles[attribute.name]
        if attribute.kind == "string" or role == "text":
            columns[attribute.name] = _from_strings(table, position, role)
        elif attribute.kind == "nominal":
            codes = np.nan_to_num(cells, nan=-1).astype(int)
            columns[attribute.name] = pd.Categorical.from_codes(codes, list(attribute.values))
        elif attribute.kind == "date":
            columns[attribute.name] = (cells * 1000).round().astype("datetime64[ms]")
        else:
            columns[attribute.name] = cells
    return pd.DataFrame(columns)


def _from_strings(table: ArffTable, position: int, role: str) -> pd.Series:
    texts = pd.Series(read_texts(table, position), dtype=object)
    if role not in ("number", "date"):
        return texts
    stripped = texts.fillna("").str.strip()
    if role == "number":
        values = pd.to_numeric(stripped, errors="coerce").astype(float)
    else:
        values = pd.to_datetime(stripped, errors="coerce", format="ISO8601", utc=True)
        values = values.dt.tz_localize(None)
    if (wrong := values.isna() & (stripped != "")).any():
        row, name = int(wrong.argmax()), table.header.attributes[position].name
        raise FileError(
            f"{shown(texts[row])} is not a {role}, as the other values of {shown(name)} are; "
            + with_options("write ? for a missing value, or name the attribute in `text=`"),
            table.line_of(row),
        )
    return values
