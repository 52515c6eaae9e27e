"""WELL's 0/1 problem: choose the rows whose gains most exceed the edges that leave them."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from .._core.arrays import Array, Sparse


def best_level_set(edges: Sparse, gains: Array, scores: Array) -> Array:
    """Return the best choice among those that a threshold on ``scores`` can make."""
    levels, level = np.unique(-scores, return_inverse=True)
    pairs = edges.tocoo()
    # A row that joins cuts its edges to later rows, and mends those to earlier ones.
    signed = pairs.data * np.sign(level[pairs.col] - level[pairs.row])
    costs = np.bincount(level[pairs.row], signed, len(levels)) - np.bincount(level, gains)
    return level < np.append(0, costs.cumsum()).argmin()


def minimum_cut(edges: Sparse, gains: Array) -> Array:
    """Return the best choice of all, to the precision of SciPy's integer capacities."""
    n_rows = len(gains)
    source, sink = n_rows, n_rows + 1
    nothing = sparse.csr_matrix((1, 1))
    network = sparse.bmat(
        [
            [edges, None, np.maximum(-gains, 0)[:, None]],
            [np.maximum(gains, 0)[None], nothing, None],
            [None, None, nothing],
        ],
        format="csr",
    )
    network.data = np.rint(network.data * (2**29 / network.data.max(initial=1)))
    network = network.astype(np.int32)
    spare = (network - maximum_flow(network, source, sink).flow) > 0
    return np.isin(np.arange(n_rows), breadth_first_order(spare, source, return_predecessors=False))
