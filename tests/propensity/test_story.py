"""Each part of the model of recording, on scores whose worth is known."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import expit

from skml_weaklabel import Review
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.propensity._recording import plateau
from skml_weaklabel.propensity._recording.counts import emptied_shares, find_pile
from skml_weaklabel.propensity._recording.plateau import HEIGHTS, Ranked

RNG = np.random.default_rng(0)
CHANCES = expit(6 * RNG.normal(size=(1500, 8)) - 3)
TRUTH = (RNG.random(CHANCES.shape) < CHANCES).astype(int)


def reviewed(y, scores=CHANCES, **settings):
    return Review(None, y.astype(float), probabilities=scores, random_state=0, **settings)


@pytest.mark.parametrize("share", [1, 0.7, 0.3])
def test_the_plateau_lies_at_the_share_that_was_recorded(share):
    is_recorded = TRUTH * (np.random.default_rng(1).random(TRUTH.shape) < share) > 0
    likelihood = Ranked.of(CHANCES, is_recorded, np.array(True), np.arange(1500)).plateau()
    assert HEIGHTS[likelihood.argmax()] == pytest.approx(share, abs=0.04)


def test_each_curve_is_the_one_that_a_general_optimiser_finds():
    clues = np.column_stack([np.ones(6), np.linspace(-2, 2, 6), np.zeros(6)])
    hits, sizes = np.array([1, 3, 9, 14, 15, 15]), np.full(6, 30)
    fits, _ = plateau._fit_curves(clues, np.outer([1, 0.6], np.ones(6)), hits, sizes)

    def surprise(values, height):
        rates = height * expit(clues @ values)
        fit = hits @ np.log(rates) + (sizes - hits) @ np.log(1 - rates)
        return values**2 @ (0.5 / plateau._VARIANCES) - fit

    best = [-optimize.minimize(surprise, np.zeros(3), (height,)).fun for height in (1, 0.6)]
    np.testing.assert_allclose(fits, best, atol=0.01)


def test_counts_pile_up_only_where_they_were_cut():
    counts = 1 + np.random.default_rng(0).poisson(2, 1000)
    cut = find_pile(counts.clip(max=3), 20)
    assert cut.size == 3 and cut.evidence > 50 > 0 > find_pile(counts, 20).evidence
    assert cut.shown == pytest.approx(3 / counts[counts >= 3].mean(), abs=0.07)


def test_the_share_of_emptied_rows_is_that_of_a_simulation():
    rng, step = np.random.default_rng(0), 17
    shown = rng.binomial(1 + rng.poisson(1.2, 50_000), HEIGHTS[step])
    assert emptied_shares(shown)[step] == pytest.approx(np.mean(shown == 0), abs=0.01)


def test_complete_tags_get_none_and_are_not_called_measured():
    review = reviewed(TRUTH)
    np.testing.assert_array_equal(review.labels_, TRUTH)
    assert review.summary().startswith("The share of missing tags is not measured. The tags look")
    assert "%" not in review.summary()


def test_scores_without_skill_add_nothing_and_say_so():
    review = reviewed(TRUTH, np.random.default_rng(1).random(TRUTH.shape))
    np.testing.assert_array_equal(review.labels_, TRUTH)
    assert "features say too little" in review.summary()


def test_skipped_rows_are_filled_and_the_others_left_alone():
    is_skipped = np.arange(1500) % 2 == 0
    labels = reviewed(TRUTH * ~is_skipped[:, None]).labels_
    assert f1_score(TRUTH[is_skipped], labels[is_skipped]) > 0.85
    assert f1_score(TRUTH[~is_skipped], labels[~is_skipped]) > 0.99


@pytest.mark.parametrize("share_completed", [0, 0.15])
def test_a_cap_is_found_and_told_even_after_some_rows_were_completed(share_completed):
    y = hide_labels(TRUTH, max_labels=2, random_state=0)
    y[: int(1500 * share_completed)] = TRUTH[: int(1500 * share_completed)]
    review = reviewed(y)
    assert review.cap_ == 2 and "limited to 2 tag(s)" in review.summary()
    assert f1_score(TRUTH, review.labels_) > f1_score(TRUTH, y) + 0.05
    np.testing.assert_array_equal(review.labels_[y.sum(axis=1) < 2], y[y.sum(axis=1) < 2])


def test_one_class_a_row_is_no_cap():
    chances = np.random.default_rng(1).dirichlet(np.full(25, 0.03), 1500)
    classes = np.array(
        [np.random.default_rng(row).multinomial(1, chances[row]) for row in range(1500)]
    )
    review = reviewed(classes, chances)
    assert review.cap_ is None and (review.labels_ == classes).all()
    assert reviewed(classes, chances, max_labels=1).labels_.sum() > 1.1 * classes.sum()
