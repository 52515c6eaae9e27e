"""What a comparison runs, and what each method may see."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MinMaxScaler

from skml_weaklabel import MCWD
from skml_weaklabel.adapt import SMILE, MLkNN
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, hide_labels, save_arff
from skml_weaklabel.experiment import compare, make_split, scaled
from skml_weaklabel.experiment._choices import CLASSIFIERS, METHODS
from skml_weaklabel.experiment._methods import ORACLES, WRAPPERS
from skml_weaklabel.metrics import evaluate
from skml_weaklabel.model_selection import WeakLabelKFold

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning"),
]


class Spy(BaseEstimator):
    calls: ClassVar[list] = []

    def fit_recover(self, X, y):
        self.calls.append((X.copy(), y.copy()))
        labels = y.copy()
        X[:], y[:] = 0, 0
        return labels


class Broken(BaseEstimator):
    def fit(self, X, y):
        raise RuntimeError("out of order")

    fit_recover = predict = fit


@pytest.fixture
def data(complete):
    return Dataset(*complete, name="toy")


def values(comparison, **where):
    table = comparison.results
    return table[(table[list(where)] == pd.Series(where)).all(axis=1)].set_index("measure")["value"]


def test_a_result_equals_the_protocol_done_by_hand(data):
    comparison = compare(data, ["ignore", "mcwd"], repeats=2, random_state=5)
    split = make_split(data, 5, repeat=1)
    scaler = MinMaxScaler().fit(split.X_train)
    for name, model in {"ignore": MLkNN(), "mcwd": MCWD(random_state=split.seed)}.items():
        model.fit(scaler.transform(split.X_train), split.y_weak)
        scores = model.decision_function(scaler.transform(split.X_test))
        expected = evaluate(split.y_test, scores > 0, scores)
        assert values(comparison, method=name, repeat=1).to_dict() == pytest.approx(expected)
    assert (
        " ".join(comparison.results) == "dataset scheme rate repeat method classifier measure value"
    )
    assert comparison.datasets.loc["toy", "cap"] == 2 and len(split.y_test) == 27


def test_every_method_runs(data):
    comparison = compare(data, repeats=1)
    assert comparison.failures.empty
    bases = comparison.results.groupby("method")["classifier"].agg(set)
    assert set(bases.index) == set(METHODS)
    assert bases["smile"] == {"none"} and bases["well"] == {"mlknn"}
    without_recovery = {*ORACLES, *WRAPPERS, "propensity_classifier"}
    assert set(comparison.recovery["method"]) == set(METHODS) - without_recovery


@pytest.mark.parametrize("method", ["mcwd", *WRAPPERS])
def test_every_base_runs(data, method):
    comparison = compare((data.X[:40], data.y[:40, :3]), method, list(CLASSIFIERS), repeats=1)
    assert comparison.failures.empty and len(comparison.times) == 6


def test_methods_see_the_same_data_and_recover_once_per_split(data):
    Spy.calls.clear()
    compare(data, {"a": Spy(), "b": Spy()}, ["mlknn", "br"], repeats=2)
    first, second, third, _ = Spy.calls
    np.testing.assert_equal(first, second)
    assert first[1].any() and not np.array_equal(first[0], third[0])


def output(X, y, weak, method, classifier="mlknn"):
    """Return the predictions and scores of a method that is shown ``weak`` for the first rows."""
    found = []

    def keep(y_true, y_pred, y_score):
        found.extend([y_pred, y_score])
        return 0

    splits = [(range(len(weak)), range(len(weak), len(y)))]
    compare((X, y), method, classifier, scheme=lambda *_: weak, splits=splits, measures=keep)
    predicted, scores = found
    return predicted, scores


@pytest.mark.parametrize("name", METHODS)
def test_only_the_oracles_learn_from_hidden_or_test_labels(data, name):
    weak = hide_labels(data.y[:63], "cap", max_labels=2, random_state=0)
    is_full = weak.sum(axis=1, keepdims=True) == 2
    other = np.vstack([weak | is_full, 1 - data.y[63:]])
    outputs = (output(data.X, y, weak, name) for y in (data.y, other))
    assert np.array_equal(*outputs) == (name not in ORACLES)


def test_test_rows_change_nothing_that_a_method_is_given(data):
    is_test = np.isin(data.X[:, 0], make_split(data, 0).X_test[:, 0])[:, None]
    other = Dataset(np.where(is_test, 1e6, data.X), np.where(is_test, 1, data.y))
    Spy.calls.clear()
    compare([data, other], [Spy()], repeats=1, max_labels=2)
    np.testing.assert_equal(*Spy.calls)


@pytest.mark.parametrize("scaling, spread", [("minmax", np.ptp), ("standard", np.std)])
def test_sparse_features_are_scaled_and_stay_sparse(data, scaling, spread):
    split = scaled(make_split(Dataset(sparse.csr_matrix(data.X), data.y), 0), scaling)
    np.testing.assert_allclose(spread(split.X_train.toarray(), axis=0), 1)


def test_the_oracle_threshold_predicts_the_true_cardinality(data):
    weak, base = hide_labels(data.y[:63], "positives", random_state=0), LogisticRegression()
    plain, plain_scores = output(data.X, data.y, weak, "ignore", base)
    lowered, scores = output(data.X, data.y, weak, "oracle_threshold", base)
    assert lowered.sum() == round(27 * data.y[:63].sum() / 63) > plain.sum()
    np.testing.assert_array_equal(plain_scores, scores)


def test_labels_that_are_mostly_ones_are_not_taken_for_recoded(data):
    Spy.calls.clear()
    y = np.random.default_rng(0).random(data.y.shape) < 0.9
    methods = ["complete", "mcwd", "smile", "tuned_threshold", "propensity", MLkNN(), Spy()]
    options = {"scheme": "positives", "rates": 0.1, "repeats": 1, "answers_budget": 3}
    comparison = compare((data.X, y), methods, **options)
    assert comparison.failures.empty
    assert not any("recoded" in text for text in comparison.warnings["warning"])
    assert [labels.dtype for _, labels in Spy.calls] == [np.int64]


def test_objects_stand_alone_or_serve_as_bases(data):
    base = LogisticRegression(max_iter=500)
    methods = ["ignore", "mcwd", MCWD(base), base]
    comparison = compare(data, methods, {"lr": base}, scheme="cells", rates=[0.2, 0.6], repeats=1)
    for alone, crossed in [("MCWD", "mcwd"), ("LogisticRegression", "ignore")]:
        pd.testing.assert_series_equal(
            values(comparison, method=alone, classifier="none"),
            values(comparison, method=crossed, classifier="lr"),
        )
    assert set(comparison.results["rate"]) == {0.2, 0.6}


def test_failures_are_recorded_and_the_rest_go_on(data):
    with pytest.warns(UserWarning, match="6 fit.s. failed.*out of order"):
        comparison = compare(data, ["ignore", Broken()], ["mlknn", Broken()], repeats=2)
    assert set(comparison.failures["error"]) == {"RuntimeError: out of order"}
    assert comparison.table().count("failed") == 3
    assert comparison.ranks().to_dict() == {"ignore + mlknn": 1}


def test_data_with_unknown_labels_needs_no_hiding(data):
    partly = Dataset(data.X, hide_labels(data.y, "cells", random_state=0))
    with pytest.raises(ValueError, match="scheme 'none'"):
        compare(partly)
    with pytest.raises(ValueError, match="need the true labels"):
        compare(partly, ["complete"], scheme="none")
    comparison = compare(partly, scheme="none", repeats=1)
    assert comparison.failures.empty and comparison.recovery.empty
    assert set(comparison.results["method"]) == set(METHODS) - set(ORACLES)
    assert (
        values(comparison, method="mcwd")["micro_f1"]
        > values(comparison, method="ignore")["micro_f1"]
    )


@pytest.mark.parametrize(
    "options, message",
    [
        ({"methods": ["mwcd"]}, "no method 'mwcd'. Choose from complete"),
        ({"methods": [MCWD(), MCWD(k=3)]}, "a name of its own"),
        ({"methods": {"best": "complete"}}, "reserved"),
        ({"methods": [MCWD]}, "a name or an instance"),
        ({"methods": {"mcwd + mlknn": SMILE(), "mcwd": "mcwd"}}, "Rename one"),
        ({"classifiers": []}, "at least one classifier"),
        ({"rates": [0.5]}, "takes no rates"),
        ({"scheme": "rows", "rates": [50]}, "Each rate must be"),
        ({"scheme": "rows", "max_labels": 2}, "belongs to the scheme 'cap'"),
        ({"measures": ["f1"]}, "Each measure must be"),
        ({"repeats": 0}, "repeats must be"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(data, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        compare(data, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_pools_training_and_test_files(data, tmp_path, capsys):
    parts = {"toy-train": slice(60), "toy-test": slice(60, None), "toy": slice(None)}
    for name, rows in parts.items():
        save_arff(Dataset(data.X[rows], data.y[rows]), tmp_path / f"{name}.arff", dialect="meka")
    train, test, whole = (str(tmp_path / f"{name}.arff") for name in parts)
    options = ["--pool", "--methods", "ignore,mcwd", "--repeats", "2"]
    assert main(["compare", train, test, *options]) == 0
    pooled = capsys.readouterr()
    assert main(["compare", whole, *options]) == 0
    assert capsys.readouterr().out == pooled.out
    assert "min-max scaled features" in pooled.out and "4/4" in pooled.err
    assert main(["compare", whole, whole, *options]) == 1
    assert "Two data sets are named 'toy'" in capsys.readouterr().err


def test_a_method_inside_a_search_sees_the_same_labels(data):
    search = GridSearchCV(SMILE(), {"k": [5]}, cv=WeakLabelKFold(2))
    comparison = compare(data, [SMILE(), search], scheme="cells", repeats=1)
    pd.testing.assert_series_equal(
        *(values(comparison, method=m) for m in ("SMILE", "GridSearchCV"))
    )


def test_named_bases_take_missing_features(data):
    X = np.where(np.eye(*data.X.shape), np.nan, data.X)
    assert compare((X, data.y), "ignore", "br, lp, rakel", repeats=1).failures.empty


def test_what_would_mislead_is_warned_of(data):
    with pytest.warns(UserWarning, match="look like parts of toy"):
        compare({"toy-train": data, "toy-test": data}, "ignore", repeats=1)
    with pytest.warns(UserWarning, match="test zeros are scored as negatives"):
        compare(data, "ignore", scheme="none", repeats=1)
    spy = type("BadScores", (Spy,), {"scores_": np.zeros(3)})()
    comparison = compare(data, spy, repeats=1)
    assert "recovery measure is left out" in comparison.warnings["warning"].item()
    assert len(comparison.recovery) == 4


class Completes(BaseEstimator):
    """Takes every label for relevant, and keeps that under the names that it is given."""

    def __init__(self, names=(), label_encoding=None):
        self.names, self.label_encoding = names, label_encoding

    def fit(self, X, y):
        self.labels_ = list(range(y.shape[1]))
        for name in self.names:
            setattr(self, name, np.ones_like(y))
        return self

    def predict(self, X):
        return np.ones((len(X), 6), dtype=int)


@pytest.mark.parametrize(
    "names", [("labels_", "scores_"), ("recovered_labels_", "recovery_scores_")]
)
def test_a_classifiers_recovery_is_read_under_either_pair_of_names(data, names):
    comparison = compare(data, {"mine": Completes(names)}, repeats=1)
    measured = comparison.recovery.set_index("measure")["value"]
    assert measured["recovery_recall"] == 1 and "recovery_average_precision" in measured


def test_labels_that_mean_something_else_are_no_recovery(data):
    comparison = compare(data, {"mine": Completes()}, repeats=1)
    assert comparison.failures.empty and comparison.recovery.empty
    assert not comparison.warnings["warning"].str.contains("recovery").any()
