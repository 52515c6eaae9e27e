"""The propensity method's fast parts against scikit-learn and plain loops."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeRegressor

from skml_weaklabel.propensity import f1_thresholds
from skml_weaklabel.propensity._logistic import fit_logistic
from skml_weaklabel.propensity._scorers import forest, kernel, network, rules
from skml_weaklabel.propensity._scorers.task import Task
from skml_weaklabel.propensity._scorers.views import fit_scales


def task_for(X, y, n_training=70):
    rows = np.arange(n_training)
    views, usable = fit_scales(X).views(X), np.ones(y[rows].shape, dtype=bool)
    return Task(views, X.shape[0], rows, y[rows] == 1, usable, np.random.default_rng(0), 1)


@pytest.mark.parametrize("view, metric", [("weighted", "sqeuclidean"), ("levelled", "cityblock")])
def test_kernel_scores_equal_refitting_without_the_row(weak, monkeypatch, view, metric):
    monkeypatch.setattr(kernel, "_PENALTIES", [0.5])
    task = task_for(*weak)
    state, scores = kernel.KernelRidge.fit(task, view, 2)
    similar = np.exp(
        -state.decay * cdist(getattr(task.views, view), getattr(task.views, view), metric)
    )
    for row in (0, 33, 69, 80):
        others = task.rows[task.rows != row]
        model = KernelRidge(alpha=0.5, kernel="precomputed")
        model.fit(similar[np.ix_(others, others)], task.centred[others])
        expected = task.prior + model.predict(similar[[row]][:, others])[0]
        np.testing.assert_allclose(scores[row], expected, atol=2e-4)


def test_landmark_scores_equal_refitting_without_the_row(weak, monkeypatch):
    for name, value in {"_PENALTIES": [0.5], "_LANDMARKS": 20, "_BLOCK_ROWS": 16}.items():
        monkeypatch.setattr(kernel, name, value)
    task = task_for(*weak)
    state, scores = kernel.KernelRidge.fit(task, "weighted", 2)
    features, inner = (
        np.exp(-state.decay * cdist(rows, state.landmarks, "sqeuclidean"))
        for rows in (task.views.weighted, state.landmarks)
    )
    for row in (0, 33, 69, 80):
        others = task.rows[task.rows != row]
        gram = features[others].T @ features[others] + 0.5 * inner
        weights = np.linalg.solve(gram, features[others].T @ task.centred[others])
        np.testing.assert_allclose(scores[row], task.prior + features[row] @ weights, atol=2e-4)


@pytest.mark.parametrize("most_dense_cells", [0, 10**6])
def test_stored_splits_answer_like_the_trees(weak, monkeypatch, most_dense_cells):
    grown = []

    class Recorded(ExtraTreeRegressor):
        def fit(self, X, y):
            grown.append(self)
            return super().fit(X, y)

    monkeypatch.setattr(forest, "ExtraTreeRegressor", Recorded)
    monkeypatch.setattr(forest, "_MOST_DENSE_CELLS", most_dense_cells)
    X, y = weak
    task = task_for(sparse.csr_matrix(X * (X > 5)), y)
    state, scores = forest.Forest.fit(task, 30, "sqrt", 2)
    votes = np.empty((30, *y.shape))
    for tree, model in enumerate(grown):
        leaves, bag = model.apply(task.views.for_trees), state.bags[:, tree]
        votes[tree] = [y[bag][leaves[bag] == leaf].mean(axis=0) for leaf in leaves]
    np.testing.assert_allclose(state.predict(task.views, 2), votes.mean(axis=0), atol=1e-5)
    for row in task.rows:
        out_of_bag = ~(state.bags == row).any(axis=0)
        np.testing.assert_allclose(scores[row], votes[out_of_bag, row].mean(axis=0), atol=1e-5)


def test_rule_scores_equal_a_plain_loop(weak):
    X, y = weak
    task = task_for(X, y)
    scores, met = rules.Rules.fit(task)[1], task.views.conditions.toarray()
    for row, label in product(range(90), range(6)):
        rates = [0]
        for condition in np.flatnonzero(met[row]):
            others = [other for other in task.rows if other != row and met[other, condition]]
            rates.append((y[others, label].sum() + 2 * task.prior[label]) / (len(others) + 2))
        assert scores[row, label] == pytest.approx(max(rates), abs=1e-6)


def test_networks_score_only_rows_they_have_not_learned():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 100)), np.eye(4)[rng.integers(0, 4, 200)]
    task = task_for(X, y, 200)
    state, scores = network.Networks.fit(task)
    assert y[np.arange(200), scores.argmax(axis=1)].mean() < 0.35
    assert y[np.arange(200), state.predict(task.views, 1).argmax(axis=1)].mean() > 0.5


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.floats(0.1, 10))
def test_logistic_regression_equals_scikit_learns(seed, penalty):
    rng = np.random.default_rng(seed)
    design, weight = rng.normal(size=(80, 3)), rng.random(80)
    outcome = design[:, 0] + rng.normal(size=80) > 0
    reference = LogisticRegression(C=1 / penalty, fit_intercept=False, tol=1e-9)
    found = fit_logistic(design, outcome, weight, np.zeros(80), penalty)
    np.testing.assert_allclose(found, reference.fit(design, outcome, weight).coef_[0], atol=1e-3)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_thresholds_reach_the_best_expected_f1(seed):
    probabilities = np.random.default_rng(seed).random((15, 2)) ** [1, 5]

    def expected(thresholds):
        predicted = probabilities > thresholds
        hits, sizes = (probabilities * predicted).sum(0), (probabilities + predicted).sum(0)
        return 2 * hits.sum() / sizes.sum() + 0.5 * np.mean(2 * hits / sizes)

    best = max(map(expected, product(*np.vstack([probabilities, [0, 0]]).T)))
    assert expected(f1_thresholds(probabilities, np.ones(2, dtype=bool))) > best - 2e-3
