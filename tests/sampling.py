"""Small files that count as large, and the check that their parts are what load gives."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.dataset import _sizes, layout_of

SAMPLE_ROWS, BATCH_ROWS = 60, 25
TAGS = ["late", "damage", "refund", "billing"]


@contextmanager
def lowered(**sizes):
    with mock.patch.multiple(
        _sizes, **{"SAMPLE_ROWS": SAMPLE_ROWS, "BATCH_ROWS": BATCH_ROWS} | sizes
    ):
        yield


def orders(n_rows=400):
    """Return a table of text cells, in which each row has a text of its own."""
    rng = np.random.default_rng(0)
    tags = [rng.choice(TAGS, rng.integers(1, 4), replace=False) for _ in range(n_rows)]
    columns = {
        "id": [f"r{row}" for row in range(n_rows)],
        "text": [f"the parcel {row} did not come" for row in range(n_rows)],
        "tags": list(map("|".join, tags)),
    }
    return pd.DataFrame(columns, dtype=object)


def rows_of(data):
    """Return all that a data set says of each row, as text."""
    X = data.X.astype(object).to_numpy() if isinstance(data.X, pd.DataFrame) else to_dense(data.X)
    extras = (each for each in (data.groups, data.sample_weight) if each is not None)
    columns = X.tolist(), to_dense(data.y).astype(float).tolist(), *data.identifiers.values()
    return list(map(repr, zip(*columns, *extras, strict=True)))


def assert_same_as_whole(sample, whole):
    parts, rows = list(sample.whole_file()), rows_of(whole)
    assert rows_of(sample.data) == [rows[position] for position in sample.positions]
    assert sorted(row for part in parts for row in rows_of(part)) == sorted(rows)
    assert sample.n_rows_in_file == len(rows)
    assert layout_of(sample.data) == layout_of(whole)
    for part in parts:
        for name in (
            "feature_names",
            "label_names",
            "roles",
            "label_encoding",
            "name",
            "hierarchy",
        ):
            assert getattr(part, name) == getattr(whole, name)
        if isinstance(whole.X, pd.DataFrame):
            assert list(map(str, part.X.dtypes)) == list(map(str, whole.X.dtypes))
    for batch in parts[1:]:
        assert batch.sparse_labels != np.isnan(to_dense(batch.y)).any()
