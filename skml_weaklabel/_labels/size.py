"""When label cells are too many to hold a value for each."""

from typing import Literal, TypeAlias

import psutil

#: Whether to keep labels sparse. With "auto", only if they are large and it loses nothing.
SparseChoice: TypeAlias = bool | Literal["auto"]

_MOST_DENSE_CELLS = 2**24
# Every dense method holds at least a few arrays of scores.
_BYTES_PER_CELL = 32


def is_large(shape: tuple[int, ...]) -> bool:
    """Tell whether labels of this shape should stay sparse wherever that is possible."""
    return _n_cells(shape) > _MOST_DENSE_CELLS


def prefers_sparse(choice: SparseChoice, shape: tuple[int, ...]) -> bool:
    return is_large(shape) if choice == "auto" else bool(choice)


def has_room_for_dense(shape: tuple[int, ...], bytes_per_cell: int = _BYTES_PER_CELL) -> bool:
    return _n_cells(shape) * bytes_per_cell <= psutil.virtual_memory().total


def require_room_for_dense(shape: tuple[int, ...], subject: str = "This method") -> None:
    """Refuse work that cannot stay sparse, if this machine's memory would not hold it."""
    if not has_room_for_dense(shape):
        needed, memory = _n_cells(shape) * _BYTES_PER_CELL, psutil.virtual_memory().total
        raise ValueError(
            f"{subject} needs a value for each of {shape[0]:,} x {shape[-1]:,} label cells: about "
            f"{needed / 1e9:,.0f} GB, where this machine has {memory / 1e9:,.0f}. Keep fewer "
            "labels, or use PropensityClassifier or PropensityRecoverer with their default "
            "learner, which keep positives-only labels sparse."
        )


def _n_cells(shape: tuple[int, ...]) -> int:
    return int(shape[0]) * int(shape[-1])
