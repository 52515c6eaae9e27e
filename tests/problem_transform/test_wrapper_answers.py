"""Answers given to fit stand in the labels, and follow their rows through cross-validation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from skml_weaklabel import MCWD, PropensityClassifier, WeakLabelClassifier
from skml_weaklabel.recovery import (
    ChungRecoverer,
    MCWDRecoverer,
    MLMLRecoverer,
    PropensityRecoverer,
    WELLRecoverer,
)

QUICK = {"estimator": LogisticRegression(solver="liblinear"), "random_state": 0}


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


def test_the_propensity_recoverer_gets_the_answers_and_the_names(weak, answers):
    X, y = weak
    tags = [[name for name, has in zip("abcdef", row, strict=True) if has] for row in y]
    recoverer = PropensityRecoverer(hierarchy={"a": "b"}, **QUICK)
    wrapped = WeakLabelClassifier(recoverer=recoverer).fit(X, tags, answers=answers)
    assert wrapped.recoverer_.missing_rate_interval_ is not None
    np.testing.assert_array_equal(wrapped.labels_, recoverer.fit_recover(X, tags, answers=answers))


@pytest.mark.parametrize(
    "model",
    [MCWD(random_state=0), WeakLabelClassifier(random_state=0), PropensityClassifier(**QUICK)],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.slow
def test_answers_are_sliced_with_the_rows(model, weak, answers):
    X, y = weak
    rows = np.random.default_rng(0).permutation(len(X))
    train, test = rows[:60], rows[60:]
    by_hand = (
        clone(model).fit(X[train], y[train], answers=answers[train]).decision_function(X[test])
    )
    assert not np.allclose(by_hand, clone(model).fit(X[train], y[train]).decision_function(X[test]))

    def is_as_by_hand(fitted, X, y):
        return float(np.allclose(fitted.decision_function(X), by_hand))

    folds = {"cv": [(train, test)], "scoring": is_as_by_hand, "error_score": "raise"}
    for is_routed, form in product([False, True], [np.array, sparse.coo_matrix]):
        with config_context(enable_metadata_routing=is_routed):
            asking = clone(model).set_fit_request(answers=True) if is_routed else model
            assert cross_val_score(asking, X, y, params={"answers": form(answers)}, **folds) == [1]
            search = GridSearchCV(asking, {"random_state": [0]}, refit=False, **folds)
            assert search.fit(X, y, answers=form(answers)).best_score_ == 1
