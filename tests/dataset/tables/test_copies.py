"""A column that copies the tags is no feature, unless its role is stated."""

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import PropensityClassifier, load

from .samples import PLANT_LABELS, PLANT_TAGS, PLANT_TEXTS, matrix_of

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
Y = matrix_of(PLANT_TAGS)


def plants(**more):
    return pd.DataFrame({"text": PLANT_TEXTS, "tags": map("|".join, PLANT_TAGS), **more})


def roles_of(folder, frame, **options):
    frame.to_csv(folder / "t.csv", index=False)
    return load(folder / "t.csv", **options).roles


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("all", ["; ".join([*tags, "Hardy"]) for tags in PLANT_TAGS]),
        ("words", [" ".join(tags) for tags in PLANT_TAGS]),
        ("main", [tags[0] if tags else "" for tags in PLANT_TAGS]),
        ("numbers", [str([7 * PLANT_LABELS.index(tag) for tag in tags]) for tags in PLANT_TAGS]),
        ("translated", [", ".join(tag[::-1] for tag in tags) for tags in PLANT_TAGS]),
        ("vector", list(map(str, Y.tolist()))),
        ("Shade", Y[:, 3]),
        ("is_hardy", Y[:, 1] == 1),
        ("count", Y.sum(axis=1)),
    ],
)
def test_a_copy_is_set_aside(tmp_path, name, cells):
    assert roles_of(tmp_path, plants(**{name: cells}))[name] == "ignored"
    assert roles_of(tmp_path, plants(**{name: cells}), text=name)[name] == "text"


def test_the_number_of_a_single_label_is_a_copy(tmp_path):
    numbers = np.arange(len(PLANT_TEXTS)) % 4
    frame = plants(tag_id=numbers).assign(tags=np.array(PLANT_LABELS)[numbers])
    assert roles_of(tmp_path, frame)["tag_id"] == "ignored"


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("note", [f"it is {' and '.join(tags)}, we think" for tags in PLANT_TAGS], "text"),
        ("kind", ["Tender" if i % 4 == 3 else "Hardy" for i in range(len(Y))], "category"),
        ("hardy_zone", np.arange(len(Y)) % 5, "number"),
        ("sold_as_hardy", np.arange(len(Y)) % 2, "number"),
        ("beds", [f"{i % 3}|{i % 4 + 5}" for i in range(len(Y))], "text"),
    ],
)
def test_what_only_resembles_the_tags_stays_a_feature(tmp_path, name, cells, role):
    assert roles_of(tmp_path, plants(**{name: cells}))[name] == role


@pytest.mark.filterwarnings("default::skml_weaklabel.WeakLabelWarning")
def test_an_estimator_sets_the_tags_in_a_frame_aside():
    X, tags = pd.concat([plants(lists=PLANT_TAGS, shade=Y[:, 3])] * 4), PLANT_TAGS * 4
    model = PropensityClassifier(random_state=0).fit(X, tags)
    plain = PropensityClassifier(random_state=0).fit(X[["text"]], tags)
    np.testing.assert_array_equal(
        model.predict_proba(X[["text"]]).toarray(), plain.predict_proba(X).toarray()
    )
    stated = PropensityClassifier(random_state=0, text="tags").fit(X, tags)
    with pytest.raises(ValueError, match="'tags'"):
        stated.predict(X[["text"]])
