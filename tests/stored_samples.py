"""The pickles of estimators and data sets that each release leaves in ``tests/stored``."""

import io
import lzma
import pickle
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import sklearn
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.dataset import ArffError, ArffLimits, Dataset, load_arff, save_arff
from skml_weaklabel.ensemble import ECC

from .public_estimators import ESTIMATORS, answers, make
from .word_model import WordModel, forget_loaded_model

STORED = Path(__file__).parent / "stored"
PICKLE_ENDING = f"-sklearn-{sklearn.__version__}.pickle.xz"
METHODS = ("predict", "predict_proba", "decision_function")
MEKA = """% Ponds
@relation 'ponds: -C -2'
@attribute site string
@attribute depth integer
@attribute bed {clay,sand,rock}
@attribute seen date yyyy-MM-dd
@attribute animal {0,1}
@attribute newt {-1,0,1}
@data
north,2,rock,2020-03-01,1,0,{2}
'far south',?,clay,?,0,-1
"""
XML = '<labels><label name="animal"><label name="newt"/></label></labels>'


def pickled(thing):
    return lzma.compress(pickle.dumps(thing))


def unpickled(path):
    return pickle.loads(lzma.decompress(path.read_bytes()))


@contextmanager
def word_model():
    """Let ``embed`` name a stand-in, which gives the same vectors in every release."""
    model = WordModel()
    with patch("skml_weaklabel.preprocessing._text_model._load", return_value=model):
        forget_loaded_model()
        try:
            yield model
        finally:
            forget_loaded_model()


def judge_by_words(question):
    """Stored pickles name this function, so it can never move."""
    return 0.9 if str(question.tag).lower() in question.text.split() else 0.2


def small_data():
    return make_multilabel_classification(40, 4, n_classes=4, n_labels=1, random_state=0)


def default_estimators():
    """Return features, and every public estimator with its answers to them."""
    X, y = small_data()
    fitted = [make(cls).fit(X, y) for cls in ESTIMATORS]
    return X, [(estimator, answers(estimator, X)) for estimator in fitted]


def special_cases():
    """Yield a name and a sample for each kind of fitted state that the defaults do not reach."""
    rng = np.random.default_rng(0)
    y = (rng.random((100, 4)) < 0.3).astype(int)
    y[np.arange(100), rng.integers(0, 4, 100)] = 1
    X = y @ rng.normal(size=(4, 6)) + rng.normal(0, 0.5, (100, 6))
    X_with_nan = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    # Word counts, and a year, which is a measurement with no meaningful zero.
    words = rng.poisson(0.02 + 0.5 * y @ np.repeat(np.eye(4), 9, axis=1) * rng.random(36) ** 2)
    X_sparse = sparse.csr_matrix(np.column_stack([words, 2000 + np.round(3 * X[:, 0])]))
    few_empty_rows = y * (np.arange(100) % 20 > 0)[:, None]
    many_empty_rows = y * (rng.random(y.shape) < 0.55)
    y_with_nan = np.where(rng.random(y.shape) < 0.3, np.nan, y)
    constant_labels = np.column_stack([y, np.zeros(100, int), np.ones(100, int)])
    linear, forest = LogisticRegression(), RandomForestClassifier(3)

    cases = {
        "propensity-sparse": (PropensityClassifier(), X_sparse, y),
        "propensity-missing-features": (PropensityClassifier(), X_with_nan, few_empty_rows),
        "propensity-empty-rows": (PropensityClassifier(), X, many_empty_rows),
        "propensity-known-negatives": (PropensityClassifier(label_encoding="nan"), X, y_with_nan),
        "propensity-logistic": (PropensityClassifier(linear), X_with_nan, many_empty_rows),
        "propensity-forest": (PropensityClassifier(forest), X_sparse, constant_labels),
        "mcwd-host-base": (MCWD(BinaryRelevance(linear)), X, few_empty_rows),
        "mcwd-host-chain": (MCWD(ClassifierChain(linear, order=[2, 0, 3, 1])), X, few_empty_rows),
        "mcwd-binary-base": (MCWD(SVC()), X, constant_labels),
        "ecc-constant-labels": (ECC(n_chains=3), X, constant_labels),
    }
    for name, (model, features, labels) in cases.items():
        yield name, sample_of(model, features, labels)

    texts = [" ".join(word for word, has in zip("abcd", row, strict=True) if has) for row in y]
    tags = [list(np.array(list("ABCD"))[row == 1]) for row in many_empty_rows]
    told = ((2 * y - 1) * (np.arange(100) < 10)[:, None])[:70]
    model = PropensityClassifier(hierarchy={"A": ["B", "C"]})
    yield "propensity-text-answers", sample_of(model, texts, tags, answers=told)
    # An array, since a pickled frame may not outlast a change of pandas.
    dated = np.column_stack([texts, (np.datetime64("2024-01-01") + np.arange(100)).astype(str)])
    model = PropensityClassifier(roles={"x0": "text", "x1": "date"})
    yield "propensity-dates", sample_of(model, dated, many_empty_rows)
    chain = ClassifierChain(RidgeClassifier(), [True, True])
    yield "propensity-host-learner", sample_of(PropensityClassifier(chain), X, few_empty_rows)
    yield "mcwd-hierarchy", sample_of(MCWD(hierarchy={0: 1}), X, few_empty_rows, answers=told)
    changed = MCWD({"k": 3}, seeding=False, correlation=False, label_encoding="nan")
    yield "mcwd-changed-default", sample_of(changed, X, y_with_nan)
    guide = {"A": {"aliases": ["B"]}, "C": "c", "D": {"guess": "no"}, "E": "a new tag"}
    with word_model():
        sample = sample_of(PropensityClassifier(guide=guide, embed="words"), texts, tags)
    yield "propensity-guide-meaning", sample
    with_vectors = np.empty((100, 2), dtype=object)
    with_vectors[:, 0], with_vectors[:, 1] = texts, pd.Series(X.round(2).tolist())
    model = PropensityClassifier(
        roles={"x0": "text", "x1": "vector"}, judge=judge_by_words, judge_budget=40
    )
    checked = ((2 * y - 1) * (np.arange(100) < 25)[:, None])[:70]
    yield "propensity-vectors-judge-rows", sample_of(model, with_vectors, tags, answers=checked)
    many_labels = np.eye(130, dtype=int)[rng.integers(130, size=100)]
    many_labels[:, :4] = y
    with patch("skml_weaklabel._labels.size._MOST_DENSE_CELLS", 0):
        sample = sample_of(PropensityClassifier(), X_sparse, many_labels)
    yield "propensity-shortlist", sample


def sample_of(model, X, y, **fit_arguments):
    model.set_params(random_state=0, sparse_output=False).fit(X[:70], y[:70], **fit_arguments)
    expected = {m: getattr(model, m)(X[70:]) for m in METHODS if hasattr(model, m)}
    return {"model": model, "X": X[70:], "expected": expected}


def pickled_datasets():
    """Return data sets with the files that they save, and two objects that users may keep too."""
    return {
        "datasets": {name: (data, saved_files(data)) for name, data in dataset_samples().items()},
        "limits": ArffLimits(xml_depth=7, decompressed_size=2**32),
        "error": ArffError("a cause", 3, "ponds.arff"),
    }


def dataset_samples():
    frame = pd.DataFrame(
        {
            "depth": [1.5, None, 3],
            "site": ["north", None, "far south"],
            "bed": pd.Categorical(["clay", None, "rock"], ["sand", "clay", "rock"]),
            "shaded": pd.Categorical(["no", "yes", "no"], ["yes", "no"]),
            "seen": pd.to_datetime(["2020-03-01 12:00:00.250", None, "1999-12-31 00:00:00.000"]),
            "fenced": [True, False, True],
        }
    )
    return {
        "meka": load_arff(io.StringIO(MEKA)),
        "mulan": load_arff(io.StringIO(MEKA), xml=io.StringIO(XML), sparse=True),
        "frame": Dataset(frame, pd.DataFrame({"frog": [1, 0, 1], "newt": [None, 1, 0]})),
        "arrays": Dataset([[0.5], [1.5]], [[1, 0], [0, 1]]),
    }


def saved_files(data):
    with tempfile.TemporaryDirectory() as folder:
        save_arff(data, Path(folder, "mulan.arff"))
        if not data.hierarchy:
            save_arff(data, Path(folder, "meka.arff"), "meka")
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
