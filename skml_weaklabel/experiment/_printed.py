"""A table as plain cells, and the ways to lay it out where it is too wide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil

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
    #: How many rows at the end sum up the others.
    n_footers: int = 0
    #: What the marks in the cells mean.
    note: str = ""
    #: Whether the columns are methods, which may as well be the rows.
    can_turn: bool = False

    @property
    def full_caption(self) -> str:
        return f"{self.caption}. {self.note}" if self.note else self.caption

    def turned(self) -> "PrintedTable":
        names = [" ".join(filter(None, row[: self.n_names])) for row in self.rows]
        columns = list(zip(self.header, *self.rows, strict=True))[self.n_names :]
        best = {(column - self.n_names, row + 1) for row, column in self.best}
        rows = list(map(list, columns))
        return PrintedTable(self.caption, ["method", *names], rows, best, note=self.note)

    def turned_if_wide(self) -> "PrintedTable":
        """Swap the rows and columns of a table of scores that is too wide for a screen."""
        is_wide = len(self.header) > max(_MOST_COLUMNS, len(self.rows) + 1)
        return self.turned() if is_wide and self.can_turn else self

    def panels(
        self, width_of: Callable[["PrintedTable"], float], most: float
    ) -> list["PrintedTable"]:
        """Cut the table into the fewest parts that are narrow enough, turned if that gives fewer.

        Each part repeats the names. One with a single column of values may still be too wide.
        """
        ways = [self, self.turned()] if self.can_turn else [self]
        return min((way._cut(width_of, most) for way in ways), key=len)

    def _cut(
        self, width_of: Callable[["PrintedTable"], float], most: float
    ) -> list["PrintedTable"]:
        columns = range(self.n_names, len(self.header))
        parts = [self]
        for count in range(2, len(columns) + 1):
            if max(map(width_of, parts)) <= most:
                break
            ends = [ceil(len(columns) * part / count) for part in range(count + 1)]
            parts = [self._with_columns(columns[a:b]) for a, b in pairwise(ends)]
        return parts

    def _with_columns(self, values: Sequence[int]) -> "PrintedTable":
        kept = [*range(self.n_names), *values]
        apart = [new for new, old in enumerate(kept) if self.apart and old >= self.apart]
        return replace(
            self,
            header=[self.header[column] for column in kept],
            rows=[[row[column] for column in kept] for row in self.rows],
            best={(row, kept.index(column)) for row, column in self.best if column in kept},
            apart=min(apart, default=None),
        )
