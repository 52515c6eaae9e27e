"""Habits of real tables that would make the propensity method wrong without a word."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.propensity._training import Training
from skml_weaklabel.recovery import PropensityRecoverer

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 4))
TRUTH = (X > 0.5).astype(int)
Y = TRUTH * (RNG.random(X.shape) >= 0.4)
SCORES = 0.6 * expit(10 * (X - 0.5))


def recovered(y, scores=SCORES, **arguments):
    return PropensityRecoverer(random_state=0).fit(None, y, probabilities=scores, **arguments)


@pytest.mark.parametrize("field", [np.ones((400, 1)), np.eye(3)[np.arange(400) % 3]])
def test_a_required_field_does_not_make_the_other_labels_look_complete(field):
    alone = recovered(Y).labels_.sum() - Y.sum()
    beside = recovered(np.hstack([Y, field]), np.hstack([SCORES, field])).labels_
    assert alone > 100 and beside[:, :4].sum() - Y.sum() == pytest.approx(alone, rel=0.15)
    np.testing.assert_array_equal(beside[:, 4:], field)


def test_a_label_without_known_negatives_does_not_land_on_every_row():
    y = TRUTH.astype(float)
    y[Y[:, 3] == 0, 3] = np.nan
    model = PropensityRecoverer(LogisticRegression(), label_encoding="nan", random_state=0)
    with pytest.warns(UserWarning, match=r"columns \[3\].*hardly any known negative"):
        found = model.fit_recover(X, y)[:, 3]
    assert found.sum() > Y[:, 3].sum() and TRUTH[found == 1, 3].mean() > 0.9


def test_rows_of_no_weight_do_not_count_in_the_rate_after_answers():
    answers = (2 * TRUTH - 1) * (np.arange(400) < 40)[:, None]
    counts = np.arange(400) < 200
    weighted = recovered(Y * counts[:, None], sample_weight=counts, answers=answers)
    dropped = recovered(Y[:200], SCORES[:200], answers=answers[:200])
    assert weighted.missing_rate_ == pytest.approx(dropped.missing_rate_, abs=0.04)
    assert weighted.missing_rate_interval_[0] < dropped.missing_rate_


def test_alternating_weights_are_sampled_in_proportion():
    training = Training.of(None, parse_labels(Y, None), np.tile([1, 3], 200))
    assert np.bincount(training.sample % 2).tolist() == [100, 300]


def test_refuted_tags_leave_the_cardinality():
    y = Y.copy()
    y[:50] = 1
    assert recovered(y, answers=2 * TRUTH - 1).cardinality_ == pytest.approx(TRUTH.sum() / 400)


def test_a_label_that_only_answers_give_is_learned():
    answers = TRUTH * [0, 0, 0, 1]
    model = PropensityClassifier(LogisticRegression()).fit(X, Y * [1, 1, 1, 0], answers=answers)
    assert f1_score(TRUTH[:, 3:], model.predict(X)[:, 3:]) > 0.85


def test_nobody_is_asked_about_the_parent_of_a_recorded_label():
    review = Review(None, Y, probabilities=SCORES, hierarchy={0: 1}, random_state=0)
    asked = review.ask(1600).query("label == 1 and not recorded")
    assert len(asked) and not Y[asked["row"], 0].any()


def test_a_recorded_child_stays_under_a_parent_that_y_rules_out():
    signed = 2 * TRUTH - 1
    signed[::7] = 0
    model = PropensityRecoverer(hierarchy={0: 1}, label_encoding="signed", random_state=0)
    labels = model.fit_recover(None, signed, probabilities=SCORES)
    np.testing.assert_array_equal(labels[signed != 0], TRUTH[signed != 0])
    assert (model.scores_[signed == 1] == 1).all()


def notes(start="2024"):
    """Return dated notes, each of which names its one or two tags, and those tags."""
    truth = np.eye(4, dtype=int)[np.arange(240) % 4] | (X[:240] > 1)
    names = np.array(["leak", "draught", "noise", "smell"])
    texts = [f"we have a {' and a '.join(names[row == 1])} in the flat" for row in truth]
    # Texts that repeat would settle each other's tags.
    words = np.random.default_rng(0).integers(1000, size=(240, 4))
    texts = [
        " ".join([text, *(f"w{word}" for word in own)])
        for text, own in zip(texts, words, strict=True)
    ]
    return pd.DataFrame({"text": texts, "made": pd.date_range(start, periods=240)}), truth


@pytest.mark.slow
@pytest.mark.parametrize("has_text", [True, False])
def test_a_backlog_does_not_teach_that_later_rows_have_no_tags(has_text):
    (table, truth), (later, _) = notes(), notes("2025")
    if not has_text:
        table, later = (t[["made"]].join(pd.DataFrame(truth + X[:240] / 9)) for t in (table, later))
    weak = truth * (np.arange(240) < 120)[:, None]
    model = PropensityClassifier(random_state=0).fit(table, weak)
    assert model.missing_rate_ == pytest.approx(1 - weak.sum() / truth.sum(), abs=0.1)
    assert f1_score(truth, PropensityRecoverer(random_state=0).fit_recover(table, weak)) > 0.9
    assert f1_score(truth, pickle.loads(pickle.dumps(model)).predict(later)) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    "values",
    [
        np.repeat(["ann", "bo", "cy"], 80),
        np.repeat(list("abcdefghijklmnopqrstuvwx"), 10),
        np.arange(240) * 3.5,
        np.repeat([1, 3, 2], 80),
        np.repeat(np.arange(24) * 7 % 24, 10),
        np.array([f"read on day {row} of the year" if row < 160 else "" for row in range(240)]),
    ],
    ids=["few names", "many names", "rising number", "few codes", "many codes", "notes"],
)
def test_a_column_that_marks_the_untagged_rows_explains_them(values):
    table, truth = notes()
    table, weak = table[["text"]], truth * (np.arange(240) < 160)[:, None]
    model = PropensityRecoverer(Ridge(), random_state=0).fit(table.assign(mark=values), weak)
    assert f1_score(truth, model.labels_) > 0.95 and "'mark' tells" in "".join(model.assumptions_)
    # New rows need not have it.
    assert model.encoder_.transform(table).shape[0] == 240
    model.fit(table.assign(mark=np.random.default_rng(0).permutation(values)), weak)
    assert "'mark'" not in "".join(model.assumptions_)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_a_careless_taggers_number_in_a_matrix_says_whose_rows_lack_tags(container):
    is_careless = np.arange(400) % 3 == 0
    weak = TRUTH * ~(is_careless[:, None] & (np.random.default_rng(1).random(X.shape) < 0.7))
    model = PropensityRecoverer(random_state=0).fit(container(np.c_[X, is_careless]), weak)
    assert f1_score(TRUTH[is_careless], model.labels_[is_careless]) > 0.85
    assert f1_score(TRUTH[~is_careless], model.labels_[~is_careless]) > 0.99


@pytest.mark.parametrize("cause", [X[:, 0], np.sign(X[:, 0])], ids=["measure", "flag"])
def test_a_column_that_makes_every_tag_likelier_stays_a_feature(cause):
    others = np.random.default_rng(1).normal(size=(400, 4))
    complete = (others + cause[:, None] > 0.5).astype(float)
    model = PropensityRecoverer(random_state=0).fit(np.c_[others, cause], complete)
    assert "column" not in "".join(model.assumptions_)
    assert model.labels_.sum() < 1.02 * complete.sum()


def test_a_sample_gives_a_column_back_that_only_looked_like_a_marker():
    is_question = np.arange(400) % 2 == 0
    truth = TRUTH * ~(is_question[:, None] & (np.random.default_rng(1).random(X.shape) < 0.9))
    table, answers = np.c_[X, is_question], (2 * truth - 1) * (np.arange(400) < 100)[:, None]
    guessed, told = (
        PropensityClassifier(random_state=0).fit(table, truth, answers=given)
        for given in (None, answers)
    )
    assert "missing_rate=0" in "".join(guessed.assumptions_)
    assert "column" not in "".join(told.assumptions_)
    assert f1_score(truth, told.predict(table)) > 0.88


def test_untagged_rows_mean_what_the_user_says():
    # Which rows were skipped follows from the features, so the tags cannot tell.
    truth, is_skipped = np.eye(4, dtype=int)[(X[:, :2] > 0) @ [1, 2]], abs(X[:, 0]) > abs(X[:, 1])
    found = {
        meaning: Review(X, truth * ~is_skipped[:, None], untagged=meaning, random_state=0)
        for meaning in ("auto", "empty", "skipped")
    }
    assert f1_score(truth, found["skipped"].labels_) > 0.9
    for meaning in ("auto", "empty"):
        assert not found[meaning].labels_[is_skipped].any()
    assert "untagged='skipped'" in found["auto"].summary()
    rows = found["auto"].ask_rows(30)
    found["auto"].tell_rows(rows.assign(tags=[[truth[row].argmax()] for row in rows["row"]]))
    assert f1_score(truth[is_skipped], found["auto"].labels_[is_skipped]) > 0.85


def test_untagged_is_refused_beside_known_negatives():
    with pytest.raises(ValueError, match="untagged is for labels with no known negatives"):
        PropensityRecoverer(untagged="skipped", label_encoding="signed").fit(X, Y + TRUTH - 1)
    with pytest.raises(ValueError, match="untagged must be"):
        PropensityRecoverer(untagged="none").fit(X, Y)


@pytest.mark.parametrize(
    "is_reported",
    [
        pytest.param(X > 1.3, id="the plainest"),
        pytest.param(np.random.default_rng(1).random(X.shape) < 0.8, id="most, at random"),
        pytest.param(np.arange(4) == 0, id="all of one label"),
    ],
)
def test_reported_tags_leave_the_guess_as_it_was_and_are_part_of_it(is_reported):
    plain, told = recovered(Y), recovered(Y, answers=(TRUTH - Y) * is_reported)
    assert told.missing_rate_ == pytest.approx(plain.missing_rate_, abs=0.03)
    assert told.scores_.sum() == pytest.approx(TRUTH.sum(), rel=0.1)


def test_whole_rows_that_all_have_one_tag_are_no_sample():
    answers = (2 * TRUTH - 1) * ((TRUTH[:, [0]] > 0) & (np.arange(400) < 130)[:, None])
    with pytest.warns(UserWarning, match="look picked"):
        assert recovered(Y, answers=answers).missing_rate_interval_ is None
