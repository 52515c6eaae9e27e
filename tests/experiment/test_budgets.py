"""The truth as a person who checks rows and answers questions."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skml_weaklabel import PropensityClassifier, Review, WeakLabelClassifier
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save_arff
from skml_weaklabel.experiment import compare
from skml_weaklabel.propensity import Model, _learning
from skml_weaklabel.recovery import PropensityRecoverer

N_TRAIN = 60
SPLITS = [(range(N_TRAIN), range(N_TRAIN, 80))]
X = np.random.default_rng(0).normal(size=(80, 4))
TRUTH = (X > -0.2).astype(int)
WEAK = TRUTH * (np.random.default_rng(1).random(TRUTH.shape) < 0.6)


class Listener(BaseEstimator):
    """Keeps its answers, and lets them stand."""

    heard: ClassVar[list] = []

    def fit_recover(self, X, y, answers=None):
        if answers is None:
            return np.nan_to_num(y)
        self.heard.append(answers.copy())
        said = answers.toarray()
        answers.data[:] = 0
        return np.where(said, said > 0, np.nan_to_num(y))


def run(methods, truth=TRUTH, y=WEAK, **options):
    Listener.heard.clear()
    comparison = compare((X, y), methods, truth=truth, splits=SPLITS, **options)
    assert comparison.failures.empty, comparison.failures["error"].tolist()
    return comparison


def heard(**options):
    run(Listener(), **options)
    (answers,) = Listener.heard
    return answers


def rows_of(answers):
    return np.flatnonzero(answers.getnnz(axis=1))


@pytest.fixture
def fits(monkeypatch):
    """The sources of the answers that each fit of our own model ends with."""
    found, fit = [], Model.fit

    def recorded(self, *arguments, **options):
        fit(self, *arguments, **options)
        found.append((set(self.posterior.answers.chosen), self.posterior.interval))
        return self

    monkeypatch.setattr(Model, "fit", recorded)
    return found


def test_every_method_gets_the_same_whole_rows_and_no_model_is_fitted(fits):
    comparison = run({"a": Listener(), "b": Listener(), "ignore": "ignore"}, rows_budget=7)
    first, second = Listener.heard
    rows = rows_of(first)
    assert len(rows) == 7 and first.shape == (N_TRAIN, 4) and not fits
    np.testing.assert_array_equal(first.toarray()[rows], 2 * TRUTH[rows] - 1)
    np.testing.assert_array_equal(first.toarray(), second.toarray())
    assert list(comparison.settings["methods"])[3:] == [f"{m} with 7 checked rows" for m in "ab"]

    wrong = (WEAK != TRUTH)[:N_TRAIN]
    accuracy = comparison.summary("recovery_accuracy")["mean"].squeeze()
    assert accuracy["a"] == pytest.approx(1 - wrong.sum() / 240)
    mended = wrong.sum() - wrong[rows].sum()
    assert accuracy["a with 7 checked rows"] == pytest.approx(1 - mended / 240)


def test_the_rows_depend_on_the_seed_alone_and_a_larger_budget_adds_to_them():
    rows = set(rows_of(heard(rows_budget=7)))
    assert set(rows_of(heard(rows_budget=7, y=TRUTH))) == rows
    assert set(rows_of(heard(rows_budget=20))) > rows
    assert set(rows_of(heard(rows_budget=7, random_state=1))) != rows


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*truth")
def test_the_truth_of_other_rows_does_not_reach_our_method():
    def scores(truth):
        seen = []

        class Ours(PropensityRecoverer):
            def fit_recover(self, X, y, answers=None):
                labels = super().fit_recover(X, y, answers=answers)
                seen.append(self.scores_)
                return labels

        run(Ours(), truth, rows_budget=10)
        return seen

    other, rows = np.ones_like(TRUTH), rows_of(heard(rows_budget=10))
    other[rows] = TRUTH[rows]
    np.testing.assert_array_equal(scores(other), scores(TRUTH))


@pytest.mark.slow
def test_the_rows_are_what_a_review_is_told():
    answers = heard(rows_budget=15)
    rows, y = rows_of(answers), WEAK[:N_TRAIN]
    chances = np.full(y.shape, 0.3)
    told = Review(None, y, probabilities=chances, random_state=0).tell_rows(
        pd.DataFrame(
            {"row": rows, "tags": [np.flatnonzero(TRUTH[r]) for r in rows], "chosen": "sampled"}
        )
    )
    given = Review(None, y, probabilities=chances, answers=answers, random_state=0)
    np.testing.assert_array_equal(answers.toarray(), told.answers_.toarray())
    assert set(answers.to_frame()["chosen"]) == {"sampled"} and given.n_checked_rows_ == 15
    assert given.missing_rate_interval_ == pytest.approx(told.missing_rate_interval_)


def test_a_cell_that_the_truth_does_not_know_gets_no_answer():
    rows, truth = rows_of(heard(rows_budget=7)), TRUTH.astype(float)
    truth[rows[0], 1] = truth[rows[1]] = np.nan
    with pytest.warns(UserWarning, match="unknown cells in 2 of the 7 rows"):
        answers = heard(rows_budget=7, truth=truth)
    np.testing.assert_array_equal(answers.toarray()[rows], np.nan_to_num(2 * truth[rows] - 1))
    chosen = answers.to_frame().groupby("row")["chosen"].agg(set).to_dict()
    assert chosen == {rows[0]: {"volunteered"}} | {row: {"sampled"} for row in rows[2:]}


def test_a_label_that_only_the_truth_has_is_left_out():
    answers = heard(rows_budget=7, y=WEAK[:, :3])
    rows = rows_of(answers)
    np.testing.assert_array_equal(answers.toarray()[rows], 2 * TRUTH[rows, :3] - 1)


def test_a_budget_beyond_the_training_rows_is_reported():
    with pytest.warns(UserWarning, match="only 60 training rows to check, not 61"):
        comparison = run(Listener(), rows_budget=61)
    assert len(rows_of(Listener.heard[0])) == N_TRAIN
    assert comparison.warnings["method"].tolist() == ["Listener with 61 checked rows"]


@pytest.mark.parametrize("scheme", ["cap", "positives", "cells", "rows"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_checked_rows_undo_the_hiding_and_the_wrong_tags(scheme, is_sparse):
    data = Dataset(X, sparse.csr_matrix(TRUTH), sparse_labels=True) if is_sparse else (X, TRUTH)
    options = {"scheme": scheme, "wrong_rate": 0.1, "splits": SPLITS}
    comparison = compare(data, Listener(), rows_budget=N_TRAIN, **options)
    without, with_all = comparison.summary("recovery_accuracy")["mean"].squeeze()
    assert without < with_all == 1


@pytest.mark.slow
def test_with_both_budgets_the_questions_follow_the_rows():
    rows = rows_of(heard(rows_budget=7))
    comparison = run(Listener(), rows_budget=7, answers_budget=9)
    said = Listener.heard[0].toarray()
    assert said[rows].all() and np.count_nonzero(said) == 7 * 4 + 9
    np.testing.assert_array_equal(said, (2 * TRUTH[:N_TRAIN] - 1) * (said != 0))
    stored = comparison.settings["methods"]["Listener with 7 checked rows and 9 answers"]
    assert (stored["checked_rows"], stored["answers"]) == (7, 9)


def test_a_users_method_can_treat_the_answers_as_scipys_matrix():
    answers = heard(rows_budget=7)
    plain = sparse.csr_matrix(answers.toarray())
    assert isinstance(answers, sparse.csr_matrix)
    for use in (
        lambda m: m[3],
        lambda m: m[::2, 1:],
        lambda m: m[:, [2, 0]],
        lambda m: m[np.arange(N_TRAIN) > 9],
        lambda m: (0.5 * m)[:30],
        lambda m: (m > 0)[:30],
        lambda m: m.T @ m,
        lambda m: sparse.vstack([m, m]).tolil(),
    ):
        np.testing.assert_array_equal(use(answers).toarray(), use(plain).toarray())


def searched(model):
    return GridSearchCV(model, {"sparse_output": [False]}, scoring="f1_micro", cv=2)


def piped(model):
    return make_pipeline(StandardScaler(), model)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*came from the fits")
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "method",
    [
        "propensity",
        "propensity_on_base",
        WeakLabelClassifier(recoverer=PropensityRecoverer()),
        piped(PropensityClassifier()),
        searched(PropensityClassifier()),
        piped(searched(WeakLabelClassifier(recoverer=PropensityRecoverer()))),
    ],
    ids=["alone", "on a base", "wrapped", "piped", "searched", "all three"],
)
def test_our_method_hears_how_the_answers_were_chosen(method, routing, fits):
    with config_context(enable_metadata_routing=routing):
        run({"ours": method}, rows_budget=20)
    without, with_rows = fits[: len(fits) // 2], fits[len(fits) // 2 :]
    assert without and all(fit == (set(), None) for fit in without)
    assert all(chosen == {"sampled"} and interval for chosen, interval in with_rows)


@pytest.mark.slow
def test_all_methods_get_the_answers_of_one_review(fits, monkeypatch):
    reviews, ask = set(), Review.ask
    monkeypatch.setattr(Review, "ask", lambda self, n: reviews.add(self) or ask(self, n))
    run(["propensity_on_base", Listener()], answers_budget=30)
    (review,) = reviews
    np.testing.assert_array_equal(Listener.heard[0].toarray(), review.answers_.toarray())
    chosen, interval = fits[-1]
    assert chosen == {"sampled", "asked"} and interval


@pytest.mark.slow
@pytest.mark.parametrize(
    ("budget", "n_learners"), [({"rows_budget": 20}, 2), ({"answers_budget": 20}, 3)]
)
def test_a_shared_learner_is_trained_once_and_changes_no_score(budget, n_learners, monkeypatch):
    # One has no answers and one has them. A fit with asked ones needs another without them.
    learners, fit_learner = [], _learning.fit_learner

    def counted(*arguments):
        found = fit_learner(*arguments)
        learners.append(found[0])
        return found

    monkeypatch.setattr(_learning, "fit_learner", counted)
    together = run("propensity,propensity_classifier", **budget).results
    assert len(set(map(id, learners))) == n_learners
    monkeypatch.setattr("skml_weaklabel.experiment._run.shares_the_learner", lambda method: False)
    pd.testing.assert_frame_equal(
        run("propensity,propensity_classifier", **budget).results, together
    )


@pytest.mark.slow
def test_other_processes_give_the_same_scores(cluster):
    options = {"methods": "mcwd,propensity", "rows_budget": 10, "answers_budget": 6}
    here = run(**options)
    for elsewhere in ({"n_jobs": 2}, {"scheduler": cluster.scheduler.address}):
        there = run(**options, **elsewhere)
        pd.testing.assert_frame_equal(there.results, here.results)
        pd.testing.assert_frame_equal(there.recovery, here.recovery)


@pytest.mark.slow
def test_an_added_data_set_gets_every_budget_of_the_folder(tmp_path):
    sets = {"a": (X, TRUTH), "b": (X[:70], TRUTH[:70])}
    budgets = [{"rows_budget": 5}, {"answers_budget": 6}, {"rows_budget": 1, "answers_budget": 6}]
    for budget in budgets:
        compare({"a": sets["a"]}, "ignore,mcwd", repeats=1, out=tmp_path / "grown", **budget)
        at_once = compare(sets, "ignore,mcwd", repeats=1, out=tmp_path / "whole", **budget)
    grown = compare({"b": sets["b"]}, repeats=1, out=tmp_path / "grown")
    assert len(grown.times) == 10
    pd.testing.assert_frame_equal(grown.results, at_once.results)


@pytest.mark.slow
def test_the_command_and_its_report_name_the_budget(tmp_path, capsys):
    save_arff(Dataset(X, TRUTH), tmp_path / "toy.arff")
    flags = ["--methods=mcwd", "--rows-budget=5", "--repeats=1", "--format=latex", "--quiet"]
    assert main(["compare", str(tmp_path / "toy.arff"), *flags, f"--out={tmp_path / 'out'}"]) == 0
    assert "mcwd with 5 checked rows" in capsys.readouterr().out
    assert "mcwd with 5 checked rows" in (tmp_path / "out/results.csv").read_text()
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "MCWD with 5 checked rows" in report and "that many random training rows" in report


def test_a_budget_that_nobody_can_give_or_use_is_refused():
    with config_context(enable_metadata_routing=True):
        declining = PropensityClassifier().set_fit_request(answers=False)
    for methods, options, message in [
        ("mcwd", {"rows_budget": -1}, "rows_budget"),
        ("mcwd", {"rows_budget": 0.5}, "rows_budget"),
        ("mcwd", {"rows_budget": 5, "scheme": "none"}, "Give a truth"),
        ("ignore", {"rows_budget": 5}, "None of these methods takes answers"),
        (declining, {"rows_budget": 5}, "None of these methods takes answers"),
        ({"a": "mcwd", "a with 5 checked rows": "well"}, {"rows_budget": 5}, "Rename one"),
    ]:
        with pytest.raises(ValueError, match=message):
            compare((X, TRUTH), methods, **options)
