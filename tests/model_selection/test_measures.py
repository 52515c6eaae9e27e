"""The measures that incomplete labels allow, and that folds agree on them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import kendalltau
from sklearn import metrics as theirs
from sklearn.model_selection import KFold, cross_val_score

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel._core.notices import WeakLabelWarning
from skml_weaklabel._estimators.base import BaseClassifier
from skml_weaklabel.metrics import LOWER_IS_BETTER, SET_MEASURES, evaluate
from skml_weaklabel.model_selection import (
    POSITIVE_ONLY_MEASURES,
    weak_criterion,
    weak_label_scorer,
    weak_score,
)

pytestmark = pytest.mark.filterwarnings("ignore::skml_weaklabel.WeakLabelWarning")
RANKING = [name for name in POSITIVE_ONLY_MEASURES if name != "lee_liu"]


class Echo(BaseClassifier):
    """Its scores are the features."""

    def __init__(self, label_encoding="signed", sparse_output=False):
        self.label_encoding, self.sparse_output = label_encoding, sparse_output

    def fit(self, X, y):
        self._start_fit(X, y)
        return self

    def _decide(self, X):
        return X


def signed(rng, n_positives, n_negatives, shape=(40, 10)):
    cells = np.zeros(shape).ravel()
    cells[:n_positives], cells[n_positives : n_positives + n_negatives] = 1, -1
    return rng.permutation(cells).reshape(shape)


def by_hand(y, predicted):
    hits = (predicted & (y == 1)).sum()
    return {
        "micro_f1": 2 * hits / ((predicted & (y != 0)).sum() + (y == 1).sum()),
        "lee_liu": (hits / (y == 1).sum()) ** 2 / predicted.mean(),
    }


@pytest.mark.slow
@settings(deadline=None)
@given(st.integers(0, 10**6), st.integers(-4, 4), st.integers(2, 4))
def test_near_the_boundary_all_folds_get_the_measure_of_all_rows(seed, beyond, n_splits):
    rng = np.random.default_rng(seed)
    y = signed(rng, 200, 100 + beyond, (40, 40))
    X, folds = rng.normal(size=y.shape), KFold(n_splits)
    name = "lee_liu" if beyond < 0 else "micro_f1"
    assert weak_criterion(y, "signed") == name
    expected = [by_hand(y[test], X[test] > 0)[name] for _, test in folds.split(y)]
    np.testing.assert_allclose(cross_val_score(Echo(), X, y, cv=folds), expected)

    ranked = cross_val_score(Echo(), X, y, cv=folds, scoring=weak_label_scorer("micro_auc"))
    for found, (train, test) in zip(ranked, folds.split(y), strict=True):
        cells = (y[test] != 0) | (beyond < 0)
        assert found == pytest.approx(theirs.roc_auc_score(y[test][cells] == 1, X[test][cells]))
        assert found == weak_score("micro_auc", y[test], "signed", None, X[test], y_train=y[train])


@pytest.mark.slow
@settings(deadline=None)
@given(st.integers(0, 10**6), st.lists(st.sampled_from([0, 0.1, 0.5, 1]), min_size=2, max_size=5))
def test_unlike_folds_get_one_measure_or_an_error(seed, shares_of_negatives):
    rng = np.random.default_rng(seed)
    fold = np.repeat(range(len(shares_of_negatives)), rng.integers(3, 20, len(shares_of_negatives)))
    X = rng.normal(size=(len(fold), 12))
    is_told = rng.random(X.shape) < np.array(shares_of_negatives)[fold, None]
    y = np.where(rng.random(X.shape) < 0.4, 1.0, -1.0 * is_told)
    y[:, 0], X[:, 0] = 1, 1
    names = {"micro_f1", "lee_liu"}
    for test in (fold == number for number in np.unique(fold)):
        try:
            found = Echo().fit(X[~test], y[~test]).score(X[test], y[test])
        except ValueError as error:
            stopped = str(error)
            break
        values = by_hand(y[test], X[test] > 0)
        names = {name for name in names if found == pytest.approx(values[name])}
    else:
        assert names
        return
    assert "weak_label_scorer('lee_liu')" in stopped


def test_score_does_not_reward_predicting_everything():
    rng = np.random.default_rng(0)
    scarce, honest = signed(rng, 80, 3), signed(rng, 80, 200)
    good = np.where((scarce == 1) & (rng.random(scarce.shape) < 0.8), 1, -1)
    model, everything = Echo().fit(good, scarce), np.ones(scarce.shape)
    with pytest.warns(WeakLabelWarning, match="Lee-Liu"):
        assert model.score(good, scarce) > model.score(everything, scarce) == 1
    with pytest.raises(ValueError, match="reward predicting every label"):
        model.fit(good, honest).score(everything, scarce)


def test_complete_labels_get_micro_f1_whatever_the_training_labels():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 10)), signed(rng, 10, 10, (2, 10))
    model = Echo().fit(X, signed(rng, 150, 0))
    assert model.score(X[:2], y) == pytest.approx(by_hand(y, X[:2] > 0)["micro_f1"])


@pytest.mark.parametrize("cls", [MCWD, pytest.param(PropensityClassifier, marks=pytest.mark.slow)])
def test_real_classifiers_count_their_training_labels(cls):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)), signed(rng, 80, 200)
    model = cls(label_encoding="signed", sparse_output=False, random_state=0).fit(X, y)
    scarce_alone = signed(rng, 80, 30)
    expected = by_hand(scarce_alone, model.predict(X) == 1)
    assert model.score(X, scarce_alone) == pytest.approx(expected["micro_f1"])
    assert expected["micro_f1"] != expected["lee_liu"]


@pytest.fixture(scope="module")
def ranked():
    """Complete labels, half of their positives, and models' scores from best to worst."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(1500, 12)) + np.linspace(-1, 0, 12)
    y = (signal > 0.7).astype(int)
    models = [signal + noise * rng.normal(size=y.shape) for noise in (0.2, 0.6, 1, 2, 5)]
    return y, y * (rng.random(y.shape) < 0.5), models


@pytest.mark.parametrize("name", RANKING)
def test_positives_alone_order_models_as_the_truth_does(ranked, name):
    y, weak, models = ranked
    found = [weak_score(name, weak, None, None, scores) for scores in models]
    true = [weak_score(name, y, "nan", None, scores) for scores in models]
    assert kendalltau(found, true)[0] == pytest.approx(1)
    for flat in (np.zeros(y.shape), np.ones(y.shape), np.minimum(models[0], -2.5)):
        assert weak_score(name, weak, None, None, flat) < min(found)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, lambda y: np.where(y, 1, np.nan)])
def test_the_scorer_ranks_known_positives_among_all_cells(ranked, form):
    weak, X = ranked[1][:100], ranked[2][1][:100]
    model, expected = Echo(None).fit(X, weak), evaluate(weak, weak, X)
    for name in RANKING:
        sign = -1 if name in LOWER_IS_BETTER else 1
        assert weak_label_scorer(name)(model, X, form(weak)) == pytest.approx(sign * expected[name])
    rows = weak.any(axis=1)
    assert expected["ranking_average_precision"] == pytest.approx(
        theirs.label_ranking_average_precision_score(weak[rows], X[rows])
    )


def test_weak_score_refuses_what_it_cannot_have_and_skips_a_fold_without_positives():
    y = np.eye(3)
    assert (weak_criterion(y, None), weak_criterion(y, "nan")) == ("lee_liu", "micro_f1")
    for name in SET_MEASURES:
        for labels in (y, 0 * y):
            with pytest.raises(ValueError, match="needs known negatives"):
                weak_score(name, labels, None, y, y)
    with pytest.raises(ValueError, match="needs scores"):
        weak_score("one_error", y, None, y, None)
    with pytest.raises(ValueError, match="no scorer 'f2'"):
        weak_score("f2", y, None, y, y)
    assert all(np.isnan(weak_score(name, 0 * y, None, y, y)) for name in POSITIVE_ONLY_MEASURES)
    assert weak_score("hamming_loss", y, "nan", 0 * y, None) == pytest.approx(-1 / 3)
