"""The vectorised path for rows with no quote, comment, weight or fault.

It never raises. What it does not recognise it declines, and the tokeniser decides.
"""

from itertools import groupby

import numpy as np
from scipy import sparse

from ..._core.types import Array, Matrix
from .header import Attribute

_PLAIN = bytes(set(range(0x21, 0x7F)) - set(b"'\"%{}"))
# Stands in for "?": it parses as NaN, and is told from a written "nan" in nominal columns.
_MISSING = b"+nAn"
_WIDEST_VALUE = 64


class _Declined(Exception):
    pass


class PlainRowReader:
    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        declarations = dict.fromkeys(a.values for a in attributes if a.kind == "nominal")
        self._tables = [_NominalTable(values) for values in declarations]
        number_of = {values: number for number, values in enumerate(declarations)}
        #: Each attribute's table of values, or -1 if it is numeric.
        self._table_of = np.array(
            [number_of[a.values] if a.kind == "nominal" else -1 for a in attributes]
        )
        self._runs = [(table, len(list(run))) for table, run in groupby(self._table_of.tolist())]
        self._usable = all(a.kind in ("numeric", "nominal") for a in attributes) and all(
            table.usable for table in self._tables
        )

    def read(self, lines: list[str]) -> Matrix | None:
        """Return the cells of these stripped, non-empty lines, or ``None``."""
        if not self._usable:
            return None
        try:
            return self._sparse(lines) if lines[0][0] == "{" else self._dense(lines)
        except (_Declined, ValueError):
            return None

    def _dense(self, lines: list[str]) -> Array:
        text = _plain_bytes("\n".join(lines), also=b"\n")
        fields = [
            (f"run{i}", "f8" if table < 0 else f"S{self._tables[table].width}", (length,))
            for i, (table, length) in enumerate(self._runs)
        ]
        records = np.loadtxt(text.split(b"\n"), fields, delimiter=",", comments=None, ndmin=1)
        return np.hstack(
            [
                _finite(records[name])
                if table < 0
                else self._tables[table].positions(records[name])
                for name, (table, _) in zip(records.dtype.names or (), self._runs, strict=True)
            ]
        )

    def _sparse(self, lines: list[str]) -> Matrix:
        _require(all(line[0] == "{" and line[-1] == "}" for line in lines))
        bodies = [line[1:-1].strip(" ") for line in lines]
        counts = [body.count(",") + 1 if body else 0 for body in bodies]
        text = _plain_bytes(",".join(filter(None, bodies)), also=b" ")
        characters = np.frombuffer(text + b",", dtype=np.uint8)

        # Spaces and commas must alternate, with something between each two.
        spaces, ends = np.flatnonzero(characters == 32), np.flatnonzero(characters == 44)
        _require(len(spaces) == len(ends))
        starts = np.concatenate([[0], ends[:-1] + 1])
        _require((starts < spaces).all() and (spaces + 1 < ends).all())

        columns = _integers(characters, starts, spaces)
        _require(columns.max() < len(self._table_of))
        values = self._values(_texts(characters, spaces + 1, ends), self._table_of[columns])
        shape = (len(lines), len(self._table_of))
        cells = sparse.csr_matrix((values, columns, np.cumsum([0, *counts])), shape)
        _require(cells.has_canonical_format)
        return cells

    def _values(self, texts: Array, tables: Array) -> Array:
        if len(self._runs) == 1:
            return self._convert(texts, self._runs[0][0])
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
        _require(not (characters == ord("_")).any())
        with np.errstate(over="ignore"):
            return _finite(texts.astype(float))


class _NominalTable:
    """Finds the declared positions of values by their exact text."""

    def __init__(self, values: tuple[str, ...]) -> None:
        texts = [value.encode("utf-8", "replace") for value in values]
        # One spare byte, so that a longer text cannot be cut down to a declared one.
        self.width = max(8, max(map(len, texts), default=0) + 1)
        self.usable = self.width <= _WIDEST_VALUE and not any(
            _MISSING in text or b"\0" in text for text in texts
        )
        if self.usable:
            keys = self._as_keys(np.array([*texts, _MISSING]))
            order = np.argsort(keys)
            self._keys = keys[order]
            self._positions = np.append(np.arange(len(texts)), np.nan)[order]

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
        raise _Declined


def _plain_bytes(text: str, also: bytes) -> bytes:
    data = text.encode("ascii")
    if b" " in data:
        data = data.replace(b", ", b",")
    _require(data and not data.translate(None, _PLAIN + also) and _MISSING not in data)
    return data.replace(b"?", _MISSING) if b"?" in data else data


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
