"""How good a tagger is: precision, recall and F1 with intervals, overall and by tag."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix, Sparse
from .._core.messages import SUGGEST_ROWS, Message, printable, with_options
from ._shares import Shares

_DEVIATIONS_FOR_95 = 1.96
_MEASURES = ("precision", "recall", "f1")
_COLUMNS = [name + end for name in _MEASURES for end in ("", "_low", "_high")]
_COLUMNS += ["support", "predicted"]
_SOURCES = {
    "checked": "the truth in {} checked rows",
    "recorded": "the recorded tags of {} rows",
    "tagged": "the recorded tags of {} tagged rows",
    "known": "the known cells of {} rows",
    "complete": "the complete tags of {} rows",
}
_WHERE_MISSING = (
    "Where tags are missing, a right tag that nobody recorded counts as wrong, so precision reads "
    "too low. Recall reads too high if people recorded the more obvious tags. "
)
_CHECK_ROWS = Message(
    "To measure against the truth, check about 100 rows from ",
    SUGGEST_ROWS,
    with_options(", and pass them as `answers=`."),
)
_CAVEATS = {
    "recorded": _WHERE_MISSING + _CHECK_ROWS,
    "tagged": _WHERE_MISSING
    + "But rows without tags are left out, so if some need none, precision reads too high. "
    + _CHECK_ROWS,
    "known": "The figures hold for the unknown cells too only if those are like the known ones.",
}


@dataclass(frozen=True, eq=False)
class Quality:
    """Precision, recall and F1 on rows that were scored as new ones, with 95% intervals.

    Printing it gives a table, and says what the figures are measured against.

    Parameters
    ----------
    figures : ndarray of shape (n_labels + 1, 11)
        The rows of ``by_tag``, and then ``overall``.
    label_names : ndarray of shape (n_labels,)
        The tags.
    n_rows : int
        How many rows were measured.
    against : {"checked", "recorded", "tagged", "known", "complete"}
        What stood for the truth: a random sample of checked rows, the recorded tags, those of the
        rows that have any, the cells that are known to be relevant or irrelevant, or tags that
        were stated to be complete.

    See Also
    --------
    skml_weaklabel.PropensityClassifier : Has one as ``quality_``.
    skml_weaklabel.workflows.evaluate : Measure a model file on other rows.
    """

    figures: Array
    label_names: Array
    n_rows: int
    against: str

    @property
    def by_tag(self) -> pd.DataFrame:
        """A row for each tag, with NaN where no row could measure it.

        The columns are ``precision``, ``recall`` and ``f1``, each also with ``_low`` and ``_high``,
        then ``support`` and ``predicted``: how many rows have the tag, and how many got it.
        """
        table = pd.DataFrame(self.figures[:-1], pd.Index(self.label_names, name="tag"), _COLUMNS)
        return table.astype({"support": int, "predicted": int})

    @property
    def overall(self) -> pd.Series:
        """The same over all tags at once, which is the micro average."""
        return pd.Series(self.figures[-1], _COLUMNS)

    @property
    def source(self) -> str:
        """What the figures are measured against, in words."""
        return _SOURCES[self.against].format(self.n_rows)

    def summary(self, most_tags: int = 20) -> str:
        """Put the figures into a table, with what they are measured against.

        Parameters
        ----------
        most_tags : int, default=20
            How many tags to list, the commonest first.

        Returns
        -------
        str
            Lines to print.
        """
        tags = self.by_tag.sort_values("support", ascending=False, kind="stable")
        shown = pd.concat([self.overall.to_frame("(all tags)").T, tags.head(most_tags)])
        table = pd.DataFrame({name: _with_intervals(shown, name) for name in _MEASURES})
        table["support"] = shown["support"].to_numpy(int)
        table.index = [printable(str(name)) for name in shown.index]
        lines = [f"Against {self.source}, with 95% intervals:", table.to_string()]
        if len(tags) > most_tags:
            lines.append(f"and {len(tags) - most_tags} rarer tags")
        caveat = _CAVEATS.get(self.against)
        return "\n".join(lines) if caveat is None else Message("\n".join(lines), "\n", caveat)

    def __str__(self) -> str:
        return str(self.summary())

    def __repr__(self) -> str:
        figures = ", ".join(f"{name}={self.overall[name]:.3f}" for name in _MEASURES)
        return f"Quality({figures}, against {self.source})"


def measure_quality(
    truth: Matrix,
    predicted: Matrix,
    label_names: Array,
    against: str,
    weights: Array,
    groups: Array | None,
) -> Quality:
    """Take 0/1 matrices without the unknown cells, and the rows' weights and group numbers."""
    truth, predicted = Sparse(truth, dtype=float), Sparse(predicted, dtype=float)
    hits, relevant, given = map(_with_total, (truth.multiply(predicted), truth, predicted))
    columns = []
    for trials in (given, relevant, given + relevant - hits):
        shares = Shares.of(hits, trials, weights, groups)
        columns += [shares.values, *shares.bounds(_DEVIATIONS_FOR_95)]
    # F1 is no share of trials, but follows from Jaccard's index, which is one.
    columns[6:] = [2 * jaccard / (1 + jaccard) for jaccard in columns[6:]]
    columns += [np.ravel(counts.sum(axis=0)) for counts in (relevant, given)]
    return Quality(np.column_stack(columns), label_names, len(weights), against)


def _with_total(counts: Sparse) -> Sparse:
    return sparse.hstack([counts, Sparse(counts.sum(axis=1))], "csr")


def _with_intervals(table: pd.DataFrame, name: str) -> list[str]:
    rows = table[[name, f"{name}_low", f"{name}_high"]].to_numpy(float)
    return ["-" if np.isnan(row[0]) else "{:.2f} ({:.2f}-{:.2f})".format(*row) for row in rows]
