"""Predicting the labels of new rows."""

from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Array, Matrix, Sparse
from ..._core.process import one_blas_thread
from ..._labels.hierarchy import raise_parents
from ..._labels.space import LabelSpace
from .._answers.posterior import Posterior
from .._cells import Cells
from .._scoring.learner import Learner
from .new_rows import NewRows, fit_new_rows
from .thresholds import f1_thresholds


@dataclass(frozen=True)
class Prediction:
    """What a model says of some rows. Its matrices are sparse where labels are very many."""

    cells: Cells
    #: The probability that each of the cells is relevant.
    relevance: Array
    thresholds: Array
    space: LabelSpace

    @property
    def probabilities(self) -> Matrix:
        return self.cells.spread(self.relevance)

    @property
    def labels(self) -> Matrix:
        is_predicted = self.relevance > self.thresholds[self.cells.labels]
        return self.cells.spread(is_predicted.astype(np.int64))

    def top(self, k: int) -> tuple[Array, Array]:
        """Return the names of each row's ``k`` likeliest labels, and their probabilities."""
        best = np.argsort(-self.relevance, axis=1, kind="stable")[:, :k]
        labels = self.cells.labels_at(np.arange(len(best))[:, None], best)
        return self.space.names_or_numbers[labels], np.take_along_axis(self.relevance, best, axis=1)


@dataclass(frozen=True)
class Predictor:
    learner: Learner
    new_rows: NewRows
    thresholds: Array
    space: LabelSpace

    def predict(self, features: Matrix, n_jobs: int | None) -> Prediction:
        with one_blas_thread():
            scores = self.learner.predict(features, n_jobs)
        cells, relevance = scores.cells, self.new_rows.relevance(scores)
        if self.space.ancestors is not None:
            raised = raise_parents(cells.spread(relevance), self.space.ancestors)
            if cells.is_shortlist:
                widest = Sparse(raised).getnnz(axis=1).max()
                cells = Cells.best_of(raised, min(widest, cells.n_labels - 1))
            relevance = cells.take(raised)
        return Prediction(cells, relevance, self.thresholds, self.space)


def fit_predictor(learner: Learner, posterior: Posterior) -> Predictor:
    recording, space = posterior.recording, posterior.space
    new_rows = fit_new_rows(posterior)
    held_out = recording.cells.spread(new_rows.relevance(recording.scores))
    thresholds = f1_thresholds(held_out[recording.training.distinct], posterior.is_seen)
    # No parent is less likely than its child, so it is now predicted whenever that is.
    thresholds = -raise_parents(-thresholds[None], space.ancestors)[0]
    return Predictor(learner, new_rows, thresholds, space)
