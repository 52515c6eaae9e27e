"""The propensity method's fast parts against scikit-learn and plain loops."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.preprocessing import Features
from skml_weaklabel.propensity import f1_thresholds
from skml_weaklabel.propensity._cells import Cells
from skml_weaklabel.propensity._logistic import fit_logistic, sample_cells
from skml_weaklabel.propensity._scoring import context, learner
from skml_weaklabel.propensity._scoring.scorers import (
    forest,
    kernel,
    label_trees,
    least_squares,
    linear,
    network,
    ridge,
    rules,
)
from skml_weaklabel.propensity._scoring.scorers.task import Task, deal_folds
from skml_weaklabel.propensity._scoring.scorers.views import fit_scales

# Uneven weights for the 90 rows of the fixtures, of which the last 20 are not learned from.
WEIGHTS = np.resize([0.5, 1, 1.5], 90) * (np.arange(90) < 70)
EVERY_CELL = Cells.every(6)
SHORTLIST = Cells(np.random.default_rng(0).random((90, 6)).argsort(axis=1)[:, :4], 6)
either_cells = pytest.mark.parametrize("cells", [EVERY_CELL, SHORTLIST], ids=["all", "shortlist"])


def thinned(X):
    """Sparse features of both signs, in which the first row is empty."""
    kept = (X > 5) & (np.arange(len(X)) > 0)[:, None]
    return sparse.csr_matrix(X * kept * np.resize([1, 1, -1], X.shape[1]))


either_features = pytest.mark.parametrize("form", [np.asarray, thinned], ids=["dense", "sparse"])


def task_for(X, y, weights=WEIGHTS, cells=None):
    rng, positive = np.random.default_rng(0), sparse.csr_matrix(y, dtype=np.float32)
    views, folds = (
        fit_scales(X, Features.of_numbers(X).kinds).views(X),
        deal_folds(weights > 0, None, rng),
    )
    return Task(views, positive, None, weights, folds, cells or Cells.every(y.shape[1]), rng, 1)


def rates_of(rows, y):
    return (WEIGHTS[rows] @ y[rows] + 0.5) / (WEIGHTS[rows].sum() + 1)


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


@pytest.mark.parametrize("view, metric", [("weighted", "sqeuclidean"), ("levelled", "cityblock")])
def test_kernel_scores_equal_refitting_without_the_row(weak, monkeypatch, view, metric):
    monkeypatch.setattr(least_squares, "_PENALTIES", [0.5])
    X, y = weak
    task = task_for(X, y)
    ((model, scores),) = kernel.fit_kernels(task, {view: [1.0, 3.0]})
    rows, predicted = getattr(task.views, view), model.predict(task.views, task.cells)
    for (kind, decay), row in product(enumerate(model.decays), (0, 33, 68, 80)):
        similar, others = np.exp(-decay * cdist(rows, rows, metric)), task.rows[task.rows != row]
        prior = rates_of(others, y)
        reference = KernelRidge(alpha=0.5, kernel="precomputed")
        reference.fit(similar[np.ix_(others, others)], y[others] - prior, WEIGHTS[others])
        expected = prior + reference.predict(similar[[row]][:, others])[0]
        np.testing.assert_allclose(scores[kind, row], expected, atol=2e-4)
    np.testing.assert_allclose(predicted[:, 70:], scores[:, 70:], atol=2e-4)


def test_ridge_scores_equal_refitting_without_the_row(weak, monkeypatch):
    monkeypatch.setattr(least_squares, "_PENALTIES", [0.5])
    monkeypatch.setattr(ridge, "_WEIGHT_STEP", 2**-20)
    X, y = weak
    task = task_for(thinned(X), y)
    ((model, scores),) = ridge.fit_ridge(task)
    rows = task.views.linear.toarray()
    for row in (0, 33, 68, 80):
        others = task.rows[task.rows != row]
        prior = rates_of(others, y)
        reference = Ridge(alpha=0.5, fit_intercept=False)
        reference.fit(rows[others], y[others] - prior, WEIGHTS[others])
        np.testing.assert_allclose(
            scores[0, row], prior + reference.predict(rows[[row]])[0], atol=2e-4
        )
    np.testing.assert_allclose(
        model.predict(task.views, task.cells)[:, 70:], scores[:, 70:], atol=1e-6
    )


@pytest.mark.parametrize("view", ["weighted", "levelled"])
def test_stand_ins_score_new_rows_as_the_training_rows_do(weak, view):
    task = task_for(*weak)
    ((model, _),) = kernel.fit_kernels(task, {view: [1.0, 3.0]})
    private = model.without_rows()
    before, after = (own.predict(task.views, task.cells)[:, 70:] for own in (model, private))
    assert np.abs(after - before).mean() < 0.3 * np.abs(before - task.prior).mean()
    # They lie about as far from the rows as those do from each other.
    among_rows = np.sort(cdist(model.rows, model.rows), axis=1)[:, 1]
    assert np.median(cdist(model.rows, private.rows).min(axis=1)) > 0.6 * np.median(among_rows)


def test_landmark_scores_equal_refitting_without_the_row(weak, monkeypatch):
    monkeypatch.setattr(least_squares, "_PENALTIES", [0.5])
    limits = {"_MOST_EXACT_ROWS": 20, "_LANDMARKS": 20, "_BLOCK_ROWS": 16}
    for name, value in limits.items():
        monkeypatch.setattr(kernel, name, value)
    X, y = weak
    task = task_for(X, y)
    ((model, scores),) = kernel.fit_kernels(task, {"weighted": [2.0]})
    similar, inner = (
        np.exp(-model.decays[0] * cdist(rows, model.rows, "sqeuclidean"))
        for rows in (task.views.weighted, model.rows)
    )
    features = similar @ np.linalg.inv(np.linalg.cholesky(inner + kernel._JITTER * np.eye(20))).T
    for row in (0, 33, 68, 80):
        others = task.rows[task.rows != row]
        prior = rates_of(others, y)
        reference = Ridge(alpha=0.5, fit_intercept=False)
        reference.fit(features[others], y[others] - prior, WEIGHTS[others])
        expected = prior + reference.predict(features[[row]])[0]
        np.testing.assert_allclose(scores[0, row], expected, atol=5e-4)


def leaf_of(model, root, row):
    node = root
    while model.feature[node] >= 0:
        node = root + model.link[node] + int(row[model.feature[node]] > model.threshold[node])
    return node


@either_features
@either_cells
def test_forest_scores_equal_a_plain_descent(weak, form, cells, monkeypatch):
    X, y = weak
    task, bags, pooled = task_for(form(X), y, cells=cells), [], forest.Forest.of_bags
    monkeypatch.setattr(
        forest.Forest, "of_bags", lambda **parts: bags.extend(parts["bags"]) or pooled(**parts)
    )
    ((model, scores),) = forest.fit_forest(task)
    rows, votes = (
        dense(task.views.for_trees).astype(np.float32),
        np.empty((len(model.roots), *y.shape)),
    )
    for tree, (root, bag) in enumerate(zip(model.roots, bags, strict=True)):
        leaves = np.array([leaf_of(model, root, row) for row in rows])
        assert len(set(leaves)) > 5 and WEIGHTS[bag].all()
        for row, leaf in enumerate(leaves):
            members = bag[leaves[bag] == leaf]
            assert len(members) >= 3
            votes[tree, row] = np.average(y[members], axis=0, weights=WEIGHTS[members])
    found = model.predict(task.views, cells)[0]
    np.testing.assert_allclose(found, cells.take(votes.mean(axis=0)), atol=1e-5)
    out_of_bag = [
        votes[~(np.array(bags) == row).any(axis=1), row].mean(axis=0) for row in range(90)
    ]
    np.testing.assert_allclose(scores[0, :70], cells.take(np.array(out_of_bag))[:70], atol=1e-5)


@either_features
def test_trees_find_the_feature_that_settles_a_label(weak, form):
    X = form(weak[0])
    y = np.abs(dense(X)[:, :3]) > 5
    ((_, scores),) = forest.fit_forest(task_for(X, y))
    assert ((scores[0] > 0.5) == y).mean() > 0.9 > (~y).mean()


@either_features
@either_cells
def test_rule_scores_equal_a_plain_loop(weak, form, cells):
    X, y = weak
    task, extra = task_for(form(X), y, cells=cells), rules._PRIOR_WEIGHT
    ((_, scores),) = rules.fit_rules(task)
    met, expected = task.views.conditions.toarray(), np.zeros(y.shape)
    for row, condition in np.argwhere(met):
        others = WEIGHTS * met[:, condition] * (np.arange(90) != row)
        hits, trials = others @ y, others.sum() + extra
        rates = (hits + extra * task.prior) / trials * (hits / trials > rules._WEAKEST_RATE)
        expected[row] = np.maximum(expected[row], rates)
    np.testing.assert_allclose(scores[0], cells.take(expected), atol=1e-6)


@pytest.mark.parametrize("fit", [network.fit_networks, linear.fit_linear])
def test_folds_score_only_rows_they_have_not_learned(fit):
    rng = np.random.default_rng(0)
    X, classes = sparse.csr_matrix(rng.random((200, 400)) < 0.05, dtype=float), np.arange(200) % 4
    task = task_for(X, np.eye(4)[classes], np.ones(200))
    ((model, scores),) = fit(task)
    assert np.mean(scores[0].argmax(axis=1) == classes) < 0.38
    assert np.mean(model.predict(task.views, task.cells)[0].argmax(axis=1) == classes) > 0.5


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
@pytest.mark.parametrize("branch", ["one label", "shortlist", "all cells"])
def test_no_scorer_in_use_sees_a_rows_own_labels(form, branch):
    """The labels are noise, so only a leak can rank them."""
    rng = np.random.default_rng(0)
    X = form((rng.random((300, 400)) < 0.05) * rng.random((300, 400)))
    y = rng.random((300, 1 if branch == "one label" else 6)) < 0.3
    cells = Cells(rng.random(y.shape).argsort(axis=1)[:, :4], 6) if branch == "shortlist" else None
    task = task_for(X, y, np.ones(300), cells)
    task = replace(task, views=replace(task.views, vectors=rng.normal(size=(300, 200))))
    for fit in learner._own_scorers(task, is_grouped=False):
        for scorer, scores in fit(task):
            for kind in scores:
                found = roc_auc_score(task.cells.take(y).ravel(), kind.ravel())
                assert found < 0.62, type(scorer).__name__


def test_linear_machines_equal_scikit_learns(weak):
    X, y = weak
    X = sparse.hstack([sparse.csr_matrix((90, 1)), thinned(X) / 10], format="csr")
    rng, costs = np.random.default_rng(0), np.resize([0.5, 1, 2], 90)
    signs = (2 * y - 1) * (rng.random(y.shape) < 0.8)
    found = linear.fit_machines(X, signs, costs, 0, 200, rng).toarray()
    for weights, own in zip(found.T, signs.T, strict=True):
        reference = LinearSVC(fit_intercept=False, dual=False, tol=1e-9)
        reference.fit(X[own != 0], own[own != 0], costs[own != 0])
        np.testing.assert_allclose(weights, reference.coef_[0], atol=1e-3)


def test_a_wide_search_of_a_label_tree_equals_scoring_every_path(monkeypatch):
    # Two levels of groups, which are too few to overflow the beam.
    monkeypatch.setattr(label_trees, "_MOST_LABELS_PER_GROUP", 30)
    monkeypatch.setattr(label_trees, "_MOST_HALVINGS", 1)
    rng = np.random.default_rng(0)
    y = rng.random((200, 110)) < 0.04
    task = task_for(sparse.csr_matrix(y @ (rng.random((110, 60)) < 0.05) * 1.0), y, np.ones(200))
    tree = label_trees.fit_label_trees(task)[0].trees[0]
    assert np.count_nonzero(tree.label < 0) == 1 + 2 + 4
    chances = np.exp(-(np.maximum(1 - (task.views.linear @ tree.weights).toarray(), 0) ** 2))
    chances[:, 0] = 1
    for node, (first, count) in enumerate(zip(tree.first_child, tree.n_children, strict=True)):
        chances[:, first : first + count] *= chances[:, [node]]
    expected = np.zeros(y.shape)
    expected[:, tree.label[tree.label >= 0]] = chances[:, tree.label >= 0]
    labels, scores = tree.best_labels(task.views.linear)
    np.testing.assert_allclose(scores, -np.sort(-expected)[:, : labels.shape[1]], rtol=1e-3)
    np.testing.assert_allclose(scores, np.take_along_axis(expected, labels, axis=1), rtol=1e-3)


@either_cells
def test_pair_lift_equals_a_plain_loop(weak, cells):
    y, folds = weak[1], np.arange(90) % 3
    probability = np.random.default_rng(0).random((90, cells.width))
    known, positive = parse_labels(y, None), cells.take(y) > 0
    found = context._pair_lift(probability, positive, cells, known, folds, WEIGHTS, False)
    seen, due = dense(cells.spread(positive * 1.0)), dense(cells.spread(probability))
    expected, extra = np.zeros(y.shape), context._PAIR_SMOOTHING
    for row, giver in np.argwhere(y):
        others = WEIGHTS * y[:, giver] * (folds != folds[row])
        lift = np.log((others @ seen + extra) / (others @ due + extra))
        expected[row] += lift * (np.arange(6) != giver)
    np.testing.assert_allclose(found, cells.take(expected), atol=1e-4)


def test_residuals_are_explained_as_by_one_ridge_per_label_and_fold(weak):
    residual, folds = weak[1] - weak[1].mean(axis=0), np.arange(90) % 3
    found = context._explained_residual(residual, folds, WEIGHTS)
    for fold, label in product(range(3), range(6)):
        others, held = np.delete(residual, label, axis=1), folds == fold
        reference = Ridge(context._RESIDUAL_PENALTY, fit_intercept=False)
        reference.fit(others[~held], residual[~held, label], WEIGHTS[~held])
        np.testing.assert_allclose(found[held, label], reference.predict(others[held]), atol=1e-5)


def test_a_sample_of_cells_stands_for_all_of_them():
    rng = np.random.default_rng(0)
    score, counts = rng.random((3000, 200)) ** 50, np.resize([0, 1, 3], (3000, 1))
    positive = rng.random(score.shape) < score / 2
    rows, places, weights = sample_cells(positive, counts, score, rng)
    assert len(rows) < score.size / 2
    for values in (positive, ~positive, score):
        assert weights @ values[rows, places] == pytest.approx((counts * values).sum(), rel=0.05)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.floats(0.1, 10))
def test_logistic_regression_equals_scikit_learns(seed, penalty):
    rng = np.random.default_rng(seed)
    design, weight = rng.normal(size=(80, 3)), rng.random(80)
    outcome = design[:, 0] + rng.normal(size=80) > 0
    reference = LogisticRegression(C=1 / penalty, fit_intercept=False, tol=1e-9)
    found = fit_logistic(design, outcome, weight, np.zeros(80), penalty)
    np.testing.assert_allclose(found, reference.fit(design, outcome, weight).coef_[0], atol=1e-2)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from([np.asarray, sparse.csr_matrix]))
def test_thresholds_reach_the_best_expected_f1(seed, container):
    probabilities = np.random.default_rng(seed).random((15, 2)) ** [1, 5]
    probabilities[:3, 1] = 0

    def expected(thresholds):
        predicted = probabilities > thresholds
        hits, sizes = (probabilities * predicted).sum(0), (probabilities + predicted).sum(0)
        return 2 * hits.sum() / sizes.sum() + 0.5 * np.mean(2 * hits / sizes)

    best = max(map(expected, product(*np.vstack([probabilities, [0, 0]]).T)))
    with_unseen = container(np.column_stack([np.full(15, 0.9), probabilities]))
    unseen, *others = f1_thresholds(with_unseen, [False, True, True])
    assert unseen == 1 and expected(others) > best - 2e-3
