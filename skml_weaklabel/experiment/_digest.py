"""The tables and sentences that both the terminal and the report show."""

import pandas as pd

from . import _statistics as statistics
from ._comparison import Comparison
from ._markup import Table
from ._methods import NO_BASE
from ._scores import Scores


def bases_shown(comparison: Comparison) -> list[str]:
    settings = comparison.settings
    is_used = any(method["needs_base"] for method in settings["methods"].values())
    return list(settings["classifiers"]) if is_used else [NO_BASE]


def dataset_table(comparison: Comparison) -> Table:
    formats = {"rows": "{:,}", "features": "{:,}", "labels": "{:,}", "cardinality": "{:.3f}"}
    is_capped = comparison.settings["scheme"] == "cap"
    formats |= {"cap": "{}", "hidden_by_cap": "{:.1%}"} if is_capped else {}
    caption = "Data sets; their labels are taken as complete before any are hidden"
    if comparison.settings["scheme"] == "none":
        formats |= {"unknown_cells": "{:,}", "label_encoding": "{}"}
        caption = "Data sets"
    rows = [
        [name, *(form.format(record[key]) for key, form in formats.items())]
        for name, record in comparison.settings["datasets"].items()
    ]
    return Table(caption, ["dataset", *(key.replace("_", " ") for key in formats)], rows)


def friedman_line(scores: Scores) -> str:
    merits = scores.merits()
    statistic, pvalue = statistics.friedman(merits)
    if pd.isna(pvalue):
        return "Friedman's test needs two data sets and three methods."
    return f"Friedman's test on {len(merits)} sets: chi-square {statistic:.1f}, p = {pvalue:.2g}."


def wilcoxon_table(scores: Scores) -> Table:
    tests = statistics.pairwise_wilcoxon(scores.merits()).sort_values("pvalue", kind="stable")
    rows = [
        [first, second, f"{wins} : {losses}", f"{pvalue:.3f}", f"{corrected:.3f}"]
        for first, second, wins, losses, pvalue, corrected in tests.itertuples(index=False)
    ]
    significant = {(row, 4) for row, p in enumerate(tests["holm_pvalue"]) if p < statistics.LEVEL}
    caption = f"Wilcoxon's signed-rank tests of {scores.title}; {scores.protocol}"
    header = ["first", "second", "wins : losses", "p", "Holm's p"]
    return Table(caption, header, rows, significant, n_names=2)


def problem_table(problems: pd.DataFrame, caption: str) -> Table:
    """Count ``failures`` or ``warnings`` by their text."""
    columns = ["dataset", "method", "classifier", problems.columns[-1]]
    counts = problems.groupby(columns, sort=False).size()
    rows = [[*(" ".join(part.splitlines()) for part in key), str(n)] for key, n in counts.items()]
    return Table(caption, [*columns, "splits"], rows, n_names=4)
