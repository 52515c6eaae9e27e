"""The fitted estimators that each release leaves in ``tests/stored``."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import SVC
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.ensemble import ECC

from .public_estimators import ESTIMATORS, answers, make

STORED = Path(__file__).parent / "stored"
METHODS = ("predict", "predict_proba", "decision_function")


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
    many_labels = np.eye(130, dtype=int)[rng.integers(130, size=100)]
    many_labels[:, :4] = y
    with patch("skml_weaklabel._labels.size._MOST_DENSE_CELLS", 0):
        sample = sample_of(PropensityClassifier(), X_sparse, many_labels)
    yield "propensity-shortlist", sample


def sample_of(model, X, y, **fit_arguments):
    model.set_params(random_state=0, sparse_output=False).fit(X[:70], y[:70], **fit_arguments)
    expected = {m: getattr(model, m)(X[70:]) for m in METHODS if hasattr(model, m)}
    return {"model": model, "X": X[70:], "expected": expected}
