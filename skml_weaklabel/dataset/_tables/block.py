"""Some rows of a table, held column by column, and the changes that a copy makes to them."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..._core.arrays import Array
from .cells import KEEP, cell_text, plain_text
from .plain_numbers import PlainNumbers, plain_numbers

_CONVERSION_ERRORS = (OverflowError, ValueError, pa.ArrowException)
_ENCODABLE = {pa.string(), pa.large_string(), pa.bool_(), pa.int8(), pa.int64(), pa.float64()}


class Row(NamedTuple):
    #: The line of a text file, or the row of a sheet, counted from 1.
    number: int
    cells: Sequence[Any]
    #: In a text file, the row as it is written.
    text: str = ""
    #: Whether it has too few cells in a way that suggests a note, or a row broken in two.
    is_odd: bool = False


class Column:
    """The cells of one column. Arrow's arrays become Python's values only where that is needed."""

    def __init__(self, values: Any) -> None:
        #: A list, or an array of Arrow.
        self.values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, position: int) -> Any:
        return self.part(position, position + 1).cells[0]

    @cached_property
    def cells(self) -> list[Any]:
        return self.values if isinstance(self.values, list) else _python_values(self.values)

    @property
    def distinct(self) -> list[Any]:
        """Each value once, in the order in which they first occur."""
        return self._factors[0]

    @property
    def codes(self) -> Array:
        """Each cell's position in ``distinct``."""
        return self._factors[1]

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.distinct))

    @cached_property
    def distinct_texts(self) -> list[str]:
        is_text = getattr(self.values, "type", None) == pa.string() and not self.values.null_count
        return list(map(str.strip if is_text else cell_text, self.distinct))

    @cached_property
    def plain_texts(self) -> list[str]:
        """The ``distinct_texts``, without what depends on the program that saved them."""
        return list(map(plain_text, self.distinct_texts))

    @property
    def texts(self) -> list[str]:
        if getattr(self.values, "type", None) == pa.string() and not self.values.null_count:
            return list(map(str.strip, self.values.to_numpy(zero_copy_only=False)))
        return self.spread(self.distinct_texts)

    @cached_property
    def numbers(self) -> PlainNumbers | None:
        return plain_numbers(self.values)

    def spread(self, per_value: Sequence[Any]) -> list[Any]:
        """Give each cell what ``per_value`` has for its value."""
        return [per_value[code] for code in self.codes.tolist()]

    def first_position(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def part(self, start: int, stop: int) -> "Column":
        return Column(self.values[start:stop])

    def take(self, positions: Array) -> "Column":
        if not isinstance(self.values, list):
            return Column(taken(self.values, positions))
        return Column([self.values[position] for position in positions])

    @cached_property
    def _factors(self) -> tuple[list[Any], Array]:
        if not isinstance(self.values, list) and self.values.type in _ENCODABLE:
            encoded = self.values.dictionary_encode(null_encoding="encode")
            return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        seen: dict[Any, tuple[int, Any]] = {}
        pairs = zip(map(_key_of, self.cells), self.cells, strict=True)
        codes = [seen.setdefault(key, (len(seen), cell))[0] for key, cell in pairs]
        return [cell for _, cell in seen.values()], np.array(codes, dtype=np.intp)


@dataclass(frozen=True)
class Block:
    """Rows that hold data, with a cell for each of the table's names."""

    columns: dict[str, Column]
    n_rows: int
    #: Gives the ``Row.number`` at a position. It may be slow, so it is only for messages.
    number: Callable[[int], int]
    #: The positions of the rows that are ``Row.is_odd``.
    odd: Sequence[int] = ()

    @classmethod
    def of_rows(cls, names: Sequence[str], rows: Sequence[Row]) -> "Block":
        cells = list(zip(*(row.cells for row in rows), strict=True)) or [()] * len(names)
        return cls(
            {name: Column(list(column)) for name, column in zip(names, cells, strict=True)},
            len(rows),
            [row.number for row in rows].__getitem__,
            [position for position, row in enumerate(rows) if row.is_odd],
        )

    @classmethod
    def of_columns(cls, columns: dict[str, Column]) -> "Block":
        return cls(columns, len(next(iter(columns.values()))), lambda position: position + 1)

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        """Return the rows of all blocks. A column that one lacks is empty there."""
        columns = {}
        for name in dict.fromkeys(name for block in blocks for name in block.columns):
            parts = [block.columns.get(name, Column([None] * block.n_rows)) for block in blocks]
            types = {getattr(part.values, "type", None) for part in parts}
            if len(types) == 1 and None not in types:
                columns[name] = Column(pa.chunked_array([part.values for part in parts]))
            else:
                columns[name] = Column([cell for part in parts for cell in part.cells])
        return cls.of_columns(columns)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def take(self, positions: Array) -> "Block":
        if np.array_equal(positions, np.arange(self.n_rows)):
            return self
        columns = {name: column.take(positions) for name, column in self.columns.items()}
        return Block(columns, len(positions), lambda position: self.number(positions[position]))

    def read_numbers(self) -> None:
        """Fill in ``numbers`` for all columns, which Arrow can do on several cores."""
        columns = list(self.columns.values())
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            found = list(pool.map(plain_numbers, [column.values for column in columns]))
        for column, numbers in zip(columns, found, strict=True):
            column.numbers = numbers

    def rows(self) -> Iterable[tuple[Any, ...]]:
        return zip(*(column.cells for column in self.columns.values()), strict=True)


@dataclass
class Changes:
    """What a copy changes in a ``Block``."""

    #: A cell, or ``KEEP``, for each row in every column that is changed or added.
    columns: dict[str, list[Any]] = field(default_factory=dict)
    #: For the row at a position, new rows that differ from it in the given cells.
    new_rows: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    #: The header of a new column that repeats another's, where the format allows that.
    headers: dict[str, str] = field(default_factory=dict)

    def in_row(self, position: int) -> dict[str, Any]:
        cells = ((name, column[position]) for name, column in self.columns.items())
        return {name: cell for name, cell in cells if cell is not KEEP}

    def sources(self, n_rows: int) -> Array:
        """Return for each row of the result the position of the row that it is made from."""
        copied = [position for position, rows in self.new_rows.items() for _ in rows]
        return np.sort(np.array([*range(n_rows), *copied], dtype=np.intp))

    def with_new_rows(self, n_rows: int) -> dict[str, list[Any]]:
        """Return ``columns`` with a cell for each row of the result."""
        if not self.new_rows:
            return self.columns
        rows = [row for i in range(n_rows) for row in [self.in_row(i), *self.new_rows.get(i, [])]]
        names = dict.fromkeys([*self.columns, *(name for row in rows for name in row)])
        return {name: [row.get(name, KEEP) for row in rows] for name in names}

    def applied_to(self, block: Block) -> Block:
        result = block.take(self.sources(block.n_rows))
        columns = dict(result.columns)
        for name, cells in self.with_new_rows(block.n_rows).items():
            old = columns[name].cells if name in columns else [None] * len(cells)
            pairs = zip(old, cells, strict=True)
            columns[name] = Column([was if cell is KEEP else cell for was, cell in pairs])
        return Block.of_columns(columns)


#: Takes some rows of a table, and tells what its copy has in their place.
Edit = Callable[[Block], Changes]


def taken(array: Any, positions: Array) -> Any:
    """Return the values at some positions, also for the types that Arrow's ``take`` lacks."""
    try:
        return array.take(pa.array(positions, pa.int64()))
    except pa.ArrowNotImplementedError:
        return pa.concat_arrays([array[:0], *(array[i : i + 1] for i in positions)])


def _key_of(cell: Any) -> Any:
    """Lists cannot be hashed, and 1, 1.0 and True would be one key."""
    if isinstance(cell, str):
        return cell
    # Spelling a vector's numbers would take most of the time that loading does.
    is_vector = isinstance(cell, list) and set(map(type, cell)) == {float}
    return np.array(cell).tobytes() if is_vector else (repr(cell),)


def _python_values(array: Any) -> list[Any]:
    try:
        return array.to_pylist()
    except _CONVERSION_ERRORS:
        return list(map(_python_value, array))


def _python_value(scalar: Any) -> Any:
    """Return ``None`` for what Python has no value for, such as a date after the year 9999."""
    try:
        return scalar.as_py()
    except _CONVERSION_ERRORS:
        # The last day of 9999, which databases use for "never", is past it in eastern zones.
        if pa.types.is_timestamp(scalar.type) and scalar.type.tz not in (None, "UTC"):
            return _python_value(scalar.cast(pa.timestamp(scalar.type.unit, "UTC")))
        return None
