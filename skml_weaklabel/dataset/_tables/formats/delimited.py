"""CSV and TSV files."""

import csv
import importlib.util
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ...._core.messages import with_options
from ...._io.errors import FileError
from ...._io.source import chunks
from ...._io.text_files import atomic_text
from ...._io.writing import mark_formula, unmark_formula
from ..block import Block, Edit, Row
from ..cells import cell_text, extent
from .header import find_header, head_of, is_surely_data
from .quick_csv import count_records, read_regular
from .table import TableFile
from .text_table import TextTable, ended_alike, line_end

_SEPARATORS = ",;\t|"
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")
_QUOTED = r' *+"(?:[^"]++|"")*+"'


def _own_parser() -> Any:
    """Return a second instance of csv's parser, whose limit on a cell is not the process's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


# Neither Arrow's parser nor pandas's gives a row's own text, which a copy needs.
_PARSER = _own_parser()


class _Guess(NamedTuple):
    """How well a separator fits the start of a file. A greater tuple is a better fit."""

    expected_names: int
    splits_header: bool
    share_of_full_rows: float
    width: int


class DelimitedTable(TextTable):
    needless = ("sheet",)
    has_types = False
    separator: str
    usual_separator = ","

    def _open(self) -> None:
        super()._open()
        self.separator = self._choose_separator()
        self._has_quotes = self.separator != "\t" or not self._has_only_literal_quotes()
        head = self._head(self.separator, self._has_quotes)
        header = find_header(head, self.expected, self.options.header_row)
        if header is None and self.options.header_row:
            cause = with_options("there are no column names here. Check `header_row=`.")
            raise self.error(cause, self.options.header_row)
        if header is None:
            raise self.error("the file is empty. It needs a line of column names, and rows.")
        self._header, self.has_header = header, header.number > 0
        self.set_names(header.cells, header.number)
        # Some programs end every row with a separator. If only some rows do, a cell was split.
        widths = [len(row.cells) for row in head if row.number > header.number]
        self._widest = max(len(self.names), min(widths, default=0))
        quoted = f"{_QUOTED}|" if self._has_quotes else ""
        self._field = re.compile(f"{quoted}[^{re.escape(self.separator)}]*")
        if self.n_lines * len(self.names) > self.limits.cells:
            most = self.limits.cells // len(self.names) + header.number
            n_rows = count_records(self._source.text_chunks(), self._has_quotes, most)
            self.enforce("cells", (n_rows - header.number) * len(self.names))

    def rows(self) -> Iterator[Row]:
        return (row for _, row in self._records_with_rows() if row)

    def read(self) -> Block:
        above = takewhile(lambda record: record.number <= self._header.number, self._own_records())
        start = sum(len(record.text.encode()) for record in above)
        if self.encoding.codec == "utf-8":
            with self._source.binary() as stream:
                content, start = stream.read(), start + len(self.encoding.mark)
        else:
            content = b"".join(map(str.encode, self._source.text_chunks()))
        columns = read_regular(
            content, start, self.separator, self._has_quotes, self._header, self._widest
        )
        if columns is None:
            return super().read()
        by_name = dict(zip(self.names, columns, strict=True))
        return Block(by_name, len(columns[0]), lambda i: next(islice(self.rows(), i, None)).number)

    def header_is_like_data(self) -> bool:
        head = self._head(self.separator, self._has_quotes)
        return head[0].number == self._header.number and is_surely_data(head)

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        with atomic_text(output, self.encoding) as file:
            for chunk in chunks(self._records_with_rows(), chunk_rows, lambda pair: bool(pair[1])):
                changes = edit(Block.of_rows(self.names, [row for _, row in chunk if row]))
                added = [name for name in changes.columns if name not in self.header_of]
                places = {name: i for i, name in enumerate(self.names + added)}
                headers = {name: changes.headers.get(name, name) for name in added}
                position = 0
                for record, row in chunk:
                    if row:
                        cells = [changes.in_row(position), *changes.new_rows.get(position, [])]
                        position += 1
                    else:
                        is_header = record.number >= self._header.number and extent(record.cells)
                        cells = [headers if is_header else {}]
                    # Other programs refuse a row that lacks the cell of a new column.
                    blanks = dict.fromkeys(added if row else [], "")
                    lines = [self._edited(record, blanks | each, places) for each in cells]
                    file.write(ended_alike(lines, self._line_end))

    @classmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: TableFile | None = None) -> None:
        is_same_kind = like is not None and type(like) is cls
        separator = like.separator if like and is_same_kind else None
        with atomic_text(path) as file:
            writer = csv.writer(file, delimiter=separator or cls.usual_separator)
            for i, block in enumerate(blocks):
                if i == 0:
                    headers = like.header_of if like else {}
                    writer.writerow(_safe_text(headers.get(name, name)) for name in block.columns)
                writer.writerows(map(_safe_text, row) for row in block.rows())

    @cached_property
    def _line_end(self) -> str:
        return line_end(next(self.lines())) or "\n"

    def _own_records(self) -> Iterator[Row]:
        return self._records(self.separator, self._has_quotes)

    def _records(self, separator: str, has_quotes: bool = True) -> Iterator[Row]:
        """Yield everything in the file, titles and empty lines too."""
        lines: list[str] = []
        length = 0

        def remembered() -> Iterator[str]:
            nonlocal length
            for line in self.lines():
                length = length + len(line) if lines else len(line)
                if length > self.limits.attributes:
                    self._check_long_record(line, separator, length, number)
                lines.append(line)
                yield line

        quoting = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
        reader = _PARSER.reader(
            remembered(), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
        )
        while True:
            number = reader.line_num + 1
            try:
                cells = next(reader, None)
            except _PARSER.Error as error:
                raise _QuoteError(
                    f"a quoted cell does not end where it should ({error}). Close the quote, "
                    'and write a quote inside it as "".',
                    number,
                    str(self.path),
                ) from None
            if cells is None:
                return
            self.enforce("attributes", len(cells), number)
            yield Row(number, cells, "".join(lines))
            lines.clear()

    def _check_long_record(self, line: str, separator: str, length: int, number: int) -> None:
        """Refuse a record before the parser has filled the memory with it."""
        self.enforce("line_length", length, number)
        if '"' not in line and length == len(line):
            self.enforce("attributes", line.count(separator) + 1, number)

    def _records_with_rows(self) -> Iterator[tuple[Row, Row | None]]:
        """Yield each record, and its cells as a row of data if it is one."""
        n_rows, width, previous = 0, len(self._header.keys), Row(0, [])
        for record, following in pairwise(chain(self._own_records(), [Row(0, [])])):
            is_data = self._header.is_above_data(record)
            n_rows += is_data
            if n_rows * len(self.names) > self.limits.cells:
                self.enforce("cells", n_rows * len(self.names))
            is_odd = len(record.cells) < width and _is_odd(previous, record, following, width)
            yield record, self._as_row(record, is_odd) if is_data else None
            previous = record

    def _head(self, separator: str, has_quotes: bool) -> list[Row]:
        head: list[Row] = []
        try:
            head.extend(head_of(self._records(separator, has_quotes), self.options.header_row))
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
        start = "".join(islice(self._source.text_chunks(), 2))
        guesses = {}
        for separator in dict.fromkeys([usual, *(each for each in _SEPARATORS if each in start)]):
            with suppress(_QuoteError):
                guesses[separator] = self._guess(separator)
        return max(guesses, key=guesses.__getitem__, default=usual)

    def _guess(self, separator: str) -> _Guess:
        head = self._head(separator, True)
        if (header := find_header(head, self.expected, self.options.header_row)) is None:
            return _Guess(0, False, 0, 0)
        width = len(header.cells)
        is_full = [len(row.cells) == width for row in head if row.number >= header.number]
        share = sum(is_full) / len(is_full)
        if header.number:
            return _Guess(header.count(self.expected), width > 1, share, width)
        # With no names to go by, a mark within texts shows itself by rows of unlike widths.
        is_usual = separator == self.usual_separator
        return _Guess(0, width > 1 and (share == 1 or is_usual), share, width * is_usual)

    def _has_only_literal_quotes(self) -> bool:
        """Many TSV files quote nothing, so that a cell may well begin with a quotation mark."""
        if not any('"' in text for text in self._source.text_chunks()):
            return False
        # This is the one pass that parses the file before its width is known.
        self.enforce("cells", sum(text.count("\t") for text in self._source.text_chunks()))
        try:
            return any(map(_joins_whole_rows, self._records("\t")))
        except _QuoteError:
            return True

    def _as_row(self, record: Row, is_odd: bool) -> Row:
        cells, width = list(record.cells), len(self.names)
        if len(cells) > width and (len(cells) > self._widest or extent(cells) > width):
            above = f"the header in line {self._header.number}" if self.has_header else "the first"
            raise self.error(
                f"this row has {len(cells)} cells, but {above} has {width}. "
                f"Put quotes around any cell that holds {self.separator!r}, "
                + with_options("or state `separator=` or `header_row=`."),
                record.number,
            )
        if "'" in record.text:
            cells = list(map(unmark_formula, cells))
        return Row(record.number, cells[:width] + [""] * (width - len(cells)), is_odd=is_odd)

    def _edited(self, record: Row, changes: dict[str, Any], places: dict[str, int]) -> str:
        if not changes:
            return record.text
        body = record.text.rstrip("\r\n")
        fields, start = [], 0
        while start <= len(body) and (match := self._field.match(body, start)):
            fields.append(match.group())
            start = match.end() + 1
        quotes_all = all(field.endswith('"') for field in fields)
        for name, cell in changes.items():
            place = places[name]
            fields += [""] * (place + 1 - len(fields))
            old = fields[place]
            indent = old[: len(old) - len(old.lstrip(" "))]
            is_quoted = old.lstrip(" ").startswith('"') or quotes_all
            fields[place] = indent + self._written(cell, is_quoted)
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


def _is_odd(previous: Row, short: Row, following: Row, width: int) -> bool:
    """Tell a note, a broken row or a cut file from a row whose last empty cells were left out."""
    is_half = width + 1 - len(short.cells) in (len(previous.cells), len(following.cells))
    return len(short.cells) == 1 or is_half or not line_end(short.text)


def _joins_whole_rows(record: Row) -> bool:
    """Tell whether a quoted cell reaches over lines that each have all the tabs of a row."""
    tabs = [line.count("\t") for line in re.findall(r"[^\r\n]+", record.text)]
    return len(tabs) > 1 and min(tabs) == max(tabs) >= max(len(record.cells) - 1, 1)


def _safe_text(cell: Any) -> str:
    if isinstance(cell, int | float):
        return cell_text(cell)
    text = cell if isinstance(cell, str) else cell_text(cell)
    return text if _SIGNED_NUMBER.fullmatch(text) else mark_formula(text)
