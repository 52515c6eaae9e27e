import numpy as np
import pytest

from skml_weaklabel.adapt import MLkNN

from .. import plain_loops


@pytest.mark.parametrize(("k", "smoothing"), [(1, 1.0), (4, 0.5), (10, 1.0)])
def test_equals_plain_loops(complete, k, smoothing):
    X, y = complete
    X = X.round()
    model = MLkNN(k, smoothing=smoothing, sparse_output=False).fit(X[:70], y[:70])
    expected = plain_loops.mlknn(X[:70], y[:70], X[60:], k, smoothing)
    np.testing.assert_allclose(model.predict_proba(X[60:]), expected)
    np.testing.assert_allclose(model.likelihood_.sum(axis=2), 1)


def test_a_row_does_not_count_itself():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 3)), rng.random((2000, 4)) < 0.3
    assert np.abs(MLkNN(1).fit(X, y).predict_proba(X).toarray() - 0.3).max() < 0.1


@pytest.mark.parametrize("unknown", [np.nan, -1])
def test_an_unknown_cell_points_to_mcwd(unknown):
    with pytest.raises(ValueError, match=r"row 1, column 0.*MCWD"):
        MLkNN().fit([[0], [1]], [[1, 0], [unknown, 1]])
