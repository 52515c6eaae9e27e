import ast
import inspect
from pathlib import Path

import arff
import numpy as np
import pytest
import skmultilearn
from scipy import sparse

from skml_weaklabel.dataset import FileError, load_from_arff

from ...real_data import data_file
from .test_reading import CASES


@pytest.mark.host
def test_the_signature_is_the_hosts():
    # Read, not imported: the host's module needs packages that it does not declare.
    tree = ast.parse((Path(skmultilearn.__file__).parent / "dataset.py").read_text("utf-8"))
    (theirs,) = (n.args for n in tree.body if getattr(n, "name", "") == "load_from_arff")
    ours = inspect.signature(load_from_arff).parameters
    assert list(ours) == [argument.arg for argument in theirs.args]
    assert [p.default for p in ours.values()][2:] == list(map(ast.literal_eval, theirs.defaults))


@pytest.mark.slow
@pytest.mark.parametrize("encode_nominal", [True, False])
@pytest.mark.parametrize(("stem", "count"), [("flags/flags", 7), ("medical/medical", 45)])
def test_equals_liac_arff_where_that_is_right(stem, count, encode_nominal):
    expected = arff.loads(data_file(stem).read_text(), encode_nominal=encode_nominal)
    X, y, features, labels = load_from_arff(
        data_file(stem), count, encode_nominal=encode_nominal, return_attribute_definitions=True
    )
    assert sparse.isspmatrix_lil(X) and sparse.isspmatrix_lil(y) and y.dtype == int
    np.testing.assert_array_equal(
        sparse.hstack([X, y]).toarray(), np.array(expected["data"], float)
    )
    assert features + labels == expected["attributes"]


def test_is_right_where_the_host_is_wrong():
    _, y = load_from_arff(CASES / "labels-declared-1-0/data.arff", 3)
    assert y.toarray().tolist() == [[1, 0, 0], [0, 1, 1], [1, 1, 0]]
    X, _ = load_from_arff(CASES / "missing-features-and-number-forms/data.arff", 3)
    assert np.isnan(X[0, 0])
    _, y = load_from_arff(CASES / "sparse-last-label-never-set/data.arff", 3, load_sparse=True)
    assert y.toarray().tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0]]


@pytest.mark.parametrize(
    ("case", "arguments", "message"),
    [
        ("unknown-labels-dense", {}, "unknown"),
        ("meka-labels-first", {}, "contradict the file's -C"),
        ("mulan-labels-scattered", {}, "contradict the file's XML"),
        ("string-identifier", {}, "is a string"),
        ("mulan-labels-last", {"input_feature_type": "int"}, "1.5 does not fit"),
        ("nominal-features", {"encode_nominal": False}, "not numbers"),
    ],
)
def test_raises_where_it_cannot_be_right(case, arguments, message):
    with pytest.raises(FileError, match=message):
        load_from_arff(CASES / case / "data.arff", 3, **arguments)
