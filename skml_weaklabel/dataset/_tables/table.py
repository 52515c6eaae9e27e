"""What all table files have in common: a header, rows of cells, and a way to be copied."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._core.messages import with_options
from ..._core.notices import warn
from ..._io.errors import FileError, located, shown, shown_list
from ..._io.limits import FileLimits
from ..._io.text_files import COMPRESSION_SUFFIXES
from .._names import name_key
from .._options import FileOptions

#: The header is sought in this many rows that are not empty, within this many lines.
_HEAD_ROWS, _HEAD_LINES = 100, 10_000
#: Twice the height of a spreadsheet, whose export may end in empty rows.
MOST_EMPTY_ROWS = 2**21
MOST_CELLS = 10**8
MOST_NESTING = 100
# JSON can hold half of an emoji, as where a text was cut. No encoding can write one.
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    #: The line of a text file, or the row of a sheet, counted from 1.
    number: int
    cells: Sequence[Any]
    #: In a text file, the row as it is written.
    text: str = ""


#: Stands for a cell that an edit leaves as it is.
KEEP: Any = object()
#: Takes some rows, and gives a cell for each in every column that it changes or adds.
Edit = Callable[[list[Row]], dict[str, list[Any]]]


class TableFile(ABC):
    """A table file whose header has been read."""

    names: list[str]
    #: What ``Row.number`` counts.
    unit = "line"
    #: The character between cells, where there is one.
    separator: str | None = None
    #: The options that mean nothing in this format.
    needless: tuple[str, ...] = ()
    holds_lists = False
    is_text = False

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        """``expected`` are names that the header should hold, which tell it from a title."""
        self.path, self.expected, self.options = path, expected, options
        self.limits = options.limits or FileLimits()
        for name in self.needless:
            if getattr(options, name) is not None:
                fault = f"a file of this format takes no `{name}=`. Leave it out."
                raise self.error(with_options(fault))

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Yield the rows that hold data, each with a cell for every name."""

    @abstractmethod
    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        """Write the file again, changed only as ``edit`` says, which gets the rows in chunks."""

    @classmethod
    @abstractmethod
    def create(cls, path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Write a new file, in which no text is a formula."""

    @classmethod
    def check_output_name(cls, path: Path) -> None:
        if not cls.is_text and path.suffix.lower() in COMPRESSION_SUFFIXES:
            raise ValueError(f"{path}: this format is compressed already. Drop {path.suffix}.")

    def warn(self, cause: str, number: int | None = None) -> None:
        warn(located(cause, str(self.path), number, self.unit))

    def error(self, cause: str, number: int | None = None) -> FileError:
        return FileError(cause, number, str(self.path), self.unit)

    def enforce(self, limit: str, size: int, number: int | None = None) -> None:
        try:
            self.limits.enforce(limit, size)
        except FileError as error:
            raise self.error(error.cause, number) from None

    def check_size(self, n_rows: int) -> None:
        if n_rows * len(self.names) > MOST_CELLS:
            raise self.error(f"past the limit of {MOST_CELLS:,} cells. Load a part of the table.")

    def all_rows(self) -> list[Row]:
        rows, size = [], 0
        for row in self.rows():
            rows.append(row)
            size += len(row.text)
            self.enforce("decompressed_size", size)
            self.check_size(len(rows))
        return rows

    def find(self, name: str) -> str | None:
        """Return the file's spelling of a column's name, if it has that column."""
        if name in self.names:
            return name
        matches = [own for own in self.names if name_key(own) == name_key(name)]
        if len(matches) > 1:
            raise self.error(f"{name!r} could be {listed(matches)}. Spell it as the file does.")
        return matches[0] if matches else None

    def require(self, name: str, purpose: str) -> str:
        if (found := self.find(name)) is None:
            columns = f". The columns are {listed(self.names)}."
            raise self.error(f"there is no column {shown(name)}, " + purpose + columns)
        return found

    def named_by(self, argument: str, name: str) -> str:
        return self.require(name, with_options(f"which `{argument}=` names"))

    def column(self, rows: Iterable[Row], name: str) -> list[Any]:
        position = self.names.index(name)
        return [row.cells[position] for row in rows]

    def set_names(self, header: Sequence[Any], number: int | None = None) -> None:
        self.enforce("attributes", len(header), number)
        # The name that pandas gives, so that its users know it.
        self.names = [cell_text(cell) or f"Unnamed: {i}" for i, cell in enumerate(header)]
        self._header_keys = [name_key(cell_text(cell)) for cell in header[: extent(header)]]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise self.error(f"two columns are named {shown(repeated[0])}. Rename one.", number)

    def holds_data(self, cells: Sequence[Any]) -> bool:
        """Tell a row of data from an empty one, and from the header that joined files repeat."""
        keys = self._header_keys
        is_header = (
            1 < len(keys) <= len(cells)
            and name_key(cell_text(cells[0])) == keys[0]
            and [name_key(cell_text(cell)) for cell in cells[: len(keys)]] == keys
        )
        return not is_header and extent(cells) > 0

    def find_header(self, head: Sequence[Row]) -> Row | None:
        """Return the row of column names among a file's first rows that are not empty."""
        if self.options.header_row is not None:
            return next((row for row in head if row.number == self.options.header_row), None)
        if not head:
            return None
        matches = [self.count_expected(row) for row in head]
        best = [row for row, count in zip(head, matches, strict=True) if count == max(matches)]
        extents = Counter(extent(row.cells) for row in head)
        usual = max(extents, key=lambda width: (extents[width], width))
        # A title is narrower than the table below it.
        return next((row for row in best if extent(row.cells) >= usual), best[0])

    def head_of(self, rows: Iterable[Row]) -> Iterator[Row]:
        start = self.options.header_row or 1
        nearby = takewhile(lambda row: row.number < start + _HEAD_LINES, rows)
        filled = (row for row in nearby if row.number >= start and extent(row.cells))
        return islice(filled, _HEAD_ROWS)

    def count_expected(self, row: Row) -> int:
        keys = {name_key(cell_text(cell)) for cell in set(row.cells)}
        return len(keys.intersection(map(name_key, self.expected)))


def extent(cells: Sequence[Any]) -> int:
    """Count the cells up to the last that is not empty."""
    return next((i + 1 for i in reversed(range(len(cells))) if cell_text(cells[i])), 0)


def cell_text(cell: Any) -> str:
    """Return a cell as a CSV file would hold it, without the spaces around it."""
    if isinstance(cell, str):
        return (cell if cell.isascii() else _HALF_CHARACTER.sub("\ufffd", cell)).strip()
    if cell is None or cell != cell:  # Only NaN and NaT differ from themselves.
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace").strip()
    return str(cell)


def is_flag_column(cells: list[Any]) -> bool:
    """Tell a lone 0/1 column from one of tags, where x or yes would be a tag."""
    texts = set(map(cell_text, cells)) - {"", "?"}
    return bool(texts) and {text.lower() for text in texts} <= {"0", "1", "true", "false"}


def plain_value(cell: Any) -> Any:
    """Return a cell as Python's own type, with ``None`` for NaN."""
    cell = cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell
    return None if cell != cell else cell


def changes_by_row(columns: dict[str, list[Any]], rows: list[Row]) -> dict[int, dict[str, Any]]:
    """Return the cells that an edit changes, under each row's number."""
    return {
        row.number: {name: cells[i] for name, cells in columns.items() if cells[i] is not KEEP}
        for i, row in enumerate(rows)
    }


def listed(names: Sequence[str]) -> str:
    return shown_list(names, most=30)
