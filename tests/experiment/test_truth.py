"""Comparing on tables, against a fuller truth, and with answers."""

import warnings
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.metrics import f1_score

from skml_weaklabel import PropensityClassifier, Review, load
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save_arff
from skml_weaklabel.experiment import Comparison, compare, load_sets
from skml_weaklabel.preprocessing import TableEncoder

pytestmark = pytest.mark.slow

TRAIN, TEST = np.arange(45), np.arange(45, 60)
SPLITS = [(TRAIN, TEST)]
TAGS = np.array(["frog", "newt", "toad"])


class Spy(BaseEstimator):
    """Keeps what it is fitted on, and predicts every label."""

    calls: ClassVar[list] = []

    def __init__(self, label_encoding=None):
        self.label_encoding = label_encoding

    def fit(self, X, y, answers=None):
        dense = [part.toarray() if hasattr(part, "toarray") else part for part in (X, y, answers)]
        self.calls.append(dense)
        self.n_labels_ = y.shape[1]
        return self

    def predict(self, X):
        return np.ones((X.shape[0], self.n_labels_), dtype=int)

    decision_function = predict


class TableSpy(PropensityClassifier):
    def fit(self, X, y):
        Spy.calls.append([X.to_dict("list"), y])
        return super().fit(X, y)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    truth = rng.random((60, 3)) < 0.5
    recorded = truth & (rng.random((60, 3)) < 0.6)
    return pd.DataFrame(
        {
            "text": [f"we saw {' and '.join(TAGS[row])} near the pond today" for row in truth],
            "depth": rng.random(60),
            "tags": ["|".join(TAGS[row]) for row in recorded],
            "full": ["|".join([*TAGS[row], "eel"]) for row in truth],
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="pond.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def matrix(column, names):
    return column.str.get_dummies().reindex(columns=names, fill_value=0).to_numpy()


def test_neither_the_truth_nor_the_test_rows_reach_fitting_encoding_or_scaling(frame, saved):
    def seen(table):
        Spy.calls.clear()
        assert compare(
            saved(table), [Spy(), TableSpy()], truth="full", splits=SPLITS
        ).failures.empty
        return list(Spy.calls)

    other = frame.assign(full=frame["full"].to_numpy()[::-1] + "|pike")
    other.loc[TEST, ["text", "depth", "tags"]] = ["we saw a heron by the old mill", 1e6, "toad"]
    usual = seen(frame)
    np.testing.assert_equal(seen(other), usual)

    (X, y, _), (table, _) = usual
    rows = frame.loc[TRAIN, ["text", "depth"]]
    np.testing.assert_allclose(X, TableEncoder(text="text").fit_transform(rows).toarray())
    np.testing.assert_array_equal(y, matrix(frame["tags"], TAGS)[TRAIN])
    assert list(table) == ["text", "depth"] and table["text"] == rows["text"].tolist()


def test_a_label_that_only_the_truth_has_counts_as_missed(frame, saved):
    comparison = compare(saved(frame), [Spy()], truth="full", splits=SPLITS)
    truth = matrix(frame["full"], [*TAGS, "eel"])[TEST]
    expected = f1_score(truth, np.tile([1, 1, 1, 0], (15, 1)), average="micro")
    assert comparison.summary()["mean"].squeeze() == pytest.approx(expected)
    assert "scored against a fuller truth; tables encoded" in comparison.table()


def test_the_truth_answers_the_budget_in_three_rounds_on_training_rows(frame, saved, monkeypatch):
    rounds, ask = [], Review.ask
    monkeypatch.setattr(Review, "ask", lambda self, n: rounds.append(n) or ask(self, n))
    Spy.calls.clear()
    methods = ["ignore", "propensity", "propensity_classifier", Spy()]
    comparison = compare(saved(frame), methods, truth="full", splits=SPLITS, answers_budget=20)
    assert comparison.failures.empty and rounds == [7, 7, 6]

    (answers,) = [call[2] for call in Spy.calls if call[2] is not None]
    truth = matrix(frame["full"], TAGS)[TRAIN]
    assert len(Spy.calls) == 2 and np.count_nonzero(answers) == 20
    np.testing.assert_array_equal(answers, (2 * truth - 1) * (answers != 0))
    assert comparison.results["method"].nunique() == 7
    recovered = comparison.recovery.set_index(["method", "measure"])["value"]
    assert (
        recovered["propensity with 20 answers", "recovery_micro_f1"]
        >= recovered["propensity", "recovery_micro_f1"]
    )


def test_the_command_takes_a_truth_and_the_flags_of_a_table(frame, saved, tmp_path):
    path = saved(frame.rename(columns={"tags": "kinds"}), "kinds.csv")
    flags = ["--labels", "kinds", "--truth", "FULL", "--methods", "complete,ignore", "--quiet"]
    assert main(["compare", str(path), *flags, "--repeats=1", f"--out={tmp_path / 'out'}"]) == 0
    expected = compare({"kinds": saved(frame)}, "complete,ignore", truth="full", repeats=1)
    pd.testing.assert_frame_equal(Comparison.load(tmp_path / "out").results, expected.results)
    assert main(["compare", str(path), *flags, "--scheme", "rows"]) == 1


def test_pooled_tables_keep_the_tags_that_only_one_part_has(frame, saved):
    frame.loc[59, "full"] = "pike"
    parts = [saved(frame.loc[TRAIN], "pond-train.csv"), saved(frame.loc[TEST], "pond-test.csv")]
    [(_, pooled)] = load_sets(parts, "full", pool=True)
    assert "pike" in pooled.label_names
    np.testing.assert_array_equal(pooled.y, matrix(frame["full"], pooled.label_names))


def test_a_truth_that_would_mislead_is_refused(frame, saved):
    path = saved(frame)
    [(data, truth)] = load_sets([path], "full", pool=False)
    leaky = load(path, text=["text", "full"])
    for given, options, message in [
        (leaky, {"truth": truth}, "'full' is a feature"),
        (data, {"truth": "full"}, "Give the data sets as paths"),
        (data, {"truth": truth.y[:9]}, "the same rows"),
        (data, {"truth": {"lake": truth}}, "nothing for the data set 'pond'"),
        (path, {"truth": "fuller"}, "no column 'fuller', which truth= names"),
        (path, {"truth": "full", "scheme": "rows"}, "nothing is hidden"),
        (path, {"truth": "full", "wrong_rate": 0.1}, "Add no wrong ones"),
        (path, {"truth": "full", "answers_budget": 5}, "None of these methods takes answers"),
        (data, {"scheme": "none", "answers_budget": 5}, "Give a truth"),
    ]:
        with pytest.raises(ValueError, match=message):
            compare(given, "ignore", **options)


def test_only_a_table_has_a_column_of_truth(complete, tmp_path):
    save_arff(Dataset(*complete), tmp_path / "toy.arff")
    with pytest.raises(ValueError, match=r"a table's column of tags.*is read as ARFF"):
        compare(tmp_path / "toy.arff", truth="full")


def test_a_warning_about_a_file_that_is_read_for_its_truth_too_is_printed_once(
    frame, tmp_path, capsys
):
    path = tmp_path / "pond.csv"
    frame.loc[0, "tags"] = "FROG"
    frame.to_csv(path, index=False)
    with warnings.catch_warnings(action="always"):
        assert main(["compare", str(path), "--truth=full", "--methods=ignore", "--repeats=1"]) == 0
    assert capsys.readouterr().err.count("differ only in letter case") == 1
