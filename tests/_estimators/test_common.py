"""Our own contract, on every public estimator."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from skmultilearn.base import MLClassifierBase

from skml_weaklabel.metrics import f1_score, lee_liu_score

from ..public_estimators import CLASSIFIERS, ESTIMATORS, RECOVERERS, WEAK, answers, make

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
every_estimator = pytest.mark.parametrize("cls", ESTIMATORS)


def test_discovery_finds_each_kind():
    assert {"MCWD", "MLkNN", "MCWDRecoverer"} <= {cls.__name__ for cls in ESTIMATORS}
    assert len(ESTIMATORS) == len(RECOVERERS) + len(CLASSIFIERS)


@every_estimator
def test_signature(cls):
    parameters = inspect.signature(cls).parameters
    assert all(p.kind is p.KEYWORD_ONLY for p in list(parameters.values())[1:])
    assert "label_encoding" in parameters


@every_estimator
@pytest.mark.parametrize("zero_below", [0, 6], ids=["full", "mostly zero"])
def test_containers_and_threads_change_nothing(cls, weak, zero_below):
    X, y = weak
    X = np.where(zero_below < X, X, 0)
    expected = answers(make(cls, n_jobs=1).fit(X, y), X)
    containers = [sparse.csr_array, sparse.coo_matrix, pd.DataFrame, lambda a: a.view(np.matrix)]
    for container in [*containers, np.ndarray.tolist]:
        fitted = make(cls, n_jobs=2).fit(container(X), container(y))
        np.testing.assert_allclose(answers(fitted, container(X)), expected, atol=1e-9)


@every_estimator
def test_inputs_are_neither_changed_nor_kept(cls, weak):
    X, y = weak
    original = X.copy()
    X.flags.writeable = y.flags.writeable = False
    fitted = make(cls).fit(X, y)
    before = answers(fitted, X).copy()
    X.flags.writeable = y.flags.writeable = True
    X[:], y[:] = 0, 0
    np.testing.assert_array_equal(answers(fitted, original), before)


@pytest.mark.parametrize("cls", WEAK)
def test_encodings_of_the_same_knowledge_agree(cls, complete):
    X, y = complete
    hidden = np.random.default_rng(0).random(y.shape) < 0.4
    hidden[:5] = True
    forms = {
        "nan": np.where(hidden, np.nan, y),
        "signed": np.where(hidden, 0, 2 * y - 1),
        "sentinel": np.where(hidden, -1, y),
    }
    first, *others = (answers(make(cls, label_encoding=e).fit(X, forms[e]), X) for e in forms)
    np.testing.assert_array_equal(others, [first, first])
    with pytest.raises(ValueError, match="label_encoding='nan'"):
        make(cls).fit(X, forms["nan"])
    with pytest.raises(ValueError, match="no known positive"):
        make(cls).fit(X, 0 * y)


@pytest.mark.parametrize("cls", RECOVERERS)
@pytest.mark.parametrize("encoding", ["nan", "positive_only"])
def test_recoverers_keep_known_cells_and_rank_the_others(cls, encoding):
    rng = np.random.default_rng(0)
    y = np.eye(4, dtype=int)[rng.integers(0, 4, 200)]
    X, hidden = 4 * y + rng.normal(size=y.shape), rng.random(y.shape) < 0.4
    recoverer = make(cls, label_encoding=encoding)
    labels = recoverer.fit_recover(X, np.where(hidden, np.nan, y))
    known = ~hidden if encoding == "nan" else ~hidden & (y == 1)
    assert labels is recoverer.labels_ and set(labels.flat) == {0, 1}
    np.testing.assert_array_equal(labels[known], y[known])
    assert recoverer.scores_[hidden & (y == 1)].mean() > recoverer.scores_[hidden & (y == 0)].mean()
    assert f1_score(y, labels) > f1_score(y, y * ~hidden)


@pytest.mark.host
@pytest.mark.parametrize("cls", CLASSIFIERS)
def test_classifiers_keep_the_hosts_contract(cls, weak):
    X, y = weak
    model = make(cls)
    assert isinstance(model, MLClassifierBase) and is_classifier(model)
    assert sorted(model.copyable_attrs) == sorted(inspect.signature(cls).parameters)
    with pytest.raises(NotFittedError):
        model.predict(X)
    assert model.fit(X, y) is model and model._label_count == 6
    predicted = model.predict(X)
    assert sparse.isspmatrix(predicted)
    np.testing.assert_array_equal(predicted.todense(), model.decision_function(X) > 0)
    if hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(X)
        assert sparse.isspmatrix(probabilities) and probabilities.shape == y.shape
        assert 0 <= probabilities.min() < probabilities.max() <= 1
    assert type(model.set_params(sparse_output=False).predict(X)) is np.ndarray
    with pytest.raises(ValueError, match=r"X has 3 features.*columns used in fit"):
        model.predict(X[:, :3])


@pytest.mark.parametrize("cls", CLASSIFIERS)
def test_score_needs_negatives_for_f1(cls, weak):
    X, y = weak
    model = make(cls).fit(X, y)
    measure = lee_liu_score if cls in WEAK else f1_score
    assert model.score(X, y) == measure(y, model.predict(X))
    partly = np.where(np.eye(*y.shape), np.nan, y)
    assert model.set_params(label_encoding="nan").score(X, partly) == f1_score(
        partly, model.predict(X)
    )


AWKWARD = {
    "fewer rows than k": lambda X, y: (X[:3], np.eye(3, dtype=int)),
    "one row": lambda X, y: (X[:1], np.array([[1, 0, 1]])),
    "duplicate rows": lambda X, y: (X[np.arange(90) % 3], y),
    "all-zero rows": lambda X, y: (X * (np.arange(90) % 2)[:, None], y),
    "constant features": lambda X, y: (0 * X, y),
    "rows with no label": lambda X, y: (X, y * (np.arange(90) % 3 == 0)[:, None]),
    "a single label": lambda X, y: (X, y[:, :1]),
    "a single positive": lambda X, y: (X, np.pad([[1]], [(0, 89), (0, 2)])),
    "constant labels": lambda X, y: (X, np.column_stack([y, np.zeros(90), np.ones(90)])),
    "only positives": lambda X, y: (X, np.ones_like(y)),
    "missing values": lambda X, y: (np.where((X > 8) | (np.arange(12) == 0), np.nan, X), y),
}


@every_estimator
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_works(cls, case, weak):
    X, y = AWKWARD[case](*weak)
    result = answers(make(cls).fit(X, y), X)
    assert result.shape == y.shape and np.isfinite(result).all()


@every_estimator
def test_bad_data_is_refused(cls, weak):
    X, y = weak
    for features, labels, message in [
        (X[:-1], y, "89 rows but y has 90"),
        (X[:0], y[:0], "no rows"),
        (np.where(np.eye(90, 12, 2), np.inf, X), y, "infinite value at row 0, column 2"),
        (X, 3 * y, "holds 3 at row"),
    ]:
        with pytest.raises(ValueError, match=message):
            make(cls).fit(features, labels)


@every_estimator
def test_every_parameter_is_checked(cls, weak):
    for name in cls().get_params(deep=False):
        with pytest.raises(ValueError, match=f"{name} must be"):
            cls(**{name: -7.5}).fit(*weak)
