"""The method's first two steps, scoring and recording, on the columns that are content."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array, MatrixLike, Sparse
from .._core.parameters import Cache
from .._core.validation import check_features
from .._labels.answers import ASKED, VOLUNTEERED, Answers
from .._labels.known import Labels
from ..preprocessing import TableEncoder
from ._answers.measure import Measure
from ._answers.posterior import Posterior
from ._inputs import without_columns
from ._meaning.meaning import Meaning, fit_meaning
from ._recording.fit import fit_recording
from ._recording.markers import Markers, find_counters, find_markers
from ._recording.recording import Recording
from ._recording.reported import less_reported_tags, with_mended_labels
from ._recording.stated import Stated
from ._scoring.learner import Learner, Scores, fit_learner
from ._scoring.other_rows import Batch, learn_from_other_rows
from ._settings import ModelSettings
from ._training import Training, relative_weights

# As a share of the recorded tags.
_TOO_FEW_TO_STEER = 0.01


class Rows(NamedTuple):
    X: MatrixLike
    labels: Labels
    sample_weight: Array | None


class Learned(NamedTuple):
    encoder: TableEncoder | None
    learner: Learner | None
    recording: Recording
    markers: Markers | None = None
    #: The scores before the tags' meaning was added.
    plain: Scores | None = None


@dataclass(frozen=True)
class Learning:
    """What stays the same while a fit tries out which columns to learn from."""

    settings: ModelSettings
    stated: Stated
    answers: Answers
    seed: int
    cache: Cache | None

    def from_scores(self, encoder: TableEncoder | None, training: Training, own: Scores) -> Learned:
        return Learned(encoder, None, self._recording(training, own, own, None))

    def from_features(
        self, X: MatrixLike, encoder: TableEncoder | None, training: Training
    ) -> Learned:
        """Learn without the columns that only tell how a row was tagged."""
        # A user's model may pick a matrix's columns by position, so it gets them all.
        is_positional = encoder is None and self.settings.estimator is not None
        if is_positional or self.stated.n_missing == 0:
            return self._run(encoder, self._grouped(training), None)
        if counters := find_counters(training):
            encoder, training = without_columns(X, encoder, training, counters)
        learned = self._without_markers(X, encoder, training)
        return learned._replace(recording=replace(learned.recording, counters=counters))

    def with_other_rows(self, learned: Learned, batches: Iterable[Rows]) -> Learned:
        """Improve the scores, and keep the columns and the story that the sample gave."""
        encoder, learner, before, markers, plain = learned
        assert learner is not None and plain is not None
        sample = before.training

        def encoded(rows: Rows) -> Batch:
            labels, weights = rows.labels, rows.sample_weight
            if sample.known.positives_only:
                labels = replace(labels, negatives=Sparse(labels.shape, dtype=np.float32))
            weights = np.ones(labels.shape[0]) if weights is None else relative_weights(weights)
            X = rows.X if encoder is None else encoder.transform(rows.X)
            return check_features(X), labels, weights

        taught = sample.corrected(self.answers)
        learner, plain = learn_from_other_rows(
            learner, plain, taught, map(encoded, batches), self.seed
        )
        meaning, scores = self._with_meaning(encoder, taught, plain)
        found = fit_recording(sample, scores, self.stated, markers, self.seed, before)
        found = less_reported_tags(found, Measure(found, self.answers).answers)
        found = replace(found, counters=before.counters)
        return Learned(encoder, replace(learner, meaning=meaning), found, markers, plain)

    def _without_markers(
        self, X: MatrixLike, encoder: TableEncoder | None, training: Training
    ) -> Learned:
        grouped = self._grouped(training)
        if markers := find_markers(grouped):
            narrower, content = without_columns(X, encoder, training, markers.columns)
            learned = self._run(narrower, self._grouped(content), markers)
            recording = learned.recording
            is_proven = recording.markers and (recording.has_gaps or not markers.are_measurements)
            if is_proven and not Posterior(recording, self.answers).refutes_markers:
                return learned
        return self._run(encoder, grouped, None)

    def _grouped(self, training: Training) -> Training:
        is_inherited = self.stated.untagged != "empty" and self.stated.n_missing != 0
        return (training.with_tags_of_twins() if is_inherited else training).with_copies_found()

    def _run(
        self, encoder: TableEncoder | None, training: Training, markers: Markers | None
    ) -> Learned:
        # 1. Score: how likely is each cell to be recorded, judged without its own label?
        cache = self.cache
        if self.answers and cache is not None:
            cache = cache.setdefault("with answers", {})
        taught = training.corrected(self.answers)
        learner, plain = fit_learner(taught, self.settings, self.seed, cache)
        meaning, scores = self._with_meaning(encoder, taught, plain)
        unsteered = scores
        if self._can_answers_steer(training):
            _, unsteered = fit_learner(training, self.settings, self.seed, self.cache)
            _, unsteered = self._with_meaning(encoder, training, unsteered)
        # 2. Recording: how did labels go missing, and how many?
        recording = self._recording(training, scores, unsteered, markers)
        return Learned(encoder, replace(learner, meaning=meaning), recording, markers, plain)

    def _with_meaning(
        self, encoder: TableEncoder | None, training: Training, plain: Scores
    ) -> tuple[Meaning | None, Scores]:
        found = encoder and fit_meaning(
            encoder, training, plain.cells, plain.if_labelled, self.seed
        )
        return (found[0], plain.with_meaning(*found)) if found else (None, plain)

    def _can_answers_steer(self, training: Training) -> bool:
        """Tell whether they add enough tags of someone's choice to bend the learner towards those.

        Its surest cells would then be unrecorded ones, as if many more tags were missing.
        """
        chosen = self.answers.where(np.isin(self.answers.chosen, [ASKED, VOLUNTEERED]))
        recorded = training.known.positives
        return (chosen.yes > recorded).nnz > _TOO_FEW_TO_STEER * recorded.nnz

    def _recording(
        self, training: Training, scores: Scores, unsteered: Scores, markers: Markers | None
    ) -> Recording:
        """Find the story in the tags as given, and apply it to what the answers have taught."""
        found = fit_recording(training, unsteered, self.stated, markers, self.seed)
        mended = with_mended_labels(training, self.answers)
        if mended is not training or scores is not unsteered:
            markers = markers if found.markers else None
            found = fit_recording(mended, scores, self.stated, markers, self.seed, found)
        return less_reported_tags(found, Measure(found, self.answers).answers)
