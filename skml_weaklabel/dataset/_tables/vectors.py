"""A table's column of vectors, as an array in each cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..._core.messages import with_options
from ...preprocessing import as_vector, holds_vectors
from .block import Block, Column
from .cells import is_missing


def is_vector_column(column: Column) -> bool:
    return not column.numbers and holds_vectors(vector_cells(column))


class VectorReader:
    """Reads one column block by block, and holds all its vectors to the size of the first."""

    def __init__(
        self, name: str, error: Callable[[str, int], ValueError], can_ignore: bool
    ) -> None:
        self._name, self._error = name, error
        self._advice = "Write the whole vector, or leave the cell empty."
        if can_ignore:
            self._advice += " If these are no vectors, name the column in `text=` or `ignore=`."
        self._size: int | None = None

    def read(self, block: Block, own_name: str) -> pd.Series:
        vectors = np.full(block.n_rows, None, dtype=object)
        for position, cell in enumerate(vector_cells(block[own_name])):
            try:
                vectors[position] = self._vector(cell)
            except ValueError as fault:
                cause = f"the cell in the column {self._name!r} {fault}. "
                number = block.number(position)
                raise self._error(cause + with_options(self._advice), number) from None
        return pd.Series(vectors, dtype=object)

    def _vector(self, cell: Any) -> Any:
        if (vector := as_vector(cell)) is not None:
            self._size = self._size or len(vector)
            if len(vector) != self._size:
                raise ValueError(
                    f"has {len(vector)} numbers, but those before it have {self._size}"
                )
        return vector


def vector_cells(column: Column) -> list[Any]:
    """Return the cells, with None for a mark such as NA."""
    return [None if isinstance(c, str) and is_missing(c.strip()) else c for c in column.cells]
