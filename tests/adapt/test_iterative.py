"""What LSML, GLOCAL, ROLE and LargeLoss share: scaled features and a cut from held-out rows."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel.adapt import GLOCAL, LSML, ROLE, LargeLoss
from skml_weaklabel.adapt._iterative import scaled_features
from skml_weaklabel.metrics import f1_score

from .small_problem import SIGNED, X

every_method = pytest.mark.parametrize("cls", [LSML, GLOCAL, ROLE, LargeLoss])


def test_sparse_columns_keep_their_weights_unless_they_are_large():
    scaled, _, _ = scaled_features(sparse.csr_matrix([[0.5, 0, -300], [0, 0.25, 0], [0, 0, 0]]))
    length = np.sqrt((0.5**2 + 0.25**2 + 1) / 3)
    expected = np.array([[0.5, 0, -1, length], [0, 0.25, 0, length], [0, 0, 0, length]]) / length
    np.testing.assert_allclose(scaled.toarray(), expected, rtol=1e-6)


@every_method
def test_measurements_are_learned_among_many_rare_flags(cls):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(500, 3))
    y = (hidden > 0.6).astype(int)
    measured = hidden * [5, 0.5, 1e-4] + [2010, 37, 0]
    features = np.hstack([measured, rng.random((500, 12)) < 0.03])
    weak = y * (rng.random(y.shape) < 0.7)
    model = cls(random_state=0).fit(features[:300], weak[:300])
    assert f1_score(y[300:], model.predict(features[300:]), average="macro") > 0.75


@every_method
def test_units_and_origins_of_dense_features_change_nothing(cls):
    model, plain = cls(label_encoding="signed", random_state=0), np.insert(X, 0, 0, axis=1)
    moved = plain * [1, 1e-4, 1, 1e5] + [0.1, 3, 1e6, 0]
    np.testing.assert_allclose(
        model.fit(plain, SIGNED).scores_, model.fit(moved, SIGNED).scores_, atol=1e-4
    )


@every_method
def test_the_cut_does_not_change_the_model_or_a_known_cell(cls):
    settings = {"label_encoding": "signed", "random_state": 0}
    learned, given = (cls(threshold=cut, **settings).fit(X, SIGNED) for cut in (None, 0))
    np.testing.assert_array_equal(learned.coef_, given.coef_)
    assert given.threshold_ == 0 != learned.threshold_
    np.testing.assert_array_equal(given.labels_[SIGNED != 0], SIGNED[SIGNED != 0] == 1)


def test_the_cut_is_learned_on_rows_that_its_model_has_not_seen():
    # A row's own feature tells nothing of other rows, so held-out scores are the intercepts.
    y = np.random.default_rng(0).random((60, 2)) < [0.6, 0.05]
    model = LSML(0.01, random_state=0).fit(np.eye(60), y)
    assert model.threshold_ == pytest.approx(y.mean(), abs=0.05)


@every_method
@pytest.mark.parametrize("encoding", ["positive_only", "nan"])
def test_new_rows_get_their_labels_though_most_were_hidden(cls, encoding):
    rng = np.random.default_rng(0)
    y = (rng.random((600, 5)) < 0.25).astype(int)
    features = 5 * y + rng.normal(size=y.shape)
    weak = np.where(rng.random(y.shape) < 0.6, np.nan, y)
    model = cls(label_encoding=encoding, random_state=0).fit(features[:400], weak[:400])
    assert f1_score(y[400:], model.predict(features[400:])) > 0.85


@pytest.mark.slow
@every_method
def test_wide_sparse_features_are_never_made_dense(cls):
    wide = sparse.random(500, 100_000, 1e-4, "csr", random_state=np.random.default_rng(0))
    tracemalloc.start()
    try:
        cls(random_state=0).fit(wide, np.eye(2, dtype=int)[np.arange(500) % 2])
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
