"""A small OpenAI-compatible server on loopback around a seq2seq model, to try a real judge.

    python -m tests.benchmarks.judge_server --port 8000

It answers chat completions with one token, and with that token's ``top_logprobs``.
"""

import argparse
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google/flan-t5-base"


class FirstToken:
    def __init__(self, name):
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(name).eval()

    @torch.inference_mode()
    def likeliest(self, prompt, count):
        """Return the likeliest first tokens of the reply. T5 takes a prompt of any length."""
        start = torch.tensor([[self.model.config.decoder_start_token_id]])
        inputs = self.tokenizer(prompt, return_tensors="pt", verbose=False)
        logits = self.model(**inputs, decoder_input_ids=start).logits[0, 0]
        logprobs, tokens = logits.log_softmax(-1).topk(count)
        return [
            {"token": self.tokenizer.decode([token]), "logprob": logprob}
            for token, logprob in zip(tokens.tolist(), logprobs.tolist(), strict=True)
        ]


def completion(model, request):
    prompt = "\n\n".join(message["content"] for message in request["messages"])
    top = model.likeliest(prompt, request.get("top_logprobs") or 1)
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": top[0]["token"]},
        "logprobs": {"content": [top[0] | {"top_logprobs": top}]}
        if request.get("logprobs")
        else None,
        "finish_reason": "stop",
    }
    return {"object": "chat.completion", "model": request["model"], "choices": [choice]}


@contextmanager
def judge_server(name=MODEL, port=0):
    """Yield the URL. Saved answers belong to a URL, so give a port to reuse them in another run."""
    model = FirstToken(name)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/v1/chat/completions" and request["model"] == name:
                status, reply = 200, completion(model, request)
            else:
                status, reply = 404, {"error": {"message": f"Only {name} is served, under /v1."}}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    # One request at a time, since the model already uses the cores that it is given.
    with HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--port", type=int, default=0)
    arguments = parser.parse_args()
    with judge_server(arguments.model, arguments.port) as url:
        print(f"--judge {url} --judge-model {arguments.model}", flush=True)
        threading.Event().wait()
