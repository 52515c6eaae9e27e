"""The contract with scikit-multilearn and scikit-learn code."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import skmultilearn.problem_transform as host
from scipy import sparse
from sklearn import multioutput
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from skmultilearn.cluster import FixedLabelSpaceClusterer
from skmultilearn.ensemble import LabelSpacePartitioningClassifier, RakelD, RakelO
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

from skml_weaklabel import MCWD, register
from skml_weaklabel.metrics import f1_score

pytestmark = [
    pytest.mark.slow,
    pytest.mark.host,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:.*only hard predictions"),
]

LOGISTIC = LogisticRegression()
HALVES = FixedLabelSpaceClusterer([[0, 2, 4], [1, 3, 5]])
BASES = {
    "br": BinaryRelevance(LOGISTIC),
    "br svc": BinaryRelevance(SVC()),
    "br linear svc": BinaryRelevance(LinearSVC()),
    "br tree": BinaryRelevance(DecisionTreeClassifier()),
    "chain": ClassifierChain(LOGISTIC),
    "ordered chain": ClassifierChain(LOGISTIC, order=[3, 5, 0, 1, 4, 2]),
    "powerset": LabelPowerset(LOGISTIC),
    "rakeld": RakelD(LOGISTIC, labelset_size=3),
    "uneven rakeld": RakelD(LOGISTIC, labelset_size=4),
    "rakelo": RakelO(LOGISTIC, model_count=6, labelset_size=3),
    "partition": LabelSpacePartitioningClassifier(LabelPowerset(LOGISTIC), HALVES),
    "forest": RandomForestClassifier(20),
    "one vs rest": OneVsRestClassifier(LinearSVC()),
    "mlp": MLPClassifier((20,), solver="lbfgs", max_iter=100),
    "sklearn chain": multioutput.ClassifierChain(LOGISTIC, order=[3, 5, 0, 1, 4, 2]),
    "multi-output": multioutput.MultiOutputClassifier(LOGISTIC),
    "pipeline": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "binary pipeline": make_pipeline(StandardScaler(), LOGISTIC),
    "host pipeline": make_pipeline(StandardScaler(), BinaryRelevance(LOGISTIC)),
    "search": GridSearchCV(DecisionTreeClassifier(), {"max_depth": [7, 9]}, cv=2),
    "svc": SVC(),
}
# Their predictions are not the marginals cut at one half.
JOINT = ("powerset", "rakeld", "uneven rakeld", "partition")


@pytest.fixture
def separable():
    rng = np.random.default_rng(0)
    y = (rng.random((120, 6)) < 0.4).astype(int)
    return 3 * y + rng.normal(0, 0.2, y.shape), y


@pytest.mark.parametrize("name", BASES)
@pytest.mark.parametrize("constant", [False, True])
def test_every_base_learns_each_label_in_its_own_column(name, constant, separable):
    X, y = separable
    if constant:
        y[:, 1], y[:, 4] = 0, 1
    model = MCWD(BASES[name], label_encoding="nan", random_state=0).fit(sparse.csr_array(X), y)
    predicted, decisions = model.predict(X), model.decision_function(X)
    assert sparse.isspmatrix(predicted) and type(decisions) is np.ndarray
    predicted = predicted.toarray()
    assert (predicted == y).mean(axis=0).min() > 0.9
    assert ((decisions > 0) == predicted).mean() >= (0.95 if name in JOINT else 1)
    if constant:
        np.testing.assert_array_equal(predicted[:, [1, 4]], y[:, [1, 4]])
    if hasattr(model, "predict_proba"):
        assert ((model.predict_proba(X).toarray() > 0.5) == y).mean(axis=0).min() > 0.9


@pytest.mark.parametrize("name", BASES)
def test_every_base_fits_weak_labels_repeatably(name, weak):
    X, y = weak
    y[:, 1], y[:, 4] = 0, 1
    first, second = (MCWD(BASES[name], random_state=0).fit(X, y) for _ in range(2))
    np.testing.assert_array_equal(first.decision_function(X), second.decision_function(X))
    assert first.predict(X).sum(axis=0).tolist()[0][1::3] == [0, len(X)]


@pytest.mark.parametrize(
    "name", ["br", "chain", "powerset", "forest", "one vs rest", "mlp", "multi-output", "svc"]
)
def test_a_single_label(name, separable):
    X, y = separable
    model = MCWD(BASES[name], label_encoding="nan", random_state=0).fit(X, y[:, 0])
    assert model.decision_function(X).shape == (120, 1)
    assert f1_score(y[:, :1], model.predict(X)) > 0.9


@pytest.mark.parametrize("constant", [False, True])
def test_inside_the_hosts_partitioning(weak, constant):
    X, y = weak
    if constant:
        y[:, 1], y[:, 4] = 0, 1
    inner = MCWD(BinaryRelevance(LOGISTIC), random_state=0)
    outer = LabelSpacePartitioningClassifier(inner, HALVES).fit(X, y)
    for columns in HALVES.clusters:
        alone = clone(inner).fit(X, y[:, columns])
        assert (outer.predict(X)[:, columns] != alone.predict(X)).nnz == 0
        assert abs(outer.predict_proba(X)[:, columns] - alone.predict_proba(X)).max() < 1e-9


def test_probabilities_exist_only_if_the_base_really_has_them(weak):
    for name, available in {
        "br": True,
        "br linear svc": False,
        "rakelo": False,
        "svc": False,
    }.items():
        assert hasattr(MCWD(BASES[name]).fit(*weak), "predict_proba") == available


def test_ranking_by_hard_predictions_warns(weak):
    with pytest.warns(UserWarning, match="only hard predictions"):
        MCWD(BASES["rakelo"]).fit(*weak).decision_function(weak[0])


def test_seeding_rakel_leaves_the_global_generator_alone(weak):
    state = random.getstate()
    MCWD(BASES["rakelo"], random_state=0).fit(*weak)
    assert random.getstate() == state


class Spy(BinaryRelevance):
    def fit(self, X, y):
        self.was_sparse = [sparse.isspmatrix(X), sparse.isspmatrix(y)]
        super().fit(X, y)
        y *= 0


@pytest.mark.parametrize(
    ("require_dense", "was_sparse"),
    [(None, [True, True]), (True, [False, False]), ([True, False], [False, True])],
)
def test_require_dense_says_what_the_base_receives(weak, require_dense, was_sparse):
    model = MCWD(Spy(LOGISTIC), require_dense=require_dense).fit(*weak)
    assert model.classifier_.was_sparse == was_sparse
    assert (model.recovered_labels_ >= weak[1]).all()


def test_the_base_sees_missing_values_and_column_names(weak):
    X, y = weak
    frame = pd.DataFrame(X).add_prefix("f").mask(X > 9)
    by_name = make_column_transformer(("passthrough", ["f0", "f3"]))
    base = make_pipeline(by_name, HistGradientBoostingClassifier(max_iter=2))
    assert MCWD(base).fit(frame, y).predict(frame).shape == y.shape
    with pytest.raises(ValueError, match="NaN"):
        MCWD(LOGISTIC).fit(frame, y)


@pytest.mark.parametrize(
    "name", ["forest", "one vs rest", "sklearn chain", "binary pipeline", "svc"]
)
def test_weights_reach_the_base(name, separable):
    X, y = separable
    liars = np.arange(len(X)) >= 50
    model = MCWD(BASES[name], label_encoding="nan", random_state=0)
    if name == "forest":
        # Older forests draw their rows without regard to weight, and would memorise the liars.
        model = clone(model).set_params(
            classifier__bootstrap=False, classifier__min_weight_fraction_leaf=0.02
        )
    model.fit(X, np.where(liars[:, None], 1 - y, y), sample_weight=np.where(liars, 1e-6, 1))
    assert f1_score(y, model.predict(X)) > 0.9


@pytest.mark.parametrize("base", [None, BASES["br"], BASES["pipeline"]])
def test_a_base_that_takes_no_weights_says_so(base, weak):
    with pytest.raises(ValueError, match="cannot take sample_weight"):
        MCWD(base).fit(*weak, sample_weight=np.arange(90))


@pytest.mark.parametrize("scoring", ["f1_micro", "roc_auc", None])
@pytest.mark.parametrize("n_labels", [2, 6])
def test_cross_validation_in_a_pipeline(scoring, n_labels, separable):
    X, y = separable
    model = make_pipeline(StandardScaler(), MCWD(BASES["br"], label_encoding="nan"))
    assert cross_val_score(model, X, y[:, :n_labels], scoring=scoring, cv=3).min() > 0.95


def test_grid_search_in_worker_processes(weak):
    grid = {"k": [3, 8], "classifier__classifier__C": [0.02, 1.0]}
    search = GridSearchCV(MCWD(BASES["br"], random_state=0), grid, cv=2, n_jobs=2).fit(*weak)
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    assert search.best_estimator_.recoverer_.k == search.best_params_["k"]


def test_register_adds_a_name_once_and_refuses_a_clash(monkeypatch):
    monkeypatch.setattr(host, "__all__", list(host.__all__))
    monkeypatch.setattr(host, "WeakLabelClassifier", object, raising=False)
    monkeypatch.setattr(host, "MCWD", MCWD, raising=False)
    del host.MCWD
    with pytest.raises(RuntimeError, match="WeakLabelClassifier"):
        register()
    assert not hasattr(host, "MCWD")
    del host.WeakLabelClassifier
    register()
    register()
    assert host.MCWD is MCWD and host.__all__.count("MCWD") == 1


def test_unpickling_needs_no_registration(weak):
    model = MCWD(BASES["br"]).fit(*weak)
    script = (
        "import pickle, sys, skmultilearn.problem_transform as host\n"
        "model, X = pickle.load(sys.stdin.buffer)\n"
        "print(model.predict(X).sum(), hasattr(host, 'MCWD'))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((model, weak[0]))
    )
    assert printed.decode().split() == [str(model.predict(weak[0]).sum()), "False"]
