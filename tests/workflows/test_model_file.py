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
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.workflows import load_model, predict, save_model
from skml_weaklabel.workflows._model_state import decode, encode

from ..stored_samples import STORED

TEXTS = pd.DataFrame({"text": ["The tap drips", "A cold radiator, urgent", ""]})


def round_trip(value):
    stored = []
    document = json.dumps(encode(value, lambda array: stored.append(array) or str(len(stored))))
    return decode(json.loads(document), lambda name: stored[int(name) - 1])


def changed_copy(trained, path, members=None, **entries):
    """Copy the shared model, with other members or other entries in its document."""
    with zipfile.ZipFile(trained[0] / "tagger.skml") as old, zipfile.ZipFile(path, "w") as new:
        content = {name: old.read(name) for name in old.namelist()}
        content["model.json"] = json.dumps(json.loads(content["model.json"]) | entries)
        for name, data in (content | (members or {})).items():
            new.writestr(name, data)
    return path


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = st.recursive(
    SCALARS | arrays.arrays(st.sampled_from(["f4", "i8", "?"]), (2,)),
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
    with pytest.raises(ValueError, match="load_model"):
        predict(tmp_path / "a.skml", trained[0] / "new.csv", tmp_path / "out.csv")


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
    with pytest.raises(ValueError, match=r"format 2, from a later version.*Upgrade"):
        load_model(changed_copy(trained, tmp_path / "m.skml", format=2, classifier={"new": 1}))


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


def test_an_embedding_model_is_used_only_if_the_caller_names_it(trained, tmp_path):
    with pytest.raises(ValueError, match="Leave out embed="):
        load_model(trained[0] / "tagger.skml", embed="here")
    model, path = load_model(trained[0] / "tagger.skml"), tmp_path / "m.skml"
    model.embed = model.encoder_.embed = "here"
    save_model(model, path)
    with pytest.raises(ValueError, match=r"needs the embedding model 'here'.*embed="):
        load_model(path)
    assert load_model(path, embed="here").encoder_.embed == "here"
    with pytest.warns(UserWarning, match="unless 'moved' is the same model"):
        assert load_model(path, embed="moved").encoder_.embed == "moved"


def test_labels_that_are_named_by_numbers_survive(weak, tmp_path):
    X, y = weak
    model = PropensityClassifier(random_state=0).fit(X, pd.DataFrame(y, columns=range(10, 16)))
    save_model(model, tmp_path / "codes.skml")
    assert load_model(tmp_path / "codes.skml").predict_tags(X) == model.predict_tags(X)


def test_a_part_from_a_later_release_is_not_called_damage(trained, tmp_path):
    with (
        zipfile.ZipFile(trained[0] / "tagger.skml") as old,
        zipfile.ZipFile(tmp_path / "m.skml", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"forest"', b'"centroids"'))
    with pytest.raises(ValueError, match=r"^This model has a part, 'centroids', from a later"):
        load_model(tmp_path / "m.skml")
