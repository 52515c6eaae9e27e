import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.datasets import load_digits

from skml_weaklabel.dataset import hide_labels, make_digit_mosaics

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
