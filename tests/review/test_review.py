"""Review, and what answers teach, on data where the truth is known."""

from copy import copy

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from skml_weaklabel import PropensityClassifier, Review
from skml_weaklabel.dataset import make_digit_mosaics
from skml_weaklabel.metrics import f1_score, roc_auc_score
from skml_weaklabel.propensity import estimate_missing_rate, relevance_probabilities
from skml_weaklabel.recovery import PropensityRecoverer, suggest_labels

NAMES = list("abcdef")


@pytest.fixture(scope="module")
def habits():
    """People record obvious tags and few others, and get some wrong."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1300, 6))
    truth = rng.random(X.shape) < expit(4 * (X - 0.5))
    chance = expit(4 * (X - 0.5)) * expit(3 * (X - 1.2))
    y = truth & (rng.random(X.shape) < expit(3 * (X - 1.2))) | (rng.random(X.shape) < 0.004)
    return X, y.astype(int), truth.astype(int), chance


@pytest.fixture(scope="module")
def fitted(habits):
    _, y, _, chance = habits
    return Review(None, y, probabilities=chance, label_names=NAMES, random_state=0)


@pytest.fixture
def review(fitted):
    return copy(fitted)


def answer(review, truth, n, aim="both"):
    asked = review.ask(n, aim)
    review.tell(asked.assign(answer=truth[asked["row"], asked["label"].map(NAMES.index)]))
    return asked


def true_rate(y, truth):
    return (truth > y).sum() / ((truth > y).sum() + y.sum())


def test_answers_reveal_what_positives_cannot(habits, review):
    _, y, truth, _ = habits
    assert review.missing_rate_ < true_rate(y, truth) - 0.3
    assert review.missing_rate_interval_ is None and "not measured" in review.summary()
    assert review.by_label()["low"].isna().all() and review.answers_needed(0.1) is None
    before = f1_score(truth, review.labels_)
    asked = pd.concat([answer(review, truth, 100) for _ in range(3)])

    assert list(asked) == ["row", "label", "recorded", "probability", "reason"]
    assert not asked.duplicated(["row", "label"]).any() and 10 < asked["recorded"].sum() < 150
    low, high = review.missing_rate_interval_
    assert low < true_rate(y, truth) < high < low + 0.2
    assert f1_score(truth, review.labels_) > before + 0.1
    top = review.missing(200)
    is_right = truth[top["row"], top["label"].map(NAMES.index)]
    assert top["probability"].mean() == pytest.approx(is_right.mean(), abs=0.1)
    by_label = review.by_label()
    np.testing.assert_allclose(by_label["missing"], (truth > y).sum(axis=0), rtol=0.35)
    assert review.answers_needed(0.5) == 0 < review.answers_needed((high - low) / 2)
    checked = review.calibration()
    assert len(checked) == 300 and roc_auc_score(checked["answer"], checked["probability"]) > 0.7


def test_fixing_mends_the_likeliest_cells_and_measures_nothing(habits, review):
    _, y, truth, _ = habits
    before = review.missing(100)["probability"].mean()
    asked = answer(review, truth, 150, "fix")
    n_found = truth[asked["row"], asked["label"].map(NAMES.index)][~asked["recorded"]].sum()
    assert review.missing_rate_interval_ is None
    assert review.missing_rate_ == pytest.approx(n_found / (n_found + y.sum()), abs=0.05)
    top = review.missing(100)
    is_right = truth[top["row"], top["label"].map(NAMES.index)]
    assert before + 0.2 < top["probability"].mean() < is_right.mean()


def test_wrong_tags_are_suspected_but_dropped_only_on_a_no(habits, review):
    _, y, truth, _ = habits
    doubted = review.suspect(15)
    cells = doubted["row"], doubted["label"].map(NAMES.index)
    assert truth[cells].mean() < 0.5 * truth[y == 1].mean() and (review.labels_ >= y).all()
    review.tell(doubted.assign(answer="No"))
    assert not review.labels_[cells].any() and not review.scores_[cells].any()
    assert review.missing_rate_interval_ is None


def test_a_later_answer_stands_and_a_skipped_question_is_not_repeated(review):
    asked = review.ask(3, "fix")
    review.tell(asked.assign(answer=[True, False, None]))
    review.tell(asked[:1].assign(answer=0))
    assert sorted(review.answers_.data) == [-1, -1]
    assert review.ask(50, "fix").merge(asked, on=["row", "label"]).empty


@pytest.mark.parametrize(
    "line, message",
    [
        ((5000, "a", 1), "Line 1 .* row 5000"),
        ((-1, "a", 1), "row -1"),
        ((0, "z", 1), "label 'z'"),
        ((0, "a", "maybe"), "answer 'maybe'"),
    ],
)
def test_a_bad_line_changes_nothing(review, line, message):
    with pytest.raises(ValueError, match=message):
        review.tell(pd.DataFrame([(1, "a", 1), line], columns=["row", "label", "answer"]))
    assert review.n_answers_ == 0


def test_rows_checked_in_full_are_evidence(habits):
    _, y, truth, chance = habits
    answers = (2 * truth - 1) * (np.arange(len(y)) < 120)[:, None]
    rate, (low, high) = estimate_missing_rate(y, chance, answers=answers, random_state=0)
    assert low < true_rate(y, truth) < high and high - low < 0.15
    scores = relevance_probabilities(y, chance, answers=sparse.csr_array(answers), random_state=0)
    np.testing.assert_array_equal(scores[:120], truth[:120])
    assert scores[y == 0].sum() / (scores[y == 0].sum() + y.sum()) == pytest.approx(rate, abs=0.01)


def test_the_classifier_learns_from_answers(habits):
    X, y, truth, _ = habits
    answers = (2 * truth[:600] - 1) * (np.arange(600) < 60)[:, None]
    plain, told = (
        PropensityClassifier(random_state=0).fit(X[:600], y[:600], answers=given)
        for given in (None, answers)
    )
    f1 = [f1_score(truth[600:], model.predict(X[600:])) for model in (plain, told)]
    assert f1[1] > f1[0] + 0.04 and plain.missing_rate_interval_ is None


@pytest.mark.parametrize(
    "probabilities, message",
    [(np.ones((3, 2)), "shape"), (2 * np.eye(3), "between 0 and 1"), (None, "X is None")],
)
def test_bad_probabilities_are_refused(probabilities, message):
    with pytest.raises(ValueError, match=message):
        Review(None, np.eye(3), probabilities=probabilities)


@pytest.fixture(scope="module")
def mosaics():
    return make_digit_mosaics(400, random_state=0)


def test_untagged_rows_get_labels_and_tagged_ones_are_not_flooded(mosaics):
    y = mosaics.y * (np.arange(400) < 200)[:, None]
    labels = PropensityRecoverer(random_state=0).fit_recover(mosaics.X, y)
    assert f1_score(mosaics.y[200:], labels[200:]) > 0.6
    assert f1_score(mosaics.y[:200], labels[:200]) > 0.97


def test_a_few_known_negatives_flood_nothing(mosaics):
    weak = mosaics.y * (np.random.default_rng(0).random(mosaics.y.shape) < 0.5)
    asked = suggest_labels(mosaics.X, weak, random_state=0)
    y = np.where(weak == 1, 1, np.nan)
    y[asked["row"], asked["label"]] = mosaics.y[asked["row"], asked["label"]]
    with pytest.warns(UserWarning, match="answers="):
        more = suggest_labels(mosaics.X, y, label_encoding="nan", random_state=0)
    assert np.isnan(y[more["row"], more["label"]]).all()
    assert mosaics.y[more["row"], more["label"]].mean() > 0.6


def test_no_child_comes_without_its_parents(habits):
    X, y = habits[0][:300], pd.DataFrame(habits[1][:300], columns=NAMES)
    settings = {"hierarchy": {"a": ["b", "c"], "b": "d"}, "missing_rate": 0.5, "random_state": 0}
    answers = np.zeros(y.shape)
    refused = np.flatnonzero((y["a"] == 0) & (X[:, 0] > 1))
    answers[refused, 3] = -1
    recovered = PropensityRecoverer(**settings).fit(X, y, answers=answers)
    model = PropensityClassifier(sparse_output=False, **settings).fit(X, y)
    for values in (recovered.labels_, recovered.scores_, model.predict(X), model.predict_proba(X)):
        assert values[:, 0].any()
        assert (values[:, [0, 0, 1]] <= values[:, [1, 2, 3]]).all()
    assert not recovered.labels_[refused, 0].any()


def test_an_unknown_setting_is_named(habits):
    with pytest.raises(TypeError, match="no setting 'treshold'"):
        Review(*habits[:2], treshold=0.5)


def test_suggestions_keep_a_frames_names_and_heed_the_hierarchy(habits):
    _, y, _, chance = habits
    frame = pd.DataFrame(y, columns=pd.MultiIndex.from_product([list("ab"), list("xyz")]))
    table = suggest_labels(None, frame, None, probabilities=chance, hierarchy={0: 1})
    child, parent = (table[table["label"] == ("a", name)].set_index("row") for name in "xy")
    both = child.index.intersection(parent.index)
    assert len(both) > 100 and (parent["probability"][both] >= child["probability"][both]).all()
