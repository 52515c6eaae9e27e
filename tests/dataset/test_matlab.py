import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat, whosmat

from skml_weaklabel.dataset import FileError, FileLimits, load, prepare_copy, save

from ..file_tagging import tag

X = np.arange(12.0).reshape(4, 3)
Y = np.array([[1, 0], [0, 1], [0, 0], [1, 1]])


def dense(matrix):
    return sparse.csr_matrix(matrix).toarray()


@pytest.fixture
def write(tmp_path):
    def write(**variables):
        savemat(tmp_path / "in.mat", variables)
        return tmp_path / "in.mat"

    return write


@pytest.mark.parametrize("sparse_labels", [False, True])
@pytest.mark.parametrize("features", [X, X.T, sparse.csc_matrix(X)])
@pytest.mark.parametrize(
    "store",
    [
        lambda y: y.astype(np.uint8),
        lambda y: y.T.astype(bool),
        lambda y: 2.0 * y.T - 1,
        lambda y: sparse.csc_matrix(y.T, dtype=float),
    ],
)
def test_any_storage_loads_and_is_kept_by_a_copy(write, tmp_path, features, store, sparse_labels):
    file = write(data=features, target=store(Y), note={"site": "mill"})
    data = load(file, sparse_labels=sparse_labels)
    assert (dense(data.X) == X).all() and (dense(data.y) == Y).all()
    assert data.label_encoding == ("nan" if store(Y).min() < 0 else "positive_only")

    completed, output = Y | [0, 1], tmp_path / "out.mat"
    prepare_copy(data, file, output, overwrite=False)(sparse.csr_matrix(completed))
    assert whosmat(output) == whosmat(file)
    again = loadmat(output, simplify_cells=True)
    assert (dense(again["target"]) == dense(store(completed))).all()
    assert (dense(again["data"]) == dense(features)).all() and again["note"] == {"site": "mill"}


def test_unknown_cells(write):
    file = write(X=X, Y=np.array([[1, 0], [-1, 1], [1, 1], [1, np.nan]]))
    with pytest.raises(FileError, match="label_encoding='signed' if it is 0"):
        load(file)
    np.testing.assert_equal(load(file, label_encoding="signed").y[:2], [[1, np.nan], [0, 1]])
    np.testing.assert_equal(load(file, label_encoding="sentinel").y[:2], [[1, 0], [np.nan, 1]])
    with pytest.raises(ValueError, match="sparse_labels"):
        load(file, label_encoding="signed", sparse_labels=True)


def test_a_file_with_two_parts(write):
    names = np.array(["frog", "newt"], dtype=object)
    file = write(train_data=X, train_target=Y.T, test_data=-X, test_target=Y.T, label_names=names)
    with pytest.raises(FileError, match=r"labels=.*'test_target 2x4'"):
        load(file)
    train = load(file, labels="train_target")
    test = load(file, labels="test_target", like=train)
    assert (train.X == X).all() and (test.X == -X).all() and test.label_names == ["frog", "newt"]
    with pytest.raises(FileError, match="like= has 3 and 2"):
        load(write(X=X[:, :1], Y=Y), like=train)


def test_variables_of_any_name(write):
    assert (load(write(a=X, b=Y)).y == Y).all()
    file = write(a=X, b=Y, c=-X)
    with pytest.raises(FileError, match="ignore="):
        load(file)
    assert (load(file, ignore="a").X == -X).all()


def test_square_labels_need_their_orientation(write):
    square = np.tri(4)
    file = write(X=X, Y=square)
    with pytest.raises(FileError, match="labels_in="):
        load(file)
    assert (load(file, labels_in="rows").y == square.T).all()
    assert (load(file, labels_in="columns").y == square).all()


@pytest.mark.parametrize(
    "variables, cause",
    [
        ({"X": X, "Y": Y + 1}, "more than 0, 1 and -1"),
        ({"M": np.ones((5, 3)), "Y": Y}, "no matrix of features has a side of 4 or 2"),
        ({"all": {"X": X, "Y": Y}}, "struct"),
    ],
)
def test_files_that_hold_no_data_set(write, variables, cause):
    with pytest.raises(FileError, match=cause):
        load(write(**variables))


def test_damaged_and_large_files(write):
    file = write(X=X, Y=Y)
    content = file.read_bytes()
    for damaged in [b"", b"not from MATLAB\n" * 20, content[:60], content[:140], content[:-9]]:
        file.write_bytes(damaged)
        with pytest.raises(FileError, match=r"in\.mat: the file is damaged"):
            load(file)
    file.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400))
    with pytest.raises(FileError, match=r"version 7\.3"):
        load(file)
    savemat(file, {"X": np.zeros((4, 9000)), "Y": Y}, do_compression=True)
    with pytest.raises(FileError, match="decompressed size"):
        load(file, limits=FileLimits(decompressed_size=9000))


def test_version_4_loads_but_is_not_copied(tmp_path):
    file = tmp_path / "old.mat"
    savemat(file, {"X": X, "Y": Y}, format="4")
    with pytest.raises(ValueError, match="very old"):
        prepare_copy(load(file), file, tmp_path / "out.mat", overwrite=False)


def test_tagging(write, tmp_path):
    train = load(write(data=X, target=2 * Y.T - 1))
    file, output = write(new=X[:3]), tmp_path / "out.mat"
    chunks = tag(train, file, output, lambda X: [["y1"] if row[0] else [] for row in X])
    assert (np.vstack(chunks) == X[:3]).all()
    assert loadmat(output)["predicted"].tolist() == [[-1, -1, -1], [-1, 1, 1]]
    with pytest.raises(FileError, match="a side of 3"):
        tag(train, write(new=X[:, :2]), tmp_path / "out.csv", list)


def test_the_variable_named_like_features_is_never_passed_over(write, tmp_path):
    folds = np.arange(4)[:, None]
    assert (load(write(labeled_data=X, target=Y, folds=folds)).X == X).all()
    with pytest.raises(FileError, match="'data' is named like the features"):
        load(write(data={"first": X}, target=Y, folds=folds))

    train, output = load(write(X=X, Y=Y)), tmp_path / "out.csv"
    with pytest.raises(FileError, match="'X' is named like the features"):
        tag(train, write(X=X[:, :2], means=X[:1]), output, list)


def test_features_that_lie_otherwise_than_in_training_must_be_stated(write, tmp_path):
    train, output = load(write(X=X, Y=Y)), tmp_path / "out.csv"
    with pytest.raises(FileError, match="pass features_in='rows'"):
        tag(train, write(X=X.T), output, list)
    chunks = tag(train, write(X=X.T), output, lambda X: [[]] * len(X), features_in="rows")
    assert (np.vstack(chunks) == X).all()
    square = np.arange(16).reshape(4, 4)
    assert (load(write(X=square, Y=Y), features_in="rows").X == square.T).all()


def test_each_limit_holds_for_what_a_small_file_declares(write, tmp_path):
    tall = sparse.csc_matrix((2 * 10**9, 2))
    with pytest.raises(FileError, match="10,000,000 on rows"):
        load(write(X=tall, Y=tall))
    wide = sparse.csc_matrix((10**6, 1000))
    file = write(X=wide[:, :3], Y=wide)
    with pytest.raises(FileError, match=r"on cells.*sparse_labels=True"):
        load(file)
    assert load(file, sparse_labels=True).y.shape == wide.shape

    file, limits = write(X=X, Y=Y, other=np.zeros((9, 9))), FileLimits(cells=50)
    with pytest.raises(FileError, match=r"on cells.*ignore="):
        load(file, limits=limits)
    assert (load(file, limits=limits, ignore="other").X == X).all()

    savemat(file, {"X": X, "Y": Y, "notes": {"a": np.zeros(9000)}}, do_compression=True)
    with pytest.raises(FileError, match="decompressed size"):
        load(file, limits=FileLimits(decompressed_size=9000))


def test_version_4_may_be_sparse(tmp_path):
    savemat(tmp_path / "old.mat", {"X": sparse.csc_matrix(X), "Y": Y}, format="4")
    assert (dense(load(tmp_path / "old.mat").X) == X).all()


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_other_variables_keep_their_values_and_types(tmp_path, seed, is_packed):
    rng = np.random.default_rng(seed)
    others = {
        "big": rng.integers(2**62, size=(1, 5)) + 2**53,
        "unsigned": rng.integers(2**64, size=(5, 1), dtype=np.uint64),
        "single": rng.random((5, 5), dtype=np.float32),
        "waves": rng.random(5) + 1j,
        "cube": rng.random((2, 2, 2)) > 0.5,
        "links": sparse.random(5, 6, 0.3, random_state=seed),
        "site": "Łódź 1.10",
        "nested": {"cells": np.array(["a", 1.5, np.int8(3)], dtype=object), "none": np.zeros(0)},
    }
    variables = {"data": X.astype(np.int16), "target": Y.astype(np.uint8), **others}
    file, order = tmp_path / "in.mat", rng.permutation(list(variables)).tolist()
    savemat(file, {name: variables[name] for name in order}, do_compression=is_packed)
    data = load(file)
    prepare_copy(data, file, tmp_path / "copy.mat", overwrite=False)(data.y)
    tag(data, file, tmp_path / "tagged.mat", lambda X: [["y0"]] * len(X))
    save(data, tmp_path / "saved.mat")
    save(replace(data, y=1 - data.y), tmp_path / "changed.mat")
    for name in ("copy", "tagged", "saved", "changed"):
        before, after = loadmat(file), loadmat(output := tmp_path / f"{name}.mat")
        if name == "changed":
            before["target"] ^= 1
        assert whosmat(output)[: len(order)] == whosmat(file)
        assert all(pickle.dumps(after[name]) == pickle.dumps(before[name]) for name in order)


# After the header and the variable's tag come its flags, its shape, its name and its values.
@pytest.mark.parametrize(("place", "byte"), [(176, 99), (176, 14), (145, 8), (144, 5)])
def test_damage_that_would_crash_scipy_is_reported(tmp_path, place, byte):
    savemat(file := tmp_path / "in.mat", {"X": X, "Y": Y})
    content = bytearray(file.read_bytes())
    content[place] = byte
    file.write_bytes(content)
    with pytest.raises(FileError, match=r"damaged.*parts of the wrong kind"):
        load(file)
