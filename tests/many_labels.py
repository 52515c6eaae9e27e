"""Sparse labels of any size."""

import numpy as np
from scipy import sparse


def random_ones(rows, labels, per_row, seed=0):
    columns = np.random.default_rng(seed).integers(labels, size=rows * per_row)
    cells = (np.ones(len(columns)), (np.arange(len(columns)) // per_row, columns))
    return sparse.csr_matrix(cells, (rows, labels)).sign()
