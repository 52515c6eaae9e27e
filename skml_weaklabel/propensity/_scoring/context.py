"""Refining each cell's probability with the other labels of its row."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from ..._core.arrays import Array
from ..._labels.known import Labels
from .._cells import Cells, by_blocks
from .._compiled import Rows, as_rows, compiled, writable
from .._logistic import fit_logistic, quick_expit, safe_logit, sample_cells

_FOLDS = 10
_PAIR_SMOOTHING = 2
# Among hundreds of labels, only each row's likeliest are lifted by its other labels.
_LIFTED_LABELS = 100
_RESIDUAL_PENALTY = 20
# The regression of each label on the others covers this many of the commonest ones.
_MOST_REGRESSED_LABELS = 1000


def with_context(
    probability: Array,
    cells: Cells,
    known: Labels,
    is_capped: bool,
    weights: Array,
    groups: Array | None,
    rng: np.random.Generator,
) -> Array:
    """Return probabilities given the features and the row's other cells, never the cell itself."""
    members = np.arange(len(probability)) if groups is None else groups
    folds = (rng.permutation(members.max() + 1) % _FOLDS)[members]
    positive = cells.take(known.positives > 0)
    usable = np.ones((len(positive), 1), dtype=bool)
    n_tags = np.broadcast_to(known.counts[:, None].astype(np.float32), positive.shape)
    lift, explained = None, None
    if known.positives_only:
        lift = _pair_lift(probability, positive, cells, known, folds, weights, is_capped)
    else:
        usable = positive | cells.take(known.negatives > 0)
    if lift is None or not (is_capped or cells.is_shortlist):
        residual = np.subtract(positive, probability, dtype=np.float32)
        residual *= usable
        explained = _explained_residual(residual, folds, weights)
        del residual

    def clues_at(*where: Array | slice) -> list[Array]:
        """The last is the cells' own log odds."""
        clues = [] if explained is None else [explained[where]]
        if lift is not None:
            others = n_tags[where] - positive[where]
            clues.append(lift[where] / np.maximum(others, 1))
            # Under a cap, labels crowd each other out, so counting them gives the cell away.
            if not is_capped:
                clues += [lift[where], np.log1p(others), others == 0]
        return [*clues, np.ones(1), safe_logit(probability[where])]

    rows, places, counts = sample_cells(positive, usable * weights[:, None], probability, rng)
    design = np.column_stack(np.broadcast_arrays(*clues_at(rows, places)))
    coefficients = fit_logistic(design, positive[rows, places], counts, design[:, -1], 1.0)

    def refined(block: slice) -> Array:
        clues = clues_at(block)
        return quick_expit(clues[-1] + sum(map(np.multiply, coefficients, clues)))

    result, is_blank = by_blocks(refined, positive.shape), ~usable.any(axis=1)
    result[is_blank] = probability[is_blank]
    return result


def _pair_lift(
    probability: Array,
    positive: Array,
    cells: Cells,
    known: Labels,
    folds: Array,
    weights: Array,
    is_capped: bool,
) -> Array:
    """Sum, over a row's labels, how much more often each joins the cell's than features explain."""
    shares = sparse.coo_matrix(known.positives, copy=True)
    if is_capped:
        # Each label shares its row with exactly so many others, whatever the features expect.
        own = np.ravel(cells.spread(probability)[shares.row, shares.col])
        expected_others = probability.sum(axis=1)[shares.row] - own
        shares.data = (known.counts[shares.row] - 1) / np.maximum(expected_others, 1e-6)
    labels, lift = cells.labels, np.zeros(positive.shape, dtype=np.float32)
    kept: Any = slice(None)
    if cells.width > 2 * _LIFTED_LABELS:
        labels = Cells.best_of(probability, _LIFTED_LABELS).labels
        kept = (np.arange(len(labels))[:, None], labels)
    found = lift[kept]
    values = (writable(probability[kept], np.float32), writable(positive[kept], bool))
    rows = (writable(weights, float), folds)
    _add_lifts(as_rows(shares.T), writable(labels, np.int32), *values, *rows, found)
    lift[kept] = found
    return lift


@compiled
def _add_lifts(
    rows_of: Rows,
    labels: Array,
    probability: Array,
    positive: Array,
    weights: Array,
    folds: Array,
    lift: Array,
) -> None:
    starts, rows, shares = rows_of
    # For each fold and then for all: how often each label joined the giver, and was expected to.
    joined = np.zeros((_FOLDS + 1, len(starts) - 1))
    expected = np.zeros((_FOLDS + 1, len(starts) - 1))
    for giver in range(len(starts) - 1):
        for entry in range(starts[giver], starts[giver + 1]):
            row = rows[entry]
            own = labels[row % len(labels)]
            for fold in (folds[row], _FOLDS):
                for place in range(len(own)):
                    joined[fold, own[place]] += weights[row] * positive[row, place]
                    expected[fold, own[place]] += (
                        weights[row] * shares[entry] * probability[row, place]
                    )
        for row in rows[starts[giver] : starts[giver + 1]]:
            own, fold = labels[row % len(labels)], folds[row]
            for place in range(len(own)):
                label = own[place]
                if label != giver:
                    seen = joined[_FOLDS, label] - joined[fold, label] + _PAIR_SMOOTHING
                    due = expected[_FOLDS, label] - expected[fold, label] + _PAIR_SMOOTHING
                    lift[row, place] += np.log(np.float32(seen / due))
        for row in rows[starts[giver] : starts[giver + 1]]:
            for label in labels[row % len(labels)]:
                joined[folds[row], label] = joined[_FOLDS, label] = 0
                expected[folds[row], label] = expected[_FOLDS, label] = 0


def _explained_residual(residual: Array, folds: Array, weights: Array) -> Array:
    """Predict each label's residual from the other labels' by ridge regression, all at once."""
    explained = np.zeros(residual.shape, dtype=np.float32)
    labels: Array | slice = slice(None)
    if residual.shape[1] > _MOST_REGRESSED_LABELS:
        labels = np.argsort(-(residual > 0).sum(axis=0), kind="stable")[:_MOST_REGRESSED_LABELS]
    residual = residual[:, labels].astype(np.float32, copy=False)
    members, grams = [np.flatnonzero(folds == fold) for fold in np.unique(folds)], []
    for rows in members:
        weighted = residual[rows] * np.sqrt(weights[rows, None], dtype=np.float32)
        grams.append(weighted.T @ weighted)
    gram = sum(grams) + _RESIDUAL_PENALTY * np.eye(residual.shape[1], dtype=np.float32)
    found = np.empty_like(residual)
    for rows, held_out in zip(members, grams, strict=True):
        precision = linalg.inv(gram - held_out, check_finite=False)
        coefficients = -precision / precision.diagonal()
        np.fill_diagonal(coefficients, 0)
        found[rows] = residual[rows] @ coefficients
    explained[:, labels] = found
    return explained
