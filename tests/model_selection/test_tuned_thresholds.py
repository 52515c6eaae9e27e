import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from skmultilearn.problem_transform import BinaryRelevance

from skml_weaklabel._estimators.thresholds import learned_threshold, threshold_for_count
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.adapt import MLkNN, PropensityClassifier
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.model_selection import TunedThresholds, WeakLabelKFold
from skml_weaklabel.preprocessing import TableEncoder

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 3))
Y = (X + RNG.normal(scale=0.4, size=X.shape) > [0, 0.5, 1.9]).astype(int)
WEAK = hide_labels(Y, "positives", random_state=0)
TEXTS = [" ".join(f"f{j}_{round(value)}".replace("-", "m") for j, value in enumerate(x)) for x in X]


def lee_liu(labels, predicted):
    return predicted[labels == 1].mean() ** 2 / predicted.mean()


def f1(labels, predicted):
    return 2 * (labels * predicted).sum() / (labels.sum() + predicted.sum())


@pytest.mark.parametrize("per_label", [False, True])
@pytest.mark.parametrize(("y", "encoding", "measure"), [(WEAK, None, lee_liu), (Y, "nan", f1)])
def test_no_cut_does_better_out_of_fold(y, encoding, measure, per_label):
    model = TunedThresholds(
        GaussianNB(), per_label=per_label, label_encoding=encoding, random_state=0
    ).fit(X, y)
    reference = OneVsRestClassifier(GaussianNB())
    scores = cross_val_predict(reference, X, y, cv=WeakLabelKFold(), method="predict_proba")
    cells = np.s_[:, 0] if per_label else np.s_[:]
    best = max(measure(y[cells], scores[cells] >= cut) for cut in np.unique(scores[cells]))
    assert measure(y[cells], (scores > model.thresholds_)[cells]) == pytest.approx(best)
    expected = reference.fit(X, y).predict_proba(X) > model.thresholds_
    np.testing.assert_array_equal(model.predict(X).toarray(), expected)


def test_margins_are_tuned_too_and_a_rare_label_keeps_the_shared_cut():
    shared = TunedThresholds(RidgeClassifier(), random_state=0).fit(X, WEAK)
    untuned = OneVsRestClassifier(RidgeClassifier()).fit(X, WEAK).predict(X)
    tuned = f1_score(Y, shared.predict(X), average="micro")
    assert tuned > f1_score(Y, untuned, average="micro") + 0.2
    own = TunedThresholds(RidgeClassifier(), per_label=True, random_state=0).fit(X, WEAK)
    assert own.thresholds_[0] != shared.thresholds_[0]
    assert own.thresholds_[2] == shared.thresholds_[2]


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
@pytest.mark.parametrize("last", [LogisticRegression(), OneVsRestClassifier(LogisticRegression())])
def test_a_pipeline_takes_texts_and_is_tuned_on_folds_that_it_encodes_itself(container, last):
    model = TunedThresholds(make_pipeline(TfidfVectorizer(), last), random_state=0)
    model.fit(container(TEXTS), WEAK)
    with pytest.raises(ValueError, match="Pass its column of texts"):
        model.predict(pd.DataFrame({"text": TEXTS[:1]}))
    pipeline = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LogisticRegression()))
    scores = cross_val_predict(pipeline, TEXTS, WEAK, cv=WeakLabelKFold(), method="predict_proba")
    best = max(lee_liu(WEAK, scores >= cut) for cut in np.unique(scores))
    assert lee_liu(WEAK, scores > model.thresholds_) == pytest.approx(best)
    expected = pipeline.fit(TEXTS, WEAK).predict_proba(TEXTS[:9]) > model.thresholds_
    np.testing.assert_array_equal(model.predict(container(TEXTS[:9])).toarray(), expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "base", [make_pipeline(TableEncoder(), MLkNN()), PropensityClassifier(GaussianNB())]
)
def test_an_estimator_that_encodes_takes_a_table(frame, base):
    table = frame({"kind": np.where(X[:, 0] > 0, "high", "low"), "size": X[:, 1]})
    model = TunedThresholds(base, n_splits=2, random_state=0).fit(table, WEAK)
    assert f1_score(Y, model.predict(table), average="micro") > 0.7
    with pytest.raises(ValueError, match="columns used in fit"):
        model.predict(table[["size", "kind"]])


def test_a_host_classifier_that_cannot_pass_texts_on_says_so():
    base = BinaryRelevance(make_pipeline(TfidfVectorizer(), LogisticRegression()))
    with pytest.raises(ValueError, match="put an encoder in front"):
        TunedThresholds(base).fit(TEXTS, WEAK)


def test_the_rows_of_a_group_are_held_out_together():
    rows = np.repeat(np.arange(len(X)), 4)
    copies, y = X[rows], WEAK[rows]
    base = OneVsRestClassifier(KNeighborsClassifier(40, weights="distance"))
    folds = list(WeakLabelKFold().split(copies, y, rows))
    scores = cross_val_predict(base, copies, y, cv=folds, method="predict_proba")
    best = max(lee_liu(y, scores >= cut) for cut in np.unique(scores))
    model = TunedThresholds(base, random_state=0)
    grouped = model.fit(copies, y, groups=rows).thresholds_
    assert lee_liu(y, scores > grouped) == pytest.approx(best)
    # A copy in another fold gives a row's recorded labels away.
    assert lee_liu(y, scores > model.fit(copies, y).thresholds_) < best - 0.1
    with pytest.raises(ValueError, match="one group"):
        model.fit(X, WEAK, groups=np.zeros(len(X)))


@pytest.mark.parametrize("encoding", [None, "nan"])
@pytest.mark.parametrize("labels", [np.s_[:], np.s_[1:2]])
def test_a_weight_moves_the_threshold_as_copies_of_its_row_do(encoding, labels):
    weights = np.random.default_rng(1).integers(0, 4, len(X)) * np.where(X[:, 1] > 1, 5, 1)
    rows, known = np.repeat(np.arange(len(X)), weights), parse_labels(WEAK, encoding)
    scores, known = X[:, labels], known.of_labels(labels)
    weighted = learned_threshold(scores, known, row_weights=weights)
    assert weighted == learned_threshold(scores[rows], known[rows])
    assert weighted != learned_threshold(scores, known)


def test_weights_reach_the_estimator_and_its_folds_or_are_refused():
    weights = np.where(X[:, 0] > 0, 3.0, 1.0)
    model = TunedThresholds(GaussianNB(), random_state=0).fit(X, WEAK, weights)

    def scores_of(train, test):
        fits = [GaussianNB().fit(X[train], y[train], weights[train]) for y in WEAK.T]
        return np.column_stack([fit.predict_proba(X[test])[:, 1] for fit in fits])

    held_out = np.zeros(Y.shape)
    for train, test in WeakLabelKFold().split(X, WEAK):
        held_out[test] = scores_of(train, test)
    cut = learned_threshold(held_out, parse_labels(WEAK, None), row_weights=weights)
    np.testing.assert_allclose(model.decision_function(X), scores_of(np.s_[:], np.s_[:]) - cut)
    with pytest.raises(ValueError, match="cannot take sample_weight"):
        TunedThresholds(KNeighborsClassifier()).fit(X, WEAK, weights)


@given(st.lists(st.integers(0, 4), max_size=8), st.integers(-4, 20))
def test_a_threshold_takes_the_nearest_count_and_of_two_the_smaller(scores, halves):
    scores, wanted = np.array(scores, dtype=float), halves / 2
    possible = sorted({int((scores > cut).sum()) for cut in range(-1, 5)})
    nearest = min(possible, key=lambda count: abs(count - wanted))
    assert (scores > threshold_for_count(scores, wanted)).sum() == nearest
