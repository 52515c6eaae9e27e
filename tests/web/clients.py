"""Clients of an app in this process, and of the command in another."""

import asyncio
import csv
import json
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")


def ask(app, method, path, **request):
    async def send():
        async with client_of(app) as client:
            return await client.request(method, path, **request)

    return asyncio.run(send())


def post(app, body, query=""):
    return ask(app, "POST", "/predict" + query, json=body)


def running_server(model, *flags):
    """Yield the process of ``serve`` on a free port of loopback, and its URL."""
    return _running(["serve", str(model), "--port", "0", *flags])


def running_review(file, *flags):
    """The same for ``review``, which is started in the file's folder."""
    return _running(["review", file.name, "--port", "0", "--no-browser", *flags], file.parent)


def saved_tags(file):
    """Return each checked row's tags, as the answers beside a data file have them."""
    with file.with_name("answers.csv").open(encoding="utf-8-sig", newline="") as lines:
        return {line["id"]: set(json.loads(line["tags"])) for line in csv.DictReader(lines)}


@contextmanager
def _running(arguments, folder=None):
    command = [sys.executable, "-m", "skml_weaklabel", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as it:
        try:
            address = next(
                filter(None, (re.search(r"http://\S+", line) for line in it.stdout)), None
            )
            assert address, it.stderr.read()
            yield it, address[0]
        finally:
            it.kill()
