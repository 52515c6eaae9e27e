"""Checked rows, and what each kind of answer is evidence of."""

import pickle
from copy import copy

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_validate

from skml_weaklabel import PropensityClassifier, Review, WeakLabelClassifier
from skml_weaklabel._labels.tags import tag_lists
from skml_weaklabel.recovery import PropensityRecoverer

pytestmark = pytest.mark.filterwarnings("error:Some answers look picked")

NAMES = ["billing", "bug", "login", "refund", "speed"]
RNG = np.random.default_rng(0)
X = RNG.normal(size=(900, 5))
TRUTH = (RNG.random(X.shape) < expit(4 * (X - 0.5))).astype(int)
# People record the obvious tags and few others, so the tags alone look complete.
Y = TRUTH * (RNG.random(X.shape) < expit(4 * (X - 0.8)))
SCORES = expit(4 * (X - 0.5)) * expit(4 * (X - 0.8))
RIGHT = tag_lists(TRUTH, NAMES)
RATE = 1 - Y.sum() / TRUTH.sum()
LACKING = np.flatnonzero((TRUTH > Y).any(axis=1))


def start(seed=0, **settings):
    return Review(None, Y, probabilities=SCORES, label_names=NAMES, random_state=seed, **settings)


@pytest.fixture(scope="module")
def fitted():
    return start()


@pytest.fixture
def review(fitted):
    return copy(fitted)


def filled(rows):
    return rows.assign(tags=[RIGHT[row] for row in rows["row"]])


def holds(interval):
    return interval[0] < RATE < interval[1]


def test_checked_rows_stand_and_measure_every_label(review):
    rows = review.ask_rows(150)
    assert list(rows) == ["row", "recorded", "suggested", "chosen"]
    assert rows["recorded"].tolist() == tag_lists(Y[rows["row"]], NAMES)
    assert not any(set(own) & set(new) for own, new in rows[["recorded", "suggested"]].to_numpy())
    review.tell_rows(filled(rows))
    np.testing.assert_array_equal(review.labels_[rows["row"]], TRUTH[rows["row"]])
    assert holds(review.missing_rate_interval_) and np.ptp(review.missing_rate_interval_) < 0.12
    assert (review.n_checked_rows_, review.n_answers_) == (150, 750)
    assert "from a sample of 150 checked row(s)" in review.summary()
    by_label, rates = review.by_label(), 1 - Y.sum(axis=0) / TRUTH.sum(axis=0)
    assert ((by_label["low"] < rates) & (rates < by_label["high"])).sum() >= 4
    assert not set(review.ask_rows(900)["row"]) & set(rows["row"])


def test_the_rows_that_are_said_to_be_needed_give_that_width(review):
    assert review.rows_needed(0.1) is None
    review.tell_rows(filled(review.ask_rows(60)))
    assert review.rows_needed(0.5) == 0
    review.tell_rows(filled(review.ask_rows(review.rows_needed(0.06))))
    assert np.ptp(review.missing_rate_interval_) == pytest.approx(0.06, rel=0.25)


def test_rows_may_be_told_one_at_a_time_and_without_their_other_columns(review):
    at_once, rows = copy(review), filled(review.ask_rows(30))
    at_once.tell_rows(filled(at_once.ask_rows(30)))
    for line in range(30):
        review.tell_rows(rows.iloc[[line]][["row", "tags"]])
    assert review.missing_rate_interval_ == pytest.approx(at_once.missing_rate_interval_)


def test_another_review_takes_the_rows_as_the_sample_that_they_are(review):
    rows = filled(review.ask_rows(80))
    interval = review.tell_rows(rows).missing_rate_interval_
    assert start().tell_rows(rows).missing_rate_interval_ == pytest.approx(interval)
    for answers in (pickle.loads(pickle.dumps(review.answers_)), review.answers_.toarray()):
        assert start(answers=answers).missing_rate_interval_ == pytest.approx(interval)


def test_texts_come_with_their_rows():
    texts = [
        f"the {' and the '.join(tags)} page, ticket {row}" for row, tags in enumerate(RIGHT[:60])
    ]
    table = pd.DataFrame({"title": texts, "row": texts, "age": X[:60, 0]})
    rows = Review(table, RIGHT[:60], estimator=Ridge(), text=["title", "row"]).ask_rows(5)
    assert list(rows) == ["row", "recorded", "suggested", "title", "row (text)", "chosen"]
    assert rows["title"].tolist() == [texts[row] for row in rows["row"]]


def test_rows_to_fix_hold_more_mistakes_and_measure_nothing(review):
    assert review.tell_rows(filled(review.ask_rows(60, "fix"))).missing_rate_interval_ is None
    interval = review.tell_rows(filled(review.ask_rows(150))).missing_rate_interval_
    rows = review.ask_rows(60, "fix")
    assert holds(interval) and np.isin(rows["row"], LACKING).mean() > 1.4 * len(LACKING) / 900
    assert review.tell_rows(filled(rows)).missing_rate_interval_ == pytest.approx(
        interval, abs=0.01
    )


def test_rows_of_a_persons_own_choice_speak_for_no_other(review):
    before = review.scores_
    review.tell_rows(filled(pd.DataFrame({"row": LACKING[:50]})))
    assert review.missing_rate_interval_ is None
    np.testing.assert_array_equal(review.labels_[LACKING[:50]], TRUTH[LACKING[:50]])
    others = np.delete(np.arange(900), LACKING[:50])
    np.testing.assert_array_equal(review.scores_[others], before[others])


def test_corrections_speak_for_no_other_cell(review):
    before, (rows, labels) = review.scores_, np.nonzero(TRUTH > Y)
    review.tell(pd.DataFrame({"row": rows, "label": np.take(NAMES, labels), "answer": True})[:40])
    assert review.missing_rate_interval_ is None and (review.scores_ != before).sum() == 40


@pytest.mark.parametrize(
    "way", ["only the wrong rows", "only the right ones", "the untagged rows", "a plain matrix"]
)
def test_picked_rows_are_no_sample(review, way):
    rows = filled(review.ask_rows(200))
    is_picked = (
        ~Y[rows["row"]].any(axis=1) if way == "the untagged rows" else rows["row"].isin(LACKING)
    )
    if way == "only the right ones":
        rows = rows[:20]
        is_picked = ~rows["row"].isin(LACKING)
    with pytest.warns(UserWarning, match="look picked"):
        if way == "a plain matrix":
            is_given = np.isin(np.arange(900), rows["row"][is_picked])
            review = start(answers=(2 * TRUTH - 1) * is_given[:, None])
        else:
            review.tell_rows(rows[is_picked])
    assert review.missing_rate_interval_ is None
    assert review.n_checked_rows_ == is_picked.sum()


def test_a_sample_counts_once_the_rest_of_it_is_told(review):
    rows = filled(review.ask_rows(150))
    with pytest.warns(UserWarning, match="look picked"):
        review.tell_rows(rows[rows["row"].isin(LACKING)])
    assert holds(review.tell_rows(rows[~rows["row"].isin(LACKING)]).missing_rate_interval_)


def test_stopping_early_and_skipping_a_few_leave_a_sample(review):
    rows = filled(review.ask_rows(300))[:120]
    rows["tags"] = [None if line % 10 == 0 else tags for line, tags in enumerate(rows["tags"])]
    assert holds(review.tell_rows(rows).missing_rate_interval_) and review.n_checked_rows_ == 108
    assert not set(review.ask_rows(900)["row"]) & set(rows["row"])


@pytest.mark.parametrize("way", ["only the yeses", "the likeliest"])
def test_picked_cells_are_no_sample(review, way):
    asked = review.ask(300, "measure")
    asked["answer"] = TRUTH[asked["row"], asked["label"].map(NAMES.index)] == 1
    with pytest.warns(UserWarning, match="look picked"):
        review.tell(
            asked[asked["answer"]] if way == "only the yeses" else asked.nlargest(60, "probability")
        )
    assert review.missing_rate_interval_ is None


@pytest.mark.parametrize("n_labels", [2, 3])
def test_corrections_that_happen_to_fill_a_row_are_no_sample(n_labels):
    y, scores = Y[:, :n_labels], SCORES[:, :n_labels]
    reported = np.zeros_like(y)
    reported[np.flatnonzero(~y.any(axis=1))[0]] = 1
    with pytest.warns(UserWarning, match="look picked"):
        review = Review(None, y, probabilities=scores, answers=reported, random_state=0)
    assert review.missing_rate_interval_ is None and review.missing_rate_ < 0.05


@pytest.mark.parametrize("with_noes", [False, True])
def test_rows_that_are_full_of_yeses_and_corrections_are_no_sample(with_noes):
    truth, y = TRUTH[:, :3], Y[:, :3].copy()
    y[::7, 0] = 1
    said = truth - with_noes * (y > truth)
    said[450:] = 0
    with pytest.warns(UserWarning, match="look picked"):
        review = Review(None, y, probabilities=SCORES[:, :3], answers=said, random_state=0)
    assert review.missing_rate_interval_ is None


@pytest.mark.slow
def test_sampled_cells_tell_a_tagger_of_the_wrong_tags_as_well_as_the_missing_ones():
    # As many tags are wrong as are missing, so the recorded ones are right in number.
    is_redrawn = np.random.default_rng(1).random(X.shape) < 0.5
    y = np.where(is_redrawn, TRUTH[::-1], TRUTH)
    review = Review(X, y, random_state=0)
    asked = review.ask(1000, "measure")
    review.tell(asked.assign(answer=TRUTH[asked["row"], asked["label"]]))
    tagger = PropensityClassifier(random_state=0).fit(X, y, answers=review.answers_)
    assert tagger.predict_proba(X).sum() == pytest.approx(TRUTH.sum(), rel=0.12)


@pytest.mark.parametrize("n", [1, 5, 15, 25])
def test_a_sample_of_cells_is_as_large_as_asked(review, n):
    assert len(review.ask(n, "measure")) == n


def test_a_list_that_was_only_looked_at_makes_no_answer_a_sample(review):
    review.ask(2000, "measure")
    asked = review.ask(40, "fix")
    review.tell(asked.assign(answer=TRUTH[asked["row"], asked["label"].map(NAMES.index)]))
    assert set(review.answers_.to_frame()["chosen"]) == {"asked"}


@pytest.mark.slow
def test_sampled_cells_give_an_interval_that_holds_over_rounds():
    n_held = 0
    for seed in range(20):
        review = start(seed)
        for _ in range(2):
            asked = review.ask(120)
            review.tell(asked.assign(answer=TRUTH[asked["row"], asked["label"].map(NAMES.index)]))
        n_held += holds(review.missing_rate_interval_)
    assert n_held >= 18


def test_questions_of_a_model_that_knew_more_do_not_flood():
    seer = Review(None, Y, probabilities=TRUTH * (0.5 + X / 20), random_state=0)
    asked = seer.ask(100, "fix")
    seer.tell(asked.assign(answer=TRUTH[asked["row"], asked["label"]]))
    assert (seer.answers_ == 1).sum() > 90
    is_added = (start(answers=seer.answers_).labels_ > Y) & (seer.answers_.toarray() == 0)
    assert (is_added > TRUTH).sum() < 0.02 * Y.sum()


@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda model: WeakLabelClassifier(recoverer=model)]
)
@pytest.mark.slow
def test_each_fold_of_a_cross_validation_knows_how_its_answers_were_chosen(review, wrap):
    def intervals(aim):
        own = copy(review)
        asked = own.ask(400, aim)
        own.tell(asked.assign(answer=TRUTH[asked["row"], asked["label"].map(NAMES.index)]))
        model = wrap(PropensityRecoverer(Ridge(), random_state=0))
        folds = cross_validate(
            model,
            X,
            Y,
            cv=KFold(3, shuffle=True, random_state=0),
            scoring=lambda *_: 0,
            params={"answers": own.answers_},
            return_estimator=True,
        )
        return [
            getattr(each, "recoverer_", each).missing_rate_interval_ for each in folds["estimator"]
        ]

    assert np.mean(intervals("measure")) == pytest.approx(RATE, abs=0.06)
    assert intervals("fix") == [None] * 3


def test_answers_are_matched_to_the_labels_by_name(review):
    rows = filled(review.ask_rows(60))
    answers, checked = review.tell_rows(rows).answers_, rows["row"].to_numpy()
    assert set(answers.to_frame()["label"]) == set(NAMES)
    # One label is gone, one is new, and the others are in another order.
    y = pd.DataFrame(Y, columns=NAMES)[NAMES[:0:-1]].assign(new=Y[:, 0])
    with pytest.warns(UserWarning, match=r"yes to \['billing'\], which y does not have"):
        model = PropensityRecoverer().fit(None, y, probabilities=SCORES[:, ::-1], answers=answers)
    np.testing.assert_array_equal(model.labels_[checked, :4], TRUTH[checked, :0:-1])
    assert (model.labels_[:, 4] >= Y[:, 0]).all() and model.missing_rate_interval_
    with pytest.raises(ValueError, match="y has none of them"):
        PropensityRecoverer().fit(X, y.add_prefix("old "), answers=answers)


def test_a_sample_says_that_it_overrules_a_stated_rate():
    review = start(missing_rate=0.8)
    assert (
        "overrules the stated share of 80%"
        in review.tell_rows(filled(review.ask_rows(99))).summary()
    )


def test_who_answered_and_when_is_kept(review):
    rows = filled(review.ask_rows(2))
    review.tell_rows(rows.assign(reviewer=["early shift", "late shift"], time=["2026-03-01", None]))
    told = review.answers_.to_frame().groupby("reviewer")["time"].first()
    assert told["early shift"] == "2026-03-01"
    assert abs(pd.Timestamp(told["late shift"]) - pd.Timestamp.now("UTC")) < pd.Timedelta(hours=1)


def test_a_misspelt_tag_does_not_remove_the_recorded_one(review):
    row = np.flatnonzero(Y[:, 0] & Y[:, 1])[0]
    with pytest.warns(UserWarning, match="no column for 'biling'"):
        review.tell_rows(pd.DataFrame({"row": [row], "tags": [["biling", "LOGIN"]]}))
    assert review.labels_[row].tolist() == [1, 0, 1, 0, 0]


def test_a_checked_child_brings_its_parent():
    review = start(hierarchy={"refund": "billing"})
    review.tell_rows(pd.DataFrame({"row": [3], "tags": [["refund"]]}))
    assert review.labels_[3].tolist() == [1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    "tags, message",
    [
        ("bug|login", "Give a list"),
        ([True, False, False, False, False], "Give a list"),
        ([1, 0, 0, 1, 0], "Give a list"),
        ([7], "tag 7, which y lacks"),
    ],
)
def test_a_bad_row_changes_nothing(review, tags, message):
    with pytest.raises(ValueError, match=f"Line 1 .*{message}"):
        review.tell_rows(pd.DataFrame({"row": [0, 1], "tags": [[], tags]}))
    assert review.n_answers_ == 0


def test_a_sample_teaches_the_tagger_what_the_tags_cannot(review):
    review.tell_rows(filled(review.ask_rows(100)))
    plain, told = (
        PropensityClassifier(Ridge(), random_state=0).fit(X, Y, answers=answers).predict_proba(X)
        for answers in (None, review.answers_)
    )
    assert told.sum() == pytest.approx(TRUTH.sum(), rel=0.08) and plain.sum() < 0.8 * TRUTH.sum()


@pytest.mark.parametrize("n_later_rows", [0, 60])
def test_rows_checked_before_a_label_existed_say_nothing_of_it(n_later_rows):
    before = Review(
        None, Y[:, :4], probabilities=SCORES[:, :4], label_names=NAMES[:4], random_state=0
    )
    rows = before.ask_rows(400)
    before.tell_rows(rows.assign(tags=tag_lists(TRUTH[rows["row"], :4], NAMES[:4])))
    review = start(answers=before.answers_)
    if n_later_rows:
        review.tell_rows(filled(review.ask_rows(n_later_rows)))
    assert ("newer than the sample: 'speed'" in review.summary()) == (not n_later_rows)
    new, n_missing = review.by_label().iloc[4], (TRUTH > Y)[:, 4].sum()
    assert new["low"] < n_missing / TRUTH[:, 4].sum() < new["high"]
    assert 0.6 * n_missing < new["missing"] < 1.5 * n_missing
