"""Measures give the same for lists of tags as for the matrices behind them."""

from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer

from skml_weaklabel import WeakLabelWarning, metrics

TRUTH = [["b", "a"], [], ["c"], ["a"]]
PREDICTED = [["a"], ["d"], ["c", "b"], []]
NAMES = ["d", "unused", "a", "c", "b"]
SCORES = np.random.default_rng(0).random((4, 5))
WEIGHTS = [1, 2, 0.5, 3]
RANKING_MEASURES = [
    metrics.one_error,
    metrics.coverage,
    metrics.ranking_loss,
    metrics.ranking_average_precision,
    partial(metrics.precision_at_k, k=2),
    metrics.ndcg_score,
    partial(metrics.roc_auc_score, average="micro"),
    partial(metrics.average_precision_score, average="micro"),
    partial(metrics.propensity_scored_precision_at_k, k=2, label_weights=[1, 2, 3, 4, 5]),
    partial(metrics.propensity_scored_ndcg_at_k, label_weights=[1, 2, 3, 4, 5]),
]


def binarized(rows, names=NAMES):
    return MultiLabelBinarizer(classes=list(names)).fit_transform(rows)


def frame(rows, names=NAMES):
    return pd.DataFrame(binarized(rows, names), columns=list(names))


ROW = st.lists(st.sampled_from("abcde"), max_size=4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(ROW, ROW, st.integers(1, 3)), min_size=1, max_size=6),
    st.none() | st.permutations("abcdef"),
    st.sampled_from(["micro", "macro", "weighted", "samples", None]),
)
def test_set_measures_equal_scikit_learn(rows, label_names, average):
    # Scikit-learn does not take a single column as labels.
    truth, predicted, weights = zip(*rows, (["a"], ["b"], 1), strict=True)
    names = label_names or sorted(set().union(*truth, *predicted))
    matrices = binarized(truth, names), binarized(predicted, names)
    ours, theirs = {"label_names": label_names}, {"sample_weight": weights}
    for name in "f1_score", "precision_score", "recall_score", "jaccard_score":
        found = getattr(metrics, name)(truth, predicted, average=average, **ours, **theirs)
        expected = getattr(sk, name)(*matrices, average=average, zero_division=0, **theirs)
        assert_allclose(found, expected)
    for name in "hamming_loss", "accuracy_score":
        found = getattr(metrics, name)(truth, predicted, **ours, **theirs)
        assert_allclose(found, getattr(sk, name)(*matrices, **theirs))
    counts = metrics.confusion_matrix(truth, predicted, **ours, **theirs)
    assert_allclose(counts, sk.multilabel_confusion_matrix(*matrices, **theirs))


@pytest.mark.parametrize(
    "measure",
    [
        partial(metrics.fbeta_score, beta=2, average="macro"),
        metrics.lee_liu_score,
        metrics.recovery_accuracy,
        metrics.evaluate,
    ],
)
def test_the_other_measures_of_sets(measure):
    expected = measure(binarized(TRUTH), binarized(PREDICTED), sample_weight=WEIGHTS)
    assert measure(TRUTH, PREDICTED, label_names=NAMES, sample_weight=WEIGHTS) == expected


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: tuple(map(tuple, rows)),
        lambda rows: list(map(set, rows)),
        lambda rows: pd.Series([row or None for row in rows], index=[9, 3, 5, 1]),
        lambda rows: pd.Series(list(map(np.array, rows))),
        pl.Series,
    ],
)
def test_containers(form):
    expected = metrics.label_report(frame(TRUTH, "abcd"), frame(PREDICTED, "abcd"))
    pd.testing.assert_frame_equal(metrics.label_report(form(TRUTH), form(PREDICTED)), expected)


def test_spellings_of_a_tag_are_one_label():
    with pytest.warns(WeakLabelWarning, match="'JAM' as 'jam'"):
        report = metrics.label_report([["jam"], ["jam"]], [[" JAM"], [""]])
    assert report["recall"].iloc[:-3].to_dict() == {"jam": 0.5}
    assert metrics.f1_score([["jam"], []], pd.DataFrame({"Jam": [1, 0]})) == 1


def test_tags_that_look_like_cells_are_told_by_the_other_side():
    assert metrics.f1_score([["0", "1"], ["1"]], [["1"], ["1"]]) == 0.8
    assert metrics.f1_score([["0"], ["1"]], [["1"], ["1"]], label_names=["0", "1"]) == 0.5


def test_rows_without_tags():
    nothing = [[]] * 4
    assert metrics.hamming_loss(TRUTH, nothing) == metrics.hamming_loss(nothing, TRUTH) == 4 / 12
    assert metrics.accuracy_score(nothing, nothing, label_names=["a"]) == 1


@pytest.mark.parametrize("form", [pd.DataFrame, lambda table: pl.DataFrame(table.to_dict("list"))])
def test_a_frame_is_matched_by_name(form):
    expected = metrics.label_report(frame(TRUTH), frame(PREDICTED))
    for pair in (TRUTH, form(frame(PREDICTED))), (form(frame(TRUTH)), PREDICTED):
        pd.testing.assert_frame_equal(metrics.label_report(*pair), expected)
    reordered = metrics.label_report(TRUTH, form(frame(PREDICTED)), NAMES[::-1])
    pd.testing.assert_frame_equal(reordered.iloc[:5], expected.loc[NAMES[::-1]])


def test_a_frame_keeps_its_unknown_cells_and_a_tag_that_it_lacks_counts():
    truth, predicted = pd.DataFrame({"b": [1, np.nan]}), [["b", "a"], ["b"]]
    before = deepcopy((truth, predicted))
    with pytest.warns(WeakLabelWarning, match="y_true has no column for the tags 'a'"):
        report = metrics.label_report(truth, predicted)
    assert report["fp"].iloc[:2].to_dict() == {"b": 0, "a": 1}
    assert truth.equals(before[0])
    assert predicted == before[1]


def test_a_tag_that_label_names_lacks_counts():
    with pytest.warns(WeakLabelWarning, match="label_names lacks the tags 'b', 'd'"):
        report = metrics.label_report(TRUTH, PREDICTED, ["c", "a"])
    assert list(report.index[:-3]) == ["c", "a", "b", "d"]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, pd.DataFrame])
def test_label_names_name_a_bare_matrix(form):
    found = metrics.confusion_matrix(TRUTH, form(binarized(PREDICTED)), label_names=np.array(NAMES))
    assert_array_equal(found, sk.multilabel_confusion_matrix(*map(binarized, (TRUTH, PREDICTED))))


@pytest.mark.parametrize("measure", RANKING_MEASURES)
def test_ranking_measures(measure):
    expected = measure(binarized(TRUTH), SCORES)
    assert measure(TRUTH, pd.DataFrame(SCORES, columns=NAMES)) == expected
    assert measure(TRUTH, SCORES, label_names=NAMES) == expected


@pytest.mark.parametrize("scores", [[[0.0, 0.5]], [[-1e30, -5]], sparse.csr_matrix([[0.1, 0.5]])])
def test_a_tag_without_a_score_ranks_last(scores):
    with pytest.warns(WeakLabelWarning, match="y_score has no column for the tags 'new'"):
        loss = metrics.ranking_average_precision([["new", "a"]], scores, label_names=["a", "b"])
    assert loss == pytest.approx((1 / 2 + 2 / 3) / 2)


@pytest.mark.filterwarnings("ignore:.*label\\(s\\)")
def test_evaluate_measures_all_on_the_same_labels():
    expected = metrics.evaluate(binarized(TRUTH), binarized(PREDICTED), SCORES)
    assert metrics.evaluate(TRUTH, PREDICTED, pd.DataFrame(SCORES, columns=NAMES)) == expected
    of_a_forest = [np.column_stack([1 - column, column]) for column in SCORES.T]
    assert metrics.evaluate(TRUTH, PREDICTED, of_a_forest, label_names=NAMES) == expected


def test_weights_of_labels_go_by_name():
    weights = metrics.inverse_propensities(TRUTH, label_names=NAMES)
    assert_array_equal(weights, metrics.inverse_propensities(binarized(TRUTH)))
    measure = partial(metrics.propensity_scored_precision_at_k, k=2)
    by_name = pd.Series(weights, NAMES).sort_index()
    found = measure(TRUTH, SCORES, label_weights=by_name, label_names=NAMES)
    assert found == measure(binarized(TRUTH), SCORES, label_weights=weights)


def test_recovery():
    weak, recovered = [["a"], [], [], ["a"]], [["a", "b"], ["d"], [], ["a"]]
    expected = metrics.evaluate_recovery(*map(binarized, (TRUTH, weak, recovered)), SCORES)
    assert metrics.evaluate_recovery(TRUTH, weak, recovered, SCORES, label_names=NAMES) == expected


def test_a_label_that_the_weak_labels_lack_was_hidden():
    weak = pd.DataFrame({"a": [1, 0, 0, np.nan]})
    with pytest.warns(WeakLabelWarning, match="y_weak has no column"):
        results = metrics.evaluate_recovery(TRUTH, weak, PREDICTED, label_encoding="nan")
    assert results["recovery_recall"] == 1 / 3


def test_the_plot_names_the_tags():
    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    metrics.plot_confusion_matrix(TRUTH, PREDICTED, ax=ax)
    assert [text.get_text() for text in ax.get_yticklabels()] == list("abcd")


def test_a_flat_list_of_strings_is_a_vector_of_classes():
    assert metrics.confusion_matrix(["ab", "c"], ["ab", "ab"]).tolist() == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.f1_score([[], []], [[], []]), "No row of y_true or y_pred has a tag"),
        (lambda: metrics.f1_score(TRUTH, PREDICTED[:3]), "y_true has 4 rows but y_pred has 3"),
        (lambda: metrics.f1_score(TRUTH, frame(TRUTH[:1])), "y_true has 4 rows but y_pred has 1"),
        (lambda: metrics.f1_score(TRUTH, binarized(TRUTH)), "columns of y_pred have no names"),
        (lambda: metrics.evaluate(TRUTH, TRUTH, SCORES), "columns of y_score have no names"),
        (lambda: metrics.coverage(TRUTH, SCORES, label_names=["a"]), "1 names for 5 labels"),
        (lambda: metrics.f1_score([[1, 0]], [[1, 0]], label_names=["a"]), "1 names for 2 labels"),
        (lambda: metrics.f1_score(TRUTH, TRUTH, label_names=["a", "a"]), "repeated .* 'a'"),
        (lambda: metrics.f1_score(TRUTH, TRUTH, label_names="abc"), "Pass a list of names"),
        (lambda: metrics.f1_score(TRUTH, [["a", 1]] * 4), r"Row 0 of y_pred is \['a', 1\]"),
        (lambda: metrics.label_report(TRUTH, list("abca")), "y_pred holds 'a' at row 0"),
        (lambda: metrics.coverage(TRUTH, PREDICTED), "y_score is lists of tags"),
        (
            lambda: metrics.evaluate_recovery(TRUTH, TRUTH, TRUTH, label_encoding="nan"),
            "hold positives only",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
