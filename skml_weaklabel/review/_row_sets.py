"""Sets of rows as the bits of Python's integers.

Two such sets are intersected and counted in microseconds. Unlike NumPy, that never gives up the
interpreter's lock, which a busy thread would keep for milliseconds each time.
"""

import numpy as np

from .._core.arrays import Sparse

# The set of a rarer column is mostly zeros, and is quick to make when it is asked for.
_LEAST_SHARE_KEPT = 1 / 512


class RowSets:
    """The rows that have each column of a matrix. Memory follows the number of stored cells."""

    def __init__(self, matrix: Sparse) -> None:
        self._columns = matrix.tocsc()
        is_common = np.diff(self._columns.indptr) > _LEAST_SHARE_KEPT * matrix.shape[0]
        self._kept = {column: self._made(column) for column in np.flatnonzero(is_common).tolist()}

    def __getitem__(self, column: int) -> int:
        return self._kept.get(column) or self._made(column)

    def _made(self, column: int) -> int:
        starts = self._columns.indptr
        bits = bytearray(self._columns.shape[0] // 8 + 1)
        for row in self._columns.indices[starts[column] : starts[column + 1]].tolist():
            bits[row >> 3] |= 1 << (row & 7)
        return int.from_bytes(bits, "little")
