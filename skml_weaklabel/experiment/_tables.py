"""The tables of a comparison: what each holds, and how it is written in each format."""

import html
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .._core.messages import printable
from .._io.rendering import render_template, text_table
from . import _significance as significance
from . import _statistics as statistics
from ._methods import entry_name
from ._scores import MeanScores

#: About so many columns of scores fit on a laptop's screen.
_MOST_COLUMNS = 9


@dataclass(frozen=True)
class PrintedTable:
    """Cells as plain text, which each format escapes in its own way."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    #: The (row, column) cells to mark as best.
    best: set[tuple[int, int]] = field(default_factory=set)
    #: The first of the columns that stand apart at the right, if any do.
    apart: int | None = None
    #: How many columns at the left hold names.
    n_names: int = 1

    def render(self, format: str) -> str:
        return FORMATS[format](self)

    def turned_if_wide(self) -> "PrintedTable":
        """Swap the rows and columns of a table of scores that is too wide to read."""
        if len(self.header) <= max(_MOST_COLUMNS, len(self.rows) + 1):
            return self
        names = [" ".join(filter(None, row[: self.n_names])) for row in self.rows]
        columns = list(zip(self.header, *self.rows, strict=True))[self.n_names :]
        best = {(column - self.n_names, row + 1) for row, column in self.best}
        return PrintedTable(self.caption, ["method", *names], list(map(list, columns)), best)


def score_table(
    scores: MeanScores, digits: int = 3, with_ranks: bool = True, with_marks: bool = False
) -> PrintedTable:
    names = scores.mean.index.to_frame(index=False).astype(str)
    if names["dataset"].is_unique:
        names = names[["dataset"]]
    n_names, entries = names.shape[1], scores.mean.columns
    signed = scores.signed.round(12)
    rows, best = [], set()
    for row, own_names in enumerate(names.to_numpy().tolist()):
        rows.append(own_names + [_score_cell(scores, row, entry, digits) for entry in entries])
        for entry in significance.worse_in_row(scores, row) if with_marks else []:
            rows[-1][n_names + entries.get_loc(entry)] += f" {significance.MARK}"
        winners = signed.columns[signed.iloc[row] == signed.iloc[row].max()]
        best |= {(row, n_names + entries.get_loc(entry)) for entry in winners}

    direction = "lower" if scores.lower_is_better else "higher"
    caption = f"{scores.title}, {direction} is better; mean ± deviation over {scores.protocol}"
    if with_ranks and scores.has_contest:
        means = scores.mean.dropna(how="all").mean(skipna=False).dropna()
        footers = {
            "mean": means.map(f"{{:.{digits}f}}".format),
            "average rank": statistics.average_ranks(scores.merits).map("{:.2f}".format),
            "wins": statistics.wins(scores.merits).map(str),
        }
        for entry in significance.worse_overall(scores) if with_marks else []:
            if entry in means:
                footers["mean"][entry] += f" {significance.MARK}"
        padding = [""] * (n_names - 1)
        for label, values in footers.items():
            rows.append([label, *padding, *(values.get(entry, "") for entry in entries)])
        if "rate" in names:
            caption += "; ranks and wins average each set's rates"
        if scores.unranked:
            caption += f"; not ranked, for lack of a result: {', '.join(scores.unranked)}"
    if with_marks and signed.shape[1] > 1:
        caption += f". {significance.explanation(scores)}"
    header = [*names, *scores.headings()]
    apart = len(header) - len(scores.oracles) if scores.oracles else None
    return PrintedTable(caption, header, rows, best, apart, n_names)


def _score_cell(scores: MeanScores, row: int, entry: str, digits: int) -> str:
    mean, deviation = scores.mean[entry].iloc[row], scores.deviation[entry].iloc[row]
    if pd.isna(mean):
        return "failed" if scores.has_failed[entry].iloc[row] else "-"
    return f"{mean:.{digits}f}" + ("" if pd.isna(deviation) else f" ± {deviation:.{digits}f}")


def dataset_table(settings: dict[str, Any]) -> PrintedTable:
    formats = {"rows": "{:,}", "features": "{:,}", "labels": "{:,}", "cardinality": "{:.3f}"}
    caption = "Data sets; their labels are taken as complete before any are hidden"
    if settings.get("truth"):
        formats |= {"true_labels": "{:,}", "tags_missing": "{:.1%}", "tags_wrong": "{:.1%}"}
        caption = "Data sets; their tags are used as recorded, and scored against a fuller truth"
    elif settings["scheme"] == "cap":
        formats |= {"cap": "{}", "hidden_by_cap": "{:.1%}"}
    elif settings["scheme"] == "none":
        formats |= {"unknown_cells": "{:,}", "label_encoding": "{}"}
        caption = "Data sets"
    rows = []
    for name, record in settings["datasets"].items():
        truth = record.get("truth") or {}
        facts = record | {
            "true_labels": truth.get("labels"),
            "tags_missing": truth.get("missing"),
            "tags_wrong": truth.get("wrong"),
        }
        cells = ["-" if facts.get(k) is None else formats[k].format(facts[k]) for k in formats]
        rows.append([name, *cells])
    return PrintedTable(caption, ["dataset", *(key.replace("_", " ") for key in formats)], rows)


def wilcoxon_table(scores: MeanScores) -> PrintedTable:
    tests = statistics.pairwise_wilcoxon(scores.merits).sort_values("pvalue", kind="stable")
    rows = [
        [first, second, f"{wins} : {losses}", f"{pvalue:.3f}", f"{corrected:.3f}"]
        for first, second, wins, losses, pvalue, corrected in tests.itertuples(index=False)
    ]
    significant = {(row, 4) for row, p in enumerate(tests["holm_pvalue"]) if p < statistics.LEVEL}
    caption = f"Wilcoxon's signed-rank tests of {scores.title}; {scores.protocol}"
    header = ["first", "second", "wins : losses", "p", "Holm's p"]
    return PrintedTable(caption, header, rows, significant, n_names=2)


def chosen_table(chosen: pd.DataFrame) -> PrintedTable:
    """Count the values that the searches chose, the commonest first."""
    has_rates = bool((chosen.groupby("dataset")["rate"].nunique() > 1).any())
    keys = ["dataset", *["rate"] * has_rates, "method", "classifier", "parameter"]
    entries: dict[tuple[str, ...], list[str]] = {}
    for (*place, method, base, parameter), values in chosen.groupby(keys, sort=False)["value"]:
        counts = Counter(map(str, values)).most_common()
        listed = ", ".join(f"{value} ({count})" for value, count in counts)
        row = (*map(str, place), entry_name(method, base))
        entries.setdefault(row, []).append(f"{parameter}: {listed}")
    header = [*keys[:-3], "method", "chosen values"]
    rows = [[*row, "; ".join(parts)] for row, parts in entries.items()]
    caption = "Values chosen by tuning; in brackets, on how many splits"
    return PrintedTable(caption, header, rows, n_names=len(header))


def problem_table(problems: pd.DataFrame, caption: str) -> PrintedTable:
    """Count ``failures`` or ``warnings`` by their text."""
    columns = ["dataset", "method", "classifier", problems.columns[-1]]
    counts = problems.groupby(columns, sort=False).size()
    rows = [[*(" ".join(part.splitlines()) for part in key), str(n)] for key, n in counts.items()]
    return PrintedTable(caption, [*columns, "splits"], rows, n_names=4)


def friedman_line(scores: MeanScores) -> str:
    merits = scores.merits
    statistic, pvalue = statistics.friedman(merits)
    if pd.isna(pvalue):
        return "Friedman's test is left out, since it needs two data sets and three methods."
    return f"Friedman's test on {len(merits)} sets: chi-square {statistic:.1f}, p = {pvalue:.2g}."


def _text(table: PrintedTable) -> str:
    header, *rows = _cells(table, printable, "*{}")
    if table.apart is not None:
        for row in (header, *rows):
            row.insert(table.apart, "|")
    return f"{printable(table.caption)}\n{text_table(header, rows, table.n_names)}"


def _markdown(table: PrintedTable) -> str:
    header, *rows = _cells(table, _markdown_text, "**{}**")
    return f"{_markdown_text(table.caption)}\n\n{text_table(header, rows, table.n_names, 'pipe')}"


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return html.escape(escaped, quote=False)


def _latex(table: PrintedTable) -> str:
    header, *rows = _cells(table, _latex_text, r"\textbf{{{}}}")
    # tabulate draws no vertical rule, so we write the line that declares the columns.
    _, *body = text_table(header, rows, table.n_names, "latex_raw").splitlines()
    columns = ["l"] * table.n_names + ["r"] * (len(header) - table.n_names)
    if table.apart is not None:
        columns.insert(table.apart, "|")
    start = [r"\begin{table}", r"\centering", rf"\caption{{{_latex_text(table.caption)}}}"]
    return "\n".join([*start, rf"\begin{{tabular}}{{{''.join(columns)}}}", *body, r"\end{table}"])


_LATEX_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {special: f"{{{special}}}" for special in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        significance.MARK: r"$\dagger$",
    }
)


def _latex_text(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)


def _html(table: PrintedTable) -> str:
    return render_template(__package__, "table.html", table=table)


def _cells(table: PrintedTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    rows = [list(map(escape, row)) for row in (table.header, *table.rows)]
    for row, column in table.best:
        rows[row + 1][column] = bold.format(rows[row + 1][column])
    return rows


FORMATS = {"text": _text, "markdown": _markdown, "latex": _latex, "html": _html}
