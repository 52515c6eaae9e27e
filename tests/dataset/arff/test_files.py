"""ARFF under ``load``, ``prepare_copy`` and ``tag_file``."""

import lzma
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel.dataset import FileError, load, load_arff, prepare_copy, save

from ...file_tagging import tag

PONDS = """@relation 'ponds: -C -2'
@attribute id string
@attribute depth numeric
@attribute bed string
@attribute shade {sun,part,full}
@attribute frog {0,1}
@attribute newt {0,1}
@data
p1,1.5,clay,sun,1,0
% by the mill
p2,0.2,sand,?,0,1
{0 p3,1 0.9,2 clay,3 full,4 1}
p4,1.1,sand,part,0,1
"""
CAFE = "% {}\n@relation 'r: -C 1'\n@attribute café {{0,1}}\n@attribute x real\n@data\n0,2\n"


@pytest.fixture
def write(tmp_path):
    def write(content, name="in.arff"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_a_string_is_a_feature_under_load_only(write):
    file = write(PONDS)
    data = load(file)
    assert data.roles == {
        "id": "identifier", "depth": "number", "bed": "category", "shade": "category",
        "frog": "labels", "newt": "labels",
    }  # fmt: skip
    assert data.X["bed"].tolist() == ["clay", "sand", "clay", "sand"]
    assert data.X["shade"].isna().tolist() == [False, True, False, False]
    assert data.row_ids == ["p1", "p2", "p3", "p4"]
    assert load_arff(file).feature_names == ["depth", "shade=sun", "shade=part", "shade=full"]
    pd.testing.assert_frame_equal(load(file, like=data).X, data.X)


def test_roles_can_be_stated(write):
    file = write(PONDS)
    assert load(file, text="bed").roles["bed"] == "text"
    data = load(file, ignore=["bed", "shade"])
    assert (data.roles["bed"], list(data.identifiers)) == ("ignored", ["id"])
    assert data.X.toarray().ravel().tolist() == [1.5, 0.2, 0.9, 1.1]
    assert load(file, labels="newt").label_names == ["newt"]
    for options, cause in [
        ({"text": "depth"}, "cannot be text"),
        ({"ignore": "frog"}, "cannot be a label, and also ignored"),
        ({"ignore": "toad"}, "no attribute is called so"),
    ]:
        with pytest.raises(FileError, match=cause):
            load(file, **options)


def test_dates_and_numbers_in_strings_are_typed(write):
    header = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute n string\n@attribute s string\n"
    rows = "@attribute d date yyyy-MM-dd\n@data\n1,2.5,2024-02-01,1969-03-04\n0,?,?,?\n"
    X = load(write(header + rows)).X
    assert X.iloc[0].tolist() == [2.5, pd.Timestamp("2024-02-01"), pd.Timestamp("1969-03-04")]
    assert X.iloc[1].isna().all()


def test_a_loaded_table_saves_as_arff(write, tmp_path):
    data = load(write(PONDS), sparse_labels=True)
    save(data, tmp_path / "out.arff.xz")
    assert lzma.decompress((tmp_path / "out.arff.xz").read_bytes()).startswith(b"@relation")
    again = load(tmp_path / "out.arff.xz")
    assert again.roles == data.roles
    pd.testing.assert_frame_equal(again.X, data.X)
    assert (again.y == data.y.toarray()).all()


def test_a_stray_byte_is_located(write):
    file = write(CAFE.format("@").encode().replace(b"@", b"\xa9", 1))
    with pytest.raises(FileError, match="line 1: the text is not valid utf-8"):
        load_arff(file, encoding="utf-8")


@pytest.mark.parametrize("codec", ["cp1250", "utf-16", "utf-8-sig"])
def test_a_copy_keeps_a_stated_encoding(write, tmp_path, codec):
    text = CAFE.format("Łódź")
    file = write(text.encode(codec))
    data = load(file, encoding=codec)
    assert data.label_names == ["café"]
    prepare_copy(data, file, tmp_path / "out.arff", overwrite=False)(np.array([[1]]))
    assert (tmp_path / "out.arff").read_bytes() == text.replace("0,2", "1,2").encode(codec)


@pytest.mark.parametrize("encoding", [None, "positive_only", "nan"])
@pytest.mark.parametrize(
    "declared, no", [("{0,1}", 0), ("{1,0}", 0), ("{-1,1}", -1), ("real", 0), ("real", -1)]
)
def test_sparse_labels_equal_dense_ones(write, declared, no, encoding):
    header = f"@relation 'r: -C 2'\n@attribute a {declared}\n@attribute b {declared}\n"
    file = write(header + f"@attribute x real\n@data\n{{0 1,1 {no}}}\n{{0 {no},1 1,2 5}}\n")
    dense, data = (load(file, sparse_labels=s, label_encoding=encoding) for s in (False, True))
    assert data.y.toarray().tolist() == dense.y.tolist() == [[1, 0], [0, 1]]
    assert data.label_encoding == dense.label_encoding


def test_sparse_labels_refuse_unknown_cells(write):
    file = write(PONDS.replace("sun,1,0", "sun,1,?"))
    with pytest.raises(FileError, match="line 9: a label is unknown"):
        load(file, sparse_labels=True)
    assert load(file, sparse_labels=True, label_encoding="positive_only").y.nnz == 4


def test_sparse_labels_are_never_dense(write):
    n = 6000
    labels = "".join(f"@attribute y{i} {{0,1}}\n" for i in range(n))
    rows = "".join(f"{{{i} 1,{n} 2}}\n" for i in range(n))
    file = write(f"@relation 'r: -C {n}'\n{labels}@attribute x real\n@data\n{rows}")
    tracemalloc.start()
    data = load(file, sparse_labels=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (data.y != sparse.eye(n)).nnz == 0 and peak < n * n / 2


def test_a_copy_takes_sparse_labels_and_an_added_column(write, tmp_path):
    file, output = write(PONDS), tmp_path / "out.arff"
    data = load(file, sparse_labels=True)
    labels = sparse.csr_matrix([[1, 1], [0, 1], [1, 1], [0, 1]])
    prepare_copy(data, file, output, overwrite=True)(labels)
    assert output.read_text() == PONDS.replace("sun,1,0", "sun,1,1").replace("4 1}", "4 1,5 1}")
    prepare_copy(data, file, output, overwrite=True, added_column="new")(labels)
    again = load_arff(output)
    assert again.identifiers["new"] == ["newt", "", "newt", ""]
    assert (again.y == data.y.toarray()).all()


def test_tagging_adds_attributes_before_the_labels(write, tmp_path):
    file, output = write(PONDS.replace("\n", "\r\n")), tmp_path / "out.arff"
    train = load(file)
    chunks = tag(
        train,
        file,
        output,
        lambda X: [["frog", "newt"] if bed == "clay" else [] for bed in X["bed"]],
        lambda X: {"probability": X["depth"] / 2},
    )
    pd.testing.assert_frame_equal(pd.concat(chunks, ignore_index=True), train.X)
    again = load_arff(output)
    assert again.identifiers["predicted"] == ["frog|newt", "", "frog|newt", ""]
    assert again.X.toarray()[:, -1].tolist() == [0.75, 0.1, 0.45, 0.55]
    assert (again.y == train.y).all() and b"% by the mill\r\n" in output.read_bytes()


def test_tagging_finds_attributes_by_name_and_needs_no_labels(write, tmp_path):
    train = load(write(PONDS), ignore="bed")
    header = "@relation new\n@attribute shade {full,sun}\n@attribute depth real\n@data\n"
    file = write(header + "sun,1\nfull,2\nfull,3", "new.arff")
    chunks = tag(train, file, tmp_path / "out.csv", lambda X: [["frog"]] * len(X))
    assert np.vstack(chunks).tolist() == [[1, 1, 0, 0], [2, 0, 0, 1], [3, 0, 0, 1]]
    assert (tmp_path / "out.csv").read_text() == "row,predicted\n0,frog\n1,frog\n2,frog\n"
    for text, cause in [
        (header.replace("depth", "width") + "sun,1", "the model needs 'depth'"),
        (header + "sun,1\nsun,1\nsun,x", "line 7: 'x' is not a number"),
        (header, "no row to tag"),
    ]:
        with pytest.raises(FileError, match=cause):
            tag(train, write(text), tmp_path / "bad.arff", lambda X: [[]] * len(X))
        assert not (tmp_path / "bad.arff").exists()


def test_an_attribute_of_added_tags_is_no_feature(write, tmp_path):
    file, output = write(PONDS), tmp_path / "out.arff"
    data = load(file)
    prepare_copy(data, file, output, overwrite=True, added_column="new")(np.ones((4, 2), int))
    assert load(output).feature_names == data.feature_names
    assert "new" in load(output, text="new").feature_names
