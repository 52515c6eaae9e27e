"""The quick ways of learning from answers give what the plain ways give."""

from copy import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from skml_weaklabel import Review
from skml_weaklabel.propensity import Posterior
from skml_weaklabel.propensity._answers import correction
from skml_weaklabel.propensity._answers.clues import SPREADS, Clues
from skml_weaklabel.propensity._answers.ranks import all_ranks, some_ranks

RNG = np.random.default_rng(0)
CHANCES = RNG.beta(0.4, 2, (150, 12))
TRUTH = RNG.random(CHANCES.shape) < CHANCES
RECORDED = TRUTH & (RNG.random(CHANCES.shape) < 0.6)


@pytest.fixture(scope="module")
def unanswered():
    return Review(None, RECORDED.astype(float), probabilities=0.6 * CHANCES, random_state=0)


def answered(review, aims):
    review = copy(review)
    for aim in aims:
        if aim == "rows":
            rows = review.ask_rows(25)
            review.tell_rows(rows.assign(tags=[TRUTH[row].nonzero()[0] for row in rows["row"]]))
        else:
            cells = review.ask(60, aim)
            review.tell(cells.assign(answer=TRUTH[cells["row"], cells["label"]]))
    return review


@pytest.mark.parametrize("aims", [["rows"], ["fix"], ["measure"], ["rows", "both", "fix"]])
def test_held_out_cells_equal_a_whole_posterior_without_their_fold(unanswered, aims):
    posterior = answered(unanswered, aims)._posterior
    rows, places, chances = posterior.held_out()
    assert len(rows) >= 60
    folds = np.random.default_rng([posterior.recording.seed, 4]).permutation(len(TRUTH)) % 5
    for fold in range(5):
        others = posterior.measure.answers.where(folds[posterior.answers.row] != fold)
        expected = Posterior(posterior.recording, others).relevance[rows, places]
        assert_allclose(chances[folds[rows] == fold], expected[folds[rows] == fold], rtol=1e-9)


@pytest.mark.parametrize("of_recorded", [True, False])
def test_weighed_clues_equal_the_product_of_their_columns(unanswered, of_recorded):
    clues = Clues(unanswered._posterior.recording, of_recorded)
    coefficients = np.random.default_rng(1).normal(size=len(SPREADS))
    chosen = np.arange(20, len(clues.rows), 3)
    assert_allclose(clues.weighed(chosen, coefficients), clues.columns(chosen) @ coefficients)


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=1, max_size=80))
def test_equal_keys_rank_in_their_order(pairs):
    keys, is_chosen = np.array(pairs, dtype=float).T
    expected, chosen = rankdata(keys, "ordinal") - 1, np.flatnonzero(is_chosen)[::-1]
    assert_array_equal(all_ranks(keys), expected)
    assert_array_equal(some_ranks(keys, chosen), expected[chosen])


@pytest.mark.parametrize(("slips", "n_fits"), [(0, 4), (0.1, 8)])
def test_slips_are_fitted_only_where_they_can_count(monkeypatch, slips, n_fits):
    rng, n = np.random.default_rng(0), 3000
    clues, offset = rng.normal(size=(n, 3)), rng.normal(-6, 2, n)
    is_yes = (rng.logistic(size=n) < offset) ^ (rng.random(n) < slips)
    evidence = correction.Evidence(clues, rng.integers(5, size=n), offset, is_yes, np.ones(n))
    calls, fit = [], correction._fit
    monkeypatch.setattr(correction, "_fit", lambda *given: calls.append(1) or fit(*given))
    found, _ = correction.fit_correction(evidence, np.ones(3), 5)
    assert len(calls) == n_fits
    monkeypatch.setattr(correction, "_NEGLIGIBLE", np.inf)
    expected, _ = correction.fit_correction(evidence, np.ones(3), 5)
    assert_allclose(found.coefficients, expected.coefficients, rtol=1e-12)
    assert_allclose(found.label_shifts, expected.label_shifts, rtol=1e-12)
