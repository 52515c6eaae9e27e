"""What the answers show of the missing tags by themselves, with no trust in the model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array, Sparse
from ..._labels.answers import Answers
from .._recording.recording import Recording
from .sample import Sample
from .selection import without_picked


@dataclass(frozen=True)
class Measure:
    """Its numbers of tags count each row by its weight."""

    recording: Recording
    #: As they were given.
    told: Answers

    @cached_property
    def answers(self) -> Answers:
        """The answers, in which a sample that someone picked from counts as volunteered."""
        return without_picked(self.told, self.recording.labels.positives, self._controls)

    @property
    def is_picked(self) -> bool:
        return bool((self.answers.chosen != self.told.chosen).any())

    @cached_property
    def sample(self) -> Sample:
        return self._sample(self.recording.training.weights)

    @cached_property
    def n_recorded(self) -> float:
        return float(self.recording.labels.counts @ self.recording.training.weights)

    @cached_property
    def n_found(self) -> float:
        """The missing tags that answers have shown."""
        return float(self.sample.found.sum())

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        """The 95% interval of the number of missing tags, or None without a sample."""
        if self.sample.bounds is None:
            return None
        low, high = self.sample.bounds
        return float(low[-1]), float(high[-1])

    def bounds_by_label(self) -> tuple[Array, Array] | None:
        """Return the 95% interval of each label's number of missing tags, with no row weighted."""
        sample = self._sample(np.ones(self.told.shape[0]))
        if sample.bounds is None:
            return None
        n_found, labels = np.ravel(sample.found.sum(axis=0)), self.recording.labels
        low, high = sample.bounds
        settled = (labels.positives + self.told.yes + self.told.no).getnnz(axis=0)
        most = n_found + labels.shape[0] - settled
        return np.minimum(low[:-1], most), np.minimum(high[:-1], most)

    def _sample(self, weights: Array) -> Sample:
        """Rows that do not count are no part of what is measured."""
        rows, answers = np.flatnonzero(weights), self.answers
        found = Sparse((answers.yes > self.recording.labels.positives).multiply(weights[:, None]))
        if len(rows) < len(weights):
            answers = answers.of_part(rows, np.arange(answers.shape[1]))
        return Sample(answers, found[rows], (self._controls * weights[:, None])[rows])

    @property
    def sampled_rows(self) -> Array:
        return np.flatnonzero(self.recording.training.weights)[self.sample.rows]

    @cached_property
    def _controls(self) -> Array:
        recording = self.recording
        counts = recording.labels.counts
        return np.column_stack([recording.unknown_mass, counts, counts == 0])
