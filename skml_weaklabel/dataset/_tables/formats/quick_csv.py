"""Reading a regular CSV file with Arrow, which is many times faster than reading it row by row."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..block import Column
from .header import Header

_LARGEST_BLOCK = 2**31 - 1
_COLUMNS_SIFTED = 20
_SPACE = r"[\s\pZ\x{0b}\x{1c}-\x{1f}\x{85}]"


def read_regular(
    body: str, separator: str, has_quotes: bool, header: Header, width: int
) -> list[Column] | None:
    """Return the columns under a header, or ``None`` unless every row has ``width`` cells.

    Whatever Arrow might read otherwise than ``csv`` does gives ``None`` too.
    """
    content = body.encode()
    has_odd_start = body.startswith("\ufeff") or len(content) >= _LARGEST_BLOCK
    if has_odd_start or not separator.isascii() or not content.strip():
        return None
    if has_quotes and '"' in body and not _has_regular_quotes(content, separator):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.py_buffer(content),
            csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if has_quotes else False,
                newlines_in_values=True,
            ),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    n_named = len(header.cells)
    if any(pc.any(pc.not_equal(extra, "")).as_py() for extra in table.columns[n_named:]):
        return None
    table = _rows_of_data(table.select(range(n_named)), header)
    has_marks = "'" in body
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


def _has_regular_quotes(content: bytes, separator: str) -> bool:
    """Tell whether each quoted cell has its quotes right beside the separators."""
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    pattern = rf"\A{cell}(?:[{ends}]{cell})*\z"
    return pc.match_substring_regex(pa.scalar(content, pa.binary()), pattern).as_py()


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
