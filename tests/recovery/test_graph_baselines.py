"""Chung, WELL and MLML, against dense and brute-force versions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import solve_sylvester
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from skml_weaklabel._estimators.thresholds import learned_threshold
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.metrics import f1_score, lee_liu_score
from skml_weaklabel.recovery import ChungRecoverer, MCWDRecoverer, MLMLRecoverer, WELLRecoverer

from .. import plain_loops


def neighbour_mask(distances, k):
    others = distances + np.diag(np.full(len(distances), np.inf))
    return others <= np.sort(others, axis=1)[:, [k - 1]]


def well_laplacian(X, k, metric="euclidean"):
    distances = cdist(X, X, metric)
    near = neighbour_mask(distances, k)
    similarity = (near | near.T) * np.exp(-((distances / distances[near].mean()) ** 2) / 2)
    similarity /= similarity.sum(axis=1).mean()
    return np.diag(similarity.sum(axis=1)) - similarity


def well_objective(f, laplacian, y, alpha, beta):
    return f.sum() + alpha * f @ laplacian @ f + beta * y @ (f - 1) ** 2


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_chung_is_mcwds_vote_with_a_fixed_neighbourhood(weak, rounds):
    X, y = weak
    seeds = MCWDRecoverer(random_state=0).fit(X, y).seeded_negatives_.toarray()
    weights = np.where(seeds, -1.0, y)
    for _ in range(rounds):
        votes, weights = plain_loops.vote_once(X, y, weights, 10, 0.8, 0.2, set())
    chung = ChungRecoverer(max_iter=rounds, random_state=0).fit(X, y)
    np.testing.assert_allclose(chung.scores_, votes, atol=1e-6)
    np.testing.assert_array_equal(chung.labels_, votes > 0)


def test_chung_stops_when_the_signs_do():
    X, y = np.repeat([[0], [9]], 6, axis=0), np.repeat(np.eye(2), 6, axis=0)
    assert ChungRecoverer(k=3, max_iter=50, random_state=0).fit(X, y).n_iter_ == 2


def test_well_without_smoothing_and_with_too_much(weak):
    X, y = weak
    np.testing.assert_allclose(WELLRecoverer(alpha=0).fit(X, y).scores_, y * 0.95)
    y = np.column_stack([y, np.arange(90) == 0])
    flat = WELLRecoverer(alpha=1e4, threshold=0.5, max_iter=10**4).fit(X, y).scores_
    constant = np.maximum(0, 1 - 90 / (20 * y.sum(axis=0)))
    np.testing.assert_allclose(flat, np.tile(constant, (90, 1)), atol=0.005)
    with pytest.warns(ConvergenceWarning, match="Raise it"):
        WELLRecoverer(max_iter=2).fit(X, y)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_well_equals_a_general_solver(weak, metric):
    X, y = weak[0][:40], weak[1][:40, 0]
    signed = np.where((y == 0) & (np.arange(40) % 7 == 0), -1, y)
    found = WELLRecoverer(k=4, metric=metric, label_encoding="signed").fit(X, signed).scores_
    bounds = [(0, int(value >= 0)) for value in signed]
    problem = (well_laplacian(X, 4, metric), y, 10, 10)
    expected = minimize(well_objective, np.zeros(40), problem, bounds=bounds, tol=1e-12).x
    np.testing.assert_allclose(found[:, 0], expected, atol=2e-3)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(4, 12), st.sampled_from([0.5, 3, 10]))
def test_wells_cuts_equal_brute_force(seed, n_rows, alpha):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n_rows, 2)), 1 * (rng.permutation(n_rows) < 2)
    problem = (well_laplacian(X, 2), y, alpha, 4.3)
    for cut in ("min_cut", "objective"):
        well = WELLRecoverer(k=2, alpha=alpha, beta=4.3, threshold=cut).fit(X, y)
        options = np.array(list(product([0, 1], repeat=n_rows)))
        if cut == "objective":
            options = 1 * (np.append(-1, well.scores_)[:, None] < well.scores_.T)
        best = min(options, key=lambda f: well_objective(f, *problem))
        np.testing.assert_array_equal(well.labels_[:, 0], best | y)


def normalised_laplacian(similarity):
    degrees = similarity.sum(axis=1)
    return np.eye(len(degrees)) - similarity / np.sqrt(np.outer(degrees, degrees))


def test_mlml_solves_the_sylvester_equation(weak):
    X, y = weak
    signed = np.where((y == 0) & (np.random.default_rng(0).random(y.shape) < 0.2), -1, y)
    distances = cdist(X, X)
    widths = np.sort(distances, axis=1)[:, 7]
    directed = neighbour_mask(distances, 20) * np.exp(-(distances**2) / np.outer(widths, widths))
    rows = normalised_laplacian(directed + directed.T)
    labels = normalised_laplacian(np.exp(-2 * cdist(signed.T, signed.T, "cosine")))
    expected = solve_sylvester(np.eye(90) + 3 * rows, 0.5 * labels, signed)
    mlml = MLMLRecoverer(
        row_weight=3, label_weight=0.5, eta=2, threshold=0, label_encoding="signed"
    )
    np.testing.assert_allclose(mlml.fit(X, signed).scores_, expected, atol=1e-8)
    np.testing.assert_array_equal(mlml.labels_, np.where(signed, signed, expected) > 0)


@pytest.mark.parametrize("row_weight, label_weight", [(0, 0), (0, 2), (2, 0), (2, 2)])
def test_mlmls_approximation_is_exact_if_a_weight_is_zero(weak, row_weight, label_weight):
    weights = {"row_weight": row_weight, "label_weight": label_weight, "eta": 1}
    exact, rough = (
        MLMLRecoverer(solver=solver, **weights).fit(*weak).scores_
        for solver in ("exact", "approximate")
    )
    assert np.allclose(exact, rough, atol=1e-8) == (row_weight * label_weight == 0)
    assert np.allclose(exact, weak[1]) == (row_weight + label_weight == 0)


@given(st.integers(0, 10**6), st.sampled_from(["nan", "positive_only"]))
def test_the_learned_threshold_is_the_best_one(seed, encoding):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 8, (20, 3))
    y = np.where(rng.random(scores.shape) < 0.2, np.nan, rng.random(scores.shape) < scores / 8)
    known = parse_labels(y, encoding)
    measure, truth = (f1_score, y) if encoding == "nan" else (lee_liu_score, known.relevant)
    best = max(
        measure(truth, scores > cut)
        for cut in np.unique(scores[known.relevant | known.irrelevant | (encoding != "nan")])[:-1]
    )
    cut = learned_threshold(scores, known, "f1" if encoding == "nan" else None)
    assert measure(truth, scores > cut) == pytest.approx(best)


@pytest.mark.parametrize("cls", [WELLRecoverer, MLMLRecoverer])
def test_the_seed_that_hid_the_labels_may_also_recover_them(cls, weak):
    X, y = weak
    assert cls(random_state=0).fit_recover(X, y).sum() > 1.1 * y.sum()
    with pytest.warns(UserWarning, match="too few labels"):
        cls(random_state=0).fit(X[:1], [[1, 0]])
