"""A mock OpenAI-compatible server on loopback, and a short way to consult a judge."""

import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np

from skml_weaklabel._labels.space import LabelSpace
from skml_weaklabel.judge import Consultation

TEXTS = ["the printer is jammed", "my invoice is wrong", "invoice for a printer", "hello there"]
TAGS = ["printer", "invoice"]
ROWS, LABELS = np.repeat(np.arange(4), 2), np.tile(np.arange(2), 4)
TRUTH = [1, 0, 0, 1, 1, 1, 0, 0]


def consult(judge, file=None, X=TEXTS, roles=None, tags=TAGS, descriptions=None, model="tiny"):
    names, descriptions = (
        None if each is None else np.array(each, dtype=object) for each in (tags, descriptions)
    )
    space = LabelSpace(2 if tags is None else len(tags), names, descriptions=descriptions)
    roles = roles or ({"text": "text"} if isinstance(X, list) and isinstance(X[0], str) else None)
    return Consultation(judge, model, file, X, roles, space)


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(content, shares=None, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    if shares:
        top = [{"token": token, "logprob": math.log(share)} for token, share in shares.items()]
        choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    return 200, {"choices": [choice]}


def failure(status, message="It failed.", **headers):
    return status, {"error": {"message": message}}, {"retry-after-ms": "1", **headers}


def by_keyword(request):
    """Say yes if the tag, which the question quotes, is in the text."""
    text, _, question = request.prompt.rpartition("\n\n")
    return completion("Yes." if question.split('"')[1] in text else "No.")


@contextmanager
def serving(respond=by_keyword):
    """Yield the URL, and the list of the requests that have come."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            headers = {name.lower(): value for name, value in self.headers.items()}
            requests.append(request := Request(self.path, headers, body))
            if (response := respond(request)) is None:
                return
            status, reply, *more = response
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **dict(*more)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
