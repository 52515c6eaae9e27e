"""The propensity method where labels are so many that only a shortlist of them is scored."""

import pickle
import tracemalloc

import joblib
import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._labels import size
from skml_weaklabel.recovery import PropensityRecoverer
from skml_weaklabel.workflows import load_model, save_model

from ..benchmarks.synthetic import tagged_words
from ..conftest import tasks_run

pytestmark = pytest.mark.slow

X, Y = tagged_words(400, 300)
X_NEW, Y_NEW, X, Y = X[300:], Y[300:], X[:300], Y[:300]


@pytest.fixture(scope="module", autouse=True)
def low_limit():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(size, "_MOST_DENSE_CELLS", 1000)
        yield


@pytest.fixture(scope="module")
def model(low_limit):
    return PropensityClassifier(random_state=0, n_jobs=1).fit(X, Y)


def assert_same_answers(found, model):
    for method in ("predict_proba", "predict"):
        ours, expected = (getattr(each, method)(X_NEW).toarray() for each in (found, model))
        np.testing.assert_array_equal(ours, expected)


def test_the_shortlist_holds_the_right_labels(model):
    probabilities = model.predict_proba(X_NEW)
    assert probabilities.shape == Y_NEW.shape and probabilities.getnnz(axis=1).max() < 150
    labels, chances = model.predict_top_k(X_NEW, 3)
    assert Y_NEW[np.arange(100), labels[:, 0]].mean() > 0.85
    probabilities = probabilities.toarray()
    np.testing.assert_array_equal(chances, -np.sort(-probabilities)[:, :3])
    np.testing.assert_array_equal(chances, np.take_along_axis(probabilities, labels, axis=1))
    np.testing.assert_array_equal(model.predict(X_NEW).toarray(), probabilities > model.thresholds_)


def test_a_row_gets_the_same_answer_alone_and_in_any_block(model):
    rows = sparse.vstack([X, X, X_NEW, sparse.csr_matrix((1, X.shape[1]))]).tocsr()
    together = model.predict_proba(rows).toarray()
    for row in (0, 650, 700):
        np.testing.assert_allclose(model.predict_proba(rows[row]).toarray()[0], together[row])


def test_recovery_keeps_recorded_labels_and_adds_hidden_ones():
    weak = Y.copy()
    weak.data[::3] = 0
    recoverer = PropensityRecoverer(random_state=0).fit(X, weak)
    labels, scores = recoverer.labels_.toarray(), recoverer.scores_.toarray()
    is_recorded = weak.toarray() > 0
    assert labels[is_recorded].all() and (scores[is_recorded] == 1).all()
    added = Y.toarray()[(labels > 0) & ~is_recorded]
    assert len(added) > 50 and added.mean() > 0.8


def test_memory_does_not_grow_with_rows_times_labels(model):
    n_labels = 200_000
    wide = sparse.csr_matrix((Y.data, Y.indices * 600, Y.indptr), (300, n_labels))
    tracemalloc.start()
    try:
        labels = PropensityRecoverer(random_state=0).fit(X, wide).labels_
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sparse.issparse(labels) and labels.shape == wide.shape
    assert peak < 2 * 300 * n_labels


def test_pickles_and_model_files_answer_alike(model, tmp_path):
    stored = pickle.dumps(model)
    assert b"_scoring" not in stored
    assert_same_answers(pickle.loads(stored), model)
    save_model(model, tmp_path / "many.skml")
    assert_same_answers(load_model(tmp_path / "many.skml"), model)


def test_threads_change_nothing(model):
    assert_same_answers(PropensityClassifier(random_state=0, n_jobs=3).fit(X, Y), model)


@pytest.mark.parametrize("n_labels", [20, 300], ids=["every cell", "shortlist"])
def test_a_dask_cluster_does_the_work_and_changes_nothing(cluster, n_labels):
    expected = PropensityClassifier(random_state=0, n_jobs=1).fit(X, Y[:, :n_labels])
    before = sum(tasks_run(cluster).values())
    with joblib.parallel_config(backend="dask", client=cluster):
        found = PropensityClassifier(random_state=0, n_jobs=2).fit(X, Y[:, :n_labels])
    assert sum(tasks_run(cluster).values()) > before + 3
    assert_same_answers(found, expected)


AWKWARD = {
    "dense features": lambda: (X[:, :40].toarray() + np.arange(40), Y),
    "no features": lambda: (0 * X, Y),
    "four rows": lambda: (X[:4], Y[:4]),
    "one positive": lambda: (X, sparse.csr_matrix(([1], ([5], [7])), Y.shape)),
    "rows with no label": lambda: (X, Y.multiply(np.arange(300)[:, None] % 2).tocsr()),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_works(case):
    features, labels = AWKWARD[case]()
    found = PropensityClassifier(random_state=0).fit(features, labels).predict_proba(features)
    assert found.shape == labels.shape and 0 <= found.min() < found.max() <= 1
