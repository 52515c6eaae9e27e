import shutil
import subprocess
import warnings
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.dataset import Dataset, load_arff, save_arff

from ... import real_data
from .test_reading import CASES

GOOD = [
    path
    for path in sorted(CASES.glob("*/data.arff*"))
    if not path.parent.name.startswith(("bad-", "latin1"))
]
WEKA = Path("/usr/share/java/weka.jar")
AWKWARD = [
    "a b",
    "it's",
    'a "b" c',
    "50%",
    "{x}",
    "a,b",
    "?",
    "back\\slash",
    "é☃",
    "<&>",
    "tab\t",
    "@data",
]


def assert_same(first, second):
    np.testing.assert_array_equal(to_dense(first.X), to_dense(second.X))
    np.testing.assert_array_equal(first.y, second.y)
    np.testing.assert_array_equal(first.sample_weight, second.sample_weight)
    for field in ("feature_names", "label_names", "identifiers"):
        assert getattr(first, field) == getattr(second, field)


def from_texts(names, values):
    """A data set whose first three names are features, with `values` as nominals and strings."""
    rows = np.arange(len(values))
    frame = pd.DataFrame(
        {
            names[0]: np.where(rows == 1, np.nan, rows / 8),
            names[1]: pd.Categorical(values, values),
            names[2]: pd.Series(values[::-1], dtype=object),
        }
    )
    y = np.resize([1, 0, np.nan, 1, 0], (len(values), len(names) - 3))
    return Dataset(frame, pd.DataFrame(y, columns=names[3:]))


@pytest.mark.filterwarnings("ignore:MEKA files cannot hold")
@pytest.mark.parametrize("path", GOOD, ids=lambda path: path.parent.name)
@pytest.mark.parametrize(
    ("dialect", "as_sparse"), [("mulan", False), ("mulan", True), ("meka", None)]
)
def test_loaded_files_survive_saving(path, dialect, as_sparse, tmp_path):
    data = load_arff(path)
    save_arff(data, tmp_path / path.name, dialect, sparse=as_sparse)
    again = load_arff(tmp_path / path.name)
    assert_same(data, again)
    declared = [[d._origin.header.attributes[i] for i in d._origin.features] for d in (data, again)]
    assert declared[0] == declared[1]
    if dialect == "mulan":
        assert (again.hierarchy, again._origin.labels) == (data.hierarchy, data._origin.labels)
        assert sparse.issparse(again.X) == as_sparse


@pytest.mark.parametrize("name", ["flags", "birds", "medical", "genbase"])
def test_real_sets_survive_saving(name, tmp_path):
    data = real_data.load(name)
    save_arff(data, tmp_path / "copy.arff", "meka")
    again = load_arff(tmp_path / "copy.arff", id_columns=list(data.identifiers))
    assert_same(data, again)
    assert set(again._origin.header.attributes) == set(data._origin.header.attributes)


ANY_TEXT = st.text(
    st.characters(codec="utf-8") | st.sampled_from(" ,'\"\\%{}?\n\r\x08"), max_size=5
)


@settings(max_examples=150)
@given(
    st.lists(ANY_TEXT, min_size=4, max_size=6, unique=True),
    st.lists(ANY_TEXT.filter(lambda text: "\0" not in text), min_size=1, max_size=4, unique=True),
    st.sampled_from(["mulan", "meka"]),
    st.booleans(),
)
@pytest.mark.slow
def test_any_names_survive(tmp_path_factory, names, values, dialect, as_sparse):
    data, path = from_texts(names, values), tmp_path_factory.mktemp("names") / "data.arff"
    try:
        save_arff(data, path, dialect, sparse=as_sparse)
    except ValueError as error:
        assert "XML cannot hold" in str(error) and not list(path.parent.iterdir())
        assert not "".join(names[3:]).isprintable()
    else:
        assert_same(data, load_arff(path))


@given(st.lists(st.floats(), min_size=1, max_size=5))
def test_any_number_survives(tmp_path_factory, numbers):
    data, path = Dataset([numbers], [[1, 0]]), tmp_path_factory.mktemp("numbers") / "data.arff"
    save_arff(data, path)
    assert_same(data, load_arff(path))


@pytest.mark.parametrize("as_sparse", [False, True])
def test_liac_arff_reads_what_we_write(as_sparse, tmp_path):
    names = [name for name in AWKWARD if name not in ("back\\slash", "tab\t")]
    data = from_texts(names, AWKWARD)
    save_arff(data, tmp_path / "data.arff", sparse=as_sparse)
    read = arff.loads((tmp_path / "data.arff").read_text("utf-8"))
    assert [name for name, _ in read["attributes"]] == names
    assert read["attributes"][1][1] == AWKWARD
    columns = list(map(list, zip(*read["data"], strict=True)))
    assert columns[1:3] == [AWKWARD, AWKWARD[::-1]]
    np.testing.assert_array_equal(np.array(columns[0], dtype=float), data.X[:, 0])
    np.testing.assert_array_equal(np.array(columns[3:], dtype=float).T, data.y)


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="Weka is not installed")
@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize(
    "source", ["awkward", "date-column", "instance-weights", "nominal-features"]
)
def test_weka_reads_what_we_write(source, as_sparse, tmp_path):
    data = (
        from_texts(AWKWARD, AWKWARD)
        if source == "awkward"
        else load_arff(CASES / source / "data.arff")
    )
    save_arff(data, tmp_path / "ours.arff", "meka", sparse=as_sparse)
    # Weka parses the file and prints it again in its own dense form.
    java = ["java", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-cp", WEKA]
    copy = [
        "weka.filters.unsupervised.instance.SparseToNonSparse",
        "-i",
        "ours.arff",
        "-o",
        "weka.arff",
    ]
    subprocess.run([*java, *copy], cwd=tmp_path, check=True)
    assert_same(data, load_arff(tmp_path / "weka.arff", label_names=data.label_names))


def test_scaled_nominals_are_written_as_numbers(tmp_path):
    data = load_arff(CASES / "nominal-features/data.arff")
    scaled = replace(data, X=data.X / 2)
    save_arff(scaled, tmp_path / "scaled.arff")
    assert_same(scaled, load_arff(tmp_path / "scaled.arff"))


def test_dates_in_a_frame(tmp_path):
    frame = pd.DataFrame({"t": pd.to_datetime(["1970-01-02 00:00:00.5", None])})
    save_arff(Dataset(frame, [[1, -1], [0, 1]], label_encoding="signed"), tmp_path / "t.arff")
    assert "1970-01-02T00:00:00.500,1,0\n?,?,1\n" in (tmp_path / "t.arff").read_text()


def test_a_failed_save_leaves_the_old_files(tmp_path):
    save_arff(Dataset([[1]], [[1, 0]]), tmp_path / "a.arff")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    unwritable = Dataset([[1]], [[1]], identifiers={"id": ["\ud800"]})
    with pytest.raises(UnicodeError):
        save_arff(unwritable, tmp_path / "a.arff")
    with pytest.raises(FileExistsError, match="would override -C"):
        save_arff(Dataset([[1]], [[1]]), tmp_path / "a.arff", "meka")
    with pytest.raises(FileExistsError, match="exists"):
        save_arff(Dataset([[1]], [[1]]), tmp_path / "a.arff", overwrite=False)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_what_a_dialect_cannot_hold_warns(tmp_path):
    data = Dataset([[1]], [[1, 0]], hierarchy={"y0": "y1"})
    with warnings.catch_warnings(record=True, action="always") as caught:
        save_arff(data, tmp_path / "a.arff", "meka")
        save_arff(data, tmp_path / "b.arff", "mulan")
    assert "hierarchy" in str(caught[0].message) and "without its parent" in str(caught[1].message)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [[1, 0]] * 2}, "1 rows but y has 2"),
        ({"y": [[1, -1]]}, "signed"),
        ({"label_names": ["a"]}, "1 names for 2"),
        ({"label_names": ["a", "a"]}, "Two labels"),
        ({"hierarchy": {"y0": "y1", "y1": "y0"}}, "own ancestor"),
        ({"sample_weight": [-1]}, "sample_weight"),
    ],
)
def test_inconsistent_data_sets_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Dataset(**{"X": [[1]], "y": [[1, 0]], **arguments})
