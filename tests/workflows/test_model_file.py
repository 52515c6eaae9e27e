import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.dataset import Dataset, save_arff
from skml_weaklabel.workflows import load_model, predict, save_model, train
from skml_weaklabel.workflows._model_state import decode, encode

from ..stored_samples import STORED
from ..word_model import WordModel, forget_loaded_model

TEXTS = pd.DataFrame({"text": ["The tap drips", "A cold radiator, urgent", ""]})


def round_trip(value):
    stored = []
    document = json.dumps(encode(value, lambda array: stored.append(array) or str(len(stored))))
    return decode(json.loads(document), lambda name: stored[int(name) - 1])


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


def repacked(model, path, document, members=None):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(path, "w") as new:
        content = {name: old.read(name) for name in old.namelist()}
        for name, data in (
            content | {"model.json": json.dumps(document)} | (members or {})
        ).items():
            if data is not None:
                new.writestr(name, data)
    return path


def changed_copy(trained, path, members=None, **entries):
    """Copy the shared model with other members or entries, and no checksum to give that away."""
    document = document_of(trained[0] / "tagger.skml") | entries
    del document["checksum"]
    return repacked(trained[0] / "tagger.skml", path, document, members)


def damaged_versions(value):
    """Yield a JSON value with each of its parts, at any depth, removed or of another type."""
    yield 7 if isinstance(value, str) else "seven"
    if isinstance(value, dict):
        for name, part in value.items():
            yield {other: value[other] for other in value if other != name}
            yield from (value | {name: changed} for changed in damaged_versions(part))
    elif isinstance(value, list) and value:
        yield value[1:]
        yield from ([changed, *value[1:]] for changed in damaged_versions(value[0]))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = st.recursive(
    SCALARS | arrays.arrays(st.sampled_from(["f4", "f8", "i4", "i8", "?"]), (2,)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from(["array", "dict", 1, None]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=50)
@given(VALUES)
def test_plain_values_come_back_with_their_types(value):
    assert repr(round_trip(value)) == repr(value)


def test_numpy_scalars_names_and_sparse_matrices_come_back():
    values = [np.float32(0.1), np.array(["a", "é"], dtype=object), sparse.csc_array(np.eye(2))]
    found = round_trip(values)
    assert repr(found) == repr(values)
    np.testing.assert_array_equal(found[2].toarray(), np.eye(2))


def test_a_saved_model_gives_the_same_answers_and_bytes(trained, tmp_path):
    model = trained[1]
    save_model(model, tmp_path / "a.skml")
    loaded = load_model(tmp_path / "a.skml")
    assert (loaded.predict_proba(TEXTS) != model.predict_proba(TEXTS)).nnz == 0
    assert loaded.predict_tags(TEXTS) == model.predict_tags(TEXTS)
    assert loaded.get_params() == model.get_params()
    save_model(loaded, tmp_path / "b.skml")
    assert (tmp_path / "a.skml").read_bytes() == (tmp_path / "b.skml").read_bytes()
    with pytest.raises(FileExistsError):
        save_model(model, tmp_path / "a.skml")


def test_the_stored_sample_still_tags_as_it_did(tmp_path):
    folder = STORED / "model-1"
    predict(folder / "tagger.skml", folder / "new.csv", tmp_path / "tagged.csv", top_k=2)
    found, expected = (pd.read_csv(place / "tagged.csv") for place in (tmp_path, folder))
    pd.testing.assert_frame_equal(found, expected, atol=2e-3)


def test_what_a_file_cannot_hold_is_refused(weak, tmp_path):
    path = tmp_path / "model.skml"
    with pytest.raises(ValueError, match="cannot hold a LogisticRegression"):
        save_model(PropensityClassifier(LogisticRegression()).fit(*weak), path)
    with pytest.raises(TypeError, match="not a MCWD"):
        save_model(MCWD(), path)
    with pytest.raises(NotFittedError):
        save_model(PropensityClassifier(), path)
    assert not list(tmp_path.iterdir())


def test_a_cut_or_changed_file_is_called_damaged(trained, tmp_path):
    whole = (trained[0] / "tagger.skml").read_bytes()
    cut = [whole[:size] for size in (0, 10, len(whole) // 2, len(whole) - 1)]
    places = range(len(whole) // 10, len(whole) // 2, len(whole) // 10)
    changed = [whole[:place] + b"\x55" * 200 + whole[place + 200 :] for place in places]
    for content in [*cut, *changed, b"id,text\n1,a\n"]:
        (tmp_path / "model.skml").write_bytes(content)
        with pytest.raises(ValueError, match=r"model\.skml is damaged.*with train"):
            load_model(tmp_path / "model.skml")


def test_a_later_format_asks_for_an_upgrade(trained, tmp_path):
    with pytest.raises(ValueError, match=r"format 3, from a later version.*Upgrade"):
        load_model(changed_copy(trained, tmp_path / "m.skml", format=3, classifier={"new": 1}))


@pytest.mark.parametrize(
    ("classifier", "cause"),
    [
        ({"estimator": ["LogisticRegression", {"dict": [[], []]}]}, "unknown part"),
        ({"estimator": ["PropensityClassifier", {"dict": [[], []]}]}, "no fitted classifier"),
        ({"sparse": ["csr_matrix", [1, 2], [1.0], [7], [0, 1]]}, "must be < 2"),
        (json.loads("[" * 150 + "]" * 150), "nested more than 100"),
    ],
)
def test_only_known_parts_are_built(trained, tmp_path, classifier, cause):
    with pytest.raises(ValueError, match=cause):
        load_model(changed_copy(trained, tmp_path / "m.skml", classifier=classifier))


def test_a_pickled_array_is_not_read(trained, tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    path = changed_copy(trained, tmp_path / "m.skml", {"arrays/0.npy": pickled.getvalue()})
    with pytest.raises(ValueError, match="allow_pickle"):
        load_model(path)


@pytest.mark.parametrize(("member", "gigabytes"), [("arrays/0.npy", 33), ("model.json", 2)])
def test_a_file_past_a_limit_is_refused(tmp_path, member, gigabytes):
    with zipfile.ZipFile(tmp_path / "m.skml", "w") as archive:
        archive.writestr(member, "")
        archive.getinfo(member).file_size = gigabytes * 2**30  # Only the directory says so.
    with pytest.raises(ValueError, match="unpacks to more than"):
        load_model(tmp_path / "m.skml")


@pytest.mark.usefixtures("embedding_models")
def test_an_embedding_model_is_used_only_if_the_caller_names_it(trained, tmp_path):
    with pytest.raises(ValueError, match="Leave out embed="):
        load_model(trained[0] / "tagger.skml", embed="here")
    model, path = load_model(trained[0] / "tagger.skml"), tmp_path / "m.skml"
    model.embed = model.encoder_.embed = "here"
    save_model(model, path)
    with pytest.raises(ValueError, match=r"needs the embedding model 'here'.*embed="):
        load_model(path)
    assert load_model(path, embed="here").encoder_.embed == "here"
    assert load_model(path, embed="moved/here").encoder_.embed == "moved/here"
    with pytest.raises(ValueError, match="embed=, by name or in a folder called 'here'"):
        load_model(path, embed="other")


def test_an_embedding_model_is_known_by_its_vectors(trained, tmp_path, embedding_models):
    embedding_models |= {"a/final": WordModel(), "renamed": WordModel(), "b/final": WordModel(1)}
    path = tmp_path / "m.skml"
    model = train(trained[0] / "tickets.csv", path, embed="a/final").model
    assert load_model(path, embed="renamed").predict_tags(TEXTS) == model.predict_tags(TEXTS)
    with pytest.raises(ValueError, match=r"'b/final' gives other vectors.*embed="):
        load_model(path, embed="b/final")

    embedding_models["a/final"] = WordModel(1)
    forget_loaded_model()
    save_model(model, tmp_path / "later.skml")
    for file in (path, tmp_path / "later.skml"):
        with pytest.raises(ValueError, match="'a/final' gives other vectors"):
            load_model(file, embed="a/final")


def test_labels_that_are_named_by_numbers_survive(weak, tmp_path):
    X, y = weak
    model = PropensityClassifier(random_state=0).fit(X, pd.DataFrame(y, columns=range(10, 16)))
    save_model(model, tmp_path / "codes.skml")
    loaded = load_model(tmp_path / "codes.skml")
    expected = [(10 + np.flatnonzero(row)).tolist() for row in loaded.predict(X).toarray()]
    assert loaded.predict_tags(X) == expected and any(expected)


def test_a_part_from_a_later_release_is_not_called_damage(trained, tmp_path):
    text = json.dumps(document_of(trained[0] / "tagger.skml")["classifier"])
    classifier = json.loads(text.replace('"pooled forest"', '"centroids"'))
    with pytest.raises(ValueError, match=r"^This model has a part, 'centroids', from a later"):
        load_model(changed_copy(trained, tmp_path / "m.skml", classifier=classifier))


def test_a_file_that_was_edited_and_packed_again_is_called_damaged(trained, tmp_path):
    model, path = trained[0] / "tagger.skml", tmp_path / "m.skml"
    document, zeros = document_of(model), io.BytesIO()
    np.save(zeros, np.zeros(3))
    assert load_model(repacked(model, path, document)).predict_tags(TEXTS)
    edits = [({"layout": {}}, {}), ({"layout": None}, {})]
    edits += [({}, {"arrays/1.npy": content}) for content in (None, zeros.getvalue())]
    for entries, members in edits:
        with pytest.raises(ValueError, match=r"is damaged.*changed or removed"):
            load_model(repacked(model, path, document | entries, members))


def test_a_file_without_a_checksum_has_its_layout_checked(tmp_path):
    model, path = STORED / "model-1" / "tagger.skml", tmp_path / "m.skml"
    document = document_of(model)
    layout = document["layout"]
    # These are optional, since a table may have had no number or date.
    optional = {"conventions": layout.pop("conventions")}
    for damaged in [{}, *damaged_versions(layout)]:
        damaged = damaged | optional if isinstance(damaged, dict) else damaged
        with pytest.raises(ValueError, match=r"is damaged.*its layout"):
            load_model(repacked(model, path, document | {"layout": damaged}))


@pytest.mark.parametrize("part", ["_learner", "_new_rows", "thresholds_", "encoder_"])
def test_a_file_without_a_checksum_has_its_classifier_tried(tmp_path, part):
    model = STORED / "model-1" / "tagger.skml"
    document = json.loads(json.dumps(document_of(model)).replace(f'"{part}"', '"lost"'))
    with pytest.raises(ValueError, match=f"is damaged.*{part}"):
        load_model(repacked(model, tmp_path / "m.skml", document))


@pytest.mark.parametrize("suffix", [".arff", ".svm", ".mat"])
def test_the_layout_of_any_format_is_checked(tmp_path, suffix):
    X = np.random.default_rng(0).random((30, 3))
    y, file, model = (X[:, :2] > 0.5).astype(int), tmp_path / f"a{suffix}", tmp_path / "a.skml"
    save_arff(Dataset(X, y), tmp_path / "a.arff")
    dump_svmlight_file(X, y, str(tmp_path / "a.svm"), multilabel=True)
    savemat(tmp_path / "a.mat", {"X": X, "Y": y})
    train(file, model)
    document = document_of(model)
    del document["checksum"]
    assert predict(repacked(model, tmp_path / "b.skml", document), file, tmp_path / "b.csv").rows
    for damaged in damaged_versions(document["layout"]):
        with pytest.raises(ValueError, match="is damaged"):
            load_model(repacked(model, tmp_path / "b.skml", document | {"layout": damaged}))


def test_an_array_is_read_only_once(trained, tmp_path):
    twice = [{"array": "arrays/0.npy"}] * 2
    with pytest.raises(ValueError, match=r"lacks 'arrays/0\.npy'"):
        load_model(changed_copy(trained, tmp_path / "m.skml", classifier=twice))
