"""The CSV files and the one-page report of a comparison."""

import base64
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .._core.notices import warn
from .._core.output import csv_text, write_text
from . import _figures as figures
from ._comparison import Comparison
from ._digest import bases_shown, dataset_table, friedman_line, problem_table, wilcoxon_table
from ._markup import Table, html_text
from ._scores import Scores
from ._settings import protocol_line

_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Comparison of weak-label methods</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 84rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
img { max-width: 100%; margin: .5rem 1rem .5rem 0; vertical-align: top }
summary { cursor: pointer }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #e2e2e2; text-align: right }
td.number, td.apart { white-space: nowrap }
strong { background: #fff3c4 }
.name { text-align: left }
.apart { border-left: 2px solid #888 }
.apart, .apart ~ * { color: #555; background: #f5f5f5 }
.caption { color: #555; margin-bottom: .3rem }
.scroll { overflow-x: auto }
</style></head><body>
<h1>Comparison of weak-label methods</h1>"""
_NO_FIGURES = 'The figures need matplotlib: pip install ".[plot]", then run the comparison again.'


def write_outputs(comparison: Comparison, folder: Path) -> None:
    for name in ("results", "recovery", "times", "failures"):
        write_text(folder / f"{name}.csv", csv_text(getattr(comparison, name)))
    if not find_spec("matplotlib"):
        warn(f"report.html has tables only. {_NO_FIGURES}")
    write_text(folder / "report.html", "\n".join([_HEAD, *_body(comparison), "</body></html>\n"]))


def _body(comparison: Comparison) -> Iterator[str]:
    settings = comparison.settings
    yield _paragraph(
        f"{protocol_line(settings)}. Oracles use the true training labels, so they stand apart and "
        "take no part in ranks, wins or tests; nor does a method that failed on any split."
    )
    if not find_spec("matplotlib"):
        yield _paragraph(_NO_FIGURES)
    if len(comparison.failures):
        yield "<h2>Failures</h2>"
        yield problem_table(comparison.failures, "These fits raised an error").render("html")
    yield dataset_table(comparison).render("html")
    for classifier in bases_shown(comparison):
        for measure in settings["measures"]:
            yield from _measure_section(comparison._scores(measure, classifier))
    if len(comparison.recovery):
        yield from _recovery_section(comparison)
    yield "<h2>Fit times</h2>"
    for classifier in bases_shown(comparison):
        yield (
            comparison._scores("fit_seconds", classifier).table(2, with_ranks=False).render("html")
        )
    yield "<h2>Settings</h2>"
    yield _paragraph(", ".join(f"{name} {number}" for name, number in settings["versions"].items()))
    estimators = [[name, method["estimator"]] for name, method in settings["methods"].items()]
    estimators += map(list, settings["classifiers"].items())
    yield _folded("Estimators", Table("As given", ["name", "estimator"], estimators, n_names=2))
    if len(comparison.warnings):
        yield _folded("Warnings", problem_table(comparison.warnings, "These fits warned"))


def _measure_section(scores: Scores) -> Iterator[str]:
    yield f"<h2>{html_text(scores.title)}</h2>"
    yield scores.table().render("html")
    has_contest = min(scores.merits().shape) > 1
    yield _paragraph(
        friedman_line(scores)
        + (" Bars join methods that Nemenyi's test cannot tell apart at 5%." if has_contest else "")
    )
    if has_contest:
        yield _image(figures.critical_difference, scores, "Critical-difference diagram")
    yield _image(figures.against_rate, scores, "Score against missing rate")
    if has_contest:
        yield _folded("Pairwise tests", wilcoxon_table(scores))


def _recovery_section(comparison: Comparison) -> Iterator[str]:
    yield "<h2>Recovery quality</h2>"
    yield _paragraph(
        "The completed training labels against the truth. Accuracy and micro-F1 count all cells; "
        "the other measures count the unknown ones. Accuracy is flattered by easy negatives."
    )
    yield _image(figures.by_data_set, comparison._scores("recovery_micro_f1"), "Recovery quality")
    for measure in comparison.recovery["measure"].unique():
        yield comparison.table(measure, format="html")


def _image(draw: Callable[[Any, Scores], None], scores: Scores, description: str) -> str:
    if not find_spec("matplotlib") or scores.mean.empty:
        return ""
    data = base64.b64encode(figures.svg(draw, scores)).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{data}">'


def _folded(summary: str, table: Table) -> str:
    return f"<details><summary>{summary}</summary>\n{table.render('html')}</details>"


def _paragraph(text: str) -> str:
    return f"<p>{html_text(text)}</p>"
