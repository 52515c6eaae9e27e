"""Blending the scorers into one calibrated probability.

One model is pooled over all cells, so that rare labels borrow strength. Each label may then
lean towards the scorers that suit it, as far as its own positives justify.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core.arrays import Array
from .._cells import Cells, by_blocks
from .._logistic import fit_logistic, own_influence, quick_expit, safe_logit, sample_cells
from .scorers.task import Task

# The penalties on the intercept, the other summaries, and each scorer's deviations from the mean.
_FREE, _LIGHT, _FIRM = 1e-2, 1 / 9, 1.0
_N_SUMMARIES = 7
_FEWEST_POSITIVES_TO_LEAN = 3


@dataclass(frozen=True)
class Blend:
    prior: Array
    #: The coefficients of the summaries of all scorers, such as their mean.
    shared: Array
    #: For each label, the coefficients of the scorers' deviations from that mean.
    leanings: Array

    def probabilities(self, scores: Array, cells: Cells, task: Task | None = None) -> Array:
        """Turn (scorers, rows, width) scores into (rows, width) probabilities.

        The rows of a ``task`` get the labels' rates from other folds. A rate that counts a cell,
        beside scores that do not, would give that cell away.
        """
        # A task's scores are very many, and were made in single precision.
        precision: Any = np.float32 if task else np.float64
        shared, leanings = self.shared.astype(precision), self.leanings.astype(precision)

        def of_rows(rows: slice) -> Array:
            labels, block = cells.of_rows(rows).labels, scores[:, rows].clip(0, 1)
            prior = task.fold_priors[task.folds[rows, None], labels] if task else self.prior[labels]
            summaries, deviations = _design(block.astype(precision), prior.astype(precision))
            margins = safe_logit(prior) + sum(map(np.multiply, shared, summaries))
            margins += np.einsum("f...,f...->...", deviations, leanings[:, labels])
            return quick_expit(margins)

        return by_blocks(of_rows, scores.shape[1:])


def fit_blend(scores: Array, task: Task) -> tuple[Blend, Array]:
    """Fit on (scorers, rows, width) scores in [0, 1], and return the cells' probabilities too."""
    mean, positive = scores.mean(axis=0), task.cells.take(task.positive > 0)
    counts = task.weights[:, None] * (1 if task.usable is None else task.usable)
    rows, places, weights = sample_cells(positive, counts, mean, task.rng)
    labels, outcome = task.cells.labels_at(rows, places), positive[rows, places]
    prior = task.fold_priors[task.folds[rows], labels]
    summaries, deviations = _design(scores[:, rows, places], prior)
    design = np.column_stack([*np.broadcast_arrays(*summaries), *deviations])
    penalty = np.array([_FREE] + [_LIGHT] * (_N_SUMMARIES - 1) + [_FIRM] * len(deviations))
    pooled = fit_logistic(design, outcome, weights, safe_logit(prior), penalty)

    margins = safe_logit(prior) + design @ pooled
    leanings = np.tile(pooled[_N_SUMMARIES:, None], task.n_labels)
    optimism = np.zeros(len(labels))
    by_label = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[by_label], np.arange(task.n_labels + 1))
    for label in np.flatnonzero(np.bincount(labels, outcome) >= _FEWEST_POSITIVES_TO_LEAN):
        own = by_label[starts[label] : starts[label + 1]]
        clues = design[own, _N_SUMMARIES:]
        leaning = fit_logistic(clues, outcome[own], weights[own], margins[own], _FIRM)
        leanings[:, label] += leaning
        optimism[own] = own_influence(
            clues, outcome[own], weights[own], margins[own] + clues @ leaning, _FIRM
        )

    blend = Blend(task.prior, pooled[:_N_SUMMARIES], leanings)
    probabilities = blend.probabilities(scores, task.cells, task)
    # A rare label leans towards its own few positives, which new rows will not enjoy.
    probabilities[rows, places] = quick_expit(safe_logit(probabilities[rows, places]) - optimism)
    return blend, probabilities


def _design(scores: Array, prior: Array) -> tuple[list[Array], Array]:
    """Return the summaries and the deviations. Roots tell high scores apart, and logs low ones."""
    roots, logs = np.sqrt(scores), np.log(scores + 0.1 * prior)
    mean, mean_root, mean_log = scores.mean(axis=0), roots.mean(axis=0), logs.mean(axis=0)
    logged = np.log(mean + 0.3 * prior)
    summaries = [np.ones(1), mean, mean_root, mean**2, logged, mean_log, np.log(prior)]
    return summaries, np.concatenate([roots - mean_root, 0.2 * (logs - mean_log)])
