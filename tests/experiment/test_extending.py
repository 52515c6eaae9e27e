"""What a researcher may bring to a comparison, and add to its folder."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import zero_one_loss
from sklearn.model_selection import GroupKFold, KFold
from sklearn.preprocessing import MinMaxScaler
from skmultilearn.model_selection import IterativeStratification
from skmultilearn.problem_transform import LabelPowerset

from skml_weaklabel import PropensityClassifier, __version__
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, hide_labels, make_digit_mosaics, save_arff
from skml_weaklabel.experiment import Comparison, _compare, compare, make_split
from skml_weaklabel.experiment._folder import Folder
from skml_weaklabel.experiment._settings import versions_of
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.model_selection import TunedThresholds

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    """Drawing its figures would take most of the time."""
    monkeypatch.setattr(_compare, "write_outputs", lambda comparison, folder: None)


@pytest.fixture
def data(complete):
    return Dataset(*complete, name="toy")


def scores(comparison, measure="micro_f1"):
    return comparison.results.query("measure == @measure")["value"].tolist()


def f1_by_hand(model, X_train, y_train, X_test, y_test):
    scaler = MinMaxScaler().fit(X_train)
    model.fit(scaler.transform(X_train), y_train)
    return f1_score(y_test, model.predict(scaler.transform(X_test)))


def test_own_splits_hiding_and_measure_equal_a_plain_loop(data):
    def first_label(X, y, rate, seed):
        y[:, 0] = 0
        return y

    def own_f1(y_true, y_pred, y_score):
        return f1_score(y_true, y_pred)

    comparison = compare(data, "ignore", scheme=first_label, splits=KFold(2), measures=[own_f1])
    weak = data.y * (np.arange(6) > 0)
    expected = [
        f1_by_hand(MLkNN(), data.X[train], weak[train], data.X[test], data.y[test])
        for train, test in KFold(2).split(data.X)
    ]
    assert scores(comparison, "own_f1") == pytest.approx(expected)
    assert "2 fixed splits" in comparison.table()


@pytest.mark.parametrize(
    "name, wrapper",
    [("tuned_threshold", TunedThresholds), ("propensity_on_base", PropensityClassifier)],
)
def test_a_wrapper_is_built_around_each_base(data, name, wrapper):
    comparison = compare(data, name, {"three": MLkNN(k=3), "nine": MLkNN(k=9)}, repeats=1)
    split = make_split(data, 0)
    parts = split.X_train, split.y_weak, split.X_test, split.y_test
    expected = [f1_by_hand(wrapper(MLkNN(k=k), random_state=split.seed), *parts) for k in (3, 9)]
    assert scores(comparison) == pytest.approx(expected)


def test_wrong_tags_are_false_and_only_in_the_training_rows(data):
    plain = make_split(data, 0, scheme="positives")
    noisy = make_split(data, 0, scheme="positives", wrong={"scheme": "uniform", "rate": 0.2})
    added = noisy.y_weak - plain.y_weak
    assert added.sum() == round(0.2 * plain.y_train.sum()) and not (added * plain.y_train).any()
    np.testing.assert_array_equal(noisy.y_test, plain.y_test)


@pytest.mark.parametrize("scheme", ["per_label", "obvious"])
def test_the_command_takes_the_schemes_and_wrong_tags(data, scheme, tmp_path):
    save_arff(data, tmp_path / "toy.arff")
    flags = ["--scheme", scheme, "--wrong-rate=0.3", "--methods=ignore", "--repeats=1"]
    assert main(["compare", str(tmp_path / "toy.arff"), *flags, f"--out={tmp_path / 'out'}"]) == 0
    noisy, clean = (
        compare(data, "ignore", scheme=scheme, wrong_rate=r, repeats=1) for r in (0.3, 0)
    )
    assert scores(Comparison.load(tmp_path / "out")) == scores(noisy) != scores(clean)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"splits": [([0, 1], [1, 2])]}, "Row 1 of toy both trains and tests"),
        ({"splits": [([0, 1], [-1])]}, "row numbers from 0 to 89"),
        ({"splits": ([0, 1], [2, 3])}, "a list of pairs"),
        ({"splits": 3}, "use repeats="),
        ({"splits": GroupKFold(3)}, "Split it yourself"),
        ({"scheme": "per_label", "rates": [[0.1, 0.2]]}, "For a rate per label"),
        ({"scheme": lambda X, y, rate, seed: y[:5]}, "must return 0, 1 or NaN"),
        ({"measures": {"micro_f1": len}}, "is taken"),
        ({"measures": [zero_one_loss]}, r"\(y_true, y_pred, y_score\), which zero_one_loss"),
        ({"scheme": hide_labels}, r"\(X, y, rate, seed\), which hide_labels"),
        ({"wrong_rate": 9}, "no room for wrong_rate=9"),
        ({"test_share": 0.999}, "leaves toy no training row"),
        ({"truth": np.ones((90, 6)), "rates": 0.3}, "With a truth, nothing is hidden"),
        ({"truth": pd.Series(["a|b"] * 90)}, "The truth of toy cannot be read"),
    ],
)
def test_what_is_brought_is_checked(data, options, message):
    with pytest.raises(ValueError, match=message):
        compare(data, "ignore", **options)


def test_methods_and_data_sets_are_added_without_running_the_rest(data, tmp_path):
    sets, usual = {"a": data, "b": data.take(slice(60))}, {"repeats": 1, "out": tmp_path}
    compare({"a": data}, "ignore", **usual)
    (first,) = tmp_path.glob("runs/*")
    content = first.read_bytes()
    assert len(compare({"a": data}, "complete", **usual).times) == 2
    with pytest.warns(UserWarning, match="lacks 1 run.*complete on b"):
        compare({"b": sets["b"]}, "ignore", **usual)
    grown = compare({"b": sets["b"]}, **usual)
    # It holds its fit time, so a run done twice would differ.
    assert first.read_bytes() == content
    at_once = compare(sets, "ignore,complete", repeats=1)
    pd.testing.assert_frame_equal(grown.results, at_once.results)
    pd.testing.assert_frame_equal(Comparison.load(tmp_path).results, at_once.results)


def test_a_folder_of_format_1_grows(tmp_path):
    folder = shutil.copytree(STORED / "comparison-1", tmp_path / "stored")
    data, expected = make_digit_mosaics(100, random_state=0), pd.read_csv(folder / "results.csv")
    with pytest.warns(UserWarning, match="holds runs of skml-weaklabel 0.1.0"):
        compare(data, "tuned_threshold", repeats=1, out=folder)
    grown = Comparison.load(folder)
    pd.testing.assert_frame_equal(grown.results[: len(expected)], expected)
    assert len(grown.times) == 4
    for text in (grown.in_words(), grown.overview()):
        assert "mix 3 runs of skml-weaklabel 0.1.0" in text
        assert f"and 1 run of skml-weaklabel {__version__}" in text
    assert json.loads((folder / "settings.json").read_text())["format_version"] == 3


def test_the_runs_of_an_earlier_release_are_done_again_and_kept(tmp_path):
    folder = shutil.copytree(STORED / "comparison-1", tmp_path / "stored")
    expected = pd.read_csv(folder / "results.csv")
    with pytest.warns(UserWarning, match="3 stored run.* not reused"):
        again = compare(make_digit_mosaics(100, random_state=0), repeats=1, out=folder)
    assert again.n_reused == 0 and "These results mix" not in again.in_words()
    assert f"skml-weaklabel {__version__}" in versions_of(
        Folder(folder).runs(again.settings)[0], {}
    )
    pd.testing.assert_frame_equal(Comparison.load(folder / "replaced/1").results, expected)


def test_the_splits_and_hiding_of_release_0_1_0_are_repeated():
    """Without this, a method that is added to its folders would get other data."""
    stored = Comparison.load(STORED / "comparison-1")
    fresh = compare(make_digit_mosaics(100, random_state=0), "complete,mcwd,smile", repeats=1)
    assert scores(fresh) == pytest.approx(scores(stored))


def test_one_mean_never_mixes_versions(data, tmp_path, monkeypatch):
    usual, present = {"repeats": 2, "out": tmp_path}, _compare.versions()
    compare(data, "ignore", **usual)
    earlier = set(tmp_path.glob("runs/*"))
    monkeypatch.setattr(_compare, "versions", lambda: present | {"scikit-learn": "99"})
    with pytest.warns(UserWarning, match="the new ones use .* scikit-learn 99"):
        compare(data, "complete", **usual)
        # An addition that was interrupted goes on under its own versions.
        (set(tmp_path.glob("runs/*")) - earlier).pop().unlink()
        mixed = compare(data, "complete", **usual)
    assert mixed.n_reused == 3 and "runs of several versions" in mixed.table(format="latex")
    earlier.pop().unlink()
    with pytest.warns(UserWarning, match="1 stored run.* of ignore are not reused"):
        renewed = compare(data, **usual)
    assert renewed.n_reused == 2 and "several versions" not in renewed.table()


@pytest.mark.parametrize(
    "folder, told",
    [("comparison-2", "1 fixed split"), ("comparison-2-grown", "1 run of skml-weaklabel 0.2.0")],
)
def test_a_folder_of_format_2_still_opens(folder, told):
    comparison = Comparison.load(STORED / folder)
    pd.testing.assert_frame_equal(comparison.results, pd.read_csv(STORED / folder / "results.csv"))
    assert told in comparison.overview()


def test_a_splitter_without_a_seed_gives_the_same_splits_each_time(data, tmp_path):
    def run(seed):
        splitter = IterativeStratification(3)
        return compare(data, "ignore", splits=splitter, random_state=seed, out=tmp_path)

    assert scores(run(0)) == scores(run(0))
    with pytest.raises(ValueError, match="seed, which was 0"):
        run(1)
    with pytest.raises(ValueError, match="the splits of toy"):
        compare(data, "ignore", splits=KFold(3), out=tmp_path)


def test_a_truth_that_was_filled_in_for_some_rows_only_gets_a_warning(data):
    truth = data.y * (np.arange(90) < 30)[:, None]
    n_emptied = data.y[30:].any(axis=1).sum()
    with pytest.warns(UserWarning, match=f"{n_emptied} tagged rows have an empty truth"):
        compare(data, "ignore", truth=truth, repeats=1)


def test_a_warning_inside_a_fit_reaches_the_caller_and_the_summary(data):
    with pytest.warns(UserWarning, match="first tuned_threshold on toy.*only hard predictions"):
        comparison = compare(data, "tuned_threshold", LabelPowerset(RidgeClassifier()), repeats=1)
    assert "The fits gave 1 warning" in comparison.in_words()


@pytest.mark.parametrize("form", ["dense", "sparse", "table"])
def test_the_truths_own_columns_among_the_features_get_a_warning(data, form):
    copies = data.y[:, :2]
    X = np.column_stack([data.X, copies])
    if form == "sparse":
        X = sparse.csr_matrix(X)
    if form == "table":
        X = pd.DataFrame(data.X).rename(columns=str)
        X = X.assign(a=np.where(copies[:, 0], "yes", "no"), b=np.where(copies[:, 1], 1, np.nan))
    roles = dict.fromkeys(X, "number") | {"a": "category"} if form == "table" else {}
    weak = hide_labels(data.y, "positives", random_state=0)
    with pytest.warns(UserWarning, match=r"2 feature\(s\) .* equal a label of the truth"):
        compare(Dataset(X, weak, roles=roles), "ignore", truth=data.y, repeats=1)


@pytest.mark.filterwarnings("error")
def test_a_truth_in_another_order_is_refused_or_gets_a_warning(data):
    truth = pd.DataFrame(data.y, columns=list("abcdef"))
    weak = truth * hide_labels(data.y, "positives", random_state=0)
    run = partial(compare, (data.X, weak), "ignore", repeats=1)
    as_tags = [list(truth.columns[row == 1]) for row in data.y]
    assert scores(run(truth=truth)) == scores(run(truth=as_tags)) == scores(run(truth=data.y))
    shuffled = truth.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="rows in another order"):
        run(truth=shuffled)
    with pytest.warns(UserWarning) as caught:
        run(truth=shuffled.to_numpy())
    assert any("as many as a shuffled one" in str(notice.message) for notice in caught)
    with pytest.warns(UserWarning) as caught:
        run(truth=truth.rename(columns={"f": "g"}))
    assert "lacks 1 recorded label(s), such as ['f']" in str(caught[0].message)


class KeepsYeses(BaseEstimator):
    def fit_recover(self, X, y, answers=None):
        return y if answers is None else np.maximum(y, answers.toarray())


@pytest.mark.slow
def test_a_recoverer_without_fit_gets_answers_too(data):
    comparison = compare(data, {"mine": KeepsYeses()}, answers_budget=30, repeats=1)
    recovered = comparison.summary("recovery_micro_f1")["mean"].squeeze()
    assert recovered["mine with 30 answers"] > recovered["mine"]


@pytest.mark.slow
def test_an_added_data_set_gets_the_folders_answers(data, tmp_path):
    sets = {"a": data, "b": data.take(slice(60))}
    compare({"a": data}, "ignore,mcwd", answers_budget=9, repeats=1, out=tmp_path)
    grown = compare({"b": sets["b"]}, repeats=1, out=tmp_path)
    at_once = compare(sets, "ignore,mcwd", answers_budget=9, repeats=1)
    pd.testing.assert_frame_equal(grown.results, at_once.results)


def test_a_folder_says_what_must_be_repeated(data, tmp_path):
    compare(data, {"mine": KeepsYeses()}, scheme="positives", repeats=1, out=tmp_path)
    with pytest.raises(ValueError, match=r"only methods of your own \(mine\)"):
        compare(data, scheme="positives", repeats=1, out=tmp_path)
    with pytest.raises(ValueError, match=r'differ: scheme, which was "positives"; rates[^;]*\)'):
        compare(data, "ignore", repeats=1, out=tmp_path)


def test_a_measure_that_fails_is_named(data):
    with pytest.warns(UserWarning, match="Your measure mine gave no number"):
        compare(
            data, "ignore", measures={"mine": lambda y_true, y_pred, y_score: y_pred}, repeats=1
        )


def test_a_frames_unused_strings_get_a_warning_whose_way_out_works(data, tmp_path):
    tags = ["|".join(np.array(list("abcdef"))[row == 1]) for row in data.y]
    frame = pd.DataFrame({"text": [f"a note on {row}" for row in tags], "size": data.X[:, 0]})
    frame.assign(tags=tags).to_csv(tmp_path / "notes.csv", index=False)
    from_file = compare(tmp_path / "notes.csv", "complete", repeats=1)
    with pytest.warns(UserWarning, match="column 'text' of data are no feature"):
        compare((frame, data.y), "complete", repeats=1)
    table = Dataset(frame, data.y, roles={"text": "text", "size": "number"})
    assert scores(compare(table, "complete", repeats=1)) == scores(from_file)


@pytest.mark.host
def test_a_data_set_as_the_hosts_loader_returns_it(complete):
    X, y = complete
    features = [(f"f{number}", "NUMERIC") for number in range(X.shape[1])]
    labels = [(name, ["0", "1"]) for name in "abcdef"]
    loaded = (sparse.lil_matrix(X), sparse.lil_matrix(y), features, labels)
    # The truth's columns are matched by name, so the labels' names must have arrived.
    truth = pd.DataFrame(y, columns=list("abcdef")).iloc[:, ::-1]
    expected = compare((loaded[0], y), "ignore", truth=y, repeats=1).results
    for given in (loaded, [loaded], {"data": (*loaded[:2], None, list("abcdef"))}):
        assert compare(given, "ignore", truth=truth, repeats=1).results.equals(expected)
