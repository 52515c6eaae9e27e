"""One column with a list of 0s and 1s in each cell is a label matrix."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import BaseEstimator

from skml_weaklabel import MCWD, WeakLabelClassifier
from skml_weaklabel._labels.parsing import label_values
from skml_weaklabel.dataset import Dataset, hide_labels
from skml_weaklabel.metrics import evaluate
from skml_weaklabel.model_selection import cross_val_predict

COLUMNS = {
    "lists": lambda y: pd.Series(y.tolist(), index=range(len(y), 0, -1), name="labels"),
    "arrays": lambda y: pd.Series(list(y.astype(np.float32))),
    "tuples of booleans": lambda y: pd.Series(map(tuple, y.astype(bool).tolist())),
    "values": lambda y: pd.Series(y.tolist()).to_numpy(),
    "arrow": lambda y: pd.Series(y.tolist(), dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
    "polars": lambda y: pl.Series(y.tolist()),
    "polars array": lambda y: pl.Series(y),
}


class Unchanged(BaseEstimator):
    def fit_recover(self, X, y):
        return y[:, :]


@pytest.mark.parametrize("form", COLUMNS.values(), ids=COLUMNS)
def test_it_gives_what_the_matrix_gives(form, weak):
    X, y = weak
    model = MCWD(k=3, sparse_output=False, random_state=0)
    uses = [
        lambda y: model.fit(X, y).predict(X),
        lambda y: model.score(X, y),
        lambda y: cross_val_predict(model, X, y, cv=2),
        lambda y: WeakLabelClassifier(recoverer=Unchanged()).fit(X, y).labels_,
        lambda y: hide_labels(y, random_state=0),
        lambda y: Dataset(X, y).y,
        lambda y: evaluate(y, model.predict(X)),
    ]
    for use in uses:
        np.testing.assert_equal(use(form(y)), use(y))


def test_an_empty_cell_is_an_unknown_row():
    values = label_values(pd.Series([[1, 0], None, [0, 1]]))
    np.testing.assert_array_equal(values, [[1, 0], [np.nan, np.nan], [0, 1]])


def test_a_frame_around_the_column_is_told_the_way_out():
    with pytest.raises(ValueError, match=r"Pass the column itself, as in frame\['labels'\]"):
        hide_labels(pd.DataFrame({"labels": [[1, 0], [0, 1]]}))


def test_lists_of_label_numbers_are_not_taken_for_a_matrix():
    with pytest.raises(ValueError, match=r"differ in length.*MultiLabelBinarizer"):
        hide_labels(pd.Series([[0, 1], [1]]))
    with pytest.raises(ValueError, match="not a label value"):
        hide_labels(pd.Series([[0, 3], [1, 2]]))
