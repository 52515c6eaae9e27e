"""From Enter to the next row on the screen, in Chromium, while the model updates behind it.

    python -m tests.benchmarks.review_speed [--answers 100]

A third of goemotions' tags are hidden, and its own tags play the person, who answers as fast as
the page allows. The time includes writing the answer to disk, and the browser shares the machine.
"""

import argparse
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

from ..browser import running_chromium
from ..real_data import data_file
from ..web.clients import running_review
from .measuring import REPORT_SEED, show

N_EARLIER = 2000
# A frame's callback comes before its paint, and a timer set there comes after.
TIME_THE_NEXT_ROW = """() => {
  window.timing = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const wasUpdating = state.isUpdating;
    const observer = new MutationObserver(() => {
      observer.disconnect();
      const report = () => resolve([performance.now() - timeStamp, wasUpdating]);
      requestAnimationFrame(() => setTimeout(report));
    });
    for (const id of ["rows", "pause-offers"]) observer.observe(byId(id), { childList: true });
  }, { once: true, capture: true }));
}"""
TICK_THE_TRUTH = """(right) => flow.sheet.questions.forEach((question, at) => {
  flow.sheet.ticks[at] = new Set(right[at]);
})"""


def weak_table(folder):
    table = pd.read_csv(data_file("text/goemotions", ".csv"), keep_default_na=False)
    truth, rng = table["tags"].str.split("|").tolist(), np.random.default_rng(REPORT_SEED)
    table["tags"] = ["|".join(tag for tag in tags if rng.random() > 1 / 3) for tags in truth]
    table.to_csv(folder / "goemotions.csv", index=False)
    return folder / "goemotions.csv", truth


def timed_answers(page, truth, n_answers, new_tag=None):
    times = []
    while len(times) < n_answers:
        page.wait_for_function("() => byId('confirm').ariaDisabled === 'false'")
        if page.is_visible("#pause"):
            page.click("text=Check more random rows")
            page.wait_for_selector("#asking:visible")
            continue
        rows = page.evaluate("flow.sheet.questions.map(({ row }) => row)")
        made = [new_tag] if new_tag and not times else []
        page.evaluate(TICK_THE_TRUTH, [truth[row] + made for row in rows])
        page.evaluate("flow.hasSeenAll = true")
        page.evaluate(TIME_THE_NEXT_ROW)
        page.keyboard.press("Enter")
        times.append(page.evaluate("timing"))
    milliseconds, was_updating = np.array(times).T
    start = time.perf_counter()
    page.wait_for_selector("#meter[aria-busy=false]", timeout=600_000)
    return {
        "median ms": np.median(milliseconds),
        "95% ms": np.quantile(milliseconds, 0.95),
        "worst ms": milliseconds.max(),
        "model was updating": was_updating.mean(),
        "s until up to date": time.perf_counter() - start,
    }


def answer_many(address, truth):
    """Grow the file of answers, as a few days of work would."""
    with httpx.Client(trust_env=False, timeout=60) as client:

        def post(route, **body):
            url = address.replace("/?", f"/{route}?")
            return client.post(url, json={"tab": "many", **body}).raise_for_status().json()

        for _ in range(N_EARLIER):
            (question,) = post("next", aim="sample")["questions"]
            post("answer", answers=[question | {"answer": truth[question["row"]]}])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100)
    n_answers, found = parser.parse_args().answers, {}
    with tempfile.TemporaryDirectory() as folder, running_chromium() as chromium:
        file, truth = weak_table(Path(folder))
        start = time.perf_counter()
        with running_review(file) as (_, address):
            print(f"The address came after {time.perf_counter() - start:.0f} s", flush=True)
            page = chromium.new_page(viewport={"width": 1280, "height": 800})
            page.goto(address)
            found["sample"] = timed_answers(page, truth, n_answers)
            page.click("[data-aim=mistakes]")
            page.wait_for_selector("[data-aim=mistakes][aria-pressed=true]")
            found["mistakes"] = timed_answers(page, truth, n_answers)
            page.click("[data-aim=tag]")
            page.keyboard.press("Enter")
            page.wait_for_selector("#asking.list")
            found["one tag, 8 rows"] = timed_answers(page, truth, n_answers)
            page.click("[data-aim=mistakes]")
            page.wait_for_selector("#asking.whole-row")
            found["a new tag, and its fit"] = timed_answers(page, truth, n_answers, "brand new")
            answer_many(address, truth)
            found[f"{N_EARLIER} rows later"] = timed_answers(page, truth, n_answers)
    show(f"The next row; {n_answers} answers each", pd.DataFrame(found).T)


if __name__ == "__main__":
    main()
