"""Every classifier of scikit-learn and of the host, as the base of MCWD.

The ``test-bases`` extra adds LightGBM, XGBoost and the graph libraries. Without it they skip.
"""

import importlib
import inspect
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from skmultilearn.cluster import FixedLabelSpaceClusterer
from skmultilearn.problem_transform import BinaryRelevance, LabelPowerset

from skml_weaklabel import MCWD
from skml_weaklabel._foreign.host import IS_FORK

pytestmark = pytest.mark.filterwarnings("ignore")


def host_classifiers():
    # test_host_names.py accounts for the other packages.
    packages = ["adapt", "ensemble", "problem_transform", *["tree"] * IS_FORK]
    return {
        f"host {name}": member
        for package in packages
        for name, member in vars(importlib.import_module(f"skmultilearn.{package}")).items()
        if inspect.isclass(member)
        and issubclass(member, ClassifierMixin)
        and member.__module__.startswith("skmultilearn")
    }


CLASSES = dict(all_estimators("classifier")) | host_classifiers()
WAYS = ["plain", "pipeline", "search", "weights", "constant", "sparse", "polars"]
QUICK = ["CalibratedClassifierCV", "host ClassifierChain", "host MLkNN", "host MLARAM"]
MANUAL = (Path(__file__).parents[2] / "docs" / "scikit-multilearn.md").read_text("utf-8")

TREE = DecisionTreeClassifier(random_state=0)
#: Values for whichever of these parameters a class has: what it requires, and what makes it quick.
SETTINGS = {
    "estimator": TREE,
    "base_estimator": TREE,
    "classifier": TREE,
    "base_classifier": TREE,
    "estimators": [("tree", TREE)],
    "clusterer": FixedLabelSpaceClusterer([[0, 2], [1, 3]]),
    "order": [2, 0, 3, 1],
    "model_count": 3,
    "n_estimators": 3,
    "cv": 2,
    "k": 3,
    "n_neighbors": 3,
}
OWN_SETTINGS = {
    "BernoulliNB": {"binarize": 0.5},
    "CategoricalNB": {"min_categories": 2},
    "GaussianProcessClassifier": {"optimizer": None},
    "GradientBoostingClassifier": {"learning_rate": 1.0},
    "HistGradientBoostingClassifier": {"max_iter": 2, "min_samples_leaf": 2, "learning_rate": 1.0},
    "LogisticRegressionCV": {"Cs": [10.0]},
    "MLPClassifier": {"solver": "lbfgs", "hidden_layer_sizes": (16,), "max_iter": 40},
    "OutputCodeClassifier": {"code_size": 6},
    "QuadraticDiscriminantAnalysis": {"reg_param": 0.1},
    "RadiusNeighborsClassifier": {"radius": 0.5},
    "RandomForestClassifier": {"bootstrap": False},
    "TunedThresholdClassifierCV": {"thresholds": 3, "estimator": LogisticRegression()},
    "host LabelSpacePartitioningClassifier": {"classifier": LabelPowerset(TREE)},
    "host MajorityVotingClassifier": {"classifier": LabelPowerset(TREE)},
    "host StructuredGridSearchCV": {"estimator": BinaryRelevance(TREE)},
}


def build(name):
    parameters = inspect.signature(CLASSES[name]).parameters
    settings = {key: value for key, value in SETTINGS.items() if key in parameters}
    if "estimator" in settings:
        settings.pop("base_estimator", None)
    if "Chain" in name:
        settings.pop("cv", None)
    if "param_grid" in parameters:
        settings["param_grid"] = {"classifier": [TREE]}
    return CLASSES[name](**settings | OWN_SETTINGS.get(name, {}))


def data(way):
    """Return six label sets, eight times each. No two labels are alike, and X tells them all."""
    sets = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 1, 1]]
    y = np.tile(sets, (8, 1))
    X = np.hstack([y, 1 - y]).astype(float)
    if way == "constant":
        y[:, 1], y[:, 2] = 0, 1
    return X, y


def fit(name, way):
    X, y = data(way)
    if "Discriminant" in name or "Centroid" in name:
        X += np.random.default_rng(0).normal(0, 0.02, X.shape)
    base, arguments, given = build(name), {}, y
    if way == "pipeline":
        base = make_pipeline(MaxAbsScaler(), base)
    elif way == "search":
        base = GridSearchCV(base, {}, cv=KFold(2), scoring="f1_micro", error_score="raise")
    elif way == "weights":
        # Most rows lie, so a base that lost the weights would learn the opposite.
        lies = np.arange(len(y)) // 6 % 4 > 0
        X, y, lies = np.vstack([X, X]), np.vstack([y, y]), np.hstack([lies, lies])
        given = np.where(lies[:, None], 1 - y, y)
        arguments = {"sample_weight": np.where(lies, 1e-4, 2)}
    elif way == "sparse":
        X = sparse.csr_array(X)
    elif way == "polars":
        X = pl.DataFrame(X)
    model = MCWD(base, label_encoding="nan", random_state=0).fit(X, given, **arguments)
    return model, X[:6], y[:6]


def listed_as_refused():
    rows = re.findall(r"^\| `(\w+)` \| (Both|The original|The fork) \|", MANUAL, re.MULTILINE)
    here = ("Both", "The fork" if IS_FORK else "The original")
    return {f"host {name}" for name, where in rows if where in here}


def case(name):
    marks = [pytest.mark.host] * name.startswith("host") + [pytest.mark.slow] * (name not in QUICK)
    return pytest.param(name, marks=marks)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [case(name) for name in CLASSES])
def test_a_base_learns_every_label_or_is_refused_by_name(name, way):
    short_name = name.removeprefix("host ")
    if name in listed_as_refused():
        # Weights may be refused first.
        with pytest.raises(ValueError, match=rf"{short_name} .*[Uu]se "):
            fit(name, way)
        return
    try:
        model, X, y = fit(name, way)
    except ValueError as error:
        if way != "weights" or "cannot take sample_weight" not in str(error):
            raise
        assert "sample_weight" not in inspect.signature(CLASSES[name].fit).parameters
        assert re.sub("[ab]Classifier", "", short_name) in str(error)
        return
    predicted = model.predict(X).toarray()
    if name == "DummyClassifier":
        # It ignores X, so it can be right only about constant labels.
        assert (predicted == predicted[0]).all()
        assert way != "constant" or predicted[0, 1:3].tolist() == [0, 1]
        return
    np.testing.assert_array_equal(predicted, y)
    scores = [model.decision_function(X)]
    if hasattr(model, "predict_proba"):
        scores.append(model.predict_proba(X).toarray())
    for score in scores:
        lowest_positive = np.where(y == 1, score, np.inf).min(axis=0)
        assert (lowest_positive > np.where(y == 0, score, -np.inf).max(axis=0)).all()


@pytest.mark.host
def test_the_manual_lists_only_classifiers_that_exist():
    assert {"host MLTSVM"} <= listed_as_refused() <= set(CLASSES)
