"""The report's figures, as SVG or on a user's axes. They need matplotlib."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.messages import printable
from .._core.notices import import_extra
from .._core.parameters import one_of
from . import _drawing as drawing
from . import _statistics as statistics
from ._scores import MeanScores

_SIZE = (7, 3.4)
# In inches: the narrowest bar whose hatch can be told, and a legend's row.
_BAR_WIDTH, _LEGEND_ROW = 0.15, 0.24


def svg(draw: Callable[[Any, MeanScores], None], scores: MeanScores) -> bytes:
    file = io.BytesIO()
    with drawing.styled():
        figure = drawing.new_figure(figsize=_SIZE)
        draw(figure.subplots(), scores)
    drawing.save(figure, file, "svg")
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
    with drawing.styled():
        if axes is None:
            axes = import_extra("matplotlib.pyplot", "plot").subplots(figsize=_SIZE)[1]
            kinds[kind](axes, scores)
        else:
            # A drawing fits its figure to itself, but this figure is the caller's.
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
    sets = scores.mean.index.get_level_values("dataset")
    if sets.is_unique:
        means, deviations = scores.mean.droplevel("dataset"), scores.deviation
    else:
        means, deviations = scores.averaged("rate")
    rates = np.unique(means.index)
    steps = drawing.side_steps(means.shape[1], 0.2 * min(np.diff(rates), default=0.1))
    look = {"linestyle": ""} if sets.is_unique else {}
    lines = [
        drawing.draw_line(axes, place, means.index + step, means[entry], deviations[entry], **look)
        for place, (entry, step) in enumerate(zip(means, steps, strict=True))
    ]
    if not sets.is_unique or len(rates) == 1:
        axes.set_xticks(rates, [f"{rate:.3g}" for rate in rates])
    if sets.nunique() == 1:
        where = f" in {printable(sets[0])}"
    elif sets.is_unique:
        where = ", one column of points per data set"
    else:
        where = f"; each split's scores are averaged over {sets.nunique()} data sets"
    axes.set_xlabel(f"Share hidden{where}")
    _finish(axes, lines, scores, _SIZE[0], "; points staggered" * (len(lines) > 1))


def by_data_set(axes: Any, scores: MeanScores) -> None:
    means, deviations = scores.averaged("dataset")
    width, bars = 0.85 / means.shape[1], []
    for place, entry in enumerate(means):
        positions = np.arange(len(means)) - 0.425 + (place + 0.5) * width
        errors = {"yerr": drawing.error_bars(deviations[entry]), "error_kw": {"elinewidth": 1}}
        bars.append(axes.bar(positions, means[entry], width, **errors, **drawing.bar_look(place)))
    slant = {"rotation": 30, "ha": "right"} if len(means) > 1 else {}
    axes.set_xticks(range(len(means)), list(map(printable, means.index)), **slant)
    axes.set_xlim(-0.5, len(means) - 0.5)
    if len(means) < len(scores.mean):
        axes.set_xlabel("Each split's scores are averaged over the rates")
    # The axes take three quarters of the figure, and the bars most of the axes.
    needed = _BAR_WIDTH * means.size / 0.85 / 0.775
    _finish(axes, bars, scores, max(_SIZE[0], needed), handlelength=2.5, handleheight=1.3)


def _finish(
    axes: Any, handles: list[Any], scores: MeanScores, width: float, remark: str = "", **look: Any
) -> None:
    axes.set_ylabel(printable(scores.title))
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    height = max(_SIZE[1], _LEGEND_ROW * (len(handles) + 4))
    if width > 2 * _SIZE[0]:
        # At the right, the legend would be out of sight.
        place, height = {"loc": "lower left", "bbox_to_anchor": (0, 1)}, _SIZE[1]
        look["ncols"] = 5
    title = drawing.what_bars_show(scores.n_splits) + remark
    drawing.add_legend(axes, handles, scores.headings(), title, **place, **look)
    axes.figure.set_size_inches(width, height)
