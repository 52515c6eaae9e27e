"""Opening a guide that is a file, and giving a data set the labels that it makes."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy import sparse

from .._labels.guide_table import GuideFile
from .._labels.merged_matrices import encoded
from .._labels.merging import Merging
from .._labels.parsing import parse_labels
from ._dataset import Dataset
from ._format import LABELS_MOVED, Layout
from ._new_tags import new_tag_rule
from ._tables import layout_with_tags, read_strings


def open_guide(guide: Any) -> Any:
    """Return the table that a path names, and any other guide as it is, for ``as_guide``."""
    if not isinstance(guide, str | os.PathLike):
        return guide
    path = Path(guide).expanduser()
    return GuideFile(str(path), read_strings(path, ["tag"]))


def with_guide(data: Dataset, merging: Merging) -> Dataset:
    """Return the data with its aliases merged, the guide's further tags, and its parents."""
    if not merging.guide:
        return data
    names = set(merging.names)
    links = merging.hierarchy(data.hierarchy).items()
    hierarchy: dict[str, Any] = {
        child: own for child, parents in links if (own := [p for p in parents if p in names])
    }
    if merging.changes_nothing:
        return replace(data, hierarchy=hierarchy)
    y = encoded(merging.labels(parse_labels(data.y, data.label_encoding)), data.label_encoding)
    return replace(
        data,
        y=y,
        label_names=merging.names,
        hierarchy=hierarchy,
        sparse_labels=data.sparse_labels and sparse.issparse(y),
        # Its columns are no longer those of the file.
        _origin=None,
    )


def layout_with_guide(layout: Layout, data: Dataset, merging: Merging) -> Layout:
    """Make the layout of ``data`` that of a model which gives the guide's tags."""
    if merging.changes_nothing:
        return layout
    columns = list(dict.fromkeys([*merging.old_names, *merging.names]))
    layout = layout | {"label_names": merging.names, "label_columns": columns}
    layout[LABELS_MOVED] = merging.moves_labels
    rule, further = new_tag_rule(data), columns[len(merging.old_names) :]
    return layout_with_tags(layout, further, can_hold=not any(map(rule.fault, further)))
