"""Numbers and dates as people write them, each in one of two conventions."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from .block import Block
from .cells import SPREADSHEET_ERRORS, cell_text, is_missing

#: Among numbers or dates, these say plainly that a value is not known.
_NO_VALUE = {"unknown", "missing", "not available", "not applicable", "nil", "tbd", ".", "---"}
_NO_VALUE |= SPREADSHEET_ERRORS
_LONGEST = 50

# The full-width forms, and the minus sign of print.
_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x2212: ord("-")}
_CURRENCY = re.compile(r"\s*(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b)\s*")
_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\u2019"
# A leading zero marks a code, such as 007.
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?[0-9])(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}([{other}{_GROUPING}][0-9]{{3}})+"
        rf"|[1-9][0-9]?([{other}][0-9]{{2}})+[{other}][0-9]{{3}})?([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
# As a spreadsheet, Python and pandas write a length of time.
_DURATION = re.compile(r"-?([0-9]{1,4} days?,? \+?)?[0-9]{1,5}:[0-5][0-9]:[0-5][0-9](\.[0-9]+)?")
_TIME = r"(?:(?:T|,? +)[0-9]{1,2}:[0-9]{2}.*)?"
_YEAR_FIRST = re.compile(rf"[0-9]{{4}}([-/.])[0-9]{{1,2}}\1[0-9]{{1,2}}{_TIME}")
_YEAR_LAST = re.compile(rf"([0-9]{{1,2}})([-/.])([0-9]{{1,2}})\2([0-9]{{4}}|[0-9]{{2}}){_TIME}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|\.)?"
_IN_WORDS = re.compile(
    rf"(?:[a-z]+,? )?(?:{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY}),?[- ](?:[0-9]{{2}}){{1,2}}{_TIME}",
    re.IGNORECASE,
)


def read_number(cell: Any, mark: str) -> float | None:
    """Return a cell's number. A duration or a time of day counts in seconds."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, time):
        cell = cell_text(cell)
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        return _finite(cell if isinstance(cell, int) else float(cell))
    return _parse_number(cell, mark) if isinstance(cell, str) and len(cell) <= _LONGEST else None


@lru_cache(maxsize=2**15)
def _parse_number(text: str, mark: str) -> float | None:
    text = _CURRENCY.sub("", text.strip().translate(_TO_ASCII))
    if _DURATION.fullmatch(text):
        return pd.Timedelta(text).total_seconds()
    if text.endswith("-"):
        text = "-" + text[:-1]
    if text.startswith("(") and text.endswith(")"):  # An accountant's minus.
        text = "-" + text[1:-1]
    is_percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if not _NUMBERS[mark].fullmatch(text):
        return None
    text = re.sub(rf"[^-+0-9eE{mark}]", "", text).replace(mark, ".")
    number = int(text) if text.lstrip("+-").isdigit() else float(text)
    return _finite(number / 100 if is_percent else number)


def _finite(number: float) -> float | None:
    return number if abs(number) <= sys.float_info.max else None


def read_date(cell: Any, order: str) -> datetime | None:
    """Return a date without a time zone, in UTC if it had one."""
    try:
        moment = _parse_date(cell.strip(), order) if isinstance(cell, str) else cell
        if isinstance(moment, datetime):
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return datetime(moment.year, moment.month, moment.day) if isinstance(moment, date) else None


def _parse_date(text: str, order: str) -> datetime | None:
    if len(text) > _LONGEST:
        return None
    if _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        return _parse_freely(text)
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = match.groups()
        if mark == "." and len(first + second + year) < 6:  # A version, such as 1.2.10.
            return None
        day, month = (first, second) if order == "day-first" else (second, first)
        moment = _parse_freely(f"{month}/{day}/{year}{text[match.end(4) :]}")
        # dateutil swaps the day and the month where it must.
        return moment if (moment.day, moment.month) == (int(day), int(month)) else None
    return _parse_freely(text) if _IN_WORDS.fullmatch(text) else None


@lru_cache(maxsize=2**15)
def _parse_freely(text: str) -> datetime:
    # dateutil would take GMT+2 for two hours behind, as POSIX does.
    text = re.sub(r"(?:GMT|UTC) ?(?=[-+][0-9])", "", text)
    # A zone's abbreviation, such as CST, may mean several zones, so only an offset counts.
    return parser.parse(text, tzinfos=lambda name, offset: offset)


@dataclass(frozen=True)
class Notation:
    """A kind of value that can be written in two ways."""

    role: str
    #: The argument of ``load`` that states the convention.
    argument: str
    conventions: tuple[str, str]
    #: Returns ``None`` for a cell that is no such value in that convention.
    read: Callable[[Any, str], Any]
    dtype: str

    def read_either(self, cell: Any) -> Any:
        value = self.read(cell, self.conventions[0])
        return self.read(cell, self.conventions[1]) if value is None else value


NOTATIONS = {
    "number": Notation("number", "decimal", (".", ","), read_number, "float64"),
    "date": Notation(
        "date", "date_order", ("day-first", "month-first"), read_date, "datetime64[us]"
    ),
}


class Example(NamedTuple):
    """A cell for a message to show."""

    text: str
    block: Block
    position_in_block: int
    n_rows_above_block: int

    @property
    def position(self) -> int:
        return self.n_rows_above_block + self.position_in_block

    @property
    def number(self) -> int:
        return self.block.number(self.position_in_block)


@dataclass
class NotationEvidence:
    """What a column's cells tell about its convention."""

    notation: Notation
    #: For each convention, a cell that only it can read.
    telling: dict[str, Example] = field(default_factory=dict)
    #: A cell that the conventions read differently.
    doubtful: Example | None = None
    unreadable: Example | None = None
    n_rows: int = 0

    def add(self, block: Block, name: str) -> None:
        column = block[name]
        if self.notation.role == "number" and column.numbers:
            cells = [
                (position, column[position]) for position in column.numbers.telling_positions()
            ]
        else:
            _, firsts = np.unique(column.codes, return_index=True)
            cells = list(zip(firsts.tolist(), column.distinct, strict=True))
        for position, cell in cells:
            if is_missing(text := cell_text(cell)) or text.lower() in _NO_VALUE:
                continue
            example = Example(text, block, position, self.n_rows)
            values = {each: self.notation.read(cell, each) for each in self.notation.conventions}
            readers = [each for each, value in values.items() if value is not None]
            if not readers:
                self.unreadable = self.unreadable or example
            elif len(readers) == 1:
                self.telling.setdefault(readers[0], example)
            elif len(set(values.values())) > 1:
                self.doubtful = self.doubtful or example
        self.n_rows += block.n_rows
