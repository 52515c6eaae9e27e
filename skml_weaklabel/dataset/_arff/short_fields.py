"""Comma-separated fields of up to eight characters, each handled as one 64-bit integer.

Most published files hold little else, and this reads them faster than ``numpy.loadtxt``.
"""

import numpy as np

from ..._core.arrays import Array

_POWERS_OF_TEN = 10.0 ** np.arange(9)


def _every_byte(value: int) -> np.uint64:
    return np.uint64(value * 0x0101010101010101)


class ShortFields:
    """The fields of ASCII lines; ``words`` holds the eight bytes that end each one."""

    def __init__(self, lines: list[str]) -> None:
        text = ",".join(["0" * 8, *lines, ""]).encode("ascii")
        characters = np.frombuffer(text, dtype=np.uint8)
        self._text, self._commas = text, np.flatnonzero(characters == ord(","))
        starts, ends = self._commas[:-1] + 1, self._commas[1:]
        self.lengths = ends - starts
        self._negative = characters.take(starts) == ord("-")
        self.words: Array = np.ndarray((len(text) - 7,), "<u8", text, strides=(1,))[ends - 8]

    def ends_lines(self, lines: list[str], per_line: int) -> bool:
        """Tell whether every line has exactly ``per_line`` fields."""
        line_ends = np.cumsum([8, *(len(line) + 1 for line in lines)])
        return np.array_equal(self._commas[::per_line], line_ends)

    def texts(self, fields: Array) -> Array:
        """Return these fields as byte strings; one that is longer than eight comes back empty."""
        return (self.words[fields] >> (64 - 8 * self.lengths[fields]).astype("u8")).view("S8")

    def text(self, field: int) -> bytes:
        return self._text[self._commas[field] + 1 : self._commas[field + 1]]

    def decimals(self) -> tuple[Array, Array]:
        """Return each field as a number, and whether it really is of the form ``-12.345``."""
        lengths = self.lengths - self._negative
        # Digits become 0 to 9 and a point 0x1E, which unlike them has bit 4 set.
        digits = self.words ^ _every_byte(ord("0"))
        digits &= _every_byte(0xFF) << (64 - 8 * lengths).view(np.uint64)
        point = (digits >> 4) & _every_byte(1)
        digits ^= point * 0x1E
        has_point = point != 0
        before_point = point - has_point
        valid = (point & before_point == 0) & (digits & (point * 0xFF) == 0)
        valid &= (digits + _every_byte(0x76)) & _every_byte(0x80) == 0
        valid &= (lengths > has_point) & (lengths <= 8)
        # Move the digits before the point up by one byte, over it.
        digits += (digits & before_point) * 0xFF
        # Join neighbouring digits into pairs, then fours, then all eight.
        for bits, mask in ((8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF)):
            digits *= 10 ** (bits // 8) << bits | 1
            digits >>= bits
            digits &= mask
        places = (point * 0x0706050403020100 >> 56).view(np.int64)
        # Both are exact in a double, so their quotient is rounded just as float() rounds.
        numbers = digits.view(np.int64) / _POWERS_OF_TEN.take(places, mode="clip")
        numbers *= 1 - 2 * self._negative.view(np.int8)
        return numbers, valid
