"""Varying a method's parameters one at a time."""

import pickle
import re

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from skml_weaklabel import MCWD
from skml_weaklabel.dataset import make_digit_mosaics
from skml_weaklabel.experiment import compare, sweep
from skml_weaklabel.recovery import MCWDRecoverer

SETS = {name: make_digit_mosaics(80, random_state=seed) for seed, name in enumerate("ab")}
OPTIONS = {"repeats": 2, "random_state": 3, "scheme": "positives"}


@pytest.fixture(scope="module")
def swept():
    parameters = {"k": np.array([8, 2]), "seeding": [False], "metric": ["cosine", "euclidean"]}
    return sweep(SETS, MCWDRecoverer(k=4), parameters, **OPTIONS)


@pytest.mark.slow
def test_each_point_is_what_compare_gives_with_that_one_change(swept):
    summary = swept.summary()
    assert list(summary["value"][::2]) == [2, 4, 8, True, False, "cosine", "euclidean"]
    assert list(summary["value"][summary["is_given"]][::2]) == [4, True, "euclidean"]
    # The method as given runs once, however many panels show it.
    assert len(swept.comparison.settings["methods"]) == 5
    for (parameter, value), rows in summary.groupby(["parameter", "value"], sort=False):
        method = MCWDRecoverer(**{"k": 4, parameter: value})
        expected = compare(SETS, method, **OPTIONS).summary().to_numpy()
        np.testing.assert_allclose(rows[["mean", "std"]], expected)
    assert summary["mean"].nunique() > 6


@pytest.mark.slow
def test_the_table_and_the_figure_show_the_summary(swept):
    summary = swept.summary("macro_f1")
    a, b = summary.query("parameter == 'seeding' and is_given").itertuples()
    cells = f"{a.mean:.2f} ± {a.std:.2f} {b.mean:.2f} ± {b.std:.2f} {(a.mean + b.mean) / 2:.2f}"
    assert f"seeding True (given) {cells}" in re.sub(" +", " ", swept.table("macro_f1", digits=2))
    assert repr(pickle.loads(pickle.dumps(swept))) == swept.table("micro_f1")

    figure = swept.plot("macro_f1", figure=pytest.importorskip("matplotlib.figure").Figure())
    assert [axes.get_xlabel() for axes in figure.axes] == ["k", "seeding", "metric"]
    assert [label.get_text() for label in figure.axes[1].get_xticklabels()] == ["True", "False"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [" a", " b"]
    drawn = summary.query("parameter == 'k' and dataset == 'b'")
    ends = np.array(figure.axes[0].collections[1].get_segments())[..., 1]
    np.testing.assert_allclose(ends.mean(axis=1), drawn["mean"])
    np.testing.assert_allclose(np.ptp(ends, axis=1) / 2, drawn["std"])


@pytest.mark.slow
def test_one_call_writes_the_figure_with_a_line_for_each_rate_and_budget(tmp_path):
    pytest.importorskip("matplotlib")
    options = OPTIONS | {"rates": [0.2, 0.6], "rows_budget": 5, "plot": tmp_path / "k.svg"}
    found = sweep({"a": SETS["a"]}, "mcwd", {"k": {"few": 2}}, **options)
    drawn = (tmp_path / "k.svg").read_text(encoding="utf-8")
    assert "a, 0.6, mcwd with 5 checked rows" in drawn and ">few<" in drawn
    assert len(found.summary()) == 8


@pytest.mark.slow
def test_a_classifiers_nested_parameter_is_swept_and_a_failure_shows():
    with pytest.warns(UserWarning, match="failed"):
        found = sweep(SETS, MCWD(), {"classifier__k": [-1, 1, 20]}, **OPTIONS)
    means = found.summary().query("dataset == 'a'").set_index("value")["mean"]
    assert np.isnan(means[-1]) and abs(means[1] - means[20]) > 0
    assert re.search(r"-1 +failed +failed +-", found.table())


@pytest.mark.slow
def test_the_methods_own_value_is_found_however_it_is_written():
    parameters = {"smoothing": [1, 2], "low_confidence": np.linspace(0.1, 0.3, 3)}
    summary = sweep(SETS["a"], "mcwd", parameters, repeats=1).summary()
    assert list(summary["is_given"]) == [True, False, False, True, False]


@pytest.mark.parametrize(
    "method, parameters, options, message",
    [
        ("mcwd", {"kk": [1]}, {}, "no parameter 'kk'. Choose from"),
        ("mcwd", {"k": 5}, {}, "list of values for k"),
        ("mcwd", {"metric": "cosine"}, {}, "list of values for metric"),
        ("mcwd", {"k": []}, {}, "is empty"),
        ("mcwd", {"k": [5, 5]}, {}, "Two values of k"),
        ("mcwd", {}, {}, "dict of lists"),
        ("mcwd", {"label_encoding": ["nan"]}, {}, "The scheme decides"),
        ("ignore", {"k": [5]}, {}, "no parameters to sweep"),
        ("mcwd", {"k": [5]}, {"tune": True}, "Tuning would replace"),
        (GridSearchCV(MCWD(), {"k": [3]}), {"estimator__k": [5]}, {}, "search would replace"),
    ],
)
def test_a_bad_sweep_is_refused(method, parameters, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(SETS, method, parameters, **options)


def test_a_figure_that_cannot_be_written_is_refused_before_any_run(tmp_path):
    pytest.importorskip("matplotlib")
    for path, error in [("k.docx", ValueError), ("absent/k.pdf", FileNotFoundError)]:
        with pytest.raises(error):
            sweep(SETS, "mcwd", {"k": [5]}, plot=tmp_path / path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
