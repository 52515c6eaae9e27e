import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat, whosmat

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel.dataset import FileError, FileLimits, load, prepare_copy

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
    with pytest.warns(WeakLabelWarning, match="0 is read as unknown"):
        np.testing.assert_equal(load(file).y[:2], [[1, np.nan], [0, 1]])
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
    with pytest.warns(WeakLabelWarning, match="each of its columns is read as an example"):
        chunks = tag(train, write(X_unlabeled=X.T), output, lambda X: [[]] * len(X))
    assert (np.vstack(chunks) == X).all()
