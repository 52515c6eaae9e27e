"""A column of vectors."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.preprocessing import TableEncoder, as_vector, fit_features, is_table

VECTORS = np.array([[3, 4, 0], [0.6, 0, 0.8], [0, 12, -16]], np.float32)
LISTS = [*VECTORS.tolist(), None]


def frame(cells):
    return pd.DataFrame({"v": pd.Series(cells, dtype=object)})


@pytest.mark.parametrize(
    "table",
    [
        frame(LISTS),
        frame([*VECTORS, np.nan]),
        frame([*VECTORS[:, None], []]),
        frame([*map(str, VECTORS), " "]),
        pd.DataFrame({"v": pd.Series(LISTS, dtype=pd.ArrowDtype(pa.list_(pa.float32())))}),
        pl.DataFrame({"v": LISTS}),
        pl.DataFrame({"v": LISTS}, schema={"v": pl.Array(pl.Float32, 3)}),
    ],
)
def test_vectors_keep_their_lengths_but_for_one_factor(table):
    encoder = TableEncoder()
    (block,) = fit_features(encoder, table).blocks
    assert is_table(table) and encoder.roles_ == {"v": "vector"}
    assert (block.kind, block.values.dtype) == ("vectors", np.float32)
    assert_allclose(block.values, [*VECTORS / 5, [0, 0, 0]], rtol=1e-6)
    assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(table), block.values)
    assert encoder.get_feature_names_out().tolist() == ["v[0]", "v[1]", "v[2]"]


@given(arrays(np.float32, st.integers(1, 30), elements=st.floats(-(2**20), 2**20, width=32)))
def test_every_usual_spelling_is_read(vector):
    with np.printoptions(floatmode="unique"):
        spellings = [str(vector), repr(vector), str(list(vector)), json.dumps(vector.tolist())]
    for text in [*spellings, "{" + ",".join(map(str, vector)) + "}"]:
        assert_array_equal(as_vector(text), vector)


def test_vectors_are_not_scaled_down_and_make_nothing_sparse():
    table = frame(list(VECTORS)).assign(size=[1, 2, 3], kind=["a", "b", "a"])
    features = TableEncoder(roles={"kind": "category"}).fit_transform(table)
    assert isinstance(features, np.ndarray)
    assert_allclose(features[:, :3], VECTORS / 5)
    with_text = fit_features(TableEncoder(), table.assign(text=["a b", "c d", "e f"]))
    assert_allclose(with_text.blocks_of("vectors")[0].values, VECTORS / 5)


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ([0.5, 0.5], "has 2 numbers"),
        ([0.5, None, 0.5], "missing, infinite or too large"),
        ([0.5, 1e300, 0.5], "missing, infinite or too large"),
        (str(np.full(2000, 0.5)), "cut short"),
        ("[0.5, 0.25, 0.1", "cut short"),
        ("[0.5,, 0.25, 0.1]", "no list of numbers"),
        ("failed", "no list of numbers"),
        (0.5, "no list of numbers"),
        ([[0.5] * 3] * 2, "no list of numbers"),
    ],
)
def test_a_bad_cell_is_named(cell, fault):
    with pytest.raises(ValueError, match=f"'v' at row 3 .*{fault}"):
        TableEncoder().fit(frame([*VECTORS, cell]))
    with pytest.raises(ValueError, match=f"'v' at row 0 .*{fault}"):
        TableEncoder().fit(frame(LISTS)).transform(frame([cell]))


@pytest.mark.parametrize(
    ("cells", "is_vector"),
    [
        ([[1, 0, 0], [0, 1, 1]], False),
        ([[101, 7, -100], [101, 9, 12]], False),
        (["(1,234.50)", "(2,000.25)"], False),
        (["[1] A note", "[2] Another"], False),
        (["[0, 0.5, 1]", "[0.25, 0, 1]"], True),
        (list(np.random.default_rng(0).integers(-128, 128, (2, 32))), True),
    ],
)
def test_what_is_taken_for_vectors(cells, is_vector):
    table = frame(cells).assign(size=[1, 2])
    assert (TableEncoder().fit(table).roles_["v"] == "vector") == is_vector


def test_whole_numbers_can_be_stated_and_a_constant_is_ignored():
    encoder = TableEncoder(roles={"v": "vector"})
    assert_array_equal(encoder.fit_transform(frame([[1, 0], [0, 1]])), np.eye(2))
    assert encoder.fit(frame([[0.5, 0.5]] * 2).assign(size=[1, 2])).roles_["v"] == "ignored"


@pytest.mark.slow
@pytest.mark.parametrize("library", [pd, pl])
def test_a_classifier_learns_from_vectors_but_not_from_the_labels_as_one(library):
    vectors = np.random.default_rng(0).normal(size=(200, 6))
    y = (vectors[:, :3] > 0.3).astype(int)
    table = library.DataFrame({"v": list(vectors), "flags": list(y[:, ::-1].astype(float))})
    model = PropensityClassifier(missing_rate=0, random_state=0)
    model.fit(table[:150], pd.DataFrame(y[:150], columns=list("abc")))
    assert model.encoder_.roles_ == {"v": "vector", "flags": "ignored"}
    assert (model.predict(table[150:]).toarray() == y[150:]).mean() > 0.85
