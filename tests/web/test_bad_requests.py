"""A bad or oversized request gets a 4xx that names its cause."""

import json

import pytest

from skml_weaklabel.web import tagging_app
from skml_weaklabel.web._tagging.request import Limits, TooLargeError
from skml_weaklabel.workflows import load_model

from .clients import ask, post

ROW = {"text": "hot key", "wing": "north", "cost": 21.75, "opened": "2024-02-13"}


def fault(response):
    return response.status_code, response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not valid JSON"),
        (b'{"text": "a"', 400, "line 1"),
        (b'"caf\xe9"', 400, "UTF-8"),
        (b'{"text": NaN}', 400, "Write null"),
        (b'{"text": -Infinity}', 400, "Write null"),
        (rb'"\ud800"', 400, "not valid JSON"),
        (rb'{"text": "a", "\udc00": 1}', 400, "not valid JSON"),
        (b"[" * 100_000 + b"]" * 100_000, 400, "recursion"),
        (b'{"text": ' + b"9" * 5000 + b"}", 400, "out of range"),
        (b'{"text": ' + b"9" * 400 + b"}", 422, "too large"),
        (b'{"text": 1e999}', 422, "too large"),
        (b'{"text": "a", "precision": ' + b"9" * 400 + b"}", 422, "too large"),
        (b'{"text": ["a", "b"]}', 422, "list of objects"),
        (b'["a", {"Text": {"a": 1}}]', 422, "Row 2"),
        (b"[]", 422, "no rows"),
        (b'{"rows": []}', 422, "no rows"),
        (b'{"rows": null}', 422, "must be a string, or an object"),
        (b'[["a"]]', 422, "must be a string, or an object"),
        (b"7", 422, "must be a string, or an object"),
        (b"{}", 422, "no column 'text'"),
        (b'{"txt": "a"}', 422, "no column 'text'"),
        (b'{"text": "a", "TEXT ": "b", "topK": 1}', 422, "Did you mean top_k?"),
        (b'{"text": "a", "precison": 0.5}', 422, "Did you mean precision?"),
        (b'{"rows": ["a"], "explian": true}', 422, "Did you mean explain?"),
        (b'{"rows": ["a"], "threshold": 0.5}', 422, "no option 'threshold'"),
        (b'{"rows": ["a"], "top_k": 0}', 422, "top_k must be"),
        (b'{"rows": ["a"], "explain": "no"}', 422, "explain must be"),
        (b'{"rows": ["a"], "precision": [1]}', 422, "precision must be"),
        (b'{"rows": ["a"], "precision": 0.99}', 422, "does not support"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_body(text_app, body, status, words):
    given, detail = fault(ask(text_app, "POST", "/predict", content=body))
    assert given == status and words in detail


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("?top-k=2", "Did you mean top_k?"),
        ("?top_k=two", "top_k cannot be 'two'"),
        ("?top_k=1&top_k=2", "given twice"),
        ("?explain=false", "given twice"),
        ("?precision=nan", "precision"),
        ("?precision=90", "precision must be"),
    ],
)
def test_a_bad_query(text_app, query, words):
    status, detail = fault(post(text_app, {"rows": ["a"], "explain": True}, query))
    assert status == 422 and words in detail


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("a text", "must be an object with the columns 'text', 'wing'"),
        ([ROW, ROW | {"cost": "much"}], "Row 2, counted from 1: 'much'"),
        ([ROW, ROW | {"opened": 5}], "Row 2, counted from 1: '5'"),
        (ROW | {"precision": 0.5}, "did not measure its precision"),
    ],
)
def test_bad_rows_for_a_table(table_app, body, words):
    status, detail = fault(post(table_app, body))
    assert status == 422 and words in detail


def test_a_form_is_told_that_json_is_needed(text_app):
    status, detail = fault(ask(text_app, "POST", "/predict", data={"text": "a leak"}))
    assert status == 415 and "Only JSON" in detail


@pytest.fixture(scope="module")
def small_app(text_model):
    return tagging_app(text_model, max_bytes=100, max_rows=3, max_explained_rows=2)


@pytest.mark.parametrize(
    ("most", "more", "query", "flag"),
    [
        ("a" * 98, "a" * 99, "", "--max-bytes"),
        (["a"] * 3, ["a"] * 4, "", "--max-rows"),
        (["a"] * 2, ["a"] * 3, "?explain=1", "--max-explained-rows"),
    ],
)
def test_a_limit_is_exact(small_app, most, more, query, flag):
    assert post(small_app, most, query).status_code == 200
    status, detail = fault(post(small_app, more, query))
    assert status == 413 and flag in detail


@pytest.mark.parametrize(("headers", "n_read"), [({}, 3), ({"content-length": "40000"}, 0)])
def test_a_long_body_is_not_read_to_its_end(small_app, headers, n_read):
    read = []

    async def chunks():
        for number in range(1000):
            read.append(number)
            yield b" " * 40

    assert ask(small_app, "POST", "/predict", content=chunks(), headers=headers).status_code == 413
    assert len(read) == n_read


def test_top_k_is_limited_only_by_the_size_of_the_response(small_app):
    assert "top_6" in post(small_app, "a", "?top_k=1000000").json()
    with pytest.raises(TooLargeError, match="lower top_k"):
        Limits(100, 3, 2).check_work(n_rows=3, explain=False, n_ranks=101)


def test_an_unexpected_error_is_logged_without_the_request(text_model, caplog):
    tagger = load_model(text_model)
    app = tagging_app(tagger)

    def broken(rows, **options):
        raise KeyError(json.dumps(rows))

    tagger.tag = broken
    assert post(app, "private words").status_code == 500
    assert "KeyError" in caplog.text and "private" not in caplog.text
    del tagger.tag
    assert post(app, "private words").status_code == 200
