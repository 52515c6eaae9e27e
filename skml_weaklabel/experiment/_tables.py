"""What each table of a comparison holds."""

from collections import Counter
from typing import Any

import pandas as pd

from .._core.parameters import integer
from . import _significance as significance
from . import _statistics as statistics
from ._control import MARKS, ControlTests
from ._methods import entry_name
from ._printed import PrintedTable
from ._scores import MeanScores

DIGITS = integer(0)


def score_table(
    scores: MeanScores,
    digits: int = 3,
    with_ranks: bool = True,
    with_marks: bool = False,
    control: str | None = None,
) -> PrintedTable:
    """Lay out the scores. Their marks compare with the control if there is one, else the best."""
    DIGITS.check("digits", digits)
    tests = None if control is None else ControlTests(scores, control)
    with_daggers = with_marks and tests is None
    names = scores.mean.index.to_frame(index=False).astype(str)
    if names["dataset"].is_unique:
        names = names[["dataset"]]
    n_names, entries = names.shape[1], scores.mean.columns
    signed = scores.signed.round(12)
    rows, best = [], set()
    for row, own_names in enumerate(names.to_numpy().tolist()):
        rows.append(own_names + [score_cell(scores, row, entry, digits) for entry in entries])
        worse = significance.worse_in_row(scores, row) if with_daggers else []
        marks = _control_marks(tests, row) if tests else dict.fromkeys(worse, significance.MARK)
        for entry, mark in marks.items():
            rows[-1][n_names + entries.get_loc(entry)] += f" {mark}"
        winners = signed.columns[signed.iloc[row] == signed.iloc[row].max()]
        best |= {(row, n_names + entries.get_loc(entry)) for entry in winners}

    caption, footers, note = score_caption(scores), {}, ""
    if with_ranks and scores.has_contest:
        footers = _rank_footers(scores, digits, with_daggers)
        if "rate" in names:
            caption += "; ranks and wins average each set's rates"
        if scores.unranked:
            caption += f"; not ranked, for lack of a result: {', '.join(scores.unranked)}"
    header = [*names, *scores.headings()]
    if tests:
        # Two rows of wins, in two senses, would be mistaken for each other.
        footers.pop("wins", None)
        footers |= _control_footers(tests)
        header[n_names + entries.get_loc(tests.control)] += " (control)"
        note = tests.explanation()
        if "rate" in names:
            note += " Each rate counts as a win, tie or loss of its own."
    elif with_daggers and signed.shape[1] > 1:
        note = significance.explanation(scores)
    for label, values in footers.items():
        rows.append([label, *[""] * (n_names - 1), *(values.get(entry, "") for entry in entries)])
    apart = len(header) - len(scores.oracles) if scores.oracles else None
    return PrintedTable(caption, header, rows, best, apart, n_names, len(footers), note, True)


def score_caption(scores: MeanScores) -> str:
    direction = "lower" if scores.lower_is_better else "higher"
    return f"{scores.title}, {direction} is better; mean ± deviation over {scores.protocol}"


def score_cell(scores: MeanScores, row: int, entry: str, digits: int) -> str:
    mean, deviation = scores.mean[entry].iloc[row], scores.deviation[entry].iloc[row]
    if pd.isna(mean):
        return "failed" if scores.has_failed[entry].iloc[row] else "-"
    return f"{mean:.{digits}f}" + ("" if pd.isna(deviation) else f" ± {deviation:.{digits}f}")


def _rank_footers(scores: MeanScores, digits: int, with_daggers: bool) -> dict[str, Any]:
    means = scores.mean.dropna(how="all").mean(skipna=False).dropna()
    written = {entry: f"{mean:.{digits}f}" for entry, mean in means.items()}
    for entry in significance.worse_overall(scores) if with_daggers else []:
        if entry in written:
            written[entry] += f" {significance.MARK}"
    return {
        "mean": written,
        "average rank": statistics.average_ranks(scores.merits).map("{:.2f}".format),
        "wins": statistics.wins(scores.merits).map(str),
    }


def _control_marks(tests: ControlTests, row: int) -> dict[str, str]:
    if tests.why_untested:
        return {}
    outcomes = tests.by_dataset.set_index("rival")["outcome"]
    count, means = len(tests.rivals), tests.scores.mean.iloc[row]
    in_row = outcomes.iloc[row * count : (row + 1) * count]
    return {rival: MARKS[outcome] for rival, outcome in in_row.items() if pd.notna(means[rival])}


def _control_footers(tests: ControlTests) -> dict[str, Any]:
    counts = {}
    for row in tests.overall.itertuples():
        tested = f"{row.wins}/{row.ties}/{row.losses}"
        rest = f" ({row.untested} untested)" if row.untested else ""
        counts[row.Index] = "not tested" if pd.isna(row.wins) else tested + rest
    if tests.why_no_verdicts:
        return {"win/tie/loss": counts}
    pvalues = tests.overall["holm_pvalue"].dropna()
    written = pvalues.map(lambda pvalue: f"{pvalue:.3f}" if pvalue >= 0.001 else "<0.001")
    return {"Holm's p": written, "win/tie/loss": counts}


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
