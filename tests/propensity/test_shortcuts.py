"""The quick ways give what the plain ways give."""

from copy import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from scipy.stats import rankdata

from skml_weaklabel import Review
from skml_weaklabel.propensity import Posterior
from skml_weaklabel.propensity._answers import correction
from skml_weaklabel.propensity._answers.clues import SPREADS, Clues
from skml_weaklabel.propensity._answers.ranks import all_ranks, some_ranks
from skml_weaklabel.propensity._cells import best_cells
from skml_weaklabel.propensity._copies import _lowest
from skml_weaklabel.propensity._deciding import thresholds
from skml_weaklabel.propensity._odds import if_unknown, solve_shift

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


@pytest.mark.parametrize("top", [0, 1, 40, 900, 10**6, None])
@pytest.mark.parametrize("is_probe_misled", [False, True])
def test_the_best_cells_are_the_first_of_a_whole_sort(top, is_probe_misled):
    rng = np.random.default_rng(0)
    values, is_allowed = rng.normal(size=(400, 30)).round(1), rng.random((400, 30)) < 0.7
    values[::16] += 5 * is_probe_misled
    values[::3] += 1e-12 * rng.random(30)
    order = np.argsort(-values.ravel(), kind="stable")
    found = np.ravel_multi_index(best_cells(values, is_allowed, top), values.shape)
    assert_array_equal(found, order[is_allowed.ravel()[order]][:top])


@pytest.mark.parametrize(("width", "count"), [(3, 2), (25, 24), (101, 24), (1003, 24)])
def test_the_lowest_values_are_the_first_of_a_whole_sort(width, count):
    values = np.random.default_rng(0).random((50, width)).round(3)
    places = np.sort(_lowest(values, count))
    assert np.diff(places).all()
    assert_array_equal(np.sort(np.take_along_axis(values, places, 1)), np.sort(values)[:, :count])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_cells_under_the_floors_change_no_threshold(seed, container, monkeypatch):
    rng = np.random.default_rng(seed)
    margins = rng.normal(size=(300, 40)) * rng.uniform(0, 4, 40) + rng.uniform(-7, seed - 5, 40)
    chances, is_seen = expit(margins), rng.random(40) < 0.9
    found = thresholds.f1_thresholds(container(chances), is_seen)
    likely = sparse.csr_matrix(chances * (chances > 1e-3))
    monkeypatch.setattr(thresholds, "_above_floors", lambda *_: likely)
    assert_allclose(found, thresholds.f1_thresholds(chances, is_seen))


@pytest.mark.parametrize("positives_only", [True, False])
def test_a_shift_from_binned_cells_gives_the_total(positives_only):
    rng = np.random.default_rng(0)
    cells, weights = rng.beta(0.1, 2, (3000, 100)), rng.integers(3, size=(3000, 100))
    shift = solve_shift(if_unknown, cells, 20_000, positives_only, weights)
    assert (weights * if_unknown(cells, shift, positives_only)).sum() == pytest.approx(20_000)
