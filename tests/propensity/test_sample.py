"""The estimate by design, against textbook formulas and against every possible sample."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse, stats
from scipy.special import expit

from skml_weaklabel._labels.answers import NO, WHOLE_ROW, YES, Answers, Line
from skml_weaklabel.propensity._answers import correction
from skml_weaklabel.propensity._answers.questions import _draw
from skml_weaklabel.propensity._answers.sample import Sample


def by_rows(missing, rows, chosen, controls=None):
    """Estimate from rows that are checked in this order, where ``missing`` is the truth."""
    lines = [Line(row, WHOLE_ROW, NO, how) for row, how in zip(rows, chosen, strict=True)]
    found = sparse.csr_matrix(missing * np.isin(np.arange(len(missing)), rows)[:, None])
    controls = np.zeros((len(missing), 1)) if controls is None else controls
    return Sample(Answers.of_lines(missing.shape, lines), found, controls).estimate


def test_a_plain_sample_gives_the_textbook_total_and_variance():
    missing = (np.random.default_rng(0).random((200, 5)) < 0.2).astype(float)
    estimate = by_rows(missing, range(40), ["sampled"] * 40)
    counts = np.c_[missing, missing.sum(axis=1)][:40]
    np.testing.assert_allclose(estimate.total, 200 * counts.mean(axis=0))
    np.testing.assert_allclose(estimate.variance, 200**2 * 0.8 * counts.var(axis=0, ddof=1) / 40)


def test_rows_that_were_checked_for_mistakes_between_draws_bias_nothing():
    missing, totals = np.tril(np.ones((6, 5)), -1), []
    for first, second in permutations(range(5), 2):
        # The worst row that is left is checked before two draws, and again before a third.
        rows = [5, first, second, max({0, 1, 2, 3, 4} - {first, second})]
        chosen = ["asked", "sampled", "sampled", "asked", "sampled"]
        for last in set(range(6)) - set(rows):
            totals.append(by_rows(missing, [*rows, last], chosen).total[-1])
    assert np.mean(totals) == pytest.approx(missing.sum())


def test_a_control_that_hardly_varies_in_the_sample_is_not_extrapolated():
    missing, controls = (np.arange(1000) % 5 == 0)[:, None] * 1.0, np.linspace(0, 1, 1000)[:, None]
    controls[:5, 0] = [0.001, 0, 0, 0, 0]
    assert by_rows(missing, range(5), ["sampled"] * 5, controls).total[-1] == pytest.approx(
        200, 0.01
    )


def test_checking_every_row_leaves_no_doubt():
    missing = np.eye(4)
    estimate = by_rows(missing, range(4), ["sampled"] * 4)
    low, high = estimate.interval(np.array([1, 1, 1, 1, 4.0]))
    assert low.tolist() == high.tolist() == [1, 1, 1, 1, 4]


def test_a_sample_that_finds_nothing_gives_poissons_bound():
    estimate = by_rows(np.zeros((100_000, 2)), range(1000), ["sampled"] * 1000)
    low, high = estimate.interval(np.zeros(3))
    assert low[-1] == 0 and high[-1] == pytest.approx(99 * stats.gamma.ppf(0.975, 1), rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("control", ["telling", "misleading", "noise"])
def test_the_interval_holds_whatever_the_model_believes(control):
    rng = np.random.default_rng(0)
    neglect = rng.gamma(0.5, 0.2, 600).clip(max=1)
    missing = (rng.random((600, 12)) < neglect[:, None]).astype(float)
    controls = {"telling": neglect, "misleading": neglect < 0.01, "noise": rng.random(600) ** 9}
    bounds = []
    for _ in range(200):
        rows = rng.permutation(600)[:80]
        estimate = by_rows(missing, rows, ["sampled"] * 80, 1.0 * controls[control][:, None])
        found = missing[rows].sum(axis=0)
        bounds.append([end[-1] for end in estimate.interval(np.append(found, found.sum()))])
    low, high = np.transpose(bounds) / missing.sum()
    assert np.mean((low <= 1) & (high >= 1)) > 0.92
    assert np.mean(high - low) < (0.45 if control == "telling" else 0.8)


def test_sampled_cells_stand_for_their_chance_and_for_earlier_finds():
    lines = [
        Line(0, 0, YES, "asked", 1),
        Line(1, 0, YES, "sampled", 2, 0.8),
        Line(2, 0, NO, "sampled", 2, 3.0),
        Line(3, 0, YES, "asked", 2),
        Line(4, 0, NO, "sampled", 3, 1.0),
    ]
    answers = Answers.of_lines((10, 1), lines)
    total = Sample(answers, answers.yes, np.zeros((10, 1))).estimate.total
    # The three draws estimate 1 + 8, 1 + 0, and 3 + 0.
    assert total.tolist() == pytest.approx([13 / 3] * 2)


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=8), st.integers(0, 9))
def test_a_draw_has_as_many_cells_as_asked(weights, n):
    drawn, chances = _draw(np.array(weights) / sum(weights), n, np.random.default_rng(0))
    assert len(set(drawn)) == min(n, len(weights)) and ((chances > 0) & (chances <= 1)).all()


def test_cells_are_drawn_as_often_as_their_chances_say():
    shares, rng = np.array([0.6, 0.2, 0.1, 0.06, 0.04]), np.random.default_rng(0)
    totals = np.zeros(5)
    for _ in range(4000):
        drawn, chances = _draw(shares, 2, rng)
        totals[drawn] += 1 / chances
    np.testing.assert_allclose(totals / 4000, 1, atol=0.12)


@pytest.mark.parametrize("slip", [0, 0.1])
def test_the_correction_is_the_mode_that_a_general_optimiser_finds(slip):
    rng = np.random.default_rng(0)
    clues, labels, offset = rng.normal(size=(80, 2)), rng.integers(3, size=80), rng.normal(size=80)
    is_yes, weights, precisions = (
        rng.random(80) < expit(clues[:, 0]),
        rng.random(80),
        np.arange(1.0, 6),
    )

    def surprise(values):
        yes = slip + (1 - 2 * slip) * expit(offset + clues @ values[:2] + values[2 + labels])
        return precisions @ values**2 / 2 - weights @ np.log(np.where(is_yes, yes, 1 - yes))

    evidence = correction.Evidence(clues, labels, offset, is_yes, weights)
    start = correction._point_at(evidence, offset, slip, n_labels=3)
    mode, _ = correction._fit(evidence, precisions, slip, start)
    np.testing.assert_allclose(mode, optimize.minimize(surprise, np.zeros(5)).x, atol=0.01)
