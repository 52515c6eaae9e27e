"""The CSV files and the one-page report of a comparison."""

import base64
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.notices import warn
from .._io.rendering import render_template
from .._io.writing import csv_text, write_text
from . import _figures as figures
from ._comparison import Comparison
from ._names import MEANINGS, measure_name
from ._printed import PrintedTable
from ._scores import MeanScores
from ._settings import bases_shown, protocol_line
from ._tables import (
    chosen_table,
    dataset_table,
    friedman_line,
    problem_table,
    score_table,
    wilcoxon_table,
)
from ._words import summary

_NO_FIGURES = "For figures, run pip install matplotlib, and then the comparison again."


def write_outputs(comparison: Comparison, folder: Path) -> None:
    for name in ("results", "recovery", "times", "failures"):
        write_text(folder / f"{name}.csv", csv_text(getattr(comparison, name)))
    # A chosen None is a value, and no empty cell. A list has a value for each of several searches.
    values = [v if isinstance(v, str | int | float) else str(v) for v in comparison.chosen["value"]]
    chosen = comparison.chosen.assign(value=pd.Series(values, dtype=object))
    write_text(folder / "chosen.csv", csv_text(chosen))
    if not find_spec("matplotlib"):
        warn(f"report.html has tables only. {_NO_FIGURES}")
    write_text(folder / "report.html", _page(comparison) + "\n")


def _page(comparison: Comparison) -> str:
    settings = comparison.settings
    bases = bases_shown(settings)
    scores_of = partial(MeanScores, comparison, readable=True)
    estimators = [[name, method["estimator"]] for name, method in settings["methods"].items()]
    estimators += map(list, settings["classifiers"].items())
    return render_template(
        __package__,
        "report.html",
        summary=summary(comparison),
        protocol=protocol_line(settings),
        why_no_figures=None if find_spec("matplotlib") else _NO_FIGURES,
        failures=problem_table(comparison.failures, "These fits raised an error"),
        datasets=dataset_table(settings),
        measures=[
            _measure_section(measure, scores_of(measure, base))
            for base in bases
            for measure in settings["measures"]
        ],
        recovery=_recovery_section(comparison) if len(comparison.recovery) else None,
        chosen=chosen_table(comparison.chosen),
        times=[
            _table(scores_of("fit_seconds", base), digits=2, with_ranks=False) for base in bases
        ],
        versions=settings["versions"],
        estimators=PrintedTable("As given", ["name", "estimator"], estimators, n_names=2),
        warnings=problem_table(comparison.warnings, "These fits warned"),
    )


def _measure_section(measure: str, scores: MeanScores) -> dict[str, Any]:
    has_rates = scores.mean.index.get_level_values("rate").nunique() > 1
    return {
        "title": scores.title,
        "meaning": f"{measure_name(measure)} {MEANINGS[measure]}" if measure in MEANINGS else None,
        "table": _table(scores, with_marks=True),
        "friedman": friedman_line(scores),
        "figure": _figure(figures.against_rate if has_rates else figures.by_data_set, scores),
        "has_contest": scores.has_contest,
        "rank_figure": _figure(figures.critical_difference, scores) if scores.has_contest else None,
        "pairs": wilcoxon_table(scores) if scores.has_contest else None,
    }


def _recovery_section(comparison: Comparison) -> dict[str, Any]:
    measures = comparison.recovery["measure"].unique()
    scores_of = partial(MeanScores, comparison, readable=True)
    return {
        "figure": _figure(figures.by_data_set, scores_of("recovery_micro_f1")),
        "tables": [_table(scores_of(measure), with_marks=True) for measure in measures],
    }


def _table(scores: MeanScores, **options: Any) -> PrintedTable:
    return score_table(scores, **options).turned_if_wide()


def _figure(draw: Callable[[Any, MeanScores], None], scores: MeanScores) -> str | None:
    """Return the drawing as SVG in base64, so that the page needs no other file."""
    if not find_spec("matplotlib") or scores.mean.empty:
        return None
    return base64.b64encode(figures.svg(draw, scores)).decode()
