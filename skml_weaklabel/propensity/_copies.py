"""Rows that were copied with their labels, as when two exports overlap.

Scored by its copy, such a row looks as if each of its labels were sure to be recorded. A few dozen
of them would make a whole data set look complete.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix
from .._labels.known import Labels

# Equal rows that were tagged apart from each other disagree more, and are fair evidence.
_AGREEMENT_OF_COPIES = 0.97
_FEWEST_LABELS_IN_COPIES = 20
# If most rows repeat, the features allow few kinds of row, and new rows will repeat them too.
_LEAST_SHARE_OF_ORIGINALS = 0.45


def find_originals(X: Matrix, known: Labels) -> Array | None:
    """Return a number from 0 for each row, which its copies share, or ``None`` if none matter."""
    kinds = _row_numbers(X)
    sizes = np.bincount(kinds)
    if not _LEAST_SHARE_OF_ORIGINALS * len(kinds) <= len(sizes) < len(kinds):
        return None
    members = sparse.csr_matrix((np.ones(len(kinds)), (kinds, np.arange(len(kinds)))))
    shared = (members[sizes > 1] @ known.positives).tocoo()
    # For each label of a repeated row, the share of the other equal rows that have it too.
    agreeing = shared.data @ ((shared.data - 1) / (sizes[sizes > 1][shared.row] - 1))
    if shared.sum() < _FEWEST_LABELS_IN_COPIES or agreeing < _AGREEMENT_OF_COPIES * shared.sum():
        return None
    return _row_numbers(np.column_stack([kinds, _row_numbers(known.positives - known.negatives)]))


def _row_numbers(matrix: Matrix) -> Array:
    if sparse.issparse(matrix):
        rows = sparse.csr_matrix(matrix, copy=True)
        rows.eliminate_zeros()
        rows.sort_indices()
        keys = [
            hash((rows.indices[start:end].tobytes(), rows.data[start:end].tobytes()))
            for start, end in pairwise(rows.indptr)
        ]
    else:
        # Adding 0 turns -0.0 into 0.0.
        keys = [hash((row + 0).tobytes()) for row in matrix]
    return pd.factorize(np.array(keys))[0]
