"""scikit-learn's estimator checks, on every public estimator.

Most checks fit on class numbers such as 1 and 2, which our label parser must refuse. So that they
still test something, each estimator runs as a subclass whose only change is to recode such a
target as one 0/1 label.
"""

import functools

import numpy as np
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from ..public_estimators import ESTIMATORS, make

pytestmark = pytest.mark.slow


def recoding_targets(method):
    @functools.wraps(method)
    def recoded(self, X, y, *args, **kwargs):
        if y is not None:
            values = np.asarray(y)
            if values.size and values.dtype.kind in "iufO" and (values > 1).any():
                y = np.where(np.isfinite(values.astype(float)), values == values.max(), values)
        return method(self, X, y, *args, **kwargs)

    return recoded


def checked_form(cls):
    methods = {
        name: recoding_targets(getattr(cls, name))
        for name in ("fit", "score")
        if hasattr(cls, name)
    }
    # Registered by name, since some checks pickle the estimator.
    subclass = globals()[cls.__name__] = type(
        cls.__name__, (cls,), {**methods, "__module__": __name__}
    )
    # The default base takes no sample weights, and several checks pass them.
    stump = DecisionTreeClassifier(max_depth=1, min_weight_fraction_leaf=0.4)
    return make(subclass, sparse_output=False, classifier=stump)


FLAT_OUTPUT = "it expects a flat vector of classes, and we answer with a column per label"
CLASSIFIER_FAILURES = {
    "check_mixin_order": "the host's base class puts ClassifierMixin after BaseEstimator",
    "check_classifiers_train": FLAT_OUTPUT,
    "check_classifiers_one_label": FLAT_OUTPUT,
    "check_classifiers_classes": "it fits on class names, which are not label values",
    "check_classifiers_regression_target": "we refuse the target, but in words of our own",
    "check_classifier_not_supporting_multiclass": "we refuse the target, but in words of our own",
}
PROBABILITY_FAILURES = dict.fromkeys(
    [
        "check_estimator_sparse_array",
        "check_estimator_sparse_matrix",
        "check_decision_proba_consistency",
    ],
    "it expects two probability columns for one label",
)
VOTE_FAILURES = {"check_classifier_multioutput": "it rounds a tied vote down, and ECC rounds it up"}
THRESHOLD_FAILURES = {
    "check_classifier_multioutput": "it expects a cut at 0.5, and each label has its own threshold"
}
BOOTSTRAP_FAILURES = dict.fromkeys(
    [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
    "a weighted row is drawn whole, but its repeats are drawn one at a time",
)
FOLD_FAILURES = dict.fromkeys(
    BOOTSTRAP_FAILURES, "a weighted row lies in one fold, but its repeats lie in several"
)
WRAPPER_FAILURES = {
    "check_classifiers_multilabel_output_format_predict_proba": (
        "it refuses a probability of exactly 1, which a constant label or a unanimous vote gets"
    ),
}


def expected_failures(estimator):
    failures = dict(CLASSIFIER_FAILURES) if is_classifier(estimator) else {}
    for attribute, more in [
        ("predict_proba", PROBABILITY_FAILURES),
        ("classifier", WRAPPER_FAILURES),
        ("rule", WRAPPER_FAILURES),
        ("n_chains", VOTE_FAILURES | BOOTSTRAP_FAILURES),
        ("per_label", FOLD_FAILURES),
        ("predict_top_k", THRESHOLD_FAILURES),
    ]:
        failures |= more if hasattr(estimator, attribute) else {}
    # A recoverer has no predictions for the check to compare, so it passes.
    return failures


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    list(map(checked_form, ESTIMATORS)), expected_failed_checks=expected_failures
)
def test_estimator_check(estimator, check):
    if "sample_weight_equivalence" in getattr(check, "func", check).__name__:
        if sklearn.__version__.startswith("1.6."):
            pytest.skip("this release's check makes the two fits' targets binary in different ways")
        if type(estimator).__name__ in ("PropensityClassifier", "Tagger"):
            pytest.skip("weights change the folds, so it passes or fails by chance")
        if hasattr(estimator, "classifier"):
            # Recovery is unweighted, so a weight equals a repeated row only if nothing is unknown.
            exact = LogisticRegression(solver="newton-cholesky", tol=1e-12)
            estimator = clone(estimator).set_params(label_encoding="nan", classifier=exact)
    check(estimator)
