"""Features as blocks, each of which says what kind of thing it holds."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, side_by_side

Kind = Literal["words", "characters", "vectors", "categories", "numbers", "dates", "transformed"]


@dataclass(frozen=True)
class Block:
    kind: Kind
    #: The column of the table that it was made from, or None for a user's own matrix.
    column: str | None
    #: Of shape (rows, features).
    values: Matrix
    #: In a block of words or characters, the term that each feature counts.
    terms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Features:
    blocks: list[Block]

    @classmethod
    def of_numbers(cls, values: Matrix) -> Self:
        return cls([Block("numbers", None, values)])

    @property
    def columns(self) -> list[str]:
        """The columns of the table that the blocks were made from; none for a matrix."""
        return [*dict.fromkeys(block.column for block in self.blocks if block.column is not None)]

    @property
    def width(self) -> int:
        return sum(block.values.shape[1] for block in self.blocks)

    @property
    def kinds(self) -> Array:
        """The kind of each column of ``matrix``."""
        widths = [block.values.shape[1] for block in self.blocks]
        return np.array([block.kind for block in self.blocks], dtype=object).repeat(widths)

    def blocks_of(self, kind: Kind) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def matrix(self, dtype: type = np.float64) -> Matrix:
        """Return the blocks side by side, sparse if any is. It may share their memory."""
        parts = [block.values for block in self.blocks]
        if len(parts) == 1:
            joined = parts[0]
        elif any(map(sparse.issparse, parts)):
            joined = side_by_side(parts)
        else:
            joined = np.hstack(parts)
        return joined.astype(dtype, copy=False)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)([replace(block, values=block.values[rows]) for block in self.blocks])
