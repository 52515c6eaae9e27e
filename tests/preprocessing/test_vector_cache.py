"""Texts' vectors on disk."""

import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skml_weaklabel.preprocessing import TableEncoder
from skml_weaklabel.preprocessing._vector_cache import VectorCache

from ..word_model import WordModel, forget_loaded_model

TEXTS = ["confidential paper jam", "no toner", "half an emoji"]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("SKML_WEAKLABEL_VECTOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vectors.sqlite"


@pytest.fixture
def computed(embedding_models):
    """Fit as a new process would, check the vectors, and return how many texts were embedded."""

    def fit(prompt="", **options):
        model = embedding_models["m"] = WordModel(**options)
        forget_loaded_model()
        features = TableEncoder(embed="m", embed_prompt=prompt).fit_transform(TEXTS)
        expected = [model.vector(prompt + text) for text in TEXTS]
        assert_allclose(features[:, -model.size :].toarray(), expected, atol=1e-6)
        return sum(prompt + text in model.read for text in TEXTS)

    return fit


def test_vectors_are_reused_only_for_the_same_model_and_prompt(file, computed):
    assert [computed(), computed()] == [3, 0]
    assert [computed(seed=1), computed("query: "), computed(max_seq_length=32)] == [3, 3, 3]
    assert computed() == 0
    assert b"confidential" not in file.read_bytes()


def test_new_rows_leave_no_trace(file, embedding_models):
    model = embedding_models["m"] = WordModel()
    encoder = TableEncoder(embed="m").fit(TEXTS)
    before, model.read = file.read_bytes(), []
    encoder.transform(["a new row", TEXTS[0]])
    assert model.read == ["a new row"] and file.read_bytes() == before


def test_it_follows_the_packages_cache_unless_it_is_off(computed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKML_WEAKLABEL_CACHE", str(tmp_path))
    assert [computed(), computed()] == [3, 3] and not any(tmp_path.iterdir())
    monkeypatch.delenv("SKML_WEAKLABEL_VECTOR_CACHE")
    assert [computed(), computed()] == [3, 0] and (tmp_path / "vectors").is_dir()


def test_a_folder_that_cannot_be_made(file, computed):
    file.parent.write_text("a file in its way")
    assert [computed(), computed()] == [3, 3]


@pytest.mark.parametrize("kept", [0, 50, 5000])
def test_a_damaged_file_is_made_again(file, computed, kept):
    computed()
    file.write_bytes(file.read_bytes()[:kept] + b"\xff" * 300)
    assert [computed(), computed()] == [3, 0]


def test_a_damaged_vector_is_not_believed(file, computed):
    computed()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE vectors SET vector = zeroblob(64) WHERE rowid = 1")
    assert [computed(), computed()] == [1, 0]


def test_the_oldest_make_way(file, monkeypatch):
    monkeypatch.setattr("skml_weaklabel.preprocessing._vector_cache._MOST_VECTORS", 2)
    cache = VectorCache(b"model")
    for text in "abc":
        cache.write({text: np.ones(2)})
    assert list(cache.read(list("abc"))) == ["b", "c"]


def write_numbers(start):
    for number in range(start, start + 40):
        VectorCache(b"model").write({str(number): np.full(4, number)})


@pytest.mark.slow
def test_two_processes(file):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(write_numbers, [0, 20]))
    found = VectorCache(b"model").read(list(map(str, range(60))))
    assert_array_equal([vector[0] for vector in found.values()], range(60))
