"""Blending the scorers into one calibrated probability.

One model is pooled over all cells, so that rare labels borrow strength. Each label may then
lean towards the scorers that suit it, as far as its own positives justify.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from .._core.arrays import Array
from .._core.parallel import row_blocks
from .._core.storage import stored_as
from ._logistic import fit_logistic, sample_cells
from ._scorers.task import Scorer, Task
from ._scorers.views import Views

# For the intercept, the six summaries, and each scorer's deviations from the consensus.
_FREE, _LIGHT, _FIRM = 1e-2, 1 / 9, 1.0
_MOST_ROWS_PER_LABEL = 20_000


@stored_as("blend")
@dataclass(frozen=True)
class Blend:
    scorers: list[Scorer]
    prior: Array
    #: For each label, the coefficients of a logistic regression on the scorers' outputs.
    weights: Array

    def predict(self, views: Views, n_jobs: int | None) -> Array:
        scores = [scorer.predict(views, n_jobs) for scorer in self.scorers]
        return self.probabilities(np.array(scores, dtype=np.float32).clip(0, 1))

    def probabilities(self, scores: Array) -> Array:
        best, margins = _row_best(scores), np.empty(scores.shape[1:])
        for rows in row_blocks(len(margins), 2**15 // margins.shape[1]):
            design = _design(scores[:, rows], best[rows, None], self.prior)
            margins[rows] = np.einsum("frl,lf->rl", design, self.weights)
        margins += logit(self.prior)
        return expit(margins, out=margins)


def fit_blend(scorers: list[Scorer], scores: Array, task: Task) -> Blend:
    """Fit on the (scorers, rows, labels) out-of-sample scores of all rows."""
    best = _row_best(scores)
    cells, weights = sample_cells(task.positive, task.usable, task.rng)
    within, labels = np.divmod(cells, task.n_labels)
    rows, prior = task.rows[within], task.prior[labels]
    design = _design(scores[:, rows, labels], best[rows], prior)
    penalty = np.array([_FREE] + [_LIGHT] * 6 + [_FIRM] * (len(design) - 7))
    outcome = task.positive[within, labels]
    pooled = fit_logistic(design.T, outcome, weights, logit(prior), penalty)

    leanings = np.zeros((task.n_labels, len(design) - 7))
    sample = np.sort(task.rng.permutation(len(task.rows))[:_MOST_ROWS_PER_LABEL])
    for label in np.flatnonzero(task.positive.any(axis=0)):
        within = sample[task.usable[sample, label]]
        rows, prior = task.rows[within], task.prior[label]
        design = _design(scores[:, rows, label], best[rows], prior)
        offset = logit(prior) + pooled @ design
        outcome = task.positive[within, label]
        leanings[label] = fit_logistic(design[7:].T, outcome, np.ones(len(rows)), offset, _FIRM)
    return Blend(scorers, task.prior, pooled + np.pad(leanings, [(0, 0), (7, 0)]))


def _row_best(scores: Array) -> Array:
    return scores.mean(axis=0, dtype=float).max(axis=1)


def _design(scores: Array, row_best: Array, prior: Array) -> Array:
    scores = scores.astype(float)
    roots = np.sqrt(scores)
    mean, mean_root = scores.mean(axis=0), roots.mean(axis=0)
    summaries = np.broadcast_arrays(
        1.0, mean, mean_root, mean**2, np.log(mean + 0.3 * prior), mean - row_best, np.log(prior)
    )
    return np.concatenate([summaries, scores - mean, roots - mean_root])
