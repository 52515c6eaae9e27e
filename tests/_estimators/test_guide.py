"""The faces of the propensity model take a guide."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from skml_weaklabel import PropensityClassifier, Review, WeakLabelClassifier
from skml_weaklabel.model_selection import cross_val_predict, weak_label_scorer
from skml_weaklabel.recovery import PropensityRecoverer, suggest_labels
from skml_weaklabel.workflows import load_model, save_model

pytestmark = pytest.mark.slow
GUIDE = {"b": {"aliases": ["c"]}}


@pytest.fixture(scope="module")
def rows():
    X = np.random.default_rng(0).normal(size=(90, 3))
    old = pd.DataFrame(X > 0.5, columns=list("abc")).astype(float)
    return X, old, old.assign(b=old[["b", "c"]].max(axis=1)).drop(columns="c")


def test_it_fits_and_scores_as_if_the_tags_had_been_merged_by_hand(rows):
    X, old, merged = rows
    plain = PropensityClassifier(label_encoding="nan", random_state=0)
    guided = clone(plain).set_params(guide=GUIDE).fit(X, old)
    plain.fit(X, merged)
    assert np.allclose(guided.predict_proba(X).toarray(), plain.predict_proba(X).toarray())
    tags = [list(old.columns[row > 0]) for row in old.to_numpy()]
    scorer = weak_label_scorer("micro_f1")
    for y in (old, old.to_numpy(), old[["c", "a", "b"]], merged, tags):
        assert guided.score(X, y) == plain.score(X, merged)
        assert scorer(guided, X, y) == scorer(plain, X, merged)


def test_other_estimators_follow_the_guides_columns_or_refuse_them(rows):
    X, old, _ = rows
    guide = {"c": {"aliases": "a"}, "z": ""}
    tags = [list(old.columns[row > 0]) for row in old.to_numpy()]
    tags[0].append("A rare one")
    model = PropensityClassifier(guide=guide, sparse_output=False, random_state=0)
    predicted = cross_val_predict(model, X, tags, cv=2)
    expected = np.column_stack([np.zeros(90), old["b"], old[["a", "c"]].max(axis=1), np.zeros(90)])
    assert (predicted == expected).mean(axis=0).min() > 0.75
    with pytest.raises(ValueError, match="guide merges or adds labels"):
        WeakLabelClassifier(recoverer=PropensityRecoverer(guide=GUIDE)).fit(X, old)


def test_a_model_file_keeps_the_guide_and_not_its_path(rows, tmp_path):
    X, old, _ = rows
    (path := tmp_path / "guide.csv").write_text("tag,aliases,description\nb,c,The second\n")
    model = PropensityClassifier(guide=path, random_state=0).fit(X, old)
    save_model(model, tmp_path / "m.skml")
    path.unlink()
    tagger = load_model(tmp_path / "m.skml")
    assert model.guide == path and tagger.guide["b"]["description"] == "The second"
    assert clone(tagger).fit(X, old).label_names_in_.tolist() == ["a", "b"]


def test_a_review_takes_aliases_also_after_pickling(rows):
    X, old, _ = rows
    review = pickle.loads(pickle.dumps(Review(X, old, guide=GUIDE, random_state=0)))
    review.tell_rows(pd.DataFrame({"row": [0], "tags": [["C"]]}))
    review.tell(pd.DataFrame({"row": [1, 1, 2], "label": list("cbc"), "answer": [1, 0, 0]}))
    assert review.answers_[:3].toarray().tolist() == [[-1, 1], [0, 1], [0, -1]]


def test_earlier_answers_and_own_scores_fit_a_later_guide(rows):
    X, old, _ = rows
    scores = 1 / (1 + np.exp(-X))
    earlier = Review(None, old, probabilities=scores)
    earlier.tell_rows(pd.DataFrame({"row": [0], "tags": [["c"]]}))
    guide = GUIDE | {"y": "", "z": ""}
    later = Review(None, old, probabilities=scores, answers=earlier.answers_, guide=guide)
    assert later.answers_[0].toarray().tolist() == [[-1, 1, 0, 0]]
    assert set(suggest_labels(None, old, None, probabilities=scores, guide=GUIDE)["label"]) == {
        *"ab"
    }


def test_a_column_of_the_old_tags_is_no_feature(rows):
    X, old, _ = rows
    tags = [[f"old {name}" for name in old.columns[row > 0]] for row in old.to_numpy()]
    table = pd.DataFrame(X, columns=list("uvw")).assign(tags=list(map("|".join, tags)))
    guide = {name: {"aliases": f"old {name}"} for name in old}
    model = PropensityClassifier(guide=guide, random_state=0).fit(table, tags)
    assert model.encoder_.roles_["tags"] == "ignored"


def test_results_that_would_pass_for_the_columns_of_y_are_refused():
    y = pd.DataFrame(np.eye(3).repeat(4, axis=0), columns=["cat", "dog", "sea"])
    model = PropensityClassifier(guide={"cat": {"aliases": ["dog"]}, "war": ""})
    with pytest.raises(ValueError, match="scored against the wrong ones"):
        model.fit(np.arange(12.0)[:, None], y)
    model.fit(np.arange(12.0)[:, None], y.assign(war=0.0))
    assert model.label_names_in_.tolist() == ["cat", "sea", "war"]
