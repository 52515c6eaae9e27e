"""A scikit-learn transformer in place of a role."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction import DictVectorizer, FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    StandardScaler,
    TargetEncoder,
)

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.preprocessing import TableEncoder, without_some_columns
from skml_weaklabel.workflows import save_model

TEXTS = ["paper jam", "no toner", "paper low", "toner low"]
NUMBERS = [1.0, 2.0, 4.0, 9.0]
VECTORS = np.random.default_rng(0).normal(size=(4, 5)).astype(np.float32)
DICTS = [{"a": 1}, {"b": 2}, {"a": 3}, {"b": 1}]
LISTS = [["new york"], ["rome", "oslo"], ["rome"], ["oslo"]]


@pytest.mark.parametrize(
    ("transformer", "cells", "as_it_wants"),
    [
        (TfidfVectorizer(), TEXTS, TEXTS),
        (HashingVectorizer(n_features=16), TEXTS, TEXTS),
        (make_pipeline(CountVectorizer(), TruncatedSVD(2, random_state=0)), TEXTS, TEXTS),
        (make_union(CountVectorizer(), TfidfVectorizer(analyzer="char")), TEXTS, TEXTS),
        (CountVectorizer(analyzer=list), LISTS, LISTS),
        (FeatureHasher(8, input_type="string"), LISTS, LISTS),
        (DictVectorizer(), DICTS, DICTS),
        (OneHotEncoder(), TEXTS, np.c_[TEXTS]),
        (StandardScaler().set_output(transform="pandas"), NUMBERS, np.c_[NUMBERS]),
        (FunctionTransformer(np.log), NUMBERS, np.c_[NUMBERS]),
        (PCA(2), list(VECTORS), VECTORS),
    ],
)
def test_features_are_the_transformers_times_one_factor(transformer, cells, as_it_wants):
    table, before = pd.DataFrame({"c": cells}), pickle.dumps(transformer)
    encoder = clone(TableEncoder()).set_params(roles={"c": transformer})
    features = encoder.fit_transform(table)
    assert pickle.dumps(transformer) == before and encoder.roles_ == {"c": "transformed"}

    expected = clone(transformer).fit_transform(as_it_wants)
    assert sparse.issparse(features) == sparse.issparse(expected)
    if sparse.issparse(expected):
        spread = expected.power(2).sum() / len(cells)
    else:
        spread = np.var(np.asarray(expected), axis=0).sum()
    expected = np.asarray(to_dense(expected)) / spread**0.5
    assert_allclose(to_dense(features), expected, atol=1e-5)
    restored = pickle.loads(pickle.dumps(encoder))
    assert_allclose(to_dense(restored.transform(table[2:3])), expected[2:3], atol=1e-5)
    assert len(set(restored.get_feature_names_out())) == expected.shape[1]


def test_names_weights_and_missing_cells():
    table = pd.DataFrame({"title": TEXTS, "size": NUMBERS})
    encoder = TableEncoder(roles={"title": TfidfVectorizer(), "size": MinMaxScaler()})
    features = encoder.fit_transform(table).toarray()
    assert encoder.get_feature_names_out()[:2].tolist() == ["title: jam", "title: low"]
    assert_allclose(np.linalg.norm(features[:, :-1], axis=1), 1, rtol=1e-6)
    assert features[:, -1].var() == pytest.approx(0.5)
    empty = encoder.transform(pd.DataFrame({"title": [None], "size": [None]})).toarray()[0]
    assert not empty[:-1].any() and empty[-1] == pytest.approx(features[:, -1].mean())
    narrower = without_some_columns(encoder, ["size"])
    assert_allclose(narrower.fit_transform(table).toarray(), features[:, :-1])


@pytest.mark.parametrize(
    ("role", "fault"),
    [
        (TfidfVectorizer, "no scikit-learn transformer"),
        (Ridge(), "no scikit-learn transformer"),
        (TargetEncoder(), "TargetEncoder for 'c' needs labels"),
        (make_pipeline(TargetEncoder(), PCA()), "TargetEncoder for 'c' needs labels"),
        (make_pipeline(TfidfVectorizer(), SelectKBest(k=2)), "'c' alone, without labels"),
        (FunctionTransformer(), "more than numbers"),
        (FunctionTransformer(lambda X: np.ones((1, 2))), "a row for each"),
        (FunctionTransformer(lambda X: np.full(X.shape, np.inf)), "infinite"),
    ],
)
def test_what_cannot_serve(role, fault):
    with pytest.raises(ValueError, match=fault):
        TableEncoder(roles={"c": role}).fit(pd.DataFrame({"c": TEXTS}))


@pytest.mark.slow
def test_a_classifier_is_pickled_but_makes_no_model_file(tmp_path):
    rng = np.random.default_rng(0)
    words = ["paper", "toner", "cable", "please", "today", "again"]
    rows = [rng.choice(words, 3, replace=False) for _ in range(150)]
    tags = [[word.upper() + "S" for word in row if word in words[:3]] for row in rows]
    model = PropensityClassifier(roles={"text": TfidfVectorizer()}, missing_rate=0, random_state=0)
    model = clone(model).fit(list(map(" ".join, rows)), tags)
    assert pickle.loads(pickle.dumps(model)).predict_tags(["toner please today"]) == [["TONERS"]]
    with pytest.raises(ValueError, match=r"cannot hold the TfidfVectorizer.*pickle"):
        save_model(model, tmp_path / "m.skml")
    assert not any(tmp_path.iterdir())
