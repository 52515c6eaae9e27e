"""The cells of a large table, parsed once and then kept on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..._core.arrays import Array
from .. import _sizes
from .._spool import Spool
from .block import Block, Column
from .formats.table import TableFile

#: Rows are parsed a few at a time, since they may turn out to be long.
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 500, 200_000


class SpooledTable:
    """Yields a table's rows in blocks of a batch's size, any number of times."""

    def __init__(self, table: TableFile) -> None:
        self.n_rows = self.n_bytes = 0
        #: The positions of the rows that are ``Row.is_odd``.
        self.odd = np.empty(0, dtype=int)
        self._left_out = np.empty(0, dtype=int)
        self._spool = Spool[tuple[dict[str, Column], Array]]()
        size = min(_ROWS_AT_ONCE, _sizes.BATCH_ROWS, _CELLS_AT_ONCE // len(table.names) + 1)
        blocks = table.blocks(size) if table.has_types else map(_in_arrow, table.blocks(size))
        for block, n_bytes in _gathered(blocks):
            self._spool.append((block.columns, _numbers(block)))
            self.odd = np.append(self.odd, self.n_rows + np.array(block.odd, dtype=int))
            self.n_rows += block.n_rows
            self.n_bytes += n_bytes

    def __iter__(self) -> Iterator[Block]:
        return (block for block, _ in self.with_positions())

    def with_positions(self) -> Iterator[tuple[Block, Array]]:
        """Yield each block, and where its rows stand among all that were parsed."""
        start = 0
        for columns, numbers in self._spool:
            positions = start + np.arange(len(numbers))
            start += len(numbers)
            if len(kept := np.flatnonzero(~np.isin(positions, self._left_out))):
                block = Block(columns, len(numbers), numbers.tolist().__getitem__)
                yield block.take(kept), positions[kept]

    def leave_out(self, positions: Array) -> None:
        self._left_out = np.union1d(self._left_out, positions)

    def rows_at(self, positions: Array) -> Block:
        """Return some rows, in the table's order."""
        is_wanted = np.zeros(self.n_rows, dtype=bool)
        is_wanted[positions] = True
        parts = []
        for block, own in self.with_positions():
            if len(wanted := np.flatnonzero(is_wanted[own])):
                # Joined, the rows no longer refer to their block, which is then freed.
                parts.append(_joined([block.take(wanted)]))
        return _joined(parts)

    def first_where(self, test: Callable[[Block], Array], count: int) -> Array:
        """Return the positions of the first rows that pass a test."""
        found = np.empty(0, dtype=int)
        for block, positions in self.with_positions():
            if len(found := np.append(found, positions[test(block)])) >= count:
                break
        return found[:count]


def _in_arrow(block: Block) -> Block:
    """Hold texts as the quick reader of CSV does, which is smaller and faster to work on."""
    arrays = {name: pa.array(column.values, pa.string()) for name, column in block.columns.items()}
    return replace(block, columns={name: Column(array) for name, array in arrays.items()})


def _gathered(blocks: Iterable[Block]) -> Iterator[tuple[Block, int]]:
    """Join small blocks up to a batch's size, and tell about how many bytes each has."""
    waiting, n_rows, n_bytes = [], 0, 0
    for block in (block for block in blocks if block.n_rows):
        waiting.append(block)
        n_rows += block.n_rows
        n_bytes += sum(map(_size_of, block.columns.values()))
        if n_rows >= _sizes.BATCH_ROWS or n_bytes >= _sizes.BATCH_BYTES:
            yield _joined(waiting), n_bytes
            waiting, n_rows, n_bytes = [], 0, 0
    if waiting:
        yield _joined(waiting), n_bytes


def _joined(blocks: Sequence[Block]) -> Block:
    """Do as ``Block.joined``, but keep the rows' numbers, and which of them are odd."""
    starts = np.cumsum([0, *(block.n_rows for block in blocks)]).tolist()
    odd = [start + row for block, start in zip(blocks, starts, strict=False) for row in block.odd]
    numbers = np.concatenate(list(map(_numbers, blocks))).tolist()
    return replace(Block.joined(blocks), number=numbers.__getitem__, odd=odd)


def _numbers(block: Block) -> Array:
    return np.fromiter(map(block.number, range(block.n_rows)), int)


def _size_of(column: Column) -> int:
    values = column.values
    return len(repr(values)) if isinstance(values, list) else values.nbytes
