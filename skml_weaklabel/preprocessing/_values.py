"""Categories, numbers and dates as features of comparable size."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix
from .._core.pooling import PERCENTILES, POOLED_ROWS, pooled_percentiles
from .._labels.tags import tag_key
from ._rare import MANY_ROWS, blanked, keep_shared
from ._text import as_texts

_MOST_CATEGORIES = 500
# pandas writes 12 as 12.0 once any cell of its column is empty.
_NEEDLESS_DECIMALS = re.compile(r"^([-+]?[0-9]+)[.,]0$")
_TRUTH_VALUES = (("true", "yes", "1"), ("false", "no", "0"))


@dataclass
class Categories:
    """A 0/1 feature for each category. The empty string stands for a missing cell."""

    kind: ClassVar[str] = "categories"
    categories: list[str]
    #: The positions of the categories that only one or two rows have.
    rare: list[int] = field(default_factory=list)

    @classmethod
    def fit(cls, cells: list[str]) -> Self:
        counts = Counter(cells)
        if len(counts) < 2:
            return cls([])
        commonest = sorted(counts, key=lambda cell: (-counts[cell], cell))[:_MOST_CATEGORIES]
        is_shared = np.array([counts[cell] >= POOLED_ROWS for cell in commonest])
        categories = sorted(commonest[position] for position in keep_shared(is_shared, len(cells)))
        return cls(
            categories, [at for at, name in enumerate(categories) if counts[name] < POOLED_ROWS]
        )

    def without_rare(self) -> Self:
        return replace(self, categories=blanked(self.categories, self.rare), rare=[])

    def encode(self, cells: list[str]) -> Matrix:
        numbers = np.array([self._numbers.get(cell, -1) for cell in cells])
        rows = np.flatnonzero(numbers >= 0)
        ones, shape = np.ones(len(rows), np.float32), (len(cells), len(self.categories))
        return sparse.csr_matrix((ones, (rows, numbers[rows])), shape)

    def names(self, column: str) -> list[str]:
        return [
            f"{column} = {name}" if name else f"{column} is missing" for name in self.categories
        ]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        numbers = {name: number for number, name in enumerate(self.categories)}
        # New rows may come from a program that spells true and false in another way.
        for spellings in _TRUTH_VALUES:
            if seen := [numbers[spelling] for spelling in spellings if spelling in numbers]:
                numbers = dict.fromkeys(spellings, seen[0]) | numbers
        # A spreadsheet drops the zeros in front of a code, such as 007.
        codes = [name for name in self.categories if name.isdecimal()]
        short = {code.lstrip("0") or "0": numbers[code] for code in codes}
        return short | numbers if len(short) == len(codes) else numbers


@dataclass
class Ranks:
    """A number's rank among the training rows, which no unit or outlier can distort."""

    kind: ClassVar[str] = "numbers"
    marks: Array
    ranks: Array
    flags_missing: bool
    #: If the marks are the very numbers of a few rows: coarser ones that are not.
    pooled: "Ranks | None" = None

    @classmethod
    def fit(cls, numbers: Array) -> Self:
        present = numbers[~np.isnan(numbers)]
        flags_missing = 0 < len(present) < len(numbers)
        if not len(present):
            return cls(present, present, flags_missing)
        pooled = cls._of_percentiles(pooled_percentiles(present), flags_missing)
        if len(numbers) >= MANY_ROWS:
            return pooled
        exact = np.quantile(present, PERCENTILES, method="nearest")
        return replace(cls._of_percentiles(exact, flags_missing), pooled=pooled)

    def without_rare(self) -> "Ranks":
        pooled = self.pooled or self
        if len(pooled.marks) == 1 < len(self.marks):
            # The feature keeps its place, and tells nothing.
            return replace(pooled, marks=pooled.marks.repeat(2), ranks=pooled.ranks.repeat(2))
        return pooled

    @classmethod
    def _of_percentiles(cls, quantiles: Array, flags_missing: bool) -> Self:
        marks, first, counts = np.unique(quantiles, return_index=True, return_counts=True)
        shares = (first + (counts - 1) / 2) / (len(PERCENTILES) - 1)
        # A variance of 1 puts two rows as far apart, on average, as two categories are.
        return cls(marks, (shares - 0.5) * 12**0.5, flags_missing)

    def encode(self, numbers: Array) -> Array:
        is_missing = np.isnan(numbers)
        features = [is_missing] if self.flags_missing else []
        if len(self.marks) > 1:
            features.insert(0, np.where(is_missing, 0, np.interp(numbers, self.marks, self.ranks)))
        return np.array(features, dtype=np.float32).reshape(-1, len(numbers)).T

    def names(self, column: str) -> list[str]:
        return [column] * (len(self.marks) > 1) + [f"{column} is missing"] * self.flags_missing


def as_categories(cells: list[Any]) -> list[str]:
    """Return strings that no longer differ in letter case, Unicode form, outer spaces or a .0."""
    return [_NEEDLESS_DECIMALS.sub(r"\1", tag_key(text)) for text in as_texts(cells)]


def as_numbers(cells: list[Any], column: str) -> Array:
    numbers = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        if isinstance(cell, timedelta | np.timedelta64):
            numbers[row] = pd.Timedelta(cell).total_seconds()
        elif cell is not None:
            try:
                numbers[row] = float(cell)
            except (TypeError, ValueError, OverflowError):
                raise _bad_cell(cells, row, column, "a number") from None
    if np.isinf(numbers).any():
        raise _bad_cell(cells, int(np.isinf(numbers).argmax()), column, "a finite number")
    return numbers


def as_dates(cells: list[Any], column: str) -> tuple[Array, list[str], list[str]]:
    """Return the seconds since 1970, the weekdays and the months, all in UTC."""
    # Only ISO 8601 is read, since 03/04/2024 is two different days.
    texts = [text.strip() for text in as_texts(cells)]
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    is_unread = dates.isna() & np.array([cell is not None for cell in cells])
    if is_unread.any():
        raise _bad_cell(cells, int(is_unread.argmax()), column, "a date such as 2024-12-31")
    seconds = dates.tz_localize(None).to_numpy().astype("datetime64[s]").astype(float)
    weekdays, months = (
        names.fillna("").tolist() for names in (dates.day_name(), dates.month_name())
    )
    return np.where(dates.isna(), np.nan, seconds), weekdays, months


def _bad_cell(cells: list[Any], row: int, column: str, wanted: str) -> ValueError:
    return ValueError(
        f"Column {column!r} holds {cells[row]!r} at row {row}, which is not {wanted}. "
        "Correct or empty the cell, or fit with another role for the column. Numbers and dates "
        "in a local spelling are understood when load or the commands read them from a file."
    )
