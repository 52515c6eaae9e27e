"""The propensity method from outside, on data whose true probabilities are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from skmultilearn.problem_transform import BinaryRelevance

from skml_weaklabel import PropensityClassifier, Review, WeakLabelClassifier
from skml_weaklabel._labels.reading import read_labels
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score, roc_auc_score
from skml_weaklabel.propensity import Model, ModelSettings
from skml_weaklabel.recovery import PropensityRecoverer, suggest_labels

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("cls", [PropensityRecoverer, PropensityClassifier])


def learnable(n_rows=600):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 4))
    directions = np.column_stack([np.eye(4), -np.eye(4)])
    return X, (rng.random((n_rows, 8)) < expit(8 * (X @ directions - 0.5))).astype(int)


@pytest.mark.parametrize(
    "scheme, rate",
    [("positives", 0.3), ("positives", 0.6), ("cap", 0.5), ("cells", 0.5), ("rows", 0.5)],
)
def test_the_rate_is_found_and_probabilities_are_calibrated(scheme, rate):
    X, y = learnable(900)
    (X, X_new), (y, y_new) = np.split(X, [600]), np.split(y, [600])
    weak = hide_labels(y, scheme, rate=rate, random_state=0)
    settings = {"label_encoding": "nan" if np.isnan(weak).any() else None, "random_state": 0}
    recoverer = PropensityRecoverer(**settings).fit(X, weak)
    model = PropensityClassifier(**settings).fit(X, weak)
    assert recoverer.missing_rate_ == pytest.approx(1 - np.nansum(weak) / y.sum(), abs=0.1)
    assert recoverer.cap_ == (2 if scheme == "cap" else None)
    assert f1_score(y, recoverer.labels_) > f1_score(y, weak == 1) + 0.03
    assert f1_score(y_new, model.predict(X_new)) > 0.8

    unknown = np.isnan(weak) if settings["label_encoding"] else weak == 0
    pairs = [
        (recoverer.scores_[unknown], y[unknown]),
        (model.predict_proba(X_new).toarray(), y_new),
    ]
    for probabilities, truth in pairs:
        for cells in (probabilities < 0.2, probabilities > 0.6):
            assert probabilities[cells].mean() == pytest.approx(truth[cells].mean(), abs=0.15)


def test_complete_labels_are_left_alone():
    X, y = learnable()
    recoverer = PropensityRecoverer(random_state=0).fit(X, y)
    assert recoverer.missing_rate_ < 0.03
    assert recoverer.labels_.sum() < 1.02 * y.sum()


@pytest.mark.parametrize("copies", [1, 30], ids=["distinct rows", "duplicate rows"])
def test_random_labels_leak_nothing_into_their_own_scores(copies):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(300 // copies, 5)), copies, axis=0)
    y = rng.random((300, 6)) < 0.2
    review = Review(X, y, random_state=0)
    # A model that had seen the labels would rank every positive first.
    assert roc_auc_score(y.ravel(), review._posterior.recording.by_context.ravel()) < 0.7
    np.testing.assert_array_equal(review.labels_, y)


@pytest.mark.parametrize("container", [np.asarray, lambda X: sparse.csr_matrix(X * (X > 0.6))])
def test_the_units_of_features_do_not_matter(container):
    X, y = learnable(200)
    weak, X = hide_labels(y, "positives", random_state=0), container(X)
    plain, scaled = (
        PropensityRecoverer(random_state=0).fit(X @ sparse.diags(units), weak).scores_
        for units in ([1.0] * 4, 2.0 ** np.array([-30, 0, 10, 40]))
    )
    np.testing.assert_allclose(plain, scaled, atol=1e-6)


@pytest.mark.parametrize("scheme", ["positives", "cap", "cells"])
def test_a_stated_amount_is_met(scheme):
    X, y = learnable(150)
    weak = hide_labels(y, scheme, random_state=0)
    settings = {"label_encoding": "nan" if scheme == "cells" else None, "random_state": 0}
    total = np.nansum(weak) / 0.6
    by_rate = PropensityRecoverer(missing_rate=0.4, **settings).fit(X, weak)
    by_count = PropensityRecoverer(cardinality=total / 150, **settings).fit(X, weak)
    nothing = PropensityRecoverer(missing_rate=0, **settings).fit(X, weak)
    assert by_rate.scores_.sum() == pytest.approx(total, rel=1e-3)
    assert by_count.missing_rate_ == pytest.approx(0.4)
    np.testing.assert_allclose(by_rate.scores_, by_count.scores_, atol=1e-6)
    np.testing.assert_array_equal(nothing.labels_, weak == 1)


@BOTH
@pytest.mark.parametrize(
    "settings, message",
    [
        ({"missing_rate": 0.5, "cardinality": 2}, "one of them, not both"),
        ({"missing_rate": 0.9}, "impossible.*would be 0.6667"),
        ({"missing_rate": 1}, r"a share in \[0, 1\), such as 0.3"),
        ({"max_labels": 2}, "max_labels=2 is impossible"),
        ({"cardinality": 0.5}, "impossible.*already show 1 labels"),
        ({"cardinality": 3.5}, "impossible.*room for 3"),
    ],
)
def test_impossible_statements_are_refused(cls, settings, message):
    with pytest.raises(ValueError, match=message):
        cls(**settings).fit(np.eye(3), np.eye(3))


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        make_pipeline(StandardScaler(copy=False), LinearSVC()),
        RandomForestClassifier(15),
        Ridge(),
        GaussianNB(),
        ClassifierChain(LogisticRegression()),
        BinaryRelevance(GaussianNB()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("scheme", ["positives", "cells"])
def test_any_model_can_be_the_learner(estimator, scheme):
    X, y = learnable(300)
    y = np.column_stack([y[:, :3], np.zeros(300), np.arange(300) == 0])
    weak = hide_labels(y[:200], scheme, rate=0.3, random_state=0)
    encoding = "nan" if scheme == "cells" else None
    model = PropensityClassifier(estimator, label_encoding=encoding, random_state=0)
    probabilities = model.fit(X[:200], weak).predict_proba(X[200:]).toarray()
    assert roc_auc_score(y[200:, :3], probabilities[:, :3]) > 0.85
    assert model.predict(X)[:, 3].sum() == 0


def test_scarce_negatives_are_warned_of():
    X, y = learnable(60)
    signed = y.copy()
    signed[0] = 2 * y[0] - 1
    with pytest.warns(UserWarning, match="state cardinality or missing_rate"):
        PropensityRecoverer(label_encoding="signed").fit(X, signed)


def test_it_plugs_into_the_wrapper_and_sharing_changes_nothing(weak):
    alone = PropensityRecoverer(random_state=3).fit(*weak)
    cache = {}
    PropensityClassifier(random_state=4).fit(*weak, cache=cache)
    PropensityClassifier(random_state=3).fit(weak[0][::-1], weak[1], cache=cache)
    for _ in range(2):
        wrapper = WeakLabelClassifier(recoverer=PropensityRecoverer(), random_state=3)
        wrapper.fit(*weak, cache=cache)
        np.testing.assert_array_equal(wrapper.recoverer_.scores_, alone.scores_)


def test_suggestions_are_the_likeliest_unknown_cells():
    X, y = learnable(200)
    weak = pd.DataFrame(hide_labels(y, "positives", random_state=0), columns=list("abcdefgh"))
    table = suggest_labels(X, weak, top=30, random_state=0)
    everything = suggest_labels(X, weak, top=None, random_state=0)
    likely = suggest_labels(X, weak, top=None, min_probability=0.5, random_state=0)
    assert list(table) == ["row", "label", "probability"]
    assert len(everything) == (weak == 0).sum().sum()
    assert everything["probability"].is_monotonic_decreasing
    pd.testing.assert_frame_equal(table, everything[:30])
    pd.testing.assert_frame_equal(likely, everything[everything["probability"] >= 0.5])
    cells = table["row"], weak.columns.get_indexer(table["label"])
    assert not weak.to_numpy()[cells].any() and y[cells].mean() > 0.85
    with pytest.raises(ValueError, match="one for each of 8"):
        suggest_labels(X, weak, label_names=["a"])


def test_rows_that_were_completed_do_not_hide_a_cap():
    X, y = learnable(400)
    weak = hide_labels(y, max_labels=1, random_state=0)
    weak[:5] = y[:5]
    few = PropensityRecoverer(random_state=0).fit(X, weak)
    assert few.cap_ == 1 and few.missing_rate_ > 0.4
    np.testing.assert_array_equal(few.labels_[weak.sum(axis=1) > 1], weak[weak.sum(axis=1) > 1])

    weak[:40] = y[:40]
    for stated in (None, 1):
        more = PropensityRecoverer(max_labels=stated, random_state=0).fit(X, weak)
        assert more.cap_ == 1 and more.missing_rate_ > 0.35


def test_suggestions_carry_a_frames_own_index(weak):
    frame = pd.DataFrame(weak[1], index=np.arange(90)[::-1])
    table = suggest_labels(weak[0], frame, estimator=Ridge())
    assert list(table["index"]) == list(89 - table["row"])


def test_rare_random_labels_leak_nothing_through_their_rates():
    rng = np.random.default_rng(0)
    X, y = sparse.random(300, 500, 0.02, random_state=0), rng.random((300, 150)) < 0.03
    model = Model(ModelSettings(random_state=0)).fit(X, read_labels(y, None))
    scores = model.posterior.recording.scores.recorded
    # With each label's rate over all rows as a clue, this was 0.73.
    assert roc_auc_score(y.ravel(), scores.ravel()) < 0.6
