"""Refining each cell's probability with the other labels of its row."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from .._core.arrays import Array
from .._core.labels import KnownLabels
from ._logistic import fit_logistic, safe_logit, sample_cells

_FOLDS = 10
_PAIR_SMOOTHING = 2
_RESIDUAL_PENALTY = 20


def with_context(
    probability: Array, known: KnownLabels, is_capped: bool, rng: np.random.Generator
) -> Array:
    """Return probabilities given the features and the row's other cells, never the cell itself."""
    positive = known.relevant
    folds = np.array_split(rng.permutation(len(positive)), _FOLDS)
    usable = np.ones(known.shape, dtype=bool)
    others = (positive.sum(axis=1, keepdims=True) - positive).astype(np.float32)
    if not known.positives_only:
        usable = ~known.unknown
        clues = [_explained_residual(usable * (positive - probability), folds)]
    elif is_capped:
        # Under a cap, labels crowd each other out, so a clue that counts them gives the cell away.
        clues = [_pair_lift(probability, positive, folds, True) / np.maximum(others, 1)]
    else:
        lift = _pair_lift(probability, positive, folds, False)
        residual = _explained_residual(positive - probability, folds)
        clues = [lift, lift / np.maximum(others, 1), residual, np.log1p(others), others == 0]

    margins = safe_logit(probability)
    clues += [margins, np.broadcast_to(1.0, known.shape)]
    cells, weights = sample_cells(positive, usable, rng)
    where = np.unravel_index(cells, known.shape)
    design = np.column_stack([clue[where] for clue in clues])
    coefficients = fit_logistic(design, positive[where], weights, margins[where], 1.0)
    refined = margins.copy()
    for clue, coefficient in zip(clues, coefficients, strict=True):
        refined += coefficient * clue
    return np.where(usable.any(axis=1, keepdims=True), expit(refined), probability)


def _pair_lift(probability: Array, positive: Array, folds: list[Array], is_capped: bool) -> Array:
    """Sum, over a row's labels, how much more often each joins the cell's than features explain."""
    labels = sparse.csr_matrix(positive, dtype=float)
    givers = labels
    if is_capped:
        # Each label shares its row with exactly so many others, whatever the features expect.
        rows, columns = labels.nonzero()
        room = positive.sum(axis=1)[rows] - 1
        expected_others = probability.sum(axis=1)[rows] - probability[rows, columns]
        shares = room / np.maximum(expected_others, 1e-6)
        givers = sparse.csr_matrix((shares, (rows, columns)), shape=labels.shape)

    def pair_counts(rows: Array | slice) -> Array:
        expected = givers[rows].T @ probability[rows]
        return np.array([(labels[rows].T @ labels[rows]).toarray(), (expected + expected.T) / 2])

    totals, lift = pair_counts(slice(None)), np.empty(positive.shape, dtype=np.float32)
    for fold in folds:
        together, expected = totals - pair_counts(fold) + _PAIR_SMOOTHING
        table = np.log(together / expected)
        np.fill_diagonal(table, 0)
        lift[fold] = labels[fold] @ table
    return lift


def _explained_residual(residual: Array, folds: list[Array]) -> Array:
    """Predict each label's residual from the other labels' by ridge regression, all at once."""
    gram = residual.T @ residual + _RESIDUAL_PENALTY * np.eye(residual.shape[1])
    explained = np.empty(residual.shape, dtype=np.float32)
    for fold in folds:
        precision = np.linalg.inv(gram - residual[fold].T @ residual[fold])
        weights = -precision / precision.diagonal()
        np.fill_diagonal(weights, 0)
        explained[fold] = residual[fold] @ weights
    return explained
