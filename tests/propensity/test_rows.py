"""Weights and groups of rows, and each row's likeliest labels."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.recovery import PropensityRecoverer

pytestmark = pytest.mark.slow

either_features = pytest.mark.parametrize(
    "form", [np.asarray, lambda X: sparse.csr_matrix(X * (X > 5))], ids=["dense", "sparse"]
)


def fitted(X, y, *weights, **groups):
    return PropensityClassifier(random_state=0, sparse_output=False).fit(X, y, *weights, **groups)


def test_top_k_gives_the_likeliest_labels_by_name(weak):
    X, y = weak
    model = fitted(X, pd.DataFrame(y, columns=list("fedcba")))
    probabilities = model.predict_proba(X)
    labels, chances = model.predict_top_k(X, 2)
    np.testing.assert_array_equal(
        labels, np.array(list("fedcba"))[(-probabilities).argsort()[:, :2]]
    )
    np.testing.assert_array_equal(chances, -np.sort(-probabilities)[:, :2])
    assert model.predict_top_k(X, 50)[0].shape == (90, 6)
    with pytest.raises(ValueError, match="k must be"):
        model.predict_top_k(X, 0)


@either_features
def test_the_labels_of_a_row_of_no_weight_teach_nothing(weak, form):
    X, y, weights = form(weak[0]), weak[1], np.arange(90) % 3
    plain, flipped = (
        fitted(X, labels, weights) for labels in (y, np.where(weights[:, None] == 0, 1 - y, y))
    )
    np.testing.assert_allclose(flipped.predict_proba(X), plain.predict_proba(X), atol=1e-6)
    np.testing.assert_allclose(flipped.thresholds_, plain.thresholds_, atol=1e-6)
    assert flipped.missing_rate_ == pytest.approx(plain.missing_rate_)


def test_the_unit_of_the_weights_does_not_matter(weak):
    X, y = weak
    expected = fitted(X, y).predict_proba(X)
    np.testing.assert_array_equal(fitted(X, y, np.full(90, 8)).predict_proba(X), expected)


def test_the_heavier_rows_win_a_disagreement():
    X = np.random.default_rng(0).normal(size=(300, 2))
    is_heavy = np.arange(300) % 3 == 0
    first = (X[:, 0] > 0) == is_heavy
    model = fitted(X, np.column_stack([first, ~first]), np.where(is_heavy, 10, 1))
    assert list(model.predict_top_k([[1, 0], [-1, 0]], 1)[0].flat) == [0, 1]


@either_features
def test_copies_of_a_row_do_not_vouch_for_each_other_in_a_group(form):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    X, y = form(rng.normal(4, 2, (60, 30))[groups]), (rng.random((60, 6)) < 0.3)[groups]
    # The labels are noise, so only a copy can tell which of them were hidden.
    is_hidden = y & (rng.random(y.shape) < 0.25)
    weak, gaps = y & ~is_hidden, []
    for given in (None, groups):
        recoverer = PropensityRecoverer(missing_rate=0.25, random_state=0)
        scores = recoverer.fit(X, weak, groups=given).scores_
        gaps.append(scores[is_hidden].mean() - scores[~y].mean())
    assert gaps[0] > 0.3 and gaps[1] < 0.08


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"groups": np.arange(5)}, "one for each of 90 rows"),
        ({"groups": ["a"] * 90}, "one group"),
        ({"groups": ["a", "b", None] * 30}, "no value at row 2"),
        ({"sample_weight": np.ones(5)}, "sample_weight"),
        ({"sample_weight": -np.ones(90)}, "sample_weight"),
    ],
)
def test_bad_weights_and_groups_are_refused(weak, arguments, message):
    with pytest.raises(ValueError, match=message):
        PropensityClassifier().fit(*weak, **arguments)
