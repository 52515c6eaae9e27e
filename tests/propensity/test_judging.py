"""Choosing the judge's cells, and weighing what it says."""

import pickle
from copy import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit

from skml_weaklabel import Review
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.propensity._judging.consulting import _as_obvious_as

RNG = np.random.default_rng(0)
CHANCES = expit(RNG.normal(-1, 1.2, (700, 5)))
TRUTH = (RNG.random(CHANCES.shape) < CHANCES).astype(int)
Y = TRUTH * (RNG.random(CHANCES.shape) < 0.5)
NOISE = RNG.random(CHANCES.shape)
MOSTLY_RIGHT = TRUTH ^ (NOISE > 0.85)


class Judge:
    def __init__(self, said):
        self.said, self.asked = said, []

    def __call__(self, question):
        self.asked.append((question.row, question.tag))
        return float(self.said[question.row, question.tag])


def start(y=Y, **settings):
    return Review(None, y.astype(float), probabilities=CHANCES / 2, random_state=0, **settings)


def checked(review, n_rows=100):
    rows = review.ask_rows(n_rows)
    return review.tell_rows(rows.assign(tags=[TRUTH[row].nonzero()[0] for row in rows["row"]]))


@pytest.fixture(scope="module")
def alone():
    return start(answers=checked(start()).answers_)


def test_a_good_judge_finds_tags_and_leaves_the_measure_and_the_answers_alone(alone):
    judged = start(answers=alone.answers_, judge=Judge(MOSTLY_RIGHT), judge_budget=1500)
    assert f1_score(TRUTH, judged.labels_) > f1_score(TRUTH, alone.labels_) + 0.05
    assert judged.missing_rate_interval_ == alone.missing_rate_interval_
    assert judged.missing_rate_ == alone.missing_rate_
    assert judged.scores_.sum() == pytest.approx(alone.scores_.sum(), abs=0.5)
    assert (judged.answers_ != alone.answers_).nnz == 0
    is_answered = alone.answers_.toarray() != 0
    assert_array_equal(judged.labels_[is_answered], TRUTH[is_answered])
    assert "model-labelled" in judged.summary()


def test_a_yes_is_worth_what_bayes_rule_says(alone):
    judge = Judge(MOSTLY_RIGHT)
    judged = start(answers=alone.answers_, judge=judge, judge_budget=3000)
    cells = tuple(np.array([c for c in judge.asked if not Y[c] and not alone.answers_[c]]).T)
    moved, is_yes = logit(judged.scores_[cells]) - logit(alone.scores_[cells]), MOSTLY_RIGHT[cells]
    gap = moved[is_yes == 1].mean() - moved[is_yes == 0].mean()
    assert gap == pytest.approx(2 * np.log(0.85 / 0.15), abs=0.7)


@pytest.mark.parametrize(
    "said",
    [NOISE, NOISE > 0.5, NOISE >= 0, 1 - MOSTLY_RIGHT, NOISE * np.nan, CHANCES],
    ids=["any chance", "a coin", "always yes", "mostly wrong", "no answer", "our own scores"],
)
def test_a_judge_that_adds_nothing_changes_next_to_nothing(alone, said):
    judged = start(answers=alone.answers_, judge=Judge(said))
    assert_allclose(judged.scores_, alone.scores_, atol=0.02)


def test_without_a_sample_it_changes_which_tags_are_added_but_not_how_many():
    plain, judged = start(missing_rate=0.5), start(missing_rate=0.5, judge=Judge(MOSTLY_RIGHT))
    assert judged.labels_.sum() == plain.labels_.sum() > Y.sum()
    assert f1_score(TRUTH, judged.labels_) > f1_score(TRUTH, plain.labels_) + 0.02


def test_no_cell_is_asked_twice_and_part_of_the_budget_waits_for_answers():
    judge = Judge(MOSTLY_RIGHT)
    review = start(judge=judge, judge_budget=200)
    n_at_first = len(judge.asked)
    for _ in range(3):
        checked(review, 20)
    assert 150 < n_at_first < len(judge.asked) == len(set(judge.asked)) <= 200


def test_a_pickle_keeps_the_opinions_and_asks_nobody(alone):
    review = start(answers=alone.answers_, judge=lambda q: bool(MOSTLY_RIGHT[q.row, q.tag]))
    loaded = pickle.loads(pickle.dumps(review))
    assert_array_equal(loaded.scores_, review.scores_)
    assert not np.allclose(checked(loaded, 5).scores_, checked(copy(alone), 5).scores_, atol=0.1)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 40))
def test_test_cells_are_distinct_and_from_their_pool(seed, count):
    rng = np.random.default_rng(seed)
    scores, among = rng.random((10, 6)), rng.random((10, 6)) < 0.5
    found = _as_obvious_as(rng.random(5) ** 3, scores, among, count)
    assert len(set(found)) == len(found) == min(count, among.sum()) and among.flat[found].all()
