"""scikit-multilearn's classifiers keep their scores inside other models."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multioutput import ClassifierChain as TheirChain
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from skmultilearn.ensemble import RakelD
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.metrics import roc_auc_score
from skml_weaklabel.model_selection import TunedThresholds

pytestmark = [pytest.mark.host, pytest.mark.filterwarnings("error:.*only hard predictions")]


def margins(base, X, y):
    model = TunedThresholds(base, n_splits=2, random_state=0).fit(X, y)
    return model.decision_function(X) + model.thresholds_


@pytest.mark.parametrize(
    "wrap",
    [
        lambda base: base,
        lambda base: GridSearchCV(base, {"require_dense": [[True, True]]}, cv=KFold(2)),
    ],
)
def test_a_pipeline_around_binary_relevance_keeps_its_margins(weak, wrap):
    X, y = weak
    base = make_pipeline(MaxAbsScaler(), wrap(BinaryRelevance(RidgeClassifier(), [True, True])))
    scaled = MaxAbsScaler().fit_transform(X)
    expected = RidgeClassifier().fit(scaled, y).decision_function(scaled)
    np.testing.assert_allclose(margins(base, X, y), expected, atol=1e-9)


@pytest.mark.parametrize("is_dense", [True, False])
def test_a_chain_gives_the_margins_of_scikit_learns(weak, is_dense):
    X, y = weak
    expected = TheirChain(RidgeClassifier()).fit(X, y).decision_function(X)
    found = margins(ClassifierChain(RidgeClassifier(tol=1e-10), [is_dense, True]), X, y)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    "learner",
    [
        RakelD(LogisticRegression(solver="newton-cg"), 4, [True, True]),
        ClassifierChain(RidgeClassifier(), [True, True], order=[5, 4, 3, 2, 1, 0]),
        BinaryRelevance(RidgeClassifier(), [True, True]),
    ],
)
def test_the_propensity_method_gets_each_labels_own_scores(complete, learner):
    X, y = complete
    model = PropensityClassifier(learner, sparse_output=False, random_state=0).fit(X, y)
    probabilities = model.predict_proba(X)
    assert roc_auc_score(y, probabilities, average="macro") > 0.8
    assert len(np.unique(probabilities[:, 0].round(6))) > 20


def test_text_is_refused_with_the_way_out():
    with pytest.raises(ValueError, match=r"make_pipeline\(TableEncoder"):
        TunedThresholds().fit([["a b"], ["c d"]], [[1, 0], [0, 1]])
