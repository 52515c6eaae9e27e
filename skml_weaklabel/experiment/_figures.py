"""The report's figures, as SVG or on a user's axes. They need matplotlib."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.messages import printable
from .._core.notices import import_extra
from .._core.parameters import one_of
from .._core.process import ONE_AT_A_TIME
from . import _statistics as statistics
from ._scores import MeanScores

# Text stays text: no mathematics is read from a name, and the browser supplies the glyphs.
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_SIZE = (7, 3.4)
_N_COLOURS = 10
_HATCHES = ("", "//", "..")
# One more than the colours, so that no two lines have the same pair.
_MARKERS = "osD^vP<>X*h"


def svg(draw: Callable[[Any, MeanScores], None], scores: MeanScores) -> bytes:
    matplotlib = import_extra("matplotlib", "plot")
    with ONE_AT_A_TIME, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = import_extra("matplotlib.figure", "plot").Figure(figsize=_SIZE)
        draw(figure.subplots(), scores)
        file = io.BytesIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", bbox_inches="tight", metadata=no_metadata)
    return file.getvalue()


def plot(kind: str, scores: MeanScores, axes: Any) -> Any:
    kinds = {"scores": by_data_set, "rates": against_rate, "ranks": critical_difference}
    one_of(*kinds).check("kind", kind)
    if scores.mean.isna().to_numpy().all():
        raise ValueError(f"There are no results for {scores.title}. Choose another measure.")
    if kind == "ranks" and not scores.has_contest:
        raise ValueError(
            "Ranks need two data sets, and two methods that have every result. Use kind='scores'."
        )
    with ONE_AT_A_TIME, import_extra("matplotlib", "plot").rc_context(_STYLE):
        if axes is None:
            axes = import_extra("matplotlib.pyplot", "plot").subplots(figsize=_SIZE)[1]
            kinds[kind](axes, scores)
        else:
            # The diagram of ranks fits its figure to itself, but this figure is the caller's.
            size = axes.figure.get_size_inches().copy()
            kinds[kind](axes, scores)
            axes.figure.set_size_inches(size)
    return axes


def critical_difference(axes: Any, scores: MeanScores) -> None:
    merits = scores.merits
    ranks = statistics.average_ranks(merits).sort_values(kind="stable")
    count, gap = len(ranks), statistics.critical_difference(*merits.shape)
    reach = np.searchsorted(ranks, ranks + gap, side="right") - 1
    groups = [(i, last) for i, last in enumerate(reach) if last > max([i, *reach[:i]])]
    for level, (first, last) in enumerate(groups):
        ends = ranks.iloc[[first, last]] + np.array([-0.03, 0.03])
        axes.plot(ends, [0.5 + 0.4 * level] * 2, color="black", linewidth=3.5, zorder=3)
    top = 1 + 0.4 * len(groups)
    for place, (name, rank) in enumerate(ranks.items()):
        is_left = place < count / 2
        depth, edge = top + min(place, count - 1 - place), 0.9 if is_left else count + 0.1
        axes.plot([rank, rank, edge], [0, depth, depth], color="0.45", linewidth=1)
        label = f"\N{NO-BREAK SPACE}{printable(name)} ({rank:.2f})\N{NO-BREAK SPACE}"
        axes.text(edge, depth, label, ha="right" if is_left else "left", va="center")
    height = top + count / 2
    axes.set(xlim=(0.9, count + 0.1), ylim=(height, 0), yticks=[], xticks=range(1, count + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(f"Average rank; critical difference {gap:.2f}", fontsize=10)
    axes.figure.set_size_inches(5.5, 0.3 * height + 0.3)


def against_rate(axes: Any, scores: MeanScores) -> None:
    """Draw a line per entry over the rates; with one rate per data set, a point for each set."""
    by_set = scores.mean.index.get_level_values("dataset").is_unique
    values = scores.mean.droplevel("dataset")
    if not by_set:
        values = values.groupby(level="rate").agg(lambda column: column.mean(skipna=False))
    lines = []
    for place, entry in enumerate(values):
        is_oracle = entry in scores.oracles
        lines += axes.plot(
            values.index,
            values[entry],
            marker=_MARKERS[place % len(_MARKERS)],
            markersize=5,
            linestyle="" if by_set else "--" if is_oracle else "-",
            **({"color": "black", "fillstyle": "none"} if is_oracle else {}),
        )
    axes.set_xlabel("Share hidden" + (", one column of points per data set" if by_set else ""))
    axes.set_ylabel(printable(scores.title))
    _legend(axes, lines, scores.headings())


def by_data_set(axes: Any, scores: MeanScores) -> None:
    by_set = scores.mean.groupby(level="dataset", sort=False)
    means = by_set.agg(lambda column: column.mean(skipna=False))
    width, bars = 0.8 / means.shape[1], []
    for place, entry in enumerate(means):
        look = {"color": f"C{place}", "hatch": _HATCHES[place // _N_COLOURS % len(_HATCHES)]}
        if entry in scores.oracles:
            look = {"color": ("0.85", "white")[place % 2], "edgecolor": "0.3"}
        positions = np.arange(len(means)) - 0.4 + (place + 0.5) * width
        bars.append(axes.bar(positions, means[entry], width, **look))
    axes.set_xticks(range(len(means)), list(map(printable, means.index)), rotation=30, ha="right")
    axes.set_ylabel(printable(scores.title))
    _legend(axes, bars, scores.headings())


def _legend(axes: Any, handles: list[Any], names: list[str]) -> None:
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {printable(name)}" for name in names]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
