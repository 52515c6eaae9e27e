"""The routes of ``review``, and the command that runs them."""

import gc
import signal
import sys
import threading
import webbrowser

import httpx
import pandas as pd
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.web import _server
from skml_weaklabel.web._reviewing.routes import app_of
from skml_weaklabel.web._reviewing.token import only_with_token
from skml_weaklabel.workflows import example

from ..workflows.reviewing import desk_for
from .clients import ask, running_review

LINE = {"row": 0, "answer": ["doors"], "chosen": "sampled", "version": ""}


@pytest.fixture
def tickets(tmp_path):
    return example(tmp_path)[0]


@pytest.fixture
def app(tickets):
    with desk_for(tickets) as desk:
        yield app_of(desk)


def test_no_route_answers_without_the_token(app, tickets):
    guarded, body = only_with_token(app, "secret"), {"tab": "", "row": 0, "answers": [LINE]}
    for route in app.routes:
        method = "POST" if "POST" in route.methods else "GET"
        for query in ("", "?token=", "?token=secre", "?token=s\N{LATIN SMALL LETTER E WITH ACUTE}"):
            response = ask(guarded, method, route.path + query, json=body)
            assert (response.status_code, list(response.json())) == (403, ["detail"])
    assert not tickets.with_name("answers.csv").exists()
    page = ask(guarded, "GET", "/?token=secret")
    assert "heating" in page.text and "secret" not in page.text
    assert page.headers["referrer-policy"] == "no-referrer" and "set-cookie" not in page.headers


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([LINE | {"row": 125}], "no row 125"),
        ([LINE | {"row": -1}], "no row -1"),
        ([LINE | {"row": "0"}], "answers.0.row"),
        ([LINE | {"answer": True}], "takes a list"),
        ([LINE | {"tag": "doors", "answer": True}], "Only whole rows"),
        ([LINE | {"chosen": "luck"}], "answers.0.chosen"),
        ([LINE, LINE | {"answer": []}], "two answers"),
        ([LINE, LINE | {"row": 1, "answer": ["a|b"]}], "cannot hold"),
    ],
)
def test_a_bad_answer_is_named_and_nothing_is_written(app, tickets, lines, cause):
    response = ask(app, "POST", "/answer", json={"tab": "", "answers": lines})
    assert response.status_code == 422 and cause in response.json()["detail"]
    assert not tickets.with_name("answers.csv").exists()


def test_what_recover_would_ask_reaches_the_page(tmp_path):
    rows = pd.DataFrame({"size": range(60), "tags": ["a", "b", "", "", ""] * 12})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    with desk_for(tmp_path / "rows.csv") as desk:
        response = ask(app_of(desk), "GET", "/completed")
    assert response.status_code == 422 and "--untagged skipped" in response.json()["detail"]


@pytest.mark.parametrize("flags", [[], ["--no-browser"]])
def test_the_command_opens_the_printed_address(tickets, monkeypatch, capsys, flags):
    opened, is_open = [], threading.Event()

    def run(app, listener, *, on_ready, **_):
        on_ready("http://{}:{}".format(*listener.getsockname()))
        is_open.wait(0.1 if flags else 10)
        raise KeyboardInterrupt

    monkeypatch.chdir(tickets.parent)
    monkeypatch.setattr(_server, "run", run)
    monkeypatch.setattr(webbrowser, "open", lambda url: (opened.append(url), is_open.set()))
    settings = sys.getswitchinterval(), gc.get_freeze_count()
    assert main(["review", "tickets.csv", "--port", "0", "--seed", "3", *flags]) == 0
    printed = capsys.readouterr().out
    address = printed.partition("Review at ")[2].split()[0]
    assert address.startswith("http://127.0.0.1:") and opened == ([] if flags else [address])
    assert "skml-weaklabel recover tickets.csv --seed 3 -o" in printed
    assert (sys.getswitchinterval(), gc.get_freeze_count()) == settings


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_ends_it_with_the_next_commands(tickets):
    with running_review(tickets) as (process, address), httpx.Client(trust_env=False) as client:
        assert client.get(address, headers={"host": "elsewhere.test"}).status_code == 400
        body = {"tab": "", "answers": [LINE]}
        client.post(address.replace("/?", "/answer?"), json=body).raise_for_status()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0 and process.stderr.read() == ""
        assert "audit tickets.csv --answers answers.csv -o audit.html" in process.stdout.read()
