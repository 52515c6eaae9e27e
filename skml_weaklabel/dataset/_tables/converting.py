"""Giving a text file's numbers and dates their types, for a format that has types."""

import re
from decimal import Decimal
from typing import Any

from .block import Column
from .cells import is_missing
from .notations import NOTATIONS

# Programs give an exponent its sign, and 12E3 is a code.
_PLAIN_NUMBER = re.compile(r"-?[0-9.,' \N{NO-BREAK SPACE}]+([eE][-+][0-9]+)?")
_ZONE = re.compile(r":[0-9.]+ ?([AP]M)? ?(Z|[-+][0-9:]+|(?![AP]M)[A-Z]{2,}.*)$", re.IGNORECASE)
_FINER_THAN_MICROSECONDS = re.compile(r"\.[0-9]{7}")
_LARGEST_INTEGER = 2**63 - 1
_LARGEST_EXACT_FLOAT = 2**53


def typed(column: Column, role: str, convention: str) -> Column:
    """Return a column of numbers or dates, or the same texts if a type would lose any of them."""
    read = _exact_number if role == "number" else _exact_date
    texts = [
        "" if is_missing(text) and "inf" not in text else text for text in column.distinct_texts
    ]
    values = [read(text, convention) if text else None for text in texts]
    present = {text: value for text, value in zip(texts, values, strict=True) if text}
    # 1.1 beside 1.10 are versions, not one number.
    if None in present.values() or len(set(present.values())) < len(present):
        return column
    has_fractions = any(isinstance(value, float) for value in values)
    has_long_integers = any(isinstance(v, int) and abs(v) > _LARGEST_EXACT_FLOAT for v in values)
    return column if has_fractions and has_long_integers else Column(column.spread(values))


def _exact_number(text: str, mark: str) -> Any:
    number = NOTATIONS["number"].read(text, mark) if _PLAIN_NUMBER.fullmatch(text) else None
    if isinstance(number, float):
        digits = re.sub(rf"[^-+0-9eE{mark}]", "", text).replace(mark, ".")
        return number if Decimal(repr(number)) == Decimal(digits) else None
    return number if number is not None and abs(number) <= _LARGEST_INTEGER else None


def _exact_date(text: str, order: str) -> Any:
    is_lossy = _ZONE.search(text) or _FINER_THAN_MICROSECONDS.search(text)
    return None if is_lossy else NOTATIONS["date"].read(text, order)
