"""The table in a workbook."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from defusedxml import ElementTree

from ....._core.messages import text_of, with_options
from ....._core.notices import import_extra
from ....._io.source import chunks
from ....._io.writing import atomic_file
from ...._names import name_key
from ...block import Block, Edit, Row
from ...cells import extent, listed
from ..header import Header, find_header, head_of
from ..table import TableFile
from . import sheet_xml
from .areas import MOST_COLUMNS, MOST_ROWS, Area, letters
from .formulas import Formulas, Spans, widen, with_full_calculation, without_results
from .package import Package
from .ranges import Growth, with_grown_filter_name, with_grown_ranges

_FIRST_YEAR = 1900


class WorkbookTable(TableFile):
    unit = "row"
    needless = ("encoding", "separator")
    can_stream = False

    def _open(self) -> None:
        openpyxl = import_extra("openpyxl", "excel")
        self._package = Package(self.path)
        with self.path.open("rb") as file:
            with self._blamed():
                size = self._package.size()
            self.enforce("decompressed_size", size)
            with self._blamed():
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                (self._book_member,) = self._package.related("", "officeDocument")
                self._keep_escapes(book)
            with closing(book):
                sheet, self._header = self._choose_sheet(book)
                below = (row for row in self._records(sheet) if row.number > self._header.number)
                self._cells = {row.number: list(row.cells[: extent(row.cells)]) for row in below}
        self._title, self._position = sheet.title, book.sheetnames.index(sheet.title)
        self._members = {each.title: each._worksheet_path for each in book.worksheets}
        self._defined = {
            name: defined.attr_text
            for owner in (book, *book.worksheets)
            for name, defined in getattr(owner, "defined_names", {}).items()
        }
        self._merged = self._fill_merged_rows()
        self._cells = {n: cells for n, cells in sorted(self._cells.items()) if cells}
        self.has_header = self._header.number > 0
        width = max([extent(self._header.cells), *map(len, self._cells.values())])
        self.set_names(_padded(self._header.cells, width), self._header.number)
        self.enforce("cells", len(self._cells) * width)

    def rows(self) -> Iterator[Row]:
        for number, cells in self._cells.items():
            if self._header.holds_data(cells):
                yield Row(number, _padded(cells, len(self.names)))

    def formulas(self, name: str) -> dict[int, bool]:
        return self._formulas_by_column.get(self.names.index(name) + 1, {})

    def computed_from(self, names: Collection[str]) -> set[str]:
        columns = {
            self.names.index(name) + 1: (self._header.number + 1, MOST_ROWS) for name in names
        }
        using = self._formulas.using({self._title.lower(): columns})
        counts: dict[int, int] = {}
        for _, column in chain(*(each.cells for each in using if each.sheet == self._title)):
            counts[column] = counts.get(column, 0) + 1
        return {
            name
            for column, name in enumerate(self.names, start=1)
            if counts.get(column, 0) > len(self._cells) / 2
        }

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        edits: dict[int, dict[str, Any]] = {}
        copies: dict[int, int] = {}
        last = max(self._cells, default=self._header.number)
        for rows in chunks(self.rows(), chunk_rows):
            changes = edit(Block.of_rows(self.names, rows))
            edits |= {row.number: changes.in_row(i) for i, row in enumerate(rows)}
            # New rows go last, since moving a row would break the formulas that refer to it.
            for position, new_rows in changes.new_rows.items():
                for new_row in new_rows:
                    number = last + len(copies) + 1
                    copies[number] = rows[position].number
                    edits[number] = self._merged_cells(copies[number]) | new_row
        added = [name for name in changes.columns if name not in self.header_of]
        headers = [*self.header_of.values(), *added]
        if self.has_header:
            edits[self._header.number] = {name: name for name in added}
        if last + len(copies) > MOST_ROWS or len(headers) > MOST_COLUMNS:
            raise self.error("the new tags do not fit on its sheet. Save the table as CSV.")
        places = {name: i for i, name in enumerate(self.names + added, start=1)}
        cells = {n: {places[name]: row[name] for name in row} for n, row in edits.items() if row}

        package = Package(self.path)
        if cells:
            self._put(package, cells, copies)
            self._forget_stale_results(package, cells)
        if added or copies:
            old = Area(1, self._header.number, len(self.names), last)
            self._grow_ranges(package, Growth(old, headers, len(copies)))
        package.write(output)

    @classmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: TableFile | None = None) -> None:
        book = import_extra("openpyxl", "excel").Workbook()
        whole = Block.joined(list(blocks))
        if whole.n_rows >= MOST_ROWS or len(whole.columns) > MOST_COLUMNS:
            raise ValueError(f"{path}: the table is larger than a sheet. Save it as CSV.")
        for number, row in enumerate(chain([list(whole.columns)], whole.rows()), start=1):
            for column, value in enumerate(map(_storable, row), start=1):
                cell = book.active.cell(number, column)
                # Assigned as a value, a long text would be cut and one with = become a formula.
                if isinstance(value, str):
                    cell._value, cell.data_type = value, "s"
                else:
                    cell.value = value
        with atomic_file(path) as file:
            book.save(file)

    def _put(self, package: Package, cells: sheet_xml.Cells, copies: dict[int, int]) -> None:
        member = self._members[self._title]
        xml = package[member]
        # Rows that shared a merged cell get one each, once their tags differ.
        parted = [
            area
            for area in self._merged
            if any(area.left in cells.get(row, ()) for row in range(area.top, area.bottom + 1))
        ]
        for area in parted:
            for row in self._cells.keys() & range(area.top + 1, area.bottom + 1):
                cells.setdefault(row, {}).setdefault(area.left, self._cells[row][area.left - 1])
        try:
            package[member] = sheet_xml.with_cells(
                sheet_xml.unmerged(xml, parted) if parted else xml, cells, copies
            )
        except ValueError as error:
            raise self.error(text_of(error)) from error

    def _forget_stale_results(self, package: Package, cells: sheet_xml.Cells) -> None:
        if not self._formulas.all:
            return
        changed: Spans = {self._title.lower(): {}}
        for row, values in cells.items():
            is_new = row not in self._cells and row != self._header.number
            for column in range(1, len(self.names) + 1) if is_new else values:
                widen(changed[self._title.lower()], column, row)
        stale = self._formulas.using(changed, or_unknown=True)
        for title in {formula.sheet for formula in stale}:
            places = {place for each in stale if each.sheet == title for place in each.cells}
            package[self._members[title]] = without_results(package[self._members[title]], places)
        if 'fullCalcOnLoad="1"' not in package[self._book_member]:
            package[self._book_member] = with_full_calculation(package[self._book_member])

    def _grow_ranges(self, package: Package, growth: Growth) -> None:
        sheet, book = self._members[self._title], self._book_member
        for member in [sheet, *package.related(sheet, "table")]:
            package[member] = with_grown_ranges(package[member], growth)
        package[book] = with_grown_filter_name(package[book], self._position, growth)

    @cached_property
    def _formulas(self) -> Formulas:
        sheet = "'" + self._title.replace("'", "''") + "'!"
        columns = {
            header: f"{sheet}{letters(i)}:{letters(i)}"
            for i, header in enumerate(self.header_of.values(), start=1)
        }
        sheets = {title: self._package[member] for title, member in self._members.items()}
        return Formulas(sheets, self._defined, columns)

    @cached_property
    def _formulas_by_column(self) -> dict[int, dict[int, bool]]:
        found: dict[int, dict[int, bool]] = {}
        for formula in self._formulas.all:
            for (row, column), has_result in formula.cells.items():
                if formula.sheet == self._title and row in self._cells:
                    found.setdefault(column, {})[row] = has_result
        return found

    def _fill_merged_rows(self) -> list[Area]:
        """Give each row the value of a cell that is merged over several, and return those cells."""
        filled = []
        last = max((number for number, cells in self._cells.items() if cells), default=0)
        for area in sheet_xml.merged_areas(self._package[self._members[self._title]]):
            first = self._cells.get(area.top, [])
            area_rows = range(area.top + 1, min(area.bottom, last) + 1)
            # A row that holds nothing else is only the lower part of a tall one.
            rows = [row for row in area_rows if self._cells.get(row)]
            if len(first) >= area.left and rows:
                for row in rows:
                    cells = self._cells[row] = _padded(
                        self._cells[row], max(area.left, len(self._cells[row]))
                    )
                    cells[area.left - 1] = first[area.left - 1]
                filled.append(area)
        return filled

    def _merged_cells(self, row: int) -> dict[str, Any]:
        columns = [area.left for area in self._merged if area.top < row <= area.bottom]
        return {self.names[column - 1]: self._cells[row][column - 1] for column in columns}

    def _keep_escapes(self, book: Any) -> None:
        """Read the shared texts again if openpyxl has turned an escaped escape into a real one."""
        for member in self._package.related(self._book_member, "sharedStrings"):
            if "_x005F_" in (xml := self._package[member]):
                text_of_item = import_extra("openpyxl.cell.text", "excel").Text.from_tree
                texts = [text_of_item(item).content for item in ElementTree.fromstring(xml)]
                for sheet in book.worksheets:
                    sheet._shared_strings = texts

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                # openpyxl warns of what it would drop on saving, but it never saves this file.
                warnings.filterwarnings("ignore", module="openpyxl")
                yield
        except Exception as error:  # A damaged workbook fails in openpyxl in many ways.
            cause = " ".join(str(error).split())
            raise self.error(
                f"this is not a sound xlsx workbook ({cause}). Save it again as xlsx, without a "
                "password."
            ) from error

    def _records(self, sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # Some programs state a size that is too small.
        batches = chunks(enumerate(sheet.iter_rows(values_only=True), start=1), 100)
        while True:
            with self._blamed():
                batch = next(batches, None)
            if not batch:
                return
            if batch[-1][0] > MOST_ROWS:
                raise self.error(f"past the limit of {MOST_ROWS:,} rows in a sheet. Use CSV.")
            yield from (Row(n, tuple(map(sheet_xml.unescaped, cells))) for n, cells in batch)

    def _candidates(self, book: Any) -> list[Any]:
        if (wanted := self.options.sheet) is None:
            return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if named := [s for s in book.worksheets if name_key(s.title) == name_key(str(wanted))]:
            return named[:1]
        raise self.error(f"there is no sheet {wanted!r}. The sheets are {listed(book.sheetnames)}.")

    def _choose_sheet(self, book: Any) -> tuple[Any, Header]:
        """Return the sheet that holds the table, and its header."""
        headers, header_row = {}, self.options.header_row
        for sheet in self._candidates(book):
            with self._blamed():
                n_cells = self._package.count_cells(sheet._worksheet_path, self.limits.cells)
            self.enforce("cells", n_cells)
            head = list(head_of(self._records(sheet), header_row))
            if header := find_header(head, self.expected, header_row):
                headers[sheet] = header
        if not headers:
            advice = with_options("Check `sheet=` and `header_row=`.")
            raise self.error("no column names were found. " + advice)
        counts = {sheet: header.count(self.expected) for sheet, header in headers.items()}
        best = [sheet for sheet in headers if counts[sheet] == max(counts.values())]
        if len(best) > 1 and (counts[best[0]] or not self.expected or not headers[best[0]].number):
            titles = listed([sheet.title for sheet in best])
            advice = with_options("Choose with `sheet=`.")
            raise self.error(f"the table could be any of the sheets {titles}. " + advice)
        return best[0], headers[best[0]]


def _padded(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells[:width], *[None] * (width - len(cells))]


def _storable(cell: Any) -> Any:
    """Return a cell under a type of Excel's that holds all of it, or else as text."""
    if isinstance(cell, datetime) and cell.tzinfo:
        cell = cell.astimezone(UTC).replace(tzinfo=None)
    if isinstance(cell, Decimal) and Decimal(f"{cell:.15g}") == cell:
        cell = float(cell)
    is_date = isinstance(cell, date) and cell.year >= _FIRST_YEAR
    is_time = isinstance(cell, timedelta) or (isinstance(cell, time) and not cell.tzinfo)
    if cell is None or is_date or is_time or sheet_xml.is_number(cell):
        return cell
    return sheet_xml.escaped(cell)
