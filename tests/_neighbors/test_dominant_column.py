"""A date or an identifier must not decide every distance in silence."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import minmax_scale

from skml_weaklabel import MCWD, WeakLabelWarning, adapt, recovery
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, load_arff, save_arff
from skml_weaklabel.recovery import MCWDRecoverer
from skml_weaklabel.workflows import demo

rng = np.random.default_rng(0)
PLAIN = rng.normal(size=(120, 5))
TRUTH = (PLAIN > 0.3).astype(int)
WEAK = TRUTH * (rng.random(TRUTH.shape) > 0.3)
DATES = 1.6e9 + 86400 * rng.integers(1000, size=120)
DATED = np.column_stack([PLAIN, DATES])
NAMES = [*"abcde", "created"]
SEARCHERS = [
    kind
    for module in (adapt, recovery)
    for kind in map(vars(module).get, module.__all__)
    if isinstance(kind, type) and "metric" in kind().get_params()
]


def mostly_zeros(X):
    return sparse.csr_matrix(np.pad(X, ((0, 0), (0, 30))))


@pytest.mark.parametrize("container", [np.asarray, mostly_zeros])
@pytest.mark.parametrize(
    ("added", "expected"),
    [
        ([DATES], ["Column 5"]),
        ([np.arange(120)], ["Column 5"]),
        ([DATES, DATES[::-1]], ["Columns 5, 6"]),
        ([PLAIN[::-1, 0] * 3], []),
        ([np.full(120, 1e9)], []),
        ([(np.arange(120) < 3) * 1e9], []),
    ],
    ids=["date", "identifier", "two dates", "a little wider", "constant", "outliers"],
)
def test_which_columns_dominate(container, added, expected, recwarn):
    adapt.BRkNN().fit(container(np.column_stack([PLAIN, *added])), TRUTH)
    assert [str(warning.message).partition(" (")[0] for warning in recwarn] == expected


@pytest.mark.parametrize("kind", SEARCHERS)
def test_every_search_names_the_column(kind):
    with pytest.warns(WeakLabelWarning, match="Column 'created' varies"):
        kind().fit(pd.DataFrame(DATED, columns=NAMES), WEAK)


def test_a_wrapper_names_the_column_too():
    X = pd.DataFrame(np.random.default_rng(0).random((40, 3)) * [1, 1, 1e9], columns=list("abc"))
    with pytest.warns(WeakLabelWarning, match="Column 'c' varies"):
        MCWD(k=3, max_iter=1).fit(X, X[["a", "b"]].to_numpy() > 0.5)


def test_only_a_metric_that_heeds_scale_warns(recwarn):
    adapt.MLkNN(metric="canberra").fit(DATED, WEAK)
    assert not recwarn
    with pytest.warns(WeakLabelWarning, match=r"Column 5 \(counted from 0\)"):
        adapt.MLkNN(metric="manhattan").fit(DATED, WEAK)


def test_recover_scales_unless_told_not_to(tmp_path, capsys):
    file, output = tmp_path / "dated.arff", tmp_path / "out.arff"
    save_arff(Dataset(DATED, WEAK, feature_names=NAMES), file)
    command = ["recover", str(file), "-o", str(output), "--force", "--method", "mcwd"]
    assert main(command) == 0 and "varies" not in capsys.readouterr().err
    scaled = load_arff(output).y
    expected = MCWDRecoverer(random_state=0).fit_recover(minmax_scale(DATED), WEAK)
    np.testing.assert_array_equal(scaled, expected)
    assert main([*command, "--scaling", "none"]) == 0
    assert "Column 'created' varies" in capsys.readouterr().err
    assert (scaled > TRUTH).sum() < (load_arff(output).y > TRUTH).sum()


def test_the_demo_scales_unless_told_not_to(tmp_path):
    save_arff(Dataset(DATED, TRUTH, feature_names=NAMES), tmp_path / "dated.arff")
    with pytest.warns(WeakLabelWarning, match="Column 'created' varies"):
        unscaled = demo(tmp_path / "dated.arff", scaling="none").table["micro-F1"]
    scaled = demo(tmp_path / "dated.arff").table["micro-F1"]
    assert scaled["complete labels"] > unscaled["complete labels"] + 0.2
