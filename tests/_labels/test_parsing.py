import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel._labels.parsing import parse_labels

NAN = np.nan


@pytest.mark.parametrize(
    ("encoding", "row", "meaning"),
    [
        (None, [1, 0], "+?"),
        (None, [1, NAN], "+?"),
        ("positive_only", [1, 0, NAN], "+??"),
        ("nan", [1, 0, NAN], "+-?"),
        ("signed", [1, 0, NAN, -1], "+??-"),
        ("sentinel", [1, 0, NAN, -1], "+-??"),
    ],
)
@pytest.mark.parametrize(
    "container",
    [
        list,
        np.array,
        sparse.csr_matrix,
        sparse.coo_array,
        sparse.lil_matrix,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).astype("Int64"),
        lambda rows: pd.DataFrame(rows).astype("Int64").astype(object),
        lambda rows: np.array(rows).view(np.matrix),
        np.ma.masked_invalid,
    ],
)
def test_encodings_mean_the_same_in_every_container(encoding, row, meaning, container):
    known = parse_labels(container([row]), encoding)
    assert known.relevant.tolist() == [[mark == "+" for mark in meaning]]
    assert known.irrelevant.tolist() == [[mark == "-" for mark in meaning]]


@pytest.mark.parametrize(
    ("y", "encoding", "message"),
    [
        ([[1, 0, NAN]], None, "both 0 and NaN.*'nan' if.*'positive_only' if"),
        ([[1, -1]], None, "'signed' if.*'sentinel' if"),
        ([[1, 0], [0, 2]], None, "2 at row 1, column 1"),
        ([[1, 0.5]], "nan", "0.5 at row 0, column 1"),
        ([[1, -1]], "nan", "-1 at row 0, column 1"),
        ([[1, -1]], "positive_only", "-1 at row 0, column 1"),
        ([[np.inf]], "signed", "inf at row 0, column 0"),
        ([[1, "yes"]], None, "'yes' at row 0, column 1"),
        ([[1, 0], [1]], None, "MultiLabelBinarizer"),
        ([[1]], "missing", "label_encoding must be"),
        ([], None, "at least one row"),
    ],
)
def test_bad_labels_name_their_cause(y, encoding, message):
    with pytest.raises(ValueError, match=message):
        parse_labels(y, encoding)
