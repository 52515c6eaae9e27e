import bz2
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel.dataset import FileError, FileLimits, load, prepare_copy, save

from ..file_tagging import tag

ROWS = "# ponds\n2,10 1:0.50 3:1 # deep\n 2:4\n\n10\n"
X = [[0.5, 0, 1], [0, 4, 0], [0, 0, 0]]
Y = [[1, 1], [0, 0], [0, 1]]


@pytest.fixture
def write(tmp_path):
    def write(text, name="in.svm", codec="utf-8"):
        (tmp_path / name).write_bytes(text.encode(codec))
        return tmp_path / name

    return write


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "old, new", [("", ""), ("\n", "\r\n"), ("\n", "\r"), (" ", "\t"), (",", ", "), (" 2:", "2:")]
)
def test_the_same_rows_however_saved(write, old, new, codec):
    data = load(write(ROWS.replace(old, new), codec=codec))
    assert (data.X.toarray().tolist(), data.y.tolist()) == (X, Y)
    assert (data.feature_names, data.label_names) == (["x1", "x2", "x3"], ["2", "10"])


def test_the_line_of_counts_gives_the_shape(tmp_path):
    file = tmp_path / "train.txt.bz2"
    file.write_bytes(bz2.compress(b"2 4 3\n1 1:2\n0,1 2:1\n"))
    with pytest.raises(ValueError, match="file_format="):
        load(file)
    data = pickle.loads(pickle.dumps(load(file, file_format="xc", sparse_labels=True)))
    assert data.X.toarray().tolist() == [[0, 2, 0, 0], [0, 0, 1, 0]]
    assert data.y.toarray().tolist() == [[0, 1, 0], [1, 1, 0]]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    arrays(float, (5, 3), elements=st.sampled_from([0, 0, -1.5, 1e-9])),
    arrays(int, (2, 5, 3), elements=st.integers(0, 1)),
    st.booleans(),
)
def test_what_scikit_learn_wrote_loads_and_takes_new_labels(tmp_path_factory, X, ys, zero_based):
    folder = tmp_path_factory.mktemp("svm")
    X[:, 0], X[0], ys[:, 0] = 1, 1, 1
    dump_svmlight_file(X, ys[0], str(folder / "a.svm"), multilabel=True, zero_based=zero_based)
    data = load(folder / "a.svm")
    assert (data.X.toarray() == X).all() and (data.y == ys[0]).all()
    prepare_copy(data, folder / "a.svm", folder / "b.svm", overwrite=False)(ys[1])
    again = load(folder / "b.svm")
    assert (again.X.toarray() == X).all() and (again.y == ys[1]).all()


def test_many_chunks_of_different_widths(write):
    data = load(write("1 1:1\n" * 2000 + "2 3:7\n"))
    assert data.X.sum(axis=0).tolist() == [[2000, 0, 7]] and data.y.sum(axis=0).tolist() == [
        2000,
        1,
    ]


def test_like_keeps_the_numbering(write):
    train = load(write("0,1 0:1 2:1\n"))
    with pytest.warns(WeakLabelWarning) as notices:
        test = load(write("1,5 1:3 9:1\n"), like=train)
    assert (test.X.toarray().tolist(), test.y.tolist()) == ([[0, 3, 0]], [[0, 1]])
    assert len(notices) == 2


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no rows"),
        ("1:1\n", "no row has a label"),
        ("1\n", "no row has a feature"),
        ("1 1:1\n1 2:0,5\n", "line 2: .* not a LibSVM row"),
        ("1 1:1\n\n1 2:1 1:1\n", "line 3: .* rising order"),
        ("1 1:1 2", "line 1: .* not a LibSVM row"),
        ("1 2 1:1", "line 1: .* not a LibSVM row"),
        ("frog 1:1\n", "line 1: .* not a LibSVM row"),
        ("1 99999999999999999999:1\n", "line 1: "),
        ("1 1:1\n1 2000000000:1\n", "line 2: past the limit"),
        ("0.5 1:1\n", "0.5 is not a whole number"),
        ("1 1:inf\n", "infinite"),
        ("3 2 2\n1 1:1\n", "says 3 rows, but 1 follow"),
        ("1 2 2\n1 2:1\n", "line 2: the feature 2 is not in 0 to 1"),
        ("1 2 2\n2 1:1\n", "line 2: the label 2 is not in 0 to 1"),
        ("1 2 99999999999\n1 1:1\n", "line 1: past the limit"),
    ],
)
def test_damaged_files(write, text, cause):
    with pytest.raises(FileError, match=rf"in\.svm.*{cause}"):
        load(write(text))


def test_limits(write):
    with pytest.raises(FileError, match="decompressed size"):
        load(write(ROWS), limits=FileLimits(decompressed_size=10))
    with pytest.raises(ValueError, match="sparse_labels=True"):
        load(write("90000 1 1000000\n" + "1 0:1\n" * 90000))


def test_a_copy_changes_only_the_labels(write, tmp_path):
    file, output = write(ROWS.replace("\n", "\r\n"), codec="utf-16"), tmp_path / "out.svm"
    copy = prepare_copy(load(file), file, output, overwrite=False)
    copy(sparse.csr_matrix([[1, 1], [1, 0], [1, 1]]))
    expected = "# ponds\r\n2,10 1:0.50 3:1 # deep\r\n2 2:4\r\n\r\n2,10\r\n"
    assert output.read_bytes() == expected.encode("utf-16")


def test_tagging(write, tmp_path):
    file, output = write(ROWS), tmp_path / "out.svm"
    train = load(file)

    def tags_of(X):
        return [["10", "2"] if row[1] else [] for row in X.toarray()]

    assert sparse.vstack(tag(train, file, output, tags_of)).toarray().tolist() == X
    again = load(output, like=train)
    assert (again.X.toarray().tolist(), again.y.tolist()) == (X, [[0, 0], [1, 1], [0, 0]])

    def columns(X):
        return {"p": np.ones(X.shape[0])}

    tag(train, file, tmp_path / "out.csv", tags_of, columns)
    assert (tmp_path / "out.csv").read_text() == "row,predicted,p\n0,,1.0\n1,10|2,1.0\n2,,1.0\n"
    for name in ["bad.svm", "bad.mat"]:
        with pytest.raises(ValueError, match=r"\.csv"):
            tag(train, file, tmp_path / name, tags_of, columns)
        assert not (tmp_path / name).exists()
    with pytest.raises(ValueError, match="trained on LibSVM data"):
        tag(train, write("@relation r", "new.arff"), tmp_path / "bad.arff", tags_of)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("chunk_bytes", [1, 2, 3, 7])
def test_lines_that_span_chunks_are_copied_whole(write, tmp_path, monkeypatch, ending, chunk_bytes):
    monkeypatch.setattr("skml_weaklabel._io.source._CHUNK_BYTES", chunk_bytes)
    file, output = write(ROWS.rstrip().replace("\n", ending)), tmp_path / "out.svm"
    data = load(file)
    prepare_copy(data, file, output, overwrite=False)(data.y)
    assert data.y.tolist() == Y and output.read_bytes() == file.read_bytes()


@pytest.mark.filterwarnings("error")
def test_the_empty_row_that_scikit_learn_writes_is_a_row(write, tmp_path):
    rows, file = np.array([[0, 0], [1.0, 0], [0, 0], [0, 1]]), tmp_path / "in.svm"
    dump_svmlight_file(rows, rows.astype(int), str(file), multilabel=True)
    data = load(file)
    assert data.X.toarray().tolist() == data.y.tolist() == rows.tolist()
    prepare_copy(data, file, tmp_path / "out.svm", overwrite=False)(1 - data.y)
    assert (load(tmp_path / "out.svm").y == 1 - rows).all()
    assert load(write("2 1 1\n0 0:1\n \n \n")).y.tolist() == [[1], [0]]
    assert load(write("0 1:1 \n \n1 1:2 \n \n")).y.tolist() == [[1, 0], [0, 1]]
    assert load(write("0 \n \n1 1:2\n")).y.tolist() == [[1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    "trained, new, first", [("0 1:1 2:1\n", "0 0:7 1:8\n", 0), ("0 0:1 1:1\n", "0 1:7 2:8\n", 1)]
)
def test_a_file_that_seems_to_count_otherwise_needs_its_first_index(write, trained, new, first):
    train, file = load(write(trained)), write(new)
    output = file.with_suffix(".csv")
    with pytest.raises(FileError, match=f"first_index={first} if this file counts from {first}"):
        load(file, like=train)
    with pytest.raises(FileError, match="first_index="):
        tag(train, file, output, list)
    (X,) = tag(train, file, output, lambda X: [[]], first_index=first)
    for found in (X, load(file, like=train, first_index=first).X):
        assert found.toarray().tolist() == [[7, 8]]
    with pytest.warns(WeakLabelWarning, match="the training file lacks"):
        same = load(file, like=train, first_index=1 - first).X.toarray().tolist()
    assert same == ([[0, 7]] if first else [[8, 0]])


def test_a_stated_first_index_loses_no_feature(write):
    assert load(write("0 1:7\n"), first_index=0).X.toarray().tolist() == [[0, 7]]
    with pytest.raises(FileError, match="index is below 1"):
        load(write("0 0:7 1:1\n"), first_index=1)


def test_dense_labels_and_lines_are_limited(write):
    file = write("0,1 1:1\n2 1:2\n")
    assert load(file, limits=FileLimits(cells=6, rows=2)).y.shape == (2, 3)
    with pytest.raises(FileError, match=r"too many for a dense array.*sparse_labels=True"):
        load(file, limits=FileLimits(cells=5))
    assert load(file, limits=FileLimits(cells=5), sparse_labels=True).y.nnz == 3
    with pytest.raises(FileError, match="on rows"):
        load(file, limits=FileLimits(rows=1))


VALUES = st.sampled_from(["1.10", "9007199254740993", "+1e-3", "0", "-0.0", "007", "nan"])


@settings(max_examples=25)
@given(st.lists(st.lists(VALUES, min_size=1, max_size=3), min_size=1, max_size=4), st.randoms())
def test_new_labels_leave_the_rest_of_each_line_as_it_was(tmp_path, rows, random):
    rests = [
        random.choice(["", "qid:3 "])
        + " ".join(f"{index}:{value}" for index, value in enumerate(row, 1))
        + random.choice(["", " # 0,1 1:1.10"])
        for row in rows
    ]
    file, copied, tagged = (tmp_path / f"{name}.svm" for name in ("in", "copied", "tagged"))
    file.write_text("".join(f"0,1 {rest}\n" for rest in rests))
    data = load(file)
    prepare_copy(data, file, copied, overwrite=True)(data.y * [0, 1])
    tag(data, file, tagged, lambda X: [["1"]] * X.shape[0], overwrite=True)
    save(data, tmp_path / "saved.svm")
    assert (tmp_path / "saved.svm").read_bytes() == file.read_bytes()
    save(replace(data, y=data.y * [0, 1]), file)
    assert file.read_bytes() == copied.read_bytes()
    assert load_svmlight_file(str(file), multilabel=True)[1] == [(1,)] * len(rows)
    assert copied.read_text() == tagged.read_text() == "".join(f"1 {rest}\n" for rest in rests)


def test_only_new_labels_can_be_saved_in_this_format(write, tmp_path):
    data = load(write("0 1:1\n1 1:2\n"))
    others = [data.take([1, 0]), replace(data, X=2 * data.X), replace(data, label_names="ab")]
    for other in [*others, replace(data, _origin=None), replace(data, y=[[1, np.nan], [0, 1]])]:
        with pytest.raises(ValueError, match=r"End the name with \.arff"):
            save(other, tmp_path / "out.svm")
    assert not (tmp_path / "out.svm").exists()


@pytest.mark.parametrize("index", [1001, 10**9, 10**17, 10**25 + 5000])
def test_a_high_index_is_found_before_any_row_is_read(write, index):
    limits = FileLimits(attributes=1000)
    with pytest.raises(FileError, match="line 3: past the limit of 1,000 on attributes"):
        load(write(f"not a row\n\n0 1:1 {index}:1\n"), limits=limits)
    sound = write(f"0 qid:{index} 0000000999:{index} # at {index}:30\n")
    assert load(sound, limits=limits).X.shape == (1, 999)


@pytest.mark.parametrize("limits", [FileLimits(attributes=1000), FileLimits(cells=10**6)])
def test_too_many_labels_are_refused_before_the_last_row(write, limits):
    with pytest.raises(FileError, match="past the limit"):
        load(write("".join(f"{i} 1:1\n" for i in range(2001)) + "not a row\n"), limits=limits)
