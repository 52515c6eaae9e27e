"""The sparse label type, against plain masks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal
from scipy import sparse

from skml_weaklabel._labels.known import Labels
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel._labels.reading import read_labels

SIGNS = arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, 1))


def assert_holds(known, signs):
    assert_array_equal(known.relevant, signs == 1)
    assert_array_equal(known.irrelevant, signs == -1)
    assert_array_equal(known.with_nan(), np.where(signs, signs > 0, np.nan))
    assert_array_equal(known.counts, (signs == 1).sum(axis=1))
    assert known.n_unknown == (signs == 0).sum() and known.space.size == signs.shape[1]
    assert known.has_scarce_negatives() == ((signs == 1).sum() > 2 * (signs == -1).sum())


@given(SIGNS, st.booleans())
def test_labels_and_their_parts_hold_what_the_masks_do(signs, is_complete):
    if is_complete:
        known, signs = Labels.from_complete(signs == 1), np.where(signs == 1, 1, -1)
    else:
        known = parse_labels(np.asfortranarray(signs), "signed")
    assert_holds(known, signs)
    assert_holds(known[::-1], signs[::-1])
    assert_holds(known.of_labels([-1, 0]), signs[:, [-1, 0]])
    hidden = np.indices(signs.shape).sum(axis=0) % 2 == 0
    assert_holds(known.without(hidden), signs * ~hidden)


@pytest.mark.parametrize(("encoding", "n_unknown"), [(None, 10**12 - 10**6), ("nan", 0)])
def test_very_many_cells_stay_sparse_until_a_mask_is_asked_for(encoding, n_unknown):
    known = parse_labels(sparse.identity(10**6, format="csr"), encoding)
    assert known.n_unknown == n_unknown and known[:3].relevant.sum() == 3
    with pytest.raises(ValueError, match="1,000,000 x 1,000,000 label cells"):
        known.relevant.any()


def test_names_and_hierarchy_stay_with_the_rows():
    tags, hierarchy = [["newt"], ["pond", "frog"], []], {"newt": "pond"}
    space = read_labels(tags, None, hierarchy=hierarchy)[1:].space
    assert space.names.tolist() == ["frog", "newt", "pond"]
    assert space.ancestors.toarray().tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
