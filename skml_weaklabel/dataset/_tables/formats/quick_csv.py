"""Reading a regular CSV file with Arrow, which is many times faster than reading it row by row."""

import codecs
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..block import Column
from .header import Header

_LARGEST_TEXT = 2**31 - 1
_SMALLEST_BLOCK = 2**22
_COLUMNS_SIFTED = 20
_SPACE = r"[\s\pZ\x{0b}\x{1c}-\x{1f}\x{85}]"


def read_regular(
    content: bytes, start: int, separator: str, has_quotes: bool, header: Header, width: int
) -> list[Column] | None:
    """Return the columns under a header, or ``None`` unless every row has ``width`` cells.

    The rows are the UTF-8 ``content`` from ``start`` on. Whatever Arrow might read otherwise than
    ``csv`` does gives ``None`` too.
    """
    is_odd = content.startswith(codecs.BOM_UTF8, start) or len(content) >= _LARGEST_TEXT
    if is_odd or not separator.isascii():
        return None
    body = pa.py_buffer(content)[start:]
    is_quoted = has_quotes and content.find(b'"', start) >= 0
    if is_quoted and not _has_regular_quotes(body, separator):
        return None
    names = list(map(str, range(width)))
    block_size = max(len(body) // pa.cpu_count() + 1, _SMALLEST_BLOCK)
    try:
        table = csv.read_csv(
            body,
            csv.ReadOptions(block_size=block_size, column_names=names),
            csv.ParseOptions(
                delimiter=separator, quote_char=is_quoted and '"', newlines_in_values=is_quoted
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    n_named = len(header.cells)
    if any(pc.any(pc.not_equal(extra, "")).as_py() for extra in table.columns[n_named:]):
        return None
    table = _rows_of_data(table.select(range(n_named)), header)
    has_marks = b"'" in content
    return [Column(_unmarked(column) if has_marks else column) for column in table.columns]


def count_records(texts: Iterable[str], has_quotes: bool, most: int) -> int:
    """Count the lines that are not empty, nor end within quotes. Stop once there are too many."""
    count, n_quotes, last = 0, 0, "\n"
    for text in filter(None, texts):
        letters = np.frombuffer((last + text).encode(), np.uint8)
        is_end = (letters == ord("\n")) | (letters == ord("\r"))
        ends = np.flatnonzero(is_end[1:] & ~is_end[:-1])
        quotes = np.flatnonzero((letters[1:] == ord('"')) & has_quotes)
        count += int(np.count_nonzero((n_quotes + np.searchsorted(quotes, ends)) % 2 == 0))
        n_quotes, last = n_quotes + len(quotes), "\n" if text[-1] in "\r\n" else " "
        if count > most:
            break
    return count + (last != "\n")


def _has_regular_quotes(body: Any, separator: str) -> bool:
    """Tell whether each quoted cell has its quotes right beside the separators."""
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    pattern = rf"\A{cell}(?:[{ends}]{cell})*\z"
    offsets = pa.py_buffer(np.array([0, len(body)], np.int32))
    whole = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, body])
    return pc.match_substring_regex(whole, pattern)[0].as_py()


def _rows_of_data(table: Any, header: Header) -> Any:
    """Leave out empty rows and repeated headers, after ruling most rows out column by column."""
    doubtful = np.arange(table.num_rows)
    for column, cell in zip(table.columns[:_COLUMNS_SIFTED], header.cells, strict=False):
        word = next(iter(re.findall(r"[a-z0-9]+", cell.lower())), "")
        could_be_other = pc.match_substring_regex(
            column.take(doubtful), rf"(?i)\A{_SPACE}*\z|{word}"
        )
        doubtful = doubtful[could_be_other.to_numpy()]
    if not len(doubtful):
        return table
    rows = zip(*(column.take(doubtful).to_pylist() for column in table.columns), strict=True)
    is_data = np.ones(table.num_rows, dtype=bool)
    is_data[doubtful] = list(map(header.holds_data, rows))
    return table.filter(is_data)


def _unmarked(column: Any) -> Any:
    """Take off the apostrophe that keeps a spreadsheet from running a text."""
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, rf"\A'('*{_SPACE}*[=+\-@])", r"\1")
