"""The results of a sweep, as a DataFrame, a table and a figure."""

from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.messages import printable
from .._core.notices import import_extra
from .._core.parameters import one_of
from .._core.process import methods_keep_process_settings
from . import _drawing as drawing
from ._budget import without_budget
from ._comparison import Comparison
from ._formats import FORMATS, render
from ._methods import entry_name
from ._names import measure_name
from ._printed import PrintedTable
from ._scores import MeanScores
from ._tables import DIGITS, score_caption, score_cell

_LINE = ["dataset", "rate", "method", "classifier"]
_PANELS_IN_A_ROW = 3


class Point(NamedTuple):
    parameter: str
    value: Any
    label: str
    #: Whether the value is the method's own.
    is_given: bool
    #: The name under which the comparison ran it.
    run_as: str


@methods_keep_process_settings
class Sweep:
    """What :func:`sweep` returns: a method's scores at each value of some parameters.

    Parameters
    ----------
    comparison : Comparison
        The runs, with a method for each value.
    method : str
        The name in it of the method as it was given.
    points : list of tuple
        For each value: the parameter, the value, its label, whether it is the method's own, and
        the name of its method in the comparison.

    Attributes
    ----------
    comparison : Comparison
        The runs. ``comparison.against(method)`` tests the method as given against each change.
    method : str
        The name in it of the method as it was given.

    See Also
    --------
    skml_weaklabel.experiment.sweep : Vary a method's parameters.
    """

    def __init__(self, comparison: Comparison, method: str, points: list[Any]) -> None:
        self.comparison = comparison
        self.method = method
        # Plain tuples, so that a pickle names no private class.
        self._points = list(map(tuple, points))

    def summary(self, measure: str | None = None) -> pd.DataFrame:
        """Return one measure's mean and sample deviation over the splits, at each value.

        Parameters
        ----------
        measure : str, optional
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own. By
            default the first of the sweep's ``measures``.

        Returns
        -------
        DataFrame
            Columns ``parameter``, ``value``, ``is_given`` (the method's own value), ``dataset``,
            ``rate``, ``method``, ``classifier``, ``mean`` and ``std``. The last two are NaN where
            a fit failed.
        """
        cells = self._cells(self._scores(measure))
        return cells[["parameter", "value", "is_given", *_LINE, "mean", "std"]]

    def table(
        self,
        measure: str | None = None,
        *,
        format: str = "text",
        digits: int = 3,
        label: str | None = None,
    ) -> str:
        """Write one measure as a table, with a row for each value and a column for each data set.

        Parameters
        ----------
        measure : str, optional
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own. By
            default the first of the sweep's ``measures``.
        format : {"text", "markdown", "latex", "html"}, default="text"
            The markup of the table. LaTeX needs the packages ``booktabs`` and ``graphicx``.
        digits : int, default=3
            Decimal places.
        label : str, optional
            The label of a LaTeX table.

        Returns
        -------
        str
            The table and its caption.
        """
        one_of(*FORMATS).check("format", format)
        DIGITS.check("digits", digits)
        scores = self._scores(measure)
        cells = self._cells(scores)
        lines = cells.drop_duplicates("line")
        # A mean over different methods or bases would mean nothing.
        has_mean = len(lines) > 1 and len(lines.drop_duplicates(["method", "classifier"])) == 1
        rows = []
        for (parameter, value), point in cells.groupby(["parameter", "label"], sort=False):
            written = {
                cell.line: score_cell(scores, cell.row, cell.entry, digits)
                for cell in point.itertuples()
            }
            row = [parameter, value + " (given)" * bool(point["is_given"].iloc[0])]
            row += [written.get(line, "-") for line in lines["line"]]
            mean = point["mean"].mean(skipna=False)
            rows.append(row + ["-" if np.isnan(mean) else f"{mean:.{digits}f}"] * has_mean)
        header = ["parameter", "value", *_line_names(lines), *["mean"] * has_mean]
        bases = lines["classifier"].unique()
        method = entry_name(self.method, bases[0]) if len(bases) == 1 else self.method
        caption = f"{method}, one parameter at a time: {score_caption(scores)}"
        return render(PrintedTable(caption, header, rows, n_names=2), format, label)

    def plot(self, measure: str | None = None, *, figure: Any = None) -> Any:
        """Draw a panel for each parameter, with a line for each data set. This needs matplotlib.

        Error bars reach one standard deviation over the splits each way. Values are evenly
        spaced, and the method's own is shaded.

        Parameters
        ----------
        measure : str, optional
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own. By
            default the first of the sweep's ``measures``.
        figure : matplotlib.figure.Figure, optional
            An empty figure to draw in. By default a new one of pyplot's.

        Returns
        -------
        matplotlib.figure.Figure
            The drawing. Save it with ``figure.savefig(path, bbox_inches="tight")``.
        """
        scores = self._scores(measure)
        cells = self._cells(scores)
        with drawing.styled():
            if figure is None:
                pyplot = import_extra("matplotlib.pyplot", "plot")
                figure = pyplot.figure(figsize=self._figure_size())
            n_rows, n_columns = self._grid()
            spacing = {"hspace": 0.3, "wspace": 0.08, "right": 0.99}
            panels = figure.subplots(
                n_rows, n_columns, sharey=True, squeeze=False, gridspec_kw=spacing
            )
            by_parameter = cells.groupby("parameter", sort=False)
            lines = cells.drop_duplicates("line")
            handles: dict[int, Any] = {}
            for axes, (parameter, part) in zip(panels.flat, by_parameter, strict=False):
                handles |= _draw_panel(axes, parameter, part, len(lines))
            for axes in panels.flat[by_parameter.ngroups :]:
                axes.remove()
            for axes in panels[:, 0]:
                axes.set_ylabel(printable(measure_name(scores.title)))
            # A corner without a panel has room for the legend.
            has_corner = by_parameter.ngroups < panels.size
            corner = panels[-1, -1].get_position() if has_corner else None
            anchor = (corner.x0, corner.y1) if corner else (1, 0.9)
            drawing.add_legend(
                figure,
                [handles[line] for line in lines["line"]],
                _line_names(lines),
                f"{drawing.what_bars_show(scores.n_splits)}\nShaded: the value as given",
                loc="upper left",
                bbox_to_anchor=anchor,
            )
        return figure

    def __repr__(self) -> str:
        return "\n\n".join(map(self.table, self.comparison.settings["measures"]))

    def _grid(self) -> tuple[int, int]:
        count = len({parameter for parameter, *_ in self._points})
        return ceil(count / _PANELS_IN_A_ROW), min(count, _PANELS_IN_A_ROW)

    def _figure_size(self) -> tuple[float, float]:
        n_rows, n_columns = self._grid()
        return 1.2 + 2.4 * n_columns, 3.4 * n_rows

    def _scores(self, measure: str | None) -> MeanScores:
        first = self.comparison.settings["measures"][0]
        return MeanScores(self.comparison, first if measure is None else measure)

    def _cells(self, scores: MeanScores) -> pd.DataFrame:
        """Return a row for each point of each line, with its place in ``scores``."""
        records, values = [], []
        for point in map(Point._make, self._points):
            for entry, (method, base) in scores.entries.items():
                if without_budget(method) != point.run_as:
                    continue
                name = self.method + method.removeprefix(point.run_as)
                for row, condition in enumerate(scores.mean.index):
                    figures = scores.mean[entry].iloc[row], scores.deviation[entry].iloc[row]
                    where = point.parameter, point.label, point.is_given, *condition, name, base
                    records.append((*where, *figures, row, entry))
                    values.append(point.value)
        if not records:
            raise ValueError(f"There are no results for {scores.title}. Choose another measure.")
        columns = ["parameter", "label", "is_given", *_LINE, "mean", "std", "row", "entry"]
        cells = pd.DataFrame(records, columns=columns)
        # As objects, or True and 10 would become 1.0 and 10.0 beside a share.
        cells["value"] = pd.Series(values, dtype=object)
        return cells.assign(line=cells.groupby(_LINE, sort=False).ngroup())


def _line_names(lines: pd.DataFrame) -> list[str]:
    """Name each line by its data set, and by whatever else tells the lines of a set apart."""
    differs = lines.groupby("dataset")[_LINE[1:]].nunique().max() > 1
    shown = lines[["dataset", *differs.index[differs]]].astype(str)
    return [", ".join(parts) for parts in shown.itertuples(index=False)]


def _draw_panel(axes: Any, parameter: str, cells: pd.DataFrame, n_lines: int) -> dict[int, Any]:
    points = cells.drop_duplicates("label")
    labels = list(points["label"])
    steps, handles = drawing.side_steps(n_lines, 0.05 * len(labels)), {}
    for place in np.flatnonzero(points["is_given"]):
        axes.axvspan(place - 0.25, place + 0.25, color="0.92", linewidth=0)
    for line, part in cells.groupby("line"):
        x = np.array([labels.index(label) for label in part["label"]]) + steps[line]
        handles[line] = drawing.draw_line(axes, line, x, part["mean"], part["std"], markersize=5)
    slant = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 24 else {}
    axes.set_xticks(range(len(labels)), list(map(printable, labels)), **slant)
    axes.set(xlabel=printable(parameter), xlim=(-0.4, len(labels) - 0.6))
    return handles
