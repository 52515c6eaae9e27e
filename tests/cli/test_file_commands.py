import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, describe, load_arff, save_arff
from skml_weaklabel.workflows import load_model

from ..dataset.arff.test_reading import CASES
from ..dataset.arff.test_writing import GOOD

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def recover(*arguments):
    return main(["recover", str(arguments[0]), "-o", *map(str, arguments[1:])])


def test_describe_by_hand(capsys):
    y = [[1, 1, 0], [1, 0, 0], [1, np.nan, 0], [0, 0, 0]]
    assert describe(Dataset(np.zeros((4, 2)), y)) == {
        "rows": 4, "features": 2, "labels": 3, "cardinality": 1, "density": 1 / 3,
        "distinct_label_sets": 3, "mean_imbalance": 2, "max_imbalance": 3, "unknown_cells": 1,
        "empty_rows": 1, "labels_never_seen": ["y2"],
    }  # fmt: skip
    assert main(["describe", str(CASES / "sparse-last-label-never-set/data.arff")]) == 0
    printed = capsys.readouterr().out
    assert "1 (heron)" in printed and "positive_only" in printed


def test_a_bad_file_is_one_line(capsys):
    assert main(["describe", str(CASES / "bad-truncated-row/data.arff")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "data.arff, line 10: the row has 3 values for 5" in line


@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.parent.name)
def test_recover_only_completes_labels(path, tmp_path, capsys):
    flags = ["--untagged", "skipped"] if "empty-rows" in path.parent.name else []
    assert recover(path, tmp_path / "out.arff", *flags) == 0
    before, after = load_arff(path), load_arff(tmp_path / "out.arff")
    assert after._origin.header == before._origin.header
    assert (after._origin.dialect, after.hierarchy) == (before._origin.dialect, before.hierarchy)
    np.testing.assert_array_equal(to_dense(after.X), to_dense(before.X))
    np.testing.assert_array_equal(after.sample_weight, before.sample_weight)
    known = ~np.isnan(before.y) if before.label_encoding == "nan" else before.y == 1
    assert (after.y == before.y)[known].all() and not np.isnan(after.y).any()
    assert f"Added {after.y.sum() - (before.y == 1).sum()} labels" in capsys.readouterr().out


def test_recover_keeps_every_other_byte(tmp_path):
    text = (
        "% é\r\n@relation 'r: -C -2'\r\n@attribute x real\r\n@attribute a {NO,YES}\r\n"
        "@attribute b {NO,YES}\r\n@data\r\n1.50, YES, NO % kept\r\n\r\n1.6e0, {0}, NO,{{2}}\r\n"
    ).replace("{NO,YES}", "{{NO,YES}}") + "{{0 1.7{1}}}\r\n1.8,YES,NO"
    (tmp_path / "in.arff").write_bytes(text.format("?", ",1 ?").encode("latin-1"))
    assert recover(tmp_path / "in.arff", tmp_path / "out.arff", "--method", "mcwd") == 0
    assert (tmp_path / "out.arff").read_bytes() == text.format("YES", ",1 YES").encode("latin-1")


def test_recover_overwrites_only_when_told(tmp_path, capsys):
    path, output = CASES / "sparse-rows/data.arff", tmp_path / "out.arff"
    for existing in (output, output.with_suffix(".xml")):
        existing.write_text("precious")
        assert recover(path, output) == 1
        assert "--force" in capsys.readouterr().err and existing.read_text() == "precious"
        assert recover(path, output, "--force") == 0
        output.unlink()


def test_a_recovered_child_brings_its_parents(weak, tmp_path):
    X, y = weak
    y[:, 1] |= y[:, 2]
    y[:, 0] |= y[:, 1]
    save_arff(Dataset(X, y, hierarchy={"y2": "y1", "y1": "y0"}), tmp_path / "in.arff")
    assert recover(tmp_path / "in.arff", tmp_path / "out.arff", "--method", "mcwd") == 0
    after = load_arff(tmp_path / "out.arff").y
    assert after[:, 2].sum() > y[:, 2].sum() and (np.diff(after[:, :3], axis=1) <= 0).all()


def test_a_known_negative_ancestor_vetoes_a_recovered_child(tmp_path):
    X, y = np.repeat([[0.0], [9.0]], 20, axis=0), np.repeat([[1.0] * 3, [0.0] * 3], 20, axis=0)
    y[18:20] = [[0, np.nan, np.nan], [np.nan] * 3]
    save_arff(Dataset(X, y, hierarchy={"y2": "y1", "y1": "y0"}), tmp_path / "in.arff")
    assert recover(tmp_path / "in.arff", tmp_path / "out.arff", "--method", "mcwd") == 0
    assert load_arff(tmp_path / "out.arff").y[18:20].tolist() == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize("method", ["mcwd", "propensity"])
def test_a_file_of_mostly_ones_is_not_called_recoded(method, tmp_path, weak, capsys):
    save_arff(Dataset(weak[0], 1 - weak[1]), tmp_path / "full.arff")
    assert recover(tmp_path / "full.arff", tmp_path / "out.arff", "--method", method) == 0
    assert "recoded" not in capsys.readouterr().err


def test_the_column_of_groups_is_no_feature(tmp_path, weak):
    X, y = weak
    threads = np.arange(len(X)) // 3
    file, model = str(tmp_path / "b.csv"), str(tmp_path / "b.skml")
    table = pd.DataFrame({"Thread": threads, "size": X[:, 0], "tags": np.where(y[:, 0], "a", "b")})
    table.to_csv(file, index=False)
    assert main(["train", file, "--groups", "thread", "-o", model]) == 0
    assert list(load_model(model).feature_names_in_) == ["size"]
    assert main(["predict", model, file, "-o", str(tmp_path / "c.csv")]) == 0


def test_labels_in_settles_a_square_matlab_matrix(tmp_path, capsys):
    labels = np.array([[1, 1, 1], [0, 0, 0], [0, 0, 0]])
    savemat(tmp_path / "a.mat", {"data": np.arange(6.0).reshape(3, 2), "target": labels})
    for side, untagged in [("rows", 0), ("columns", 2)]:
        assert main(["describe", str(tmp_path / "a.mat"), "--labels-in", side]) == 0
        assert f"({untagged} of 3)" in capsys.readouterr().out
