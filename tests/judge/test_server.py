"""What comes of each thing that a server may do."""

import itertools
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel.judge import _server

from .helpers import LABELS, ROWS, TEXTS, TRUTH, by_keyword, completion, consult, failure, serving

NAN = np.nan
MANY = [f"printer number {number}" for number in range(40)]


def about_our_rows(requests):
    return [request for request in requests if _server.CONTROL.text not in request.prompt]


def test_a_server_is_asked_each_question_once(tmp_path, capsys):
    with serving() as (url, requests):
        for _ in range(2):
            assert_array_equal(consult(url, tmp_path / "j.csv").ask(ROWS, LABELS), TRUTH)
    assert [request.path for request in requests] == ["/v1/chat/completions"] * 8
    said = capsys.readouterr().err
    assert "8 asked, 0 reused, 0 unusable, 0 failed" in said and "0 asked, 8 reused" in said


@pytest.mark.filterwarnings("ignore:.*neither yes nor no")
@pytest.mark.parametrize(
    ("reply", "chance"),
    [
        (completion("Yes", {"Yes": 0.4, " yes": 0.2, "No": 0.15, "▁NO": 0.05, "The": 0.1}), 0.75),
        (completion("no", {"no": 0.6, "not": 0.2, "yes": 0.2}), 0.25),
        (completion("yes", {"yes": 0.9}), 0.9),
        (completion("yes", {"yes": 0.8, "The": 0.02}), 0.8 / 0.82),
        (completion("**Yes**, it does"), 1),
        (completion("No."), 0),
        (completion("Yes it does apply"), 1),
        (completion("No the tag does not"), 0),
        (completion("<think>Yes, or not?</think>\nNo", {"<think>": 0.9, "Yes": 0.1}), 0),
        (completion("No idea", {"No": 0.9, "Yes": 0.1}), NAN),
        (completion("Maybe", {"Maybe": 0.9, "Yes": 0.1}), NAN),
        (completion("yes or no"), NAN),
        (completion("Yesterday"), NAN),
        (completion("0.9"), NAN),
        (completion(None, refusal="I cannot."), NAN),
        (completion("Yes", finish_reason="content_filter"), NAN),
    ],
)
def test_a_reply_is_read_as_yes_or_no_and_saved(tmp_path, reply, chance):
    with serving(lambda request: reply) as (url, requests):
        for _ in range(2):
            assert_allclose(consult(url, tmp_path / "j.csv").ask([0], [0]), [chance])
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("refused", "status", "chance"),
    [
        ("logprobs", 400, 1),
        ("logprobs", 403, 1),
        ("max_tokens", 400, 0.8),
        ("temperature", 422, 0.8),
    ],
)
def test_a_refused_parameter_is_left_out(refused, status, chance):
    def respond(request):
        if refused in request.body:
            return failure(status)
        return completion("yes", {"yes": 0.8, "no": 0.2} if "logprobs" in request.body else None)

    with serving(respond) as (url, requests):
        assert_allclose(consult(url).ask(ROWS, LABELS), chance)
    assert len(about_our_rows(requests)) == 8 + 1


def test_a_model_that_thinks_first_is_given_room():
    def respond(request):
        is_brief = "max_tokens" in request.body
        return completion("", finish_reason="length") if is_brief else by_keyword(request)

    with serving(respond) as (url, _):
        assert_array_equal(consult(url).ask(ROWS, LABELS), TRUTH)


def test_a_rejected_row_spoils_only_its_own_answers(tmp_path):
    def respond(request):
        return failure(400) if TEXTS[0] in request.prompt else by_keyword(request)

    with serving(respond) as (url, requests):
        for _ in range(2):
            chances = consult(url, tmp_path / "j.csv").ask(ROWS, LABELS)
            assert_array_equal(chances, [NAN, NAN, *TRUTH[2:]])
    assert len(about_our_rows(requests)) == 8
    assert all(request.body["logprobs"] for request in requests)


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_passing_failure_is_retried(status):
    turns = itertools.count()
    with serving(lambda r: failure(status) if next(turns) < 3 else by_keyword(r)) as (url, _):
        assert_array_equal(consult(url).ask(ROWS, LABELS), TRUTH)


@pytest.mark.slow
def test_a_time_out_is_retried(monkeypatch):
    monkeypatch.setattr(_server, "TIMEOUT_SECONDS", 1.0)
    turns, is_retried = itertools.count(), threading.Event()

    def respond(request):
        if next(turns) == 0:
            is_retried.wait(60)
            return completion("no")
        is_retried.set()
        return completion("yes")

    with serving(respond) as (url, _):
        assert consult(url).ask([0], [0]) == [1]


def test_a_failure_is_counted_and_asked_again_by_the_next_run(tmp_path):
    broken = [TEXTS[0]]

    def respond(request):
        is_broken = any(text in request.prompt for text in broken)
        return failure(500) if is_broken else by_keyword(request)

    with serving(respond) as (url, requests):
        with pytest.warns(WeakLabelWarning, match="2 of 8 question"):
            chances = consult(url, tmp_path / "j.csv").ask(ROWS, LABELS)
        assert_array_equal(chances, [NAN, NAN, *TRUTH[2:]])
        broken.clear()
        requests.clear()
        assert_array_equal(consult(url, tmp_path / "j.csv").ask(ROWS, LABELS), TRUTH)
    assert len(requests) == 2


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (failure(401), ValueError, "SKML_WEAKLABEL_JUDGE_KEY"),
        (failure(403), ValueError, "SKML_WEAKLABEL_JUDGE_KEY"),
        (completion(""), ValueError, "no chat completion"),
        (failure(404, "No such model."), ValueError, "No such model.*judge_model"),
        (failure(400, "No such model."), ValueError, "No such model.*judge_model"),
        (failure(429), ConnectionError, "quota"),
        ((200, b"<html>", {"Content-Type": "text/html"}), ValueError, "no chat completion"),
        ((200, b"{"), ValueError, "no chat completion"),
        ((200, {"choices": []}), ValueError, "no chat completion"),
    ],
)
def test_a_server_that_cannot_work_is_sent_one_row(tmp_path, reply, error, words):
    with serving(lambda request: reply) as (url, requests):
        with pytest.raises(error, match=words):
            consult(url, tmp_path / "j.csv").ask(ROWS, LABELS)
        assert not len(consult(url, tmp_path / "j.csv").saved()[0])
    assert len({request.prompt for request in about_our_rows(requests)}) == 1


@pytest.mark.parametrize(("status", "error"), [(503, ConnectionError), (400, ValueError)])
def test_a_server_that_breaks_down_stops_the_run_and_its_answers_stay(tmp_path, status, error):
    turns = itertools.count()
    with serving(lambda r: by_keyword(r) if next(turns) < 5 else failure(status)) as (
        url,
        requests,
    ):
        with pytest.raises(error, match=f"HTTP {status}"):
            consult(url, tmp_path / "j.csv", MANY).ask(range(40), [0] * 40)
        assert consult(url, tmp_path / "j.csv", MANY).saved()[2].tolist() == [1] * 5
    assert len({request.prompt for request in requests}) < 20


def test_a_server_that_hangs_up_is_named(monkeypatch):
    monkeypatch.setattr(_server, "RETRIES", 0)
    with serving(lambda request: None) as (url, _), pytest.raises(ConnectionError) as caught:
        consult(url).ask(ROWS, LABELS)
    assert f"{url.removesuffix('/v1')} does not answer" in str(caught.value)


def test_several_requests_run_at_once():
    together = threading.Barrier(4, timeout=60)

    def respond(request):
        if MANY[0] not in request.prompt:
            together.wait()
        return completion("yes")

    with serving(respond) as (url, _):
        assert consult(url, X=MANY).ask(range(5), [0] * 5).tolist() == [1] * 5
    assert not together.broken


def test_a_judge_that_mostly_rambles_is_pointed_out():
    with (
        serving(lambda request: completion("Well")) as (url, _),
        pytest.warns(WeakLabelWarning, match="8 of the judge's 8 replies"),
    ):
        consult(url).ask(ROWS, LABELS)
