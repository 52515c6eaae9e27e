"""The quick ways with a few sparse rows give what SciPy gives."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from skml_weaklabel._core.arrays import side_by_side, take_columns


@pytest.mark.parametrize("n_rows", [1, 3, 200])
@pytest.mark.parametrize("density", [0, 0.1])
@pytest.mark.parametrize("columns", [range(60), range(5, 50, 2), [], [59]])
def test_taken_columns_are_those_of_the_dense_matrix(n_rows, density, columns):
    X, columns = sparse.random(n_rows, 60, density, "csr", random_state=0), np.array(columns, int)
    assert_array_equal(take_columns(X, columns).toarray(), X.toarray()[:, columns])


@pytest.mark.parametrize("n_rows", [1, 3])
def test_parts_of_any_form_stand_side_by_side(n_rows):
    dense = np.random.default_rng(0).integers(3, size=(n_rows, 12)).astype(np.float32)
    parts = [sparse.csr_matrix(dense[:, :5]), dense[:, 5:5], dense[:, 5:9]]
    joined = side_by_side([*parts, sparse.csr_matrix(dense[:, 9:])])
    assert joined.dtype == np.float32
    assert_array_equal(joined.toarray(), dense)
