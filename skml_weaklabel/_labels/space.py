"""The labels themselves, apart from any row: their names, meanings and hierarchy."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Array, Sparse


@dataclass(frozen=True)
class LabelSpace:
    size: int
    #: An array of objects, or None if the labels have only their column numbers.
    names: Array | None = None
    #: A matrix with 1 at (label, ancestor), or None if no label has a parent.
    ancestors: Sparse | None = None
    #: An array of strings, empty where a label has none, or None if no label has one.
    descriptions: Array | None = None
    #: A mask of the labels that only a person may give, or None if all may be guessed.
    barred: Array | None = None
    #: A mask of the labels that a guide names, or None without one.
    in_guide: Array | None = None

    @property
    def names_or_numbers(self) -> Array:
        return np.arange(self.size) if self.names is None else self.names

    @property
    def descriptions_or_blanks(self) -> list[str]:
        return [""] * self.size if self.descriptions is None else list(self.descriptions)

    @property
    def may_guess(self) -> Array:
        """A mask of the labels that are not barred."""
        return np.ones(self.size, dtype=bool) if self.barred is None else ~self.barred
