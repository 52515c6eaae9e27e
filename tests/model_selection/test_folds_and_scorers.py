import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skml_weaklabel import MCWD
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score, lee_liu_score, ranking_loss
from skml_weaklabel.model_selection import WeakLabelKFold, weak_label_scorer

from .. import real_data


def folds_of(y, *arguments, **options):
    return [test.tolist() for _, test in WeakLabelKFold(*arguments, **options).split(y, y)]


def assert_labels_reach_every_fold_they_can(y, folds):
    reached = sum(y[fold].any(axis=0).astype(int) for fold in folds)
    np.testing.assert_array_equal(reached, np.minimum(y.sum(axis=0), len(folds)))


@given(st.integers(0, 10**6), st.integers(30, 90), st.integers(2, 6))
def test_folds_partition_the_rows_and_spread_rare_labels(seed, n_rows, n_splits):
    y = np.random.default_rng(seed).random((n_rows, 8)) < np.geomspace(0.03, 0.5, 8)
    folds = folds_of(y, n_splits, random_state=seed)
    assert sorted(np.concatenate(folds)) == list(range(n_rows))
    assert np.ptp([len(fold) for fold in folds]) <= 1
    assert_labels_reach_every_fold_they_can(y, folds)


@pytest.mark.parametrize("name", ["cal500", "enron", "medical", "corel5k"])
def test_rare_labels_of_real_sets_reach_every_fold(name):
    y = hide_labels(real_data.load(name).y, random_state=0)
    assert_labels_reach_every_fold_they_can(y, folds_of(y, 10))


def test_folds_follow_the_seed_and_the_positives_alone(weak):
    y = weak[1]
    for form in (
        2 * y - 1,
        np.where(y, 1, np.nan),
        sparse.csr_array(y),
        pd.DataFrame(y),
        y.tolist(),
    ):
        assert folds_of(form) == folds_of(y)
    assert folds_of(y, random_state=1) != folds_of(y)
    with pytest.raises(ValueError, match="exceeds the 90 rows"):
        folds_of(y, 91)


@pytest.mark.parametrize("name", ["micro_f1", "f1_macro", "ranking_loss", "lee_liu"])
def test_grid_search_with_unknown_cells(complete, name):
    X, y = complete
    search = GridSearchCV(
        MCWD(label_encoding="nan", random_state=0),
        {"k": [1, 10]},
        cv=WeakLabelKFold(3),
        scoring=weak_label_scorer(name),
        error_score="raise",
    ).fit(X, hide_labels(y, "cells", random_state=0))
    assert np.ptp(search.cv_results_["mean_test_score"]) > 0


def test_scorers_use_the_estimators_encoding_and_negate_losses(complete):
    X, y = complete
    partial = hide_labels(y, "cells", random_state=0)
    signed = np.nan_to_num(2 * partial - 1)
    model = make_pipeline(StandardScaler(), MCWD(label_encoding="signed")).fit(X, signed)
    assert weak_label_scorer("micro_f1")(model, X, signed) == f1_score(partial, model.predict(X))
    loss = ranking_loss(partial, model.decision_function(X), empty_rows="skip")
    assert weak_label_scorer("ranking_loss", label_encoding="nan")(model, X, partial) == -loss


def test_positives_alone_refuse_f1_and_allow_lee_liu(weak):
    model = MCWD().fit(*weak)
    with pytest.raises(ValueError, match="lee_liu"):
        weak_label_scorer("micro_f1")(model, *weak)
    with pytest.raises(ValueError, match="lee_liu"):
        weak_label_scorer("f1_micro", label_encoding="positive_only")
    with pytest.raises(ValueError, match="no scorer 'f2'"):
        weak_label_scorer("f2")
    assert weak_label_scorer("lee_liu")(model, *weak) == lee_liu_score(
        weak[1], model.predict(weak[0])
    )


def test_a_foreign_classifier_with_a_constant_label(complete):
    X, y = complete
    y[:, 0] = 0
    forest = RandomForestClassifier(5, bootstrap=False).fit(X, y)
    assert weak_label_scorer("one_error", label_encoding="nan")(forest, X, y) == 0
