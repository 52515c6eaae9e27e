"""What Weka, Mulan, MEKA and Clus write, and what they make of our output."""

import io
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel.dataset import Dataset, FileError, load, load_arff, prepare_copy, save_arff

from .test_properties import DAMAGE
from .test_reading import arff, read
from .test_writing import ANY_TEXT, assert_same

TREE = arff(
    ["depth numeric", "class hierarchical animal,animal/frog,animal/newt,plant,plant/reed"],
    ["1.5,animal/frog@plant/reed", "0.2,animal/newt", "0.9,plant"],
    "ponds",
)
DAG = arff(
    ["id key", "depth numeric", "class hierarchical root/land,root/water,land/frog,water/frog"],
    ["p1,1.5,frog", "p2,0.2,water", "p3,0.9,?", "p4,0.1,none"],
    "ponds",
)
WEIGHTED = arff(
    ["y {0,1} {2}", "x numeric {0.5}", "z numeric {0.5}", "s string {3}", 't date "H z" {1.0E-4}'],
    ["1,1.5,2,a,'1 CET'"],
)


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "in.arff").write_text(text)
        return tmp_path / "in.arff"

    return write


def copy_with(file, labels, added_column=None, **options):
    output = file.with_name("out.arff")
    data = load(file, **options)
    prepare_copy(data, file, output, overwrite=True, added_column=added_column)(np.array(labels))
    return output


def test_wekas_control_escapes():
    assert read(["s string"], [r"1,'\a\b\f\v\\b'"]).identifiers["s"] == ["\a\b\f\v\\b"]


def test_attribute_weights_change_no_value_and_are_saved(write, tmp_path):
    data = load_arff(write(WEIGHTED))
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, 2, 0]], [[1]])
    save_arff(data, tmp_path / "out.arff", "meka")
    again = load_arff(tmp_path / "out.arff")
    assert [each.weight for each in again._origin.header.attributes] == [2, 0.5, 0.5, 3, 1e-4]
    assert read(["one {2}"], ["1,2"]).feature_names == ["one=2"]


def test_a_clus_tree(write, tmp_path):
    data = load(write(TREE))
    assert data.label_names == ["animal", "animal/frog", "animal/newt", "plant", "plant/reed"]
    assert data.y.tolist() == [[1, 1, 0, 1, 1], [1, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
    assert data.X.tolist() == [[1.5], [0.2], [0.9]]
    assert data.hierarchy["plant/reed"] == "plant"
    assert_same(data, load(write(TREE), like=data, labels="class"))
    assert (load(write(TREE), sparse_labels=True).y.toarray() == data.y).all()
    save_arff(data, tmp_path / "mulan.arff")
    again = load(tmp_path / "mulan.arff")
    assert_same(data, again)
    assert again.hierarchy == data.hierarchy


def test_a_clus_dag(write, tmp_path):
    data = load(write(DAG))
    assert (data.label_names, data.row_ids[0]) == (["land", "water", "frog"], "p1")
    assert data.hierarchy == {"frog": ["land", "water"]}
    np.testing.assert_array_equal(data.y, [[1, 1, 1], [0, 1, 0], [np.nan] * 3, [0, 0, 0]])
    with pytest.raises(ValueError, match="Mulan's XML cannot"):
        save_arff(data, tmp_path / "mulan.arff")


@pytest.mark.parametrize(
    ("declared", "cell", "relevant"),
    [
        ("1/1,1/2,2/1", "2/1", ["2", "2/1"]),
        ("a/c,b/c", "c", ["a", "c", "b"]),
        ("", "a/b", ["a", "a/b"]),
    ],
)
def test_the_rows_tell_a_tree_from_a_dag(write, declared, cell, relevant):
    data = load(write(arff(["x real", f"c hierarchical {declared}"], [f"1,{cell}"])))
    assert [name for name, y in zip(data.label_names, data.y[0], strict=True) if y] == relevant


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TREE + "1,plant/oak\n", {}, "line 8: 'plant/oak' is not among"),
        (TREE.replace("depth", "plant"), {}, "both a class and an attribute"),
        (TREE, {"label_count": 1}, "the labels are the classes"),
        (DAG.replace("root/land", "frog/land"), {}, "its own ancestor"),
    ],
)
def test_faults_in_a_clus_file(write, text, options, cause):
    with pytest.raises(FileError, match=cause):
        load(write(text), **options)


def test_a_copy_of_a_clus_file_is_a_clus_file(write):
    labels = [[1, 1, 0, 1, 1], [1, 0, 1, 1, 1], [0, 0, 0, 1, 0]]
    output = copy_with(write(TREE), labels)
    assert output.read_text() == TREE.replace("0.2,animal/newt", "0.2,animal/newt@plant/reed")
    assert not output.with_suffix(".xml").exists()
    assert "0.2,plant|plant/reed,animal/newt" in copy_with(write(TREE), labels, "new").read_text()


@pytest.mark.parametrize(
    ("declared", "options", "notice"),
    [
        ("{1,0}", {}, "MEKA will misread out.arff"),
        ("{-1,0,1}", {}, "MEKA will misread out.arff"),
        ("numeric", {"label_count": 2}, "Mulan will not load out.arff"),
        ("{0,1}", {"label_count": 1}, "at least two labels"),
    ],
)
def test_a_copy_that_another_tool_reads_differently_says_so(write, declared, options, notice):
    file = write(arff(["x real", f"a {declared}", f"b {declared}"], ["5,0,0"], "'r: -C -2'"))
    labels = [[1] * options.get("label_count", 2)]
    with pytest.warns(WeakLabelWarning, match=notice):
        output = copy_with(file, labels, **options)
    assert load(output).y.tolist() == labels


def test_saving_one_label_for_mulan_gives_a_notice(tmp_path):
    with pytest.warns(WeakLabelWarning, match="at least two labels"):
        save_arff(Dataset([[0.5]], [[1]]), tmp_path / "one.arff")


@pytest.mark.slow
@settings(max_examples=40)
@given(
    ANY_TEXT.filter(lambda name: name not in ("x0", "y0", "y1")),
    st.lists(st.sampled_from(["1", "20", "a b", "2024-01-01", "", None]), min_size=2, max_size=2),
    st.sampled_from(["mulan", "meka"]),
)
def test_saved_identifiers_stay_identifiers(tmp_path_factory, name, values, dialect):
    path = tmp_path_factory.mktemp("ids") / "data.arff"
    data = again = Dataset([[0.5], [1.5]], [[1, 0], [0, 1]], identifiers={name: values})
    for loader in (load, load_arff, load):
        save_arff(again, path, dialect)
        again = loader(path)
        assert_same(data, again)


def test_only_identifiers_that_need_it_are_marked(write, tmp_path):
    path = tmp_path / "out.arff"
    data = load_arff(write(arff(["y {0,1}", "x real", "bed string"], ["1,1,clay"] * 3)))
    save_arff(data, path, "meka")
    assert load(path).roles["bed"] == "category"
    save_arff(replace(data, identifiers={"row": ["r1", "r2", "r3"]}), path, "meka")
    assert "%" not in path.read_text()


def test_mutated_weights_dates_and_classes_load_or_raise_arff_error():
    rng, outcomes = np.random.default_rng(0), set()
    for text in [TREE, DAG, WEIGHTED] * 250:
        for _ in range(rng.integers(1, 3)):
            start, damage = rng.integers(len(text)), rng.choice([*DAMAGE, *"/@yEX9"])
            text = text[:start] + damage + text[start + rng.integers(4) :]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                data = load_arff(io.StringIO(text))
            assert data.X.shape[0] == len(data.y)
            outcomes.add("loaded")
        except FileError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
