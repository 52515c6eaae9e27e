"""Trying a predictor on the training rows, each scored as if it were new."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._core.arrays import Array, Matrix, Sparse, ones_at
from ..._labels.hierarchy import raise_parents
from ...metrics import Quality, measure_quality
from .._answers.posterior import Posterior
from .new_rows import fit_new_rows

_FOLDS = 5


@dataclass(frozen=True)
class Trial:
    """The tags that some rows got, beside those that they are known to have."""

    #: The probability of each predicted tag, but for those in cells that are left out as unknown.
    predicted: Sparse
    recorded: Sparse
    truth: Sparse
    against: str
    weights: Array
    groups: Array | None

    @classmethod
    def on_recorded_tags(cls, posterior: Posterior, relevance: Matrix, thresholds: Array) -> Self:
        """Take every row and cell, and a tag that is not recorded as wrong."""
        predicted = _above(raise_parents(relevance, posterior.space.ancestors), thresholds)
        rows = np.flatnonzero(posterior.recording.training.weights)
        recorded = posterior.recording.labels.positives
        return cls._on(posterior, rows, predicted[rows], recorded, "recorded")

    @classmethod
    def on_checked_rows(cls, posterior: Posterior, thresholds: Array) -> Self | None:
        """Answers correct the probabilities, so each row is scored without its own."""
        recording, answers = posterior.recording, posterior.measure.answers
        rows = np.random.default_rng(recording.seed).permutation(posterior.measure.sampled_rows)
        if not len(rows):
            return None
        scores = recording.scores.of_rows(rows)
        relevance = np.empty(scores.if_labelled.shape)
        for fold in np.array_split(np.arange(len(rows)), min(_FOLDS, len(rows))):
            others = posterior.with_answers(answers.where(~np.isin(answers.row, rows[fold])))
            relevance[fold] = fit_new_rows(others).relevance(scores.of_rows(fold))
        raised = raise_parents(scores.cells.spread(relevance), posterior.space.ancestors)
        predicted = _above(raised, thresholds).multiply(answers.yes[rows] + answers.no[rows])
        return cls._on(posterior, rows, predicted.tocsr(), answers.yes, "checked")

    @classmethod
    def _on(
        cls, posterior: Posterior, rows: Array, predicted: Sparse, truth: Sparse, against: str
    ) -> Self:
        training, above = posterior.recording.training, posterior.space.ancestors
        recorded, truth = (
            ones_at(raise_parents(tags[rows], above) > 0)
            for tags in (training.labels.positives, truth)
        )
        if (barred := posterior.space.barred) is not None:
            # A tag that may not be guessed is no miss.
            recorded, truth = (
                ones_at(Sparse(own.multiply(~barred)) > 0) for own in (recorded, truth)
            )
        groups = None if training.related is None else training.related[rows]
        return cls(predicted, recorded, truth, against, training.distinct_weights[rows], groups)

    def within(self, is_known: Sparse) -> Self:
        """Keep only the known cells."""
        known = replace(self, predicted=self.predicted.multiply(is_known).tocsr(), against="known")
        return known._of_rows(is_known.getnnz(axis=1) > 0)

    def without_untagged_rows(self) -> Self:
        is_tagged = self.recorded.getnnz(axis=1) > 0
        return self if is_tagged.all() else replace(self, against="tagged")._of_rows(is_tagged)

    def _of_rows(self, is_kept: Array) -> Self:
        groups = None if self.groups is None else self.groups[is_kept]
        predicted, recorded, truth = (
            own[is_kept] for own in (self.predicted, self.recorded, self.truth)
        )
        return type(self)(predicted, recorded, truth, self.against, self.weights[is_kept], groups)

    def quality(self, label_names: Array) -> Quality:
        rows = (self.weights, self.groups)
        return measure_quality(self.truth, self.predicted > 0, label_names, self.against, *rows)


def _above(probabilities: Matrix, thresholds: Array) -> Sparse:
    """Keep the probabilities that pass their label's threshold."""
    if isinstance(probabilities, np.ndarray):
        cells = np.nonzero(probabilities > thresholds)
        return Sparse((probabilities[cells], cells), probabilities.shape)
    kept = Sparse(probabilities, copy=True)
    kept.data *= kept.data > thresholds[kept.indices]
    kept.eliminate_zeros()
    return kept
