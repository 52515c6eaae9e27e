"""What all figures share: the style, looks that differ in grey, and saving. It needs matplotlib."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from .._core.messages import printable
from .._core.notices import import_extra
from .._core.process import ONE_AT_A_TIME

# Text stays text: no mathematics is read from a name, and the browser supplies the glyphs.
_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "hatch.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# The lengths have no common factor, so a combination of two comes round late.
_MARKERS = "os^DvP<X>*hd"
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.3)), (0, (6, 1.5, 1, 1.5)), (0, (2.5, 2.5)))
# All dark, so that none fades in grey.
_LINE_COLOURS = ("#000000", "#0b61a4", "#c2410c", "#15803d", "#86198f", "#8a6d00", "#be123c")
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "oo")
# Light, middling and darker in grey, each in two hues. Black hatches show on them all.
_BAR_COLOURS = ("#fff3d1", "#8fc1e8", "#c8553d", "#e6f5ea", "#f2a65e", "#4a86b8")


@contextmanager
def styled() -> Iterator[None]:
    matplotlib = import_extra("matplotlib", "plot")
    with ONE_AT_A_TIME, matplotlib.rc_context(_STYLE):
        yield


def new_figure(**options: Any) -> Any:
    """Return a figure that pyplot does not hold on to."""
    return import_extra("matplotlib.figure", "plot").Figure(**options)


def save(figure: Any, file: BinaryIO, format: str) -> None:
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    with styled(), warnings.catch_warnings():
        if format == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        options = {"metadata": no_metadata} if format == "svg" else {}
        figure.savefig(file, format=format, dpi=200, bbox_inches="tight", **options)


def draw_line(axes: Any, place: int, x: Any, means: Any, deviations: Any, **changes: Any) -> Any:
    """Draw the line at ``place`` among several, with its error bars; return it for the legend."""
    colour, lap = _LINE_COLOURS[place % len(_LINE_COLOURS)], place // len(_MARKERS)
    look = {
        "color": colour,
        "linestyle": _DASHES[place % len(_DASHES)],
        "linewidth": 1.1,
        "marker": _MARKERS[place % len(_MARKERS)],
        "markersize": 6,
        "markerfacecolor": "white" if (place + lap) % 2 else colour,
    }
    bars = error_bars(deviations)
    return axes.errorbar(x, means, bars, elinewidth=0.7, **look | changes).lines[0]


def bar_look(place: int) -> dict[str, Any]:
    return {
        "facecolor": _BAR_COLOURS[place % len(_BAR_COLOURS)],
        "hatch": _HATCHES[place % len(_HATCHES)],
        "edgecolor": "black",
        "linewidth": 0.5,
    }


def error_bars(deviations: Any) -> Any:
    """A single split has no deviation."""
    values = np.asarray(deviations, dtype=float)
    return None if np.isnan(values).all() else values


def side_steps(count: int, span: float) -> np.ndarray:
    """Return small offsets that keep the error bars of several lines from hiding one another."""
    return (np.arange(count) - (count - 1) / 2) * span / max(count, 8)


def what_bars_show(n_splits: int) -> str:
    if n_splits == 1:
        return "One split, so no error bars"
    return f"Mean ± standard deviation\nover {n_splits} splits"


def add_legend(
    owner: Any, handles: Sequence[Any], names: Sequence[str], title: str, **options: Any
) -> None:
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {printable(name)}" for name in names]
    look = {"frameon": False, "fontsize": 9, "title_fontsize": 9, "handlelength": 4}
    owner.legend(handles, labels, title=title, alignment="left", **look | options)
