"""What is sent, where to, and what becomes of the key."""

import sys
import traceback

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel.judge._address import key_for

from .helpers import LABELS, ROWS, by_keyword, completion, consult, failure, serving

KEY = "sk-Zq81xWv04Lm7Tt52Kp"


def test_nothing_is_sent_or_written_until_it_is_asked_and_announced(tmp_path, capsys):
    said = []

    def respond(request):
        said.append(capsys.readouterr().err)
        return by_keyword(request)

    with serving(respond) as (url, requests):
        consultation = consult(url, tmp_path / "j.csv", ["a b", "c", "a  b", " "])
        consultation.saved()
        assert requests == [] and list(tmp_path.iterdir()) == []
        chances = consultation.ask(ROWS, LABELS)
    assert f"Sending 2 row(s) to the judge at {url.removesuffix('/v1')}, in 4 question" in said[0]
    assert len(requests) == 4 and np.isnan(chances).tolist() == [False] * 6 + [True] * 2


def test_only_the_columns_that_are_learned_from_and_can_be_read_are_sent():
    row = {"id": "T-77", "body": "paper jam", "note": "private", "queue": "office", "pages": 3.0}
    X = pd.DataFrame([row | {"image": np.array([0.125, 0.5])}])
    roles = dict(
        zip(X, ["identifier", "text", "ignored", "category", "number", "vector"], strict=True)
    )
    with serving() as (url, requests):
        consult(url, X=X, roles=roles, descriptions=["Any device", ""]).ask([0], [0])
    assert requests[0].prompt == (
        "Text: body: paper jam\nqueue: office\npages: 3\n\n"
        'Does the tag "printer" (Any device) apply to this text? Answer yes or no.'
    )


def test_a_long_text_is_cut_and_leaves_room_for_the_other_columns():
    X = pd.DataFrame({"body": ["word \ud800 " * 10_000], "title": ["the end"]}, dtype=object)
    with serving() as (url, requests):
        consult(url, X=X, roles=dict.fromkeys(X, "text")).ask([0], [0])
    assert 2000 < len(requests[0].prompt) < 2100 and "title: the end" in requests[0].prompt


def test_the_environment_neither_diverts_a_request_nor_adds_to_it(monkeypatch):
    with serving() as (url, requests), serving() as (other, diverted):
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
            monkeypatch.setenv(name, other)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private")
        consult(url).ask([0], [0])
    assert diverted == [] and "private" not in str(requests[0])
    assert "authorization" not in requests[0].headers


@pytest.mark.parametrize("status", [302, 307, 308])
def test_a_redirect_is_not_followed(status):
    with (
        serving() as (other, diverted),
        serving(lambda request: failure(status, Location=f"{other}/chat/completions")) as (url, _),
        pytest.raises(ValueError, match="redirects"),
    ):
        consult(url).ask([0], [0])
    assert diverted == []


def test_the_key_is_sent_and_neither_it_nor_any_text_is_stored(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SKML_WEAKLABEL_JUDGE_KEY", f"{KEY}\n")
    with serving(lambda request: completion(f"Yes. {KEY} jammed")) as (url, requests):
        consult(f"{url}/gateway-token", tmp_path / "j.csv").ask([0], [0])
    assert requests[0].headers["authorization"] == f"Bearer {KEY}"
    kept = (tmp_path / "j.csv").read_text() + str(capsys.readouterr())
    assert ",yes" in kept and not any(word in kept for word in (KEY, "jammed", "gateway-token"))


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_key_that_the_server_echoes_is_not_shown(monkeypatch, status):
    monkeypatch.setenv("SKML_WEAKLABEL_JUDGE_KEY", KEY)
    echo = failure(status, f"Bad key '{KEY}', or {KEY[:7]}***{KEY[-4:]}.")
    with serving(lambda request: echo) as (url, _), pytest.raises((ValueError, OSError)) as caught:
        consult(url).ask([0], [0])
    shown = "".join(traceback.format_exception(caught.value))
    assert f"HTTP {status}" in shown and KEY[3:7] not in shown and KEY[-4:] not in shown


def test_openais_key_is_for_openai_alone_and_others_are_told_what_to_set(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    # These addresses are only parsed.
    assert key_for("https://api.openai.com/v1") == KEY
    assert key_for("http://api.openai.com/v1") == key_for("https://api.openai.com.invalid") == ""
    with (
        serving(lambda request: failure(401)) as (url, _),
        pytest.raises(ValueError, match=r"SKML_WEAKLABEL_JUDGE_KEY\. OPENAI_API_KEY is sent only"),
    ):
        consult(url).ask([0], [0])


@pytest.mark.parametrize(
    "form", ["http://me:{key}@{host}", "http://{host}?key={key}", "http://{host}/{key}", "{key}"]
)
def test_a_url_with_a_secret_is_refused_and_not_repeated(monkeypatch, form):
    monkeypatch.setenv("SKML_WEAKLABEL_JUDGE_KEY", KEY)
    with serving() as (url, _), pytest.raises(ValueError, match="no password, key") as caught:
        consult(form.format(key=KEY, host=url.removeprefix("http://")))
    assert KEY not in str(caught.value)


def test_settings_that_cannot_work_are_refused(monkeypatch):
    with serving() as (url, requests):
        for arguments, words in [
            ({"judge": url, "model": None}, "needs judge_model"),
            ({"judge": url.removeprefix("http://")}, "must be the URL"),
            ({"judge": 3}, "judge must be"),
            ({"judge": url, "tags": None}, "tags that have names"),
            ({"judge": url, "tags": ["0", "1"]}, "tags that have names"),
            ({"judge": url, "X": np.eye(4)}, "rows that it can read"),
            ({"judge": url, "X": None}, "rows that it can read"),
        ]:
            with pytest.raises(ValueError, match=words):
                consult(**arguments)
        monkeypatch.setitem(sys.modules, "openai", None)
        with pytest.raises(ImportError, match='pip install "openai"'):
            consult(url)
    assert requests == []
