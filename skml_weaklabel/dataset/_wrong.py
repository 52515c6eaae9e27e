"""Adding labels that do not apply, for experiments."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix, MatrixLike, Seed, Sparse
from .._core.choices import WRONG_SCHEMES
from .._core.parameters import NON_NEGATIVE, one_of
from .._labels.parsing import parse_complete_labels, sparse_ones

_MOST_ROUNDS = 100


def add_wrong_labels(
    y: MatrixLike, scheme: str = "uniform", *, rate: float = 0.1, random_state: Seed = None
) -> Matrix:
    """Return a copy of 0/1 labels in which some zeros have become ones.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Complete 0/1 labels. Where labels are already hidden, an added one may be right.
    scheme : {"uniform", "related"}, default="uniform"
        ``"uniform"`` picks any zero with the same chance. ``"related"`` gives a row a label that
        goes with one of its own on other rows, the likelier the more often it does. Such
        mistakes are plausible, and harder to find.
    rate : float, default=0.1
        How many labels to add, as a share of the ones in ``y``. The count is rounded.
    random_state : int or RandomState, optional
        Seeds the choice.

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_labels)
        Integers, with every 1 of ``y`` kept. A sparse ``y`` gives a CSR matrix; a seed picks the
        same cells either way.

    See Also
    --------
    hide_labels : Take true labels away.

    Examples
    --------
    >>> from skml_weaklabel.dataset import add_wrong_labels
    >>> add_wrong_labels([[1, 1, 0], [1, 0, 0], [0, 0, 1]], "related", rate=0.25)
    array([[1, 1, 0],
           [1, 1, 0],
           [0, 0, 1]])
    """
    one_of(*WRONG_SCHEMES).check("scheme", scheme)
    NON_NEGATIVE.check("rate", rate)
    relevant = sparse_ones(y)
    if relevant is None:
        advice = "Add the wrong labels before hiding any."
        relevant = sparse.csr_matrix(parse_complete_labels(y, None, advice), dtype=np.int64)
    # A stream of its own, so that hide_labels may be given the same seed.
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31))
    count = round(rate * relevant.nnz)
    cells = (_any_zeros if scheme == "uniform" else _related_zeros)(relevant, count, rng)
    if len(cells) < count:
        raise ValueError(
            f"rate={rate} asks for {count} wrong labels, but scheme={scheme!r} found room for "
            f"only {len(cells)}. Lower the rate."
        )
    places = np.unravel_index(cells, relevant.shape)
    noisy = relevant + sparse.csr_matrix((np.ones(count, np.int64), places), relevant.shape)
    return noisy if sparse.issparse(y) else noisy.toarray()


def _any_zeros(relevant: Sparse, count: int, rng: np.random.Generator) -> Array:
    """Return the flat positions of up to ``count`` zeros."""
    ones = np.ravel_multi_index(relevant.nonzero(), relevant.shape)
    n_zeros = relevant.shape[0] * relevant.shape[1] - len(ones)
    picked = rng.choice(n_zeros, min(count, n_zeros), replace=False)
    zeros_before_each_one = ones - np.arange(len(ones))
    return picked + np.searchsorted(zeros_before_each_one, picked, side="right")


def _related_zeros(relevant: Sparse, count: int, rng: np.random.Generator) -> Array:
    """Walk from a positive to another row with that label, and borrow one of that row's labels."""
    rows, labels = relevant.nonzero()
    ones = np.ravel_multi_index((rows, labels), relevant.shape)
    by_label = relevant.T.tocsr()
    found = ones[:0]
    for _ in range(_MOST_ROUNDS):
        if len(found) >= count:
            break
        start = rng.integers(len(rows), size=10 * min(count, len(rows)) + 100)
        borrowed = _one_from_each(relevant, _one_from_each(by_label, labels[start], rng), rng)
        cells = np.ravel_multi_index((rows[start], borrowed), relevant.shape)
        found = pd.unique(np.concatenate([found, cells[~np.isin(cells, ones)]]))
    return found[:count]


def _one_from_each(matrix: Sparse, rows: Array, rng: np.random.Generator) -> Array:
    return matrix.indices[rng.integers(matrix.indptr[rows], matrix.indptr[rows + 1])]
