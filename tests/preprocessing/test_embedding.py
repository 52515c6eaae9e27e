"""Pieces, prompts and the model's identity, with a stand-in for the model."""

import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skml_weaklabel.preprocessing import TableEncoder, tag_vectors, without_some_columns
from skml_weaklabel.preprocessing._pieces import pieces_of

from ..word_model import WordModel, forget_loaded_model

LONG = " ".join(f"w{number}" for number in range(300))


def embedded(encoder, texts):
    return encoder.transform(texts)[:, encoder.blocks_[-1]["start"] :].toarray()


@given(st.text("ab 語\n", max_size=300), st.integers(2, 40))
def test_pieces_fit_and_lose_nothing(text, room):
    def count(piece):
        return len(piece.split()) + piece.count("語")

    pieces, lengths = zip(*pieces_of(text, count, room), strict=True)
    assert "".join(pieces) == text
    assert list(lengths) == list(map(count, pieces)) and max(lengths) <= room
    assert (len(pieces) == 1) == (count(text) <= room)


def test_a_long_text_is_read_to_its_end_and_pooled_by_length(embedding_models):
    model = embedding_models["m"] = WordModel(prompts={"document": "this is it: "})
    encoder = TableEncoder(embed="m").fit(["short", "other"])
    model.read.clear()
    (found,) = embedded(encoder, [LONG])
    pieces = [text.removeprefix("this is it: ") for text in model.read]
    assert [word for piece in pieces for word in piece.split()] == LONG.split()
    assert max(len(text.split()) for text in model.read) <= 62
    total = sum(len(own.split()) * model.vector("this is it: " + own) for own in pieces)
    assert_allclose(found, total / np.linalg.norm(total), atol=1e-6)


@pytest.mark.parametrize(
    ("declared", "stated", "for_rows", "for_tags"),
    [
        ({}, None, "", ""),
        ({"prompts": {"query": "q ", "document": "", "passage": "p "}}, None, "p ", "q "),
        ({"prompts": {"query": "", "any": "a "}, "default_prompt_name": "any"}, None, "a ", "a "),
        ({"prompts": {"query": "q ", "document": "d "}}, "s ", "s ", "s "),
        ({"prompts": {"any": "a "}, "default_prompt_name": "any"}, "", "", ""),
    ],
)
def test_prompts(embedding_models, declared, stated, for_rows, for_tags):
    model = embedding_models["m"] = WordModel(**declared)
    encoder = TableEncoder(embed="m", embed_prompt=stated).fit(["paper jam", "no toner"])
    assert_allclose(embedded(encoder, ["jam"])[0], model.vector(for_rows + "jam"), atol=1e-6)
    tags = tag_vectors(encoder, ["printer", ""])
    assert_allclose(tags, [model.vector(for_tags + "printer"), np.zeros(16)], atol=1e-6)
    assert tags.dtype == np.float32 and tag_vectors(encoder, []).shape == (0, 16)


def test_a_narrower_encoder_keeps_the_prompt(embedding_models):
    model = embedding_models["m"] = WordModel()
    table = pd.DataFrame({"pages": [1, 2], "text": ["paper jam", "no toner"]})
    encoder = TableEncoder(embed="m", embed_prompt="s ").fit(table)
    narrower = without_some_columns(encoder, ["pages"]).fit(table)
    assert_allclose(embedded(narrower, ["jam"])[0], model.vector("s jam"), atol=1e-6)
    assert tag_vectors(without_some_columns(encoder, ["text"]).fit(table), ["jam"]) is None


def test_bad_prompts(embedding_models):
    embedding_models["m"] = WordModel()
    with pytest.raises(ValueError, match="needs a model"):
        TableEncoder(embed_prompt="query: ").fit(["paper jam"])
    with pytest.raises(ValueError, match="shorter embed_prompt"):
        TableEncoder(embed="m", embed_prompt=LONG).fit(["paper jam"])


@pytest.mark.parametrize("change", [{"seed": 1}, {"size": 8}, {"max_seq_length": 32}])
def test_a_pickle_refuses_another_model_of_the_same_name(embedding_models, change):
    embedding_models["m"] = WordModel()
    stored = pickle.dumps(TableEncoder(embed="m").fit(["paper jam", "no toner"]))
    embedding_models["m"] = WordModel(**change)
    forget_loaded_model()
    with pytest.raises(ValueError, match="is not the model used in fit"):
        pickle.loads(stored).transform(["jam"])
    with pytest.raises(ValueError, match="is not the model used in fit"):
        tag_vectors(pickle.loads(stored), ["jam"])


def test_a_fit_takes_what_the_folder_holds_now(embedding_models, tmp_path):
    for seed in (0, 1):
        model = embedding_models[str(tmp_path)] = WordModel(seed)
        (tmp_path / "weights").write_text("x" * seed)
        encoder = TableEncoder(embed=tmp_path).fit(["paper jam", "no toner"])
        assert_allclose(embedded(encoder, ["jam"])[0], model.vector("jam"), atol=1e-6)


def test_an_encoder_of_release_0_2_0_embeds_as_it_did(embedding_models):
    model = embedding_models["m"] = WordModel(prompts={"document": "d "})
    state = TableEncoder(embed="m").fit(["paper jam", "no toner"]).__getstate__()
    state["_columns"][0]["blocks"][2] = {"stored as": "embedding", "size": 16}
    del state["embed_prompt"]
    old = object.__new__(TableEncoder)
    old.__setstate__(state)
    for encoder in (old, pickle.loads(pickle.dumps(old))):
        assert_array_equal(embedded(encoder, [LONG, ""]), [model.vector(LONG), np.zeros(16)])


def test_a_library_that_trusts_folders_is_refused(monkeypatch):
    library = SimpleNamespace(__version__="5.7.0", SentenceTransformer=pytest.fail)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    with pytest.raises(ImportError, match=r"5\.7\.0 would run.*sentence-transformers>=6"):
        TableEncoder(embed="any-model").fit(["paper jam"])
