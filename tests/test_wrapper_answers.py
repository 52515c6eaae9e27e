"""Answers given to fit stand in the labels, and follow their rows through cross-validation."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from skml_weaklabel import MCWD, WeakLabelClassifier
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.recovery import ChungRecoverer, MCWDRecoverer, MLMLRecoverer, WELLRecoverer

CLASSIFIERS = [MCWD(random_state=0), WeakLabelClassifier(random_state=0)]


@pytest.fixture
def answers(complete):
    """True answers about a fifth of the cells, and a no to a recorded label in most columns."""
    truth = complete[1]
    answers = (2 * truth - 1) * (np.random.default_rng(0).random(truth.shape) < 0.2)
    answers[:10] = -1
    return answers


def with_answers(labels, answers):
    return np.where(answers == 0, labels, answers == 1)


@pytest.mark.parametrize("cls", [MCWD, MCWDRecoverer, ChungRecoverer, MLMLRecoverer, WELLRecoverer])
def test_answers_stand_and_no_other_cell_changes(cls, weak, answers):
    before = cls(random_state=0).fit(*weak)
    after = cls(random_state=0).fit(*weak, answers=sparse.coo_matrix(answers))
    assert (after.labels_ != before.labels_).any()
    np.testing.assert_array_equal(after.labels_, with_answers(before.labels_, answers))
    extremes = np.where(answers == 1, before.scores_.max(), before.scores_.min())
    np.testing.assert_array_equal(after.scores_, np.where(answers, extremes, before.scores_))


class Deaf(BaseEstimator):
    def fit_recover(self, X, y):
        return np.asarray(y)


class Listening(BaseEstimator):
    def fit_recover(self, X, y, answers=None):
        self.heard_ = answers
        return np.asarray(y)


@pytest.mark.parametrize("recoverer", [Deaf(), Listening()], ids=str)
def test_answers_reach_the_base_through_any_recoverer(recoverer, weak, answers):
    X, y = weak
    names, original = list("abcdef"), y.copy()
    shuffled = pd.DataFrame(answers, columns=names)[names[::-1]]
    model = WeakLabelClassifier(DecisionTreeClassifier(), recoverer=recoverer)
    model.fit(X, pd.DataFrame(y, columns=names), answers=shuffled)
    np.testing.assert_array_equal(model.predict(X).toarray(), with_answers(y, answers))
    np.testing.assert_array_equal(y, original)
    if isinstance(recoverer, Listening):
        np.testing.assert_array_equal(model.recoverer_.heard_, answers)


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda model: type(model).__name__)
def test_answers_are_sliced_with_the_rows(model, form, is_routed, weak, answers):
    X, y = weak
    folds = KFold(2, shuffle=True, random_state=0)
    by_hand = [
        clone(model).fit(X[train], y[train], answers=answers[train]).score(X[test], y[test])
        for train, test in folds.split(X)
    ]
    params = {"answers": form(answers)}
    with config_context(enable_metadata_routing=is_routed):
        model = clone(model).set_fit_request(answers=True) if is_routed else model
        scores = cross_val_score(model, X, y, cv=folds, params=params, error_score="raise")
        search = GridSearchCV(model, {"random_state": [0]}, cv=folds).fit(X, y, **params)
    assert scores == pytest.approx(by_hand)
    assert search.best_score_ == pytest.approx(np.mean(by_hand))
    labels = to_dense(search.best_estimator_.labels_)
    np.testing.assert_array_equal(labels, with_answers(labels, answers))
