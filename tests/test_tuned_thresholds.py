import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

from skml_weaklabel._core.thresholds import threshold_for_count
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.model_selection import TunedThresholds, WeakLabelKFold, _tuned

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 3))
Y = (X + RNG.normal(scale=0.4, size=X.shape) > [0, 0.5, 1.9]).astype(int)
WEAK = hide_labels(Y, "positives", random_state=0)


def lee_liu(labels, predicted):
    return predicted[labels == 1].mean() ** 2 / predicted.mean()


def f1(labels, predicted):
    return 2 * (labels * predicted).sum() / (labels.sum() + predicted.sum())


@pytest.mark.parametrize("per_label", [False, True])
@pytest.mark.parametrize(("y", "encoding", "measure"), [(WEAK, None, lee_liu), (Y, "nan", f1)])
def test_no_cut_does_better_out_of_fold(y, encoding, measure, per_label, monkeypatch):
    monkeypatch.setattr(_tuned, "draw_seed", lambda seed: seed)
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


@given(st.lists(st.integers(0, 4), max_size=8), st.integers(-4, 20))
def test_a_threshold_takes_the_nearest_count_and_of_two_the_smaller(scores, halves):
    scores, wanted = np.array(scores, dtype=float), halves / 2
    possible = sorted({int((scores > cut).sum()) for cut in range(-1, 5)})
    nearest = min(possible, key=lambda count: abs(count - wanted))
    assert (scores > threshold_for_count(scores, wanted)).sum() == nearest
