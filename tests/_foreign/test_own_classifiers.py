"""A user's own classifier gets the label matrix, unless it says that it is binary."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from skmultilearn.base import MLClassifierBase
from skmultilearn.cluster import FixedLabelSpaceClusterer
from skmultilearn.ensemble import LabelSpacePartitioningClassifier
from skmultilearn.problem_transform import BinaryRelevance

from skml_weaklabel import MCWD, PropensityClassifier, WeakLabelClassifier
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.ensemble import ECC
from skml_weaklabel.experiment import compare
from skml_weaklabel.model_selection import TunedThresholds

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(80, 4)), rng.normal(size=(20, 4))
Y = (X + rng.normal(size=X.shape) > 0.3).astype(int)


class Joint:
    """One shallow tree for all labels, which differs from a tree for each."""

    def __init__(self, depth=1):
        self.depth = depth

    def fit(self, X, y):
        _, self.n_labels_ = y.shape
        self.tree_ = DecisionTreeClassifier(max_depth=self.depth, random_state=0)
        self.tree_.fit(X, to_dense(y))
        return self

    def predict(self, X):
        return self.tree_.predict(X)

    def predict_proba(self, X):
        return self.tree_.predict_proba(X)


class OnBase(Joint, BaseEstimator):
    pass


class OnBoth(Joint, ClassifierMixin, BaseEstimator):
    pass


class OnBothReversed(Joint, BaseEstimator, ClassifierMixin):
    pass


class OnMixin(Joint, ClassifierMixin):
    pass


class WithOtherTags(OnBoth):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class OnHost(Joint, MLClassifierBase):
    """It never sets copyable_attrs."""


class OnHostListingNothing(Joint, MLClassifierBase):
    def __init__(self, depth=1):
        self.depth, self.copyable_attrs = depth, []


JOINT = [Joint, OnBase, OnBoth, OnBothReversed, OnMixin, WithOtherTags, OnHost]
JOINT += [OnHostListingNothing]


class Binary(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_, self.classes_ = LogisticRegression().fit(X, y), np.unique(y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class QuietlyBinary(Binary):
    """Fits a matrix without complaint, and answers for one label."""

    def fit(self, X, y):
        return super().fit(X, y.reshape(len(X), -1)[:, 0])


class SaysVector(Binary):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.one_d_labels = True
        return tags


class SaysTwoClasses(Binary):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Derived(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, y)


def wrapped(base, y=Y):
    return MCWD(base, label_encoding="nan", sparse_output=False, random_state=0).fit(X, y)


def joint_probabilities(y=Y):
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y)
    return np.reshape(tree.predict_proba(NEW), (-1, len(NEW), 2))[:, :, 1].T


def in_pipeline(base):
    return make_pipeline(FunctionTransformer(), base)


def in_search(base):
    return GridSearchCV(base, {}, cv=KFold(2), scoring="f1_micro", error_score="raise")


@pytest.mark.parametrize("n_labels", [1, 2, 4])
@pytest.mark.parametrize("cls", JOINT)
def test_a_class_that_declares_nothing_gets_the_matrix_and_keeps_its_settings(cls, n_labels):
    y = Y[:, :n_labels]
    model, expected = wrapped(cls(depth=3), y), joint_probabilities(y)
    np.testing.assert_array_equal(model.predict_proba(NEW), expected)
    np.testing.assert_array_equal(model.predict(NEW), expected > 0.5)


@pytest.mark.parametrize(
    "base",
    [
        in_pipeline(OnBoth(3)),
        in_pipeline(OnHostListingNothing(3)),
        in_search(OnBase(3)),
        in_search(in_pipeline(OnBase(3))),
        FrozenEstimator(OnBoth(3).fit(X, Y)),
    ],
)
def test_it_gets_the_matrix_inside_other_models(base):
    np.testing.assert_array_equal(wrapped(base).predict_proba(NEW), joint_probabilities())


@pytest.mark.parametrize("cls", [Joint, OnBoth])
def test_it_gets_the_matrix_from_every_wrapper(cls):
    weak = WeakLabelClassifier(cls(3), label_encoding="nan").fit(X, Y)
    np.testing.assert_array_equal(weak.predict_proba(NEW).toarray(), joint_probabilities())
    tuned = TunedThresholds(cls(3), n_splits=2).fit(X, Y)
    scores = tuned.decision_function(NEW) + tuned.thresholds_
    np.testing.assert_allclose(scores, joint_probabilities(), atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("cls", [Joint, OnBoth])
def test_the_propensity_method_treats_it_as_the_tree_that_it_holds(cls):
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    found, expected = (
        PropensityClassifier(base, random_state=0).fit(X, Y).decision_function(NEW)
        for base in (cls(3), tree)
    )
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("cls", [Joint, OnBoth, OnHost])
def test_a_comparison_treats_it_as_the_tree_that_it_holds(cls):
    bases = {"own": cls(3), "tree": DecisionTreeClassifier(max_depth=3, random_state=0)}
    results = compare((X, Y), {"ignore": "ignore", **bases}, bases, repeats=1).results
    values = results.pivot(index="measure", columns=["method", "classifier"], values="value")
    assert values.shape[1] == 4 and (values.nunique(axis=1) <= 1).all()


@pytest.mark.parametrize("wrap", [lambda base: base, in_pipeline])
@pytest.mark.parametrize("cls", [Binary, QuietlyBinary])
def test_a_binary_class_that_does_not_say_so_is_told_the_way_out(cls, wrap):
    with pytest.raises(ValueError, match=rf"per label.*BinaryRelevance\({cls.__name__}\("):
        wrapped(wrap(cls()))


@pytest.mark.parametrize(
    "base",
    [
        BinaryRelevance(Binary()),
        SaysVector(),
        SaysTwoClasses(),
        Derived(),
        in_pipeline(SaysVector()),
        in_search(in_pipeline(LogisticRegression())),
    ],
)
def test_a_binary_class_is_applied_per_label(base):
    expected = MultiOutputClassifier(LogisticRegression()).fit(X, Y).predict(NEW)
    np.testing.assert_array_equal(wrapped(base).predict(NEW), expected)


@pytest.mark.parametrize(
    "base",
    [
        CalibratedClassifierCV(Derived(), cv=2),
        in_search(in_pipeline(CalibratedClassifierCV(LogisticRegression(), cv=2))),
        BaggingClassifier(Binary(), 3, random_state=0),
        VotingClassifier([("own", Binary())]),
    ],
)
def test_a_binary_ensemble_of_scikit_learn_is_applied_per_label_whatever_it_holds(base):
    expected = MultiOutputClassifier(base).fit(X, Y).predict(NEW)
    np.testing.assert_array_equal(wrapped(base).predict(NEW), expected)


def test_an_error_that_the_matrix_did_not_cause_stays_the_models_own():
    class Broken(Binary):
        def fit(self, X, y):
            raise OSError("no licence")

    with pytest.raises(OSError, match="no licence") as caught:
        wrapped(Broken())
    assert "per label" in caught.value.__notes__[0]


def test_the_matrix_is_not_blamed_for_a_model_that_never_predicts():
    class Mute(Binary):
        def fit(self, X, y):
            return self

    with pytest.raises(AttributeError, match="model_"):
        wrapped(Mute())


@pytest.mark.parametrize(
    ("own", "equal"),
    [
        (Binary(), LogisticRegression()),
        (OnBoth(3), DecisionTreeClassifier(max_depth=3, random_state=0)),
    ],
)
def test_a_chain_takes_either_kind_as_its_link(own, equal):
    found, expected = (
        ECC(base, n_chains=2, random_state=0).fit(X, Y).predict(NEW) for base in (own, equal)
    )
    assert (found != expected).nnz == 0


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("wrap", [lambda base: base, in_pipeline, in_search])
@pytest.mark.parametrize(
    ("library", "name", "settings"),
    [
        ("lightgbm", "LGBMClassifier", {"min_child_samples": 3, "verbose": -1}),
        ("xgboost", "XGBClassifier", {}),
    ],
)
def test_boosting_libraries_learn_each_label_by_itself(library, name, settings, wrap, form):
    cls = getattr(pytest.importorskip(library), name)
    base = cls(n_estimators=4, n_jobs=1, random_state=0, **settings)
    expected = np.column_stack([base.fit(X, y).predict_proba(NEW)[:, 1] for y in Y.T])
    model = MCWD(wrap(base), label_encoding="nan", sparse_output=False).fit(form(X), Y)
    np.testing.assert_allclose(model.predict_proba(form(NEW)), expected, atol=1e-6)


@pytest.mark.parametrize("recode", [lambda y: 2 * y - 1, lambda y: 0.1 + 0.8 * y])
@pytest.mark.filterwarnings("ignore:.*only hard predictions")
def test_scores_and_signs_from_predict_become_labels(recode):
    class Recoding(BaseEstimator):
        def fit(self, X, y):
            self.inner_ = Joint().fit(X, y)
            return self

        def predict(self, X):
            return recode(self.inner_.predict(X))

    model, plain = (MCWD(base, random_state=0).fit(X, Y) for base in (Recoding(), OnBase()))
    np.testing.assert_array_equal(model.predict(NEW).toarray(), plain.predict(NEW).toarray())
    np.testing.assert_array_equal(model.decision_function(NEW) > 0, plain.predict(NEW).toarray())


def swapping(placeholder, *candidates):
    return GridSearchCV(
        Pipeline([("last", placeholder)]),
        {"last": candidates},
        cv=KFold(2),
        scoring=lambda model, X, y: np.mean(model.predict(X) == y),
        error_score="raise",
    )


@pytest.mark.parametrize("placeholder", [LogisticRegression(), "passthrough"])
def test_a_search_is_judged_by_its_candidates(placeholder):
    model = MCWD(swapping(placeholder, OnBoth()), random_state=0).fit(X, Y)
    assert model.classifier_.best_estimator_[-1].n_labels_ == Y.shape[1]
    assert model.predict(NEW).shape == (len(NEW), Y.shape[1])


def test_a_search_goes_per_label_for_a_binary_candidate_or_says_why_it_cannot():
    tree = DecisionTreeClassifier(random_state=0)
    model = MCWD(swapping(tree, tree, LogisticRegression()), random_state=0).fit(X, Y)
    assert len(model.classifier_.estimators_) == Y.shape[1]
    with pytest.raises(ValueError, match=r"both OnBoth.*BinaryRelevance\(LogisticRegression"):
        MCWD(swapping(tree, OnBoth(), LogisticRegression())).fit(X, Y)


def test_a_cluster_of_one_label_is_a_matrix_too():
    clusterer = FixedLabelSpaceClusterer([[2, 0, 3], [1]])
    base = LabelSpacePartitioningClassifier(OnBoth(), clusterer, [True, True])
    model = MCWD(base, random_state=0).fit(X, Y)
    assert [each.n_labels_ for each in model.classifier_.classifiers_] == [3, 1]
