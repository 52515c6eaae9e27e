"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..._core.messages import with_options
from ..._io.errors import FileError
from ..._io.source import chunks
from ..._io.text_files import atomic_text
from ..._io.writing import mark_formula, unmark_formula
from .._options import FileOptions
from .table import Edit, Row, cell_text, changes_by_row, extent
from .text_table import TextTable

_SEPARATORS = ",;\t|"
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+([.,][0-9]+)?")
_QUOTED = r' *+"(?:[^"]++|"")*+"'


class _Guess(NamedTuple):
    """How well a separator fits the start of a file. A greater tuple is a better fit."""

    expected_names: int
    splits_header: bool
    share_of_full_rows: float
    width: int


class DelimitedTable(TextTable):
    needless = ("sheet",)
    separator: str
    usual_separator = ","

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        super().__init__(path, expected, options)
        self.separator = self._choose_separator()
        self._has_quotes = self.separator != "\t" or not self._has_only_literal_quotes()
        head = self._head(self.separator, self._has_quotes)
        header = self.find_header(head)
        if header is None and options.header_row is not None:
            cause = with_options("there are no column names here. Check `header_row=`.")
            raise self.error(cause, options.header_row)
        if header is None:
            raise self.error("the file is empty. It needs a line of column names, and rows.")
        self._header = header
        self.set_names(header.cells, header.number)
        # Some programs end every row with a separator. If only some rows do, a cell was split.
        widths = [len(row.cells) for row in head if row.number > header.number]
        self._widest = max(len(self.names), min(widths, default=0))
        quoted = f"{_QUOTED}|" if self._has_quotes else ""
        self._field = re.compile(f"{quoted}[^{re.escape(self.separator)}]*")

    def rows(self) -> Iterator[Row]:
        short = None
        for record in self._records(self.separator, self._has_quotes):
            if self._is_data(record):
                if short is None and len(record.cells) < extent(self._header.cells):
                    short = record
                yield self._as_row(record)
        if short:
            cause = (
                "this row has fewer cells than the header, so the rest are read as empty. If it "
                "is a note, a total, or part of the row above, mend it. Later rows may be alike."
            )
            self.warn(cause, short.number)

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        records = self._records(self.separator, self._has_quotes)
        with atomic_text(output, self.encoding) as file:
            for record in records:
                if record.number == self._header.number:
                    break
                file.write(record.text)
            positions: dict[str, int] = {}
            for chunk in chunks(records, chunk_rows, self._is_data):
                rows = [self._as_row(record) for record in chunk if self._is_data(record)]
                columns = edit(rows)
                if not positions:
                    added = [name for name in columns if name not in self.names]
                    positions = {name: i for i, name in enumerate(self.names + added)}
                    new_names = {name: name for name in added}
                    file.write(self._edited(self._header, new_names, positions))
                changes = changes_by_row(columns, rows)
                for record in chunk:
                    is_header = record.number not in changes and extent(record.cells)
                    cells = new_names if is_header else changes.get(record.number, {})
                    file.write(self._edited(record, cells, positions))

    @classmethod
    def create(cls, path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with atomic_text(path) as file:
            writer = csv.writer(file, delimiter=cls.usual_separator)
            writer.writerow(map(_safe_text, names))
            writer.writerows(map(_safe_text, row) for row in rows)

    def _records(self, separator: str, has_quotes: bool = True) -> Iterator[Row]:
        """Yield everything in the file, titles and empty lines too."""
        lines: list[str] = []

        def remembered() -> Iterator[str]:
            for line in self.lines():
                lines.append(line)
                yield line

        quoting: Any = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
        reader = csv.reader(
            remembered(), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
        )
        while True:
            number = reader.line_num + 1
            # csv has no limit per reader, and pandas's parser does not give a row's own text,
            # which a copy needs. So the process's limit is set for one row, and put back.
            usual_limit = csv.field_size_limit(min(self.limits.line_length, 2**31 - 1))
            try:
                cells = next(reader, None)
            except csv.Error as error:
                raise _QuoteError(
                    f"a quoted cell does not end where it should ({error}). Close the quote, "
                    'and write a quote inside it as "".',
                    number,
                    str(self.path),
                ) from None
            finally:
                csv.field_size_limit(usual_limit)
            if cells is None:
                return
            self.enforce("attributes", len(cells), number)
            yield Row(number, cells, "".join(lines))
            lines.clear()

    def _head(self, separator: str, has_quotes: bool) -> list[Row]:
        head: list[Row] = []
        try:
            head.extend(self.head_of(self._records(separator, has_quotes)))
        except _QuoteError:
            if not head:
                raise
        # Excel's hint about the separator is no header.
        return [row for row in head if not re.fullmatch(r'"?sep=."?\s*', row.text)]

    def _choose_separator(self) -> str:
        if (stated := self.options.separator) is not None:
            stated = {"tab": "\t", "\\t": "\t"}.get(stated, stated)
            if not isinstance(stated, str) or len(stated) != 1 or stated in '"\r\n ':
                demand = with_options("`separator=` must be one character, or 'tab'; ")
                raise ValueError(demand + f"got {stated!r}.")
            return stated
        usual = self.usual_separator
        guesses = {}
        for separator in dict.fromkeys(usual + _SEPARATORS):
            with suppress(_QuoteError):
                guesses[separator] = self._guess(separator)
        return max(guesses, key=guesses.__getitem__, default=usual)

    def _guess(self, separator: str) -> _Guess:
        head = self._head(separator, True)
        if (header := self.find_header(head)) is None:
            return _Guess(0, False, 0, 0)
        width = len(header.cells)
        is_full = [len(row.cells) == width for row in head if row.number >= header.number]
        return _Guess(self.count_expected(header), width > 1, sum(is_full) / len(is_full), width)

    def _has_only_literal_quotes(self) -> bool:
        """Many TSV files quote nothing, so that a cell may well begin with a quotation mark."""
        try:
            return any(map(_joins_whole_rows, self._records("\t")))
        except _QuoteError:
            return True

    def _is_data(self, record: Row) -> bool:
        return record.number > self._header.number and self.holds_data(record.cells)

    def _as_row(self, record: Row) -> Row:
        cells, width = list(record.cells), len(self.names)
        if len(cells) > width and (len(cells) > self._widest or extent(cells) > width):
            raise self.error(
                f"this row has {len(cells)} cells, but the header in line {self._header.number} "
                f"has {width}. Put quotes around any cell that holds {self.separator!r}, "
                + with_options("or state `separator=` or `header_row=`."),
                record.number,
            )
        if "'" in record.text:
            cells = list(map(unmark_formula, cells))
        return record._replace(cells=cells[:width] + [""] * (width - len(cells)))

    def _edited(self, record: Row, changes: dict[str, Any], positions: dict[str, int]) -> str:
        if not changes:
            return record.text
        body = record.text.rstrip("\r\n")
        fields, start = [], 0
        while start <= len(body) and (match := self._field.match(body, start)):
            fields.append(match.group())
            start = match.end() + 1
        quotes_all = all(field.endswith('"') for field in fields)
        for name, cell in changes.items():
            position = positions[name]
            fields += [""] * (position + 1 - len(fields))
            old = fields[position]
            indent = old[: len(old) - len(old.lstrip(" "))]
            is_quoted = old.lstrip(" ").startswith('"') or quotes_all
            fields[position] = indent + self._written(cell, is_quoted)
        return self.separator.join(fields) + record.text[len(body) :]

    def _written(self, cell: Any, is_quoted: bool) -> str:
        text = _safe_text(cell)
        splits = any(mark in text for mark in (self.separator, "\r", "\n"))
        if not self._has_quotes:
            if splits:
                raise self.error(f"its cells have no quotes, so none can hold {text!r}. Use CSV.")
            return text
        return '"' + text.replace('"', '""') + '"' if is_quoted or splits or '"' in text else text


class TabbedTable(DelimitedTable):
    usual_separator = "\t"


class _QuoteError(FileError):
    """The quotes of a file do not pair up, at least with the separator that was tried."""


def _joins_whole_rows(record: Row) -> bool:
    """Tell whether a quoted cell reaches over lines that each have all the tabs of a row."""
    tabs = [line.count("\t") for line in re.findall(r"[^\r\n]+", record.text)]
    return len(tabs) > 1 and min(tabs) == max(tabs) >= max(len(record.cells) - 1, 1)


def _safe_text(cell: Any) -> str:
    if isinstance(cell, int | float):
        return cell_text(cell)
    text = cell if isinstance(cell, str) else cell_text(cell)
    return text if _SIGNED_NUMBER.fullmatch(text) else mark_formula(text)
