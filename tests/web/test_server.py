"""Starting and stopping the server. Only loopback is ever bound."""

import signal
import socket
import sys
import warnings
from unittest import mock
from urllib.parse import urlsplit

import httpx
import pytest
import uvicorn

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel.cli import main
from skml_weaklabel.web._server import listening, run

from .clients import ask, running_server


def error_of(capsys, model, *flags):
    assert main(["serve", str(model), "--port", "0", *flags]) == 1
    printed, errors = capsys.readouterr()
    [line] = errors.splitlines()
    assert not printed and line.startswith("skml-weaklabel: error: ")
    return line


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        # This name is refused before any look-up.
        (["--host", "a..b"], "no host 'a..b'. Give --host"),
        (["--port", "65536"], "--port must be"),
        (["--precision", "0.99"], "does not support a precision"),
        (["--max-rows", "0"], "--max-rows must be"),
    ],
)
def test_a_bad_flag_is_one_line(text_model, capsys, flags, words):
    assert words in error_of(capsys, text_model, *flags)


def test_a_port_in_use_is_one_line(text_model, capsys):
    with listening("127.0.0.1", 0) as other:
        port = other.getsockname()[1]
        assert f"listen on port {port}" in error_of(capsys, text_model, "--port", str(port))


def test_a_damaged_model_is_one_line(text_model, tmp_path, capsys):
    (tmp_path / "cut.skml").write_bytes(text_model.read_bytes()[:500])
    assert "is damaged" in error_of(capsys, tmp_path / "cut.skml")


@pytest.mark.parametrize("module", ["uvicorn", "fastapi_offline"])
def test_a_missing_extra_gives_the_pip_command(text_model, capsys, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    command = 'pip install "fastapi" "fastapi-offline" "filelock" "uvicorn"'
    assert command in error_of(capsys, text_model)


def as_if_served(app, address, allowed=()):
    """Return the app that uvicorn would get for a socket with this address."""
    listener = mock.Mock(getsockname=lambda: (address, 8000))
    with mock.patch.object(uvicorn.Server, "run", autospec=True) as started:
        run(app, listener, host=address, allowed_hosts=allowed, on_ready=print)
    return started.call_args.args[0].config.app


@pytest.mark.parametrize(
    ("header", "allowed", "status"),
    [
        ("127.0.0.1:8000", [], 200),
        ("LocalHost", [], 200),
        ("[::1]:8000", [], 200),
        ("tags.example", [], 400),
        ("127.0.0.1.example", [], 400),
        ("[", [], 400),
        ("tags.example:443", ["Tags.example"], 200),
        ("other.example", ["tags.example"], 400),
        ("other.example", ["*"], 200),
    ],
)
def test_loopback_answers_only_for_its_own_names(text_app, header, allowed, status):
    with warnings.catch_warnings(action="error", category=WeakLabelWarning):
        app = as_if_served(text_app, "127.0.0.1", allowed)
    response = ask(app, "GET", "/health", headers={"host": header})
    assert response.status_code == status
    assert ("--allow-host" in response.text) == (status == 400)


def test_another_address_warns_and_answers_for_any_name(text_app):
    with pytest.warns(WeakLabelWarning, match="no authentication"):
        app = as_if_served(text_app, "0.0.0.0")
    assert ask(app, "GET", "/health", headers={"host": "tags.example"}).status_code == 200


def half_a_request(url):
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    connection.sendall(b'POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"a')
    return connection


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals.")
@pytest.mark.parametrize(
    ("stop", "word"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated")]
)
def test_it_outlasts_bad_requests_logs_nothing_and_ends_cleanly(text_model, stop, word):
    with running_server(text_model) as (server, url), httpx.Client(trust_env=False) as client:
        assert urlsplit(url).hostname == "127.0.0.1"
        half_a_request(url).close()
        for body in (b" " * 2**22, iter([b" " * 2**16] * 64)):
            assert client.post(f"{url}/predict", content=body).status_code == 413
        assert client.post(f"{url}/predict", content=b"{").status_code == 400
        with half_a_request(url) as stalled, half_a_request(url) as slow:
            response = client.post(f"{url}/predict", json="The bedroom tap leaks")
            assert response.json() == {"predicted": ["plumbing"]}
            server.send_signal(stop)
            slow.sendall(b' drain"')
            assert slow.recv(100).startswith(b"HTTP/1.1 200")
            assert stalled.recv(100).startswith(b"HTTP/1.1 503")
        assert server.wait(60) == 128 + stop
        assert len(server.stdout.readlines()) == 1
        *before, last = server.stderr.read().splitlines()
    assert last == f"skml-weaklabel: stopped: {word}"
    assert [line for line in before if "graceful shutdown" not in line] == []
