"""Weights, groups and other arguments of fit reach the base and the recoverer."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skml_weaklabel import MCWD, WeakLabelClassifier
from skml_weaklabel.adapt import PropensityClassifier
from skml_weaklabel.ensemble import ECC
from skml_weaklabel.recovery import PropensityRecoverer

ROWS = np.arange(24)
X = np.column_stack([ROWS, ROWS % 2]).astype(float)
Y = np.column_stack([ROWS % 2, ROWS % 3 == 0]).astype(int)
WEIGHTS, GROUPS = ROWS + 1.0, ROWS // 6


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, note=None):
        self.rows_, self.weights_, self.note_ = X[:, 0], sample_weight, note
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)

    def decision_function(self, X):
        return -np.ones(len(X))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.one_d_labels = True
        return tags


class SpyRecoverer(BaseEstimator):
    def fit(self, X, y, sample_weight=None, groups=None):
        self.weights_, self.groups_ = sample_weight, groups
        return self

    def fit_recover(self, X, y, **arguments):
        self.fit(X, y, **arguments)
        return y


def spies(model):
    if isinstance(model, Spy):
        return [model]
    if isinstance(model, Pipeline):
        return spies(model[-1])
    if isinstance(model, ECC):
        return [spy for chain in model.chains_ for link in chain for spy in spies(link)]
    if hasattr(model, "estimators_"):
        return [spy for member in model.estimators_ for spy in spies(member)]
    return spies(getattr(model, "best_estimator_", None) or model.classifier_)


def assert_weighted(model, is_weighted=True):
    found = spies(model)
    assert len(found) >= 2
    for spy in found:
        np.testing.assert_array_equal(spy.weights_, spy.rows_ + 1 if is_weighted else None)


def asking(**requests):
    with config_context(enable_metadata_routing=True):
        return Spy().set_fit_request(**requests)


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def routing(request):
    with config_context(enable_metadata_routing=request.param):
        yield


@pytest.fixture(params=["MCWD", "ECC"])
def wrap(request):
    if request.param == "ECC":
        return lambda base: ECC(base, n_chains=2, random_state=0)
    return lambda base: MCWD(base, label_encoding="nan")


NESTINGS = {
    "plain": lambda spy: spy,
    "pipeline": lambda spy: Pipeline([("skip", "passthrough"), ("spy", spy)]),
    "search": lambda spy: GridSearchCV(spy, {}, cv=2, scoring="accuracy"),
    "search by score": lambda spy: GridSearchCV(Pipeline([("spy", spy)]), {}, cv=2),
    "one vs rest": OneVsRestClassifier,
}


@pytest.mark.filterwarnings("ignore:The scoring")
@pytest.mark.parametrize("nesting", NESTINGS)
@pytest.mark.parametrize("wish", [None, True, False])
def test_arguments_follow_their_rows_unless_declined(routing, wrap, nesting, wish):
    base = NESTINGS[nesting](asking(sample_weight=wish))
    model = wrap(base).fit(X, Y, sample_weight=WEIGHTS, note="hello")
    assert_weighted(model, wish is not False)
    assert {spy.note_ for spy in spies(model)} == {"hello"}


@pytest.mark.parametrize("name", ["sample_weight", "alias"])
def test_a_request_on_the_base_is_enough_for_an_outer_router(wrap, name):
    model = wrap(asking(sample_weight=True if name == "sample_weight" else name))
    with config_context(enable_metadata_routing=True):
        model.set_score_request(sample_weight=False)
        result = cross_validate(model, X, Y, cv=2, params={name: WEIGHTS}, return_estimator=True)
    for fitted in result["estimator"]:
        assert_weighted(fitted)


def test_a_request_on_the_wrapper_is_enough_too(wrap):
    with config_context(enable_metadata_routing=True):
        model = wrap(Spy()).set_fit_request(sample_weight=True)
        assert_weighted(Pipeline([("model", model)]).fit(X, Y, sample_weight=WEIGHTS))


def test_groups_reach_a_search(routing, wrap):
    model = wrap(GridSearchCV(Spy(), {}, cv=GroupKFold(2)))
    assert len(spies(model.fit(X, Y, groups=GROUPS))) >= 2
    with pytest.raises(ValueError, match="groups"):
        model.fit(X, Y)


def test_an_argument_may_name_its_step(wrap):
    model = wrap(Pipeline([("scale", StandardScaler()), ("spy", Spy())])).fit(X, Y, spy__note=3)
    assert {spy.note_ for spy in spies(model)} == {3}


def test_an_argument_that_nothing_takes_is_an_error(routing, wrap):
    with pytest.raises(ValueError, match="Spy cannot take nose"):
        wrap(Spy()).fit(X, Y, nose=1)


def test_the_recoverer_gets_what_it_takes(routing):
    model = WeakLabelClassifier(Spy(), recoverer=SpyRecoverer())
    model.fit(X, Y, sample_weight=WEIGHTS, groups=GROUPS)
    assert_weighted(model)
    np.testing.assert_array_equal(model.recoverer_.weights_, WEIGHTS)
    np.testing.assert_array_equal(model.recoverer_.groups_, GROUPS)
    with pytest.warns(UserWarning, match="Only the recovery is weighted"):
        model.set_params(classifier=None).fit(X, Y, sample_weight=WEIGHTS)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["classifier", "recoverer"])
def test_routing_reaches_the_propensity_estimators(kind):
    cls = PropensityClassifier if kind == "classifier" else PropensityRecoverer
    told = (2 * Y - 1) * (np.arange(len(Y)) % 5 == 0)[:, None]
    given = {"sample_weight": WEIGHTS, "groups": GROUPS, "answers": told}
    model = cls(Ridge(), random_state=0)
    with config_context(enable_metadata_routing=True):
        routed = clone(model).set_fit_request(**dict.fromkeys(given, True))
        if kind == "recoverer":
            routed = WeakLabelClassifier(Spy(), recoverer=routed)
        routed.set_score_request(sample_weight=False)
        options = {"params": given, "return_estimator": True, "error_score": "raise"}
        first = cross_validate(routed, X, Y, cv=KFold(2), **options)["estimator"][0]
    rows = next(KFold(2).split(X))[0]

    def results(fitted):
        return fitted.predict_proba(X).toarray() if kind == "classifier" else fitted.scores_

    def by_hand(left_out=None):
        kept = {name: value[rows] for name, value in given.items() if name != left_out}
        return results(model.fit(X[rows], Y[rows], **kept))

    np.testing.assert_array_equal(results(first), by_hand())
    assert not any(np.array_equal(results(first), by_hand(name)) for name in given)
