"""LSML and GLOCAL, against their objectives written out."""

import numpy as np
import pytest
from scipy import optimize
from sklearn.linear_model import Ridge

from skml_weaklabel.adapt import GLOCAL, LSML
from skml_weaklabel.adapt._glocal_factors import Factors, Penalties

from .small_problem import SIGNED, WITH_ONES, X, linear_scores

Y = (SIGNED == 1).astype(float)
GROUPS = [np.arange(9), np.arange(9, 24)]
PENALTIES = Penalties(coupling=1.5, within_group=0.3, overall=0.2, on_V=0.4, on_U=0.6, on_W=0.8)


def weights_of(model):
    return np.vstack([model.coef_.T, model.intercept_])


def laplacian(C):
    return np.diag(C.sum(axis=1)) - C


def test_lsml_takes_the_sources_steps():
    A, fidelity, sparsity, on_C, smoothness = WITH_ONES, 2, 0.3, 0.2, 0.05
    W = last_W = Ridge(3, fit_intercept=False).fit(A, Y).coef_.T
    C = last_C = np.zeros((4, 4))
    norms = [np.linalg.norm(M, 2) for M in (A.T @ A, A.T @ Y, (1 + fidelity) * Y.T @ Y)]
    K, t, last_t = np.sqrt(2 * np.square(norms).sum()), 1, 1
    for _ in range(8):
        C_ahead, W_ahead = (M + (last_t - 1) / t * (M - N) for M, N in [(C, last_C), (W, last_W)])
        last_C, last_W, last_t, t = C, W, t, (1 + np.sqrt(1 + 4 * t**2)) / 2
        in_C = Y.T @ (Y @ C_ahead - A @ W) + fidelity * Y.T @ (Y @ C_ahead - Y)
        C = np.maximum(C_ahead - in_C / K - on_C / K, 0)
        in_W = A.T @ (A @ W_ahead - Y @ C) + smoothness * W_ahead @ (laplacian(C) + laplacian(C).T)
        W = W_ahead - in_W / K
        W = np.sign(W) * np.maximum(abs(W) - sparsity / K, 0)
    penalties = {"sparsity": sparsity, "correlation_sparsity": on_C, "smoothness": smoothness}
    model = LSML(3, fidelity=fidelity, max_iter=8, tol=0, random_state=0, **penalties)
    model.fit(X, SIGNED == 1)
    np.testing.assert_allclose(weights_of(model), W, atol=1e-4)
    np.testing.assert_allclose(model.label_correlation_, C, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("smoothness", [0, 2])
def test_lsml_ends_where_an_optimiser_does(smoothness):
    penalties = {"fidelity": 1, "sparsity": 0.5, "correlation_sparsity": 0.1}
    settings = {"max_iter": 1500, "tol": 0, "threshold": 0.5, "label_encoding": "signed"}
    model = LSML(smoothness=smoothness, random_state=0, **penalties, **settings).fit(X, SIGNED)
    # The step in C ignores the last term, so that term's C is held fixed.
    L = laplacian(model.label_correlation_)

    def objective(flat):
        plus, minus, C = flat.reshape(3, 4, 4)
        W, targets = plus - minus, np.where(SIGNED == -1, 0, Y @ C)
        squares = ((WITH_ONES @ W - targets) ** 2).sum() + ((Y @ C - Y) ** 2).sum()
        sizes = 0.5 * (plus + minus).sum() + 0.1 * C.sum()
        return squares / 2 + sizes + smoothness * np.trace(W @ L @ W.T)

    best = optimize.minimize(objective, np.zeros(48), bounds=[(0, None)] * 48, tol=1e-13)
    plus, minus, C = best.x.reshape(3, 4, 4)
    np.testing.assert_allclose(weights_of(model), plus - minus, atol=1e-3)
    np.testing.assert_allclose(model.label_correlation_, C, atol=1e-3)
    assert (model.coef_ == 0).any()


def test_lsml_stops_when_its_errors_settle():
    rounds = [
        LSML(tol=tol, max_iter=60, threshold=0.5).fit(X, SIGNED == 1).n_iter_ for tol in (0.01, 0)
    ]
    assert 2 < rounds[0] < rounds[1] == 60


def glocal_objective(U, V, W, Z):
    Z = Z / np.linalg.norm(Z, axis=2, keepdims=True)
    F = WITH_ONES @ W @ U.T
    total = ((SIGNED - V @ U.T)[SIGNED != 0] ** 2).sum() + 1.5 * ((V - WITH_ONES @ W) ** 2).sum()
    for rows, own in zip(GROUPS, Z, strict=True):
        total += 0.3 * ((F[rows] @ own) ** 2).sum() + 0.2 * len(rows) / 24 * ((F @ own) ** 2).sum()
    return total + 0.4 * (V**2).sum() + 0.6 * (U**2).sum() + 0.8 * (W**2).sum()


@pytest.fixture
def factors():
    random = np.random.RandomState(0)
    return Factors(WITH_ONES, SIGNED == 1, SIGNED != 0, GROUPS, 2, PENALTIES, random)


def test_glocal_reports_its_objective_and_lowers_it(factors):
    last = np.inf
    for _ in range(4):
        reported = factors.improve()
        assert reported == pytest.approx(
            glocal_objective(factors.U, factors.V, factors.W, factors.Z)
        )
        assert reported < last
        last = reported
    np.testing.assert_allclose(np.linalg.norm(factors.Z, axis=2), 1)


@pytest.mark.slow
def test_an_optimiser_cannot_improve_on_glocal(factors):
    objectives = [factors.improve() for _ in range(400)]
    parts = [factors.U, factors.V, factors.W, factors.Z]
    ends = np.cumsum([part.size for part in parts])[:-1]

    def objective(flat):
        pieces = zip(np.split(flat, ends), parts, strict=True)
        return glocal_objective(*(piece.reshape(part.shape) for piece, part in pieces))

    best = optimize.minimize(objective, np.concatenate([part.ravel() for part in parts]))
    assert objectives[-1] - best.fun < 1e-3 < objectives[0] - best.fun


def test_glocal_scales_its_weights_by_the_sizes_of_their_terms():
    model = GLOCAL(coupling=2, local_weight=3, global_weight=5, factor_ridge=7, ridge=11)
    # 30 known cells, in 10 rows and 6 labels, at rank 3 and in 2 groups.
    found = model._penalties(np.arange(60).reshape(10, 6) < 30, 3, 2)
    assert found == pytest.approx((2, 3 * 30 / 25, 5 * 30 / 100, 7, 7 * 30 / 18, 22))


@pytest.mark.parametrize("rank", [1, 3])
def test_glocals_scores_have_its_rank(rank):
    model = GLOCAL(rank, threshold=0, label_encoding="signed", random_state=0).fit(X, SIGNED)
    assert np.linalg.matrix_rank(linear_scores(model), 1e-4) == rank


def test_glocal_takes_unknown_cells_for_negatives_only_if_it_has_none():
    model = GLOCAL(threshold=0, label_encoding="signed", random_state=0)
    filled, alone, given = (model.fit(X, y).scores_ for y in (2 * Y - 1, Y, SIGNED))
    np.testing.assert_array_equal(alone, filled)
    assert given[SIGNED == 0].mean() > filled[SIGNED == 0].mean() + 0.2
