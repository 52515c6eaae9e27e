"""The last step of a fit: a predictor, and how good the training rows show it to be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Matrix
from ..._labels.hierarchy import raise_parents
from ...metrics import Quality
from .._answers.posterior import Posterior
from .._scoring.learner import Learner
from .new_rows import NewRows, fit_new_rows
from .precision import PrecisionCurve
from .predictor import Predictor
from .thresholds import f1_thresholds
from .trial import Trial


@dataclass(frozen=True)
class Decision:
    learner: Learner
    posterior: Posterior

    @cached_property
    def predictor(self) -> Predictor:
        posterior, space = self.posterior, self.posterior.space
        distinct = self._held_out[posterior.recording.training.distinct]
        may_guess = posterior.is_seen & space.may_guess
        thresholds = np.ones(space.size)
        if may_guess.any():
            thresholds = f1_thresholds(distinct, may_guess)
        # No parent is less likely than its child, so it is now predicted whenever that is.
        thresholds = -raise_parents(-thresholds[None], space.ancestors)[0]
        return Predictor(self.learner, self._new_rows, thresholds, space)

    @property
    def quality(self) -> Quality:
        trial = self._checked or self._unchecked
        if trial.against == "recorded" and self.posterior.recording.stated.untagged == "skipped":
            trial = trial.without_untagged_rows()
        return trial.quality(self.posterior.space.names_or_numbers)

    @property
    def precision(self) -> PrecisionCurve:
        """Skipped rows count too: some need no tag, and new rows like them will get wrong ones."""
        if self._checked is None:
            return PrecisionCurve.of(self._unchecked, None)
        # The checked rows are a sample of all rows and cells, so only all can be set beside them.
        return PrecisionCurve.of(self._everywhere, self._checked)

    @cached_property
    def _unchecked(self) -> Trial:
        recording, labels = self.posterior.recording, self.posterior.recording.labels
        if recording.positives_only:
            return self._everywhere
        is_known = labels.positives + labels.negatives
        return self._everywhere.within(is_known[recording.training.weights > 0])

    @cached_property
    def _new_rows(self) -> NewRows:
        return fit_new_rows(self.posterior)

    @cached_property
    def _held_out(self) -> Matrix:
        """The probabilities that the training rows would get if they were new."""
        recording = self.posterior.recording
        return recording.cells.spread(self._new_rows.relevance(recording.scores))

    @cached_property
    def _everywhere(self) -> Trial:
        return Trial.on_recorded_tags(self.posterior, self._held_out, self.predictor.thresholds)

    @cached_property
    def _checked(self) -> Trial | None:
        return Trial.on_checked_rows(self.posterior, self.predictor.thresholds)
