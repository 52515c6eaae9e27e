"""Giving a data set tags that no row of its file has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from .._core.arrays import to_dense
from ._dataset import Dataset
from ._files import layout_of
from ._tables import origin_with_tags, table_tag_rule
from ._tag_rule import NewTagRule


def new_tag_rule(data: Dataset) -> NewTagRule:
    """Return which new tags the file that ``data`` was loaded from can hold."""
    rule = table_tag_rule(data)
    if rule is None and (kind := layout_of(data)["format"]):
        return NewTagRule(
            f"This {kind} file has a fixed set of labels, so add a new one to the file itself, "
            "or use a table that lists each row's tags by name."
        )
    return replace(rule or NewTagRule(), taken=tuple(data.label_names))


def with_new_tags(data: Dataset, names: Sequence[str]) -> Dataset:
    """Return the data with a further label for each name, which is unknown in every row."""
    if not names:
        return data
    new_tag_rule(data).require(names)
    wider = with_unknown_labels(data, names)
    wider._origin = origin_with_tags(data, names)
    return wider


def with_unknown_labels(data: Dataset, names: Sequence[str]) -> Dataset:
    """Append the labels without asking what the file can hold."""
    shape = (data.y.shape[0], len(names))
    # Where a zero is a known negative, only a dense matrix can say that a cell is unknown.
    if data.label_encoding == "nan":
        y = np.hstack([to_dense(data.y), np.full(shape, np.nan)])
    elif data.sparse_labels:
        y = sparse.hstack([data.y, sparse.csr_matrix(shape, dtype=data.y.dtype)], format="csr")
    else:
        y = np.hstack([data.y, np.zeros(shape, dtype=data.y.dtype)])
    label_names = [*data.label_names, *names]
    return replace(data, y=y, label_names=label_names, sparse_labels=sparse.issparse(y))
