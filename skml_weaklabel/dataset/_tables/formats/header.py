"""Finding the column names of a CSV file or a sheet, below any title."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from statistics import median
from typing import Any

from ..._names import name_key
from ..block import Row
from ..cells import cell_text, extent

#: The header is sought in this many rows that are not empty, within this many lines.
_HEAD_ROWS, _HEAD_LINES = 100, 10_000
#: Long rows take long to compare, and a title is not among them.
_FEWEST_HEAD_ROWS, _HEAD_CHARACTERS = 12, 200_000
_GIVEN_NAME = re.compile(r"column ([0-9]+)")
_FIRST_OF_SEVERAL = re.compile(r"(.+?)s?[ .#/\[(-]*1[\])]?")
#: With so many, a cell is a text.
_FEWEST_WORDS = 3
_is_number = re.compile(r"[-+0-9.,e]*[0-9]").fullmatch


@dataclass(frozen=True)
class Header:
    #: The row that has the names, or 0 if the file has none.
    number: int
    cells: Sequence[Any]

    @cached_property
    def keys(self) -> list[str]:
        return [name_key(cell_text(cell)) for cell in self.cells[: extent(self.cells)]]

    def count(self, expected: Sequence[str]) -> int:
        """Count the expected names among these, and those of numbered columns such as Tag 1."""
        # Most cells of a wide table are numbers, which take long to normalise.
        has_numbers = any(map(_is_number, expected))
        texts = {c for c in self.cells if has_numbers or (isinstance(c, str) and not _is_number(c))}
        keys = {name_key(cell_text(text)) for text in texts}
        stems = {match[1] for key in keys if (match := _FIRST_OF_SEVERAL.fullmatch(key))}
        return sum(
            key in keys or key.removesuffix("s") in stems for key in set(map(name_key, expected))
        )

    def is_above_data(self, row: Row) -> bool:
        return row.number > self.number and self.holds_data(row.cells)

    def holds_data(self, cells: Sequence[Any]) -> bool:
        """Tell a row of data from an empty one, and from the header that joined files repeat."""
        keys = self.keys
        is_header = (
            1 < len(keys) <= len(cells)
            and name_key(cell_text(cells[0])) == keys[0]
            and [name_key(cell_text(cell)) for cell in cells[: len(keys)]] == keys
        )
        return not is_header and extent(cells) > 0


def head_of(rows: Iterable[Row], header_row: int | None) -> Iterator[Row]:
    """Yield the first rows that are not empty, from the stated header on."""
    start = header_row or 1
    nearby = takewhile(lambda row: row.number < start + _HEAD_LINES, rows)
    filled = (row for row in nearby if row.number >= start and extent(row.cells))
    size = 0
    for count, row in enumerate(islice(filled, _HEAD_ROWS)):
        if count >= _FEWEST_HEAD_ROWS and size > _HEAD_CHARACTERS:
            return
        size += len(row.text)
        yield row


def find_header(
    head: Sequence[Row], expected: Sequence[str], header_row: int | None
) -> Header | None:
    if not head:
        return None
    if header_row:
        return Header(header_row, head[0].cells) if head[0].number == header_row else None
    headers = [Header(row.number, row.cells) for row in head]
    matches = [header.count(expected) for header in headers]
    are_given = bool(expected) and all(_GIVEN_NAME.fullmatch(name_key(n)) for n in expected)
    if header_row == 0 or (not max(matches) and (are_given or is_surely_data(head))):
        return _without_header(head, expected if are_given else ())
    best = [header for header, count in zip(headers, matches, strict=True) if count == max(matches)]
    extents = Counter(extent(row.cells) for row in head)
    usual = max(extents, key=lambda width: (extents[width], width))
    # A title is narrower than the table below it.
    return next((header for header in best if extent(header.cells) >= usual), best[0])


def is_surely_data(head: Sequence[Row]) -> bool:
    """Tell whether each cell of the first row is like those below it, which no name is."""
    first = Header(head[0].number, head[0].cells)
    rest = [row.cells for row in head if first.is_above_data(row)]
    is_numbering = first.keys == list(map(str, range(len(first.cells))))  # As pandas names them.
    if not rest or is_numbering or len(first.keys) < max(map(extent, rest)) - 1:
        return False
    is_telling = False
    for i, text in enumerate(map(cell_text, first.cells)):
        others = [other for row in rest if i < len(row) and (other := cell_text(row[i]))]
        if not text or _recurs(text, others):
            is_telling = True
        elif others and not _is_alike(text, others):
            return False
    return is_telling


def _recurs(text: str, others: list[str]) -> bool:
    """Tell whether a value, or one of the tags in it, is found in other cells."""
    tags = re.compile(r"[^|;,\s]+" if " " in text else r"[^|;,]+")
    own = {tag.strip() for tag in tags.findall(text)}
    found = {tag.strip() for other in others for tag in tags.findall(other)}
    return len(own & found) >= len(own) / 2


def _is_alike(text: str, others: list[str]) -> bool:
    if min(len(text.split()), median(len(other.split()) for other in others)) >= _FEWEST_WORDS:
        return len(text) >= median(map(len, others)) / 3
    return _shape(text) != text and _shape(text) in map(_shape, others)


def _shape(text: str) -> str:
    return re.sub(r"[-+]?[0-9][0-9.,]*", "0 ", text)


def _without_header(head: Sequence[Row], expected: Sequence[str]) -> Header:
    width = max(len(row.cells) for row in head)
    names = [f"column_{number}" for number in range(1, width + 1)]
    # New rows lack the column of tags, which may have stood before the others.
    is_shifted = len(expected) == width > Header(0, names).count(expected)
    return Header(0, list(expected) if is_shifted else names)
