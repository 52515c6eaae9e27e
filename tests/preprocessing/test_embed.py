"""The embed extra, with a real model."""

import json
import pickle
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.preprocessing import TableEncoder, tag_vectors

pytestmark = [
    pytest.mark.slow,
    pytest.mark.embed,
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the embed extra"),
]
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ANIMALS = ["dog", "cat", "horse", "cow", "sheep", "goat", "wolf", "lion", "tiger", "bear"]
FRUITS = ["apple", "pear", "plum", "grape", "lemon", "mango", "peach", "cherry", "melon", "lime"]


def test_vectors_are_the_models_by_name_or_folder(tmp_path):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL)
    model.save(str(tmp_path))
    expected = model.encode(["paper jam", "no toner"], normalize_embeddings=True)
    for embed in [tmp_path, MODEL]:
        encoder = TableEncoder(embed=embed)
        features = encoder.fit_transform(["paper jam", None, "no toner", "paper jam"]).toarray()
        block = encoder.blocks_[-1]
        assert (block["kind"], block["stop"]) == ("embedding", len(encoder.get_feature_names_out()))
        assert_allclose(features[[0, 2, 3], block["start"] :], expected[[0, 1, 0]], atol=1e-5)
        assert not np.any(features[1])


def test_a_stored_classifier_tags_words_that_it_never_saw():
    model = PropensityClassifier(Ridge(), embed=MODEL, missing_rate=0, random_state=0)
    stored = pickle.dumps(model.fit(ANIMALS + FRUITS, [["animal"]] * 10 + [["fruit"]] * 10))
    assert len(stored) < 1_000_000
    assert pickle.loads(stored).predict_tags(["puppy", "banana"]) == [["animal"], ["fruit"]]


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(ValueError, match="could not be loaded"):
        TableEncoder(embed=tmp_path).fit(["paper jam"])


def test_the_end_of_a_long_text_counts():
    start = "The committee met again and went through the minutes of its last meeting. " * 25
    texts = [start + "Dogs, cats and horses need a vet. " * 25, start + "Pears are sweet. " * 50]
    encoder = TableEncoder(embed=MODEL)
    vectors = encoder.fit_transform(texts)[:, -384:].toarray()
    likeness = vectors @ tag_vectors(encoder, ["animals", "fruit"]).T
    assert likeness[0, 0] > likeness[1, 0] + 0.05 and likeness[1, 1] > likeness[0, 1] + 0.05


def test_code_in_a_folder_is_not_run(tmp_path):
    marker = tmp_path / "it ran"
    (tmp_path / "own.py").write_text(f"open({str(marker)!r}, 'w').close()\nclass Own: ...\n")
    module = {"idx": 0, "name": "0", "path": "", "type": "own.Own"}
    (tmp_path / "modules.json").write_text(json.dumps([module]))
    with pytest.raises(ValueError, match="needs no code of its own"):
        TableEncoder(embed=tmp_path).fit(["paper jam"])
    assert not marker.exists()
