"""Tuning inside a comparison, and the record of what it chose."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skml_weaklabel import MCWD
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, hide_labels, save_arff
from skml_weaklabel.experiment import METHODS, Comparison, _compare, compare, make_split
from skml_weaklabel.experiment._choices import CLASSIFIERS, make
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.model_selection import WeakLabelKFold, weak_label_scorer
from skml_weaklabel.recovery import MCWDRecoverer

USUAL = {"repeats": 1, "scaling": "none"}


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr(_compare, "write_outputs", lambda comparison, folder: None)


@pytest.fixture
def data(complete):
    return Dataset(*complete, name="toy")


def chosen(comparison, query="repeat == 0"):
    return comparison.chosen.query(query).set_index("parameter")["value"].to_dict()


@pytest.mark.parametrize(
    "scheme, tune_for, scorer",
    [
        ("positives", None, "lee_liu"),
        ("positives", "ranking_loss", "ranking_loss"),
        ("cells", None, "micro_f1"),
    ],
)
def test_the_choice_and_the_score_are_those_of_a_grid_search(data, scheme, tune_for, scorer):
    grids = {"mcwd": {"k": [2, 9]}, "mlknn": {"k": [1, 7]}}
    found = compare(data, "mcwd", scheme=scheme, tune=grids, tune_for=tune_for, **USUAL)

    split = make_split(data, 0, scheme=scheme)
    folds = WeakLabelKFold(3, random_state=split.seed).split(split.observed, split.observed)
    search = GridSearchCV(
        MCWD(MLkNN(), label_encoding=split.encoding, random_state=split.seed),
        {"k": [2, 9], "classifier__k": [1, 7]},
        cv=list(folds),
        scoring=weak_label_scorer(scorer),
        error_score="raise",
    ).fit(split.X_train, split.y_weak)
    assert chosen(found) == search.best_params_
    expected = f1_score(split.y_test, search.predict(split.X_test))
    assert found.summary()["mean"].squeeze() == pytest.approx(expected)


class Adding(BaseEstimator):
    """Gives the first labels to every row."""

    def __init__(self, count=0):
        self.count = count

    def fit_recover(self, X, y):
        y[:, : self.count] = 1
        return y


def test_a_recoverer_is_tuned_with_each_base_apart(data):
    bases = {"few": MLkNN(k=2), "many": MLkNN(k=15)}
    tune = {"mine": {"count": [6, 0, 2]}}
    both = compare(data, {"mine": Adding()}, bases, tune=tune, **USUAL)
    for name, base in bases.items():
        alone = compare(data, {"mine": Adding()}, {name: base}, tune=tune, **USUAL)
        assert chosen(both, f"classifier == '{name}'") == chosen(alone)
        assert both.summary(classifier=name).equals(alone.summary(classifier=name))
    assert len(both.recovery)


def test_neither_the_truth_nor_the_test_rows_move_the_choice(data):
    weak = hide_labels(data.y, "positives", random_state=0)
    rows = [(range(60), range(60, 90))]
    other_X = np.vstack([data.X[:60], data.X[60:][::-1] * 5])
    other_truth = np.maximum(weak, np.random.default_rng(0).random(weak.shape) < 0.3)
    choices = [
        chosen(compare((X, weak), "mcwd", truth=truth, splits=rows, tune=True))
        for X, truth in [(data.X, data.y), (other_X, other_truth)]
    ]
    assert choices[0] == choices[1] and set(choices[0]) == {"k", "classifier__k"}


def test_one_fold_is_enough_where_it_holds_many_positives():
    sizes = []

    class Counting(Adding):
        def fit_recover(self, X, y):
            sizes.append(len(y))
            return y

    random = np.random.default_rng(0)
    for n_labels in (4, 160):
        sizes.clear()
        data = random.random((120, 2)), (random.random((120, n_labels)) < 0.5) * 1
        options = {"scheme": "positives", "test_share": 0.25, "tune": {"mine": {"count": [0, 1]}}}
        compare(data, {"mine": Counting()}, MLkNN(k=3), **options, **USUAL)
        assert len(sizes) == (7 if n_labels == 4 else 3) and sizes[-1] == 90 > sizes[0]


def test_what_the_user_has_set_and_the_oracles_are_left_alone(data):
    methods = {"complete": "complete", "ignore": "ignore", "set": MCWDRecoverer(k=3)}
    found = compare(data, methods, tune=True, **USUAL).chosen
    assert found[["method", "parameter"]].to_numpy().tolist() == [
        ["ignore", "classifier__k"],
        ["set", "classifier__k"],
    ]


def test_other_settings_keep_the_grid_and_the_caption_names_what_has_none(data):
    methods = {"seeded": MCWDRecoverer(seeding=False, random_state=0), "mine": Adding()}
    found = compare(data, methods | {"ignore": "ignore"}, tune={"mlknn": {}}, **USUAL)
    assert found.chosen[["method", "parameter"]].to_numpy().tolist() == [["seeded", "k"]]
    assert "on the weak labels, with no grid for mine;" in found.table()


def test_every_grid_is_small_and_begins_with_the_default():
    for name, built_in in (METHODS | CLASSIFIERS).items():
        if built_in.maker:
            defaults = make(name).get_params()
            assert all(
                defaults[key] in (values[0], None) for key, values in built_in.grid.items()
            ), name
            assert 2 <= len(list(product(*built_in.grid.values()))) <= 4, name


@pytest.mark.slow
def test_every_method_and_base_can_be_tuned(data):
    found = compare(data, tune=True, rows_budget=10, **USUAL)
    assert found.failures.empty
    assert set(METHODS) - set(found.chosen["method"]) == {"complete", "oracle_threshold"}
    found = compare(data, "ignore", list(CLASSIFIERS), tune=True, **USUAL)
    assert found.failures.empty and list(found.chosen["classifier"]) == list(CLASSIFIERS)


def test_the_choices_of_a_users_own_search_are_stored(data, tmp_path):
    def search(model, grid):
        return GridSearchCV(model, grid, cv=WeakLabelKFold(2))

    methods = {
        "alone": search(MCWD(), {"k": np.array([4])}),
        "piped": make_pipeline(StandardScaler(), search(MCWD(), {"classifier": [MLkNN(k=2)]})),
        "inside": MCWD(search(MLkNN(), {"k": [3]})),
        "ignore": "ignore",
    }
    compare(data, methods, {"searched": search(MLkNN(), {"k": [6]})}, out=tmp_path, **USUAL)
    found = Comparison.load(tmp_path)
    assert chosen(found, "method == 'alone'") == {"k": 4}
    assert chosen(found, "method == 'piped'")["gridsearchcv__classifier"].startswith("MLkNN(k=2,")
    assert chosen(found, "method == 'inside'") == {"classifier__k": 3}
    assert chosen(found, "method == 'ignore'") == {"classifier__k": 6}


@pytest.mark.slow
def test_a_search_for_each_label_gives_a_list(data):
    base = GridSearchCV(LogisticRegression(), {"C": [2.0]}, cv=2)
    found = compare(data, "complete", base, **USUAL)
    assert list(chosen(found).values()) == [[2.0] * 6]


def test_the_command_tunes_and_a_folder_keeps_to_it(data, tmp_path, capsys):
    save_arff(data, tmp_path / "toy.arff")
    command = ["compare", str(tmp_path / "toy.arff"), "--methods=ignore", "--repeats=1", "--quiet"]
    command += [f"--out={tmp_path / 'out'}"]
    assert main([*command, "--tune", "--tune-for=one_error"]) == 0
    assert "tuned for one_error" in capsys.readouterr().out
    assert main([*command, "--tune", "--tune-for=one_error"]) == 0
    assert "Reused 1 stored run" in capsys.readouterr().err
    assert main(command) != 0
    assert "differ: tuning" in capsys.readouterr().err


def test_another_grid_under_the_same_name_is_refused(data, tmp_path):
    first = compare(data, "ignore", tune={"mlknn": {"k": [2, 3]}}, out=tmp_path, **USUAL)
    pd.testing.assert_frame_equal(Comparison.load(tmp_path).chosen, first.chosen)
    with pytest.raises(ValueError, match=r"differ: methods \(ignore\)"):
        compare(data, "ignore", tune={"mlknn": {"k": [2, 4]}}, out=tmp_path, **USUAL)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"tune": "yes"}, "True or False or a dict"),
        ({"tune": {"k": [1, 2]}}, "must name one of: ignore, mcwd, mlknn"),
        ({"tune": {"mcwd": {"kk": [1]}}}, "grid for mcwd cannot be used.*kk"),
        ({"tune": {"mcwd": {"k": 3}}}, "grid for mcwd cannot be used"),
        ({"tune": {"ignore": {"k": [3]}}}, "under its classifier's name"),
        ({"tune_for": "one_error"}, "no effect without"),
        ({"tune": True, "tune_for": "macro_f1"}, "cannot be measured on positives alone"),
        ({"methods": GridSearchCV(MCWDRecoverer(), {"k": [3]})}, "its grid as tune="),
    ],
)
def test_bad_tuning_is_refused_before_any_run(data, options, message):
    with pytest.raises(ValueError, match=message):
        compare(data, **{"methods": "ignore,mcwd"} | options)


def test_a_value_that_fails_is_a_failure_and_not_passed_over(data):
    with pytest.warns(UserWarning, match="1 fit.* failed.*k must be an integer"):
        found = compare(data, "ignore,mcwd", tune={"mcwd": {"k": [3, 0]}}, **USUAL)
    assert set(found.results["method"]) == {"ignore"}
