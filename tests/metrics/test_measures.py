import itertools
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk
from sklearn.exceptions import UndefinedMetricWarning

from skml_weaklabel import metrics as ours

NAN = np.nan
AVERAGES = ["micro", "macro", "weighted", "samples"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@st.composite
def outputs(draw):
    """Truth, predictions and scores, with ties, empty rows and full rows."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(2, 9)), draw(st.integers(2, 7))
    truth = (rng.random(shape) < rng.choice([0, 0.3, 0.6, 1], (shape[0], 1))).astype(int)
    truth[:2, 0] = 1, 0
    predicted = (rng.random(shape) < rng.random((shape[0], 1))).astype(int)
    return truth, predicted, rng.integers(-1, draw(st.sampled_from([0, 2, 99])), shape) / 4


@settings(max_examples=50)
@given(outputs(), st.sampled_from([np.asarray, sparse.csr_matrix]))
@pytest.mark.slow
def test_complete_labels_equal_scikit_learn(output, container):
    truth, predicted, scores = output
    y, p, s = map(container, output)
    weights = np.arange(1, len(truth) + 1)
    for name, average in itertools.product(
        ["f1", "fbeta", "precision", "recall", "jaccard"], [*AVERAGES, None]
    ):
        options = {"average": average} | (
            {"beta": 2, "sample_weight": weights} if name == "fbeta" else {}
        )
        expected = getattr(sk, f"{name}_score")(truth, predicted, zero_division=0, **options)
        assert getattr(ours, f"{name}_score")(y, p, **options) == pytest.approx(expected)
    auc = sk.roc_auc_score(truth, scores, average=None)
    pairs = [
        (ours.hamming_loss(y, p), sk.hamming_loss(truth, predicted)),
        (ours.accuracy_score(y, p), sk.accuracy_score(truth, predicted)),
        (ours.coverage(y, s), sk.coverage_error(truth, scores)),
        (ours.ranking_loss(y, s), sk.label_ranking_loss(truth, scores)),
        (
            ours.ranking_average_precision(y, s),
            sk.label_ranking_average_precision_score(truth, scores),
        ),
        *((ours.ndcg_score(y, s, k), sk.ndcg_score(truth, scores, k=k)) for k in (None, 1, 3)),
        (ours.roc_auc_score(y, s), np.nanmean(auc)),
        (
            ours.roc_auc_score(y, s, average="micro"),
            sk.roc_auc_score(truth, scores, average="micro"),
        ),
        (ours.average_precision_score(y, s), sk.average_precision_score(truth, scores)),
    ]
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-12)


def row_measures(cells):
    """The per-row ranking measures of (truth, score) pairs, by their definitions."""
    yes, no = ([s for t, s in cells if t == wanted] for wanted in (1, 0))
    # Averaging over every order of the labels shares tied places evenly.
    orders = [[t for t, _ in sorted(p, key=lambda c: -c[1])] for p in itertools.permutations(cells)]
    discounts = 1 / np.log2([2, 3, 4])
    return {
        "one_error": np.mean([1 - order[0] for order in orders]),
        "precision_at_3": np.mean([sum(order[:3]) / len(order[:3]) for order in orders]),
        "ndcg_at_3": np.mean(
            [sum(t * d for t, d in zip(o, discounts, strict=False)) for o in orders]
        )
        / sum(discounts[: len(yes)]),
        "coverage": sum(s >= min(yes) for s in yes + no),
        "ranking_loss": sum(n >= r for r in yes for n in no) / max(len(yes) * len(no), 1),
        "ranking_average_precision": np.mean(
            [sum(s >= r for s in yes) / sum(s >= r for s in yes + no) for r in yes]
        ),
    }


def f1_of(cells):
    return 2 * sum(t * p for t, p in cells) / max(sum(t + p for t, p in cells), 1)


def auc_of(cells):
    return np.mean([np.sign(r - n) / 2 + 0.5 for t, r in cells if t for u, n in cells if not u])


def known_cells(truth, values):
    lines = zip(truth.tolist(), values.tolist(), strict=True)
    lines = [[(t, v) for t, v in zip(*line, strict=True) if t in (0, 1)] for line in lines]
    return [line for line in lines if line]


@settings(max_examples=60)
@given(outputs(), st.integers(0, 99))
def test_unknown_truth_equals_plain_loops(output, seed):
    truth, predicted, scores = (matrix[:, :5] for matrix in output)
    truth = np.where(np.random.default_rng(seed).random(truth.shape) < 0.35, NAN, truth)
    truth[:2, 0] = 1, 0
    rows, labels = known_cells(truth, predicted), known_cells(truth.T, predicted.T)
    pooled, scored_labels = list(itertools.chain(*rows)), known_cells(truth.T, scores.T)
    ranked = [row_measures(row) for row in known_cells(truth, scores) if any(t for t, _ in row)]
    expected = {name: np.mean([row[name] for row in ranked]) for name in ranked[0]} | {
        "micro_f1": f1_of(pooled),
        "macro_f1": np.mean([f1_of(label) for label in labels]),
        "weighted_f1": np.average(
            [f1_of(c) for c in labels], weights=[sum(t for t, _ in c) for c in labels]
        ),
        "samples_f1": np.mean([f1_of(row) for row in rows]),
        "micro_precision": sum(t * p for t, p in pooled) / max(sum(p for _, p in pooled), 1),
        "jaccard": np.mean([sum(map(min, row)) / max(sum(map(max, row)), 1) for row in rows]),
        "hamming_loss": np.mean([t != p for t, p in pooled]),
        "subset_accuracy": np.mean([all(t == p for t, p in row) for row in rows]),
        "micro_auc": auc_of(list(itertools.chain(*scored_labels))),
        "macro_auc": np.mean([auc_of(c) for c in scored_labels if len({t for t, _ in c}) == 2]),
    }
    results = ours.evaluate(truth, predicted, scores)
    assert {name: results[name] for name in expected} == pytest.approx(expected)


TIE = [[1, 0, 0]], [[0.5, 0.5, 0.1]]
LATE_TIE = [[0, 1, 0]], [[0.5, 0.5, 0.1]]
EMPTY_ROW = [[0, 1, 0], [0, 0, 0]], [[0.9, 0.5, 0.1]] * 2
# Label 0 is right, label 1 is absent from both, label 2 is missed.
SETS = [[1, 0, 1], [0, 0, 0]], [[1, 0, 0], [0, 0, 0]]
TIED_ROWS = [[1, 0], [0, 0], [1, 0]], [[0.5, 0.1], [0.5, 0.2], [0.1, 0.3]]


@pytest.mark.parametrize(
    ("measure", "case", "options", "default", "mulan", "meka"),
    [
        (ours.one_error, TIE, {}, 0.5, 1, 0),
        (ours.one_error, LATE_TIE, {}, 0.5, 0, 1),
        (ours.one_error, ([[1, 0], [0, 0]], [[1, 0]] * 2), {}, 0, 0.5, 0.5),
        (ours.coverage, TIE, {}, 2, 1, None),
        (ours.coverage, LATE_TIE, {}, 2, 0, None),
        (ours.coverage, EMPTY_ROW, {}, 1, 0.5, None),
        (ours.ranking_loss, LATE_TIE, {}, 0.5, 0, None),
        (ours.ranking_loss, ([[1, 1, 0]], [[0.5, 0.5, 0.9]]), {}, 1, 1, 1),
        (ours.ranking_loss, EMPTY_ROW, {}, 0.25, 0.25, 0.25),
        (ours.ranking_loss, EMPTY_ROW, {"empty_rows": "skip"}, 0.5, 0.5, 0.5),
        (ours.ranking_average_precision, LATE_TIE, {}, 0.5, 1, 0.5),
        (ours.ranking_average_precision, EMPTY_ROW, {}, 0.75, 0.5, 0.75),
        (ours.precision_at_k, TIE, {"k": 1}, 0.5, None, None),
        (ours.f1_score, SETS, {"average": "macro"}, 1 / 3, 2 / 3, 1 / 3),
        (ours.f1_score, SETS, {"average": "samples"}, 1 / 3, 5 / 6, 1 / 3),
        (ours.f1_score, SETS, {"average": "weighted"}, 0.5, None, None),
        (ours.precision_score, SETS, {"average": "macro"}, 1 / 3, 2 / 3, 1 / 3),
        (ours.recall_score, SETS[::-1], {"average": "macro"}, 1 / 3, 2 / 3, 1 / 3),
        (ours.jaccard_score, SETS, {}, 0.25, 0.75, 0.75),
        (ours.average_precision_score, TIED_ROWS, {}, 7 / 24, 5 / 6, None),
        (ours.roc_auc_score, TIED_ROWS, {}, 0.25, None, None),
        (ours.hamming_loss, ([[1, NAN]], [[0, 0]]), {}, 1, None, None),
    ],
)
def test_conventions_by_hand(measure, case, options, default, mulan, meka):
    for convention, expected in {None: default, "mulan": mulan, "meka": meka}.items():
        if expected is None:
            with pytest.raises(ValueError, match=convention):
                measure(*case, convention=convention, **options)
        else:
            assert measure(*case, convention=convention, **options) == pytest.approx(expected)


def test_evaluate_says_what_a_convention_lacks():
    with pytest.warns(UserWarning, match="does not define.*coverage"):
        results = ours.evaluate(EMPTY_ROW[0], SETS[1], EMPTY_ROW[1], convention="meka")
    assert "coverage" not in results and results["ranking_average_precision"] == 0.75


def test_a_constant_score_earns_no_one_error_of_zero():
    assert ours.one_error(np.eye(4), np.ones((4, 4))) == 0.75


def test_leaving_a_label_out_of_auc_warns():
    with pytest.warns(UndefinedMetricWarning, match="1 label"):
        ours.roc_auc_score(*TIED_ROWS)


def test_lee_liu_by_hand():
    truth = [[1, 0, 0, 0], [1, NAN, 0, 0]]
    assert ours.lee_liu_score(truth, [[1, 0, 0, 0], [0, 1, 1, 0]]) == pytest.approx(0.25 / (3 / 8))
    assert [ours.lee_liu_score(truth, np.full((2, 4), value)) for value in (0, 1)] == [0, 1]


def test_recovery_by_hand():
    truth, weak, recovered = [[1, 1, 0, 1, 0]], [[1, 0, 0, 0, 0]], [[1, 1, 1, 0, 1]]
    assert ours.evaluate_recovery(truth, weak, recovered, [[0, 9, 8, 1, 7]]) == pytest.approx(
        {
            "recovery_accuracy": 0.4,
            "recovery_micro_f1": 4 / 7,
            "recovery_precision": 1 / 3,
            "recovery_recall": 0.5,
            "recovery_average_precision": 0.75,
        }
    )
    assert ours.recovery_accuracy(truth, recovered) == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("measure", "arguments", "message"),
    [
        (ours.f1_score, ([[1, 0]], [[1, 0, 0]]), "shape"),
        (ours.f1_score, ([[1, 0]], [[0.9, 0.1]]), "threshold the scores"),
        (ours.f1_score, ([[0.9, 0.1]], [[1, 0]]), "truth first"),
        (ours.f1_score, ([[1, -1]], [[1, 0]]), "NaN for unknown"),
        (ours.hamming_loss, ([[NAN, NAN]], [[1, 0]]), "nothing to score"),
        (ours.ranking_loss, ([[1, 0]], [[NAN, 0]]), "finite"),
        (ours.one_error, ([[0, 0]], [[1, 0]]), "nothing to rank"),
        (ours.roc_auc_score, ([[1, 0]], [[1, 0]]), "every label"),
        (ours.lee_liu_score, ([[0, 0]], [[1, 0]]), "no known positive"),
        (ours.evaluate_recovery, ([[1, 0]], [[1, 0]], [[1, 0]]), "nothing to recover"),
        (ours.label_report, ([1, 0], [0.9, 0.1]), "not scores"),
        (ours.label_report, ([1, 0], ["1", "0"]), "one kind"),
        (ours.label_report, ([1, 0], [1, 0], ["a"]), "1 names for 2"),
    ],
)
def test_bad_input(measure, arguments, message):
    with pytest.raises(ValueError, match=message), warnings.catch_warnings(action="error"):
        measure(*arguments)


def test_mulan_on_a_truth_of_empty_rows():
    results = ours.evaluate([[0, 0]] * 2, [[0, 0], [1, 0]], [[0.1, 0.2]] * 2, convention="mulan")
    expected = {"one_error": 1, "coverage": 0, "ranking_loss": 0, "samples_f1": 0.5}
    assert {name: results[name] for name in expected} == expected
    assert np.isnan([results["ranking_average_precision"], results["mean_average_precision"]]).all()


def test_a_score_that_meka_reads_as_missing_is_not_ranked_in_its_name():
    truth, scores = [[1, 0], [0, 1]], [[-1, 0.5], [0.2, 0.7]]
    for measure in (ours.ranking_loss, ours.ranking_average_precision, ours.roc_auc_score):
        with pytest.raises(ValueError, match="MEKA reads as a missing score"):
            measure(truth, scores, convention="meka")
    results = ours.evaluate(truth, truth, scores, convention="meka")
    assert results["one_error"] == 0.5 and "ranking_loss" not in results
