"""A column whose cells are vectors, such as the embeddings of images."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.arrays import Array
from ._table import is_missing

# As JSON, Python, NumPy, torch and PostgreSQL write a list of numbers.
_WRAPPER = re.compile(r"(?:np\.)?(?:array|tensor)\((\[.*\])(?:,[^\[\]]*)?\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(r"np\.(?:float|u?int)[0-9]+\(([^()]*)\)")
_NULL = re.compile(r"null|None")
# It need not end, since a spreadsheet cuts a long cell.
_LIKE_A_LIST = re.compile(r"(?:\[\[|[\[({])(?:[-+0-9.eE,;\s]|nan|NaN|inf|Infinity)*+[\])}]{0,2}")
_SEVERAL_FRACTIONS = re.compile(r"\.[0-9eE+-]*[,;\s]+-?[0-9]*\.")
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_MOST_CELLS_JUDGED = 100
# Codes may be padded with one negative number. Vectors that were rounded to bytes have many.
_FEWEST_NEGATIVE_VALUES = 8


@dataclass
class Vectors:
    """Vectors as they stand, but for one factor that gives the usual one a length of 1."""

    kind: ClassVar[str] = "vectors"
    size: int
    usual_length: float

    @classmethod
    def fit(cls, vectors: Array) -> Self:
        filled = np.nan_to_num(vectors)
        if (filled == filled[0]).all():
            return cls(0, 1.0)
        lengths = np.sqrt(np.einsum("ij,ij->i", filled, filled, dtype=float))
        # The exact median would be one row's own.
        return cls(vectors.shape[1], float(f"{np.median(lengths[lengths > 0]):.2g}"))

    def encode(self, vectors: Array) -> Array:
        return np.nan_to_num(vectors[:, : self.size]) / np.float32(self.usual_length)

    def without_rare(self) -> Self:
        return self

    def names(self, column: str) -> list[str]:
        return [f"{column}[{number}]" for number in range(self.size)]


def as_vectors(cells: Sequence[Any], column: str, size: int | None = None) -> Array:
    """Return a row for each cell, of NaN where it is missing. ``size`` is that in training."""
    vectors, whose = {}, "training's have"
    for row, cell in enumerate(cells):
        try:
            vector = as_vector(cell)
        except ValueError as error:
            raise ValueError(
                f"The cell of the column {column!r} at row {row} {error}. Correct or empty it, or "
                "fit with another role for the column."
            ) from None
        if vector is None:
            continue
        if size is None:
            size, whose = len(vector), f"that at row {row} has"
        if len(vector) != size:
            raise ValueError(
                f"The vector in the column {column!r} at row {row} has {len(vector)} numbers, but "
                f"{whose} {size}. Make them all with the same model, or empty the cell."
            )
        vectors[row] = vector
    matrix = np.full((len(cells), size or 0), np.nan, np.float32)
    for row, vector in vectors.items():
        matrix[row] = vector
    return matrix


def as_vector(cell: Any) -> Array | None:
    """Return None for a missing cell. An error's text is to follow a name for the cell."""
    if is_missing(cell):
        return None
    items = _items_in(cell) if isinstance(cell, str) else cell
    try:
        with np.errstate(over="ignore"):
            vector = np.array(items, dtype=np.float32)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("is no list of numbers") from None
    vector = vector[0] if vector.ndim == 2 and len(vector) == 1 else vector
    if np.isnan(vector).all():
        return None
    if vector.ndim != 1:
        raise ValueError("is no list of numbers")
    if not np.isfinite(vector).all():
        raise ValueError("has a number that is missing, infinite or too large")
    return vector


def with_vectors_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Spell every number of the arrays in a table, which ``str`` does not do for a long one."""

    def spelled(cell: Any) -> Any:
        return f"[{', '.join(map(str, cell))}]" if isinstance(cell, np.ndarray) else cell

    table = table.copy()
    for name, column in table.items():
        if column.dtype == object and any(isinstance(cell, np.ndarray) for cell in column):
            table[name] = column.map(spelled)
    return table


def holds_vectors(cells: Sequence[Any]) -> bool:
    """Judge the cells that are not empty. A few faulty ones do not make text of the rest.

    Lists of whole numbers are mostly codes, which do work as words, or flags for labels.
    """
    cells = [cell for cell in cells if not is_missing(cell)]
    step = len(cells) // _MOST_CELLS_JUDGED + 1
    texts = [_spelled(cell) for cell in cells[::step]]
    lists = [text for text in texts if _LIKE_A_LIST.fullmatch(text)]
    if len(lists) <= len(texts) / 2:
        return False
    if any(map(_SEVERAL_FRACTIONS.search, lists)):
        return True
    try:
        # In round brackets, 1,234.50 is an accountant's loss.
        numbers = as_vectors([text for text in lists if text.startswith("[")], "")
    except ValueError:
        return False
    values = np.unique(numbers[~np.isnan(numbers)])
    is_measured = (values % 1).any() or (values < 0).sum() >= _FEWEST_NEGATIVE_VALUES
    return numbers.shape[1] > 1 and bool(is_measured)


def are_flags_of(cells: Sequence[Any], tags: Sequence[Collection[str]]) -> bool:
    """Tell whether vectors only repeat the rows' tags, as 0 and 1 in any order."""
    try:
        flags = np.nan_to_num(as_vectors(cells, ""))
    except ValueError:  # Whoever reads the whole column will name the faulty cell.
        return False
    if not np.isin(flags, (0, 1)).all():
        return False
    rows_of_tags = defaultdict(list)
    for row, own in enumerate(tags):
        for tag in own:
            rows_of_tags[tag].append(row)
    rows_of_flags = {tuple(np.flatnonzero(flag)) for flag in flags.T}
    return bool(rows_of_tags) and rows_of_flags.issuperset(map(tuple, rows_of_tags.values()))


def _spelled(cell: Any) -> str:
    return _bare(str(cell.tolist() if hasattr(cell, "tolist") else cell))


def _bare(text: str) -> str:
    """Leave only the brackets, the numbers and what parts them."""
    text = text.strip()
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1]
    return _NULL.sub("nan", _NUMPY_SCALAR.sub(r"\1", text))


def _items_in(text: str) -> list[str]:
    text = _bare(text)
    if text[:1] not in _CLOSING:
        raise ValueError("is no list of numbers")
    if "..." in text or text[-1] != _CLOSING[text[0]]:
        raise ValueError("was cut short when it was written, as NumPy and spreadsheets do")
    inner = text[2:-2] if text.startswith("[[") and text.endswith("]]") else text[1:-1]
    separator = next((mark for mark in ";," if mark in inner), None)
    return inner.split(separator)
