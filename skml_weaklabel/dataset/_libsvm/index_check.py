"""Finding a feature's index that is past the limit, far more quickly than by reading the rows."""

import numpy as np

from ..._io.source import Source

# A longer index is left to the reader of rows, unless these last digits already tell.
_MOST_DIGITS = 18


def require_low_indices(source: Source) -> None:
    number, limit = 1, source.limits.attributes
    for lines in source.line_batches():
        text = "\n".join(lines)
        if "#" in text:
            text = "\n".join(line.partition("#")[0] for line in lines)
        characters = np.frombuffer(b" " * _MOST_DIGITS + text.encode(), np.uint8)
        ends, indices = _indices(characters, min(len(str(limit)), _MOST_DIGITS))
        if len(high := np.flatnonzero(indices > limit)):
            line = number + int((characters[: ends[high[0]]] == ord("\n")).sum())
            source.limits.enforce("attributes", int(indices[high[0]]), line)
        number += len(lines)


def _indices(characters: np.ndarray, n_digits: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the place of each colon that follows so many digits, and the number before it."""
    digits = characters - np.uint8(ord("0"))
    is_digit, is_end = digits < 10, characters == ord(":")
    for back in range(1, n_digits + 1):
        is_end[back:] &= is_digit[:-back]
    ends = np.flatnonzero(is_end)
    indices, goes_on = np.zeros(len(ends), np.int64), np.ones(len(ends), bool)
    for place in range(_MOST_DIGITS):
        goes_on &= is_digit[ends - place - 1]
        if not goes_on.any():
            break
        indices += digits[ends - place - 1].astype(np.int64) * goes_on * 10**place
    return ends, indices
