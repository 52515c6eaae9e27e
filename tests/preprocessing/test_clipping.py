"""A few extreme values must not decide a linear model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from skml_weaklabel.adapt import GLOCAL, LSML, ROLE, SMILE, FastTag, LargeLoss
from skml_weaklabel.model_selection import TunedThresholds
from skml_weaklabel.preprocessing import Clipper

every_method = pytest.mark.parametrize(
    "cls", [SMILE, FastTag, LSML, GLOCAL, ROLE, LargeLoss, TunedThresholds]
)


def problem():
    """Return features, labels that each follow one of them, and half of those labels."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    y = (X > 0.7).astype(int)
    return X, y, y * (rng.random(y.shape) < 0.5)


def test_the_limits_of_columns_worked_by_hand():
    stray = [10, 11, 12, 13, 5000, np.nan]  # The distances from 12 are 1, 1, 2 and 4988.
    X = np.transpose([stray, [0, 0, 0, 0, 0, 1], [7] * 6, [np.nan] * 6])
    clipper = Clipper().fit(X)
    np.testing.assert_array_equal(clipper.feature_limits_, [[6, -3, 7, 0], [18, 3, 7, 0]])
    np.testing.assert_array_equal(clipper.transform(X), np.where(X == 5000, 18, X))
    zeros = sparse.csr_matrix((1, 4))
    np.testing.assert_array_equal(clipper.transform(zeros).toarray(), [[6, 0, 7, 0]])


@pytest.mark.slow
def test_it_passes_the_checks_of_scikit_learn():
    checks = check_estimator(Clipper(), on_fail=None, on_skip=None)
    assert [check["check_name"] for check in checks if check["status"] == "failed"] == []


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=25),
        elements=st.sampled_from([0, 0, 0.5, -1, 2010, 2011, 1e9, np.nan]),
    )
)
def test_features_are_clipped_alike_however_they_are_stored(values):
    stored = sparse.csr_matrix(values)
    stored.data[::7] = 0  # Zeros may be stored too.
    dense = stored.toarray()
    expected = Clipper().fit_transform(dense)
    np.testing.assert_array_equal(Clipper().fit_transform(stored).toarray(), expected)
    np.testing.assert_array_equal(stored.toarray(), dense)


@every_method
@pytest.mark.parametrize("kind", ["dense", "mostly zeros", "with gaps"])
def test_an_extreme_value_in_each_feature_leaves_the_ranking_good(cls, kind):
    X, y, weak = problem()
    if kind == "mostly zeros":
        X *= y
    if kind == "with gaps":
        X[4:44] = np.nan
    np.fill_diagonal(X, -1e9)
    model = cls(random_state=0).fit(X[:200], weak[:200])
    assert roc_auc_score(y[200:], model.decision_function(X[200:])) > 0.9


@every_method
def test_new_rows_are_clipped_as_the_training_rows_were(cls):
    X, _, weak = problem()
    model = cls(random_state=0).fit(X, weak)
    near, far, farther = (model.decision_function(np.eye(4) * size) for size in (3, 100, 1e9))
    np.testing.assert_array_equal(far, farther)
    assert (near.diagonal() < far.diagonal()).all()
