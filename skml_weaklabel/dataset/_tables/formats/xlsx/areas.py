"""Rectangles of cells, as ``B2:D9`` names them."""

import re
from functools import reduce
from typing import NamedTuple

MOST_ROWS, MOST_COLUMNS = 2**20, 2**14


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def named(cls, reference: str) -> "Area":
        """Read a cell or a range, which may be of whole columns or rows."""
        corners = [
            re.findall(r"([A-Z]*)([0-9]*)", c)[0] for c in reference.replace("$", "").split(":")
        ]
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(
            column_number(left) or 1,
            int(top or 1),
            column_number(right) or MOST_COLUMNS,
            int(bottom or MOST_ROWS),
        )

    def name(self, fixed: str = "") -> str:
        corners = ((self.left, self.top), (self.right, self.bottom))
        return ":".join(f"{fixed}{letters(column)}{fixed}{row}" for column, row in corners)

    def has(self, column: int, row: int) -> bool:
        return self.left <= column <= self.right and self.top <= row <= self.bottom


def column_number(name: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, name, 0)


def letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (letters(before) if before else "") + chr(ord("A") + last)
