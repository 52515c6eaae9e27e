"""Out-of-fold predictions, and how groups and weights travel through a search."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import model_selection as sk
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from skml_weaklabel import MCWD, PropensityClassifier, WeakLabelWarning
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.metrics import f1_score, lee_liu_score, roc_auc_score
from skml_weaklabel.model_selection import WeakLabelKFold, cross_val_predict, weak_label_scorer

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
TRUTH = (X > 0.3).astype(int)
HIDDEN = RNG.random(TRUTH.shape) < 0.25
TAGGED = TRUTH * ~HIDDEN
PARTIAL = np.where(HIDDEN, np.nan, TRUTH)
WEIGHTS = RNG.integers(1, 9, 60)
GROUPS = np.arange(60) // 4
NAMES = ["ash", "elm", "oak"]
FOLDS = list(sk.KFold(2, shuffle=True, random_state=0).split(X))
OURS = "skml_weaklabel.model_selection.cross_val_predict"


def mcwd(encoding=None):
    return MCWD(LogisticRegression(), k=5, label_encoding=encoding, random_state=0)


def by_hand(model, y, method, folds=FOLDS, **params):
    result = np.zeros((len(y), np.shape(y)[1]))
    for train, test in folds:
        model.fit(X[train], y[train], **{name: value[train] for name, value in params.items()})
        result[test] = to_dense(getattr(model, method)(X[test]))
    return result


@pytest.mark.parametrize(
    ("encoding", "y", "method"),
    [
        (None, np.where(TAGGED, 1, np.nan), "predict_proba"),
        ("nan", PARTIAL, "predict"),
        ("sentinel", np.where(HIDDEN, -1, TRUTH), "decision_function"),
        ("signed", np.where(HIDDEN, 0, 2 * TRUTH - 1), "predict_proba"),
    ],
)
def test_every_encoding_equals_the_hand_loop(encoding, y, method):
    result = cross_val_predict(mcwd(encoding), X, y, cv=FOLDS, method=method)
    np.testing.assert_allclose(to_dense(result), by_hand(mcwd(encoding), y, method))


def test_containers_equal_the_hand_loop():
    expected = by_hand(mcwd(), TAGGED, "decision_function")
    for wrap in (
        sparse.coo_array,
        np.ndarray.tolist,
        np.ma.masked_invalid,
        lambda a: a.view(np.matrix),
        lambda a: pd.DataFrame(a, columns=NAMES, index=range(60, 0, -1)),
        lambda a: pl.DataFrame(a, schema=NAMES),
    ):
        got = cross_val_predict(mcwd(), wrap(X), wrap(TAGGED), cv=FOLDS, method="decision_function")
        np.testing.assert_allclose(got, expected, atol=1e-6)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_weights_and_answers_follow_their_rows(routing):
    answers = HIDDEN * (2 * TRUTH - 1)
    folds = WeakLabelKFold(2).split(X, TAGGED, GROUPS)
    expected = by_hand(
        mcwd(), TAGGED, "predict_proba", folds, sample_weight=WEIGHTS, answers=answers
    )
    params = {"sample_weight": WEIGHTS.tolist(), "answers": sparse.coo_matrix(answers)}
    with sklearn.config_context(enable_metadata_routing=routing):
        model = mcwd().set_fit_request(sample_weight=True, answers=True) if routing else mcwd()
        got = cross_val_predict(
            model, X, TAGGED, groups=GROUPS, cv=2, params=params, method="predict_proba"
        )
    np.testing.assert_allclose(got.toarray(), expected)


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_a_tag_that_a_fold_lacks_shifts_no_column(method):
    train, test = FOLDS[0]
    tags = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in TAGGED]
    tags[test[0]].append("birch")
    answers = HIDDEN * (2 * TRUTH - 1)
    params = {"answers": np.insert(answers, 1, 0, axis=1)}
    got = to_dense(cross_val_predict(mcwd(), X, tags, cv=FOLDS, params=params, method=method))[test]
    expected = by_hand(mcwd(), TAGGED, method, [(train, test)], answers=answers)[test]
    np.testing.assert_allclose(got[:, [0, 2, 3]], expected)
    assert got[:, 1].max() <= min(expected.min(), 0)


def test_a_forests_list_becomes_a_matrix():
    y = np.column_stack([TRUTH, np.ones(60, int), np.zeros(60, int)])
    forest = RandomForestClassifier(5, random_state=0)
    got = cross_val_predict(forest, X, y, cv=2, method="predict_proba")
    assert roc_auc_score(TRUTH, got[:, :3]) > 0.9 and (got[:, 3:] == [1, 0]).all()


def test_overlapping_folds_are_refused():
    with pytest.raises(ValueError, match="exactly once"):
        cross_val_predict(mcwd(), X, TAGGED, cv=sk.ShuffleSplit(2, random_state=0))


def test_scikit_learns_recoding_is_named():
    def theirs(model, y):
        model.set_params(sparse_output=False)
        return sk.cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")

    for model, y in [
        (PropensityClassifier(random_state=0), np.where(TAGGED, 1, np.nan)),
        (MLkNN(), np.where(TAGGED, 1, np.nan)),
        (mcwd("signed"), 2 * TRUTH - 1),
    ]:
        with pytest.warns(WeakLabelWarning, match=f"looks recoded.*{OURS}"):
            theirs(model, y)
    with pytest.raises(ValueError, match=f"holds 2.*scikit-learn's cross_val_predict.*{OURS}"):
        theirs(mcwd("nan"), PARTIAL)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "y looks recoded")
        theirs(mcwd(), TAGGED)
        mcwd().fit(X, 1.0 - TAGGED)
        cross_val_predict(mcwd(), X, 1 - TAGGED, cv=2)
        mcwd().fit(X, [["a", "b"]] * 50 + [["a"]] * 10)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 5))
def test_groups_stay_whole_and_folds_even(seed, n_splits):
    rng = np.random.default_rng(seed)
    groups, y = rng.integers(0, 40, 200), rng.random((200, 4)) < [0.1, 0.2, 0.3, 0.5]
    splitter = WeakLabelKFold(n_splits, random_state=seed)
    folds = list(splitter.split(y, y, groups.astype(str)))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(200))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert abs(len(test) - 200 / n_splits) <= np.bincount(groups).max()
        assert y[test].any(axis=0).all()


def test_groups_are_stratified():
    pond, y = np.repeat(range(4), 2), np.repeat([[1, 0], [0, 1], [1, 0], [0, 1]], 2, axis=0)
    for seed in range(8):
        for _, test in WeakLabelKFold(2, random_state=seed).split(y, y, pond):
            assert y[test].sum(axis=0).tolist() == [2, 2]
    for groups, message in [(pond * 0, "1 groups"), (pond[1:], "8 rows"), ([None] * 8, "row 0")]:
        with pytest.raises(ValueError, match=message):
            next(WeakLabelKFold(2).split(y, y, groups))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("several", [False, True])
def test_a_weighted_search_scores_with_weights(routing, several):
    if not routing and tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 7):
        pytest.skip("This scikit-learn gives scorers weights only by routing.")
    expected = []
    for train, test in WeakLabelKFold(2).split(X, PARTIAL, GROUPS):
        model = mcwd("nan").fit(X[train], PARTIAL[train], sample_weight=WEIGHTS[train])
        expected.append(
            f1_score(PARTIAL[test], model.predict(X[test]), sample_weight=WEIGHTS[test])
        )
    scoring = weak_label_scorer("micro_f1")
    if several:
        scoring = {"score": scoring, "auc": weak_label_scorer("roc_auc")}
    with sklearn.config_context(enable_metadata_routing=routing):
        model = mcwd("nan").set_fit_request(sample_weight=True) if routing else mcwd("nan")
        search = sk.GridSearchCV(
            model,
            {"k": [5]},
            cv=WeakLabelKFold(2),
            scoring=scoring,
            refit=False,
            error_score="raise",
        )
        search.fit(X, PARTIAL, sample_weight=WEIGHTS, groups=GROUPS)
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(np.mean(expected))


def test_a_scorer_can_decline_the_weights():
    scorer = weak_label_scorer("lee_liu")
    assert scorer.get_metadata_routing().consumes("score", ["sample_weight"])
    scorer.set_score_request(sample_weight=False)
    assert not scorer.get_metadata_routing().consumes("score", ["sample_weight"])


def test_one_known_negative_does_not_reward_a_flood():
    y = TAGGED.copy()
    y[np.flatnonzero(TRUTH[:, 0] == 0)[0], 0] = -1
    model = mcwd("signed").fit(X, y)
    expected = lee_liu_score(TAGGED, model.predict(X))
    with pytest.warns(WeakLabelWarning, match="score is the Lee-Liu criterion"):
        assert model.score(X, y) == weak_label_scorer("lee_liu")(model, X, y) == expected
    with pytest.warns(WeakLabelWarning, match="few known negatives.*lee_liu"):
        weak_label_scorer("micro_f1")(model, X, y)
    mostly_ones = (X > -1).astype(int)
    assert model.score(X, 2 * mostly_ones - 1) == f1_score(mostly_ones, model.predict(X))
