"""The vectorised path for rows with no quote, comment, weight or fault.

It never raises. What it does not recognise it declines, and the tokeniser decides.
"""

from itertools import groupby

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix
from .header import Attribute

_PLAIN = bytes(set(range(0x21, 0x7F)) - set(b"'\"%{}"))
# Stands in for "?": it parses as NaN, and is told from a written "nan" in nominal columns.
_MISSING = "+nAn"
_BLANK_TO_NUMPY = "\0\x1c\x1d\x1e\x1f"
_WIDEST_VALUE = 64
# Past this, counting a line's values first is cheaper than splitting a damaged one.
_LONG_LINE = 2**20

_POWERS_OF_TEN = 10.0 ** np.arange(9)


class PlainRowReader:
    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        declarations = dict.fromkeys(a.values for a in attributes if a.kind == "nominal")
        self._tables = [_NominalTable(values) for values in declarations]
        number_of = {values: number for number, values in enumerate(declarations)}
        #: Each attribute's table of values, or -1 if it is numeric.
        self._table_of = np.array(
            [number_of[a.values] if a.kind == "nominal" else -1 for a in attributes]
        )
        order = np.argsort(self._table_of, kind="stable")
        firsts = np.searchsorted(self._table_of[order], np.arange(len(self._tables)))
        self._columns_of = np.split(order, firsts)[1:]
        self._runs = [(table, len(list(run))) for table, run in groupby(self._table_of.tolist())]
        self._usable = all(a.kind in ("numeric", "nominal") for a in attributes)

    def read(self, lines: list[str]) -> Matrix | None:
        """Return the cells of these stripped, non-empty lines, or ``None``."""
        long_lines = (line for line in lines if len(line) > _LONG_LINE)
        if not self._usable or any(line.count(",") >= len(self._table_of) for line in long_lines):
            return None
        try:
            return self._sparse(lines) if lines[0][0] == "{" else self._dense(lines)
        except ValueError:
            return None

    def _dense(self, lines: list[str]) -> Array:
        text = "\n".join(lines)
        # Any other odd character fails below, as neither a number nor a plain nominal value.
        _require(text.isascii() and not any(blank in text for blank in _BLANK_TO_NUMPY))
        if (normal := _normalised(text)) is not text:
            lines = normal.split("\n")
        cells = self._short_fields(lines)
        return self._any_fields(lines) if cells is None else cells

    def _short_fields(self, lines: list[str]) -> Array | None:
        sample = lines[0].replace("-", "").split(",")
        if sum(len(field) > 8 for field in sample) > len(sample) / 20:
            return None
        shape = (len(lines), len(self._table_of))
        fields = ShortFields(lines)
        _require(len(fields.lengths) == shape[0] * shape[1] and fields.ends_lines(lines, shape[1]))
        numbers, valid = fields.decimals()
        for number, table in enumerate(self._tables):
            chosen = np.arange(shape[0])[:, None] * shape[1] + self._columns_of[number]
            if fields.lengths[chosen].max() > 8:
                return None
            numbers[chosen], valid[chosen] = table.positions(fields.texts(chosen)), True
        others = np.flatnonzero(~valid)
        if len(others) > len(valid) / 10:
            return None
        if len(others):
            numbers[others] = self._convert(np.array([*map(fields.text, others.tolist())]), -1)
        return numbers.reshape(shape)

    def _any_fields(self, lines: list[str]) -> Array:
        fields = [
            (f"run{i}", "f8" if table < 0 else f"S{self._tables[table].width}", (length,))
            for i, (table, length) in enumerate(self._runs)
        ]
        records = np.loadtxt(lines, fields, delimiter=",", comments=None, ndmin=1)
        return np.hstack(
            [
                _finite(records[name])
                if table < 0
                else self._tables[table].positions(records[name])
                for name, (table, _) in zip(records.dtype.names or (), self._runs, strict=True)
            ]
        )

    def _sparse(self, lines: list[str]) -> Matrix:
        bodies = [line[1:-1].strip(" ") for line in lines if line[0] == "{" and line[-1] == "}"]
        _require(len(bodies) == len(lines))
        joined = "\n".join([*filter(None, bodies), ""])
        # Searching all the text for two characters is slow, so the first rows decide.
        text = _normalised(joined, spaces=", " in joined[:4096]).encode("ascii")
        characters = np.frombuffer(text, dtype=np.uint8)

        # Spaces and commas must alternate, with something between each two.
        spaces, ends = (
            np.flatnonzero(characters == 32),
            np.flatnonzero((characters == 44) | (characters < 32)),
        )
        _require(len(spaces) == len(ends) > 0)
        starts = np.concatenate([[0], ends[:-1] + 1])
        _require((starts < spaces).all() and (spaces + 1 < ends).all())

        columns = _integers(characters, starts, spaces)
        _require(columns.max() < len(self._table_of))
        values = self._values(_texts(characters, spaces + 1, ends), columns)
        shape = (len(lines), len(self._table_of))
        terminators = characters[ends]
        row_ends = np.flatnonzero(terminators == 10) + 1
        _require(((terminators == 10) | (terminators == 44)).all())
        filled_so_far = np.cumsum([False, *map(bool, bodies)])
        cells = sparse.csr_matrix((values, columns, np.append(0, row_ends)[filled_so_far]), shape)
        _require(cells.has_canonical_format)
        return cells

    def _values(self, texts: Array, columns: Array) -> Array:
        if len(self._runs) == 1:
            return self._convert(texts, self._runs[0][0])
        tables = self._table_of[columns]
        values = np.empty(len(texts))
        for table in np.flatnonzero(np.bincount(tables + 1)) - 1:
            chosen = tables == table
            values[chosen] = self._convert(texts[chosen], int(table))
        return values

    def _convert(self, texts: Array, table: int) -> Array:
        if table >= 0:
            return self._tables[table].positions(texts)
        characters = texts.view(np.uint8)
        if texts.itemsize == 1 and (characters - 48 < 10).all():
            return characters - 48.0
        _require(not texts.tobytes().translate(None, b"0123456789+-.eEnNaA\0"))
        with np.errstate(over="ignore"):
            return _finite(texts.astype(float))


class _NominalTable:
    """Finds the declared positions of values by their exact text."""

    def __init__(self, values: tuple[str, ...]) -> None:
        # Values that need quotes are left out, so that no bare text can match them.
        plain = {
            value: position
            for position, value in enumerate(values)
            if value.isascii()
            and 0 < len(value) < _WIDEST_VALUE
            and not value.encode().translate(None, _PLAIN)
            and _MISSING not in value
        }
        # One spare byte, so that a longer text cannot be cut down to a declared one.
        self.width = max(8, max(map(len, plain), default=0) + 1)
        keys = self._as_keys(np.array([*plain, _MISSING], dtype="S"))
        order = np.argsort(keys)
        self._keys, self._positions = keys[order], np.array([*plain.values(), np.nan])[order]

    def positions(self, texts: Array) -> Array:
        keys = self._as_keys(texts)
        found = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        _require((self._keys[found] == keys).all())
        return self._positions[found]

    def _as_keys(self, texts: Array) -> Array:
        if self.width > 8:
            return texts
        # Eight bytes compare far faster as one integer.
        if texts.itemsize == 1:
            return texts.view(np.uint8).astype("<u8")
        return np.ascontiguousarray(texts, dtype="S8").view("<u8")


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("These rows are not plain.")


def _normalised(text: str, spaces: bool = True) -> str:
    """Mark the missing values and drop spaces after commas; one-character searches are quick."""
    _require("A" not in text or _MISSING not in text)
    if spaces and " " in text:
        text = text.replace(", ", ",")
    return text.replace("?", _MISSING) if "?" in text else text


def _finite(numbers: Array) -> Array:
    _require(not np.isinf(numbers).any())
    return numbers


def _integers(characters: Array, starts: Array, ends: Array) -> Array:
    lengths = (ends - starts).astype(np.int32)
    _require(lengths.max() <= 9)
    numbers = np.zeros(len(starts), dtype=np.int32)
    for place in range(lengths.max()):
        digits = (characters.take(ends - (place + 1), mode="clip") - 48) * (lengths > place)
        _require(digits.max() < 10)
        numbers += digits.astype(np.int32) * 10**place
    return numbers


def _texts(characters: Array, starts: Array, ends: Array) -> Array:
    lengths = ends - starts
    width = lengths.max()
    _require(width <= _WIDEST_VALUE)
    padded = np.empty((len(starts), width), dtype=np.uint8)
    for place in range(width):
        padded[:, place] = characters.take(starts + place, mode="clip") * (lengths > place)
    return padded.view(f"S{width}").ravel()


def _every_byte(value: int) -> np.uint64:
    return np.uint64(value * 0x0101010101010101)


class ShortFields:
    """Comma-separated ASCII fields of up to eight characters, each handled as a 64-bit integer.

    Most published files hold little else, and this reads them faster than ``numpy.loadtxt``.
    ``words`` holds the eight bytes that end each field.
    """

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
