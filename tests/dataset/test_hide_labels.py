import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.metrics import recall_score
from skmultilearn.utils import measure_per_label

from skml_weaklabel._core.choices import SCHEMES
from skml_weaklabel.dataset import hide_labels, make_digit_mosaics

from ..many_labels import random_ones

LABELS = (np.random.default_rng(0).random((4000, 4)) < [0.8, 0.4, 0.1, 0.05]).astype(int)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2)), st.integers(1, 4))
def test_the_cap_keeps_as_many_true_positives_as_it_may(y, cap):
    capped = hide_labels(y, max_labels=cap, random_state=0)
    assert (capped <= y).all()
    np.testing.assert_array_equal(capped.sum(axis=1), np.minimum(y.sum(axis=1), cap))


def test_the_default_cap_is_half_the_cardinality_and_favours_no_label():
    capped = hide_labels(np.ones((3000, 5)), random_state=0)
    assert set(capped.sum(axis=1)) == {3}
    np.testing.assert_allclose(capped.mean(axis=0), 0.6, atol=0.03)


@pytest.mark.parametrize("scheme", ["positives", "long_tail"])
@pytest.mark.parametrize("rate", [0, 0.3, 0.8, 1])
def test_positives_are_hidden_at_the_rate(scheme, rate):
    weak = hide_labels(LABELS, scheme, rate=rate, random_state=0)
    assert (weak <= LABELS).all()
    assert 1 - weak.sum() / LABELS.sum() == pytest.approx(rate, abs=0.02)


def test_the_long_tail_loses_more():
    kept = hide_labels(LABELS, "long_tail", random_state=0).sum(axis=0) / LABELS.sum(axis=0)
    assert kept[0] > kept[1] > kept[2] and kept[0] > 2 * kept[3]


@pytest.mark.parametrize("scheme", ["cells", "rows"])
def test_cells_and_rows_become_nan(scheme):
    weak = hide_labels(LABELS, scheme, rate=0.3, random_state=0)
    hidden = np.isnan(weak)
    assert hidden.mean() == pytest.approx(0.3, abs=0.02)
    np.testing.assert_array_equal(weak[~hidden], LABELS[~hidden])
    assert (hidden.any(axis=1) == hidden.all(axis=1)).all() == (scheme == "rows")


@pytest.mark.parametrize(
    "arguments",
    [{"scheme": "all"}, {"rate": 2}, {"max_labels": 0}, {"scheme": "rows", "max_labels": 1}],
)
def test_bad_arguments(arguments):
    with pytest.raises(ValueError, match=list(arguments)[-1]):
        hide_labels(LABELS, **arguments)


def test_mosaics_are_labelled_with_the_digits_they_hold():
    digits, data = load_digits(), make_digit_mosaics(20, n_tiles=3, random_state=0)
    digit_of = {image.tobytes(): d for image, d in zip(digits.images, digits.target, strict=True)}
    for pixels, labels in zip(data.X, data.y, strict=True):
        held = {digit_of[tile.tobytes()] for tile in np.hsplit(pixels.reshape(8, -1), 3)}
        assert held == set(np.flatnonzero(labels))


def test_each_label_is_hidden_at_its_own_rate():
    weak = hide_labels(LABELS, "per_label", rate=[0.2, 0.7, 0, 1], random_state=0)
    np.testing.assert_allclose(weak.sum(axis=0) / LABELS.sum(axis=0), [0.8, 0.3, 1, 0], atol=0.03)
    drawn = 1 - hide_labels(np.ones((300, 400)), "per_label", rate=0.3, random_state=0).mean(axis=0)
    assert (drawn.mean(), drawn.std()) == pytest.approx((0.3, 0.205), abs=0.03)


def test_obvious_positives_are_spared():
    X = np.random.default_rng(0).random((3000, 2))
    y = (X > 0.5).astype(int)
    weak = hide_labels(y, "obvious", X=X, rate=0.4, random_state=0)
    assert (weak <= y).all()
    assert weak.sum() / y.sum() == pytest.approx(0.6, abs=0.03)
    assert weak[X > 0.9].mean() > 0.9
    assert weak[(X > 0.5) & (X < 0.6)].mean() < 0.25


@pytest.mark.parametrize(
    ("scheme", "settings", "message"),
    [
        ("obvious", {}, "Pass X"),
        ("obvious", {"X": [[1.0]]}, "X has 1 rows"),
        ("per_label", {"rate": [0.5]}, "one rate for each"),
        ("per_label", {"rate": [0, 0, np.nan, 0]}, r"rate\[2\] must be"),
        ("positives", {"rate": [0.5] * 4}, "rate must be a number"),
    ],
)
def test_a_scheme_names_what_it_lacks(scheme, settings, message):
    with pytest.raises(ValueError, match=message):
        hide_labels(LABELS, scheme, **settings)


def test_rates_are_matched_by_name_and_the_cap_says_that_it_has_none():
    y = pd.DataFrame(np.ones((5, 3), dtype=int), columns=list("abc"))
    weak = hide_labels(y, "per_label", rate=pd.Series({"c": 1.0, "b": 0.0, "a": 0.0}))
    assert weak.sum(axis=0).tolist() == [5, 5, 0]
    with pytest.warns(UserWarning, match="takes no rate"):
        hide_labels(y, rate=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["cap", "positives", "long_tail"])
def test_hiding_many_labels_stays_sparse_and_hides_the_same(scheme):
    y = random_ones(900, 20_000, 4)
    weak = hide_labels(y, scheme, random_state=0)
    expected = hide_labels(y.astype(bool).toarray(), scheme, random_state=0)
    assert (weak != sparse.csr_matrix(expected)).nnz == 0 and 0 < weak.nnz < y.nnz


@pytest.mark.parametrize("form", [sparse.lil_matrix, sparse.coo_array])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_sparse_labels_stay_sparse_and_lose_the_same_cells(scheme, form, complete):
    X, y = complete
    given = form(y)
    weak = hide_labels(given, scheme, X=X, random_state=0)
    assert type(weak) is sparse.csr_matrix and (given.toarray() == y).all()
    expected = hide_labels(y, scheme, X=X, random_state=0)
    np.testing.assert_array_equal(weak.toarray(), expected, strict=True)


@pytest.mark.host
def test_the_hosts_helpers_take_the_weak_labels(complete):
    y = sparse.lil_matrix(complete[1])
    weak = hide_labels(y, "positives", random_state=0)
    kept = weak.toarray().sum(axis=0) / complete[1].sum(axis=0)
    np.testing.assert_allclose(measure_per_label(recall_score, y, weak), kept)
