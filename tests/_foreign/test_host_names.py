"""Each public class of the host is tested in a base, or the manual says why it cannot work."""

import ast
import importlib
import inspect
import re
import sys
from pathlib import Path
from unittest.mock import Mock

import joblib
import numpy as np
import pytest
import skmultilearn
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import hamming_loss
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from skmultilearn.adapt import MLkNN
from skmultilearn.problem_transform import BinaryRelevance

from skml_weaklabel import MCWD
from skml_weaklabel._foreign.host import IS_FORK

from .test_every_base import MANUAL, data, host_classifiers
from .test_partitions import CLUSTERERS

pytestmark = pytest.mark.host

TREE = DecisionTreeClassifier(random_state=0)
EMBEDDERS = {
    "SKLearnEmbedder": lambda cls: cls(PCA(2)),
    "CLEMS": lambda cls: cls(hamming_loss, params={"n_init": 1, "max_iter": 5}),
}
CRITERIA = ["GiniCriterion", "EntropyCriterion", "CorrelationCriterion"] * IS_FORK
#: Those that ``test_partitions.clusterer`` builds the graph clusterers from.
GRAPH_PARTS = ["LabelCooccurrenceGraphBuilder", "StochasticBlockModel"]
NO_CLASSIFIERS = {
    "MLClassifierBase": "base",
    "ProblemTransformationBase": "base",
    "IterativeStratification": "model_selection",
}


@pytest.fixture(autouse=True)
def no_earlier_stand_in():
    """Another test, or the manual's example, may have imported the package with stand-ins."""
    for name in [name for name in sys.modules if name.startswith("skmultilearn.embedding")]:
        del sys.modules[name]


def public_classes():
    """Read the names from the source, since some packages cannot be imported."""
    return {
        alias.name
        for file in Path(skmultilearn.__file__).parent.glob("*/__init__.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == 1
        for alias in node.names
        if alias.name[0].isupper()
    }


def listed_as_unusable():
    """Return the package of each class in the manual's table, and the reason given."""
    rows = re.findall(r"^\| `(\w+)\.(\w+)` \| (.*) \|$", MANUAL, re.MULTILINE)
    return {name: (package, why) for package, name, why in rows if IS_FORK or package != "missing"}


def test_no_public_class_is_forgotten():
    bases = [name.removeprefix("host ") for name in host_classifiers()]
    tested = {*bases, "EmbeddingClassifier", *EMBEDDERS, *CLUSTERERS, *GRAPH_PARTS, *CRITERIA}
    assert public_classes() == {*tested, *NO_CLASSIFIERS, *listed_as_unusable()}


@pytest.mark.parametrize(("name", "package"), NO_CLASSIFIERS.items())
def test_those_set_aside_cannot_predict(name, package):
    cls = getattr(importlib.import_module(f"skmultilearn.{package}"), name)
    assert not hasattr(cls, "predict") or "NotImplementedError" in inspect.getsource(cls.predict)


@pytest.mark.parametrize("name", listed_as_unusable())
def test_the_manuals_reason_is_the_true_one(name, monkeypatch):
    package, why = listed_as_unusable()[name]
    monkeypatch.setitem(sys.modules, "sklearn.externals.joblib", joblib)
    X, y = data("plain")
    with pytest.raises((ImportError, ValueError)) as caught:
        cls = getattr(importlib.import_module(f"skmultilearn.{package}"), name)
        cls().fit(X, y).predict(X)
    is_import = caught.type is not ValueError
    culprit = caught.value.name if is_import else caught.traceback[-1].name
    assert f"`{culprit}" in why


@pytest.fixture
def embedding(monkeypatch):
    """The host's package, imported as the manual says."""
    monkeypatch.setitem(sys.modules, "sklearn.externals.joblib", joblib)
    monkeypatch.setitem(sys.modules, "skmultilearn.embedding.openne", Mock())
    return importlib.import_module("skmultilearn.embedding")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("inner", [TREE, BinaryRelevance(TREE), MLkNN(k=3)], ids=type)
@pytest.mark.parametrize("name", EMBEDDERS)
def test_the_embedding_classifier_works_once_it_is_imported(embedding, name, inner, form):
    X, y = data("plain")
    embedder = EMBEDDERS[name](getattr(embedding, name))
    base = embedding.EmbeddingClassifier(embedder, DecisionTreeRegressor(), inner)
    model = MCWD(base, label_encoding="nan", sparse_output=False, random_state=0).fit(form(X), y)
    np.testing.assert_array_equal(model.predict(form(X)), y)
    np.testing.assert_array_equal(model.predict_proba(form(X)) > 0.5, y)
    assert not hasattr(base.regressor, "tree_")


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_a_regressor_for_each_dimension_fails_in_the_host_itself(embedding):
    X, y = data("plain")
    base = embedding.EmbeddingClassifier(
        embedding.SKLearnEmbedder(PCA(2)), DecisionTreeRegressor(), TREE, True
    )
    with pytest.raises(TypeError, match=r"np\.matrix"):
        base.fit(X, y).predict(X)


@pytest.mark.parametrize("name", CRITERIA)
def test_the_forks_tree_works_with_each_criterion(name):
    from skmultilearn import tree

    X, y = data("plain")
    base = tree.PredictiveClusteringTree(TREE, criterion=getattr(tree, name)())
    np.testing.assert_array_equal(
        MCWD(base, label_encoding="nan").fit(X, y).predict(X).toarray(), y
    )
