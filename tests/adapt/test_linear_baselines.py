"""SMILE and FastTag, against scikit-learn and their definitions."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import minmax_scale

from skml_weaklabel._core import linear
from skml_weaklabel.adapt import SMILE, FastTag
from skml_weaklabel.adapt._fasttag import dropout_moments
from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.preprocessing import Clipper


def soft_targets(y):
    targets = np.zeros(y.shape)
    for row, observed in enumerate(map(np.flatnonzero, y)):
        for label in range(y.shape[1]):
            shares = [(y[:, a] @ y[:, label] + 0.5) / (y[:, a].sum() + 1) for a in observed]
            targets[row, label] = 1 if y[row, label] else sum(shares)
        targets[row] = np.where(y[row], 1, targets[row] / (targets[row].sum() or 1))
    return targets


def test_smile_without_its_graph_is_least_squares(weak):
    X, y = weak
    labelled, clipped = y.any(axis=1), Clipper().fit_transform(X)
    expected = LinearRegression().fit(clipped[labelled], soft_targets(y)[labelled]).predict(clipped)
    model = SMILE(alpha=0, ridge=0, threshold=0.5).fit(X, y)
    np.testing.assert_allclose(model.decision_function(X) + 0.5, expected, atol=1e-9)


def test_smile_sits_where_its_gradient_is_zero(weak):
    X, y = weak
    model = SMILE(ridge=0).fit(X, y)
    joined = kneighbors_graph(X, 5).toarray()
    joined = np.maximum(joined, joined.T)
    X = np.clip(X, *model.feature_limits_)
    errors = y.any(axis=1)[:, None] * (X @ model.coef_.T + model.intercept_ - soft_targets(y))
    roughness = (np.diag(joined.sum(axis=1)) - joined) @ X @ model.coef_.T
    np.testing.assert_allclose(X.T @ (errors + 0.35 * roughness), 0, atol=1e-7)
    np.testing.assert_allclose(errors.sum(axis=0), 0, atol=1e-7)


@pytest.mark.parametrize("cls", [SMILE, FastTag])
def test_translating_the_features_changes_nothing(cls, weak):
    X, y = weak
    near, far = (cls(random_state=0).fit(X + d, y).decision_function(X + d) for d in (0, 1e6))
    np.testing.assert_allclose(near, far, atol=1e-7)


@pytest.mark.parametrize("cls", [SMILE, FastTag])
def test_wide_data_is_solved_alike_by_iteration(cls, weak, monkeypatch):
    X, y = sparse.csr_matrix(weak[0] * (weak[0] > 6)), weak[1]
    direct = cls(random_state=0).fit(X, y).decision_function(X)
    monkeypatch.setattr(linear, "_MOST_DIRECT_FEATURES", 0)
    np.testing.assert_allclose(
        cls(random_state=0).fit(X, y).decision_function(X), direct, atol=1e-8
    )


@pytest.mark.parametrize("gamma", [0.1, 1, 100])
def test_fasttags_objective_never_rises(weak, gamma):
    objective = FastTag(gamma, dropout=0.5, threshold=0.5).fit(*weak).objective_
    assert objective.min() > 0 and (np.diff(objective) <= 1e-9).all()
    assert gamma > 1 or objective[-1] < objective[0]


def test_dropout_moments_match_sampling(weak):
    rng = np.random.default_rng(0)
    labels = np.tile(np.column_stack([weak[1], np.ones(90)]), (3000, 1))
    dropped = labels * np.column_stack([rng.random((len(labels), 6)) > 0.3, labels[:, -1]])
    rebuilt, together = dropout_moments(labels.T @ labels / len(labels), 0.3)
    np.testing.assert_allclose(rebuilt, labels[:, :-1].T @ dropped / len(labels), atol=0.003)
    np.testing.assert_allclose(together, dropped.T @ dropped / len(labels), atol=0.003)


@pytest.mark.parametrize("row_weights", ["equal", "max", "sum"])
def test_fasttag_without_enrichment_is_weighted_ridge(weak, row_weights):
    X, y = minmax_scale(Clipper().fit_transform(weak[0])), weak[1]
    rarity = y / y.sum(axis=0)
    weights = {"equal": y.max(axis=1), "max": rarity.max(axis=1), "sum": rarity.sum(axis=1)}
    weights = weights[row_weights] / weights[row_weights][y.any(axis=1)].mean()
    model = FastTag(1e9, dropout=0, ridge=2, row_weights=row_weights, threshold=0).fit(X, y)
    expected = Ridge(2).fit(X, y, weights).predict(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-5)


def test_top_k_predicts_that_many_even_among_ties(weak):
    X, y = weak
    y = np.column_stack([y, np.zeros((90, 3))])
    for top_k in (2, 7, 20):
        assert set(FastTag(top_k=top_k).fit(X, y).predict(X).sum(axis=1).A1) == {min(top_k, 9)}
    with pytest.raises(ValueError, match="Give one of them"):
        FastTag(top_k=2, threshold=0.5).fit(X, y)


@pytest.mark.parametrize("cls", [SMILE, FastTag])
def test_the_learned_cut_works_where_a_half_does_not(cls):
    data = make_digit_mosaics(900, random_state=0)
    weak = hide_labels(data.y[:700], "positives", random_state=0)
    learned, fixed = (cls(threshold=t, random_state=0).fit(data.X[:700], weak) for t in (None, 0.5))
    scores = [f1_score(data.y[700:], model.predict(data.X[700:])) for model in (learned, fixed)]
    assert scores[0] > scores[1] + 0.15
    np.testing.assert_array_equal(
        learned.recovered_labels_, weak | learned.predict(data.X[:700]).toarray()
    )


@pytest.mark.parametrize("cls", [SMILE, FastTag])
def test_a_stray_negative_does_not_flood_and_a_lone_label_warns(cls, weak):
    X, y = weak
    signed = y.copy()
    signed.flat[y.argmin()] = -1
    plain, stray = (cls(label_encoding="signed", random_state=0).fit(X, s) for s in (y, signed))
    assert stray.threshold_ == pytest.approx(plain.threshold_, abs=0.02)
    with pytest.warns(UserWarning, match="few negative examples"):
        cls().fit(X, y[:, :1])


@pytest.mark.parametrize("is_sparse", [True, False])
def test_ridge_by_rows_equals_ridge_by_features(is_sparse, monkeypatch):
    rng = np.random.default_rng(0)
    # Columns from nearly empty to nearly full, since the two kinds are multiplied apart.
    X = rng.random((40, 90)) * (rng.random((40, 90)) < np.geomspace(0.01, 0.9, 90))
    roughness = sparse.csgraph.laplacian(sparse.csr_matrix(X @ X.T))
    regression = linear.RidgeRegression(sparse.csr_matrix(X) if is_sparse else X, 0.5, roughness)
    problems = [(rng.random((40, 3)), rng.random(40)) for _ in range(2)]
    by_features = [regression.solve(*problem) for problem in problems]
    monkeypatch.setattr(linear, "_MOST_DIRECT_FEATURES", 0)
    monkeypatch.setattr(linear, "conjugate_gradients", None)
    for problem, expected in zip(problems, by_features, strict=True):
        for found, right in zip(regression.solve(*problem), expected, strict=True):
            np.testing.assert_allclose(found, right, atol=1e-8)
