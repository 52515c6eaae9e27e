"""What people have said about some cells and rows, which travels beside ``y``."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .._core.arrays import Array, Matrix, Sparse, ones_at
from .verdicts import Verdicts

YES, NO, BLANK = 1, -1, 0
#: Takes a cell out of a checked row, as when its label did not yet exist.
WITHDRAWN = 2
#: How a person may write an answer, in any letter case.
WORDS = dict.fromkeys(["yes", "y", "1", "true"], YES)
WORDS |= dict.fromkeys(["no", "n", "0", "false"], NO)
#: In place of a label. A no to the whole row holds for each tag that no later line says yes to.
WHOLE_ROW = -1

#: Drawn with a known chance.
SAMPLED = "sampled"
#: Whole rows that someone else drew. They are a sample unless they look selected.
PRESUMED = "presumed"
#: Chosen by a model as likely mistakes.
ASKED = "asked"
#: Chosen by whoever answered.
VOLUNTEERED = "volunteered"


class Line(NamedTuple):
    """One thing that a person said, or was asked."""

    row: int
    label: int
    #: ``BLANK`` records a question that got no answer, which shows whether a sample has gaps.
    verdict: int
    chosen: str = VOLUNTEERED
    #: Questions of one round were chosen together, from what the earlier rounds had left open.
    round: int = 0
    #: For a sampled cell: one over its chance in one draw, divided by the table's number of rows.
    weight: float = 0.0
    reviewer: str = ""
    #: In ISO 8601, or empty if it is not known.
    time: str = ""


_TYPES = (np.int64, np.int64, np.int8, object, np.int64, float, object, object)


@dataclass(frozen=True, eq=False)
class Answers:
    """Lines in the order in which they came, as an array for each field. The later line stands."""

    shape: tuple[int, int]
    row: Array
    label: Array
    verdict: Array
    chosen: Array
    round: Array
    weight: Array
    reviewer: Array
    time: Array

    @classmethod
    def of_lines(cls, shape: tuple[int, int], lines: Iterable[Line] = ()) -> Self:
        columns = list(zip(*lines, strict=True)) or [()] * len(_TYPES)
        return cls(shape, *map(np.array, columns, _TYPES))

    @classmethod
    def of_cells(
        cls, shape: tuple[int, int], row: Array, label: Any, verdict: Any, **more: Any
    ) -> Self:
        """Make a line for each row. The other fields are each an array, or one value for all."""
        given = Line(row, label, verdict, **more)  # type: ignore[arg-type]
        pairs = zip(given, _TYPES, strict=True)
        return cls(shape, *(np.full(len(row), value, dtype) for value, dtype in pairs))

    def __len__(self) -> int:
        """Return the number of cells that have an answer."""
        return self.yes.nnz + self.no.nnz

    @property
    def last_round(self) -> int:
        return int(self.round.max(initial=0))

    @cached_property
    def units(self) -> Array:
        """A number for each line, which the lines about the same cell or whole row share."""
        return self.row * (self.shape[1] + 1) + self.label

    @cached_property
    def checked_rows(self) -> Array:
        """The rows that someone has checked in full."""
        return np.unique(self.row[(self.label == WHOLE_ROW) & (self.verdict != BLANK)])

    @property
    def blank_rows(self) -> Array:
        """The rows that were put to someone in full, and that nobody has checked."""
        return np.setdiff1d(self.row[self.label == WHOLE_ROW], self.checked_rows)

    @cached_property
    def standing(self) -> tuple[Array, Array, Array]:
        """Each answered cell's row and label, and the number of the line that stands for it."""
        n_labels, lines = self.shape[1], np.flatnonzero(self.verdict != BLANK)
        is_whole = self.label[lines] == WHOLE_ROW
        sizes = np.where(is_whole, n_labels, 1)
        lines = lines.repeat(sizes)
        places = np.arange(len(lines)) - (sizes.cumsum() - sizes).repeat(sizes)
        cells = self.row[lines] * n_labels + np.maximum(self.label[lines], 0) + places
        cells, latest = np.unique(cells[::-1], return_index=True)
        lines = lines[::-1][latest]
        is_kept = self.verdict[lines] != WITHDRAWN
        return *np.divmod(cells[is_kept], n_labels), lines[is_kept]

    @cached_property
    def yes(self) -> Sparse:
        return self._cells_with(YES)

    @cached_property
    def no(self) -> Sparse:
        return self._cells_with(NO)

    @cached_property
    def withdrawn(self) -> Sparse:
        """The cells that were no part of their row when that was first checked."""
        lines = self.where(self.verdict == WITHDRAWN)
        return ones_at(Sparse((lines.verdict, (lines.row, lines.label)), self.shape) != 0)

    def impose(self, values: Matrix, above: Sparse | None = None) -> Matrix:
        return Verdicts(self.yes, self.no).impose(values, above)

    def followed_by(self, later: "Answers") -> "Answers":
        """Return both sets of lines. Later ones that have no round join the last round so far."""
        rounds = np.where(later.round > 0, later.round, self.last_round)
        pairs = zip(self._columns, replace(later, round=rounds)._columns, strict=True)
        return Answers(self.shape, *map(np.concatenate, pairs))

    def where(self, kept: Array) -> "Answers":
        """Return some of the lines."""
        return Answers(self.shape, *(column[kept] for column in self._columns))

    def of_part(self, rows: Array, labels: Array) -> "Answers":
        """Return the answers about some rows and labels, numbered in that order."""
        lines = pd.DataFrame({"row": self.row, "label": self.label}).reset_index()
        new_rows = pd.DataFrame({"row": rows, "new row": range(len(rows))})
        new_labels = pd.DataFrame(
            {"label": [WHOLE_ROW, *labels], "new label": [WHOLE_ROW, *range(len(labels))]}
        )
        lines = lines.merge(new_rows).merge(new_labels).sort_values("index", kind="stable")
        row, label = lines["new row"].to_numpy(), lines["new label"].to_numpy()
        kept = self.where(lines["index"].to_numpy())
        return replace(kept, shape=(len(rows), len(labels)), row=row, label=label)

    @property
    def _columns(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def _cells_with(self, verdict: int) -> Sparse:
        rows, labels, lines = self.standing
        is_kept = self.verdict[lines] == verdict
        cells = (rows[is_kept], labels[is_kept])
        return ones_at(Sparse((is_kept[is_kept], cells), self.shape))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
