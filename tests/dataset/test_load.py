"""What ``load`` does alike for every format."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from skml_weaklabel._core.messages import for_shell
from skml_weaklabel._labels import size
from skml_weaklabel.dataset import (
    ArffError,
    ArffLimits,
    Dataset,
    FileError,
    companions_of,
    companions_written,
    load,
    load_arff,
    save,
)

LABELS = "@attribute a {0,1}\n@attribute b {0,1}\n"
THREADS = {
    "t.csv": "Thread,n,depth,tags\n007,1,1.5,a\n007,2,2.5,b\nx,1,0.5,a|b\n",
    "t.arff": f"@relation 't: -C 2'\n{LABELS}@attribute Thread {{007,x}}\n@attribute n numeric\n"
    "@attribute depth numeric\n@data\n1,0,007,1,1.5\n0,1,007,2,2.5\n1,1,x,1,0.5\n",
}


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def labelled_file(folder, suffix, cell):
    """Write three rows of two labels, of which the last is ``cell``."""
    path = folder / f"data{suffix}"
    if suffix == ".mat":
        y = [[1, 0], [0, 1], [1, np.nan if cell == "?" else 1]]
        savemat(path, {"X": np.full((3, 4), 0.5), "Y": np.array(y, float)})
        return path, {}
    rows = f"1,0,0.5\n0,1,1.5\n1,{cell},2.5\n"
    texts = {
        ".arff": f"@relation 'r: -C 2'\n{LABELS}@attribute x numeric\n@data\n{rows}",
        ".csv": f"a,b,x\n{rows}",
        ".svm": "0 1:0.5\n1 1:1.5\n0,1 1:2.5\n",
    }
    path.write_text(texts[suffix])
    return path, {"labels": ["a", "b"]} if suffix == ".csv" else {}


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".svm", ".mat"])
@pytest.mark.parametrize("is_large", [False, True])
def test_auto_is_sparse_only_for_many_cells(tmp_path, monkeypatch, suffix, is_large):
    monkeypatch.setattr(size, "_MOST_DENSE_CELLS", 5 if is_large else 6)
    path, options = labelled_file(tmp_path, suffix, "1")
    data = load(path, sparse_labels="auto", **options)
    assert data.sparse_labels is sparse.issparse(data.y) is is_large
    assert sparse.csr_matrix(data.y).toarray().tolist() == [[1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".mat"])
def test_auto_keeps_unknown_cells(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(size, "_MOST_DENSE_CELLS", 5)
    path, options = labelled_file(tmp_path, suffix, "?")
    data = load(path, sparse_labels="auto", **options)
    np.testing.assert_array_equal(data.y, [[1, 0], [0, 1], [1, np.nan]])
    assert data.label_encoding == "nan"


def test_auto_finds_an_unknown_cell_among_many_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(size, "_MOST_DENSE_CELLS", 5)
    labels = "".join(f"@attribute y{i} {{0,1}}\n" for i in range(300))
    text = f"@relation 'r: -C 300'\n{labels}@attribute x numeric\n@data\n{{0 1,299 ?}}\n"
    y = load(written(tmp_path, "a.arff", text), sparse_labels="auto").y
    np.testing.assert_array_equal(y, [[1, *[0] * 298, np.nan]])


def test_auto_asks_about_three_values_too(tmp_path, monkeypatch):
    monkeypatch.setattr(size, "_MOST_DENSE_CELLS", 1)
    text = "@relation 'r: -C 1'\n@attribute a numeric\n@attribute x numeric\n@data\n1,1\n0,2\n-1,3"
    with pytest.raises(ValueError, match="-1, 0 and 1"):
        load(written(tmp_path, "a.arff", text), sparse_labels="auto")


@pytest.mark.parametrize("name", THREADS)
@pytest.mark.parametrize("options", [{}, {"text": "Thread"}, {"ignore": ["thread"]}])
def test_the_groups_are_no_feature(tmp_path, name, options):
    data = load(written(tmp_path, name, THREADS[name]), groups="Thread", **options)
    assert data.groups == ["007", "007", "x"]
    assert data.feature_names == ["n", "depth"] and data.roles["Thread"] == "ignored"


@pytest.mark.parametrize("name", THREADS)
def test_a_part_of_the_identifier_can_be_the_groups(tmp_path, name):
    data = load(written(tmp_path, name, THREADS[name]), groups="thread", id_columns=["Thread", "n"])
    assert data.groups == data.identifiers["Thread"] == ["007", "007", "x"]


@pytest.mark.parametrize("name", THREADS)
def test_groups_follow_their_rows(tmp_path, name):
    path = written(tmp_path, name, THREADS[name])
    data = load(path, groups="Thread")
    assert data.take([2]).stack(load(path, groups="Thread", like=data)).groups == [
        "x",
        *data.groups,
    ]
    with pytest.raises(ValueError, match="Only one of"):
        data.stack(load(path, like=data))
    with pytest.raises(ValueError, match="like"):
        load(path, groups="Thread", like=load(path))


def test_unusable_groups_are_refused(tmp_path):
    for name, gap in [("t.csv", ""), ("t.arff", "?")]:
        path = written(tmp_path, name, THREADS[name].replace("x,1,0.5", f"{gap},1,0.5"))
        with pytest.raises(ValueError, match=r"Row 3 of .* no value in 'Thread'"):
            load(path, groups="Thread")
        with pytest.raises(ValueError, match=r"groups=? names"):
            load(path, groups="absent")
        with pytest.raises(ValueError, match="one column"):
            load(path, groups=["Thread"])
    with pytest.raises(ValueError, match="LibSVM files have no named columns"):
        load(tmp_path / "a.svm", groups="x1")
    with pytest.raises(ValueError, match="one value for each row"):
        Dataset([[0.5]], [[1]], groups=["a", "b"])


def test_only_arff_files_have_companions(tmp_path):
    file, xml = written(tmp_path, "a-train.arff", ""), written(tmp_path, "a.xml", "")
    stated = tmp_path / "other.xml"
    assert companions_of(file, {"xml": str(stated)}) == [stated, xml]
    assert companions_written(tmp_path / "b.arff", file, {}) == [tmp_path / "b.xml"]
    with pytest.raises(ValueError, match="would share"):
        companions_written(tmp_path / "a.arff", file, {"label_count": 2})
    table = tmp_path / "a.txt"
    assert companions_of(table, {"labels": "tags"}) == []
    assert companions_written(tmp_path / "b.txt", table, {"labels": "tags"}) == []


def test_an_unknown_suffix_needs_the_format(tmp_path):
    path = written(tmp_path, "t.data", THREADS["t.arff"])
    with pytest.raises(FileError, match=r"does not tell the format.*file_format="):
        load(path)
    assert load(path, file_format="arff").label_names == load_arff(path).label_names == ["a", "b"]
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "t.cvs")


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".svm", ".mat"])
def test_every_format_has_one_error_under_both_names(tmp_path, suffix):
    path, options = labelled_file(tmp_path, suffix, "1")
    with pytest.raises(ArffError) as caught:
        load(path, limits=ArffLimits(decompressed_size=9), **options)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, FileError) and "Arff" not in repr(error)
        start = f"{path}: past the limit of 9 on decompressed size; if the file is sound, raise it"
        assert str(error) == f"{start} with limits=FileLimits(decompressed_size=...)"
        assert for_shell(error, []) == f"{start} with --limit decompressed_size=N"


def test_the_shell_gets_flags_and_the_users_text_as_it_is(tmp_path):
    path = written(tmp_path, "t.csv", "a,b,x\n1,0,1\n1,see text=1,2\n")
    with pytest.raises(FileError) as caught:
        load(path, labels=["a", "b"])
    assert (caught.value.file, caught.value.line) == (str(path), 3)
    assert for_shell(caught.value, ["labels", "text"]).startswith(
        f"{path}, line 3: 'see text=1' in the column 'b' is not 0 or 1. --labels names"
    )


def modules_after(program):
    command = [sys.executable, "-c", f"import sys; {program}; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


@pytest.mark.slow
def test_describing_a_file_imports_only_what_it_uses(tmp_path):
    paths = [str(written(tmp_path, name, text)) for name, text in THREADS.items()]
    program = f"import skml_weaklabel.dataset as d; [d.describe(d.load(p)) for p in {paths}]"
    assert not {"sklearn", "pooch", "openpyxl"} & modules_after(program)
    assert "numpy" not in modules_after("import skml_weaklabel._io.limits")


def test_a_folder_and_a_misspelt_argument_are_called_so(tmp_path):
    with pytest.raises(OSError, match=r"Is a directory|Permission denied"):
        load(tmp_path)
    with pytest.raises(ValueError, match="no argument seperator= here"):
        load(written(tmp_path, "t.csv", THREADS["t.csv"]), seperator=";")


@pytest.mark.parametrize("name", ["t.csv", "t.arff"])
def test_saving_keeps_the_groups_or_says_that_it_does_not(tmp_path, recwarn, name):
    path, copy = written(tmp_path, name, THREADS[name]), tmp_path / f"copy-{name}"
    data = load(path, groups="Thread")
    save(data, copy)
    assert load(copy, groups="Thread").groups == ["007", "007", "x"]
    assert not [each for each in recwarn if "groups" in str(each.message)]
    with pytest.warns(UserWarning, match="will not hold the groups"):
        save(Dataset([[0.5], [1.5]], [[1, 0], [0, 1]], groups=["a", "b"]), copy)
