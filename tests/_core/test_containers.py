"""Labels and scores keep their meaning in any container, and weights reach every measure."""

import inspect
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier

from skml_weaklabel import MCWD, WeakLabelWarning, metrics
from skml_weaklabel._core.validation import check_features
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.model_selection import weak_label_scorer

from ..public_estimators import ESTIMATORS, answers, make

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
NAMES = ["oak", "ash", "yew", "elm"]
NO_MEASURES = {"Quality", "inverse_propensities", "plot_confusion_matrix"}
SEEDS = st.integers(0, 10**6)


def untidy(layout, values):
    """Store every other zero, and each other value as two entries that add up to it."""
    rows, columns = np.nonzero((values != 0) | (np.indices(values.shape).sum(axis=0) % 2 == 0))
    data = np.column_stack([2.0 * values[rows, columns], -1.0 * values[rows, columns]]).ravel()
    starts = np.searchsorted(rows.repeat(2), np.arange(len(values) + 1))
    return sparse.csr_array((data, columns.repeat(2), starts), values.shape).asformat(layout)


CONTAINERS = {
    "matrix": lambda a: a.view(np.matrix),
    "masked": lambda a: np.ma.array(np.nan_to_num(a, nan=1), mask=np.isnan(a)),
    "lists": np.ndarray.tolist,
    "nullable": lambda a: pd.DataFrame(a, columns=NAMES).convert_dtypes(),
    "polars": lambda a: pl.DataFrame(a, schema=NAMES, orient="row").fill_nan(None),
    "objects": lambda a: CONTAINERS["nullable"](a).astype(object),
    "sparse frame": lambda a: pd.DataFrame(a).astype(pd.SparseDtype(float)),
    "csr_matrix": sparse.csr_matrix,
    **{f: partial(untidy, f) for f in ("csr", "csc", "coo", "bsr", "lil", "dok", "dia")},
}
FOR_LABELS = CONTAINERS | {
    "boolean": lambda a: CONTAINERS["nullable"](a).astype("boolean"),
    "polars boolean": lambda a: CONTAINERS["polars"](a).cast(pl.Boolean),
}


def outputs(seed, with_unknown=False, n_rows=12):
    rng = np.random.default_rng(seed)
    truth, predicted = (rng.random((2, n_rows, 4)) < 0.4).astype(float)
    if with_unknown:
        truth[rng.random(truth.shape) < 0.2] = np.nan
    truth[:2] = [[1, 0, 1, 0], [0, 1, 0, 1]]
    return truth, predicted, rng.integers(0, 5, truth.shape) / 4


def every_measure(truth, predicted, scores, **options):
    """Call each public function that compares the truth with an output."""
    weak = pd.DataFrame(np.zeros((np.shape(truth)[0], 4)))
    given = {"y_true": truth, "y_pred": predicted, "y_recovered": predicted, "y_score": scores}
    given |= {"y_weak": weak, "beta": 2, "k": 2, "label_weights": [1, 2, 3, 4]}
    results = []
    for name in sorted(set(metrics.__all__) - NO_MEASURES):
        measure = getattr(metrics, name)
        wanted = inspect.signature(measure).parameters
        result = measure(**{key: given[key] for key in given if key in wanted}, **options)
        results.extend(result.values() if isinstance(result, dict) else np.ravel(result))
    return results


@pytest.mark.parametrize("container", FOR_LABELS)
@settings(max_examples=2)
@given(seed=SEEDS)
def test_every_measure_in_every_container(container, seed):
    truth, predicted, scores = outputs(seed, with_unknown=seed % 2)
    wrap = FOR_LABELS[container]
    got = every_measure(wrap(truth), wrap(predicted), CONTAINERS.get(container, np.array)(scores))
    np.testing.assert_allclose(got, every_measure(truth, predicted, scores))


@pytest.mark.parametrize("container", FOR_LABELS)
@settings(max_examples=5)
@given(seed=SEEDS)
def test_missing_cells_stay_missing(container, seed):
    values = outputs(seed, with_unknown=True)[0]
    wrapped = FOR_LABELS[container](values)
    np.testing.assert_array_equal(parse_labels(wrapped, "nan").with_nan(), values)
    np.testing.assert_array_equal(sparse.csr_matrix(check_features(wrapped)).toarray(), values)


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_every_estimator_in_the_other_containers(cls):
    y, _, noise = outputs(0, n_rows=16)
    X = y + noise
    X[3, 1] = np.nan
    expected = answers(make(cls).fit(X, y), X)
    for features, labels in [
        ("masked", "boolean"),
        ("polars", "polars boolean"),
        ("csr", "coo"),
        ("nullable", "masked"),
    ]:
        wrapped = CONTAINERS[features](X)
        fitted = make(cls).fit(wrapped, FOR_LABELS[labels](y))
        np.testing.assert_allclose(answers(fitted, wrapped), expected, atol=1e-9, err_msg=features)


@pytest.mark.parametrize("container", ["nullable", "polars"])
def test_named_columns_are_matched_by_name(container):
    arrays = outputs(1)
    truth, predicted, scores = map(CONTAINERS[container], arrays)
    got = every_measure(truth, predicted[sorted(NAMES)], scores[NAMES[::-1]])
    np.testing.assert_allclose(got, every_measure(*arrays))
    other = pd.DataFrame(arrays[1], columns=["fir", *NAMES[1:]])
    for measure in (
        metrics.f1_score,
        metrics.coverage,
        metrics.roc_auc_score,
        metrics.label_report,
    ):
        with pytest.raises(ValueError, match=r"differ in the labels \['fir', 'oak'\]"):
            measure(truth, other)
    X = arrays[0] + arrays[2]
    model = MCWD(k=3, label_encoding="nan").fit(X, truth)
    for score in (model.score, partial(weak_label_scorer("roc_auc"), model)):
        assert score(X, truth[sorted(NAMES)]) == score(X, arrays[0])
        with pytest.raises(ValueError, match="differ in the labels"):
            score(X, other)


def test_numbers_as_names_repeated_names_and_named_weights():
    truth, _, scores = outputs(2)
    numbered, named = pd.DataFrame(truth), pd.DataFrame(truth, columns=NAMES)
    assert (
        metrics.f1_score(numbered, numbered[[2, 0, 3, 1]]) == metrics.f1_score(named, numbered) == 1
    )
    with pytest.raises(ValueError, match="repeats"):
        metrics.f1_score(named[["oak", "oak", "ash"]], named[["oak", "ash", "ash"]])
    worth = pd.Series([1, 2, 3, 9], NAMES)
    measure = partial(metrics.propensity_scored_precision_at_k, named, scores, 1)
    assert measure(label_weights=worth.sort_index()) == measure(label_weights=[1, 2, 3, 9])


def test_a_forests_list_of_probabilities():
    truth, predicted, X = outputs(3)
    per_label = RandomForestClassifier(3, random_state=0).fit(X, truth).predict_proba(X)
    stacked = np.column_stack([shares[:, 1] for shares in per_label])
    assert every_measure(truth, predicted, per_label) == every_measure(truth, predicted, stacked)
    with pytest.warns(WeakLabelWarning, match="one class only"):
        assert metrics.one_error([[0, 1]], [np.array([[1.0]]), np.array([[0.6, 0.4]])]) == 0


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok"])
def test_omitted_scores_rank_below_negative_ones(layout):
    truth, predicted, scores = outputs(4)
    kept = sparse.coo_matrix(scores)
    kept.data -= 1
    expected = every_measure(truth, predicted, scores)
    for y in (truth, sparse.csr_matrix(truth)):
        np.testing.assert_allclose(every_measure(y, predicted, kept.asformat(layout)), expected)


@settings(max_examples=10)
@given(SEEDS, st.booleans(), st.sampled_from([np.asarray, sparse.csr_matrix]))
def test_a_weight_equals_repeating_the_row(seed, with_unknown, wrap):
    arrays = outputs(seed, with_unknown)
    weights = np.r_[1, 2, np.random.default_rng(seed).integers(0, 4, 10)]
    repeated = every_measure(*(array.repeat(weights, axis=0) for array in arrays))
    np.testing.assert_allclose(every_measure(*map(wrap, arrays), sample_weight=weights), repeated)


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_matrix])
def test_fractional_weights_equal_scikit_learn(wrap):
    truth, _, scores = outputs(5)
    weights = np.random.default_rng(0).random(12)
    for ours, theirs in [
        (metrics.roc_auc_score, sk.roc_auc_score),
        (metrics.average_precision_score, sk.average_precision_score),
        (metrics.ranking_average_precision, sk.label_ranking_average_precision_score),
        (metrics.ranking_loss, sk.label_ranking_loss),
        (metrics.coverage, sk.coverage_error),
        (metrics.ndcg_score, sk.ndcg_score),
    ]:
        expected = theirs(truth, scores, sample_weight=weights)
        assert ours(wrap(truth), wrap(scores), sample_weight=weights) == pytest.approx(expected)


def test_weighted_classes_leave_a_masked_row_out():
    truth = np.ma.array([0, 1, 1, 0], mask=[0, 0, 0, 1])
    counts = metrics.confusion_matrix(truth, [0, 0, 1, 1], sample_weight=[1, 2, 0.5, 9])
    assert counts.tolist() == [[1, 0], [2, 0.5]]


def test_a_true_that_is_stored_twice_is_one():
    twice = sparse.csr_matrix(([True, True, True], [0, 0, 1], [0, 2, 3]), shape=(2, 2))
    assert check_features(twice).toarray().tolist() == [[1, 0], [0, 1]]
    assert metrics.hamming_loss(twice, np.eye(2)) == 0 and twice.nnz == 3
