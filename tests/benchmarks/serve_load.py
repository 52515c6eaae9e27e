"""Eight clients on loopback: errors, agreement with ``predict``, memory and latency.

    python -m tests.benchmarks.serve_load [--seconds 60] [--model FILE --rows CSV]

Its exit status is 1 if a request failed or an answer differed. The clients share the machine with
the server, so the latencies include their own work.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil

from skml_weaklabel.workflows import example, train

from ..web.clients import running_server
from .measuring import show

N_CLIENTS, TOP_K, N_INTERVALS = 8, 2, 12
BATCH_SIZES = (1, 1, 1, 10, 100)


def example_files(folder):
    """Return a model, and a file of rows that each join two of its training texts."""
    tickets, _ = example(folder)
    train(tickets, folder / "tagger.skml")
    texts, rng = pd.read_csv(tickets).text.tolist(), random.Random(0)
    rows = [" ".join(rng.sample(texts, 2)) for _ in range(5000)]
    pd.DataFrame({"text": rows}).to_csv(folder / "rows.csv", index=False)
    return folder / "tagger.skml", folder / "rows.csv"


def rows_and_answers(model, file, folder):
    """Return each row, with what the predict command adds to it."""
    command = ["predict", model, file, "--top-k", str(TOP_K), "-o", folder / "tagged.csv"]
    subprocess.run([sys.executable, "-m", "skml_weaklabel", *command], check=True)
    rows = pd.read_csv(file, dtype=str, keep_default_na=False)
    added = pd.read_csv(folder / "tagged.csv", keep_default_na=False).drop(columns=list(rows))
    return list(zip(rows.to_dict("records"), added.to_dict("records"), strict=True))


def as_written(result):
    result.pop("ignored", None)
    return result | {"predicted": "|".join(result["predicted"])}


def tagging_client(url, cases, end, seed):
    rng, counts, seconds = random.Random(seed), Counter(), defaultdict(list)
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        while time.monotonic() < end:
            size = rng.choice(BATCH_SIZES)
            rows, expected = zip(*rng.choices(cases, k=size), strict=True)
            body = rows[0] if size == 1 else rows
            counts["requests"] += 1
            start = time.perf_counter()
            try:
                response = client.post(f"/predict?top_k={TOP_K}", json=body).raise_for_status()
            except httpx.HTTPError:
                counts["errors"] += 1
                continue
            seconds[f"batch of {size}"].append(time.perf_counter() - start)
            results = [response.json()] if size == 1 else response.json()
            counts["rows"] += size
            pairs = zip(map(as_written, results), expected, strict=True)
            counts["rows that differ"] += sum(served != written for served, written in pairs)
    return counts, seconds


def health_client(url, end):
    seconds = []
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        while time.monotonic() < end:
            seconds.append(client.get("/health").raise_for_status().elapsed.total_seconds())
            time.sleep(0.1)
    return Counter(), {"health": seconds}


def under_load(model, cases, duration):
    """Return what each client found, and the server's resident memory over time."""
    with running_server(model) as (server, url), ThreadPoolExecutor(N_CLIENTS + 1) as pool:
        process, start, memory = psutil.Process(server.pid), time.monotonic(), []
        end = start + duration
        clients = [pool.submit(tagging_client, url, cases, end, n) for n in range(N_CLIENTS)]
        clients.append(pool.submit(health_client, url, end))
        for moment in np.linspace(start, end, N_INTERVALS + 1):
            time.sleep(max(0, moment - time.monotonic()))
            memory.append([moment - start, process.memory_info().rss / 1e6])
        return [client.result() for client in clients], memory


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--model", type=Path, help="one whose training file has | between tags")
    parser.add_argument("--rows", type=Path, help="a CSV file of rows for that model")
    arguments = parser.parse_args()
    if bool(arguments.model) != bool(arguments.rows):
        parser.error("--model and --rows go together")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, file = (
            (arguments.model, arguments.rows) if arguments.model else example_files(folder)
        )
        found, memory = under_load(model, rows_and_answers(model, file, folder), arguments.seconds)
    counts, seconds = Counter({"errors": 0, "rows that differ": 0}), defaultdict(list)
    for own_counts, own_seconds in found:
        counts.update(own_counts)
        for kind, values in own_seconds.items():
            seconds[kind] += values
    show(f"{N_CLIENTS} clients for {arguments.seconds:g} s", [counts])
    latencies = [
        [kind, len(values), *1000 * np.percentile(values, [50, 95, 99, 100])]
        for kind, values in sorted(seconds.items())
    ]
    show("Latency in ms", latencies, ["request", "count", "median", "95%", "99%", "most"])
    show("The server's resident memory", memory, ["second", "MB"])
    return int(bool(counts["errors"] or counts["rows that differ"]))


if __name__ == "__main__":
    sys.exit(main())
