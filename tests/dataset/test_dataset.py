import io
import lzma
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.dataset import Dataset, FileLimits, load_arff

from ..stored_samples import dataset_samples, saved_files


def ponds(container=np.array):
    return Dataset(
        container([[0.5, 0], [1.5, 1], [2.5, 0]]),
        [[1, 0], [1, np.nan], [0, 0]],
        ["depth", "shaded"],
        ["animal", "newt"],
        sample_weight=[1, 2, 3],
        name="ponds",
        hierarchy={"newt": "animal"},
        identifiers={"site": ["a", None, "c"]},
    )


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("rows", [[0, 2], [0, -1], [True, False, True], slice(None, None, 2)])
def test_take_keeps_what_belongs_to_each_row(container, rows):
    data = ponds(container).take(rows)
    assert sparse.issparse(data.X) == (container is sparse.csr_matrix)
    assert sparse.csr_matrix(data.X).toarray().tolist() == [[0.5, 0], [2.5, 0]]
    assert (data.y.tolist(), data.label_encoding) == ([[1, 0], [0, 0]], "nan")
    assert (data.sample_weight.tolist(), data.identifiers) == ([1, 3], {"site": ["a", "c"]})
    assert (data.name, data.hierarchy) == ("ponds", {"newt": "animal"})


def test_take_needs_several_rows_or_none():
    assert ponds().take([]).y.shape == (0, 2)
    with pytest.raises(ValueError, match="list of positions"):
        ponds().take(1)


def test_stack_undoes_take():
    whole = ponds()
    again = whole.take([0]).stack(whole.take([1]), whole.take([2]))
    np.testing.assert_equal(vars(again), vars(whole))


def test_stack_reconciles_its_parts():
    plain = replace(ponds().take([0]), sample_weight=None, label_encoding="positive_only")
    both = plain.stack(ponds(sparse.csr_matrix).take([1]))
    assert sparse.issparse(both.X) and both.X.toarray().tolist() == [[0.5, 0], [1.5, 1]]
    assert (both.sample_weight.tolist(), both.label_encoding) == ([1, 2], "nan")
    twice = plain.stack(plain)
    assert (twice.sample_weight, twice.label_encoding) == (None, "positive_only")


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"feature_names": ["shaded", "depth"]}, "features"),
        ({"label_names": ["newt", "animal"]}, "labels"),
        ({"identifiers": {}}, "identifiers"),
    ],
)
def test_stack_refuses_other_columns(change, kind):
    with pytest.raises(ValueError, match=f"different {kind}"):
        ponds().stack(replace(ponds(), **change))


@pytest.fixture(
    scope="module",
    params=sorted((Path(__file__).parents[1] / "stored").glob("datasets-*")),
    ids=lambda path: path.name,
)
def stored(request):
    return pickle.loads(lzma.decompress(request.param.read_bytes()))


@pytest.mark.parametrize("name", ["meka", "mulan", "frame", "arrays"])
def test_old_and_new_data_sets_agree_and_save_as_they_did(stored, name):
    old, files = stored["datasets"][name]
    new = pickle.loads(pickle.dumps(dataset_samples()[name]))
    # Releases of pandas differ in the last digit of a date's seconds.
    np.testing.assert_allclose(to_dense(old.X), to_dense(new.X), rtol=1e-15)
    np.testing.assert_equal(*(vars(data) | {"X": None, "_origin": None} for data in (old, new)))
    for data in (old, new, old.take([0]).stack(new.take(slice(1, None)))):
        assert saved_files(data) == files


@pytest.mark.parametrize("name", ["meka", "mulan", "frame"])
def test_old_and_new_data_sets_serve_as_like(stored, name):
    old, files = stored["datasets"][name]
    for like in (old, dataset_samples()[name]):
        again = load_arff(io.BytesIO(files["mulan.arff"]), like=like)
        np.testing.assert_array_equal(to_dense(again.X), to_dense(old.X))
        np.testing.assert_array_equal(again.y, old.y)


def test_old_limits_and_errors_load(stored):
    assert stored["limits"] == FileLimits(xml_depth=7, decompressed_size=2**32)
    assert str(stored["error"]) == "ponds.arff, line 3: a cause"
