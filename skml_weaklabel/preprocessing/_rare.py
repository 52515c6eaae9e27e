"""Values that only one training row has, which would give that row away."""

import numpy as np

from .._core.arrays import Array

#: Among fewer rows, such values are much of what there is to learn from. An encoder then keeps
#: them, and only a model file does without.
MANY_ROWS = 100


def keep_shared(is_shared: Array, n_rows: int) -> Array:
    """Return the positions of the values that are worth a feature."""
    is_pruned = n_rows >= MANY_ROWS and is_shared.any()
    return np.flatnonzero(is_shared) if is_pruned else np.arange(len(is_shared))


def blanked(values: list[str], positions: list[int]) -> list[str]:
    """Put, at some positions, names that no cell can match: cells are compared in lower case."""
    kept = list(values)
    for position in positions:
        kept[position] = f"RARE {position}"
    return kept
