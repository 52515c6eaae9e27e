"""What the wrappers do for awkward bases, and what that costs."""

import pickle

import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from skmultilearn import adapt as theirs
from skmultilearn.ensemble import RakelO
from skmultilearn.problem_transform import ClassifierChain

from skml_weaklabel import MCWD
from skml_weaklabel._core.parallel import map_blocks
from skml_weaklabel._foreign.host import IS_FORK
from skml_weaklabel.adapt import BRkNN, MLkNN

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(60, 4)), rng.normal(size=(20, 4))
Y = (X > 0.3).astype(int)


def fitted(base, X=X, y=Y):
    return MCWD(base, label_encoding="nan", random_state=0).fit(X, y)


@pytest.mark.parametrize("k", [1, 4, 5])
def test_brknn_equals_a_plain_loop(k):
    majority, count = (BRkNN(k, rule=rule).fit(X, Y) for rule in ("majority", "count"))
    for row in NEW:
        votes = Y[np.argsort(((X - row) ** 2).sum(axis=1))[:k]].sum(axis=0)
        best = sorted(range(4), key=lambda label: -votes[label])[: round(votes.sum() / k)]
        np.testing.assert_allclose(count.predict_proba([row]).toarray()[0], votes / k)
        np.testing.assert_array_equal(majority.predict([row]).toarray()[0], votes > k / 2)
        assert count.predict_tags([row]) == [sorted(best)]


@pytest.mark.host
@pytest.mark.parametrize(
    ("base", "equal"),
    [
        (theirs.MLkNN(k=4, s=0.3), MLkNN(4, smoothing=0.3)),
        (theirs.BRkNNaClassifier(k=4), BRkNN(4)),
        (theirs.BRkNNbClassifier(k=4), BRkNN(4, rule="count")),
    ],
)
def test_the_hosts_neighbour_classifiers_keep_their_settings(base, equal):
    expected = equal.fit(X, Y).predict(NEW).toarray()
    np.testing.assert_array_equal(fitted(base).predict(NEW).toarray(), expected)


@pytest.mark.host
def test_a_search_over_the_hosts_names_for_the_parameters():
    grid = {"knn__k": [3], "knn__s": [0.5]}
    search = GridSearchCV(Pipeline([("knn", theirs.MLkNN())]), grid, cv=2)
    assert fitted(search).classifier_.best_params_ == {"knn__k": 3, "knn__smoothing": 0.5}
    assert list(grid) == ["knn__k", "knn__s"] and type(search.estimator[0]) is theirs.MLkNN


@pytest.mark.host
def test_a_searched_order_never_permutes_the_labels():
    search = GridSearchCV(ClassifierChain(DecisionTreeClassifier()), {"order": [[2, 0, 3, 1]]})
    if IS_FORK:
        np.testing.assert_array_equal(fitted(search).predict(X).toarray(), Y)
    else:
        with pytest.raises(ValueError, match="ClassifierChain permutes"):
            fitted(search)


@pytest.mark.host
@pytest.mark.parametrize("count", [None, 24])
def test_rakel_is_refused_where_it_would_crash_or_never_end(count):
    with pytest.raises(ValueError, match="RakelO needs"):
        fitted(RakelO(LogisticRegression(), model_count=count))


def test_constant_labels_change_no_other_label():
    forest = RandomForestClassifier(3)
    wider = fitted(forest, y=np.insert(Y, [1, 3], [0, 1], axis=1)).predict_proba(NEW).toarray()
    alone = fitted(forest).predict_proba(NEW).toarray()
    np.testing.assert_array_equal(wider, np.insert(alone, [1, 3], [0, 1], axis=1))
    assert fitted(SVC(), y=Y * 0 + [1, 0, 0, 1]).predict_tags(NEW[:1]) == [[0, 3]]


def test_sparse_features_stay_sparse_where_the_base_takes_them():
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    model = fitted(SVC(), wide)
    assert sparse.issparse(model.classifier_.estimators_[0].support_vectors_)
    expected = fitted(SVC()).decision_function(NEW)
    np.testing.assert_allclose(model.decision_function(NEW), expected, atol=1e-2)


def test_dense_rows_where_the_tags_promise_too_much():
    base, rows = KNeighborsClassifier(metric="chebyshev"), sparse.csr_matrix(X)
    assert (fitted(base, rows).predict(NEW) != fitted(base).predict(NEW)).nnz == 0
    with_gaps = np.where(NEW > 1, np.nan, NEW)
    tree = fitted(DecisionTreeClassifier(), rows)
    assert (tree.predict(sparse.csr_matrix(with_gaps)) != tree.predict(with_gaps)).nnz == 0


@pytest.mark.slow
def test_the_multiprocessing_backend():
    with joblib.parallel_config(backend="multiprocessing"):
        assert list(map_blocks(pow, 2, [1, 2, 3], n_jobs=2)) == [2, 4, 8]
        model = MCWD(n_jobs=2, random_state=0).fit(X, Y)
    np.testing.assert_array_equal(model.scores_, MCWD(random_state=0).fit(X, Y).scores_)


@pytest.mark.filterwarnings("ignore:After max_iter")
def test_a_pickle_is_small_and_loses_nothing():
    rng = np.random.default_rng(0)
    features, y = rng.normal(size=(900, 4)), (rng.random((900, 150)) < 0.02).astype(int)
    model = MCWD(max_iter=2, random_state=0).fit(features, y)
    stored = pickle.dumps(model)
    assert len(stored) < (model.labels_.nbytes + model.scores_.nbytes) / 3
    loaded = pickle.loads(stored)
    assert loaded.labels_ is loaded.recoverer_.labels_ and loaded.scores_.flags.writeable
    np.testing.assert_array_equal(loaded.labels_, model.labels_, strict=True)
    np.testing.assert_array_equal(loaded.scores_, model.scores_, strict=True)
