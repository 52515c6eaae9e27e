"""A file of checked rows, read without the data that its rows were drawn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..._core.messages import first_few, with_options
from ..._core.notices import warn
from ..._io.writing import unmark_formula
from ..._labels.answers import Answers
from ..._labels.guide import Guide
from ..._labels.known import Labels
from ..._labels.merging import Merging
from ..._labels.parsing import parse_labels
from ..._labels.tags import tag_key, tag_matrix
from ...dataset import Dataset, Sample, read_strings
from .columns import CHOSEN, KEY, OF_THE_DATA, OURS, RECORDED, ROUND, SUGGESTED, TAGS, column
from .matching import Names, Rows
from .respelling import is_marked
from .rows import read_rows
from .samples import lines_of_files
from .sheet import AnswerFile, Entry, Sheet
from .tables import AnswerTable, made_tags
from .written_tags import parted

_NEEDED = (TAGS, RECORDED, KEY, CHOSEN, ROUND)
_USE_THE_DATA = with_options("name the data file in its place, and pass it as `answers=`.")


def are_questions(columns: Sequence[str]) -> bool:
    """Tell the columns of a file from ``suggest``, whose ``tags`` are no ordinary ones."""
    has = {name: column(columns, name) for name in (KEY, CHOSEN, RECORDED, SUGGESTED)}
    return bool((has[KEY] and (has[CHOSEN] or has[RECORDED])) or (has[RECORDED] and has[SUGGESTED]))


@dataclass(frozen=True, eq=False)
class CheckedRows:
    path: Path
    #: The first line about each row, as text.
    cells: pd.DataFrame
    label_names: list[str]
    recorded: Labels
    answers: Answers

    def column_of_data(self, name: str) -> list[str]:
        """Return the cells of a column that the questions show."""
        own = column(self.cells, OF_THE_DATA + name if column(OURS, name) else name)
        if own is None:
            fault = f"{self.path} has no column {name!r}, which is needed. Add it, or "
            raise ValueError(fault + _USE_THE_DATA)
        return list(map(unmark_formula, self.cells[own]))


def read_checked_rows(
    path: Path, columns: Sequence[str], tags: Sequence[str], guide: Guide
) -> CheckedRows:
    """Read the lines as answers about their own rows. ``tags`` are known to be tags."""
    if absent := [name for name in _NEEDED if not column(columns, name)]:
        raise ValueError(
            f"{path} looks like questions from suggest, but has no column {absent[0]!r}. Give "
            "rows from suggest --aim rows, with all the columns that it wrote."
        )
    table = AnswerTable(path, read_strings(path, _NEEDED))
    if table.has_both_kinds:
        # Single answers are no part of a sample of rows.
        _, table = table.split()
    cells = table.cells[table.cells[KEY] != ""].drop_duplicates(KEY)
    if cells.empty:
        raise ValueError(f"{path} has no row with a {KEY!r}. Give rows from suggest --aim rows.")
    shown = cells.filter([RECORDED, column(cells, SUGGESTED)]).to_numpy().ravel()
    names = _extended(tags, (name for cell in shown for name in _shown_tags(cell)))
    names = Merging.of(guide, names + made_tags([table], names), adds_tags=False).names
    entries, recorded = _entries(table, cells, names, guide)
    # Beside a tag, a name that is like none is a new tag. Alone, it may be a remark.
    new = [name for e in entries if e.lines and not e.is_garbled for name in e.unknown]
    if new:
        names = _extended(names, map(guide.tag_of, new))
        entries, recorded = _entries(table, cells, names, guide)
    if unread := list(dict.fromkeys(repr(name) for entry in entries for name in entry.unknown)):
        warn(
            f"{path}: {first_few(unread, 5)} could not be read as tags, and a line with nothing "
            "else counts as not checked. Correct any misspelling, and make a new tag known by "
            f"writing it in the column {SUGGESTED!r} too."
        )
    lines = lines_of_files([AnswerFile(path, entries)], len(cells))
    return CheckedRows(path, cells, names, recorded, Answers.of_lines(recorded.shape, lines))


class _RowsByKey(Rows):
    def __init__(self, sheet: Sheet, keys: Iterable[str]) -> None:
        super().__init__(sheet.sample, sheet.columns, sheet.path)
        self._row_of = {key: row for row, key in enumerate(keys)}

    def find(self, record: dict[str, str], place: str) -> int | None:
        """A line that someone added has no key, and is no part of the sample."""
        return self._row_of.get(record[self._key or KEY])


def _entries(
    table: AnswerTable, cells: pd.DataFrame, names: list[str], guide: Guide
) -> tuple[list[Entry], Labels]:
    known, path = Names(names, "tag", guide.aliases_of(names)), table.path
    found = [
        [known.find(name, f"{path}, {cells.index.name} {number}") for name in _shown_tags(cell)]
        for number, cell in cells[RECORDED].items()
    ]
    y, _ = tag_matrix(([names[at] for at in row if at is not None] for row in found), names)
    data = Dataset(np.empty((len(cells), 0)), y, label_names=names, sparse_labels=True)
    sample = Sample.of_all(data).with_guide(Merging.of(guide, names, adds_tags=False))
    sheet, recorded = Sheet(table, sample), parse_labels(y, "positive_only")
    sheet._rows = _RowsByKey(sheet, cells[KEY])
    return read_rows(sheet, recorded), recorded


def _shown_tags(cell: str) -> list[str]:
    names = parted(unmark_formula(cell))
    return [name.removeprefix("'") if is_marked(name) else name for name in names]


def _extended(names: Sequence[str], others: Iterable[str]) -> list[str]:
    known = Names(names, "tag")
    return [*names, *{tag_key(name): name for name in others if name not in known}.values()]
