"""What a page shows of a row."""

import numpy as np
import pandas as pd
from scipy import sparse

from skml_weaklabel.dataset import Dataset
from skml_weaklabel.workflows._reviewing.cards import Cards


def test_a_row_shows_its_other_columns_and_leaves_out_empty_cells():
    X = pd.DataFrame(
        {"note": [None], "floor": [3.0], "cost": [np.nan], "day": pd.to_datetime(["2024-05-06"])}
    )
    roles = {"note": "text", "floor": "number", "cost": "number", "day": "date"}
    card = Cards(Dataset(X, [[1, np.nan, 0]], roles=roles)).card(0)
    assert (card["fields"], card["tags"]) == ([], ["y0"])
    assert card["details"] == [("floor", "3"), ("day", "2024-05-06")]


def test_a_matrix_shows_a_few_features_in_full_and_of_many_those_that_are_there():
    few = Cards(Dataset([[0, 2.5]], [[1]], feature_names=["wet", "size"])).card(0)
    assert few["details"] == [("wet", "0"), ("size", "2.5")]
    many = Cards(Dataset(sparse.csr_matrix([[1, 0, 3] + [0] * 30]), [[1]])).card(0)
    assert many["details"] == [("features that are not 0", "x0, x2 3")]


def test_a_row_of_sparse_arrays_shows_its_position_and_tags():
    card = Cards(Dataset(sparse.eye(2), sparse.eye(2), sparse_labels=True)).card(1)
    assert (card["name"], card["tags"]) == ("1 (counting from 0)", ["y1"])
