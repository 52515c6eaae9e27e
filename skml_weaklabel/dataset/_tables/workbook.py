"""Excel workbooks."""

import shutil
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from ..._core.messages import text_of, with_options
from ..._core.notices import import_extra, warn
from ..._io.source import chunks
from ..._io.writing import atomic_file
from .._options import FileOptions
from . import sheet_xml
from .table import MOST_CELLS, Edit, Row, TableFile, changes_by_row, extent, listed, name_key

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14


class WorkbookTable(TableFile):
    unit = "row"
    needless = ("encoding", "separator")

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        super().__init__(path, expected, options)
        openpyxl = import_extra("openpyxl", "excel")
        with path.open("rb") as file, self._blamed():
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        self.enforce("decompressed_size", size)
        with path.open("rb") as file:
            with self._blamed():
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with closing(book):
                sheet, header = self._choose_sheet(book)
                rows = (row for row in self._records(sheet) if row.number > header.number)
                trimmed = (row._replace(cells=row.cells[: extent(row.cells)]) for row in rows)
                self._rows = [row for row in trimmed if row.cells]
        self._member, self._header_number = sheet._worksheet_path, header.number
        width = max(extent(row.cells) for row in [header, *self._rows])
        self.set_names(_padded(header.cells, width), header.number)
        self.check_size(len(self._rows))
        with zipfile.ZipFile(path) as archive:
            self._warn_of_lost_values(archive.read(self._member))

    def rows(self) -> Iterator[Row]:
        for row in self._rows:
            if self.holds_data(row.cells):
                yield row._replace(cells=_padded(row.cells, len(self.names)))

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        changes: dict[int, dict[str, Any]] = {}
        for rows in chunks(self.rows(), chunk_rows):
            columns = edit(rows)
            changes |= changes_by_row(columns, rows)
        added = [name for name in columns if name not in self.names]
        changes[self._header_number] = {name: name for name in added}
        positions = {name: i for i, name in enumerate(self.names + added, start=1)}
        cells = {
            number: {positions[name]: cell for name, cell in row.items()}
            for number, row in changes.items()
            if row
        }
        with (
            zipfile.ZipFile(self.path) as source,
            atomic_file(output) as file,
            zipfile.ZipFile(file, "w") as target,
        ):
            try:
                sheet = sheet_xml.with_cells(source.read(self._member), cells)
            except ValueError as error:
                raise self.error(text_of(error)) from error
            if added and sheet_xml.has_sortable_range(sheet):
                warn(
                    f"In {output}, the new column {added[0]!r} lies outside the sheet's filter or "
                    "table. Extend that to the column before you sort, or its cells stay behind."
                )
            for member in source.infolist():
                if member.filename == self._member:
                    target.writestr(_like(member), sheet)
                else:
                    with source.open(member) as old, target.open(_like(member), "w") as new:
                        shutil.copyfileobj(old, new)

    @classmethod
    def create(cls, path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        book = import_extra("openpyxl", "excel").Workbook()
        for number, row in enumerate(chain([names], rows), start=1):
            if number > _MOST_ROWS or len(row) > _MOST_COLUMNS:
                raise ValueError(f"{path}: the table is larger than a sheet. Save it as CSV.")
            for column, value in enumerate(map(_storable, row), start=1):
                cell = book.active.cell(number, column, value)
                if isinstance(value, str):
                    cell.data_type = "s"  # Else text that begins with = is stored as a formula.
        with atomic_file(path) as file:
            book.save(file)

    def _warn_of_lost_values(self, xml: bytes) -> None:
        if place := sheet_xml.uncomputed_formula(xml):
            self.warn(
                f"the formula in {place} has no stored result, so it is read as empty. Open "
                "the workbook in a spreadsheet program, and save it."
            )
        if place := sheet_xml.merged_rows(xml, below=self._header_number):
            self.warn(
                f"the cells {place} are merged, so only the first of these rows has their value. "
                "Unmerge them, and give each row its own."
            )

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
        rows = enumerate(sheet.iter_rows(values_only=True), start=1)
        batches, n_cells = chunks(rows, 1000), 0
        while True:
            with self._blamed():
                batch = next(batches, None)
            if not batch:
                return
            n_cells += sum(len(cells) for _, cells in batch)
            if batch[-1][0] > _MOST_ROWS or n_cells > MOST_CELLS:
                raise self.error(
                    f"past the limit of {_MOST_ROWS:,} rows or {MOST_CELLS:,} cells in a sheet. "
                    "Save the table as CSV."
                )
            yield from (Row(number, tuple(map(_unescaped, cells))) for number, cells in batch)

    def _candidates(self, book: Any) -> list[Any]:
        if (wanted := self.options.sheet) is None:
            return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if named := [s for s in book.worksheets if name_key(s.title) == name_key(str(wanted))]:
            return named[:1]
        raise self.error(f"there is no sheet {wanted!r}. The sheets are {listed(book.sheetnames)}.")

    def _choose_sheet(self, book: Any) -> tuple[Any, Row]:
        """Return the sheet that holds the table, and its header."""
        headers = {
            sheet: header
            for sheet in self._candidates(book)
            if (header := self.find_header(list(self.head_of(self._records(sheet)))))
        }
        if not headers:
            advice = with_options("Check `sheet=` and `header_row=`.")
            raise self.error("no column names were found. " + advice)
        counts = {sheet: self.count_expected(row) for sheet, row in headers.items()}
        best = [sheet for sheet in headers if counts[sheet] == max(counts.values())]
        if len(best) > 1 and (counts[best[0]] or not self.expected):
            titles = listed([sheet.title for sheet in best])
            advice = with_options("Choose with `sheet=`.")
            raise self.error(f"the table could be any of the sheets {titles}. " + advice)
        return best[0], headers[best[0]]


def _unescaped(cell: Any) -> Any:
    """openpyxl leaves the escape with which Excel stores a carriage return."""
    return cell.replace("_x000D_", "\r") if isinstance(cell, str) else cell


def _padded(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells[:width], *[None] * (width - len(cells))]


def _like(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """Return a new entry, since writing changes the one it is given."""
    entry = zipfile.ZipInfo(member.filename, member.date_time)
    entry.compress_type, entry.file_size = member.compress_type, member.file_size
    return entry


def _storable(cell: Any) -> Any:
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.astimezone(UTC).replace(tzinfo=None)
    if cell is None or isinstance(cell, date) or sheet_xml.is_number(cell):
        return cell
    return sheet_xml.storable_text(cell)
