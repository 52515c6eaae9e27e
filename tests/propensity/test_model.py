"""The model gives what its faces give, takes answers without a new fit, and can be stored."""

import pickle
from copy import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from skml_weaklabel import PropensityClassifier, Review, WeakLabelClassifier
from skml_weaklabel._core import parallel
from skml_weaklabel._estimators.propensity import estimator_of
from skml_weaklabel._labels.answer_matrix import as_matrix, parse_answers
from skml_weaklabel._labels.reading import read_labels
from skml_weaklabel.propensity import Model, ModelSettings
from skml_weaklabel.recovery import PropensityRecoverer

RNG = np.random.default_rng(0)
TRUTH = RNG.random((120, 4)) < 0.4
NAMES = ["frog", "newt", "pond", "toad"]
TABLE = pd.DataFrame(
    {
        "text": [f"saw {' and '.join(np.array(NAMES)[row])} n{RNG.integers(9)}" for row in TRUTH],
        "depth": TRUTH[:, 2] + RNG.normal(0, 0.5, 120),
    }
)
Y = pd.DataFrame(TRUTH & (RNG.random(TRUTH.shape) < 0.6), columns=NAMES)
HIERARCHY = {"newt": "pond"}
FIRST, LATER = (np.where(TRUTH, 1, -1) * (RNG.random(TRUTH.shape) < 0.1) for _ in range(2))
# The later round overturns some answers of the first.
LATER[:10] = -FIRST[:10]
BOTH = np.where(LATER, LATER, FIRST)


def fit(X=TABLE, answers=FIRST, **settings):
    labels = read_labels(Y, None, hierarchy=HIERARCHY)
    return Model(ModelSettings(random_state=0, **settings)).fit(X, labels, answers=answers)


@pytest.fixture(scope="module")
def fitted():
    return fit()


@pytest.fixture
def updated(fitted):
    fitted.predict(TABLE)
    return copy(fitted).update(LATER)


def test_a_fit_gives_what_its_faces_give():
    settings, model = {"hierarchy": HIERARCHY, "random_state": 0}, fit(answers=BOTH)
    classifier = PropensityClassifier(sparse_output=False, **settings).fit(TABLE, Y, answers=BOTH)
    recoverer = PropensityRecoverer(**settings).fit(TABLE, Y, answers=BOTH)
    prediction = model.predict(TABLE)
    assert_array_equal(prediction.probabilities, classifier.predict_proba(TABLE))
    assert_array_equal(prediction.labels, classifier.predict(TABLE))
    assert_array_equal(prediction.top(2)[0], classifier.predict_top_k(TABLE, 2)[0])
    assert_array_equal(estimator_of(PropensityRecoverer, model).scores_, recoverer.scores_)


def test_an_update_of_a_copy_leaves_the_original(fitted, updated):
    assert_array_equal(as_matrix(fitted.posterior.answers).toarray(), FIRST)
    assert_array_equal(as_matrix(updated.posterior.answers).toarray(), BOTH)
    assert (fitted.predict(TABLE).probabilities != updated.predict(TABLE).probabilities).any()


def test_an_update_trains_no_learner(monkeypatch):
    model = fit(estimator=Ridge())
    rate = model.posterior.missing_rate
    monkeypatch.setattr(Ridge, "fit", None)
    model.update(np.where(TRUTH, 1, -1) * (np.arange(120) < 60)[:, None]).predict(TABLE)
    assert model.posterior.missing_rate != rate


def test_a_stored_model_predicts_and_takes_answers_as_before(fitted, updated):
    loaded = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(loaded.predict(TABLE).probabilities, fitted.predict(TABLE).probabilities)
    loaded.update(parse_answers(LATER, Y.shape))
    assert_array_equal(loaded.predict(TABLE).probabilities, updated.predict(TABLE).probabilities)
    assert loaded.posterior.interval == updated.posterior.interval


def test_a_stored_review_goes_on_where_it_stopped():
    names = [f"R{row}" for row in range(120)]
    review = Review(TABLE, Y, hierarchy=HIERARCHY, row_names=names, threshold=0.6, random_state=0)
    review.tell(review.ask(20).assign(answer=[True, False, None, False] * 5))
    stored = pickle.dumps(review)
    loaded = pickle.loads(stored)
    for each in (review, loaded):
        each.tell(each.ask(10).assign(answer=True))
    pd.testing.assert_frame_equal(loaded.ask(30), review.ask(30))
    assert_array_equal(loaded.labels_, review.labels_)
    assert loaded.summary() == review.summary()
    assert set(loaded.answers_.to_frame()["chosen"]) == {"sampled", "asked"}
    assert b"skml_weaklabel.propensity" not in stored and b"skml_weaklabel._" not in stored


def test_a_state_from_a_later_release_is_refused(fitted):
    state = fitted.__getstate__() | {"state version": 99}
    with pytest.raises(ValueError, match="format 99 from a later release"):
        Model(ModelSettings()).__setstate__(state)


def test_new_rows_need_a_learner_and_the_columns_of_the_fit():
    with pytest.raises(ValueError, match="has 3 features, but the model was fitted on 4"):
        fit(TRUTH * 1.0, estimator=Ridge()).predict(np.zeros((2, 3)))
    scored = Model(ModelSettings()).fit(None, read_labels(Y, None), probabilities=TRUTH / 2)
    with pytest.raises(ValueError, match="cannot score new rows"):
        scored.predict(TABLE)


def test_a_classifier_heeds_thresholds_that_are_set_after_the_fit(fitted):
    classifier = estimator_of(PropensityClassifier, fitted)
    assert classifier.predict(TABLE).nnz
    classifier.thresholds_ = np.ones(4)
    assert not classifier.predict(TABLE).nnz


def test_a_learner_that_cannot_be_pickled_is_fitted_without_the_cache():
    learner = make_pipeline(FunctionTransformer(lambda X: X), Ridge())
    recoverer, X = PropensityRecoverer(learner, random_state=0), TRUTH + TABLE[["depth"]].to_numpy()
    alone = recoverer.fit(X, Y).scores_
    assert_array_equal(recoverer.fit(X, Y, cache={}).scores_, alone)
    assert_array_equal(WeakLabelClassifier(recoverer=recoverer).fit(X, Y).scores_, alone)


def test_by_default_a_fit_takes_as_many_threads_as_blas_may(weak, monkeypatch):
    taken, parallel_of = [], parallel.Parallel
    monkeypatch.setattr(
        parallel, "Parallel", lambda n, **options: taken.append(n) or parallel_of(n, **options)
    )
    alone = PropensityClassifier(random_state=0).fit(*weak)
    assert not taken
    with threadpool_limits(2):
        shared = PropensityClassifier(random_state=0).fit(*weak)
    assert set(taken) == {2}
    np.testing.assert_array_equal(*(own.decision_function(weak[0]) for own in (alone, shared)))
