import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from skmultilearn.problem_transform import BinaryRelevance

from skml_weaklabel import MCWD
from skml_weaklabel.ensemble import ECC
from skml_weaklabel.metrics import f1_score

pytestmark = pytest.mark.slow


def test_one_fixed_chain_equals_scikit_learns(complete):
    X, y = complete
    order = [3, 0, 5, 1, 4, 2]
    theirs = ClassifierChain(LogisticRegression(max_iter=1000), order=order).fit(X, y)
    ours = ECC(n_chains=1, order=order, resample=None, voting="soft").fit(X, y)
    np.testing.assert_array_equal(ours.predict(X).toarray(), theirs.predict(X))
    np.testing.assert_allclose(ours.predict_proba(X).toarray(), theirs.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("threshold", [0.5, 0.3, 1])
def test_votes_are_tenths_and_confidence_only_breaks_their_ties(complete, threshold):
    X, y = complete
    model = ECC(threshold=threshold, resample=0.67, sparse_output=False, random_state=0).fit(X, y)
    shares, decisions = model.predict_proba(X), model.decision_function(X)
    assert set(shares.flat) == set(np.arange(11) / 10)
    np.testing.assert_array_equal(model.predict(X), shares >= threshold)
    assert (np.diff(shares.flat[decisions.argsort(axis=None)]) >= 0).all()
    assert len(np.unique(decisions)) > 100 and len(np.unique(model.orders_, axis=0)) > 5


@pytest.mark.parametrize(
    "base",
    [LinearSVC(), GaussianNB(), DecisionTreeClassifier(), BinaryRelevance(GaussianNB())],
    ids=str,
)
def test_any_base_copes_with_sparse_rows_and_constant_labels(complete, base):
    X = sparse.csr_matrix(complete[0] * (complete[0] > 5))
    y = np.column_stack([complete[1], np.zeros(90), np.ones(90), np.arange(90) == 0])
    predicted = ECC(base, n_chains=3, random_state=0).fit(X, y).predict(X).toarray()
    assert predicted[:, 6].max() == 0 and predicted[:, 7].min() == 1
    assert f1_score(y[:, :6], predicted[:, :6]) > 0.6


def test_missing_labels_need_the_wrapper(weak):
    X, y = weak
    with pytest.raises(ValueError, match=r"MCWD\(classifier=ECC\(\)\)"):
        ECC().fit(X, np.where(y, 1, np.nan))
    with pytest.raises(ValueError, match="each of the 6 label numbers once"):
        ECC(order=[0, 1]).fit(X, y)
    assert MCWD(ECC(n_chains=2), random_state=0).fit(X, y).predict(X).sum() > y.sum()
