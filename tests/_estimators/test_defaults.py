"""Parameters of an inner estimator that was left at its default."""

import pickle
from itertools import permutations

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skml_weaklabel import MCWD, PropensityClassifier, WeakLabelClassifier
from skml_weaklabel._foreign.cloning import seeded_clone
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.ensemble import ECC
from skml_weaklabel.model_selection import TunedThresholds, WeakLabelKFold
from skml_weaklabel.preprocessing import Clipper
from skml_weaklabel.recovery import MCWDRecoverer

WEAKER = LogisticRegression(C=0.01, max_iter=1000)
PIPELINE = make_pipeline(Clipper(), SimpleImputer(), StandardScaler(), WEAKER)


@pytest.mark.parametrize(
    ("name", "value", "spelled_out"),
    [
        ("classifier__k", 3, MCWD(MLkNN(3))),
        ("classifier__k", 3, WeakLabelClassifier(MLkNN(3))),
        ("recoverer__k", 3, WeakLabelClassifier(recoverer=MCWDRecoverer(3))),
        pytest.param("classifier__C", 0.01, ECC(WEAKER), marks=pytest.mark.slow),
        pytest.param(
            "estimator__logisticregression__C",
            0.01,
            TunedThresholds(PIPELINE),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_changed_default_equals_the_estimator_spelled_out(weak, name, value, spelled_out):
    def scores(model):
        return model.set_params(random_state=0).fit(*weak).decision_function(weak[0])

    cls = type(spelled_out)
    assert cls().get_params()[name] != value
    model = pickle.loads(pickle.dumps(clone(cls().set_params(**{name: value}))))
    assert model.get_params()[name] == value
    np.testing.assert_array_equal(scores(model), scores(spelled_out))
    assert not np.array_equal(scores(model), scores(cls()))


@pytest.mark.parametrize(("cls", "prefix"), [(MCWD, ""), (WeakLabelClassifier, "recoverer__")])
def test_the_base_inherits_the_search_in_any_order(weak, cls, prefix):
    settings = [("classifier__k", 3), (f"{prefix}metric", "cosine"), (f"{prefix}n_jobs", 2)]
    for order in permutations([*settings, ("classifier__n_jobs", 1)]):
        model = cls()
        for name, value in order:
            model = clone(model.set_params(**{name: value}))
        assert model.get_params()["classifier__metric"] == "cosine"
        assert model.get_params()["classifier__n_jobs"] == 1
    base = model.fit(*weak).classifier_
    assert (base.k, base.metric, base.n_jobs, model.recoverer_.n_jobs) == (3, "cosine", 1, 2)


def test_restating_all_parameters_pins_nothing():
    model = MCWD().set_params(**MCWD({"k": 3}).get_params()).set_params(metric="cosine")
    assert model.classifier == {"k": 3}
    assert model.get_params()["classifier__metric"] == "cosine"


def test_the_bases_index_is_set_apart_from_the_recoverys():
    model = MCWD(neighbors=NearestNeighbors(p=2)).set_params(classifier__neighbors__p=1)
    found = model.get_params()
    assert (found["classifier__neighbors__p"], found["neighbors__p"]) == (1, 2)


def test_a_seed_from_outside_goes_to_the_wrapper_alone():
    model = seeded_clone(WeakLabelClassifier(ECC()), 5)
    assert (model.random_state, model.recoverer, model.classifier.classifier) == (5, None, None)


@pytest.mark.slow
def test_a_search_tunes_the_default_base(weak):
    def scores(model):
        search = GridSearchCV(model, {"classifier__k": [2, 9]}, cv=WeakLabelKFold(3))
        return search.fit(*weak).cv_results_["mean_test_score"].tolist()

    found = scores(MCWD(metric="cosine", random_state=0))
    assert found == scores(MCWD(MLkNN(metric="cosine"), metric="cosine", random_state=0))
    assert found[0] != found[1]


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        (MCWD(), "classifier__depth", "Invalid parameter 'depth' for estimator MLkNN"),
        (MCWD(), "base__k", "Invalid parameter 'base'"),
        (PropensityClassifier(), "estimator__C", "Pass an estimator as estimator first"),
        (MCWDRecoverer(), "neighbors__p", "Pass an estimator as neighbors first"),
    ],
)
def test_a_parameter_that_nothing_has_is_refused(model, name, message):
    before = model.get_params()
    with pytest.raises(ValueError, match=message):
        model.set_params(**{name: 1})
    assert model.get_params() == before
