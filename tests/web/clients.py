"""Clients of an app in this process, and of the command in another."""

import asyncio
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


@contextmanager
def running_server(model, *flags):
    """Yield the process of ``serve`` on a free port of loopback, and its URL."""
    command = [sys.executable, "-m", "skml_weaklabel", "serve", str(model), "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as it:
        try:
            line = it.stdout.readline()
            assert line, it.stderr.read()
            yield it, re.search(r"http://\S+", line)[0]
        finally:
            it.kill()
