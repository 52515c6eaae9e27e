"""Estimators give the same answers for lists of tags and tables as for the matrices behind them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from skml_weaklabel import MCWD, PropensityClassifier, WeakLabelWarning
from skml_weaklabel._labels.tags import tag_matrix
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.metrics import evaluate, f1_score
from skml_weaklabel.model_selection import WeakLabelKFold, weak_label_scorer
from skml_weaklabel.preprocessing import TableEncoder
from skml_weaklabel.recovery import PropensityRecoverer, suggest_labels

from ..public_estimators import ESTIMATORS, answers, make

NAMES = ["ink", "jam", "power"]
rng = np.random.default_rng(0)
Y = (rng.random((60, 3)) < 0.4).astype(int)
X = Y + rng.normal(0, 0.3, Y.shape)
TAGS = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in Y]
PHRASES = {"ink": "the cartridge is empty", "jam": "紙が詰まりました", "power": "kein Strom"}
TEXTS = [" ".join(["printer", *map(PHRASES.get, tags)]) for tags in TAGS]
COLUMNS = {"id": list(range(60)), "note": TEXTS, "floor": ["up", "down"] * 30}
QUICK = {"estimator": Ridge(), "random_state": 0}


def test_spellings_are_merged_under_the_commonest():
    with pytest.warns(WeakLabelWarning, match="'jam' as 'Jam'"):
        matrix, names = tag_matrix([["Jam", " jam", "NA"], [""], ["Jam ", "e\u0301", "\u00e9"]])
    assert names == ["Jam", "NA", "\u00e9"]
    assert matrix.toarray().tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 1]]


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_every_estimator_takes_tags(cls):
    model = make(cls, **QUICK).fit(X, TAGS)
    assert model.label_names_in_.tolist() == NAMES
    from_tags = answers(model, X)
    assert_array_equal(from_tags, answers(model.fit(X, Y), X))
    assert not hasattr(model, "label_names_in_")


@pytest.mark.parametrize(
    "y",
    [
        [set(tags) for tags in TAGS],
        [tuple(tags) or None for tags in TAGS],
        pd.Series([tags or np.nan for tags in TAGS], index=range(100, 160)),
        pd.Series([np.array(tags, dtype=object) for tags in TAGS]),
        pl.Series(TAGS, dtype=pl.List(pl.String)),
        pd.DataFrame(Y, columns=NAMES),
        pl.DataFrame(Y, schema=NAMES),
    ],
)
def test_forms_of_named_labels(y):
    model, plain = MLkNN().fit(X, y), MLkNN().fit(X, Y.tolist())
    numbers = [np.flatnonzero(row).tolist() for row in plain.predict(X).toarray()]
    assert plain.predict_tags(X) == numbers
    assert model.predict_tags(X) == [[NAMES[number] for number in row] for row in numbers]
    assert model.score(X, y) == plain.score(X, Y)


def test_scoring_matches_labels_by_name():
    model = MLkNN().fit(X, TAGS)
    no_ink = Y[:, 0] == 0
    rest = [[tag.upper() for tag in tags] for tags in TAGS if "ink" not in tags]
    assert model.score(X[no_ink], rest) == model.score(X[no_ink], Y[no_ink])
    assert model.score(X, pd.DataFrame(Y, columns=NAMES).iloc[:, ::-1]) == model.score(X, Y)


def test_a_tag_unseen_in_training_counts_as_missed():
    model = MLkNN().fit(X, TAGS)
    predicted, y = model.predict(X).toarray(), [[*tags, "fax"] for tags in TAGS]
    expected = 2 * (predicted * Y).sum() / (predicted.sum() + Y.sum() + len(Y))
    assert model.score(X, y) == pytest.approx(expected)
    assert weak_label_scorer("f1_micro")(model, X, y) == pytest.approx(expected)
    assert weak_label_scorer("coverage")(model, X, y) == -4


def test_cross_validation_of_a_pipeline():
    pipeline = make_pipeline(TableEncoder(), MCWD(k=3, label_encoding="nan"))
    settings = {"cv": WeakLabelKFold(2), "scoring": weak_label_scorer("lee_liu")}
    from_tags = cross_val_score(pipeline, pd.DataFrame(COLUMNS), TAGS, **settings)
    assert_array_equal(from_tags, cross_val_score(pipeline, pd.DataFrame(COLUMNS), Y, **settings))
    assert from_tags.min() > 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MCWD().fit(X, [[]] * 60), "No row of y has a tag"),
        (lambda: MCWD().fit(X, [["ink", 3], *TAGS[1:]]), r"Row 0 of y is \['ink', 3\]"),
        (lambda: MCWD().fit(X, ["ink", *TAGS[1:]]), "Row 0 of y is 'ink'"),
        (lambda: MCWD().fit(X, ["ink|jam"] * 60), "a list of tag names for each row"),
        (lambda: MCWD().fit(X, Y.astype(str).tolist()), "not a number"),
        (lambda: MLkNN().fit(X, Y).score(X, TAGS), "fitted on labels without names"),
        (lambda: f1_score(TAGS, Y), "y_true is lists of tags"),
        (lambda: suggest_labels(X, TAGS, label_names=NAMES), "Leave label_names out"),
    ],
)
def test_bad_tags(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("table", [TEXTS, pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS)])
def test_propensity_estimators_encode_tables(table):
    features = TableEncoder().fit_transform(table)
    # Groups stop the search for copies, which goes by the text where it knows of one.
    related = {"groups": np.arange(60) // 2}
    model = pickle.loads(pickle.dumps(PropensityClassifier(**QUICK).fit(table, TAGS, **related)))
    by_hand = PropensityClassifier(**QUICK).fit(features, Y, **related)
    assert_array_equal(model.decision_function(table), by_hand.decision_function(features))
    assert model.predict_tags(table) == TAGS
    assert model.n_features_in_ == len(model.encoder_.roles_)
    recovered = PropensityRecoverer(**QUICK).fit(table, TAGS, **related).scores_
    assert_array_equal(recovered, PropensityRecoverer(**QUICK).fit(features, Y, **related).scores_)


def test_suggestions_name_the_hidden_tag():
    row = TAGS.index(["ink", "jam"])
    weak = pd.Series([["ink"] if at == row else tags for at, tags in enumerate(TAGS)])
    weak.index += 100
    best = suggest_labels(pd.DataFrame(COLUMNS), weak, text="note", missing_rate=0.1, **QUICK)
    assert best.loc[0, ["row", "label", "index"]].tolist() == [row, "jam", row + 100]


@pytest.mark.parametrize("frame", [pd.DataFrame(X), pd.DataFrame(X, dtype=object), pl.DataFrame(X)])
def test_a_frame_of_numbers_is_not_encoded(frame):
    model = PropensityClassifier(**QUICK).fit(TEXTS, Y).fit(frame, Y)
    assert model.encoder_ is None
    expected = PropensityClassifier(**QUICK).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(model.decision_function(frame), expected, atol=1e-6)


def test_tags_that_were_split_wrongly_get_a_warning():
    tags = [["ant"], ["bee"], ["ant", "bee"], []] * 5
    frame = pd.DataFrame({"size": range(20)})
    model = PropensityClassifier(Ridge())
    with pytest.warns(UserWarning, match="'ant, bee' is taken as one tag"):
        model.fit(frame, [[", ".join(row)] for row in tags])


@pytest.mark.parametrize("spelled", [("0.0", "1.0"), ("False", "True"), ("", "1"), ("?", "1")])
def test_a_matrix_that_was_read_as_text_is_not_learned_as_tags(spelled):
    with pytest.raises(ValueError, match="y"):
        MLkNN().fit(X, np.take(spelled, Y).tolist())


def test_labels_that_are_named_by_numbers_are_matched_by_them():
    frame = pd.DataFrame(Y, columns=[10, 20, 30])
    model = MLkNN(k=3).fit(X, frame)
    assert model.score(X, frame[[30, 20, 10]]) == model.score(X, Y) != model.score(X, Y[:, ::-1])
    assert set().union(*model.predict_tags(X)) <= {10, 20, 30}


def test_a_truth_with_default_column_names_lets_the_others_match():
    named = pd.DataFrame(Y, columns=NAMES)
    assert evaluate(pd.DataFrame(Y), named, named[NAMES[::-1]] * 1.0)["macro_auc"] == 1
