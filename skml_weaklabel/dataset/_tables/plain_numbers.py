"""Reading at once a column in which every cell is a plain number, or says that it has none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._core.arrays import Array
from .cells import MISSING

_MISSING = pa.array(sorted(MISSING))
_FIRST_CELLS = 32


@dataclass(frozen=True)
class PlainNumbers:
    #: NaN where a cell has no value.
    values: Array
    #: The decimal mark that they were read with, if any cell has one.
    mark: str = ""
    are_integers: bool = False
    #: The cells as text, with a point for the mark.
    texts: Any = None

    def telling_positions(self) -> list[int]:
        """Return a cell that shows the decimal mark, or else one that leaves it in doubt."""
        if not self.mark:
            return []
        for texts in (self.texts[:_FIRST_CELLS], self.texts):
            has_mark = pc.match_substring(texts, ".")
            grouped = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}([eE].*)?$"
            tells = pc.and_not(has_mark, pc.match_substring_regex(texts, grouped))
            if (position := pc.index(tells, True).as_py()) >= 0:
                return [position]
        return [pc.index(has_mark, True).as_py()]


def plain_numbers(cells: Any) -> PlainNumbers | None:
    """Return the numbers in a list or an array of Arrow, or ``None`` if some cell needs care."""
    try:
        if isinstance(cells, list):
            types = set(map(type, cells)) - {type(None)}
            if not types or not (types <= {int, float} or types == {str}):
                return None
            cells = pa.array(cells)
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            values = np.where(np.isinf(values), np.nan, values)
            return PlainNumbers(values, are_integers=pa.types.is_integer(cells.type))
        if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
            # Arrow takes long to fail on many cells, so the first ones show what to try.
            start = cells[:_FIRST_CELLS]
            readers = (read for read in (_from_texts, _from_words_too) if _tried(read, start))
            return next(filter(None, (_tried(read, cells) for read in readers)), None)
    except (pa.ArrowException, OverflowError, ValueError):
        pass
    return None


def _tried(read: Callable[[Any], PlainNumbers], texts: Any) -> PlainNumbers | None:
    try:
        return read(texts)
    except ValueError:
        return None


def _from_words_too(texts: Any) -> PlainNumbers:
    texts = pc.ascii_trim_whitespace(texts)
    return _from_texts(pc.if_else(pc.is_in(pc.ascii_lower(texts), _MISSING), "", texts))


def _from_texts(texts: Any) -> PlainNumbers:
    letters, starts = _content(texts)
    if _has_leading_zero(letters, starts):
        raise ValueError("a code such as 007")
    content = letters.tobytes()
    mark = "." if b"." in content else "," if b"," in content else ""
    is_filled = np.packbits(starts[1:] > starts[:-1], bitorder="little")
    parts = (is_filled, starts, content.replace(b",", b".") if mark == "," else content)
    texts = pa.Array.from_buffers(texts.type, len(texts), list(map(pa.py_buffer, parts)))
    values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if np.count_nonzero(~np.isfinite(values)) > texts.null_count:
        raise ValueError("a word such as Infinity")
    return PlainNumbers(values, mark, not mark and b"e" not in content.lower(), texts)


def _content(texts: Any) -> tuple[Array, Array]:
    """Return the bytes of all texts one after another, and where each starts and the last ends."""
    texts = texts.fill_null("") if texts.null_count else texts
    _, offsets, content = texts.buffers()
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    starts = np.frombuffer(offsets, width)[texts.offset : texts.offset + len(texts) + 1]
    letters = np.frombuffer(content or b"", np.uint8)[starts[0] : starts[-1]]
    return letters, starts - starts[0]


def _has_leading_zero(letters: Array, starts: Array) -> bool:
    if not len(letters):
        return False
    first = letters.take(starts[:-1], mode="clip")
    after_sign = starts[:-1] + ((first == ord("-")) | (first == ord("+")))
    zeros = np.flatnonzero(letters.take(after_sign, mode="clip") == ord("0"))
    following = after_sign[zeros] + 1
    second = letters[following[following < starts[zeros + 1]]]
    return bool(((second >= ord("0")) & (second <= ord("9"))).any())
