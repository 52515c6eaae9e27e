"""Cells that are settled as relevant or irrelevant, whatever a model thinks."""

from dataclasses import dataclass

import numpy as np

from .._core.arrays import Matrix, Sparse
from .hierarchy import raise_parents, with_descendants


@dataclass(frozen=True)
class Verdicts:
    #: Matrices of float32 ones.
    yes: Sparse
    no: Sparse

    def impose(self, values: Matrix, above: Sparse | None = None) -> Matrix:
        """Return a copy of 0/1 labels or probabilities in which the verdicts stand.

        In a hierarchy, a no also rules out the label's descendants, and every label that is
        left lifts its ancestors. A yes to a child stands even under a no to its parent.
        """
        ruled_out = with_descendants(self.no, above)
        lifted = raise_parents(_set(_set(values, ruled_out, 0), self.yes, 1), above)
        return lifted if above is None else _set(lifted, self.no, 0)


def _set(values: Matrix, mask: Sparse, value: int) -> Matrix:
    if not isinstance(values, np.ndarray):
        return (values - values.multiply(mask) + value * mask).astype(values.dtype).tocsr()
    changed = values.copy()
    changed[mask.nonzero()] = value
    return changed
