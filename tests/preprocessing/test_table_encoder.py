"""TableEncoder, against scikit-learn's vectoriser and cases worked by hand."""

import pickle
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.estimator_checks import parametrize_with_checks

from skml_weaklabel.preprocessing import TableEncoder

COLUMNS = {
    "id": [11, 12, 13, 14],
    "text": ["paper jam in tray two", "no toner", None, "jam jam again no paper"],
    "queue": ["print", "Print ", "scan", None],
    "pages": [1.0, 5.0, None, 1e12],
    "opened": [date(2024, 1, 1), date(2024, 1, 2), date(2024, 3, 4), None],
}
ROLES = {"queue": "category"}


def table():
    return pd.DataFrame(COLUMNS)


def block(encoder, features, kind):
    found = next(block for block in encoder.blocks_ if block["kind"] == kind)
    return features[:, found["start"] : found["stop"]].toarray()


def features_by_name(encoder, X):
    row = encoder.transform(X)
    values = row.toarray()[0] if hasattr(row, "toarray") else row[0]
    return {n: v for n, v in zip(encoder.get_feature_names_out(), values, strict=True) if v}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("ID", [1, 1, 2], "identifier"),
        ("ticketId", [5, 9, 7], "identifier"),
        ("customer_id", [5, 5, 7], "category"),
        ("price_index", [1.5, 2.5, 0.1], "number"),
        ("paid", [3, 4, 5], "number"),
        ("reference", ["T-1", "T-2", "T-3"], "identifier"),
        ("size", ["1.5", " 2", ""], "number"),
        ("code", ["007", "007", "12", "12"], "category"),
        ("when", ["2024-01-31", "2024-02-01 10:00", None], "date"),
        ("when", [date(2024, 1, 1), None], "date"),
        ("urgent", [True, None, False], "category"),
        ("queue", ["print", "scan"] * 3, "category"),
        ("note", ["the tray is stuck again", "there is no toner left"] * 3, "text"),
        ("件名", ["紙が詰まりました", "トナーがありません", "電源が入らない"], "text"),
        ("note", [None, " "], "ignored"),
    ],
)
def test_role_of_a_column(name, values, role):
    X = pd.DataFrame({name: values, "pages": range(len(values))})
    assert TableEncoder().fit(X).roles_[name] == role


@pytest.mark.parametrize(
    ("kind", "reference"),
    [
        ("words", {"ngram_range": (1, 2)}),
        ("characters", {"analyzer": "char_wb", "ngram_range": (2, 4)}),
    ],
)
@pytest.mark.parametrize(("n_rows", "min_df"), [(20, 1), (120, 2)])
def test_text_blocks_equal_scikit_learns(kind, reference, n_rows, min_df):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdeÜ"), rng.integers(3, 7))) for _ in range(150)]
    texts = [" ".join(rng.choice(words, 6)) for _ in range(n_rows + 10)]
    train, new = texts[:n_rows], texts[n_rows:]
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=min_df, **reference).fit(train)
    encoder = TableEncoder()
    for ours, rows in [(encoder.fit_transform(train), train), (encoder.transform(new), new)]:
        assert (ours.format, ours.dtype) == ("csr", np.float32)
        assert_allclose(block(encoder, ours, kind), theirs.transform(rows).toarray(), atol=1e-6)


@pytest.mark.parametrize(
    ("train", "new", "shared"),
    [
        ("紙が詰まりました", "また紙が詰まった", {"text: 紙 が", "text: [紙が詰ま]"}),
        ("Druckerpatrone leer", "Die PATRONE", {"text: [patr]"}),
        ("Straße gesperrt", "STRASSE", {"text: strasse"}),
        ("caf\u00e9", "cafe\u0301", {"text: caf\u00e9"}),
        ("किताब अच्छी है", "नई किताब", {"text: किताब"}),
        ("fine👍", "👍", {"text: 👍"}),
    ],
)
def test_any_language(train, new, shared):
    assert shared <= set(features_by_name(TableEncoder().fit([train, "other"]), [new]))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=20), max_size=5))
def test_a_row_is_encoded_alike_alone_and_in_training(texts):
    texts = [*texts, "one word"]
    encoder = TableEncoder()
    together = encoder.fit_transform(texts).toarray()
    assert_allclose(np.vstack([encoder.transform([t]).toarray() for t in texts]), together)
    assert set(np.round((together.astype(float) ** 2).sum(axis=1), 4)) <= {0, 1, 2}


def test_values_worked_by_hand():
    train = pd.DataFrame({"queue": ["a", "A ", "b", None], "size": [1, 2, 1e9, None]})
    encoder = TableEncoder(roles=ROLES).fit(train)
    names = ["queue is missing", "queue = a", "queue = b", "size", "size is missing"]
    assert encoder.get_feature_names_out().tolist() == names
    new = pd.DataFrame({"size": [2, None, 1e15, -7], "queue": ["B", "unseen", None, "a"]})
    # The outer values each fill a quarter of the quantiles, so their ranks are 1/8 and 7/8.
    far = 0.375 * 12**0.5
    expected = [[0, 0, 1, 0, 0], [0, 0, 0, 0, 1], [1, 0, 0, far, 0], [0, 1, 0, -far, 0]]
    assert_allclose(encoder.transform(new), expected, atol=0.02)


def test_a_code_stays_the_same_category_when_a_gap_makes_it_a_float():
    encoder = TableEncoder(roles=ROLES).fit(pd.DataFrame({"queue": [1, 2]}))
    assert features_by_name(encoder, pd.DataFrame({"queue": [2, None]})) == {"queue = 2": 1}


@pytest.mark.parametrize("day", ["2024-03-04", date(2024, 3, 4), pd.Timestamp("2024-03-04T00:00Z")])
def test_dates(day):
    encoder = TableEncoder().fit(table()[["opened"]])
    found = features_by_name(encoder, pd.DataFrame({"opened": [day]}))
    assert set(found) == {"opened", "opened (weekday) = Monday", "opened (month) = March"}
    assert found["opened"] == pytest.approx(0.75, abs=0.02)


def test_many_large_numbers_do_not_drown_text():
    numbers = pd.DataFrame(np.random.default_rng(0).lognormal(9, 3, (200, 30))).add_prefix("n")
    features = TableEncoder().fit_transform(numbers.assign(text="paper jam"))
    assert features[:, :30].power(2).sum(axis=1).mean() == pytest.approx(0.5, abs=0.02)


def test_blocks_cover_the_output():
    encoder = TableEncoder(roles=ROLES)
    width = encoder.fit_transform(table()).shape[1]
    assert list(encoder.roles_.values()) == ["identifier", "text", "category", "number", "date"]
    kinds = ["words", "characters", "categories", "numbers", "numbers", "categories", "categories"]
    assert [block["kind"] for block in encoder.blocks_] == kinds
    assert [n for b in encoder.blocks_ for n in range(b["start"], b["stop"])] == list(range(width))
    assert len(set(encoder.get_feature_names_out())) == width


def test_polars_order_and_spare_columns_make_no_difference():
    given_table = table()
    encoder = TableEncoder(roles=ROLES)
    expected = encoder.fit_transform(given_table).toarray()
    pd.testing.assert_frame_equal(given_table, table())
    shuffled = table().iloc[:, ::-1].drop(columns="id").assign(spare="x")
    for X in [pl.DataFrame(COLUMNS), shuffled, table().convert_dtypes()]:
        assert_array_equal(encoder.transform(X).toarray(), expected)
    assert_array_equal(encoder.fit_transform(pl.DataFrame(COLUMNS)).toarray(), expected)


def test_a_new_row_may_be_wholly_empty():
    encoder = TableEncoder(roles=ROLES).fit(table())
    found = features_by_name(encoder, pd.DataFrame({name: [np.nan] for name in COLUMNS}))
    assert "pages is missing" in found and all(name.endswith("is missing") for name in found)


def test_the_stored_state_is_plain():
    def kinds(value):
        if isinstance(value, dict | list):
            return set().union(*map(kinds, value.values() if isinstance(value, dict) else value))
        return {value.dtype.kind if isinstance(value, np.ndarray) else type(value)}

    encoder = TableEncoder(roles=ROLES).fit(table())
    expected = encoder.transform(table()).toarray()
    assert kinds(encoder.__getstate__()) <= {str, int, bool, type(None), "f"}
    assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(table()).toarray(), expected)


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"text": "body"}, table(), "no column 'body', which text names. Its columns are 'id', "),
        ({"roles": {"body": "ignored"}}, table(), "no column 'body', which roles names"),
        ({"roles": {"id": "words"}}, table(), "role of 'id' must be one of 'text'"),
        ({"text": "id", "roles": {"id": "number"}}, table(), "'id' is in text"),
        ({"roles": {"text": "number"}}, table(), "'paper jam in tray two' at row 0"),
        ({"roles": {"x0": "date"}}, [["03/04/2024"]], "not a date such as"),
        ({"embed": "model"}, table()[["pages"]], "embed needs a text column"),
        ({}, table()[["id"]].assign(same=1), r"no usable feature.*'id' \(identifier\), 'same'"),
        ({}, ["", None], "no usable feature"),
        ({}, table()[["text", "text"]], "several columns named 'text'"),
        ({}, table().assign(pages=np.inf), "not a finite number"),
        ({}, table().head(0), "no rows"),
        ({}, "paper jam", "single string"),
    ],
)
def test_bad_input(settings, X, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder(**settings).fit(X)


def test_a_column_missing_at_prediction():
    with pytest.raises(ValueError, match="no column 'pages', which was used in fit"):
        TableEncoder().fit(table()).transform(table().drop(columns="pages"))


def test_embed_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r'embed extra.*pip install "sentence-transformers"'):
        TableEncoder(embed="any-model").fit(["paper jam"])


FAILURES = {
    "check_estimators_empty_data_messages": "we refuse the input, but in words of our own",
    "check_complex_data": "a column of any other type than number or date is read as strings",
}


@parametrize_with_checks([TableEncoder()], expected_failed_checks=lambda _: FAILURES)
def test_scikit_learn_check(estimator, check):
    check(estimator)


def test_a_code_is_found_without_its_leading_zeros_unless_that_is_ambiguous():
    def encoded(trained, new):
        encoder = TableEncoder(roles={"code": "category"}).fit(pd.DataFrame({"code": trained}))
        return encoder.transform(pd.DataFrame({"code": new})).tolist()

    assert encoded(["007", "012"], [12, 7.0]) == [[0, 1], [1, 0]]
    assert encoded(["007", "07"], [7, "07"]) == [[0, 0], [0, 1]]
