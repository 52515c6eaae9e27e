"""Writing a new table, and reading one as plain text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._core.arrays import to_dense
from ..._core.notices import warn
from ..._labels.tags import tag_lists
from .._dataset import Dataset
from .._names import name_key
from .._options import FileOptions
from .kinds import kind_of
from .load import origin_of
from .table import cell_text, listed, plain_value
from .tag_cells import TagStyle, style_for


def save_table(data: Dataset, path: Path, *, tag_separator: str | None = None) -> None:
    data = replace(data)  # Checks fields that were assigned after the data set was made.
    if data.sample_weight is not None or data.hierarchy:
        warn("A table holds neither row weights nor a label hierarchy. ARFF keeps both.")
    X = data.X
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(to_dense(X), columns=data.feature_names)
    parts = [pd.DataFrame(data.identifiers, dtype=object), X.reset_index(drop=True)]
    frame = pd.concat([*parts, _label_frame(data, path, tag_separator)], axis=1)
    if repeated := [name for name, count in Counter(frame.columns).items() if count > 1]:
        raise ValueError(f"Two columns would be named {repeated[0]!r}. Rename one.")
    place = {name_key(name): i for i, name in enumerate(data.roles)}
    write_frame(frame[sorted(frame, key=lambda name: place.get(name_key(name), len(place)))], path)


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame as the table that ``path`` names, by default CSV. No text becomes a formula."""
    kind = kind_of(path)
    kind.check_output_name(path)
    cells = frame.astype(object).where(frame.notna(), None)
    rows = (list(map(plain_value, row)) for row in cells.itertuples(index=False, name=None))
    kind.create(path, list(map(str, frame.columns)), rows)


def read_strings(
    path: Path, expected: Sequence[str] = (), otherwise: Sequence[str] = ()
) -> pd.DataFrame:
    """Return a table's cells as text, indexed by the line, or the sheet's row, that each is in.

    The ``expected`` columns must exist in some letter case, or else those of ``otherwise``. They
    get the spelling given here.
    """
    table, purpose = (
        kind_of(path)(path, [*expected, *otherwise], FileOptions()),
        "which this file needs",
    )
    if otherwise and not all(map(table.find, expected)):
        purpose += f" unless it has {listed(otherwise)}"
        expected = otherwise if all(map(table.find, otherwise)) else expected
    spelling = {table.require(name, purpose): name for name in expected}
    rows = table.all_rows()
    return pd.DataFrame(
        [list(map(cell_text, row.cells)) for row in rows],
        pd.Index([row.number for row in rows], name=table.unit),
        [spelling.get(name, name) for name in table.names],
        dtype=object,
    )


def _label_frame(data: Dataset, path: Path, separator: str | None) -> pd.DataFrame:
    origin = origin_of(data)
    has_unknown = not data.sparse_labels and np.isnan(data.y).any()
    if origin.get("labels_are_columns") or data.label_encoding == "nan" or has_unknown:
        y = pd.DataFrame(to_dense(data.y), columns=data.label_names)
        if not has_unknown:
            return y.astype(int)
        return y.astype("Int64").astype(object).where(y.notna(), "?")
    if separator is not None:
        style = TagStyle(separator)
    else:
        style = TagStyle(is_list=True) if kind_of(path).holds_lists else style_for(data.label_names)
    name = origin.get("label_columns", ["tags"])[0]
    cells = list(map(style.join, tag_lists(data.y, data.label_names)))
    return pd.DataFrame({name: pd.Series(cells, dtype=object)})
