"""ROLE, WAN, AN-LS and Large Loss, against their losses written out."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import expit, logit

from skml_weaklabel._labels.known import Labels
from skml_weaklabel.adapt import ROLE, LargeLoss
from skml_weaklabel.adapt._large_loss import DoubtedNegatives
from skml_weaklabel.adapt._role import OnlineEstimates
from skml_weaklabel.adapt._sigmoid import Adam

from .small_problem import SIGNED, X, linear_scores

KNOWN = Labels.from_masks(SIGNED == 1, SIGNED == -1)


def entropy(probability, target):
    return -target * np.log(probability) - (1 - target) * np.log(1 - probability)


def test_adam_follows_its_published_rule():
    adam = Adam(np.zeros(3), 0.1)
    values = mean = square = 0
    for t, gradient in enumerate(np.random.default_rng(0).normal(size=(6, 3)), 1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        values -= 0.1 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        adam.step(gradient)
    np.testing.assert_allclose(adam.values, values)


@pytest.mark.parametrize(
    ("loss", "targets", "weights"),
    [("wan", [0, 0, 1], [1, 1 / 3, 1]), ("an_ls", [0, 0.1, 0.9], [1, 1, 1])],
)
def test_training_ends_where_an_optimiser_does(loss, targets, weights):
    targets, weights = np.take(targets, SIGNED + 1), np.take(weights, SIGNED + 1)

    def objective(flat):
        W = flat.reshape(-1, 4)
        return (weights * entropy(expit(X @ W[1:] + W[0]), targets)).sum() + (W[1:] ** 2).sum() / 4

    best = optimize.minimize(objective, np.zeros(16)).x.reshape(-1, 4)
    settings = {"ridge": 0.5, "learning_rate": 0.2, "n_epochs": 200, "batch_size": len(X)}
    model = ROLE(loss, threshold=0.5, label_encoding="signed", random_state=0, **settings)
    found = linear_scores(model.fit(X, SIGNED))
    np.testing.assert_allclose(found, X @ best[1:] + best[0], atol=2e-3)
    np.testing.assert_allclose(model.decision_function(X), expit(found) - 0.5)


def test_roles_two_gradients_match_finite_differences():
    rows, kappa = np.array([7, 2, 11]), 1.3
    loss = OnlineEstimates(KNOWN, kappa, 1.0, np.random.RandomState(0))
    model, table = np.random.default_rng(0).normal(size=(3, 4)), loss.logits[rows].astype(float)

    def half(flat, frozen):
        own, total = expit(flat.reshape(3, 4)), 0
        for cell, given in np.ndenumerate(SIGNED[rows]):
            total += entropy(own[cell], expit(frozen[cell]))
            total += entropy(own[cell], (given + 1) / 2) if given else 0
        return (total / 12 + (own.sum(axis=1).mean() - kappa) ** 2 / 4**2) / 2

    in_model = loss.gradient(rows, expit(model), 0)
    for found, own, frozen in [(in_model, model, table), (loss.table_gradient[rows], table, model)]:
        expected = optimize.approx_fprime(own.ravel(), half, 1e-7, frozen)
        np.testing.assert_allclose(found.ravel() / 12, expected, atol=1e-6)


def test_roles_table_starts_as_published_and_moves_towards_the_model():
    loss = OnlineEstimates(KNOWN, 2, 0.25, np.random.RandomState(0))
    start, unknown = loss.logits.copy(), SIGNED == 0
    np.testing.assert_allclose(start[~unknown], logit(0.995) * SIGNED[~unknown], rtol=1e-6)
    assert (abs(expit(start[unknown]) - 0.5) <= 0.1).all()
    loss.gradient(np.arange(len(X)), np.full(SIGNED.shape, 0.9), 0)
    loss.end_epoch()
    np.testing.assert_allclose((loss.logits - start)[unknown], 0.25, atol=1e-5)


def test_a_larger_kappa_raises_the_scores():
    models = (ROLE(kappa=kappa, threshold=0.5, random_state=0) for kappa in (1, 4))
    low, high = (model.fit(X, SIGNED == 1).scores_.mean() for model in models)
    assert high > low + 0.05


@pytest.mark.parametrize(
    ("y", "kappa"),
    [
        ([[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]], 3 / 2),
        ([[1, 1, 0], [1, -1, 0], [-1, -1, 0], [0, -1, 0]], 2 / 3 + 1 / 4),
    ],
)
def test_kappa_comes_from_the_known_cells(y, kappa):
    assert ROLE(label_encoding="signed").fit(X[:4], y).kappa_ == pytest.approx(kappa)


def test_an_impossible_kappa_is_refused():
    with pytest.raises(ValueError, match=r"more than the 4 that y has\. Lower it"):
        ROLE(kappa=5).fit(X, SIGNED == 1)


@pytest.mark.parametrize(
    ("variant", "by_epoch"),
    [
        ("ll_r", [[0.8, 0.6, 0.3], [0, 0.6, 0.3], [0, 0, 0.3], [0.8, 0.6, 0.3]]),
        ("ll_ct", [[0.8, 0.6, 0.3], [-0.2, 0.6, 0.3], [-0.2, -0.4, 0.3], [0.8, 0.6, 0.3]]),
        ("ll_cp", [[0.8, 0.6, 0.3], [-0.2, 0.6, 0.3], [-0.2, -0.4, 0.3], [-0.2, -0.4, 0.3]]),
    ],
)
def test_large_losses_worked_by_hand(variant, by_epoch):
    # The known cells have the largest losses. The last step shows what is remembered.
    signed = np.array([[0, 0, 0], [0, -1, 0], [1, 0, -1]])
    probabilities = np.array([[0.01, 0.8, 0.99], [0.6, 0.95, 0.3]])
    loss = DoubtedNegatives(Labels.from_masks(signed == 1, signed == -1), variant, 0.15)
    for epoch, (first, second, third) in zip([0, 1, 2, 0], by_epoch, strict=True):
        found = loss.gradient(np.array([2, 1]), probabilities, epoch)
        np.testing.assert_allclose(found, [[-0.99, first, 0.99], [second, 0.95, third]])


@pytest.mark.parametrize("variant", ["ll_r", "ll_ct", "ll_cp"])
def test_only_unknown_cells_are_doubted(variant):
    def scores(y, delta):
        settings = {"threshold": 0.5, "label_encoding": "signed", "random_state": 0}
        return LargeLoss(variant, delta=delta, **settings).fit(X, y).scores_

    complete = np.where(SIGNED == 1, 1, -1)
    np.testing.assert_array_equal(scores(complete, 1), scores(SIGNED, 0))
    assert scores(SIGNED, 1).mean() > scores(SIGNED, 0).mean() + 0.05


def test_delta_follows_the_share_of_positives():
    assert LargeLoss().fit(X[:4], np.eye(4)).delta_ == pytest.approx(0.03 / 4)
